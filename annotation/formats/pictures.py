"""Opening a picture whose pixels are labels, so that nothing may resample or recolour it."""

import io
from typing import TYPE_CHECKING

from annotation.errors import InputError
from annotation.sources import Source

if TYPE_CHECKING:
    from PIL.Image import Image


def open_labels(source: Source) -> "Image":
    from PIL import Image

    try:
        picture = Image.open(io.BytesIO(source.read()), formats=["PNG", "BMP", "JPEG", "TIFF", "GIF", "WEBP"])
        picture.load()
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{source.name} is damaged, too large, or not a picture.") from error
    return picture
