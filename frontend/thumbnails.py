import io
from typing import IO

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotation.images import rendition
from annotation.models import Image

LONGEST_SIDE = 400
JPEG_END = b"\xff\xd9"


def thumbnail(image: Image) -> tuple[IO[bytes], str]:
    """A small copy of the rendition, as an open file and its content type. It is made on first use."""
    name = f"thumbnails/{image.dataset_id}/{image.sha256[:2]}/{image.sha256}.jpg"
    if default_storage.exists(name):
        with default_storage.open(name) as file:
            data = file.read()
        # A writer that was killed leaves part of a file.
        if data.endswith(JPEG_END):
            return io.BytesIO(data), "image/jpeg"
        default_storage.delete(name)
    data = _shrunk(image)
    default_storage.save(name, ContentFile(data))
    return io.BytesIO(data), "image/jpeg"


def _shrunk(image: Image) -> bytes:
    from PIL import Image as Picture

    out = io.BytesIO()
    with rendition(image)[0] as file:
        picture = Picture.open(file)
        picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        picture.save(out, "JPEG", quality=82)
    return out.getvalue()
