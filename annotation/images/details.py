"""Smaller copies of a photo, and pieces of it.

Pieces are put together from stored tiles, so a large photo is decoded once for each halving of its size
that anybody looks at. The pieces themselves are not stored, as there is no end to them.
"""

import io
import math
from itertools import product
from typing import IO, TYPE_CHECKING, NamedTuple

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotation.errors import InputError
from annotation.images.storage import name_in, original_of
from annotation.models import Image

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

SIZES = (400, 800, 1200, 1600, 2400, 4000)
TILE = 768
ENDINGS = (b"\xff\xd9", b"IEND\xaeB`\x82")


class Crop(NamedTuple):
    """In pixels of the upright photo."""

    x: int
    y: int
    width: int
    height: int


def detail(
    image: Image, *, size: int, crop: tuple[int, int, int, int] | None = None
) -> tuple[IO[bytes], str]:
    """The photo or a piece of it, as an open file and its content type. No side exceeds `size`."""
    if size not in SIZES:
        raise InputError(f"The size must be one of {', '.join(map(str, SIZES))}.")
    if crop is None:
        return io.BytesIO(_shrunk(image, size)), "image/jpeg"
    x, y, width, height = crop
    if not (0 <= x < x + width <= image.width and 0 <= y < y + height <= image.height):
        raise InputError(
            f"The crop must be an area within the photo's {image.width} by {image.height} pixels."
        )
    from annotation.images.pixels import encode

    exact = max(width, height) <= size
    lossy = image.lossy or not exact
    data = encode(_piece(image, Crop(*crop), size), lossy=lossy, exact=exact)
    return io.BytesIO(data), "image/jpeg" if lossy else "image/png"


def _shrunk(image: Image, size: int) -> bytes:
    name = f"{name_in('thumbnails', image.dataset_id, image.sha256)}-{size}.jpg"
    if data := _stored(name):
        return data
    from annotation.images.pixels import encode

    return _keep(name, encode(_decoded(image, size), lossy=True, exact=False))


def _piece(image: Image, crop: Crop, size: int) -> "Picture":
    from PIL import Image as Pillow

    from annotation.images.pixels import within

    halvings = max(0, math.floor(math.log2(max(crop.width, crop.height) / size)))
    longest = math.ceil(max(image.width, image.height) / 2**halvings)
    width, height = within((image.width, image.height), longest)
    left, right = (x * width / image.width for x in (crop.x, crop.x + crop.width))
    top, bottom = (y * height / image.height for y in (crop.y, crop.y + crop.height))
    columns = range(int(left) // TILE * TILE, math.ceil(right), TILE)
    rows = range(int(top) // TILE * TILE, math.ceil(bottom), TILE)
    x0, y0 = columns[0], rows[0]
    joined = Pillow.new("RGB", (math.ceil(right) - x0, math.ceil(bottom) - y0))
    for x, y in product(columns, rows):
        tile = _stored(_tile_name(image, longest, x, y)) or _cut_into_tiles(image, longest)[x, y]
        joined.paste(Pillow.open(io.BytesIO(tile)), (x - x0, y - y0))
    box = (left - x0, top - y0, right - x0, bottom - y0)
    return joined.resize(within((crop.width, crop.height), size), box=box)


def _cut_into_tiles(image: Image, longest: int) -> dict[tuple[int, int], bytes]:
    from annotation.images.pixels import encode

    picture = _decoded(image, longest)
    tiles = {}
    for x, y in product(range(0, picture.width, TILE), range(0, picture.height, TILE)):
        name = _tile_name(image, longest, x, y)
        box = (x, y, min(x + TILE, picture.width), min(y + TILE, picture.height))
        tiles[x, y] = _stored(name) or _keep(name, encode(picture.crop(box), lossy=image.lossy))
    return tiles


def _decoded(image: Image, longest: int) -> "Picture":
    from annotation.images.pixels import upright

    with default_storage.open(original_of(image)) as file:
        return upright(file.read(), longest)


def _tile_name(image: Image, longest: int, x: int, y: int) -> str:
    return f"{name_in('tiles', image.dataset_id, image.sha256)}/{longest}-{x}-{y}"


def _stored(name: str) -> bytes | None:
    try:
        with default_storage.open(name) as file:
            data: bytes = file.read()
    except FileNotFoundError:
        return None
    # A writer that was killed leaves part of a file.
    return data if data.endswith(ENDINGS) else None


def _keep(name: str, data: bytes) -> bytes:
    default_storage.delete(name)
    if (saved := default_storage.save(name, ContentFile(data))) != name:
        # Another request has just stored the same bytes.
        default_storage.delete(saved)
    return data
