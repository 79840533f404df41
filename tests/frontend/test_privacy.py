import re
from datetime import timedelta
from io import BytesIO

from django.apps import apps
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils import timezone

from annotation.images.details import detail
from annotation.images.storage import rendition
from crowdmask.backup import archive
from crowdmask.backup.saving import back_up
from frontend.models import Attempt
from frontend.people import accounts, marketplace
from pipeline import erasing, projects, releases, report
from pipeline.background import jobs
from pipeline.files import transfers
from pipeline.models import Answer, Job, Project
from pipeline.oversight import appeals
from pipeline.pay.changes import set_rate
from pipeline.pay.earnings import earnings_of
from pipeline.pay.payouts import pay_out
from tests.frontend import world
from tests.frontend.samples import script_of
from tests.pipeline.cast import Cast


def backed_up(path):
    back_up(path)
    each = archive.entries(path, "")
    return b"".join(
        archive.inflate(file) if name.endswith(".gz") else file.read() for name, file in each
    ).lower()


def paid_cast():
    cast = Cast(rules="solo")
    accounts.adopt(cast.project)
    set_rate(cast.project, per_answer=dict.fromkeys(cast.project.stage_names, 1))
    return cast


def anonymise(api, member, **body):
    return api.post(reverse("api-member-anonymise", args=[member.project_id, member.pk]), body)


def test_a_backup_has_no_trace_of_an_anonymised_worker(transactional_db, api, client, tmp_path):
    cast = paid_cast()
    project, study = cast.project, cast.project.studies.create(name="Pilot", kind="generic")
    person = cast.people[0]
    projects.remove(person.member)
    person.user = user = marketplace.enrol(study, "Zebedee", None)
    member, script, way_back = user.memberships.get(), script_of(user), marketplace.return_path(user)
    client.force_login(user)
    cast.work()
    pay_out(project)
    Attempt.objects.create(name=user.username.upper())
    project.invitations.create(label="For zebedee.")
    pause = reverse("api-pause", args=[project.pk, member.pk, "segment"])
    assert api.put(pause, {"reason": "Slow down, Zebedee"}).status_code < 300
    appeals.contest(member, "I, Zebedee, took care", stage="segment")
    releases.start(project, formats=["lvis"])
    report.start(project)
    jobs.run_due()
    before = earnings_of(member), list(Answer.objects.values())
    assert b"zebedee" in backed_up(tmp_path / "before")

    reply = anonymise(api, member).json()
    assert reply == {"name": f"anonymous:{member.pk}", "owed": "", "account_deleted": True}
    assert not re.findall(rb".{0,60}zebedee", backed_up(tmp_path / "after"))
    assert (earnings_of(member), list(Answer.objects.values())) == before
    assert script.get("/api/ping/").status_code == 401
    assert client.get(reverse("projects")).status_code == 302
    assert client.get(way_back).status_code >= 400
    assert anonymise(api, member).status_code == 400
    assert api.post(reverse("api-member-restore", args=[project.pk, member.pk])).status_code == 400
    cast.check()


def test_debts_leads_and_other_projects_are_respected(api, lead):
    cast, other = paid_cast().work(), Cast(rules="solo")
    user, member = cast.people[0].user, cast.people[0].member
    elsewhere, script = projects.join(other.project, user, "worker"), script_of(user)
    kept = [f"{user.username}-b erred", f"{user.username} in 0.png"]
    cast.project.acts.create(act="rejected", why=kept[0], what=kept[1])
    assert "step down" in anonymise(api, lead.memberships.get()).json()["detail"]
    assert anonymise(api, elsewhere).status_code == 404
    assert "still owed $" in anonymise(api, member).json()["detail"]

    owed, reply = earnings_of(member).owed, anonymise(api, member, even_if_owed=True).json()
    assert earnings_of(member).owed == owed
    assert reply["owed"] in cast.project.acts.get(act="anonymised").why
    assert not reply["account_deleted"]
    assert user.memberships.get(active=True) == elsewhere
    assert script.get("/api/ping/").status_code < 300
    assert cast.project.acts.values_list("why", "what").get(act="rejected") == tuple(kept)


def test_a_deleted_project_leaves_nothing_and_takes_nothing_else(
    transactional_db, lead, client, tmp_path, settings, monkeypatch
):
    def holdings():
        tables = [each for each in apps.get_models() if each._meta.app_label in ("annotation", "pipeline")]
        files = {path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()}
        return files, {table: list(table._base_manager.order_by("pk").values()) for table in tables}

    kept = Cast(rules="solo").work().project
    releases.start(kept, formats=["lvis"])
    jobs.run_due()
    before = holdings()
    made = world.build(lead, tmp_path)
    project = Project.objects.get(pk=made.ids["project_id"])
    api, image = script_of(lead), project.images.earliest("pk")
    rendition(image)[0].close()
    detail(image, size=400), detail(image, size=400, crop=(0, 0, 9, 9))
    transfers.start_upload(project, [("late.png", BytesIO(b"not read yet"))])
    running = Job.objects.create(
        project=project, kind="export", state="running", run_after=timezone.now() + timedelta(hours=1)
    )
    url = reverse("api-project-delete", args=[project.pk])
    assert "Nothing was deleted" in api.post(url, {"name": kept.name}).json()["detail"]
    project.payouts.all().delete()
    assert "still owed" in api.post(url, {"name": project.name}).json()["detail"]
    assert api.post(url, {"name": project.name, "even_if_owed": True}).status_code == 204

    assert api.get(reverse("api-project", args=[project.pk])).status_code == 404
    assert client.get(reverse("join", args=[made.ids["code"]])).status_code >= 400
    assert not Project.objects.filter(pk=project.pk).exists()
    erasing.begin(projects.create_project(project.name))
    erasing.begin(made.other_project)
    monkeypatch.setattr(erasing, "SLICE_SECONDS", 0)
    jobs.run_due(project)
    assert project.questions.exists(), "it waits for the export"
    Job.objects.filter(project=running.project).update(run_after=timezone.now())
    jobs.run_due()
    assert holdings() == before
    assert not User.objects.filter(pk=made.users["participant"].pk).exists()
