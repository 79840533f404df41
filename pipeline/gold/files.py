"""Gold from a trusted file of annotations."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from annotation.errors import InputError
from annotation.formats import AnnotationFile, Instances, all_instances, all_scenes, open_annotations
from annotation.matching import USUAL, Matches, Options, Photos, match, match_images, photos_for
from annotation.models import Image
from annotation.progress import OnProgress
from annotation.scenes import Region
from annotation.vocabulary import categories_for
from pipeline.gold.sources import MOST_IMAGES, AddedGold, add_trusted
from pipeline.importing.report import ImportReport
from pipeline.importing.uses import Use
from pipeline.models import Gold, Project
from pipeline.stages.gold import Trusted, TrustedObject


def add_file(
    project: Project,
    file: Path,
    photos: Path | None = None,
    on_progress: OnProgress | None = None,
    *,
    dry_run: bool = False,
) -> ImportReport:
    """Make gold from scenes for an amodal project, and from separate objects for any other.

    Photos that the project lacks are taken from `photos`, for gold alone.
    """
    with open_annotations(file) as opened:
        check_kind(project, opened, "Gold for this project comes")
        check_fit(project, opened)
        if len(opened.images) > MOST_IMAGES:
            raise InputError(f"{opened.name} has more than the limit of {MOST_IMAGES:,} images for gold.")
        add = _add_cocoa if opened.format == "COCOA" else _add_coco
        options = Options(in_dataset=False, dry_run=dry_run, on_progress=on_progress)
        added, matches = add(project, opened, photos_for(project, opened, photos), options)
    return ImportReport(opened.format, Use.GOLD, dry_run, **vars(added)).close(opened, matches)


def check_kind(project: Project, file: AnnotationFile, opening: str) -> None:
    """Workers can be asked only about what their workflow draws: scenes, or separate objects."""
    if (project.workflow == "amodal") != (file.format == "COCOA"):
        needed = "a COCOA file" if project.workflow == "amodal" else "separate objects, as in COCO or LVIS"
        raise InputError(f"{opening} from {needed}, but {file.name} is {file.format}.")


def check_fit(project: Project, file: AnnotationFile) -> None:
    if project.workflow == "salient" and (
        file.format == "COCOA" or not all(categories_for(project, file.categories.values()))
    ):
        raise InputError(f"A salient project has one category, and {file.name} has others.")


def _add_coco(
    project: Project, file: AnnotationFile, photos: Photos, options: Options
) -> tuple[AddedGold, Matches]:
    matches = match(project, file, photos, options)
    # Some formats leave an image's size to its photo.
    for id, image in matches.images.items():
        file.images[id].width, file.images[id].height = image.width, image.height
    return add_instances(project, all_instances(file), matches, options), matches


def _add_cocoa(
    project: Project, file: AnnotationFile, photos: Photos, options: Options
) -> tuple[AddedGold, Matches]:
    read = all_scenes(file)
    matches = match_images(project, read.images, photos, options)
    scenes = {image: read.scenes[id] for id, image in matches.images.items()}
    return add_scenes(project, scenes, options), matches


def add_scenes(project: Project, scenes: Mapping[Image, list[Region]], options: Options = USUAL) -> AddedGold:
    found = {image: Trusted(image.width, image.height, regions=regions) for image, regions in scenes.items()}
    return add_trusted(project, found, Gold.Source.FILE, options)


def add_instances(
    project: Project, instances: Instances, matches: Matches, options: Options = USUAL
) -> AddedGold:
    found = {id: Trusted(image.width, image.height) for id, image in matches.images.items()}
    present, crowded = defaultdict(set), defaultdict(set)
    damaged, refused = set(instances.damaged), []
    for each in (each for each in instances.annotations if each.image_id in found):
        present[each.image_id].add(each.category_id)
        if each.iscrowd:
            crowded[each.image_id].add(each.category_id)
            continue
        trusted = found[each.image_id]
        target = TrustedObject(matches.categories[each.category_id], each.segmentation)
        try:
            trusted.show(target.shape)
            trusted.objects.append(target)
        except InputError as error:
            damaged.add(each.image_id)
            refused.append(f"annotation {each.id}: {error}")
    for id, trusted in found.items():
        # An image that lost a record may hold anything.
        if damaged & {id, None}:
            continue
        record = instances.images[id]
        listed = present[id] | set(record.neg_category_ids if instances.federated else matches.categories)
        listed -= crowded[id] | set(record.not_exhaustive_category_ids)
        known = matches.spoken_for(listed)
        trusted.complete, trusted.absent = known & set(trusted.by_category), known - set(trusted.by_category)
    by_image = {matches.images[id]: trusted for id, trusted in found.items()}
    added = add_trusted(project, by_image, Gold.Source.FILE, options, matches.categories.values())
    added.refused = refused
    return added
