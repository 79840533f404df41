"""Click-to-mask: simulated clicks through the HTTP API of `crowdmask serve`, on COCO objects."""

import os
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import mean, median, quantiles
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from benchmarks.harness import services
from crowdmask.cli.common import AsJson, report, start

if TYPE_CHECKING:
    from benchmarks.assist.clicks import Api, Trial
    from benchmarks.assist.objects import Target

# Assumed, not measured: how long a person takes over an object, and how often they ask the model.
SECONDS_PER_OBJECT = 15
REQUESTS_PER_OBJECT = 4
# Any busier, and clicks would queue.
BUSY_SHARE = 0.7
SIZES = {"small": (0, 32**2), "medium": (32**2, 96**2), "large": (96**2, float("inf"))}


def _trials(api: "Api", targets: Sequence["Target"], *, boxed: bool) -> list["Trial"]:
    from benchmarks.assist.clicks import try_out

    with typer.progressbar(targets, label="Clicking", file=sys.stderr) as each:
        return [
            try_out(partial(api.ask, t.assignment), t.rings, t.scene.pixels(t.rings), boxed=boxed)
            for t in each
        ]


def _quality(trials: Sequence["Trial"]) -> dict[str, float]:
    from benchmarks.assist.clicks import GOOD_IOU

    figures = {
        "objects": len(trials),
        "iou_first_candidate": mean(trial.first_offered for trial in trials),
        "iou_picked": mean(trial.ious[0] for trial in trials),
        "iou_2_clicks": mean(trial.ious[1] for trial in trials),
        "iou_3_clicks": mean(trial.ious[2] for trial in trials),
        "iou_5_clicks": mean(trial.ious[4] for trial in trials),
        "iou_box": mean(trial.from_box for trial in trials),
        "median_vertices": median(trial.vertices for trial in trials),
        "share_reaching_085": mean(max(trial.ious) >= GOOD_IOU for trial in trials),
        "median_actions_with_help": median(trial.with_help for trial in trials),
        "median_actions_by_hand": median(trial.by_hand for trial in trials),
        "mean_actions_with_help": mean(trial.with_help for trial in trials),
        "mean_actions_by_hand": mean(trial.by_hand for trial in trials),
        "median_coco_vertices": median(trial.coco_vertices for trial in trials),
    }
    for name, (least, most) in SIZES.items():
        if sized := [trial.ious[2] for trial in trials if least <= trial.area < most]:
            figures |= {f"{name}_objects": len(sized), f"{name}_iou_3_clicks": mean(sized)}
    return figures


def _encode_seconds(api: "Api", mosaic: "Target") -> float:
    """Small boxes along the mosaic's bottom edge, each of which needs a crop of its own."""
    seconds = []
    for x in (400, 1200, 2000):
        began = time.perf_counter()
        api.ask(mosaic.assignment, box=[x, 2450, 100, 100])
        seconds.append(time.perf_counter() - began)
    return median(seconds)


def _measure(
    environment: dict[str, str], folder: Path, objects: int, small: int, seed: int
) -> dict[str, float]:
    from django.contrib.auth.models import User

    from benchmarks.assist.clicks import Api
    from benchmarks.assist.objects import Coco, leased_to
    from frontend.people.accounts import create_token

    coco, user = Coco(folder, seed), User.objects.create(username="simulated")
    scenes, mosaic = coco.scenes(objects), coco.mosaic(small)
    with services.crowdmask(environment) as server:
        token = create_token(user, "benchmark")
        targets, api = leased_to(user, "photos", scenes), Api(server.url, token)
        api.ask(targets[0].assignment)
        api = Api(server.url, token)
        figures = _quality(_trials(api, targets, boxed=True))
        targets, large = leased_to(user, "mosaic", [mosaic]), Api(server.url, token)
        tiny = _trials(large, targets, boxed=False)
        encode = _encode_seconds(large, targets[0])
    clicking, budget = REQUESTS_PER_OBJECT * median(api.seconds), BUSY_SHARE * SECONDS_PER_OBJECT
    return figures | {
        "images": len(scenes),
        "objects_2560": len(tiny),
        "iou_3_clicks_2560": mean(trial.ious[2] for trial in tiny),
        "iou_5_clicks_2560": mean(trial.ious[4] for trial in tiny),
        "click_median_ms": 1000 * median(api.seconds),
        "click_p95_ms": 1000 * quantiles(api.seconds, n=20)[-1],
        "click_p95_ms_2560": 1000 * quantiles(large.seconds, n=20)[-1],
        "refusals": api.refusals + large.refusals,
        "encode_seconds": encode,
        "workers_per_process": budget // (clicking + encode / coco.objects_per_image),
        "workers_per_process_2560": budget // (clicking + encode + encode / coco.objects_per_image),
    }


def assist(
    coco: Annotated[
        Path, typer.Option(exists=True, file_okay=False, help="A folder with instances.json and images/.")
    ] = Path("../shared/data/coco"),
    objects: Annotated[int, typer.Option(min=1)] = 160,
    small: Annotated[int, typer.Option(min=1, help="Small objects in a 2,560 px image.")] = 30,
    seed: int = 0,
    as_json: AsJson = False,
) -> None:
    """Measure click-to-mask with ideal simulated clicks: quality, speed and capacity."""
    with TemporaryDirectory() as home:
        chosen = os.environ.get("CROWDMASK_ASSIST_MODEL", "")
        environment = services.environment_for(
            Path(home), CROWDMASK_ASSIST="on", CROWDMASK_ASSIST_MODEL=chosen
        )
        os.environ.clear()
        os.environ.update(environment)
        start()
        figures = _measure(environment, coco, objects, small, seed)
    result = {name: round(value, 3) for name, value in figures.items()} | {"cores": os.cpu_count()}
    report(result, "\n".join(f"{name:<28} {value}" for name, value in result.items()), as_json)
