import io
from typing import IO

from annotation.images import SIZES, detail
from annotation.models import Image


def thumbnail(image: Image) -> tuple[IO[bytes], str]:
    """The smallest copy of a photo, as an open file and its content type."""
    return detail(image, size=min(SIZES))


def placeholder() -> tuple[IO[bytes], str]:
    """What stands in for an image whose photo the project lacks."""
    from PIL import Image as Pillow
    from PIL import ImageDraw

    from annotation.images.pixels import encode

    picture = Pillow.new("RGB", (400, 300), "#e8eaee")
    ImageDraw.Draw(picture).text((200, 150), "No photo", fill="#4b5563", anchor="mm", font_size=36)
    return io.BytesIO(encode(picture, lossy=False)), "image/png"
