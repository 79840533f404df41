"""A dataset's photos: taking them in, keeping the originals, and showing them."""

from annotation.images.adding import AddedImages, add_images
from annotation.images.sources import Source, sources_in
from annotation.images.storage import rendition

__all__ = ["AddedImages", "Source", "add_images", "rendition", "sources_in"]
