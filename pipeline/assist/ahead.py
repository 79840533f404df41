"""What the model should encode next. The sweep works it out, so that no worker's request has to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest

from django.conf import settings
from django.db.models import F

from pipeline.assist import client
from pipeline.assist.asking import ASSISTED_STAGES, is_allowed, opening_prompt
from pipeline.models import Assignment, Gold, Project, Question
from pipeline.stages.segment import PER_IMAGE_IN_GOLD

MOST_LEASES = 500
# For each project and stage, of work and of gold alike.
QUESTIONS_AHEAD = 48


def encode_ahead() -> None:
    if settings.ASSIST_URLS:
        client.expect([opening_prompt(question) for question in expected_questions()])


def expected_questions() -> list[Question]:
    """Those on lease, newest first and gold or not. Then the head of each queue and gold, in turns."""
    projects = Project.objects.order_by("-pk").in_bulk()
    leases = Assignment.objects.filter(state=Assignment.State.LEASED, question__stage__in=ASSISTED_STAGES)
    rows = leases.order_by("-leased_at").values_list("question", "question__project", "question__stage")
    held = [id for id, project, stage in rows[:MOST_LEASES] if is_allowed(projects[project], stage)]
    queues = [queue for project in projects.values() for queue in _queues(project)]
    ids = [*held, *_in_turns(queues)][: 2 * MOST_LEASES]
    questions = Question.objects.select_related("sheet__image", "instance", "gold").in_bulk(ids)
    return [questions[id] for id in ids if id in questions]


def _queues(project: Project) -> Iterator[list[int]]:
    for stage in (name for name in project.stage_names if is_allowed(project, name)):
        claimable = project.questions.filter(
            stage=stage, for_leads=False, state=Question.State.OPEN, leased__lt=F("wanted")
        )
        if work := list(claimable.order_by("sheet", "id").values_list("id", flat=True)[:QUESTIONS_AHEAD]):
            yield work
            yield _gold_ahead(project, stage)


def _gold_ahead(project: Project, stage: str) -> list[int]:
    """Workers enter the pool anywhere, so every photo gets a turn before any gets a second."""
    gold = project.gold.filter(stage=stage, state=Gold.State.ACTIVE).order_by("shuffle")
    by_photo = defaultdict(list)
    for id, sheet in gold.values_list("question", "question__sheet")[: PER_IMAGE_IN_GOLD * QUESTIONS_AHEAD]:
        by_photo[sheet].append(id)
    return _in_turns(by_photo.values())[:QUESTIONS_AHEAD]


def _in_turns(queues: Iterable[list[int]]) -> list[int]:
    return list(filter(None, chain.from_iterable(zip_longest(*queues))))
