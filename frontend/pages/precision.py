"""Judging an audit sample, one mask at a time."""

from typing import Any

from django.http import HttpRequest

from frontend.pages.drawings import close_up, outlines
from frontend.pages.lead import Context, lead_page
from pipeline.models import Project
from pipeline.models.appeals import AuditedMask
from pipeline.oversight import precision

BAD_SHOWN = 24


@lead_page
def audit_sample(request: HttpRequest, project: Project) -> Context:
    context: Context = {"usual": precision.USUAL_SIZE, "largest": precision.LARGEST}
    if not (sample := precision.current(project)):
        return context
    masks = sample.masks.select_related("image").order_by("place")
    bad = masks.filter(good=False).select_related("mask").defer("mask__segmentation")
    result = precision.precision_of(sample)
    return context | {
        "sample": sample,
        "result": result,
        "percents": result and [100 * share for share in (result.precision, result.low, result.high)],
        "coming": [_shown(each) for each in masks.filter(good=None)[:2]],
        "last": masks.exclude(good=None).last(),
        "bad": [_shown(each) for each in bad.reverse()[:BAD_SHOWN]],
        "bad_count": bad.count(),
    }


def _shown(audited: AuditedMask) -> dict[str, Any]:
    return {"audited": audited, **close_up(audited.image, [outlines("shown", "", "", audited.segmentation)])}
