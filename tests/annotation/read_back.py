"""Any export's masks as pixels, read with pycocotools and Pillow and none of the product's code."""

import json

import numpy as np
from PIL import Image
from pycocotools import mask as reference


def decoded(segmentation, width, height):
    if isinstance(segmentation, list):
        segmentation = reference.merge(reference.frPyObjects(segmentation, height, width))
    return reference.decode(segmentation).astype(bool)


def read_back(out, format):
    """The masks on each photo, by its path. The photo must be there, at the size that the export states."""
    if format == "yolo":
        return {photo: _yolo(out, photo) for photo in sorted(out.glob("images/train/*"))}
    file = json.loads((out / "annotations.json").read_bytes())
    found = {}
    for image in file["images"]:
        photo, size = out / "images" / image["file_name"], (image["width"], image["height"])
        assert _size_of(photo) == size
        annotations = [each for each in file["annotations"] if each["image_id"] == image["id"]]
        found[photo] = [mask for each in annotations for mask in _masks(out, format, each, size)]
    return found


def _size_of(photo):
    with Image.open(photo) as picture:
        return picture.size


def _yolo(out, photo):
    size = _size_of(photo)
    rows = (out / "labels/train" / f"{photo.stem}.txt").read_text().splitlines()
    rings = [np.array(row.split()[1:], float).reshape(-1, 2) for row in rows]
    assert all(len(ring) >= 3 and ring.min() >= 0 and ring.max() <= 1 for ring in rings)
    return [decoded([(ring * size).ravel().tolist()], *size) for ring in rings]


def _masks(out, format, annotation, size):
    if format in ("lvis", "coco"):
        assert format == "coco" or isinstance(annotation["segmentation"], list)
        return [decoded(annotation["segmentation"], *size)]
    if format == "cocoa":
        return [decoded([region["segmentation"]], *size) for region in annotation["regions"]]
    with Image.open(out / "annotations" / annotation["file_name"]) as picture:
        pixels = np.asarray(picture, np.int32)
    if format == "saliency":
        return [pixels > 128]
    return [pixels @ [1, 256, 65536] == segment["id"] for segment in annotation["segments_info"]]
