import contextlib
import io
import struct
import threading
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pillow_heif
import pytest
from django.db import IntegrityError, connection
from PIL import Image, ImageCms, ImageOps

from annotation import sources
from annotation.errors import InputError
from annotation.images import AddedImages, add_images, adding, detail, pixels, rendition, sources_in
from annotation.models import Dataset, Sheet
from tests.annotation.samples import BLUE, RED, encoded, exif, halves, is_near, plain, source

pillow_heif.register_heif_opener()


def shown(dataset, data):
    """What a worker sees of a file, whose original must be kept as it was."""
    assert add_images(dataset, [source("photo.JPG", data)]) == AddedImages(added=1)
    image = dataset.images.get()
    with image.file.open() as original:
        assert original.read() == data
    file, content_type = rendition(image)
    with file:
        picture = Image.open(io.BytesIO(file.read()))
    assert (picture.get_format_mimetype(), picture.mode) == (content_type, "RGB")
    assert picture.size == (image.width, image.height)
    return picture


def zipped(path, files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def names(dataset):
    return sorted(dataset.images.values_list("name", flat=True))


@pytest.mark.parametrize(
    ("format", "mode"),
    [(format, "RGB") for format in ("JPEG", "PNG", "GIF", "WEBP", "TIFF", "BMP", "HEIF", "AVIF")]
    + [("JPEG", "CMYK"), ("TIFF", "CMYK"), ("PNG", "RGBA")],
)
def test_every_format_opens_at_its_size_in_its_colours(dataset, format, mode):
    picture = shown(dataset, encoded(halves().convert(mode), format))
    assert picture.size == (40, 20)
    assert is_near(picture.getpixel((5, 10)), RED) and is_near(picture.getpixel((35, 10)), BLUE)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_a_turned_photo_is_upright_with_no_metadata(dataset, format):
    picture = shown(dataset, encoded(halves(), format, exif=exif(6, located=True), comment=b"private"))
    assert picture.size == (20, 40)
    assert is_near(picture.getpixel((10, 5)), RED) and is_near(picture.getpixel((10, 35)), BLUE)
    assert not picture.getexif() and not {"comment", "xmp", "icc_profile"} & set(picture.info)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_turns_as_viewers_turn_it(dataset, orientation):
    data = encoded(Image.frombytes("RGB", (3, 2), bytes(range(18))), exif=exif(orientation))
    assert shown(dataset, data).tobytes() == ImageOps.exif_transpose(Image.open(io.BytesIO(data))).tobytes()


def test_a_twelve_bit_ramp_is_visible(dataset):
    ramp = np.tile(np.linspace(0, 4095, 256).astype(np.uint16), (4, 1))
    assert np.asarray(shown(dataset, encoded(Image.fromarray(ramp))))[0, :, 0].tolist() == list(range(256))


def test_transparency_is_shown_on_white(dataset):
    palette = halves().quantize(2)
    picture = shown(dataset, encoded(palette, transparency=palette.getpixel((35, 10))))
    assert (picture.getpixel((5, 10)), picture.getpixel((35, 10))) == (RED, (255, 255, 255))


def test_a_colour_profile_is_applied(dataset):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red_for_blue = srgb.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")
    assert is_near(shown(dataset, encoded(halves(), icc_profile=red_for_blue)).getpixel((5, 10)), BLUE)


@pytest.mark.parametrize("format", ["JPEG", "PNG"])
def test_broken_metadata_does_not_cost_the_photo(dataset, format):
    data = encoded(halves(), format, icc_profile=b"nonsense", exif=b"Exif\0\0nonsense")
    assert is_near(shown(dataset, data).getpixel((5, 10)), RED)


def test_bad_files_are_refused_by_name_and_the_rest_added(dataset):
    noisy = encoded(Image.effect_noise((200, 200), 50), "JPEG")
    header = b"IHDR" + struct.pack(">II", 20_000, 16_000) + plain(0)[24:29]
    vast = plain(0)[:12] + header + struct.pack(">I", zlib.crc32(header)) + plain(0)[33:]
    files = {
        "a.jpg": noisy,
        "half.jpg": noisy[: len(noisy) // 2],
        "vast.png": vast,
        "x.cr3": b"?",
        "b.png": plain(1),
    }
    result = add_images(dataset, [source(*file) for file in files.items()])
    assert names(dataset) == ["a.jpg", "b.png"]
    reasons = dict(result.refused)
    assert "only part" in reasons["half.jpg"] and "150 megapixels" in reasons["vast.png"]
    assert "not a JPEG" in reasons["x.cr3"]


def test_a_folder_added_twice_doubles_nothing(dataset, tmp_path):
    files = ["a/1.png", "b/1.png", "café 1.png", "Thumbs.db", ".DS_Store", ".cache/2.png", "labels.json"]
    for shade, name in enumerate(files):
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_bytes(plain(shade))
    (tmp_path / "in" / "a" / "loop").symlink_to(tmp_path / "in")
    assert add_images(dataset, sources_in([tmp_path / "in"])) == AddedImages(added=3)
    assert add_images(dataset, sources_in([tmp_path / "in"])) == AddedImages(already_there=3)
    assert names(dataset) == files[:3]
    assert Sheet.objects.filter(replica__exported=True).count() == 3
    with pytest.raises(InputError, match="no file or folder"):
        sources_in([tmp_path / "typo"])


def test_different_photos_of_one_name_are_both_kept(dataset):
    files = [source("1.png", plain(shade)) for shade in (1, 2, 2)]
    assert add_images(dataset, files) == AddedImages(added=2, already_there=1)
    assert add_images(dataset, [source("1.png", plain(3))]).added == 1
    assert len(set(names(dataset))) == 3


def test_a_photo_has_the_same_place_in_the_shuffle_of_any_dataset(dataset):
    for each in (dataset, Dataset.objects.create(name="other")):
        add_images(each, [source("1.png", plain(1)), source("2.png", plain(2))])
    shuffles = list(Sheet.objects.order_by("id").values_list("shuffle", flat=True))
    assert (
        shuffles[:2] == shuffles[2:]
        and shuffles[0] != shuffles[1]
        and 0 <= min(shuffles) <= max(shuffles) < 1
    )


def test_a_mac_s_zip_gives_its_photos_and_no_path_escapes(dataset, tmp_path):
    files = {
        "t/XYZ.png": plain(1),
        "__MACOSX/t/._XYZ.png": b"?",
        "t/.DS_Store": b"?",
        "from windows\\": b"",
        "../../out.png": plain(2),
    }
    path = zipped(tmp_path / "trip.ZIP", files)
    path.write_bytes(path.read_bytes().replace(b"XYZ", "图".encode()))
    assert add_images(dataset, sources_in([path])) == AddedImages(added=2)
    assert names(dataset) == ["out.png", "t/图.png"]


def test_unsafe_zips_are_refused_by_name(dataset, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "INFLATION_ALLOWANCE", 10_000)
    monkeypatch.setattr(sources, "MAX_FILE_BYTES", 1_000)
    (tmp_path / "cut.zip").write_bytes(b"PK\3\4")
    zipped(tmp_path / "bomb.zip", {"a.png": bytes(1_000_000)})
    zipped(tmp_path / "lzma.zip", {"b.png": plain(1)}, zipfile.ZIP_LZMA)
    zipped(tmp_path / "large.zip", {"c.png": bytes(2_000)})
    reasons = dict(add_images(dataset, sources_in([tmp_path])).refused)
    assert "only part" in reasons["cut.zip"] and "100 times" in reasons["bomb.zip"]
    assert "Deflate" in reasons["b.png"] and "limit" in reasons["c.png"]


def test_a_killed_run_can_be_repeated(dataset, settings):
    files = [source(f"{shade}.png", plain(shade)) for shade in range(3)]

    def kill(done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        add_images(dataset, files, kill)
    next(path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()).write_bytes(b"half")

    assert add_images(dataset, files) == AddedImages(added=3)
    stored = [Path(image.file.path).read_bytes() for image in dataset.images.order_by("id")]
    assert stored == [plain(shade) for shade in range(3)]


def test_a_rendition_is_made_once_and_again_if_lost(dataset, django_assert_num_queries):
    shown(dataset, plain(1))
    image = dataset.images.get()
    with django_assert_num_queries(0):
        rendition(image)[0].close()
    Path(image.rendition_file.path).unlink()
    with rendition(image)[0] as file:
        assert Image.open(file).size == (40, 40)


def race(dataset, monkeypatch):
    """Add one photo from two threads, each pausing for the other between its check and its insert."""
    meeting, bulk_create = threading.Barrier(2), adding.Image.objects.bulk_create

    def paused(images):
        with contextlib.suppress(threading.BrokenBarrierError):
            meeting.wait(timeout=1)
        return bulk_create(images)

    def add(_):
        with contextlib.closing(connection):
            return add_images(dataset, [source("1.png", plain(1))]).added

    monkeypatch.setattr(adding.Image.objects, "bulk_create", paused)
    with ThreadPoolExecutor(2) as pool:
        return sorted(pool.map(add, range(2)))


@pytest.mark.django_db(transaction=True)
def test_two_at_once_add_a_photo_once(dataset, monkeypatch):
    assert race(dataset, monkeypatch) == [0, 1]


@pytest.mark.django_db(transaction=True)
def test_the_race_is_lost_without_the_lock(dataset, monkeypatch):
    monkeypatch.setattr(adding, "lock_dataset", lambda dataset_id: None)
    # On SQLite the transaction itself is the lock.
    monkeypatch.setattr(adding, "transaction", SimpleNamespace(atomic=contextlib.nullcontext))
    with pytest.raises(IntegrityError):
        race(dataset, monkeypatch)


def seen(image, **asked):
    file, content_type = detail(image, **asked)
    picture = Image.open(file)
    assert picture.get_format_mimetype() == content_type
    return picture


def test_pieces_of_a_lossless_photo_are_exact_and_it_is_decoded_once(dataset, monkeypatch, settings):
    noise = Image.fromarray(np.random.default_rng(1).integers(0, 256, (900, 1601, 3), dtype=np.uint8))
    add_images(dataset, [source("noise.png", encoded(noise, "PNG"))])
    image, decodes, upright = dataset.images.get(), [], pixels.upright
    monkeypatch.setattr(pixels, "upright", lambda *given: decodes.append(1) or upright(*given))
    for x, y, width, height in [(700, 701, 130, 99), (1600, 899, 1, 1), (0, 0, 1601, 900)]:
        piece = seen(image, size=2400, crop=(x, y, width, height))
        assert piece.tobytes() == noise.crop((x, y, x + width, y + height)).tobytes()
    assert len(decodes) == 1

    for tile in (settings.MEDIA_ROOT / "tiles").rglob("1601-*"):
        tile.write_bytes(tile.read_bytes()[:100])
    assert seen(image, size=2400, crop=(0, 0, 1601, 900)).tobytes() == noise.tobytes()


@pytest.mark.parametrize(("format", "orientation"), [("JPEG", 1), ("JPEG", 3), ("JPEG", 6), ("TIFF", 8)])
def test_copies_and_pieces_line_up_with_the_upright_photo(dataset, format, orientation):
    whole = shown(dataset, encoded(halves((3203, 1001)), format, exif=exif(orientation)))
    image = dataset.images.get()
    for crop in (None, (101, 99, whole.width - 101, whole.height - 99)):
        expected = whole.crop((*crop[:2], *whole.size)) if crop else whole.copy()
        picture = seen(image, size=400, crop=crop)
        assert max(picture.size) == 400
        expected = expected.resize(picture.size).convert("L")
        assert np.abs(np.array(picture.convert("L"), int) - np.array(expected)).max() < 16


@pytest.mark.parametrize(
    ("size", "crop"), [(401, None), (400, (0, 0, 0, 5)), (400, (-1, 0, 5, 5)), (400, (0, 16, 5, 5))]
)
def test_an_odd_size_or_a_crop_outside_the_photo_is_refused(dataset, size, crop):
    add_images(dataset, [source("photo.png", encoded(halves(), "PNG"))])
    with pytest.raises(InputError, match="crop must" if crop else "size must"):
        detail(dataset.images.get(), size=size, crop=crop)
