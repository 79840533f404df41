"""The services of docker-compose.yml, run without Docker: their own commands, on ports of loopback."""

import os
import re
import secrets
import subprocess
import sys
from pathlib import Path

import boto3
from botocore.config import Config

from benchmarks.harness import services
from tests.tools import find_program

ROOT = Path(__file__).parents[2]


def configuration(variables):
    command = [find_program("docker-compose"), "--env-file", os.devnull, "--profile", "assist", "config"]
    return subprocess.run(
        [*command, "--format", "json"], cwd=ROOT, env=variables, capture_output=True, text=True
    )


class Container:
    """A process with a home of its own, and no variables but those that the file gives it."""

    def __init__(self, folder, service, changes):
        folder.mkdir()
        self.folder, self.service, self.changes = folder, service, changes
        given = {name: self.here(value) for name, value in service.get("environment", {}).items() if value}
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        own = {"PATH": path, "HOME": str(folder), "CROWDMASK_HOME": str(folder / "home")}
        self.options = {"env": given | own | {"AWS_EC2_METADATA_DISABLED": "true"}, "cwd": folder}

    def here(self, text):
        """With the addresses and paths of this machine in place of the containers'."""
        return re.sub("|".join(map(re.escape, self.changes)), lambda found: self.changes[found[0]], text)

    def start(self, stack):
        log = stack.enter_context((self.folder / "log").open("w"))
        command = list(map(self.here, self.service["command"]))
        self.process = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log, **self.options))
        stack.callback(self.process.terminate)
        return self

    def run(self, *command):
        done = subprocess.run(command, capture_output=True, text=True, **self.options)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    def is_healthy(self):
        assert self.process.poll() is None, self.log
        kind, *test = (self.here(word).replace("$$", "$") for word in self.service["healthcheck"]["test"])
        command = ["sh", "-c", *test] if kind == "CMD-SHELL" else test
        return subprocess.run(command, capture_output=True, **self.options).returncode == 0

    @property
    def log(self):
        return (self.folder / "log").read_text()


def start_s3(stack, folder):
    """Start SeaweedFS, and return the variables that name a bucket in it."""
    folder.mkdir()
    keys = {"AWS_ACCESS_KEY_ID": "crowdmask", "AWS_SECRET_ACCESS_KEY": secrets.token_hex(16)}
    ports = {
        f"{part}.port{kind}": services.free_port()
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    }
    options = ports | {
        "dir": folder,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.peers": "none",
        "master.volumeSizeLimitMB": 64,
        "volume.max": 32,
        "volume.minFreeSpace": "10MiB",
        "s3.port.iceberg": 0,
    }
    command = [find_program("weed"), "server", "-s3", *(f"-{key}={value}" for key, value in options.items())]
    log = stack.enter_context((folder / "log").open("w"))
    process = stack.enter_context(subprocess.Popen(command, env=keys, cwd=folder, stdout=log, stderr=log))
    stack.callback(process.kill)
    url = f"http://127.0.0.1:{ports['s3.port']}"
    return process, keys | {"CROWDMASK_S3_URL": url, "CROWDMASK_S3_BUCKET": "masks"}


def make_bucket(variables):
    keys = {name.lower(): value for name, value in variables.items() if name.startswith("AWS_")}
    config = Config(proxies={}, retries={"mode": "standard", "max_attempts": 12})
    s3 = boto3.resource("s3", "us-east-1", endpoint_url=variables["CROWDMASK_S3_URL"], config=config, **keys)
    return s3.create_bucket(Bucket=variables["CROWDMASK_S3_BUCKET"])
