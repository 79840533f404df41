import io
from typing import IO

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotation.images import rendition
from annotation.models import Image

LONGEST_SIDE = 400


def thumbnail(image: Image) -> tuple[IO[bytes], str]:
    """A small copy of the rendition, as an open file and its content type. It is made on first use."""
    name = f"thumbnails/{image.dataset_id}/{image.sha256[:2]}/{image.sha256}.jpg"
    if not default_storage.exists(name):
        name = default_storage.save(name, ContentFile(_shrunk(image)))
    return default_storage.open(name), "image/jpeg"


def _shrunk(image: Image) -> bytes:
    from PIL import Image as Picture

    out = io.BytesIO()
    with rendition(image)[0] as file:
        picture = Picture.open(file)
        picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        picture.save(out, "JPEG", quality=82)
    return out.getvalue()
