"""What a report says, in order. The page, the file and the command all show these sections."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from annotation.charts import Chart
from pipeline.report import plots
from pipeline.report.plots import HeatMap, heat_map, histogram
from pipeline.report.values import Amodal, Photos, Report
from pipeline.wording import counted


class Figure(NamedTuple):
    name: str
    value: str
    # What it means, or what a paper found.
    note: str = ""


class Section(NamedTuple):
    title: str
    basis: str
    figures: Sequence[Figure]
    charts: Sequence[Chart] = ()
    maps: Sequence[HeatMap] = ()


def sections_of(report: Report) -> list[Section]:
    sections = [_size(report)]
    if report.instances:
        sections += [_categories(report), _masks(report), _bias(report)]
    if report.photos.images or report.photos.unreadable:
        sections.append(_difficulty(report.photos))
    if report.amodal:
        sections.append(_amodal(report.amodal))
    return sections


def _figure(name: str, value: float | None, format: str, note: str = "") -> Figure:
    return Figure(name, "–" if value is None else f"{value:{format}}", note)


def _size(report: Report) -> Section:
    basis = "Exact counts of accepted masks."
    if unfinished := report.images - report.finished_images:
        basis += f" The means include {counted(unfinished, 'unfinished image')}."
    figures = [
        _figure("Images", report.images, ",", f"{report.images_with_masks:,} with a mask"),
        _figure("Instances", report.instances, ",", f"with {counted(report.crowd_regions, 'crowd region')}"),
        _figure("Instances per image", report.instances_per_image, ".2f", "LVIS paper: 11.2"),
        _figure("Categories per image", report.categories_per_image, ".2f", "LVIS paper: 3.4"),
        _figure("Most in one image", report.most_instances, ",", "LVIS paper: 294"),
    ]
    charts = [
        histogram("Instances per image", report.instance_counts, "Instances", "images", whole=True),
        histogram("Categories per image", report.category_counts, "Categories", "images", whole=True),
    ]
    return Section("Size", basis, figures, charts if report.instances else [])


def _categories(report: Report) -> Section:
    counts = Counter(each.frequency for each in report.by_category)
    figures = [
        _figure(
            "Categories with a mask", report.categories, ",", f"of {report.vocabulary:,} in the vocabulary"
        ),
        *(
            _figure(name, counts[key], ",", f"LVIS v1: {plots.LVIS_FREQUENCIES[key]}")
            for key, name in plots.FREQUENCIES.items()
        ),
    ]
    charts = [plot(report) for plot in (plots.long_tail, plots.largest, plots.frequencies, plots.growth)]
    basis = "Exact counts. Frequency is by images (in a release, training images), unless it was imported."
    return Section("Categories", basis, figures, charts)


def _masks(report: Report) -> Section:
    size, complexity = report.relative_size, report.shapes.boundary_complexity
    return Section(
        "Masks",
        f"Size is from every mask, and complexity from a sample of {report.shapes.masks:,}.",
        [
            _figure("Mean relative size", size.mean, ".3f", "1 fills the image"),
            _figure("Mean boundary complexity", complexity.mean, ".2f", "A disc has 3.54, a square 4"),
        ],
        [
            histogram("Mask size", size, "√(mask area / image area)", "masks"),
            histogram("Boundary complexity", complexity, "Perimeter / √area", "masks"),
        ],
    )


def _bias(report: Report) -> Section:
    shapes = report.shapes
    return Section(
        "Bias",
        f"From a sample of {counted(shapes.images, 'image')} with masks, and {counted(shapes.masks, 'mask')} "
        "on them. The map of centres has every mask.",
        [
            _figure(
                "Mean centre distance", shapes.centre_distance.mean, ".3f", "0 is the centre, 1 a corner"
            ),
            _figure("Mean area share", shapes.area_share.mean, ".1%", "Of its image, for one mask"),
            _figure("Objects per image", shapes.objects_per_image.mean, ".2f", "Masks that touch are one"),
        ],
        [
            histogram("Centre distance", shapes.centre_distance, "Distance / half the diagonal", "masks"),
            histogram("Area share", shapes.area_share, "Mask area / image area", "masks"),
            histogram("Objects per image", shapes.objects_per_image, "Objects", "images", whole=True),
        ],
        [
            heat_map("Mask centres", report.centres, "Darkest: {:.2%} of masks"),
            heat_map("Mean mask", shapes.mean_mask, "Darkest: {:.0%} covered"),
        ],
    )


def _difficulty(photos: Photos) -> Section:
    basis = f"From a sample of {counted(photos.images, 'photo')}."
    if photos.unreadable:
        basis += f" Another {photos.unreadable:,} could not be read from storage."
    charts = [
        histogram("Colour contrast", photos.colour_contrast, "Chi-square distance in Lab", "photos"),
        histogram("Superpixels", photos.superpixels, "Superpixels", "photos", whole=True),
        histogram("Entropy", photos.entropy, "Bits", "photos"),
    ]
    return Section(
        "Difficulty",
        basis,
        [
            _figure("Mean colour contrast", photos.colour_contrast.mean, ".3f", "0 to 1: lower is harder"),
            _figure("Mean superpixels", photos.superpixels.mean, ".1f", "More means more clutter"),
            _figure("Mean entropy", photos.entropy.mean, ".2f", "0 to 8 bits: higher is harder"),
        ],
        [chart for chart in charts if any(chart.series[0].values)],
    )


def _amodal(amodal: Amodal) -> Section:
    return Section(
        "Amodal scenes",
        f"{counted(amodal.regions, 'region')} in {counted(amodal.scenes, 'scene')}. Regions per image "
        f"and time are exact, and the rest is from a sample of {counted(amodal.sampled_scenes, 'scene')}.",
        [
            _figure("Regions per image", amodal.regions_per_image, ".1f"),
            _figure("Points per region", amodal.points_per_region, ".1f"),
            _figure("Seconds per region", amodal.seconds_per_region, ".0f", "Of scenes drawn here"),
            _figure("Pixel coverage", amodal.pixel_coverage, ".0%"),
            _figure("Edge density", amodal.edge_density, ".2%", "Pixels on a visible edge"),
            _figure("Regions occluded", amodal.occluded_share, ".0%"),
            _figure("Mean occlusion", amodal.occlusion.mean, ".0%", "Of those occluded"),
            _figure("Graph components", amodal.components_per_image.mean, ".1f", "Per image"),
            _figure("Convexity", amodal.convexity, ".3f", _visible(amodal.visible_convexity)),
            _figure("Simplicity", amodal.simplicity, ".3f", _visible(amodal.visible_simplicity)),
        ],
        [
            histogram("Occlusion", amodal.occlusion, "Hidden area / whole area", "occluded regions"),
            histogram(
                "Depth graph components", amodal.components_per_image, "Components", "images", whole=True
            ),
            histogram("Component size", amodal.component_size, "Regions", "components", whole=True),
            histogram("Depth layers", amodal.component_layers, "Layers", "components", whole=True),
        ],
    )


def _visible(value: float | None) -> str:
    return "" if value is None else f"Visible parts: {value:.3f}"
