"""Checks the pipeline's invariants on stored data."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

import msgspec
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet

from annotation.models import RULED, Instance, Mask, Negative, Pair, Sheet
from annotation.progress import OnProgress, unwatched
from pipeline import pay
from pipeline.database import sql
from pipeline.engine.locking import in_batches
from pipeline.models import Answer, Assignment, Project, Question
from pipeline.sampling import spotted_there
from pipeline.stages import HOLDING_STAGES, workflow_of
from pipeline.stages.base import AnyStage
from pipeline.stages.pairs import load_work
from pipeline.stages.votes import votes_on
from pipeline.workflows import AMODAL

EXAMPLES = 5

# What is wrong, and the rows that it is wrong with.
Checks = Iterator[tuple[str, QuerySet[Any]]]


def audit(project: Project, on_progress: OnProgress = unwatched) -> list[str]:
    """One line per broken invariant, with a count and some ids. Empty when all is well."""
    with sql.one_moment():
        checks = chain(_queue(project), _independence(project), _masks(project), _images(project))
        broken = {what: list(rows.values_list("pk", flat=True)) for what, rows in checks}
        for what, id in _recomputed(project, on_progress):
            broken.setdefault(what, []).append(id)
    return [
        f"{what}: {len(ids)} (ids {', '.join(map(str, ids[:EXAMPLES]))})"
        for what, ids in broken.items()
        if ids
    ] + pay.problems(project)


def _queue(project: Project) -> Checks:
    questions, counted = project.questions.all(), _counted(project)
    live = Count(
        "assignments",
        filter=Q(assignments__state=Assignment.State.LEASED, assignments__purpose=Assignment.Purpose.WORK),
    )
    yield "Questions with a wrong count of leases", questions.alias(live=live).exclude(leased=F("live"))
    votes = Count("answers", filter=Q(answers__counted=True))
    yield "Questions with a wrong count of answers", questions.alias(votes=votes).exclude(counted=F("votes"))
    yield (
        "Questions about another category than their pair's",
        questions.exclude(pair=None).filter(Q(category=None) | ~Q(category=F("pair__category"))),
    )
    yield "Open questions that ask for no answer", questions.filter(state=Question.State.OPEN, wanted=0)
    yield (
        "Assignments whose state disagrees with their answer",
        Assignment.objects.filter(
            Q(state=Assignment.State.ANSWERED) ^ Q(answer__isnull=False), question__project=project
        ),
    )
    yield (
        "Counted answers that are revoked, or are to gold",
        counted.filter(Q(revoked=True) | Q(question__state=Question.State.GOLD)),
    )
    gold = Assignment.objects.filter(member__project=project).exclude(purpose=Assignment.Purpose.WORK)
    yield "Gold that a worker could be given again", gold.filter(blocks=None)


def _independence(project: Project) -> Checks:
    counted = _counted(project)
    again = counted.filter(
        member=OuterRef("member"),
        question__sheet=OuterRef("question__sheet"),
        question__topic=OuterRef("question__topic"),
    )
    yield (
        "Second answers by one worker on one topic",
        counted.filter(Exists(again.filter(id__lt=OuterRef("id")))),
    )
    drew = counted.filter(
        member=OuterRef("member"),
        question__sheet=OuterRef("question__sheet"),
        question__stage="segment",
        question__instance=OuterRef("question__instance"),
        question__round=OuterRef("question__round"),
        content__result__kind="outline",
    )
    judging = counted.filter(question__stage__in=["review", "order"], question__author=F("member"))
    yield "Votes by workers on their own scenes", judging
    yield "Votes by workers on their own masks", counted.filter(Exists(drew), question__stage="verify")


def _masks(project: Project) -> Checks:
    questions = project.questions.all()
    instances = Instance.objects.filter(pair__sheet__replica=project.replica)
    # A lead's word needs no answer or vote behind it.
    masks = Mask.objects.filter(instance__in=instances).exclude(RULED)
    outlined = _counted(project).filter(
        question__sheet=OuterRef("instance__pair__sheet"),
        question__stage="segment",
        question__instance=OuterRef("instance"),
        question__round=OuterRef("round"),
        content__result__kind="outline",
    )
    yield (
        "Masks that no counted answer drew",
        masks.filter(~Exists(outlined)).exclude(status=Mask.Status.WITHDRAWN).exclude(round=0),
    )
    said = project.acts.filter(instance=OuterRef("pk"))
    yield "Rulings that are not in the log", instances.filter(~Exists(said), ruled_through__isnull=False)
    accepted = Exists(Mask.objects.filter(instance=OuterRef("pk"), status=Mask.Status.ACCEPTED))
    yield (
        "Instances whose status disagrees with their masks",
        instances.filter(Q(status=Instance.Status.OUTLINED) ^ Q(accepted)),
    )
    unapproved = questions.filter(
        sheet=OuterRef("instance__pair__sheet"), stage="verify", mask=OuterRef("pk")
    ).exclude(outcome="accepted")
    yield (
        "Accepted masks that verification did not accept",
        masks.filter(Exists(unapproved), status=Mask.Status.ACCEPTED),
    )
    approved = questions.filter(
        sheet=OuterRef("instance__pair__sheet"), stage="verify", mask=OuterRef("pk"), outcome="accepted"
    )
    drafts = masks.filter(round=0, instance__depth=None).exclude(instance__pair__sheet__drafted="")
    yield "Drafts accepted with no verdict", drafts.filter(~Exists(approved), status=Mask.Status.ACCEPTED)
    asked = questions.filter(
        sheet=OuterRef("pair__sheet"), instance=OuterRef("pk"), state__in=Question.UNSETTLED
    )
    yield (
        "Pending instances that nobody is asked about",
        instances.filter(
            ~Exists(asked), status=Instance.Status.PENDING, pair__category__retired=False
        ).exclude(~Q(pair__sheet__drafted=""), pair__sheet__status=Sheet.Status.WAITING),
    )


def _images(project: Project) -> Checks:
    questions = project.questions.all()
    scene_asked = Exists(
        questions.filter(sheet=OuterRef("pk"), stage__in=AMODAL, state__in=Question.UNSETTLED)
    )
    yield "Scenes that are stored while still in question", project.sheets.filter(scene_asked, layered=True)
    negatives = Negative.objects.filter(sheet__replica=project.replica)
    yield "Negatives for a category spotted in the image", negatives.filter(spotted_there())
    ruled_out = questions.filter(
        sheet=OuterRef("sheet"), category=OuterRef("category"), state=Question.State.SETTLED, outcome="absent"
    )
    yield "Negatives that no decision supports", negatives.filter(~Exists(ruled_out), sheet__imported="")
    busy = Exists(
        questions.filter(sheet=OuterRef("pk"), stage__in=HOLDING_STAGES, state__in=Question.UNSETTLED)
    )
    yield (
        "Images whose status disagrees with their questions",
        project.sheets.filter(Q(status__in=[Sheet.Status.SPOTTING, Sheet.Status.OUTLINING]) ^ Q(busy)),
    )


def _counted(project: Project) -> QuerySet[Answer]:
    return Answer.objects.filter(question__project=project, counted=True)


def _recomputed(project: Project, on_progress: OnProgress) -> Iterator[tuple[str, int]]:
    sheet_ids, done = list(project.sheets.values_list("id", flat=True)), 0
    for batch in in_batches(sheet_ids):
        on_progress(done, len(sheet_ids))
        done += len(batch)
        for stage in workflow_of(project):
            settled = project.questions.filter(
                sheet__in=batch, stage=stage.name, state=Question.State.SETTLED
            )
            yield from _replay(project, stage, list(settled))
        exhaustive = Pair.objects.filter(sheet__in=batch, exhaustive=True)
        for work in load_work(list(exhaustive.values_list("id", flat=True))):
            recall = work.questions.get(("recall", work.recall_key))
            statuses = Counter(instance.status for instance in work.instances)
            lacking = statuses[Instance.Status.PENDING] + statuses[Instance.Status.FAILED]
            # An imported pair was never asked about.
            checked = "recall" in project.stage_names and work.questions
            said_so = recall and (recall.state, recall.outcome) == (Question.State.SETTLED, "exhaustive")
            if lacking or (checked and not said_so):
                yield "Pairs called exhaustive without a decision on their present masks", work.pair.id


def _replay(project: Project, stage: AnyStage, settled: list[Question]) -> Iterator[tuple[str, int]]:
    votes = votes_on(stage, settled)
    for question in settled:
        decision = question.decision or {}
        if decision.get("answers") != [vote.id for vote in votes[question.id]]:
            yield "Decisions that do not rest on exactly their counted answers", question.id
            continue
        rules = msgspec.structs.replace(project.rules, **decision["thresholds"])
        outcome = stage.cautious_outcome if decision["gave_up"] else stage.decide(votes[question.id], rules)
        if outcome != question.outcome:
            yield "Decisions that their answers do not give", question.id
