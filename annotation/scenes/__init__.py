"""Amodal scenes as plain values. All else follows from a scene’s list of regions, nearest first."""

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
