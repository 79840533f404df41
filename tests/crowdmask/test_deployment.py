"""docker-compose.yml's own commands, from the first lead's link to a release, over TLS and with S3."""

import hashlib
import io
import json
import secrets
import ssl
import zipfile
from contextlib import ExitStack, closing
from types import SimpleNamespace
from urllib.parse import urlsplit

import psycopg2
import pytest
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from PIL import Image
from prometheus_client.parser import text_string_to_metric_families
from redis import Redis

from benchmarks.harness import services
from benchmarks.harness.services import free_port, wait_until
from tests.crowdmask.compose import ROOT, Container, configuration, make_bucket, start_s3
from tests.crowdmask.test_pipeline import work_to_the_end
from tests.crowdmask.web import Visitor
from tests.tools import find_program

SECRETS = ("CROWDMASK_SECRET_KEY", "POSTGRES_PASSWORD")


def test_the_file_has_no_default_secret_and_opens_only_the_proxy():
    variables = {"CROWDMASK_URL": "https://localhost"} | dict.fromkeys(SECRETS, "something")
    for secret in SECRETS:
        assert secret in configuration(variables | {secret: ""}).stderr

    file = json.loads(configuration(variables).stdout)["services"]
    assert [name for name, service in file.items() if "ports" in service] == ["proxy"]
    assert [name for name, service in file.items() if "healthcheck" not in service] == ["migrate"]
    assert all(service.get("user") or service["build"]["target"] for service in file.values())


@pytest.fixture
def site(tmp_path):
    with ExitStack() as stack:
        s3, storage = start_s3(stack, tmp_path / "s3")
        variables = storage | {
            **{name: secrets.token_hex(32) for name in (*SECRETS, "CROWDMASK_METRICS_TOKEN")},
            "CROWDMASK_URL": f"https://127.0.0.1:{free_port()}",
            "CADDY_OPTIONS": "local_certs\ndefault_bind 127.0.0.1\nauto_https disable_redirects",
            "POSTGRES_SHARED_BUFFERS": "32MB",
            "WEB_CONCURRENCY": "1",
        }
        file = json.loads(configuration(variables).stdout)["services"]
        tuning = dict(option.removeprefix("--").split("=") for option in file["postgres"]["command"][1:])
        database = stack.enter_context(services.postgres(fsync="off", **tuning))
        redis, webs = free_port(), [free_port(), free_port()]
        changes = {
            file["web"]["environment"]["DATABASE_URL"]: database,
            "redis:6379": f"127.0.0.1:{redis}",
            "0.0.0.0": "127.0.0.1",
        }

        def container(name, folder="", **more):
            return Container(tmp_path / (folder or name), file[name], changes | more)

        file["redis"]["command"] += ["--bind", "127.0.0.1"]
        running = {"redis": container("redis", **{"6379": str(redis)}).start(stack)}
        migrate = container("migrate")
        migrate.run(*file["migrate"]["command"])
        for port in webs:
            running[f"web-{port}"] = container("web", f"web-{port}", **{"8000": str(port)}).start(stack)
        for name in ("quick", "slow", "beat"):
            running[name] = container(name).start(stack)

        caddyfile = tmp_path / "Caddyfile"
        file["proxy"]["command"][0] = find_program("caddy")
        addresses = {
            "/etc/caddy/Caddyfile": str(caddyfile),
            "web:8000": " ".join(f"127.0.0.1:{port}" for port in webs),
            "127.0.0.1:2020": f"127.0.0.1:{free_port()}",
        }
        proxy = container("proxy", **addresses)
        caddyfile.write_text(proxy.here((ROOT / "Caddyfile").read_text()))
        proxy.start(stack)
        bucket = make_bucket(storage)
        for name, each in running.items():
            wait_until(each.is_healthy, name)
        wait_until(lambda: "certificate obtained" in proxy.log, "a certificate")
        tls = ssl.create_default_context(cafile=next(proxy.folder.rglob("root.crt")))
        yield SimpleNamespace(
            **running,
            apps=[each for name, each in running.items() if name != "redis"],
            lead=Visitor(variables["CROWDMASK_URL"], tls),
            token=variables["CROWDMASK_METRICS_TOKEN"],
            broker=Redis(port=redis, host="127.0.0.1"),
            migrate=migrate,
            database=database,
            bucket=bucket,
            s3=s3,
        )


def finished(lead, job):
    wait_until(lambda: json.load(lead.open(job["url"]))["state"] in ("done", "failed"), "a job")
    job = json.load(lead.open(job["url"]))
    assert job["state"] == "done", job
    return job["result"]


def metric(site, name, **labels):
    page = site.lead.open("/metrics", headers={"Authorization": f"Bearer {site.token}"}).read().decode()
    samples = (sample for family in text_string_to_metric_families(page) for sample in family.samples)
    return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())


def test_a_photo_becomes_a_release_among_processes_that_share_no_folder(site):
    lead = site.lead
    check = ["-m", "django", "check", "--deploy", "--settings", "crowdmask.settings"]
    assert "no issues" in site.migrate.run("python", *check)
    link = site.migrate.run("crowdmask", "setup-link").strip()
    assert lead.sign_in(link, "Ada")
    assert all(cookie.secure for cookie in lead.cookies)

    photo = io.BytesIO()
    Image.new("RGB", (200, 150), "red").save(photo, "PNG")
    photo.name = "cat.png"
    photo.seek(0)
    lead.api("projects/", {"name": "pets", "rules": "solo"})
    lead.api("projects/1/vocabulary/", {"text": "cat"})
    upload = lead.post(
        "/api/projects/1/images/", encode_multipart(BOUNDARY, {"files": photo}), MULTIPART_CONTENT
    )
    assert finished(lead, json.load(upload))["added"] == 1
    assert "segment" in work_to_the_end([lead])
    finished(lead, lead.api("projects/1/releases/", {}))
    archives = lead.api("projects/1/releases/1/")["archives"]
    archive = next(each for each in archives if each["format"] == "lvis" and each["photos"])
    content = lead.open(archive["download"]).read()

    assert hashlib.sha256(content).hexdigest() == archive["sha256"]
    assert any(name.endswith("cat.png") for name in zipfile.ZipFile(io.BytesIO(content)).namelist())
    assert any(stored.key.startswith("releases/") for stored in site.bucket.objects.all())
    assert not any(list((each.folder / "home" / "files").iterdir()) for each in site.apps)
    lines = [json.loads(line) for each in site.apps for line in each.log.splitlines()]
    assert {line["level"] for line in lines} == {"INFO"}, lines
    assert not any(urlsplit(link).path in each.log for each in site.apps)

    # No request fails on a connection that PostgreSQL has dropped, and both web servers' requests add up.
    with closing(psycopg2.connect(site.database)) as connection, connection.cursor() as cursor:
        cursor.execute("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE state = 'idle'")
        assert cursor.rowcount >= 2
    assert [lead.open("/api/tokens/").status for _ in range(10)] == [200] * 10
    wait_until(lambda: metric(site, "crowdmask_requests_total", route="api-tokens") == 10, "counts")
    assert metric(site, "crowdmask_request_seconds_count", route="api-tokens") == 10
    assert metric(site, "crowdmask_answers_total") >= 2
    assert lead.open("/metrics").status == 401

    # With no slow worker an export waits, in one message, while answers are still tallied.
    site.slow.process.kill()
    lead.api("projects/1/exports/", {"format": "lvis"})
    wait_until(lambda: site.broker.llen("slow"), "a message")
    messages = site.broker.llen("slow")
    wait_until(lambda: metric(site, "crowdmask_job_wait_seconds", queue="slow") > 5, "more sweeps")
    assert site.broker.llen("slow") == messages
    assert metric(site, "crowdmask_jobs_waiting", queue="quick") == 0
