"""When whatever has no mask in an image can be taken for background."""

from bisect import bisect_right

from annotation.export.rows import CategoryRow, PairRow, SheetRow
from annotation.layering import NO_WITNESSES
from annotation.models import Pair, Sheet


def why_unfinished(sheet: SheetRow) -> str | None:
    return None if sheet.status == Sheet.Status.FINISHED else "not finished"


class Background:
    def __init__(self, categories: list[CategoryRow], *, holds_crowds: bool = True) -> None:
        self._numbers = [each.number for each in categories if not (each.merged_into or each.retired)]
        self._holds_crowds = holds_crowds

    def why_unknown(self, sheet: SheetRow) -> str | None:
        if reason := why_unfinished(sheet):
            return reason
        known = sheet.negatives | {pair.category for pair in sheet.pairs if pair.exhaustive}
        later = range(bisect_right(self._numbers, sheet.searched_through), len(self._numbers))
        if not _is_drawn_whole(sheet) and any(self._numbers[place] not in known for place in later):
            added_later = "not searched for a category that was added later"
            return added_later if sheet.searched_through else "not searched for every category"
        if not all(map(_is_covered, sheet.pairs)):
            return "may hold an object that has no mask"
        if not self._holds_crowds and any(mask.crowd for mask in sheet.masks):
            return "holds a crowd region, whose objects have no masks of their own"
        return None


def _is_drawn_whole(sheet: SheetRow) -> bool:
    """A scene drawn from scratch names whatever is there. One that completes known masks does not."""
    return sheet.layered and all(pair.witnesses == NO_WITNESSES for pair in sheet.pairs)


def _is_covered(pair: PairRow) -> bool:
    if pair.exhaustive or pair.status == Pair.Status.REFUTED:
        return True
    return any(mask.crowd for mask in pair.masks) and not pair.lacks_mask
