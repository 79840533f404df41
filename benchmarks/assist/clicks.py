"""An ideal worker, who knows the true mask and clicks in the middle of the largest error."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from http import HTTPStatus
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit
from uuid import UUID

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage

from annotation.geometry import Ring, make_shape, to_shapely
from annotation.geometry.raster import pixels_of
from annotation.measures import overlap

Pixels = NDArray[np.bool_]
GOOD_IOU = 0.85
CLICKS = 5
PATIENCE_SECONDS = 180


@dataclass
class Api:
    url: str
    token: str
    # Of the requests that were answered with masks.
    seconds: list[float] = field(default_factory=list)
    refusals: int = 0

    def __post_init__(self) -> None:
        self.connection = HTTPConnection(urlsplit(self.url).netloc)

    def ask(self, assignment: UUID, **request: Any) -> list[Any]:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        deadline = time.perf_counter() + PATIENCE_SECONDS
        while (began := time.perf_counter()) < deadline:
            path = f"/api/assignments/{assignment}/assist/"
            self.connection.request("POST", path, json.dumps(request).encode(), headers)
            response = self.connection.getresponse()
            body = response.read()
            if response.status == HTTPStatus.OK:
                self.seconds.append(time.perf_counter() - began)
                return list(json.loads(body)["candidates"])
            if response.status not in (HTTPStatus.ACCEPTED, HTTPStatus.SERVICE_UNAVAILABLE):
                break
            self.refusals += response.status == HTTPStatus.SERVICE_UNAVAILABLE
            time.sleep(0.15)
        raise RuntimeError(f"The model gave no masks: {response.status} {body!r}")


@dataclass(frozen=True)
class Attempt:
    iou: float
    pixels: Pixels
    token: str | None = None
    vertices: int = 0


@dataclass(frozen=True)
class Trial:
    """`ious` begins with the picked candidate's, and goes on with that after each further click."""

    area: int
    first_offered: float
    ious: list[float]
    from_box: float
    vertices: int
    by_hand: int
    coco_vertices: int

    @property
    def with_help(self) -> int:
        """The pick and the clicks. Where they fall short, all of them and then the outline by hand."""
        good = (actions for actions, iou in enumerate(self.ious, 1) if iou >= GOOD_IOU)
        return next(good, len(self.ious) + self.by_hand)


def deepest(pixels: Pixels) -> tuple[float, float]:
    """The centre of the pixel that is furthest inside."""
    [(rows, columns)] = ndimage.find_objects(pixels.view(np.uint8))
    depth = ndimage.distance_transform_edt(np.pad(pixels[rows, columns], 1))
    y, x = np.unravel_index(depth.argmax(), depth.shape)
    return float(columns.start + x - 0.5), float(rows.start + y - 0.5)


def try_out(ask: Callable[..., list[Any]], rings: list[Ring], true: Pixels, *, boxed: bool) -> Trial:
    height, width = true.shape
    nothing = Attempt(0, np.zeros_like(true))

    def attempts(**request: Any) -> list[Attempt]:
        found = []
        for candidate in ask(**request):
            shape = make_shape(candidate["parts"], width, height)
            pixels = np.ascontiguousarray(pixels_of(shape.segmentation, width, height), bool)
            iou = np.count_nonzero(pixels & true) / np.count_nonzero(pixels | true)
            vertices = sum(len(ring) for part in candidate["parts"] for ring in part) // 2
            found.append(Attempt(float(iou), pixels, candidate["token"], vertices))
        return found or [nothing]

    offered = attempts()
    steps = [max(offered, key=lambda attempt: attempt.iou)]
    x, y = deepest(true)
    points = [{"x": x, "y": y, "include": True}]
    while len(steps) < CLICKS:
        if steps[-1].iou == 1:
            steps.append(steps[-1])
            continue
        points.append(_correction(true, steps[-1].pixels))
        steps.append(attempts(points=points, previous=steps[-1].token)[0])
    left, top, right, bottom = to_shapely(rings).bounds
    from_box = attempts(box=[left, top, right - left, bottom - top])[0] if boxed else nothing
    return Trial(
        area=int(np.count_nonzero(true)),
        first_offered=offered[0].iou,
        ious=[step.iou for step in steps],
        from_box=from_box.iou,
        vertices=steps[2].vertices,
        by_hand=_fewest_vertices(rings),
        coco_vertices=sum(map(len, rings)) // 2,
    )


def _correction(true: Pixels, drawn: Pixels) -> dict[str, Any]:
    x, y = deepest(true ^ drawn)
    return {"x": x, "y": y, "include": bool(true[int(y), int(x)])}


def _fewest_vertices(rings: list[Ring]) -> int:
    """The clicks of somebody who places each corner perfectly, and stops at a good IoU."""
    true = to_shapely(rings)
    simpler = [true, *(true.simplify(tolerance) for tolerance in np.geomspace(0.2, 100, 40))]
    good = [each for each in simpler if each.is_valid and overlap(each, true) >= GOOD_IOU]
    return min(
        sum(len(ring.coords) - 1 for ring in shapely.get_rings(shapely.get_parts(each))) for each in good
    )
