"""A question drawn on its photo: what it shows and, for gold, the right answer and a worker's own."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
from django.template.defaultfilters import pluralize

from annotation import geometry
from annotation.models import Image
from pipeline.models import Gold, Project, Question
from pipeline.stages import STAGES
from pipeline.workflows import AMODAL

# These ask about one object, so the picture closes in on it.
CLOSE_UP_STAGES = ("segment", "verify")
SMALLEST_CLOSE_UP = 60
MOST_NAMED = 12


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
    # For these, the reason says it all.
    plain = gold.stage in ("box", "order") or "parts" in gold.solution.get("result", {})
    verdict = "" if plain else f"{_in_words(gold.solution, gold.view, names)}. "
    layers = [
        _layer("shown", "Shown in the task", _regions_named(gold.view), gold.view),
        _layer("right", "Right answer", verdict + gold.key["why"], right),
    ]
    if answer:
        words = f"{_in_words(answer, gold.view, names)}."
        if answer.get("notes"):
            words += " " + " ".join(f"“{note['text']}”" for note in answer["notes"])
        layers.append(_layer("theirs", "Their answer", words, [answer, _regions_meant(answer, gold.view)]))
    return {
        "gold": gold,
        "stage": STAGES[gold.stage],
        "image": image,
        "layers": [layer for layer in layers if layer.words or layer.shapes or layer.points],
        "box": _box(image, layers if gold.stage in CLOSE_UP_STAGES else []),
    }


def flagged_drawing(project: Project, question: Question) -> dict[str, Any]:
    stage = STAGES[question.stage]
    shown: dict[str, Any] = {}
    if stage.name in AMODAL:
        shown = msgspec.to_builtins(stage.show(project, [question])[0])
    elif question.instance and question.instance.box:
        shown = {"box": question.instance.box}
    elif point := question.instance or question.pair:
        shown = {"x": point.x, "y": point.y}
    if question.mask:
        shown["rings"] = geometry.rings_of(question.mask.segmentation)
    layer = _layer("shown", "Shown in the task", _regions_named(shown), shown)
    return {"question": question, "stage": stage, **close_up(question.sheet.image, [layer], whole=True)}


def outlines(kind: str, label: str, words: str, *segmentations: Any) -> Layer:
    return Layer(kind, label, words, [geometry.rings_of(each) for each in segmentations], [])


def close_up(image: Image, layers: list[Layer], *, whole: bool = False) -> dict[str, Any]:
    return {"image": image, "layers": layers, "box": _box(image, [] if whole else layers)}


def _layer(kind: str, label: str, words: str, content: object) -> Layer:
    found = list(_objects_in(content))
    shapes = [each["rings"] for each in found if "rings" in each]
    shapes += [part for each in found for part in each.get("parts", [])]
    boxes = [box for each in found for box in [each.get("box"), *each.get("boxes", [])] if box]
    shapes += [[[x, y, x + w, y, x + w, y + h, x, y + h]] for x, y, w, h in boxes]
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


def _regions_meant(answer: dict[str, Any], view: dict[str, Any]) -> list[dict[str, Any]]:
    """Those of the view that an answer puts in front, or pins a note to."""
    noted = {note["region"] for note in answer.get("notes", [])}
    pinned = [region for index, region in enumerate(view.get("regions", [])) if index in noted]
    return [view[answer["front"]]] if answer.get("front") else pinned


def _regions_named(content: dict[str, Any]) -> str:
    match content:
        case {"first": first, "second": second}:
            return f"“{first['name']}” and “{second['name']}”"
        case {"regions": [_, *_] as regions}:
            named = ", ".join(region["name"] for region in regions[:MOST_NAMED])
            more = f" and {len(regions) - MOST_NAMED} more" if len(regions) > MOST_NAMED else ""
            return f"Nearest first: {named}{more}"
    return ""


def _in_words(answer: dict[str, Any], view: dict[str, Any], names: Mapping[int, str]) -> str:
    match answer:
        case {"boxes": boxes}:
            return f"{len(boxes)} box{pluralize(boxes, 'es')}" if boxes else "Nothing stands out"
        case {"regions": _}:
            return _regions_named(answer) or "No regions"
        case {"accept": accept}:
            return "Accept" if accept else "Return"
        case {"front": front}:
            return f"“{view[front]['name']}” is in front" if front else "Cannot tell"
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
