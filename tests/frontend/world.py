"""A project with one of everything that a route can name, and a visitor of each kind."""

from io import BytesIO
from types import SimpleNamespace

from django.contrib.auth.models import User

from frontend.people import accounts, marketplace, passwords
from pipeline import projects, releases, report
from pipeline.background import jobs
from pipeline.files import transfers
from pipeline.gold.files import add_file
from pipeline.models import Project
from pipeline.models.studies import CODED_ENDINGS, Ending
from pipeline.oversight import appeals
from pipeline.pay.changes import set_rate
from pipeline.pay.payouts import pay_out
from pipeline.quality import standings
from pipeline.releases import scoring
from pipeline.releases.scoring import Task
from tests.frontend.samples import flag_a_mask, trusted_file
from tests.pipeline.cast import Cast, Person

ROLES = (
    "anonymous",
    "worker",
    "paused worker",
    "removed worker",
    "participant",
    "other worker",
    "other lead",
    "lead",
)


def build(lead, folder):
    """`ids` fills in a route's arguments, unless `own_ids` has others for that route."""
    ours, theirs = Cast(), Cast()
    project = ours.project
    accounts.adopt(project)
    set_rate(project, per_answer=dict.fromkeys(project.stage_names, 1))
    worker, task = flag_a_mask(ours, "Blurred")
    image, mask = project.images.get(), ours.masks("pending").get()
    add_file(project, trusted_file(folder, "0.png"))
    removed, paused = Person(project), Person(project)
    projects.remove(removed.member)
    standings.pause(paused.member, "verify", "Too hasty")
    other_lead = User.objects.create(username="other lead")
    projects.join(theirs.project, other_lead, "lead")
    invitation = project.invitations.create()
    accounts.create_token(lead, "script")
    study = project.studies.create(name="Pilot", kind="generic", codes={end: end for end in CODED_ENDINGS})
    participant = marketplace.enrol(study, "ana", None)
    study.participations.update(ending=Ending.FINISHED)
    pay_out(project)
    export, scored = _run_jobs(project)
    proposal = project.proposals.create(member=worker.member, name="fox", key="fox", image=image, x=1, y=1)
    audited = project.audit_samples.create(size=1).masks.create(
        place=1, mask=mask, image=image, category="dog", segmentation=mask.segmentation
    )
    returned = _fail_a_scene(ours)
    failed = mask.instance.pair.instances.create(x=5, y=5, status="failed")
    users = (
        None,
        worker.user,
        paused.user,
        removed.user,
        participant,
        theirs.people[0].user,
        other_lead,
        lead,
    )
    return SimpleNamespace(
        users=dict(zip(ROLES, users, strict=True)),
        other_project=theirs.project,
        own_ids={
            "scores": {"job_id": scored.pk},
            "api-scoring": {"job_id": scored.pk},
            "api-payout-file": {"name": "payout-1.csv"},
            "api-member-restore": {"member_id": removed.member.pk},
            "reset": {"secret": passwords.reset_path(lead, paused.user).split("/")[-2]},
        },
        ids={
            "project_id": project.pk,
            "image_id": image.pk,
            "category_id": ours.ids["dog"],
            "invitation_id": invitation.pk,
            "code": invitation.code,
            "member_id": worker.member.pk,
            "question_id": project.questions.get(state="flagged").pk,
            "assignment_id": task.assignment,
            "mask_id": mask.pk,
            "instance_id": mask.instance_id,
            "object_id": failed.pk,
            "scene_id": returned.pk,
            "gold_id": project.gold.first().pk,
            "stage": "verify",
            "job_id": export.pk,
            "token_id": lead.tokens.get().pk,
            "number": 1,
            "name": "lvis",
            "proposal_id": proposal.pk,
            "contest_id": appeals.contest(paused.member, "I took care", stage="verify").pk,
            "audited_id": audited.pk,
            "study_id": study.pk,
            "link_code": study.link_code,
            "user_id": participant.pk,
            "key": "not-their-key",
            "secret": "not-a-real-link",
        },
    )


def _fail_a_scene(cast):
    cast.add_images({})
    sheet = cast.project.sheets.last()
    cast.project.sheets.filter(pk=sheet.pk).update(status="finished")
    Project.objects.filter(pk=cast.project.pk).update(completes_masks=True)
    return cast.project.questions.create(
        sheet=sheet, stage="scene", key="1", state="settled", outcome="drawn"
    )


def _run_jobs(project):
    export = transfers.start_export(project, "lvis", images=False, partial=False)
    releases.start(project, formats=["lvis"])
    report.start(project)
    jobs.run_due()
    scored = scoring.start_scoring(
        project, BytesIO(b"[]"), name="none.json", release=1, split="train", task=Task.LVIS, iou=None
    )
    jobs.run_due()
    return export, scored
