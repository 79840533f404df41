"""Amodal scenes as plain values. A scene is a list of regions, nearest first, and all else follows from it."""

from annotation.scenes.agreement import edge_agreement, region_agreement
from annotation.scenes.contacts import Border, overlaps, shared_edges
from annotation.scenes.edges import Edge, edge_map
from annotation.scenes.regions import Layer, Region, layers, owners

__all__ = [
    "Border",
    "Edge",
    "Layer",
    "Region",
    "edge_agreement",
    "edge_map",
    "layers",
    "overlaps",
    "owners",
    "region_agreement",
    "shared_edges",
]
