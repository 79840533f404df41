"""What repeats will cost, before the lead orders them."""

from collections.abc import Sequence

from django.db.models import Count
from msgspec import Struct

from annotation.models import Instance, Pair, Sheet
from pipeline.models import Project
from pipeline.pay.rates import price_of
from pipeline.planning import TYPICAL, expected_work
from pipeline.workflows import WORKFLOWS

NOT_REPEATED = ("spot", "negative", "look")


class RepeatCost(Struct):
    runs: int
    answers: int
    hours: float
    # In millionths, at the rate in force, fees included.
    price: int


def cost_of(project: Project, sheets: Sequence[Sheet]) -> RepeatCost:
    """Of one more run on each of these. A sheet may be listed several times."""
    usual, typical = expected_work(project), TYPICAL[project.workflow]
    # In usual images' worth of work.
    sizes = {stage: float(len(sheets)) for stage in WORKFLOWS[project.workflow] if stage not in NOT_REPEATED}
    if project.workflow == "lvis":
        known = Instance.objects.filter(pair__sheet__in=sheets, pair__category__retired=False)
        objects = dict(known.values_list("pair__sheet").annotate(Count("id")))
        pairs = Pair.objects.filter(sheet__in=sheets, category__retired=False).exclude(
            status__in=[Pair.Status.SPOTTED, Pair.Status.SAMPLED_OUT]
        )
        categories = dict(pairs.values_list("sheet").annotate(Count("id")))
        sizes["mark"] = sizes["recall"] = (
            sum(categories.get(each.id, 0) for each in sheets) / typical.categories
        )
        # Where marking is still going on, each category has at least one object.
        outlines = sum(max(objects.get(each.id, 0), categories.get(each.id, 0)) for each in sheets)
        sizes["segment"] = sizes["verify"] = outlines / typical.objects
    answers = {stage: usual[stage].answers * size for stage, size in sizes.items()}
    seconds = sum(usual[stage].seconds_each * count for stage, count in answers.items())
    return RepeatCost(
        runs=len(sheets),
        answers=round(sum(answers.values())),
        hours=round(seconds / 3600, 2),
        price=price_of(project, answers, seconds),
    )
