"""Having a random sample annotated again. Each repeat is a sheet in a replica that is not exported."""

from collections import defaultdict
from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef

from annotation.errors import InputError
from annotation.models import Instance, Pair, Replica, Sheet, lock_dataset
from pipeline.agreement.cost import RepeatCost, cost_of
from pipeline.database import sql
from pipeline.engine.locking import lock_sheets
from pipeline.engine.settling import post, refresh_sheets
from pipeline.engine.starting import start
from pipeline.models import Project, Question
from pipeline.models.repeats import REPEAT, Run
from pipeline.pay.budget import require_budget
from pipeline.stages.messages import Point
from pipeline.stages.pairs import advance
from pipeline.stages.spot import Spotting

MOST_REPEATS = 9
MOST_IMAGES = 500


def estimate(project: Project, images: int, times: int = 1) -> RepeatCost:
    return _cost(project, _lacking(project, images, times))


def _cost(project: Project, wanted: dict[int, list[Sheet]]) -> RepeatCost:
    return cost_of(project, [sheet for sheets in wanted.values() for sheet in sheets])


def _lacking(project: Project, images: int, times: int) -> dict[int, list[Sheet]]:
    """By the repeat's number, the sample's own sheets that do not have it yet."""
    if not (1 <= times <= MOST_REPEATS and 1 <= images <= MOST_IMAGES):
        raise InputError(f"Up to {MOST_IMAGES} images can be annotated again, 1 to {MOST_REPEATS} times.")
    sample = _sample(project, images)
    there = set(project.runs.values_list("image", "number"))
    return {
        number: [sheet for sheet in sample if (sheet.image_id, number) not in there]
        for number in range(1, times + 1)
    }


def _sample(project: Project, images: int) -> list[Sheet]:
    """Those in it already, then the next in the sheets' random order. Gold would show its masks."""
    in_it = project.sheets.filter(id__in=project.runs.values("sheet"))
    sample = list(in_it.order_by("shuffle")[:images])
    others = project.sheets.filter(
        ~Exists(Sheet.objects.filter(image=OuterRef("image"), questions__state=Question.State.GOLD)),
        ~Exists(Question.objects.filter(sheet=OuterRef("pk"), for_leads=True)),
        run=None,
    ).exclude(image__file="")
    if project.workflow == "lvis":
        others = others.filter(status__in=[Sheet.Status.OUTLINING, Sheet.Status.FINISHED])
    return sample + list(others.order_by("shuffle")[: images - len(sample)])


@transaction.atomic
def repeat(project: Project, images: int, times: int = 1) -> int:
    """Have a sample annotated this many more times. Returns how many runs that adds."""
    lock_dataset(project.pk)
    wanted = _lacking(project, images, times)
    if project.workflow == "amodal" and project.crew.count() <= times:
        raise InputError(f"That takes {times + 1} people, as nobody draws an image twice.")
    own = lock_sheets({sheet.id for sheets in wanted.values() for sheet in sheets})
    if not own and not project.runs.exists():
        which = "a photo and has been through spotting" if project.workflow == "lvis" else "a photo"
        raise InputError(f"There is no image to repeat yet. It takes one that has {which}, and is not gold.")
    runs = [Run(sheet=sheet, project=project, image_id=sheet.image_id, number=0) for sheet in own]
    unstarted = [
        sheet for sheet in own if sheet.status == Sheet.Status.WAITING and project.workflow != "lvis"
    ]
    if own:
        require_budget(project, cost=_cost(project, wanted).price, images=len(unstarted))
    start(project, unstarted)
    for number, originals in wanted.items():
        runs += _begin(project, number, originals)
    Run.objects.bulk_create(runs, ignore_conflicts=True)
    return sum(map(len, wanted.values()))


def _begin(project: Project, number: int, originals: Sequence[Sheet]) -> list[Run]:
    replica, _ = Replica.objects.get_or_create(dataset=project, name=f"{REPEAT} {number}")
    sheets = [
        Sheet(replica=replica, image_id=each.image_id, shuffle=each.shuffle, status=Sheet.Status.OUTLINING)
        for each in originals
    ]
    sql.save(sheets)
    runs = [Run(sheet=sheet, project=project, image_id=sheet.image_id, number=number) for sheet in sheets]
    if project.workflow != "lvis":
        start(project, sheets)
        return runs
    # These sheets count as searched for nothing, so they get no last look.
    shared, pairs = _shared_spots(project, originals), []
    for original, run in zip(originals, runs, strict=True):
        run.categories = [pair.category_id for pair in shared[original.id]]
        for pair in shared[original.id]:
            pair.sheet_id = run.sheet_id
            pairs.append(pair)
    sql.save(pairs)
    post(project, advance(project, [pair.id for pair in pairs]))
    refresh_sheets(project, [sheet.id for sheet in sheets])
    return runs


def _shared_spots(project: Project, sheets: Sequence[Sheet]) -> dict[int, list[Pair]]:
    """By sheet, unsaved pairs for what stage 1 sent on. In an imported image, the file stands in for it."""
    ids = [sheet.id for sheet in sheets]
    spotted = Spotting().spotted_on(project, ids)
    imported = {sheet.id for sheet in sheets if sheet.imported}
    sent_on = Pair.objects.filter(sheet__in=ids, category__retired=False).exclude(
        status__in=[Pair.Status.SPOTTED, Pair.Status.SAMPLED_OUT]
    )
    shared = defaultdict(list)
    for pair in sent_on.annotate(has_objects=Exists(Instance.objects.filter(pair=OuterRef("pk")))):
        at = spotted.get((pair.sheet_id, pair.category_id))
        if at is None and pair.sheet_id in imported and pair.has_objects:
            at = Point(pair.x, pair.y)
        if at is not None:
            shared[pair.sheet_id].append(
                Pair(
                    category_id=pair.category_id,
                    status=Pair.Status.MARKING,
                    x=at.x,
                    y=at.y,
                    witnesses=pair.witnesses,
                )
            )
    return shared
