import io
import json
import subprocess
import sys

import hotcoco
import pillow_heif
import pytest
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from annotation.errors import InputError
from annotation.export import export, folder, snapshot
from annotation.export.lvis import frequency
from annotation.formats import read_instances
from annotation.geometry import rle_of
from annotation.images import add_images, sources_in
from annotation.layering import store_scenes
from annotation.models import Instance, Mask, Negative, Replica, Sheet
from annotation.scenes import Region
from annotation.vocabulary import Term, add_vocabulary, categories_for
from tests.annotation.samples import (
    DATA,
    RED,
    encoded,
    exif,
    halves,
    is_near,
    needs_data,
    outline,
    pair_on,
    plain,
    source,
    square,
)

pillow_heif.register_heif_opener()
instance_formats = pytest.mark.parametrize("format", ["lvis", "coco"])


@pytest.fixture
def out(tmp_path):
    return tmp_path / "exports" / "out"


@pytest.fixture
def sheet(dataset):
    add_vocabulary(dataset, [Term("cat"), Term("dog"), Term("fox")])
    return finished(dataset, source("first.png", plain(0)))[0]


def finished(dataset, *sources):
    add_images(dataset, sources)
    Sheet.objects.update(status="finished", searched_through=dataset.categories.count())
    return list(Sheet.objects.order_by("id"))


def exported(dataset, format, out, **options):
    export(dataset, format, out, **options)
    return json.loads((out / "annotations.json").read_bytes())


def own_ap(format, out):
    path = str(out / "annotations.json")
    truth = COCO(path)
    results = [
        {
            "image_id": each["image_id"],
            "category_id": each["category_id"],
            "score": 1.0,
            "segmentation": truth.annToRLE(each),
        }
        for each in truth.anns.values()
        if not each.get("iscrowd")
    ]
    if format == "coco":
        scoring = COCOeval(truth, truth.loadRes(results), "segm")
    else:
        lvis = hotcoco.COCO(path)
        scoring = hotcoco.COCOeval(lvis, lvis.load_res(results), "segm", lvis_style=True)
    scoring.evaluate()
    scoring.accumulate()
    scoring.summarize()
    return scoring.stats[0]


@instance_formats
def test_holes_pieces_and_rle_decode_to_their_pixels(dataset, sheet, out, format):
    cat = pair_on(sheet, "cat", exhaustive=True)
    holed = outline(cat, [[square(0, 0, 20), square(5, 5, 10)]])
    outline(cat, [[square(22, 0, 5)], [square(30, 10, 5)]])
    outline(pair_on(sheet, "fox", exhaustive=True), segmentation=rle_of(holed.segmentation, 40, 40))
    export(dataset, format, out)

    file = COCO(out / "annotations.json")
    assert {number: file.annToMask(each).sum() for number, each in file.anns.items()} == {
        1: 300,
        2: 50,
        3: 300,
    }
    assert (file.anns[2]["area"], file.anns[2]["bbox"]) == (50, [22, 0, 13, 15])
    assert isinstance(file.anns[3]["segmentation"], list if format == "lvis" else dict)
    assert file.anns[3].get("iscrowd") == (None if format == "lvis" else 0)
    assert own_ap(format, out) == pytest.approx(1)


@instance_formats
def test_only_accepted_visible_masks_of_the_exported_replica_go_out(dataset, sheet, out, format):
    cat = pair_on(sheet, "cat", exhaustive=True)
    for status in Mask.Status:
        outline(cat, status=status)
    outline(cat, kind="amodal")
    blind = Replica.objects.create(dataset=dataset, name="blind")
    outline(pair_on(Sheet.objects.create(replica=blind, image=sheet.image, shuffle=0), "dog"))
    file = exported(dataset, format, out)
    assert (len(file["images"]), len(file["annotations"])) == (1, 1)


def test_lvis_says_what_is_absent_and_what_is_partly_outlined(dataset, sheet, out):
    second = finished(dataset, source("second.png", plain(1)))[1]
    outline(pair_on(sheet, "cat", exhaustive=True))
    outline(pair_on(sheet, "dog"))
    Negative.objects.create(sheet=sheet, category=dataset.categories.get(name="fox"))
    outline(pair_on(second, "cat", exhaustive=True))
    outline(pair_on(second, "cat"), crowd=True)
    outline(pair_on(second, "dog", exhaustive=False), crowd=True)
    pair_on(second, "fox", exhaustive=False, status="confirmed")

    assert export(dataset, "lvis", out)["crowd_regions_left_out"] == 2
    file = json.loads((out / "annotations.json").read_bytes())
    claims = [(image["neg_category_ids"], image["not_exhaustive_category_ids"]) for image in file["images"]]
    assert claims == [([3], [2]), ([], [1, 2, 3])]
    assert file["images"][0]["coco_url"] == "http://images.cocodataset.org/images/first.png"
    assert [(each["image_count"], each["instance_count"]) for each in file["categories"]] == [
        (2, 2),
        (1, 1),
        (0, 0),
    ]
    assert [frequency(images) for images in (0, 10, 11, 100, 101)] == list("rrccf")


def pile(sheet, other_object=None):
    pair = pair_on(sheet, "cat", exhaustive=False)
    outline(pair, crowd=True)
    if other_object:
        Instance.objects.create(pair=pair, x=1, y=1, status=other_object)


def added_later(sheet, known=None):
    add_vocabulary(sheet.image.dataset, [Term("owl")])
    if known == "absent":
        Negative.objects.create(sheet=sheet, category=sheet.image.dataset.categories.get(name="owl"))
    elif known == "outlined":
        outline(pair_on(sheet, "owl", exhaustive=True))
    elif known == "merged":
        categories = sheet.image.dataset.categories
        categories.filter(name="owl").update(merged_into=categories.get(name="cat"))


def scene(sheet, known=None):
    seen = known and outline(pair_on(sheet, known, exhaustive=True))
    added_later(sheet)
    store_scenes(
        sheet.image.dataset,
        {sheet: [Region("cat", False, [square(0, 0, 20)], instance_id=seen and seen.instance_id)]},
    )


@pytest.mark.parametrize(
    ("arrange", "reason"),
    [
        (lambda sheet: None, None),
        (lambda sheet: pair_on(sheet, "cat", status="refuted"), None),
        (pile, None),
        (lambda sheet: pile(sheet, "dropped"), None),
        (lambda sheet: added_later(sheet, "absent"), None),
        (lambda sheet: added_later(sheet, "outlined"), None),
        (lambda sheet: added_later(sheet, "merged"), None),
        (added_later, "added later"),
        (scene, None),
        (lambda sheet: scene(sheet, "cat"), "added later"),
        (lambda sheet: Sheet.objects.update(status="outlining"), "not finished"),
        (lambda sheet: pair_on(sheet, "cat", status="spotted"), "no mask"),
        (lambda sheet: pair_on(sheet, "cat", status="sampled_out"), "no mask"),
        (lambda sheet: outline(pair_on(sheet, "cat", exhaustive=False)), "no mask"),
        (lambda sheet: pile(sheet, "failed"), "no mask"),
        (lambda sheet: pile(sheet, "pending"), "no mask"),
    ],
)
def test_coco_holds_only_images_whose_background_is_known(dataset, sheet, out, arrange, reason):
    arrange(sheet)
    manifest = export(dataset, "coco", out)
    left_out = int(reason is not None)
    assert (manifest["images"], manifest["photos"], manifest["images_left_out"]) == (
        1 - left_out,
        1 - left_out,
        left_out,
    )
    assert [reason in why for why in manifest["incomplete_images"]] == [True] * left_out
    assert len(exported(dataset, "coco", out, partial=True)["images"]) == 1


def test_a_coco_crowd_is_rle(dataset, sheet, out):
    pile(sheet)
    [crowd] = exported(dataset, "coco", out)["annotations"]
    assert (crowd["iscrowd"], crowd["segmentation"]) == (1, rle_of([square(2, 2, 10)], 40, 40))


def test_a_merged_category_keeps_its_id_and_claims_nothing(dataset, sheet, out):
    cat, dog, _ = dataset.categories.order_by("number")
    Negative.objects.create(sheet=sheet, category=cat)
    dataset.categories.filter(pk=cat.pk).update(merged_into=dog)
    assert export(dataset, "lvis", out)["merged_categories"] == [{"id": 1, "into": 2}]
    file = json.loads((out / "annotations.json").read_bytes())
    assert [category["id"] for category in file["categories"]] == [1, 2, 3]
    assert file["images"][0]["neg_category_ids"] == []


@instance_formats
def test_every_image_gets_a_file_of_its_own(dataset, out, format):
    names = ["a/1.png", "b/1.png", "café 1.png", "图.png", "A.PNG", "a.png", "no suffix", "图" * 200 + ".png"]
    finished(dataset, *(source(name, plain(shade)) for shade, name in enumerate(names)))
    images = exported(dataset, format, out)["images"]
    assert [image.get("added_as", image["file_name"]) for image in images] == names
    assert len({image["file_name"].lower() for image in images}) == len(names)
    for shade, image in enumerate(images):
        assert (out / "images" / image["file_name"]).read_bytes() == plain(shade)


@pytest.mark.parametrize(
    ("name", "format", "tags", "file_name", "size"),
    [
        ("a.JPG", "JPEG", exif(6), "a.JPG", (20, 40)),
        ("a.jpg", "JPEG", exif(located=True), "a.jpg", (40, 20)),
        ("a.heic", "HEIF", exif(6), "a.jpg", (20, 40)),
        ("a.tif", "TIFF", exif(6), "a.png", (20, 40)),
    ],
    ids=["turned", "located", "HEIC", "TIFF"],
)
def test_photos_fit_their_masks_in_any_reader_and_give_no_location(
    dataset, out, name, format, tags, file_name, size
):
    finished(dataset, source(name, encoded(halves(), format, exif=tags)))
    [image] = exported(dataset, "coco", out)["images"]
    picture = Image.open(io.BytesIO((out / "images" / file_name).read_bytes()))
    assert (image["file_name"], (image["width"], image["height"]), picture.size) == (file_name, size, size)
    assert not picture.getexif() and is_near(picture.getpixel((5, 5)), RED)


@instance_formats
def test_an_export_says_where_it_came_from(dataset, out, format):
    dataset.simulated, dataset.smallest_object = True, 12
    dataset.save()
    finished(dataset, source("a.png", plain(1), licence="CC0", credit="NASA"))
    file = exported(dataset, format, out, images=False)
    for about in (file["info"], json.loads((out / "manifest.json").read_bytes())):
        assert (about["dataset"], about["simulated"], about["smallest_object"]) == ("björk", True, 12)
    assert "Simulated" in file["info"]["description"]
    assert (file["images"][0]["license"], file["images"][0]["credit"]) == (1, "NASA")
    assert file["licenses"] == [{"id": 1, "name": "CC0", "url": ""}]
    assert not (out / "images").exists()


@pytest.mark.parametrize("own_file", ["notes.txt", "images/mine.png", "manifest.json"])
def test_a_folder_with_somebody_s_own_file_is_left_alone(dataset, sheet, out, own_file):
    export(dataset, "lvis", out)
    (out / own_file).write_text("{}")
    with pytest.raises(InputError, match="new or empty folder"):
        export(dataset, "lvis", out)
    assert (out / own_file).read_text() == "{}"


def test_a_failed_export_leaves_the_earlier_one_as_it_was(dataset, sheet, out):
    earlier = export(dataset, "lvis", out)
    sheet.image.file.storage.delete(sheet.image.file.name)
    with pytest.raises(InputError, match=r"first\.png is missing"):
        export(dataset, "coco", out)
    assert json.loads((out / "manifest.json").read_bytes()) == earlier
    assert list(out.parent.iterdir()) == [out]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("isolated", "pairs"), [(True, 0), (False, 1)])
def test_later_work_stays_out_of_a_snapshot(dataset, sheet, monkeypatch, isolated, pairs):
    if not isolated:
        monkeypatch.setattr(snapshot, "BEGIN", dict.fromkeys(snapshot.BEGIN, "SELECT 1"))
    with snapshot.take_snapshot(dataset) as moment:
        outline(pair_on(sheet, "cat"))
        assert [len(each.pairs) for each in moment.sheets()] == [pairs]


@pytest.mark.django_db(transaction=True)
def test_work_goes_on_during_an_export(dataset, sheet, out):
    second = finished(dataset, source("second.png", plain(1)))[1]

    def work(done, total):
        if done == 1:
            outline(pair_on(second, "cat"))

    assert export(dataset, "lvis", out, on_progress=work)["annotations"] == 0
    assert export(dataset, "lvis", out)["annotations"] == 1


@needs_data
def test_real_coco_comes_back_and_scores_one_against_itself(dataset, out):
    truth = read_instances(DATA / "coco" / "instances.json")
    add_vocabulary(dataset, truth.categories.values())
    categories = dict(zip(truth.categories, categories_for(dataset, truth.categories.values()), strict=True))
    sheets = {sheet.image.name: sheet for sheet in finished(dataset, *sources_in([DATA / "coco" / "images"]))}
    for each in truth.annotations:
        pair = pair_on(
            sheets[truth.images[each.image_id].file_name], categories[each.category_id].name, exhaustive=True
        )
        outline(pair, segmentation=each.segmentation, area=each.area, bbox=each.bbox, crowd=each.iscrowd)

    for format, masks in (("coco", 852), ("lvis", 843)):
        export(dataset, format, out)
        back = read_instances(out / "annotations.json")
        assert (len(back.images), len(back.annotations), back.bad_records) == (100, masks, [])
        assert own_ap(format, out) == pytest.approx(1)


def test_the_next_export_clears_what_a_killed_one_left_but_spares_one_that_is_running(dataset, sheet, out):
    script = (
        "import pathlib, runpy, sys\n"
        "with runpy.run_path(sys.argv[1])['replacing'](pathlib.Path(sys.argv[2])):\n"
        "    print(flush=True)\n"
        "    input()"
    )
    command = [sys.executable, "-c", script, folder.__file__, out]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        export(dataset, "lvis", out)
        assert len(list(out.parent.iterdir())) == 2
        other.kill()
    export(dataset, "lvis", out)
    assert list(out.parent.iterdir()) == [out]
