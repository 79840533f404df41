"""A dataset's photos: taking them in, keeping the originals, and showing them."""

from annotation.images.adding import AddedImages, add_images
from annotation.images.details import SIZES, Crop, detail
from annotation.images.storage import rendition
from annotation.sources import Source, sources_in

__all__ = ["SIZES", "AddedImages", "Crop", "Source", "add_images", "detail", "rendition", "sources_in"]
