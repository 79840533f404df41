"""Keeping an image's runs apart, as far as the crew allows.

A claim passes over a run for anybody who has had a task in another. The sweep waives that, question by
question, for whoever knows least.
"""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from pipeline.engine.gold import takes_contested
from pipeline.models import Assignment, Member, Project, Question
from pipeline.models.repeats import MAKING_STAGES, SHARED_STAGES, Exposure, Run, Waiver
from pipeline.quality.routes import pause_reason
from pipeline.stages import STAGES

# Those that are handed out next. The rest get their turn as these settle.
QUESTIONS_AT_ONCE = 2000
# No image has this many people in one run, so a larger crew need not be read.
ENOUGH_PEOPLE = 300

# By sheet, then by member.
Parts = dict[int, dict[int, Exposure]]


def parts_played(sheet_ids: Collection[int]) -> Parts:
    """What each person has had to do with each of these runs."""
    tasks = Assignment.objects.filter(question__sheet__in=sheet_ids).exclude(
        question__stage__in=SHARED_STAGES
    )
    parts: Parts = defaultdict(dict)
    rows = tasks.values_list("question__sheet", "member", "question__stage", "state").distinct()
    for sheet_id, member_id, stage, state in rows:
        made = stage in MAKING_STAGES and state in (Assignment.State.LEASED, Assignment.State.ANSWERED)
        part = Exposure.MADE if made else Exposure.SAW
        parts[sheet_id][member_id] = max(part, parts[sheet_id].get(member_id, part))
    return parts


def waive_where_needed(project: Project) -> None:
    open_questions = Question.objects.filter(
        sheet__in=project.runs.values("sheet"), state=Question.State.OPEN, leased__lt=F("wanted")
    ).exclude(stage__in=SHARED_STAGES)
    questions = list(
        open_questions.annotate(image=F("sheet__image"), waived=F("waiver__exposure"))
        .exclude(waiver__exposure=Exposure.MADE)
        .order_by("sheet", "id")[:QUESTIONS_AT_ONCE]
    )
    if not questions:
        return
    runs = dict(Run.objects.filter(image__in={q.image for q in questions}).values_list("sheet", "image"))
    sheets_of = defaultdict(set)
    for sheet_id, image_id in runs.items():
        sheets_of[image_id].add(sheet_id)
    parts = parts_played(runs)
    asked = Assignment.objects.filter(question__in=questions).exclude(blocks=None)
    had = set(asked.values_list("question", "member"))
    crew = list(project.crew.prefetch_related("project").order_by("-id")[:ENOUGH_PEOPLE])
    able = {kind: _able(crew, *kind) for kind in {(q.stage, q.contested) for q in questions}}
    lately = timezone.now() - timedelta(minutes=project.rules.lease_minutes)
    present = _present(project, crew, lately)
    waivers, redraws = [], []
    for question in questions:
        others = [parts[id] for id in sheets_of[question.image] - {question.sheet_id}]
        known = {
            id: max((each.get(id, Exposure.NONE) for each in others), default=Exposure.NONE)
            for id in able[question.stage, question.contested]
            if (question.id, id) not in had
        }
        author = known.pop(question.author_id or 0, Exposure.MADE)
        if question.opened_at < lately:
            # It has waited long enough for those who are away.
            known = {id: each for id, each in known.items() if id in present} or known
        least = min(known.values(), default=Exposure.NONE)
        if least == Exposure.MADE > author and STAGES[question.stage].author_as_last_resort:
            # Better a second try by the same hand than one hand in both runs.
            redraws.append(question.id)
        elif least > (question.waived or 0):
            waivers.append(Waiver(question=question, exposure=least))
    if waivers or redraws:
        _save(waivers, redraws)


def _able(crew: list[Member], stage_name: str, contested: bool) -> list[int]:
    stage = STAGES[stage_name]
    return [
        member.id
        for member in crew
        if not pause_reason(member, stage) and (not contested or takes_contested(member, stage))
    ]


def _present(project: Project, crew: list[Member], since: datetime) -> set[int]:
    """Who has worked lately, by the ledger's hours."""
    hours = project.hours.filter(start__gt=since - timedelta(hours=1), member__in=crew)
    return set(hours.values_list("member", flat=True))


@transaction.atomic
def _save(waivers: list[Waiver], redraws: list[int]) -> None:
    Waiver.objects.bulk_create(
        waivers, update_conflicts=True, update_fields=["exposure"], unique_fields=["question"]
    )
    free = Question.objects.filter(id__in=redraws).select_for_update(no_key=True, skip_locked=True)
    Question.objects.filter(id__in=[question.id for question in free]).update(author=None)
