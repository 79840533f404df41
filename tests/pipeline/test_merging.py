import pytest

from annotation.errors import InputError
from annotation.models import Negative
from annotation.vocabulary import edit_category
from pipeline.stages.mark import MarkAnswer
from pipeline.stages.negative import NegativeAnswer
from pipeline.vocabulary.categories import merge, unsearched_images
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


def test_denying_the_narrower_category_does_not_count_against_the_merged_one(cast):
    crowd = cast("solo", scenes=[{"puppy": [LEFT]}]).work("spot")
    [person] = crowd.people
    task = person.task()
    merge_puppy_into_dog(crowd)

    person.submit(task, MarkAnswer(fits=False))
    assert person.task("mark").category.name == "dog"


def test_what_was_refuted_under_the_narrower_name_is_marked_again(cast):
    crowd = cast("solo", scenes=[{"puppy": [LEFT]}]).work("spot")
    crowd.people[0].answers("mark", MarkAnswer(fits=False))
    merge_puppy_into_dog(crowd)
    assert crowd.pair().status == "marking"


def test_runs_that_named_an_object_differently_agree_after_a_merge(cast):
    crowd = cast("paper")
    for number, person in enumerate(crowd.people):
        person.answers("spot", crowd.spots(dog=LEFT) if number < 3 else crowd.spots(puppy=LEFT))
    merge_puppy_into_dog(crowd)
    assert crowd.work().masks().count() == 1


def test_present_under_either_name_keeps_an_image_out_of_the_negatives(cast):
    crowd = cast("paper", scenes=[{"puppy": [LEFT]}, {}]).work("spot", "mark", "segment", "verify", "recall")
    crowd.people[0].answers("negative", NegativeAnswer(present=True))
    merge_puppy_into_dog(crowd)
    assert crowd.work().negatives() == set()


def test_merging_in_a_later_category_leaves_earlier_images_unsearched(cast):
    crowd = cast("solo", scenes=[{}]).work()
    crowd.add_categories("wolf")
    merge(crowd.project, crowd.category("wolf"), crowd.category("dog"))
    assert unsearched_images(crowd.project) == 1
