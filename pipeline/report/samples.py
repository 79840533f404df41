"""The costly measures, each taken on a sample of sheets."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import TypeVar

import numpy as np
from django.core.files.storage import default_storage
from shapely.geometry.base import BaseGeometry

from annotation.export.rows import SheetRow
from annotation.geometry import Segmentation
from annotation.geometry.raster import Pixels, area_of
from annotation.images.pixels import upright
from annotation.measures import bias
from annotation.measures.depth import depth_components, edge_density
from annotation.measures.shapes import (
    boundary_complexity,
    centre_distance,
    convexity,
    outline_of,
    simplicity,
)
from annotation.scenes import Region, layers, overlaps
from pipeline.background.reporting import OnStep
from pipeline.report.values import COUNTS, GRID, SHARES, Amodal, Photos, Shapes, mean, spread

T = TypeVar("T")

SAMPLED_MASKS = 3000
LONGEST_SIDE = 640
COMPLEXITIES = (*(step / 2 for step in range(7, 20)), 10, 12, 15, 20)
AREA_SHARES = (0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
TENTHS = SHARES[::2]


def shapes(sheets: Sequence[SheetRow], seed: int, progress: OnStep) -> Shapes:
    total, objects = np.zeros((GRID, GRID)), []
    for sheet in _reported(sheets, "Measuring images", progress):
        mask = _foreground(sheet)
        total += bias.shrunk(mask, (GRID, GRID))
        objects.append(bias.count_objects(mask))
    single = [(mask, sheet.image) for sheet in sheets for mask in sheet.masks if not mask.crowd]
    drawn = Random(seed).sample(single, min(len(single), SAMPLED_MASKS))
    complexities, distances, shares = [], [], []
    for row, image in _reported(drawn, "Measuring masks", progress):
        if (outline := outline_of(row.parsed())).area:
            complexities.append(boundary_complexity(outline))
            distances.append(centre_distance(outline, image.width, image.height))
            shares.append(row.area / (image.width * image.height))
    return Shapes(
        images=len(sheets),
        masks=len(shares),
        boundary_complexity=spread(Counter(complexities), COMPLEXITIES),
        centre_distance=spread(Counter(distances), SHARES),
        area_share=spread(Counter(shares), AREA_SHARES),
        objects_per_image=spread(Counter(objects), COUNTS[1:]),
        mean_mask=(total / max(len(sheets), 1)).round(4).tolist(),
    )


def photos(sheets: Sequence[SheetRow], progress: OnStep) -> Photos:
    contrasts, superpixels, entropies = [], [], []
    for sheet in _reported(sheets, "Measuring photos", progress):
        try:
            with default_storage.open(sheet.image.file) as file:
                photo = upright(file.read(), LONGEST_SIDE)
        except ConnectionError:
            # Storage that is away is not a damaged photo.
            raise
        except OSError:
            continue
        superpixels.append(bias.count_superpixels(photo))
        entropies.append(bias.entropy(photo))
        if sheet.masks:
            contrast = bias.colour_contrast(photo, bias.shrunk(_foreground(sheet), photo.size) > 0.5)
            if contrast is not None:
                contrasts.append(contrast)
    return Photos(
        images=len(entropies),
        unreadable=len(sheets) - len(entropies),
        colour_contrast=spread(Counter(contrasts), TENTHS),
        superpixels=spread(Counter(superpixels), range(0, 260, 20)),
        entropy=spread(Counter(entropies), [step / 2 for step in range(16)]),
    )


def amodal(
    sheets: Sequence[SheetRow], scenes: int, regions: int, pace: float | None, progress: OnStep
) -> Amodal:
    rates, coverages, densities, graphs = [], [], [], []
    for sheet in _reported(sheets, "Measuring scenes", progress):
        scene, width, height = _scene(sheet), sheet.image.width, sheet.image.height
        layered = layers(scene, width, height)
        rates += [layer.occlusion_rate for layer in layered]
        coverages.append(sum(area_of(layer.visible) for layer in layered) / (width * height))
        densities.append(edge_density(scene, width, height))
        graphs.append(depth_components(len(scene), overlaps(scene, width, height)))
    drawn = [region.segmentation for sheet in sheets for region in sheet.regions]
    whole = _outlines(drawn)
    visible = _outlines([mask.parsed() for sheet in sheets for mask in sheet.masks if mask.depth])
    return Amodal(
        scenes=scenes,
        regions=regions,
        regions_per_image=regions / scenes,
        seconds_per_region=pace,
        sampled_scenes=len(sheets),
        points_per_region=mean([sum(map(len, each)) / 2 for each in drawn if isinstance(each, list)]),
        pixel_coverage=mean(coverages),
        occluded_share=mean([rate > 0 for rate in rates]),
        occlusion=spread(Counter(filter(None, rates)), TENTHS),
        edge_density=mean(densities),
        convexity=_mean_of(convexity, whole),
        simplicity=_mean_of(simplicity, whole),
        visible_convexity=_mean_of(convexity, visible),
        visible_simplicity=_mean_of(simplicity, visible),
        components_per_image=spread(Counter(map(len, graphs)), COUNTS[1:]),
        component_size=spread(Counter(part.regions for graph in graphs for part in graph), COUNTS[1:]),
        component_layers=spread(Counter(part.layers for graph in graphs for part in graph), COUNTS[1:11]),
    )


def _scene(sheet: SheetRow) -> list[Region]:
    seen = {mask.depth: mask.parsed() for mask in sheet.masks}
    return [Region("", each.stuff, each.segmentation, seen.get(each.depth)) for each in sheet.regions]


def _outlines(segmentations: Sequence[Segmentation]) -> list[BaseGeometry]:
    return [outline for outline in map(outline_of, segmentations) if outline.area]


def _mean_of(measure: Callable[[BaseGeometry], float], outlines: Sequence[BaseGeometry]) -> float | None:
    return mean(list(map(measure, outlines)))


def _foreground(sheet: SheetRow) -> Pixels:
    return bias.foreground([mask.parsed() for mask in sheet.masks], sheet.image.width, sheet.image.height)


def _reported(items: Sequence[T], step: str, progress: OnStep) -> Iterator[T]:
    for done, item in enumerate(items):
        progress(step, done, len(items))
        yield item
