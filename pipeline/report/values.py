"""A report as plain values: what `--json` prints and the API returns. A mean of nothing is null."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from statistics import fmean

from msgspec import Struct

# Rows from the top, each from the left, over an image stretched to a square.
Grid = list[list[float]]
GRID = 32
# The lower edges of bins.
COUNTS = (*range(11), 15, 20, 30, 50, 100)
SHARES = tuple(step / 20 for step in range(20))


class Spread(Struct):
    """A histogram. Each bin runs from its edge up to the next, and the last has no end."""

    mean: float | None
    edges: list[float]
    counts: list[int]


def spread(tally: Mapping[float, int] | Mapping[int, int], edges: Sequence[float]) -> Spread:
    """From how often each value occurs."""
    counts = [0] * len(edges)
    for value, times in tally.items():
        counts[max(bisect_right(edges, value) - 1, 0)] += times
    return Spread(fmean(list(tally), list(tally.values())) if tally else None, list(edges), counts)


def mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None


class CategoryCount(Struct):
    name: str
    instances: int
    images: int
    # r, c or f, as in an LVIS export.
    frequency: str


class Shapes(Struct):
    """From a sample of images, and a sample of their masks."""

    images: int
    masks: int
    boundary_complexity: Spread
    centre_distance: Spread
    area_share: Spread
    objects_per_image: Spread
    mean_mask: Grid


class Photos(Struct):
    """From a sample of photos."""

    images: int
    unreadable: int
    colour_contrast: Spread
    superpixels: Spread
    entropy: Spread


class Amodal(Struct):
    scenes: int
    regions: int
    regions_per_image: float
    seconds_per_region: float | None
    # The rest is from a sample of this many scenes.
    sampled_scenes: int
    points_per_region: float | None
    pixel_coverage: float | None
    occluded_share: float | None
    # Among the regions that are occluded.
    occlusion: Spread
    edge_density: float | None
    convexity: float | None
    simplicity: float | None
    visible_convexity: float | None
    visible_simplicity: float | None
    components_per_image: Spread
    component_size: Spread
    component_layers: Spread


class Report(Struct):
    name: str
    simulated: bool
    seed: int
    images: int
    finished_images: int
    images_with_masks: int
    instances: int
    crowd_regions: int
    # Those that have a mask, and all that are in use.
    categories: int
    vocabulary: int
    instances_per_image: float
    categories_per_image: float
    most_instances: int
    instance_counts: Spread
    category_counts: Spread
    # Most instances first.
    by_category: list[CategoryCount]
    # A number of images, and the categories to expect in that many.
    category_growth: list[tuple[int, float]]
    relative_size: Spread
    # The share of masks whose box is centred in each cell.
    centres: Grid
    shapes: Shapes
    photos: Photos
    amodal: Amodal | None
