"""Deciding questions and acting on the decisions. The caller holds their sheets' locks."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django.utils import timezone

from annotation.models import Category, Sheet
from pipeline.background import jobs
from pipeline.database import sql
from pipeline.engine.suspending import BEFORE_RETIRED, suspend
from pipeline.models import Project, Question
from pipeline.sampling import top_up_soon
from pipeline.stages import HOLDING_STAGES, STAGES, first_stage, stages_of
from pipeline.stages.base import A, AskMore, Decision, Stage, Vote


def settle(
    project: Project,
    stage: Stage[Any, A],
    questions: Sequence[Question],
    votes: Mapping[int, Sequence[Vote[A]]],
    *,
    give_up: bool = False,
) -> None:
    """Save these questions, having settled those that their votes decide. With `give_up`, settle them all."""
    decisions = []
    for question in (question for question in questions if question.state in Question.UNSETTLED):
        verdict = stage.decide(votes[question.id], stage.rules_for(question, project.rules))
        question.wanted = verdict.count if isinstance(verdict, AskMore) else 0
        if len({stage.is_easy(vote.answer) for vote in votes[question.id]}) > 1:
            question.contested = True
        if isinstance(verdict, AskMore) and give_up:
            verdict = stage.cautious_outcome
        # A flagged question waits for the lead, however its votes fall.
        if isinstance(verdict, str) and (give_up or question.state == Question.State.OPEN):
            decisions.append(Decision(question, verdict, votes[question.id]))
            record(project, stage, decisions[-1], gave_up=question.wanted > 0)
    sql.save(questions)
    if decisions:
        following = stage.follow(project, decisions)
        post(project, following)
        changing = _sheets_that_may_change(project, stage, decisions, following)
        refresh_sheets(project, changing | _asking_about_retired(project, following))


def record(project: Project, stage: Stage[Any, A], decision: Decision[A], *, gave_up: bool) -> None:
    question = decision.question
    question.state, question.outcome, question.wanted = Question.State.SETTLED, decision.outcome, 0
    question.settled_at = question.settled_at or timezone.now()
    question.decision = {
        "answers": [vote.id for vote in decision.votes],
        "thresholds": {
            name: getattr(stage.rules_for(question, project.rules), name) for name in stage.thresholds
        },
        "gave_up": gave_up,
    }


def post(project: Project, questions: Sequence[Question]) -> None:
    """Store new questions, and the state of those that were reopened or withdrawn."""
    new: dict[tuple[int, str, str], Question] = {}
    changed = defaultdict(list)
    for question in questions:
        if question.pk:
            changed[question.state].append(question.pk)
            continue
        verdict = STAGES[question.stage].decide([], project.rules)
        question.wanted = verdict.count if isinstance(verdict, AskMore) else 1
        question.project_id, question.for_leads = project.pk, project.authoring
        new.setdefault((question.sheet_id, question.stage, question.key), question)
    sql.save(list(new.values()))
    for state, ids in changed.items():
        # Not `sql.save`: these rows are not locked, and a claim may be changing their count of leases.
        Question.objects.filter(id__in=ids).update(state=state)


def _sheets_that_may_change(
    project: Project, stage: Stage[Any, A], decisions: Sequence[Decision[A]], following: Sequence[Question]
) -> set[int]:
    busy = {question.sheet_id for question in following if question.state == Question.State.OPEN}
    if not stage.holds_image:
        return busy
    settled = {decision.question.sheet_id for decision in decisions}
    # Leaving the first stage changes a sheet's status, and so does going back to it.
    first = first_stage(project).name
    return settled if first in {stage.name, *(question.stage for question in following)} else settled - busy


def _asking_about_retired(project: Project, questions: Sequence[Question]) -> set[int]:
    if not project.vocabulary_changes:
        return set()
    ids = {question.category_id for question in questions if question.category_id}
    retired = set(Category.objects.filter(id__in=ids, retired=True).values_list("id", flat=True))
    return {question.sheet_id for question in questions if question.category_id in retired}


def refresh_sheets(project: Project, sheet_ids: Collection[int]) -> None:
    """Set each started sheet's status from its unsettled questions. None stays open on a retired category."""
    if not sheet_ids:
        return
    if project.vocabulary_changes:
        suspend(Question.objects.filter(sheet__in=sheet_ids, category__retired=True), BEFORE_RETIRED)
    unsettled = Question.objects.filter(
        sheet__in=sheet_ids, stage__in=HOLDING_STAGES, state__in=Question.UNSETTLED
    )
    statuses = dict.fromkeys(sheet_ids, Sheet.Status.FINISHED)
    for sheet_id, stage_name in unsettled.values_list("sheet", "stage").distinct():
        if statuses[sheet_id] != Sheet.Status.SPOTTING:
            statuses[sheet_id] = (
                Sheet.Status.SPOTTING if stage_name == first_stage(project).name else Sheet.Status.OUTLINING
            )
    for stage in stages_of(project):
        closing = stage.closing(
            project, [id for id, status in statuses.items() if status == Sheet.Status.FINISHED]
        )
        post(project, closing)
        statuses |= {question.sheet_id: Sheet.Status.OUTLINING for question in closing}
    for status in set(statuses.values()):
        sheets = Sheet.objects.filter(id__in=[id for id, each in statuses.items() if each == status])
        # A waiting image keeps its place in the queue, unless an earlier search of it has been reopened.
        unchanged = [status] if status == Sheet.Status.SPOTTING else [status, Sheet.Status.WAITING]
        sheets.exclude(status__in=unchanged).update(status=status)
    if finished := [id for id, status in statuses.items() if status == Sheet.Status.FINISHED]:
        top_up_soon(project)
        if project.authoring:
            jobs.schedule(project, "promote", sheets=finished, by_lead=True)
