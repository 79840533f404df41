"""Decoding photos: checking that one is whole, and redrawing it upright in 8-bit sRGB."""

import contextlib
import io
import struct
import warnings
from dataclasses import dataclass

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from annotation.errors import InputError

MAX_PIXELS = 150_000_000
# Browsers cannot draw anything longer.
MAX_SIDE = 32_000
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "AVIF", "HEIF")
# MPO is a JPEG with extra pictures, as some cameras write.
LOSSY_FORMATS = ("JPEG", "MPO", "WEBP", "AVIF", "HEIF")
# What makes a photo upright, by its EXIF orientation.
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
TOO_LARGE = f"It is larger than the limit of {MAX_PIXELS // 10**6} megapixels and {MAX_SIDE:,} pixels a side."

pillow_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


@dataclass(frozen=True, slots=True)
class Photo:
    width: int
    height: int
    lossy: bool
    publishable: bool


def examine(data: bytes) -> Photo:
    """What a photo is like once upright, if all of it decodes."""
    try:
        picture = Image.open(io.BytesIO(data), formats=FORMATS)
        width, height = picture.size
        if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
            raise InputError(TOO_LARGE)
        # A JPEG decoded at an eighth of its size is still read to its end.
        if picture.format in ("JPEG", "MPO"):
            picture.draft(None, (1, 1))
        picture.load()
    except Image.DecompressionBombError as error:
        raise InputError(TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise InputError("It is not a JPEG, PNG, WebP, TIFF, GIF, BMP, AVIF or HEIC image.") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error) as error:
        raise InputError("It is damaged, or only part of an image.") from error
    if picture.format not in ("JPEG", "MPO"):
        # Some decoders turn the picture as they load it.
        width, height = picture.size
    if _orientation(picture) in (5, 6, 7, 8):
        width, height = height, width
    return Photo(width, height, picture.format in LOSSY_FORMATS, _is_publishable(picture))


def upright(data: bytes, longest: int = MAX_SIDE) -> Image.Image:
    """The photo upright, in 8-bit sRGB and with no metadata, shrunk if a side exceeds `longest`."""
    original = Image.open(io.BytesIO(data), formats=FORMATS)
    size = within(original.size, longest)
    # A JPEG decodes much faster at a fraction of its size, which may leave it part of a pixel too large.
    drafted = original.draft(None, size) if original.format in ("JPEG", "MPO") else None
    original.load()
    turn = TURNS.get(_orientation(original))
    picture = _in_srgb(original).resize(
        size if drafted else within(original.size, longest), box=drafted[1] if drafted else None
    )
    if turn is not None:
        picture = picture.transpose(turn)
    picture.info = {}
    return picture


def within(size: tuple[int, int], longest: int) -> tuple[int, int]:
    """The size, shrunk if a side exceeds `longest`."""
    ratio = min(1, longest / max(size))
    return max(1, round(size[0] * ratio)), max(1, round(size[1] * ratio))


def encode(picture: Image.Image, *, lossy: bool, exact: bool = True) -> bytes:
    """A JPEG or else a PNG. A JPEG that need not be `exact` enough to outline on takes half the bytes."""
    out = io.BytesIO()
    if not lossy:
        picture.save(out, "PNG", compress_level=3)
    elif exact:
        picture.save(out, "JPEG", quality=92, subsampling=0)
    else:
        picture.save(out, "JPEG", quality=82)
    return out.getvalue()


def _exif(picture: Image.Image) -> dict[int, object]:
    """The tags that matter here. Editors often leave broken EXIF in a sound photo, and viewers ignore it."""
    try:
        exif = picture.getexif()
        return {tag: exif[tag] for tag in (ExifTags.Base.Orientation, ExifTags.Base.GPSInfo) if tag in exif}
    except (SyntaxError, ValueError, OSError, struct.error):
        return {}


def _orientation(picture: Image.Image) -> int:
    orientation = _exif(picture).get(ExifTags.Base.Orientation)
    return orientation if isinstance(orientation, int) else 1


def _is_publishable(picture: Image.Image) -> bool:
    return (
        picture.format in ("JPEG", "PNG")
        and picture.mode in ("RGB", "L")
        and not picture.has_transparency_data
        and _orientation(picture) not in TURNS
        and ExifTags.Base.GPSInfo not in _exif(picture)
        and b"GPSL" not in picture.info.get("xmp", b"")
    )


def _in_srgb(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):
        return _stretched(picture).convert("RGB")
    profile = picture.info.get("icc_profile")
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    if picture.mode not in ("RGB", "CMYK", "L"):
        picture = picture.convert("RGB")
    if profile:
        # An unreadable profile counts as sRGB.
        with contextlib.suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            picture = (
                ImageCms.profileToProfile(picture, io.BytesIO(profile), srgb, outputMode="RGB") or picture
            )
    return picture.convert("RGB")


def _stretched(picture: Image.Image) -> Image.Image:
    """Deep grey from its darkest to its lightest, since sensors seldom fill their 16 bits."""
    levels = np.nan_to_num(np.array(picture, dtype=np.float32), copy=False, posinf=0, neginf=0)
    levels -= levels.min()
    levels *= 255 / (levels.max() or 1)
    return Image.fromarray(levels.round().astype(np.uint8))
