"""One pass over a moment, which counts what the release holds, writes its ledger and feeds its report."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

import msgspec
from django.db.models import TextField
from django.db.models.functions import Cast

from annotation.export import SPLITS
from annotation.export.base import TRAIN
from annotation.export.rows import SheetRow
from annotation.export.snapshot import ByImage
from annotation.models import Mask, Sheet
from pipeline.releases.moment import Moment
from pipeline.report.counting import ReportCounts


class Entry(msgspec.Struct, array_like=True):
    """A line of the ledger: enough of an image to tell later what has changed in it."""

    id: int
    name: str
    split: str
    # Digests: of all but its masks, and of each mask, by its instance and kind.
    facts: str
    masks: dict[str, str]


class Term(msgspec.Struct, array_like=True):
    """The ledger's first line has one for each category in use, by number."""

    name: str
    facts: str


class Rights(NamedTuple):
    name: str
    licence: str
    credit: str


@dataclass
class Census:
    by_split: dict[str, Counter[str]] = field(default_factory=lambda: {split: Counter() for split in SPLITS})
    # By image id.
    rights: dict[int, Rights] = field(default_factory=dict)
    categories: int = 0

    def total(self, what: str) -> int:
        return sum(counts[what] for counts in self.by_split.values())


def take_census(
    moment: Moment,
    splits: Mapping[int, str],
    ledger: IO[bytes],
    for_report: ReportCounts,
    on_progress: Callable[[int], object],
) -> Census:
    terms = {
        each.number: Term(
            each.name,
            _digest(
                each.synset, each.synonyms, each.definition, each.supercategory, each.stuff, each.frequency
            ),
        )
        for each in moment.categories
        if not (each.merged_into or each.retired)
    }
    ledger.write(msgspec.json.encode(terms) + b"\n")
    census = Census(categories=len(terms))
    imported = {id for (id,) in moment.rows(moment.exported().exclude(imported=""), "image")}
    for done, (sheet, masks) in enumerate(_with_masks(moment), 1):
        image = sheet.image
        counts = census.by_split[splits[image.id]]
        _count(counts, sheet, imported=image.id in imported)
        for_report.add(sheet, training=splits[image.id] == TRAIN)
        entry = Entry(image.id, image.name, splits[image.id], _facts(sheet), {})
        for instance, kind, round, assistance, *content in masks:
            entry.masks[f"{instance}{kind[0]}"] = _digest(*content)
            counts["whole outlines"] += kind == Mask.Kind.AMODAL
            if assistance:
                counts[f"{assistance} {kind}"] += 1
            counts["imported masks"] += kind == Mask.Kind.VISIBLE and round == 0 and image.id in imported
        ledger.write(msgspec.json.encode(entry) + b"\n")
        census.rights[image.id] = Rights(image.name, image.licence, image.credit)
        on_progress(done)
    return census


def _with_masks(moment: Moment) -> Iterator[tuple[SheetRow, list[Any]]]:
    """Each sheet with its accepted masks of both kinds, which a sheet's own rows do not name."""
    image = "instance__pair__sheet__image_id"
    accepted = Mask.objects.filter(
        status=Mask.Status.ACCEPTED,
        instance__pair__sheet__replica=moment.replica_id,
        instance__pair__category__retired=False,
    )
    content = Cast("segmentation", TextField()), "crowd", "instance__depth", "instance__stuff"
    rows = moment.rows(
        accepted.order_by(image),
        image,
        "instance",
        "kind",
        "round",
        "assistance",
        "instance__pair__category",
        *content,
    )
    masks = ByImage(row for row in rows if row[0] not in moment.late)
    return ((sheet, list(masks.take(sheet.image.id))) for sheet in moment.sheets(scenes=True))


def _count(counts: Counter[str], sheet: SheetRow, *, imported: bool) -> None:
    masks = sheet.masks
    present = [pair for pair in sheet.pairs if pair.masks]
    exhaustive = sum(bool(pair.exhaustive) for pair in present)
    absent = len(sheet.negatives - {pair.category for pair in present})
    counts.update(
        {
            "images": 1,
            "finished images": sheet.status == Sheet.Status.FINISHED,
            "images with a near-duplicate": sheet.image.group is not None,
            "images without a photo": not sheet.image.file,
            "imported images": imported,
            "masks": len(masks),
            "crowd regions": sum(mask.crowd for mask in masks),
            "exhaustive pairs": exhaustive,
            "partial pairs": len(present) - exhaustive,
            "negatives": absent,
            "imported pairs": imported * (len(present) + absent),
        }
    )


def _facts(sheet: SheetRow) -> str:
    flags = sorted((pair.category, bool(pair.exhaustive)) for pair in sheet.pairs if pair.masks)
    image, finished = sheet.image, sheet.status == Sheet.Status.FINISHED
    labels = flags, sorted(sheet.negatives), sheet.shared_edges
    return _digest(image.name, image.sha256, image.licence, image.credit, finished, *labels)


def _digest(*values: Any) -> str:
    return hashlib.blake2b(msgspec.json.encode(values), digest_size=8).hexdigest()
