"""Deciding questions without a new answer: after new rules or a lead's word, or with nobody left to ask."""

from collections import defaultdict

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.functions import Coalesce

from pipeline.engine.locking import in_batches, lock_sheets
from pipeline.engine.settling import settle
from pipeline.models import Assignment, Member, Project, Question, Standing
from pipeline.stages import STAGES, workflow_of
from pipeline.stages.base import AnyStage
from pipeline.stages.votes import votes_on


def redecide(project: Project, questions: QuerySet[Question], *, give_up: bool = False) -> None:
    """Decide these unsettled questions on the votes they have. With `give_up`, the rest end cautiously."""
    questions = questions.filter(state__in=Question.UNSETTLED)
    by_sheet = defaultdict(set)
    for sheet_id, name, for_leads in questions.values_list("sheet", "stage", "for_leads").distinct():
        by_sheet[sheet_id].add((name, for_leads))
    for batch in in_batches(by_sheet):
        with transaction.atomic():
            lock_sheets(batch)
            for name, for_leads in sorted(set().union(*(by_sheet[sheet_id] for sheet_id in batch))):
                locked = list(
                    questions.filter(sheet__in=batch, stage=name, for_leads=for_leads)
                    .select_related("sheet__image")
                    .select_for_update(of=("self",), no_key=True)
                    .order_by("id")
                )
                stage = STAGES[name]
                settle(
                    project.as_author() if for_leads else project,
                    stage,
                    locked,
                    votes_on(stage, locked),
                    give_up=give_up,
                )


def unstick(project: Project) -> None:
    """Deal with the questions that nobody in the crew may still answer."""
    rules = project.rules
    for stage in workflow_of(project):
        # With more people than this, some are always left.
        plenty = rules.spot_runs * stage.most_answers(rules) + 2
        voters = voters_at(project, stage)
        trusted = voters.filter(
            Exists(Standing.objects.filter(member=OuterRef("pk"), stage=stage.name, trusted=True))
        )
        if trusted.count() >= plenty:
            continue
        _change(beyond(trusted, project, stage).filter(contested=True), contested=False)
        stuck = beyond(voters, project, stage)
        if not 0 < (people := voters.count()) < plenty or not stuck.exists():
            continue
        if stage.author_as_last_resort:
            _change(stuck, author=None)
        # With too few people they wait instead, and the dashboard says for whom.
        redecide(project, stuck, give_up=people >= rules.smallest_crew)


def _change(questions: QuerySet[Question], **changes: object) -> None:
    if questions.exists():
        with transaction.atomic():
            ids = list(
                questions.select_for_update(no_key=True, skip_locked=True).values_list("id", flat=True)
            )
            Question.objects.filter(id__in=ids).update(**changes)


def voters_at(project: Project, stage: AnyStage) -> QuerySet[Member]:
    """The crew, less those who are paused there."""
    stages = [stage.name, *(stage.judges or ())[:1]]
    paused = Standing.objects.filter(member=OuterRef("pk"), stage__in=stages).exclude(pause_reason="")
    return project.crew.filter(~Exists(paused))


def beyond(voters: QuerySet[Member], project: Project, stage: AnyStage) -> QuerySet[Question]:
    """The open questions that none of these people may answer."""
    answered = Assignment.objects.filter(
        member=OuterRef("pk"), blocks=OuterRef(OuterRef("topic")), state=Assignment.State.ANSWERED
    )
    left = voters.filter(~Exists(answered)).exclude(pk=Coalesce(OuterRef("author"), 0))
    return project.questions.filter(
        ~Exists(left), stage=stage.name, state=Question.State.OPEN, for_leads=False, leased=0
    )
