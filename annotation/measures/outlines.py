"""How well one outline agrees with another."""

from shapely.geometry.base import BaseGeometry


def overlap(a: BaseGeometry, b: BaseGeometry) -> float:
    """Intersection over union."""
    shared = a.intersection(b).area
    return float(shared / (a.area + b.area - shared)) if shared else 0.0


def boundary_quality(a: BaseGeometry, b: BaseGeometry, tolerance: float) -> float:
    """The boundary F-measure: how much of each outline lies within `tolerance` pixels of the other."""
    precision, recall = (
        one.boundary.intersection(other.boundary.buffer(tolerance, quad_segs=3)).length / one.length
        for one, other in ((a, b), (b, a))
    )
    return f_measure(precision, recall)


def f_measure(precision: float, recall: float) -> float:
    return float(2 * precision * recall / (precision + recall)) if precision else 0.0
