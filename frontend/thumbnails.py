from typing import IO

from annotation.images import SIZES, detail
from annotation.models import Image


def thumbnail(image: Image) -> tuple[IO[bytes], str]:
    """The smallest copy of a photo, as an open file and its content type."""
    return detail(image, size=min(SIZES))
