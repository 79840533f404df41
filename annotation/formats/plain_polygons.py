"""The fast way through a COCO or LVIS file, for records that are polygons and need nothing mended.

It refuses nothing: whatever it passes over is read by the general rules, which say what is wrong.
"""

from collections.abc import Sequence

import msgspec

from annotation.formats.records import AnnotationRecord, Id, ImageRecord
from annotation.geometry import MAX_VERTICES, Ring
from annotation.geometry.bulk import are_simple, measure_all


class _Record(msgspec.Struct, gc=False):
    id: Id
    category_id: int
    segmentation: msgspec.Raw
    area: float = 0
    bbox: list[float] = []
    iscrowd: bool | int = False


_decode_record = msgspec.json.Decoder(_Record).decode
_decode_rings = msgspec.json.Decoder(list[Ring]).decode


def plain_polygons(texts: Sequence[tuple[bytes, ImageRecord]]) -> list[AnnotationRecord | None]:
    """For each annotation's JSON text and its image: the record, if it is plain."""
    parsed = {place: each for place, (text, _) in enumerate(texts) if (each := _parsed(text))}
    # Finding crossings is slow, and they matter only where the area must be worked out.
    unmeasured = {place: rings for place, (record, rings) in parsed.items() if record.area <= 0}
    for place, simple in zip(unmeasured, are_simple([*unmeasured.values()]), strict=True):
        if not simple:
            del parsed[place]
    measures = measure_all([rings for _, rings in parsed.values()])
    records: list[AnnotationRecord | None] = [None] * len(texts)
    for (place, (record, rings)), area, bounds, (x, y) in zip(parsed.items(), *measures, strict=True):
        image = texts[place][1]
        left, top, right, bottom = bounds
        if area > 1e-6 and left >= 0 and top >= 0 and right <= image.width and bottom <= image.height:
            records[place] = AnnotationRecord(
                record.id,
                image.id,
                record.category_id,
                rings,
                record.area if record.area > 0 else area,
                record.bbox if len(record.bbox) == 4 else [left, top, right - left, bottom - top],
                record.iscrowd,
                bytes(record.segmentation).translate(None, b" \t\r"),
                (x, y),
            )
    return records


def _parsed(text: bytes) -> tuple[_Record, list[Ring]] | None:
    try:
        record = _decode_record(text)
        rings = _decode_rings(record.segmentation)
    except (msgspec.DecodeError, RecursionError):
        return None
    numbers = 0
    for ring in rings:
        if len(ring) < 6 or len(ring) % 2:
            return None
        numbers += len(ring)
    return (record, rings) if 0 < numbers <= 2 * MAX_VERTICES else None
