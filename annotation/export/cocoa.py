"""COCOA: one annotation for each scene, with its regions nearest first, and an edge map beside it."""

from annotation.export.base import Fields
from annotation.export.folder import GENERATOR
from annotation.export.layout import JsonFormat
from annotation.export.rows import SheetRow
from annotation.geometry.polygons import one_ring
from annotation.geometry.raster import Rle
from annotation.models import Dataset, Sheet
from annotation.scenes import Layer, Region, edge_map, layers, overlaps


class Cocoa(JsonFormat):
    title = "COCOA"
    summary = "Amodal scenes: whole outlines, visible and hidden masks, depth order and edge maps."
    holds_scenes = True

    @classmethod
    def suits(cls, dataset: Dataset) -> bool:
        return Sheet.objects.filter(replica__dataset=dataset, replica__exported=True, layered=True).exists()

    def why_incomplete(self, sheet: SheetRow) -> str | None:
        return None if sheet.layered else "no accepted scene"

    def write(self, sheet: SheetRow, file_name: str) -> None:
        orders = {row.depth: order for order, row in enumerate(sheet.regions, 1)}
        for mask in sheet.masks:
            if mask.depth not in orders:
                self.not_held["masks left out, as they have no whole outline"] += 1
            elif mask.crowd:
                self.not_held["crowd regions written as plain regions"] += 1
        if not sheet.layered:
            return
        size = sheet.image.width, sheet.image.height
        regions = self._regions(sheet)
        self.masks += len(regions)
        self.write_annotation(
            {
                # Readers expect an author, and no worker is ever named.
                "author": GENERATOR,
                "url": file_name,
                "size": len(regions),
                "depth_constraint": ",".join(f"{i + 1}-{j + 1}" for i, j in overlaps(regions, *size)),
                "regions": [
                    {"order": orders[row.depth], "category_id": row.category, **_fields(region, layer)}
                    for row, region, layer in zip(sheet.regions, regions, layers(regions, *size), strict=True)
                ],
                "shared_edges": [
                    {"regions": [orders[edge.nearer], orders[edge.farther]], "lines": edge.lines}
                    for edge in sheet.shared_edges
                    if edge.nearer in orders and edge.farther in orders
                ],
                "edge_map": self.write_picture(file_name, edge_map(regions, *size)),
            }
        )

    def _regions(self, sheet: SheetRow) -> list[Region]:
        """Each with the single ring that is written, so that its masks fit that ring to the pixel."""
        width, height = sheet.image.width, sheet.image.height
        nothing: Rle = {"size": [height, width], "counts": [width * height]}
        seen = {mask.depth: mask.parsed() for mask in sheet.masks}
        return [
            Region(
                self.categories[row.category - 1].name,
                row.stuff,
                [one_ring(row.segmentation)],
                seen.get(row.depth, nothing),
            )
            for row in sheet.regions
        ]


def _fields(region: Region, layer: Layer) -> Fields:
    [ring] = region.segmentation
    fields = {
        "name": region.name,
        "isStuff": int(region.stuff),
        "area": layer.area,
        "occlude_rate": layer.occlusion_rate,
        "segmentation": ring,
    }
    # Readers tell an occluded region by these keys.
    if layer.occlusion_rate:
        fields |= {"visible_mask": layer.visible, "invisible_mask": layer.hidden}
    return fields
