"""Deciding questions again without a new answer: after new rules, a lead's word, or when nobody is left to
ask.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import islice

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Coalesce

from annotation.models import Sheet
from pipeline.engine.settling import settle
from pipeline.models import Assignment, Project, Question
from pipeline.stages import STAGES
from pipeline.stages.votes import votes_on

SHEETS_AT_ONCE = 200


def lock_sheets(sheet_ids: Collection[int]) -> list[Sheet]:
    return list(Sheet.objects.filter(id__in=sheet_ids).order_by("id").select_for_update(no_key=True))


def in_batches(sheet_ids: Collection[int]) -> Iterator[list[int]]:
    ids = iter(sorted(set(sheet_ids)))
    while batch := list(islice(ids, SHEETS_AT_ONCE)):
        yield batch


def redecide(project: Project, questions: QuerySet[Question], *, give_up: bool = False) -> None:
    """Decide these unsettled questions on the votes they have. With `give_up`, the rest end cautiously."""
    questions = questions.filter(state__in=Question.UNSETTLED)
    by_sheet = defaultdict(set)
    for sheet_id, stage_name in questions.values_list("sheet", "stage").distinct():
        by_sheet[sheet_id].add(stage_name)
    for batch in in_batches(by_sheet):
        with transaction.atomic():
            lock_sheets(batch)
            for name in set().union(*(by_sheet[sheet_id] for sheet_id in batch)):
                locked = list(
                    questions.filter(sheet__in=batch, stage=name)
                    .select_related("sheet__image")
                    .select_for_update(of=("self",), no_key=True)
                    .order_by("id")
                )
                settle(project, STAGES[name], locked, votes_on(STAGES[name], locked), give_up=give_up)


def unstick(project: Project) -> None:
    """Deal with the questions that nobody in the crew may still answer."""
    crew, rules = project.crew.count(), project.rules
    for stage in STAGES.values():
        if not crew or crew > rules.spot_runs * stage.most_answers(rules) + 1:
            continue
        stuck = without_voters(project, stage.name)
        if not stuck.exists():
            continue
        if stage.author_as_last_resort:
            Question.objects.filter(id__in=list(stuck.values_list("id", flat=True))).update(author=None)
        # With too few people they wait instead, and the dashboard says for whom.
        redecide(project, stuck, give_up=crew >= rules.smallest_crew)


def without_voters(project: Project, stage: str) -> QuerySet[Question]:
    answered = Assignment.objects.filter(
        member=OuterRef("pk"), blocks=OuterRef(OuterRef("topic")), state=Assignment.State.ANSWERED
    )
    voters = project.crew.filter(~Exists(answered)).exclude(pk=Coalesce(OuterRef("author"), 0))
    return project.questions.filter(~Exists(voters), stage=stage, state=Question.State.OPEN, leased=0)
