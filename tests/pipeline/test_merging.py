import pytest

from annotation.errors import InputError
from annotation.models import Negative
from annotation.vocabulary import edit_category
from pipeline.categories import merge
from tests.pipeline.cast import LEFT, RIGHT, outline


def merge_puppy_into_dog(crowd):
    merge(crowd.project, crowd.category("puppy"), crowd.category("dog"))


def test_an_image_stays_negative_only_if_it_was_for_both(cast):
    crowd = cast("solo", scenes=[{"dog": [LEFT]}, {"puppy": [LEFT]}, {}, {}]).work()
    Negative.objects.filter(sheet__image__name="3.png", category__name="puppy").delete()

    merge_puppy_into_dog(crowd)

    assert crowd.negatives() == {("2.png", "dog")}
    assert crowd.work().negatives() == {("2.png", "dog"), ("3.png", "dog")}


def test_an_image_stays_exhaustive_only_if_each_was_exhaustive_or_negative(cast):
    scenes = [{"dog": [LEFT], "puppy": [RIGHT]}, {"puppy": [LEFT]}, {"dog": [LEFT]}]
    crowd = cast("solo", scenes=scenes).work()
    Negative.objects.filter(sheet__image__name="2.png").delete()

    merge_puppy_into_dog(crowd)

    assert [(pair.category.name, pair.exhaustive) for pair in crowd.pairs()] == [
        ("dog", True),
        ("dog", True),
        ("dog", None),
    ]
    assert crowd.masks().count() == 4
    assert crowd.work().pairs().last().exhaustive


def test_an_object_outlined_under_both_names_is_kept_once(cast):
    crowd = cast("team", scenes=[{"dog": [LEFT], "puppy": [LEFT, RIGHT]}]).work()
    merge_puppy_into_dog(crowd)
    assert (crowd.masks().count(), crowd.masks("duplicate").count()) == (2, 1)


def test_work_on_an_open_task_survives_a_merge_and_a_rename(cast):
    crowd = cast("solo", people=2, scenes=[{"puppy": [LEFT]}]).work("spot", "mark")
    drawer, spotter = crowd.people
    drawing = drawer.task()
    crowd.add_images({})
    spotting = spotter.task()

    merge_puppy_into_dog(crowd)
    edit_category(crowd.category("dog"), name="hound")
    drawer.submit(drawing, outline(LEFT))
    spotter.submit(spotting, crowd.spots(puppy=RIGHT))

    assert [pair.category.name for pair in crowd.pairs()] == ["hound", "hound"]
    assert crowd.masks().count() == 1
    assert "puppy" in crowd.category("hound").synonyms


def test_a_category_cannot_be_merged_twice_or_into_itself(cast):
    crowd = cast("solo")
    merge_puppy_into_dog(crowd)
    for source, target in [("puppy", "cat"), ("cat", "puppy"), ("cat", "cat")]:
        with pytest.raises(InputError):
            merge(crowd.project, crowd.category(source), crowd.category(target))
