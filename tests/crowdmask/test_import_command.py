import signal
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest
from PIL import Image

from benchmarks.harness import services
from pipeline.importing.batches import BATCH_OBJECTS
from tests.pipeline.cast import HEIGHT, WIDTH
from tests.pipeline.test_importing import coco, thing

IMAGES = 4


@pytest.mark.parametrize("use", ["accepted", "drafts"])
def test_an_import_that_is_killed_and_then_run_twice_at_once_leaves_every_mask_once(crowdmask, tmp_path, use):
    (tmp_path / "photos").mkdir()
    for id in range(IMAGES):
        Image.new("RGB", (WIDTH, HEIGHT), (id, 0, 0)).save(tmp_path / f"photos/{id}.png")
    file = coco(tmp_path, *[[thing()] * BATCH_OBJECTS] * IMAGES)
    crowdmask.run("create", "birds")
    command = [
        *services.CROWDMASK,
        "add-annotations",
        "birds",
        file,
        "--as",
        use,
        "--images",
        tmp_path / "photos",
    ]

    def begin():
        return subprocess.Popen(command, env=crowdmask.environment, stdout=subprocess.DEVNULL)

    def counts():
        tables = ", ".join(f"(SELECT count(*) FROM annotation_{t})" for t in ("sheet", "instance", "mask"))
        with closing(sqlite3.connect(crowdmask.home / "crowdmask.sqlite3")) as database:
            return database.execute(f"SELECT {tables}").fetchone()

    killed = begin()
    while not counts()[2] and killed.poll() is None:
        time.sleep(0.005)
    killed.kill()
    assert killed.wait() == -signal.SIGKILL
    sheets, instances, masks = counts()
    assert 0 < sheets < IMAGES and instances == masks == sheets * BATCH_OBJECTS

    assert [each.wait() for each in [begin(), begin()]] == [0, 0]
    assert counts() == (IMAGES, IMAGES * BATCH_OBJECTS, IMAGES * BATCH_OBJECTS)
