"""Between COCO segmentations and valid shapely polygons, covering the same pixels either way."""

import numpy as np
import shapely
from hotcoco import mask as coco
from numpy.typing import NDArray
from shapely import LinearRing, Polygon
from shapely.geometry.base import BaseGeometry

from annotation.geometry.raster import Parts, Ring, Rle, Segmentation

Points = NDArray[np.float64]


def to_shapely(segmentation: Segmentation) -> BaseGeometry:
    """The mask as a valid polygon or multipolygon."""
    if isinstance(segmentation, dict):
        return _trace(segmentation)
    return shapely.union_all([enclosed_by(np.reshape(ring, (-1, 2))) for ring in segmentation])


def rings_of(segmentation: Segmentation) -> list[Ring]:
    """The mask as COCO's flat rings. Fill each one by the even-odd rule."""
    return bridged_rings(_trace(segmentation)) if isinstance(segmentation, dict) else segmentation


def one_ring(segmentation: Segmentation) -> Ring:
    """The mask as a single flat ring, with a bridge of no width from its largest part to each other."""
    rings = rings_of(segmentation)
    if len(rings) == 1:
        return rings[0]
    # Parts that overlap would cancel out in one ring.
    parts = sorted(_polygons(to_shapely(rings)), key=lambda part: -part.area)
    if not parts:
        return rings[0]
    largest, *others = map(_bridge, parts)
    ring: Ring = (_with_detours(largest, others) if others else largest).ravel().tolist()
    return ring


def parts_of(segmentation: Segmentation) -> Parts:
    """The mask as `make_shape` takes it, with holes as rings of their own."""
    return [
        [_points(ring).ravel().tolist() for ring in (polygon.exterior, *polygon.interiors)]
        for polygon in _polygons(to_shapely(segmentation))
    ]


def enclosed_by(points: Points) -> BaseGeometry:
    """What one ring encloses by the even-odd rule, as COCO fills it.

    `shapely.make_valid` counts an edge that is walked twice as one, and so fills in some bridged holes.
    """
    polygon = Polygon(points)
    if polygon.is_valid:
        return polygon
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all(polygon.exterior)]))
    samples = shapely.get_coordinates(shapely.point_on_surface(faces))
    shapely.prepare(polygon)
    return shapely.union_all(faces[shapely.contains_xy(polygon, samples[:, 0], samples[:, 1])])


def bridged_rings(geometry: BaseGeometry) -> list[Ring]:
    """One flat ring for each polygon in a geometry."""
    return [_bridge(polygon).ravel().tolist() for polygon in _polygons(geometry)]


def _polygons(geometry: BaseGeometry) -> list[Polygon]:
    return [part for part in shapely.get_parts(geometry) if isinstance(part, Polygon) and not part.is_empty]


def _points(ring: LinearRing) -> Points:
    return shapely.get_coordinates(ring)[:-1]


def _bridge(polygon: Polygon) -> Points:
    """Walk the outer ring, with a detour round each hole, wound the other way."""
    if not polygon.interiors:
        return _points(polygon.exterior)
    polygon = shapely.orient_polygons(polygon)
    return _with_detours(_points(polygon.exterior), list(map(_points, polygon.interiors)))


def _with_detours(outer: Points, others: list[Points]) -> Points:
    """Go out to each other ring and back by the shortest way, since some rasterisers draw the bridge."""
    vertices = shapely.STRtree(np.asarray(shapely.points(outer)))
    detours = []
    for ring in others:
        nearest = np.asarray(vertices.nearest(shapely.points(ring)))
        start = int(np.argmin(np.linalg.norm(outer[nearest] - ring, axis=1)))
        detours.append((nearest[start], np.vstack([ring[start:], ring[: start + 1], outer[nearest[start]]])))
    places = np.concatenate([np.full(len(detour), vertex + 1) for vertex, detour in detours])
    return np.insert(outer, places, np.vstack([detour for _, detour in detours]), axis=0)


def _trace(rle: Rle) -> BaseGeometry:
    """Follow the corners of the pixels, so that the outline rasterises to exactly the same mask."""
    left, top, width, height = map(int, coco.to_bbox(rle))
    if not width:
        return shapely.GeometryCollection()
    pixels = np.pad(coco.decode(rle)[top : top + height, left : left + width].astype(np.int8), 1)
    edges = np.vstack([_level_edges(pixels), _level_edges(pixels.T)[..., ::-1]])
    faces = shapely.get_parts(shapely.polygonize(shapely.linestrings(edges + np.array([left, top]))))
    x, y = (shapely.get_coordinates(shapely.point_on_surface(faces)).astype(int) - (left - 1, top - 1)).T
    parts = faces[pixels[y, x] > 0]
    traced: BaseGeometry = parts[0] if len(parts) == 1 else shapely.multipolygons(parts)
    return traced


def _level_edges(padded: NDArray[np.int8]) -> NDArray[np.intp]:
    """The two ends of each horizontal border. It ends where the mask changes sides, so none cross."""
    sides = np.diff(padded, axis=0)
    y, x = np.nonzero(np.diff(sides, axis=1))
    starts, ends = sides[y, x + 1] != 0, sides[y, x] != 0
    corners = np.column_stack([x, y])
    return np.stack([corners[starts], corners[ends]], axis=1)
