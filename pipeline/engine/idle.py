"""Telling a worker what waits for them, or why nothing does."""

from annotation.models import Sheet
from pipeline.engine.claiming import waiting_for
from pipeline.engine.messages import MOST_COUNTED, Idle, StageOffer
from pipeline.models import Job, Member, Question
from pipeline.sampling import SAMPLE
from pipeline.stages import FIRST_STAGE, STAGES


def offers(member: Member) -> list[StageOffer]:
    project = member.project
    held = list(member.assignments.filter(state="leased").values_list("question__stage", flat=True))
    waiting = {name: waiting_for(member, name, MOST_COUNTED) + held.count(name) for name in STAGES}
    if project.categories.exists():
        waiting[FIRST_STAGE.name] += project.sheets.filter(status=Sheet.Status.WAITING)[:MOST_COUNTED].count()
    return [
        StageOffer(name, stage.title, stage.number, 0 if project.paused else min(waiting[name], MOST_COUNTED))
        for name, stage in STAGES.items()
    ]


def why_idle(member: Member, stage: str | None) -> Idle:
    project = member.project
    if project.paused:
        return Idle("paused", "The lead has paused this project.")
    if not project.sheets.exists():
        return Idle("not_ready", "The lead has not added any images yet.")
    if not project.categories.exists():
        return Idle("not_ready", "The lead has not added a vocabulary yet.")
    if stage and any(offer.waiting for offer in offers(member) if offer.stage != stage):
        return Idle(
            "other_stages", "Nothing is left for you at this stage just now, but other stages have work."
        )
    # Read in the order in which work passes from one to the next, so that none slips through between the
    # reads.
    unstarted = project.sheets.filter(status=Sheet.Status.WAITING).exists()
    open_questions = project.questions.filter(state=Question.State.OPEN)
    if not open_questions.exists():
        if (
            project.jobs.filter(kind=SAMPLE, state__in=[Job.State.DUE, Job.State.RUNNING]).exists()
            or unstarted
        ):
            return Idle("wait", "The next tasks are being prepared.")
        if project.questions.filter(state=Question.State.FLAGGED).exists():
            return Idle("wait", "The remaining tasks were flagged and wait for the lead.")
        if not open_questions.exists():
            return Idle("done", "Everything in this project is done.")
    if (
        member.assignments.filter(state="skipped", question__state=Question.State.OPEN)
        .exclude(blocks=None)
        .exists()
    ):
        return Idle("wait", "Only the task that you skipped is left for you. It comes back in a moment.")
    missing = project.rules.smallest_crew - project.crew.count()
    if missing > 0:
        people = "1 more person" if missing == 1 else f"{missing} more people"
        return Idle("wait", f"The remaining tasks need somebody else’s answer. This project needs {people}.")
    return Idle("wait", "The remaining tasks are with other workers, or need somebody else’s answer.")
