import json
import math

import numpy as np
import pytest
from PIL import Image

from annotation.errors import InputError
from annotation.export import FORMATS, export
from annotation.formats import scanner
from annotation.geometry import rle_of, to_shapely
from annotation.models import Mask, Pair
from crowdmask.cli.projects import EXPORTED
from pipeline.background import jobs
from pipeline.dashboard.progress import progress
from pipeline.importing import batches
from pipeline.importing.adding import add_annotations
from pipeline.vocabulary.categories import merge, order_pass
from tests.frontend.samples import script_of, zipped
from tests.pipeline.cast import HEIGHT, LEFT, MIDDLE, RIGHT, WIDTH, square

DOG, CAT, PUPPY = 0, 1, 7
CATEGORIES = [{"id": DOG, "name": "Dog"}, {"id": CAT, "name": "cat"}, {"id": PUPPY, "name": "puppy"}]
SKY = {"id": 9, "name": "sky", "isthing": 0}


def images(count, **fields):
    return [
        {"id": id, "file_name": f"{id}.png", "width": WIDTH, "height": HEIGHT, **fields}
        for id in range(count)
    ]


def thing(category=DOG, at=LEFT, **fields):
    return {"category_id": category, "segmentation": [square(at)], **fields}


def coco(folder, *contents, categories=CATEGORIES, **image_fields):
    """One image for each list of annotations."""
    placed = [{"image_id": id, **each} for id, content in enumerate(contents) for each in content]
    file = {
        "annotations": [{"id": id, **each} for id, each in enumerate(placed)],
        "images": images(len(contents), **image_fields),
        "categories": categories,
    }
    (folder / "file.json").write_text(json.dumps(file, indent=1))
    return folder / "file.json"


def panoptic(folder, ids, *segments):
    (folder / "masks").mkdir(exist_ok=True)
    bands = [(ids >> shift).astype(np.uint8) for shift in (0, 8, 16)]
    Image.fromarray(np.dstack(bands)).save(folder / "masks/0.png")
    listed = [{"id": id, "category_id": category, "area": 1, **more} for id, category, more in segments]
    annotations = [{"image_id": 0, "file_name": "0.png", "segments_info": listed}]
    file = {"images": images(1), "annotations": annotations, "categories": [*CATEGORIES, SKY]}
    (folder / "masks.json").write_text(json.dumps(file))
    return folder / "masks.json"


def stripes():
    ids = np.zeros((HEIGHT, WIDTH), np.uint32)
    ids[:10], ids[10:30], ids[30:60] = 0xFFFFFF, 300, 70_000
    return ids


def exported(project, format, folder):
    export(project, format, folder / "out", images=False)
    return json.loads((folder / "out/annotations.json").read_text())


def exhaustive(crowd):
    return {(pair.sheet.image.name, pair.category.name): pair.exhaustive for pair in crowd.pairs()}


def test_an_import_is_finished_work_and_leaves_workers_nothing_to_do(cast, tmp_path):
    crowd = cast(scenes=[{}, {}])
    pile = thing(CAT, segmentation=rle_of([square(RIGHT)], WIDTH, HEIGHT), iscrowd=1)
    added = add_annotations(crowd.project, coco(tmp_path, [thing(area=7), thing(at=MIDDLE), pile], []))

    assert (added.format, added.images, added.masks, added.refused) == ("COCO", 2, 3, [])
    assert crowd.work().project.questions.count() == 0
    assert progress(crowd.project).done
    assert exhaustive(crowd) == {("0.png", "dog"): True, ("0.png", "cat"): False}
    for mask in crowd.masks():
        left, top, right, bottom = to_shapely(mask.segmentation).bounds
        assert left < mask.instance.x < right and top < mask.instance.y < bottom
    back = exported(crowd.project, "coco", tmp_path)
    assert len(back["images"]) == 2
    assert [(each["segmentation"], each["area"], each["iscrowd"]) for each in back["annotations"]] == [
        ([square(LEFT)], 7, 0),
        ([square(MIDDLE)], 400, 0),
        (pile["segmentation"], 400, 1),
    ]


def test_a_bad_record_costs_its_pair_the_exhaustive_flag_and_a_stray_vertex_is_clipped(cast, tmp_path):
    crowd = cast(scenes=[{}, {}, {}])
    broken = thing(segmentation=[[0, 0, 5, 5, math.nan, 0]])
    stray = thing(CAT, segmentation=[[-10, 0, 10, 0, 10, 20]])
    added = add_annotations(
        crowd.project, coco(tmp_path, [thing(), broken, stray], [broken], [thing(), thing(99)])
    )

    assert [cause.partition(":")[0] for cause in added.refused] == [f"annotation {id}" for id in (1, 3, 5)]
    assert exhaustive(crowd) == {("0.png", "dog"): False, ("0.png", "cat"): True, ("2.png", "dog"): False}
    assert crowd.masks().get(instance__pair__category__name="cat").area == 150
    assert crowd.project.sheets.get(image__name="1.png").status == "waiting"
    assert exported(crowd.project, "coco", tmp_path)["images"] == []


def test_work_and_earlier_imports_are_never_overwritten_or_doubled(cast, tmp_path):
    crowd = cast("solo", scenes=[{"dog": [LEFT]}]).work()
    crowd.add_images({}, {})
    add_annotations(crowd.project, coco(tmp_path, [thing(CAT)], [thing()], [thing()]))
    before = list(crowd.masks().values())

    again = add_annotations(crowd.project, coco(tmp_path, [thing(CAT)], [thing()], [thing(at=RIGHT)]))

    assert (again.images, again.already_there, len(before)) == (0, 1, 3)
    assert "0.png has been started by workers" in again.refused[0]
    assert "2.png already has other imported annotations" in again.refused[1]
    assert list(crowd.masks().values()) == before


def test_a_killed_import_leaves_whole_images_and_is_finished_by_running_it_again(cast, tmp_path, monkeypatch):
    crowd = cast(scenes=[])
    (tmp_path / "photos").mkdir()
    for id in range(3):
        Image.new("RGB", (WIDTH, HEIGHT), (id, 0, 0)).save(tmp_path / f"photos/{id}.png")
    file = coco(tmp_path, *[[thing(), thing(CAT, RIGHT)]] * 3)
    store = batches.store

    def die_in_the_second_batch(*arguments, **options):
        store(*arguments, **options)
        if crowd.masks().count() > 2:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(batches, "BATCH_IMAGES", 1)
        patch.setattr(batches, "store", die_in_the_second_batch)
        add_annotations(crowd.project, file, photos=tmp_path / "photos")
    assert (crowd.masks().count(), crowd.people[0].task()) == (2, None)

    added = add_annotations(crowd.project, file, photos=tmp_path / "photos")
    assert (added.images, added.already_there, crowd.masks().count()) == (2, 1, 6)


def test_categories_that_the_file_lacks_stay_unknown_until_a_pass(cast, tmp_path):
    crowd = cast("solo", scenes=[{"dog": [LEFT], "puppy": [RIGHT]}])
    add_annotations(crowd.project, coco(tmp_path, [thing()], categories=CATEGORIES[:2]))
    assert exported(crowd.project, "coco", tmp_path)["images"] == []

    assert order_pass(crowd.project) == 1
    crowd.work()
    assert [each["category_id"] for each in exported(crowd.project, "coco", tmp_path)["annotations"]] == [
        1,
        3,
    ]


def test_a_merged_category_is_exhaustive_only_if_the_file_has_every_part(cast, tmp_path):
    crowd = cast()
    merge(crowd.project, crowd.category("puppy"), crowd.category("dog"))
    add_annotations(crowd.project, coco(tmp_path, [thing(PUPPY), thing(CAT)], categories=CATEGORIES[1:]))
    assert exhaustive(crowd) == {("0.png", "dog"): False, ("0.png", "cat"): True}


def test_panoptic_segments_become_objects_measured_from_their_pixels(cast, tmp_path):
    crowd = cast()
    segments = (0xFFFFFF, 9, {}), (300, DOG, {}), (70_000, CAT, {"iscrowd": 1}), (5, PUPPY, {})
    added = add_annotations(crowd.project, panoptic(tmp_path, stripes(), *segments))

    [refused] = added.refused
    assert refused.startswith("segment 5 of image 0: No pixel")
    assert list(crowd.masks().values_list("instance__pair__category__stuff", "crowd", "area", "bbox")) == [
        (True, False, 2000, [0, 0, WIDTH, 10]),
        (False, False, 4000, [0, 10, WIDTH, 20]),
        (False, True, 6000, [0, 30, WIDTH, 30]),
    ]


def test_panoptic_masks_that_do_not_fit_are_reported(cast, tmp_path):
    crowd = cast()
    small = add_annotations(crowd.project, panoptic(tmp_path, stripes()[:50], (300, DOG, {})))
    assert "200 by 50 pixels" in small.refused[0] and not small.images

    file = panoptic(tmp_path, stripes(), (300, DOG, {}))
    assert "8,000 pixels whose ids" in add_annotations(crowd.project, file).refused[0]
    assert exhaustive(crowd) == {("0.png", "dog"): False}

    with pytest.raises(InputError, match="folder named “moved”"):
        add_annotations(crowd.project, file.rename(tmp_path / "moved.json"))


def test_an_uploaded_zip_brings_masks_and_photos_of_the_same_names(cast, tmp_path, settings):
    settings.MEDIA_ROOT = tmp_path / "files"
    crowd = cast(scenes=[])
    crowd.project.members.update(role="lead")
    file = panoptic(tmp_path, stripes(), (0xFFFFFF, 9, {}), (300, DOG, {}), (70_000, DOG, {}))
    Image.new("RGB", (WIDTH, HEIGHT)).save(tmp_path / "photo.png")
    files = {
        "set/masks.json": file.read_bytes(),
        "set/masks/0.png": (tmp_path / "masks/0.png").read_bytes(),
        "set/images/0.png": (tmp_path / "photo.png").read_bytes(),
        "set/manifest.json": "{}",
        "__MACOSX/set/._masks.json": "",
    }
    (tmp_path / "set.zip").write_bytes(zipped(files))

    with (tmp_path / "set.zip").open("rb") as upload:
        url = f"/api/projects/{crowd.project.pk}/annotations/"
        sent = script_of(crowd.people[0].user).post(url, {"file": upload}, format="multipart")
    jobs.run_due()

    result = crowd.project.jobs.get(id=sent.json()["id"]).result
    assert [result[key] for key in ("format", "images", "masks", "refused")] == ["COCO panoptic", 1, 3, []]
    assert not list((tmp_path / "files/uploads").iterdir())


def test_a_scene_that_lost_a_region_goes_in_without_being_called_exhaustive(cast, tmp_path):
    crowd = cast(workflow="amodal")
    outside = [number + 300 for number in square(LEFT)]
    regions = [{"name": "cup ", "segmentation": square(LEFT)}, {"name": "far", "segmentation": outside}]
    (tmp_path / "one.json").write_text(json.dumps({"image_id": 4, "url": "a/0.png", "regions": regions}))

    added = add_annotations(crowd.project, tmp_path / "one.json")

    assert (added.masks, exhaustive(crowd)) == (1, {("0.png", "cup"): False})
    assert "Region 2" in added.refused[0]
    assert crowd.people[0].task() is None


@pytest.mark.parametrize("chunk", [1, 7])
def test_a_file_reads_the_same_however_it_is_cut_into_pieces(cast, tmp_path, monkeypatch, chunk):
    monkeypatch.setattr(scanner, "CHUNK", chunk)
    crowd = cast()
    file = coco(tmp_path, [thing(), thing(CAT)])
    text = '{"version": 1.5e-10,' + file.read_text()[1:]
    file.write_text(text[:-30])
    with pytest.raises(InputError, match=f"line {text[:-30].count(chr(10)) + 1}"):
        add_annotations(crowd.project, file)
    file.write_text(text, encoding="utf-16")
    assert add_annotations(crowd.project, file).masks == 2


def test_files_that_would_finish_images_wrongly_are_refused_whole(cast, tmp_path):
    with pytest.raises(InputError, match="has no annotations"):
        add_annotations(cast().project, coco(tmp_path, []))
    with pytest.raises(InputError, match="salient project has one category"):
        add_annotations(cast(workflow="salient").project, coco(tmp_path, [thing()]))
    assert not Pair.objects.exists() and not Mask.objects.exists()


def test_the_export_command_knows_every_format():
    assert list(EXPORTED) == list(FORMATS)
