import base64
import json
from dataclasses import replace
from pathlib import Path

import pytest
from django.apps import apps
from PIL import Image

from annotation.images import add_images, sources_in
from pipeline.amodal import completable
from pipeline.gold.sources import promotable
from pipeline.importing.adding import add_annotations
from pipeline.importing.uses import Use
from pipeline.vocabulary.categories import merge, order_pass
from tests.frontend.samples import script_of
from tests.pipeline.cast import HEIGHT, RIGHT, WIDTH
from tests.pipeline.test_importing import CAT, CATEGORIES, PUPPY, SKY, coco, exhaustive, exported, thing


def photos(folder, *names, size=(WIDTH, HEIGHT)):
    for number, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", size, (number, 99, 99)).save(folder / name)
    return folder


def naming(folder, *names):
    file = coco(folder, *[[thing()]] * len(names))
    content = json.loads(file.read_text()) | {"licenses": [{"id": 3, "name": "CC BY"}]}
    for image, name in zip(content["images"], names, strict=True):
        image |= {"file_name": name, "license": 3}
    file.write_text(json.dumps(content))
    return file


def everything(settings):
    rows = {model: list(model.objects.values()) for model in apps.get_models()}
    return rows, set(Path(settings.MEDIA_ROOT).rglob("*"))


@pytest.mark.parametrize("use", Use)
def test_a_dry_run_changes_nothing_and_says_what_the_import_then_does(cast, tmp_path, settings, use):
    crowd = cast(scenes=[{}])
    folder = photos(tmp_path / "photos", "1.png", "a/2.png", "b/2.png")
    (folder / "4.png").write_text("not a photo")
    contents = [[thing(), thing(SKY["id"], RIGHT)], [thing(), thing(99)], *[[thing()]] * 3]
    file = coco(tmp_path, *contents, categories=[*CATEGORIES, SKY])
    for again in (False, True):
        before = everything(settings)
        foreseen = add_annotations(crowd.project, file, use, folder, dry_run=True)
        assert everything(settings) == before
        assert replace(foreseen, dry_run=False) == add_annotations(crowd.project, file, use, folder)
        assert (foreseen.images_matched, foreseen.images_ambiguous) == (2, 1)
        assert (foreseen.images_without_photo, foreseen.images_missing) == (
            (1, 0) if use == "accepted" else (0, 1)
        )
        assert (foreseen.photos_added, foreseen.categories_created, bool(foreseen.images)) == (not again,) * 3


def test_images_without_photos_are_exported_and_never_shown_until_their_photos_come(cast, tmp_path):
    crowd = cast(scenes=[])
    project, file = crowd.project, naming(tmp_path, "a/1.png", "b/1.png", "2.png")
    added = add_annotations(project, file)
    assert (added.images_without_photo, added.refused) == (3, [])
    assert len(exported(project, "coco", tmp_path)["images"]) == 3
    crowd.add_categories("bird")
    assert (order_pass(project), promotable(project).count(), completable(project).count()) == (0, 0, 0)
    assert crowd.work().project.questions.count() == 0
    project.members.update(role="lead")
    for picture in ("photo", "thumbnail"):
        url = f"/api/projects/{project.pk}/images/{project.images.first().pk}/{picture}/"
        assert script_of(crowd.people[0].user).get(url).status_code == 200

    result = add_images(project, sources_in([photos(tmp_path / "late", "1.png", "all/b/1.png")]))
    assert result.refused == [("1.png", "It could be the photo of a/1.png or b/1.png.")]
    add_images(project, sources_in([photos(tmp_path / "small", "2.png", size=(9, 9))]))
    again = add_annotations(project, file, photos=photos(tmp_path / "more", "x.png", "y.png", "val/2.png"))

    assert (again.already_there, again.photos_added, again.refused) == (3, 1, [])
    attached = project.images.filter(width=WIDTH, licence="CC BY")
    assert {image.name: bool(image.file) for image in attached} == {
        "a/1.png": False,
        "b/1.png": True,
        "2.png": True,
    }
    assert (project.sheets.count(), order_pass(project)) == (4, 2)


def test_a_photo_goes_to_the_record_in_its_own_folder(cast, tmp_path):
    project, file = cast(scenes=[]).project, naming(tmp_path, "a/1.png", "b/1.png")
    added = add_annotations(project, file, Use.DRAFTS, photos(tmp_path / "photos", "b/1.png"))
    assert (added.images, added.refused) == (1, ["image 0: There is no photo named a/1.png."])
    assert project.images.get().licence == "CC BY"


def test_a_merge_asks_nothing_about_imported_work(cast, tmp_path):
    crowd = cast(scenes=[{}, {}])
    add_annotations(crowd.project, coco(tmp_path, [thing(), thing(PUPPY, RIGHT)], [thing(PUPPY), thing(CAT)]))
    merge(crowd.project, crowd.category("puppy"), crowd.category("dog"))
    assert crowd.work().project.questions.count() == 0
    assert list(exhaustive(crowd).values()) == [True] * 3


@pytest.mark.parametrize("use", Use)
def test_a_photo_that_labelme_embeds_does_not_double_the_projects_own(cast, tmp_path, use):
    project = cast().project
    with project.images.get().file.open() as file:
        Image.open(file).convert("RGB").save(tmp_path / "copy", "JPEG")
    embedded = base64.b64encode((tmp_path / "copy").read_bytes()).decode()
    shape = {"label": "dog", "shape_type": "polygon", "points": [[10, 10], [60, 10], [60, 60], [10, 60]]}
    page = {"imagePath": "0.png", "imageData": embedded, "imageWidth": WIDTH, "imageHeight": HEIGHT}
    (tmp_path / "0.json").write_text(json.dumps(page | {"shapes": [shape]}))
    added = add_annotations(project, tmp_path / "0.json", use)
    assert (added.format, added.images, added.refused, project.images.count()) == ("labelme", 1, [], 1)


def test_a_labelme_area_to_ignore_is_never_exported_as_background(cast, tmp_path):
    project = cast(scenes=[{}, {}]).project
    (tmp_path / "set").mkdir()
    for number, labels in enumerate([["dog", "__ignore__"], ["dog", "cat", "puppy", "_background_"]]):
        shapes = [{"label": label, "points": [[10, 10], [60, 10], [60, 60]]} for label in labels]
        page = {"imagePath": f"{number}.png", "shapes": shapes}
        (tmp_path / f"set/{number}.json").write_text(json.dumps(page))
    assert add_annotations(project, tmp_path / "set").masks == 4

    assert [image["file_name"] for image in exported(project, "coco", tmp_path)["images"]] == ["1.png"]
    lvis = exported(project, "lvis", tmp_path)
    ignoring, whole = lvis["images"]
    assert (len(lvis["annotations"]), whole["not_exhaustive_category_ids"]) == (4, [])
    assert (len(ignoring["not_exhaustive_category_ids"]), ignoring["neg_category_ids"]) == (1, [])


def labelled(folder, colour):
    """A labelme file that embeds its photo as a JPEG, with the original in a folder beside it."""
    (folder / "photos").mkdir(parents=True)
    photo = Image.new("RGB", (WIDTH, HEIGHT), colour)
    photo.save(folder / "photos" / "1.png")
    photo.save(folder / "copy", "JPEG")
    page = {"imagePath": "1.png", "imageData": base64.b64encode((folder / "copy").read_bytes()).decode()}
    shape = {"label": "dog", "points": [[10, 10], [60, 10], [60, 60]]}
    (folder / "1.json").write_text(json.dumps(page | {"shapes": [shape]}))
    return folder / "1.json"


def test_labelme_masks_stay_off_another_photo_of_the_same_name(cast, tmp_path):
    project = cast().project
    add_images(project, sources_in([photos(tmp_path / "other", "1.png")]))
    file = labelled(tmp_path / "batch", "white")
    assert add_annotations(project, file).photos_added == 1
    assert not project.sheets.get(image__name="1.png").pairs.exists()
    assert add_annotations(project, file).already_there == 1


def test_labelme_imported_again_with_its_original_photos_is_not_doubled(cast, tmp_path):
    project, file = cast().project, labelled(tmp_path, "white")
    add_annotations(project, file)
    again = add_annotations(project, file, photos=tmp_path / "photos")
    assert (again.photos_added, again.images, again.already_there) == (0, 0, 1)


def test_a_merge_keeps_the_commoner_frequency_and_asks_nothing_about_a_bare_flag(cast, tmp_path):
    crowd = cast()
    image = {"id": 1, "file_name": "far.jpg", "width": WIDTH, "height": HEIGHT, "neg_category_ids": []}
    content = {
        "images": [image | {"not_exhaustive_category_ids": [2]}],
        "categories": [
            {"id": 1, "name": "pug", "frequency": "r"},
            {"id": 2, "name": "hound", "frequency": "f"},
        ],
        "annotations": [thing(1) | {"id": 1, "image_id": 1}],
    }
    (tmp_path / "lvis.json").write_text(json.dumps(content))
    add_annotations(crowd.project, tmp_path / "lvis.json")
    merge(crowd.project, crowd.category("hound"), crowd.category("pug"))
    sheet = crowd.project.sheets.get(image__name="far.jpg")
    assert (sheet.status, sheet.questions.count(), sheet.pairs.get().exhaustive) == ("finished", 0, False)
    assert crowd.project.categories.get(name="pug").frequency == "f"
