"""Telling a worker what waits for them, or why nothing does."""

from pipeline.engine.claiming import waiting_for
from pipeline.engine.messages import MOST_COUNTED, Idle, StageOffer, WorkRequest
from pipeline.engine.starting import is_ready
from pipeline.models import Assignment, Job, Member, Question
from pipeline.pay.budget import outlook
from pipeline.quality.routes import pause_reason
from pipeline.sampling import SAMPLE, TOP_UP, sample_soon
from pipeline.stages import first_stage, workflow_of
from pipeline.wording import counted

OUT_OF_BUDGET = (
    "This project has reached its budget, so there are no new tasks until the lead raises it. "
    "You keep all that you have earned."
)


def offers(member: Member) -> list[StageOffer]:
    project = member.project
    leases = member.assignments.filter(state=Assignment.State.LEASED)
    held = list(leases.values_list("question__stage", flat=True))
    waiting = {
        stage: waiting_for(member, stage, MOST_COUNTED) + held.count(stage.name)
        for stage in workflow_of(project)
    }
    if is_ready(project) and not project.surveying and not pause_reason(member, first_stage(project)):
        unstarted = project.waiting_sheets[:MOST_COUNTED].count()
        budget = outlook(project) if unstarted else None
        waiting[first_stage(project)] += budget.images(unstarted) if budget else unstarted
    return [
        StageOffer(
            stage.name,
            stage.title,
            number,
            0 if project.paused else min(count, MOST_COUNTED),
            pause_reason(member, stage),
        )
        for number, (stage, count) in enumerate(waiting.items(), 1)
        if stage.is_used(project.rules) or count
    ]


def why_idle(member: Member, request: WorkRequest) -> Idle:
    project, stage = member.project, request.stage
    if request.making_gold:
        if project.questions.filter(for_leads=True, state__in=Question.UNSETTLED).exists():
            return Idle("wait", "The remaining tasks for gold are skipped, flagged or with another lead.")
        return Idle("done", "Every image set aside for gold is done.")
    if project.paused:
        return Idle("paused", "The lead has paused this project.")
    if not project.sheets.exists():
        return Idle("not_ready", "The lead has not added any images yet.")
    if not is_ready(project):
        return Idle("not_ready", "The lead has not added a vocabulary yet.")
    offered = offers(member)
    asked = [offer for offer in offered if stage in (None, offer.stage)]
    if asked and all(offer.pause_reason for offer in asked):
        return _barred(asked)
    if _is_being_checked(member, asked):
        return Idle("wait", "Your first answers are being checked. This takes a few seconds.")
    if stage and any(offer.waiting for offer in offered if offer.stage != stage):
        return Idle(
            "other_stages", "Nothing is left for you at this stage just now, but other stages have work."
        )
    # Read in the order in which work passes from one to the next, so that none slips between the reads.
    unstarted = project.waiting_sheets.exists()
    open_questions = project.questions.filter(state=Question.State.OPEN)
    if not open_questions.exists():
        if project.surveying:
            return Idle("wait", "No spotting is left. The lead is choosing the vocabulary.")
        if budget := outlook(project):
            if budget.terms.negatives_held and budget.negatives(1):
                # Finished images have freed what was kept for them.
                sample_soon(project)
            elif (unstarted or budget.terms.negatives_held) and not (unstarted and budget.images(1)):
                return Idle("paused", OUT_OF_BUDGET)
        preparing = project.jobs.filter(kind__in=[SAMPLE, TOP_UP, "revoke"], state__in=Job.UNDER_WAY)
        if preparing.exists() or unstarted:
            return Idle("wait", "The next tasks are being prepared.")
        if project.questions.filter(state=Question.State.FLAGGED).exists():
            return Idle("wait", "The remaining tasks were flagged and wait for the lead.")
        if not open_questions.exists():
            return Idle("done", "Everything in this project is done.")
    skipped = member.assignments.filter(state=Assignment.State.SKIPPED, question__state=Question.State.OPEN)
    if skipped.exclude(blocks=None).exists():
        return Idle("wait", "Only the task that you skipped is left for you. It comes back in a moment.")
    if barred := [
        offer for offer in asked if offer.pause_reason and open_questions.filter(stage=offer.stage).exists()
    ]:
        return _barred(barred)
    missing = project.rules.smallest_crew - project.crew.count()
    if missing > 0:
        people = counted(missing, "more person", "more people")
        return Idle("wait", f"The remaining tasks need somebody else’s answer. This project needs {people}.")
    return Idle("wait", "The remaining tasks are with other workers, or need somebody else’s answer.")


def _is_being_checked(member: Member, offers: list[StageOffer]) -> bool:
    """Whether work waits at a stage that they enter once routing has counted their gold answers."""
    entering = set(member.project.gold_stages) - set(member.qualified)
    return (
        any(offer.waiting for offer in offers if offer.stage in entering)
        and member.assignments.filter(to_tally=True).exists()
    )


def _barred(offers: list[StageOffer]) -> Idle:
    return Idle("barred", f"You are paused at “{offers[0].title}”. {offers[0].pause_reason}")
