"""LVIS is federated: each image says which categories are absent, and which are only partly outlined."""

import msgspec

from annotation.export.instances import Fields, Format
from annotation.export.snapshot import CategoryRow, ImageRow, MaskRow, SheetRow
from annotation.geometry import rings_of

# Readers turn this into the photo's path, and some accept no other host. It is never fetched.
COCO_URL = "http://images.cocodataset.org/images/"


class Lvis(Format):
    def why_incomplete(self, sheet: SheetRow) -> None:
        """What an LVIS file does not say is unknown, so no image can mislead."""

    def image_fields(self, sheet: SheetRow, file_name: str) -> Fields:
        # A pile that is left out is objects without a mask, whatever the pair's flag says.
        not_exhaustive = [
            pair.category
            for pair in sheet.pairs
            if any(not mask.crowd for mask in pair.masks)
            and (not pair.exhaustive or any(mask.crowd for mask in pair.masks))
        ]
        return {
            "coco_url": COCO_URL + file_name,
            "neg_category_ids": sorted(sheet.negatives),
            "not_exhaustive_category_ids": sorted(not_exhaustive),
        }

    def mask_fields(self, mask: MaskRow, image: ImageRow) -> Fields | None:
        if mask.crowd:
            return None
        if mask.is_rle:
            return {"segmentation": rings_of(msgspec.json.decode(mask.segmentation))}
        return {"segmentation": msgspec.Raw(mask.segmentation)}

    def category_fields(self, category: CategoryRow, image_count: int, instance_count: int) -> Fields:
        return {
            "synset": category.synset,
            "synonyms": category.synonyms or [category.name],
            "def": category.definition,
            "frequency": frequency(image_count),
            "image_count": image_count,
            "instance_count": instance_count,
        }


def frequency(image_count: int) -> str:
    """Rare, common or frequent."""
    return "r" if image_count <= 10 else "c" if image_count <= 100 else "f"
