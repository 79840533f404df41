"""Tries an input just past each limit, under a cap on memory and CPU time, and prints what was said."""

import io
import json
import os
import resource
import struct
import sys
import zipfile
import zlib
from pathlib import Path
from unittest.mock import patch

MEMORY, CPU_SECONDS = 2**30, 60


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


def tries():
    """By words that the refusal must hold."""
    import numpy as np
    from django.test import RequestFactory
    from rest_framework.parsers import JSONParser
    from rest_framework.request import Request

    from annotation import sources
    from annotation.formats import scanner
    from annotation.formats.opening import open_annotations
    from annotation.formats.vocabularies import read_vocabulary
    from annotation.geometry import make_shape
    from annotation.images.pixels import examine
    from annotation.scoring.files import read_json
    from frontend.api.base import Serializer, valid
    from frontend.api.work import decoded
    from pipeline.assist.messages import AssistRequest
    from pipeline.engine.messages import WorkRequest

    def posted(body):
        return Request(RequestFactory().post("/", body, "application/json"), [JSONParser()])

    def answered(stage, **fields):
        answer = {"assignment": "0" * 32, "answer": {"stage": stage, **fields}}
        decoded(posted({"answers": [answer]}), WorkRequest)

    def unzipped(path):
        return [source.read() for source in sources.in_zip(path, lambda name: True)]

    def imported(path):
        with open_annotations(path) as file:
            return [file.read(image) for image in file.images]

    def long_json():
        with patch.object(scanner, "MAX_CHARACTERS", 2**20):
            scanner.Scanner(io.StringIO(" " * (2**20 + 1))).peek()

    def outlined(points):
        make_shape([[np.ravel(points).tolist()]], 1000, 1000)

    at, listed = {"x": 1, "y": 1}, sources.MAX_ZIP_LIST_BYTES + 1
    zip_end = struct.pack("<4s4H2LH", b"PK\5\6", 0, 0, 1, 1, listed, 0, 0)
    scribble = np.random.default_rng(0).uniform(0, 50, (20_000, 2))
    return {
        "limit of 200 MB": lambda: sources.sources_in([sparse("a.png", 200 * 2**20 + 1)])[0].read(),
        "150 megapixels": lambda: examine(png(15_000, 10_001)),
        "32,000 pixels a side": lambda: examine(png(32_001, 1)),
        "500,000 entries": lambda: unzipped(zip_declaring(1, copies=500_001)),
        "limit of 128 MB": lambda: unzipped(sparse("listed.zip", listed, zip_end)),
        "100 times its own size": lambda: unzipped(zip_declaring(2**30 + 1)),
        "damaged inside the zip": lambda: unzipped(zip_declaring(1, data=bytes(2**24))),
        "its limit of 64 MB": lambda: read_json(zip_declaring(64 * 2**20 + 1), list, "predictions"),
        "limit of 4 GB": lambda: read_json(sparse("a.json", 4 * 2**30 + 1), list, "predictions"),
        "larger than the limit of": long_json,
        "past the limit of 64 MB": lambda: imported(written('{"images": [{"a": "' + "a" * (2**26 + 1))),
        "recursion": lambda: imported(written('{"images": [' + "[" * 100_000)),
        "XML entities": lambda: imported(written('<!DOCTYPE a [<!ENTITY b "c">]><annotations/>')),
        "100,000 categories": lambda: read_vocabulary(
            "\n".join(map("a{}".format, range(100_001))).encode(), "a"
        ),
        "50,000,000 characters": lambda: read_vocabulary(b"a" * 50_000_001, "a.txt"),
        "20,001 points": lambda: outlined(np.zeros((20_001, 2))),
        "5,000 times": lambda: outlined(scribble),
        "1,000,000 pixels": lambda: outlined([(0, 0), (500_000, 0), (0, 1)]),
        "limit of 20 levels": lambda: valid(Serializer, posted("[" * 22 + "]" * 22)),
        "nested deeper": lambda: valid(Serializer, posted("[" * (10 * 2**20))),
        "length <= 48": lambda: decoded(posted({"skips": ["0" * 32] * 49}), WorkRequest),
        "length <= 64": lambda: decoded(posted({"points": [at | {"include": True}] * 65}), AssistRequest),
        "length <= 200": lambda: answered("spot", spots=[{"category": 1, "at": at}] * 201),
        "length <= 300": lambda: answered("box", boxes=[[0, 0, 1, 1]] * 301),
        "length <= 1000": lambda: answered("mark", fits=True, points=[at] * 1001),
    }


def main():
    # Each thread of the numerical libraries would reserve memory.
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "DJANGO_SETTINGS_MODULE": "tests.settings"}
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    import django

    django.setup()
    from rest_framework.exceptions import ParseError

    from annotation.errors import InputError

    attempts = tries()
    os.chdir(sys.argv[1])
    said = dict.fromkeys(attempts, "It was taken.")
    for words, attempt in attempts.items():
        try:
            attempt()
        except (InputError, ParseError) as error:
            said[words] = str(error)
    print(json.dumps(said))


if __name__ == "__main__":
    main()
