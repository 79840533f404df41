"""A gold question drawn on its photo: what it shows, the right answer, and a worker's own."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django.template.defaultfilters import pluralize

from annotation.models import Image
from pipeline.models import Gold, Project
from pipeline.stages import STAGES

# These ask about one object, so the picture closes in on it.
CLOSE_UP_STAGES = ("segment", "verify")
SMALLEST_CLOSE_UP = 60


@dataclass
class Layer:
    kind: str
    label: str
    words: str
    # Each is a list of flat x, y rings, filled by the even-odd rule.
    shapes: list[list[list[float]]]
    points: list[tuple[float, float]]

    @property
    def paths(self) -> list[str]:
        return [svg_path(shape) for shape in self.shapes]


def svg_path(rings: list[list[float]]) -> str:
    return " ".join(f"M{' '.join(map(str, ring))}Z" for ring in rings)


def category_names(project: Project) -> dict[int, str]:
    return dict(project.categories.values_list("id", "name"))


def drawing(gold: Gold, names: Mapping[int, str], answer: dict[str, Any] | None = None) -> dict[str, Any]:
    image = gold.question.sheet.image
    # A drawn solution is the object sought over again.
    right = [gold.key.get("sought", []), None if gold.stage == "segment" else gold.solution]
    outlined = "parts" in gold.solution.get("result", {})
    verdict = "" if outlined else f"{_in_words(gold.solution, names)}. "
    layers = [
        _layer("shown", "Shown in the task", "", gold.view),
        _layer("right", "Right answer", verdict + gold.key["why"], right),
    ]
    if answer:
        layers.append(_layer("theirs", "Their answer", f"{_in_words(answer, names)}.", answer))
    return {
        "gold": gold,
        "stage": STAGES[gold.stage],
        "image": image,
        "layers": [layer for layer in layers if layer.words or layer.shapes or layer.points],
        "box": _box(image, layers if gold.stage in CLOSE_UP_STAGES else []),
    }


def _layer(kind: str, label: str, words: str, content: object) -> Layer:
    found = list(_objects_in(content))
    shapes = [each["rings"] for each in found if "rings" in each]
    shapes += [part for each in found for part in each.get("parts", [])]
    return Layer(kind, label, words, shapes, [(each["x"], each["y"]) for each in found if "x" in each])


def _objects_in(content: object) -> Iterator[dict[str, Any]]:
    if isinstance(content, dict):
        yield content
        content = list(content.values())
    if isinstance(content, list):
        for each in content:
            yield from _objects_in(each)


def _box(image: Image, layers: list[Layer]) -> str:
    """An SVG view box round these layers, or else round the photo."""
    flat = [number for layer in layers for shape in layer.shapes for ring in shape for number in ring]
    flat += [number for layer in layers for point in layer.points for number in point]
    if not flat:
        return f"0 0 {image.width} {image.height}"
    xs, ys = flat[::2], flat[1::2]
    margin = max(max(xs) - min(xs), max(ys) - min(ys), SMALLEST_CLOSE_UP) / 3
    left, top = max(min(xs) - margin, 0), max(min(ys) - margin, 0)
    right, bottom = min(max(xs) + margin, image.width), min(max(ys) + margin, image.height)
    return f"{left:.0f} {top:.0f} {right - left:.0f} {bottom - top:.0f}"


def _in_words(answer: dict[str, Any], names: Mapping[int, str]) -> str:
    match answer:
        case {"spots": spots}:
            named = ", ".join(names.get(spot["category"], "an unknown category") for spot in spots)
            return f"Found {named}" if spots else "Nothing more"
        case {"fits": False} | {"result": {"kind": "wrong_category"}}:
            return "Wrong category"
        case {"points": points, "disputed": list(disputed)}:
            return f"{len(points)} point{pluralize(points)} added, {len(disputed)} disputed"
        case {"points": points}:
            return f"{len(points)} object{pluralize(points)}"
        case {"result": {"kind": kind}}:
            return "An outline" if kind == "outline" else str(kind).replace("_", " ").capitalize()
        case {"approve": approve}:
            return "Approve" if approve else "Reject"
        case {"complete": complete}:
            return "None is missed" if complete else "Some are missed"
    return "Present" if answer["present"] else "Absent"
