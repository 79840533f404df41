"""A release's datasheet. To add a section, write a function of `Facts` and list it in `SECTIONS`."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, get_type_hints

from django.utils.text import capfirst

from annotation.export import FORMATS, SPLITS
from annotation.export.writing import SIMULATED
from annotation.models import Mask
from pipeline.releases import quality
from pipeline.releases.changes import KINDS
from pipeline.releases.documents import Section
from pipeline.releases.facts import Facts, share
from pipeline.rules import Rules
from pipeline.stages import stages_of
from pipeline.wording import counted

ALWAYS_COUNTED = ("images", "finished images", "masks", "negatives")
COUNTED_IF_ANY = ("crowd regions", "whole outlines", "images with a near-duplicate", "images without a photo")
LICENCES_LISTED = 30
# The thresholds that size the positive and negative sets.
SAMPLING = ("positive_cap", "negative_target", "negative_all")


def summary(facts: Facts) -> Section:
    moment, census = facts.moment, facts.census
    text = (
        f"This is “{moment.name}” as it stood on {moment.time:%Y-%m-%d at %H:%M:%S} UTC. "
        f"Images: {census.total('images'):,}. Masks: {census.total('masks'):,}. "
        f"Categories: {census.categories:,}."
    )
    return Section("Summary", [SIMULATED, text] if moment.simulated else [text])


def splits(facts: Facts) -> Section:
    moment, census = facts.moment, facts.census
    shares = "/".join(str(facts.shares[split]) for split in SPLITS)
    paragraphs = [
        f"New images were shared out {shares} with seed {moment.project.seed}. "
        "Images that were released before keep their split.",
        "The photos were screened for near-duplicates, which share a split."
        if moment.screened
        else "Screening for near-duplicates was turned off, so copies of a photo may be in different splits.",
    ]
    if moment.late:
        paragraphs.append(
            f"Photos that came during screening, and wait for the next release: {len(moment.late):,}."
        )
    rows = [
        [
            what.capitalize(),
            *(f"{census.by_split[split][what]:,}" for split in SPLITS),
            f"{census.total(what):,}",
        ]
        for what in (*ALWAYS_COUNTED, *filter(census.total, COUNTED_IF_ANY))
    ]
    return Section("Splits", paragraphs, ["Count", *SPLITS, "all"], rows)


def changes(facts: Facts) -> Section:
    if facts.number == 1:
        return Section("Changes", ["This is the first release."])
    paragraphs = ["CHANGES.csv names each image and category that changed."]
    if moved := facts.changes["moved"]:
        paragraphs.append(
            f"Images that moved to another split: {moved:,}. Near-duplicates now link them to images in "
            "that split, so scores on earlier releases may be too high."
        )
    rows = [
        [what.capitalize(), *(f"{facts.changes[what][kind]:,}" for kind in KINDS)]
        for what in ("images", "masks", "categories")
    ]
    return Section(f"Changes since release {facts.number - 1}", paragraphs, ["Count", *KINDS], rows)


def formats(facts: Facts) -> Section:
    rows = [
        [
            FORMATS[name].title,
            f"{each['images']:,}",
            f"{each['annotations']:,}",
            "; ".join(losses(each)) or "–",
        ]
        for name, each in facts.manifests.items()
    ]
    text = "Each archive’s manifest.json has these counts for each split."
    return Section("Formats", [text], ["Format", "Images", "Annotations", "Left out or altered"], rows)


def losses(manifest: dict[str, Any]) -> Iterator[str]:
    """All that a format left out or altered, in words."""
    for reason, count in manifest["incomplete_images"].items():
        yield f"{counted(count, 'image')} left out: {reason}"
    for what, count in manifest["not_held"].items():
        yield f"{capfirst(what)}: {count:,}"
    if count := manifest.get("crowd_regions_left_out"):
        yield f"{counted(count, 'crowd region')} left out: LVIS has none"


def assistance(facts: Facts) -> Section:
    total, title = facts.census.total, "Model assistance"
    paragraphs, rows = [], []
    for kind, what in ((Mask.Kind.VISIBLE, "masks"), (Mask.Kind.AMODAL, "whole outlines")):
        counts = {how.label: total(f"{how} {kind}") for how in Mask.Assistance}
        if assisted := sum(counts.values()):
            paragraphs.append(
                f"{what.capitalize()} that began as a model’s outline: "
                f"{assisted:,} of {total(what):,} ({share(assisted, total(what))})."
            )
            rows += [[how, what.capitalize(), f"{n:,}", share(n, total(what))] for how, n in counts.items()]
    unknown = ["How imported masks were made is not recorded."] if total("imported masks") else []
    if not rows:
        return Section(title, ["No mask was drawn here with a model’s help.", *unknown])
    paragraphs += ["Each was chosen by a person, under the same rules as those drawn by hand.", *unknown]
    return Section(title, paragraphs, ["How", "Of", "Number", "Share"], rows)


def origin(facts: Facts) -> Section:
    total = facts.census.total
    masks, images = total("imported masks"), total("imported images")
    text = (
        f"{masks:,} masks ({share(masks, total('masks'))}) were imported from files, which covered "
        f"{images:,} images ({share(images, total('images'))}). The credit for them goes to their makers."
    )
    return Section("Imported work", [text if images else "Nothing was imported."])


def rules(facts: Facts) -> Section:
    project = facts.moment.project
    stages, hints = stages_of(project), get_type_hints(Rules, include_extras=True)
    paragraphs = [
        f"The {project.workflow} workflow, with the {project.rules_name} rules. "
        f"Stages: {'; '.join(stage.title for stage in stages)}.",
        "These thresholds held at the moment of release. Earlier work may have been done under others.",
    ]
    if smallest := facts.moment.smallest_object:
        paragraphs.append(f"Objects under {smallest} pixels on their longer side were left without a mask.")
    names = [name for stage in stages for name in stage.thresholds]
    names += [
        *(SAMPLING if "negative" in project.stage_names else ()),
        "assist",
        "gold_share",
        *project.thresholds,
    ]
    rows = [
        [hints[name].__metadata__[-1].description, _in_words(getattr(project.rules, name))]
        for name in dict.fromkeys(names)
    ]
    return Section("Rules", paragraphs, ["Threshold", "Value"], rows)


def _in_words(value: float) -> str:
    return "yes" if value is True else "no" if value is False else f"{value:g}"


def licences(facts: Facts) -> Section:
    counts = Counter(each.licence or "Not recorded" for each in facts.census.rights.values())
    listed = counts.most_common(LICENCES_LISTED)
    if others := counts.total() - sum(count for _, count in listed):
        listed.append(("Others", others))
    rows = [[name, f"{count:,}"] for name, count in listed]
    return Section(
        "Licences", ["CREDITS.csv has each image’s licence and credit."], ["Licence", "Images"], rows
    )


SECTIONS: tuple[Callable[[Facts], Section], ...] = (
    summary,
    splits,
    changes,
    formats,
    quality.coverage,
    quality.verification,
    quality.audit,
    quality.gold,
    assistance,
    origin,
    licences,
    quality.workers,
    rules,
)
