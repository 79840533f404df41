"""The lead's page for ordering repeats, and for seeing how well the runs agree."""

from typing import Any

from django.db.models import Count
from django.http import HttpRequest

from annotation.charts import Chart, Series
from frontend.api.agreement import RepeatSerializer
from frontend.pages.drawings import outlines
from frontend.pages.lead import Context, lead_page
from pipeline.agreement import estimate, measurements
from pipeline.agreement.measuring import OVER, masks_of, measure_if_changed, runs_of, scene_of
from pipeline.agreement.ordering import MOST_IMAGES, MOST_REPEATS
from pipeline.models import Job, Project
from pipeline.pay.rates import terms_of

USUAL_ORDER = {"images": 20, "times": 1}
MASK_IOU = ("mask_iou", "Mask IoU", "Mean overlap of matched masks")
BOUNDARY = ("boundary_f", "Boundary quality", "How closely their edges run together")
F1 = ("f1", "F1", "Share of masks that the other run has too")
REGIONS = ("region_f", "Regions", "Median F-measure of whole outlines")
EDGES = ("edge_f", "Edges", "Median F-measure of visible edges")
PQ = ("pq", "Panoptic quality", "Finding and outlining, in one figure")
GROUPS = ("All", "Things", "Stuff", "Small", "Medium", "Large")
PAPERS = {
    "lvis": {"mask_iou": "LVIS paper: 0.85", "f1": "LVIS paper: 0.87"},
    "amodal": {"region_f": "Amodal paper: 0.723", "edge_f": "Amodal paper: 0.795"},
}


@lead_page
def agreement(request: HttpRequest, project: Project) -> Context:
    measure_if_changed(project)
    latest, done = measurements(project).first(), measurements(project).filter(state=Job.State.DONE).first()
    asked = RepeatSerializer(data=request.GET or USUAL_ORDER)
    order = asked.data if asked.is_valid() else None
    repeats = runs_of(project).filter(number__gt=0)
    context = {
        "repeats": repeats.aggregate(ordered=Count("sheet"), over=Count("sheet", filter=OVER)),
        "job": latest,
        "busy": latest and latest.state not in Job.ENDED,
        "order": order,
        "cost": order and estimate(project, **order),
        "currency": terms_of(project).currency,
        "most_images": MOST_IMAGES,
        "most_times": MOST_REPEATS,
    }
    return context | (_shown(project, done.result) if done and done.result["comparisons"] else {})


def _shown(project: Project, result: dict[str, Any]) -> Context:
    measures = (REGIONS, EDGES, PQ) if project.workflow == "amodal" else (MASK_IOU, BOUNDARY, F1, PQ)
    values, papers = result | result["panoptic"]["All"], PAPERS.get(project.workflow, {})
    labels = [f"{0.5 + step / 20:.2f}" for step in range(len(result["matches_by_iou"]))]
    return {
        "result": result,
        "figures": [(title, values[key], note, papers.get(key)) for key, title, note in measures],
        "groups": [(name, row) for name in GROUPS if (row := result["panoptic"][name])["pq"] is not None],
        "chart": Chart(
            "Matched masks by IoU",
            "bars",
            labels,
            [Series("Matches", result["matches_by_iou"])],
            label_title="IoU, from",
            value_title="Matches",
        ),
        "worst": [each for entry in result["worst"] if (each := _side_by_side(project, entry))],
    }


def _side_by_side(project: Project, entry: dict[str, Any]) -> Context | None:
    runs = runs_of(project).filter(image=entry["image"], number__in=entry["runs"])
    both = list(runs.select_related("image").order_by("number"))
    if not both:
        return None
    if project.workflow == "amodal":
        shapes = [[region.segmentation for region in scene_of(run)] for run in both]
    else:
        shapes = [[mask for each in masks.values() for mask in each] for masks in masks_of(project, *both)]
    image = both[0].image
    drawings = [
        {
            "image": image,
            "box": f"0 0 {image.width} {image.height}",
            "layers": [outlines(kind, f"Repeat {run.number}" if run.number else "Dataset", "", *masks)],
            "count": len(masks),
        }
        for kind, run, masks in zip(("right", "shown"), both, shapes, strict=True)
    ]
    return entry | {"name": image.name, "drawings": drawings}
