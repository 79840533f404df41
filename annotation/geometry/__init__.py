"""Masks as plain values: making them from drawn outlines, and reading them as polygons or pixels.

Coordinates are continuous pixels of the upright image. A pixel is in a mask when its centre is.
"""

from annotation.geometry.polygons import parts_of, rings_of, to_shapely
from annotation.geometry.raster import Parts, Ring, Rle, Segmentation, iou, rle_of
from annotation.geometry.shapes import MAX_VERTICES, Shape, make_shape

__all__ = [
    "MAX_VERTICES",
    "Parts",
    "Ring",
    "Rle",
    "Segmentation",
    "Shape",
    "iou",
    "make_shape",
    "parts_of",
    "rings_of",
    "rle_of",
    "to_shapely",
]
