"""What releases rest on: splits from one snapshot, and categories that keep their places."""

import json

import pytest
import yaml

from annotation.export import FORMATS, SPLITS, export, write_annotations
from annotation.export.snapshot import take_snapshot
from annotation.layering import store_scenes
from annotation.models import Fingerprint, Negative, Sheet
from annotation.vocabulary import Term, add_vocabulary
from tests.annotation.samples import outline, pair_on, plain, source
from tests.annotation.test_export import exported, finished
from tests.annotation.test_scenes import CUP, PLATE, WALL


@pytest.fixture(autouse=True)
def vocabulary(dataset):
    add_vocabulary(dataset, [Term("cup"), Term("plate"), Term("wall", stuff=True)])


def sheets_in(dataset, *splits):
    return finished(dataset, *(source(f"{split} {n}.png", plain(n)) for n, split in enumerate(splits)))


def write(moment, format, folder):
    return write_annotations(
        moment, format, folder, {"release": 1}, split_of=lambda sheet: sheet.image.name.split()[0]
    )


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.*")}


@pytest.mark.parametrize("format", FORMATS)
def test_one_snapshot_gives_the_same_splits_every_time(dataset, tmp_path, format):
    store_scenes(
        dataset, {sheet: [CUP, PLATE, WALL] for sheet in sheets_in(dataset, "train", "val", "train")}
    )
    with take_snapshot(dataset) as moment:
        first, second = (write(moment, format, tmp_path / name) for name in "ab")
    files = contents(tmp_path / "a")
    assert (first, files) == (second, contents(tmp_path / "b"))
    counts = [(each["images"], each["annotations"]) for each in first.manifest["splits"].values()]
    assert (counts, first.manifest["annotations"]) == ([(2, 6), (1, 3), (0, 0)], 9)
    if format == "yolo":
        settings = yaml.safe_load(files["data.yaml"])
        assert [settings.get(split) for split in SPLITS] == ["images/train", "images/val", None]
        assert first.photos[1].path == "images/val/val 1.png" and "labels/val/val 1.txt" in files
    else:
        splits = [json.loads(files[f"{split}.json"]) for split in SPLITS]
        assert [[image["id"] for image in each["images"]] for each in splits] == [[1, 3], [2], []]
        assert {each["image_id"] for each in splits[1]["annotations"]} == {2}
        assert first.photos[1].path == f"images/{splits[1]['images'][0]['file_name']}"


def test_frequency_is_the_imported_one_or_else_the_training_split_s(dataset, tmp_path):
    for sheet in sheets_in(dataset, *["train"] * 11, *["val"] * 11):
        outline(pair_on(sheet, "cup" if "train" in sheet.image.name else "plate"))
    dataset.categories.filter(name="wall").update(frequency="f")
    with take_snapshot(dataset) as moment:
        write(moment, "lvis", tmp_path)
    for split in SPLITS:
        categories = json.loads((tmp_path / f"{split}.json").read_bytes())["categories"]
        assert [each["frequency"] for each in categories] == ["c", "r", "f"]
    assert exported(dataset, "lvis", tmp_path / "out")["categories"][2]["frequency"] == "f"


def test_rows_carry_what_keeps_near_duplicates_together(dataset):
    first, second = (sheet.image for sheet in sheets_in(dataset, "train", "val"))
    Fingerprint.objects.update_or_create(image=second, defaults={"group": first.pk})
    with take_snapshot(dataset) as moment:
        rows = [(sheet.image.sha256, sheet.image.group) for sheet in moment.sheets()]
    assert rows == [(first.sha256, None), (second.sha256, first.pk)]


def test_a_retired_category_keeps_its_place_claims_nothing_and_holds_no_image_back(dataset, tmp_path):
    first, second = sheets_in(dataset, "train", "train")
    outline(pair_on(first, "cup", exhaustive=False))
    outline(pair_on(first, "plate", exhaustive=True))
    Negative.objects.create(sheet=second, category=dataset.categories.get(name="cup"))
    Sheet.objects.update(searched_through=2)
    dataset.categories.exclude(name="plate").update(retired=True)

    manifest = export(dataset, "yolo", tmp_path / "out")
    assert (manifest["images"], manifest["retired_categories"]) == (2, [1, 3])
    assert manifest["not_held"] == {
        f"{what} left out, as their category is retired": 1
        for what in ("exhaustive flags", "masks", "negatives")
    }
    assert (tmp_path / "out/labels/train/train 0.txt").read_text().startswith("1 ")
    file = exported(dataset, "lvis", tmp_path / "out")
    assert [each["id"] for each in file["categories"]] == [1, 2, 3]
    assert [each["category_id"] for each in file["annotations"]] == [2]
    assert not any(each["neg_category_ids"] + each["not_exhaustive_category_ids"] for each in file["images"])


def test_a_scene_closes_ranks_over_a_retired_region(dataset, tmp_path):
    store_scenes(dataset, {sheet: [CUP, PLATE, WALL] for sheet in sheets_in(dataset, "train")})
    [before] = exported(dataset, "cocoa", tmp_path / "out")["annotations"]
    dataset.categories.filter(name="cup").update(retired=True)
    [after] = exported(dataset, "cocoa", tmp_path / "out")["annotations"]
    assert after["regions"] == [each | {"order": each["order"] - 1} for each in before["regions"][1:]]
