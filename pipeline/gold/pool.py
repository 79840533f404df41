"""The pool of gold: adding to it, retiring from it, and noticing gold that is itself wrong."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random

import msgspec
from django.db import transaction
from django.db.models import Count, F, QuerySet
from msgspec.structs import replace

from annotation.models import Image, Replica, Sheet
from pipeline.database import sql
from pipeline.models import Gold, Project, Question
from pipeline.stages import STAGES, workflow_of
from pipeline.stages.gold import Trusted

# Gold is suspect once this many reliable workers have failed it, and more than have passed it.
SUSPECT_FAILURES = 3


@transaction.atomic
def add(project: Project, image: Image, trusted: Trusted, source: Gold.Source) -> int:
    """Derive gold for every stage from one image. An image that has active gold is left as it is."""
    replica, _ = Replica.objects.get_or_create(dataset=project, name="gold")
    random, shuffle = _chance(project, image)
    defaults = {"status": Sheet.Status.FINISHED, "shuffle": shuffle}
    sheet, _ = Sheet.objects.select_for_update(no_key=True).get_or_create(
        replica=replica, image=image, defaults=defaults
    )
    if _is_gold(image):
        return 0
    topics = defaultdict[object, uuid.UUID](uuid.uuid4)
    made = [
        (
            Question(
                project=project,
                stage=stage.name,
                sheet=sheet,
                key=uuid.uuid4().hex,
                category_id=item.category,
                topic=topics[stage.name, item.subject],
                state=Question.State.GOLD,
                wanted=0,
                contested=item.contested,
            ),
            item,
        )
        for stage in workflow_of(project)
        for item in stage.make_gold(trusted, random)
    ]
    sql.save([question for question, _ in made])
    Gold.objects.bulk_create(
        Gold(
            question=question,
            project=project,
            stage=question.stage,
            source=source,
            view=msgspec.to_builtins(item.view),
            solution=msgspec.to_builtins(item.solution),
            key=msgspec.to_builtins(replace(item.key, size=(image.width, image.height))),
            shuffle=sheet.shuffle + random.random() * 1e-9,
        )
        for question, item in made
    )
    return len(made)


def count(project: Project, image: Image, trusted: Trusted) -> int:
    """How many questions `add` would make."""
    random, _ = _chance(project, image)
    stages = [] if _is_gold(image) else workflow_of(project)
    return sum(len(list(stage.make_gold(trusted, random))) for stage in stages)


def _chance(project: Project, image: Image) -> tuple[Random, float]:
    """The image's own random numbers, and its place in the pool's order."""
    random = Random(f"{project.seed}:{image.sha256 or image.name}")
    return random, random.random()


def _is_gold(image: Image) -> bool:
    return Gold.objects.filter(question__sheet__image=image.pk).exclude(state=Gold.State.RETIRED).exists()


def retire(project: Project, gold: QuerySet[Gold]) -> int:
    """Stop asking these. What workers answered on them stays in their standings."""
    retired = gold.filter(project=project).exclude(state=Gold.State.RETIRED).update(state=Gold.State.RETIRED)
    if retired:
        list_stages(project)
    return retired


def retire_smaller_than(project: Project, size: int) -> None:
    """Retire the gold that asks for objects which the project no longer outlines."""
    keys = project.gold.exclude(state=Gold.State.RETIRED).values_list("pk", "key")
    small = [
        pk
        for pk, key in keys.iterator()
        if any(max(mask["bbox"][2:]) < size for mask in key.get("sought", []) + key.get("others", []))
    ]
    retire(project, Gold.objects.filter(pk__in=small))


def vouch_for(gold: Gold) -> None:
    """The lead has looked at suspect or flagged gold and found it right."""
    doubted = Gold.objects.filter(pk=gold.pk).exclude(state=Gold.State.RETIRED)
    doubted.update(state=Gold.State.ACTIVE, passed=0, failed=0, flag="")
    list_stages(gold.project)


def suspects(project: Project) -> QuerySet[Gold]:
    suspect = project.gold.filter(state=Gold.State.SUSPECT)
    return suspect.select_related("question__sheet__image", "question__category").order_by("pk")


def note_results(project: Project, results: Sequence[tuple[int, bool]]) -> None:
    """Count reliable workers' passes and failures, given by question id."""
    by_change = defaultdict(list)
    for (question_id, right), count in Counter(results).items():
        by_change["passed" if right else "failed", count].append(question_id)
    for (column, count), ids in by_change.items():
        Gold.objects.filter(pk__in=ids).update(**{column: F(column) + count})
    failing = Gold.objects.filter(pk__in=[id for id, right in results if not right], state=Gold.State.ACTIVE)
    if failing.filter(failed__gte=SUSPECT_FAILURES, failed__gt=F("passed")).update(state=Gold.State.SUSPECT):
        transaction.on_commit(lambda: list_stages(project))


def sizes(project: Project) -> Counter[str]:
    """Per stage, how many gold questions one worker can be asked."""
    active = project.gold.filter(state=Gold.State.ACTIVE)
    return Counter(dict(active.values_list("stage").annotate(Count("question__topic", distinct=True))))


def list_stages(project: Project) -> None:
    active = project.gold.filter(state=Gold.State.ACTIVE)
    project.gold_stages = [name for name in STAGES if active.filter(stage=name).exists()]
    Project.objects.filter(pk=project.pk).update(gold_stages=project.gold_stages)
