"""Telling from its content which format an annotation file is in."""

from pathlib import Path
from typing import Literal

import msgspec

from annotation.formats.instances import load

Kind = Literal["instances", "cocoa", "panoptic"]


class _Annotation(msgspec.Struct):
    regions: object = None
    segments_info: object = None


class _File(_Annotation):
    annotations: list[_Annotation] = []


def kind_of(path: Path) -> Kind:
    file = load(path, _File, "COCO, LVIS, COCOA or COCO panoptic")
    if any(each.regions is not None for each in (file, *file.annotations)):
        return "cocoa"
    return "panoptic" if any(each.segments_info is not None for each in file.annotations) else "instances"
