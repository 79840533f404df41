import pytest
import yaml

from annotation.errors import InputError
from annotation.export import export
from annotation.geometry import rle_of
from annotation.vocabulary import Term, add_vocabulary
from tests.annotation.samples import encoded, halves, outline, pair_on, plain, source, square
from tests.annotation.test_export import finished

NAMES = ["cat", "no", "1.0", "a: b # c", 'it\'s "so"', "图 🐈", "*x", "null"]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def sheet(dataset):
    add_vocabulary(dataset, map(Term, NAMES))
    return finished(dataset, source("first.png", plain(0)))[0]


def test_a_plain_export_is_ready_to_train_on(dataset, sheet, out):
    finished(dataset, source("empty.png", plain(1)))
    outline(pair_on(sheet, "no", exhaustive=True), [[square(10, 20, 20)]])
    assert export(dataset, "yolo", out)["not_held"] == {}

    settings = yaml.safe_load((out / "data.yaml").read_bytes())
    assert settings["names"] == dict(enumerate(NAMES))
    assert (settings["train"], settings["val"], "path" in settings) == ("images/train", "images/train", False)
    assert (out / "images/train/first.png").read_bytes() == plain(0)
    assert (out / "labels/train/first.txt").read_text() == "1 0.25 0.5 0.75 0.5 0.75 1.0 0.25 1.0\n"
    assert (out / "labels/train/empty.txt").read_text() == ""


def test_a_crowd_region_is_no_cover_and_all_that_is_lost_is_counted(dataset, sheet, out):
    finished(dataset, source("tiny/first.png", encoded(halves((9, 20))), credit="NASA"))
    cats = pair_on(sheet, "cat", exhaustive=True)
    outline(cats, crowd=True)
    outline(cats, segmentation=rle_of([square(0, 0, 5)], 40, 40))
    outline(cats, [[square(0, 0, 5)], [square(10, 10, 5)]])
    [reason] = export(dataset, "yolo", out)["incomplete_images"]
    assert "crowd region" in reason and not (out / "labels/train/first.txt").exists()

    manifest = export(dataset, "yolo", out, partial=True)
    assert manifest["annotations"] == 2
    assert manifest["not_held"] == {
        "RLE masks traced as polygons": 1,
        "crowd regions left out": 1,
        "images renamed, with no record of the name they were added under": 1,
        "images under 10 pixels a side, which ultralytics passes over": 1,
        "images whose licence and credit YOLO’s own files cannot hold": 1,
        "masks whose parts were joined by bridges of no width": 1,
    }


@pytest.mark.parametrize(
    "own_file", ["best.pt", "labels/train/mine.txt", "images/train/mine.png", "images/val"]
)
def test_an_export_that_was_trained_on_is_replaced_unless_it_was_added_to(dataset, sheet, out, own_file):
    export(dataset, "yolo", out)
    (out / "labels/train.cache").touch()
    export(dataset, "yolo", out)
    (out / own_file).touch()
    with pytest.raises(InputError, match="new or empty folder"):
        export(dataset, "yolo", out)
