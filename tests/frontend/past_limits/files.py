"""Files past a limit, by words that the refusal must hold."""

import gzip
import io
import json
import struct
import zipfile
import zlib
from pathlib import Path
from unittest.mock import patch

from PIL import Image

from annotation import sources
from annotation.errors import InputError
from annotation.formats import cvat, scanner
from annotation.formats.opening import open_annotations
from annotation.formats.salient import read_salient
from annotation.formats.terms import Term, tidied
from annotation.formats.vocabularies import read_vocabulary
from annotation.images.pixels import examine
from annotation.scoring import files, masks
from crowdmask.backup.archive import LARGEST_ENTRY, inflate
from pipeline.gold.files import add_file
from pipeline.models import Project


def sparse(name, size, tail=b""):
    with Path(name).open("wb") as file:
        file.truncate(size)
        file.seek(size)
        file.write(tail)
    return Path(name)


def written(text):
    Path("file.json").write_text(text)
    return Path("file.json")


def zip_declaring(size, *, copies=1, name="a.json", data=b"0"):
    with zipfile.ZipFile("file.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(name, data)
        archive.filelist[0].file_size = size
        archive.filelist *= copies
    return Path("file.zip")


def png(width, height):
    def chunk(content):
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + zlib.compress(b"\0"))


def photos_and_zips():
    def unzipped(path):
        return [source.read() for source in sources.in_zip(path, lambda name: True)]

    def speckled():
        Path("masks").mkdir()
        Image.frombytes("L", (2002, 1), b"\xff\0" * 1001).save("masks/a.png")
        read_salient(Path("masks"), Path("masks"))

    listed = sources.MAX_ZIP_LIST_BYTES + 1
    zip_end = struct.pack("<4s4H2LH", b"PK\5\6", 0, 0, 1, 1, listed, 0, 0)
    return {
        "limit of 200 MB": lambda: sources.sources_in([sparse("a.png", 200 * 2**20 + 1)])[0].read(),
        "150 megapixels": lambda: examine(png(15_000, 10_001)),
        "32,000 pixels a side": lambda: examine(png(32_001, 1)),
        "500,000 entries": lambda: unzipped(zip_declaring(1, copies=500_001)),
        "limit of 128 MB": lambda: unzipped(sparse("listed.zip", listed, zip_end)),
        "100 times its own size": lambda: unzipped(zip_declaring(2**30 + 1)),
        "damaged inside the zip": lambda: unzipped(zip_declaring(1, data=bytes(2**24))),
        "1,000 separate parts": speckled,
        "inflates to over 128 MB": lambda: inflate(
            io.BytesIO(gzip.compress(bytes(LARGEST_ENTRY // 64)) * 1024)
        ),
    }


def annotation_files():
    def imported(path):
        with open_annotations(path) as file:
            for image in file.images.values():
                file.read(image)
            if file.bad_records:
                raise InputError(str(file.bad_records[0]))

    def coco(images=1, **annotation):
        listed = [{"id": id, "file_name": f"{id}.png", "width": 9, "height": 9} for id in range(images)]
        annotations = [{"id": 1, "image_id": 0, "category_id": 1, **annotation}]
        document = {"images": listed, "categories": [{"id": 1, "name": "a"}], "annotations": annotations}
        return written(json.dumps(document))

    def panoptic():
        with zipfile.ZipFile("panoptic.zip", "w") as archive:
            archive.write(coco(file_name="0.png", segments_info=[{}] * 1001))
            archive.writestr("file/0.png", png(9, 9))
        imported(Path("panoptic.zip"))

    def xml(shapes):
        imported(
            written(f'<annotations><image name="a.png" width="9" height="9">{shapes}</image></annotations>')
        )

    def long_xml():
        with patch.object(cvat, "MAX_CHARACTERS", 2**20):
            xml(" " * 2**20)

    def long_json():
        with patch.object(scanner, "MAX_CHARACTERS", 2**20):
            scanner.Scanner(io.StringIO(" " * (2**20 + 1))).peek()

    def much_gold():
        add_file(Project(workflow="lvis"), coco(5001, segmentation=[[0, 0, 5, 0, 0, 5]]))

    return {
        "its limit of 64 MB": lambda: files.read_json(zip_declaring(64 * 2**20 + 1), list, "predictions"),
        "limit of 4 GB": lambda: files.read_json(sparse("a.json", 4 * 2**30 + 1), list, "predictions"),
        "far outside the image": lambda: masks.checked([[0, 0, 91, 0, 0, 1]], files.Image(1, 9, 9)),
        "has more than the limit of 20,000 points": lambda: masks.checked(
            [[0] * 40_002], files.Image(1, 9, 9)
        ),
        "larger than the limit of": long_json,
        "past the limit of 64 MB": lambda: imported(written('{"images": [{"a": "' + "a" * (2**26 + 1))),
        "recursion": lambda: imported(written('{"images": [' + "[" * 100_000)),
        "It has 20,001 points": lambda: imported(coco(segmentation=[[n % 9 for n in range(40_002)]])),
        "1,000 regions": lambda: imported(coco(regions=[{}] * 1001)),
        "1,000 segments": panoptic,
        "5,000 images for gold": much_gold,
        "XML entities": lambda: imported(written('<!DOCTYPE a [<!ENTITY b "c">]><annotations/>')),
        "It is larger than the limit of": long_xml,
        "XML is past the limit of 64 MB": lambda: xml('<box label="' + "a" * (2**26 + 2**20)),
        "500,000 elements": lambda: xml("<a>" * 500_001),
        "20,000 shapes": lambda: xml('<box label="a"/>' * 20_001),
        "far larger than the image": lambda: xml('<mask label="a" rle="0,1e12" width="1e6" height="1e6"/>'),
    }


def vocabularies():
    names = [f"a{number}" for number in range(100_001)]
    return {
        "100,000 categories": lambda: read_vocabulary("\n".join(names).encode(), "a"),
        "50,000,000 characters": lambda: read_vocabulary(b"a" * 50_000_001, "a.txt"),
        "limit of 200 characters": lambda: tidied(Term("a" * 201)),
        "limit of 2,000 characters": lambda: tidied(Term("a", definition="a" * 2001)),
        "100 synonyms": lambda: tidied(Term("a", synonyms=names[:101])),
    }
