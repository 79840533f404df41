import pytest

from annotation.errors import InputError
from annotation.models import Instance, Negative, Pair
from annotation.vocabulary import Term, add_vocabulary
from pipeline.dashboard.progress import progress
from pipeline.gold.sources import promote
from pipeline.models import Answer, Assignment
from pipeline.quality.revocation import revoke
from pipeline.tasks import catch_up
from pipeline.vocabulary import proposals, retiring, survey
from pipeline.vocabulary.categories import merge, order_pass, pass_cost
from pipeline.vocabulary.costs import Cost
from tests.pipeline.cast import LEFT, RIGHT, Cast, Person

pytestmark = pytest.mark.django_db
BOTH = {"dog": [LEFT], "cat": [RIGHT]}


def retire(crowd, name):
    retiring.retire(crowd.project, crowd.project.categories.filter(name=name))


def restore(crowd, name):
    retiring.restore(crowd.project, crowd.category(name))


def statuses(crowd):
    return sorted(crowd.project.sheets.values_list("status", flat=True))


@pytest.mark.parametrize("stage", ["mark", "segment", "verify", "recall"])
def test_a_retired_category_lets_its_image_finish_and_later_resumes(stage):
    stages = ["spot", "mark", "segment", "verify", "recall"]
    crowd = Cast(scenes=[{"cat": [RIGHT]}]).work(*stages[: stages.index(stage)])
    person, task = next((each, task) for each in crowd.people if (task := each.task(stage)))
    retire(crowd, "cat")
    assert statuses(crowd) == ["finished"]
    person.submit(task, crowd.right_answer(task))
    assert not Answer.objects.get(assignment=task.assignment).counted
    assert progress(crowd.work().project).done
    crowd.check()

    restore(crowd, "cat")
    crowd.check()
    crowd.work().check()
    assert (crowd.pair("cat").exhaustive, crowd.masks().count()) == (True, 1)
    assert pass_cost(crowd.project).images == 0


def test_images_spotted_meanwhile_are_unknown_until_a_pass():
    crowd = Cast(scenes=[BOTH]).work()
    retire(crowd, "cat")
    del crowd.ids["cat"]
    crowd.add_images(BOTH, {})
    crowd.work()
    restore(crowd, "cat")
    crowd.add_categories()
    crowd.work()
    assert crowd.negatives() == {("2.png", "dog")}
    assert pass_cost(crowd.project) == Cost(images=2, answers=2, hours=0.03)
    order_pass(crowd.project)
    crowd.work().check()
    assert crowd.negatives() == {("2.png", "dog"), ("2.png", "cat")}
    assert crowd.pairs("cat").filter(exhaustive=True).count() == 2


def test_a_spot_sent_after_retirement_waits_for_the_category():
    crowd = Cast(scenes=[BOTH])
    task = crowd.people[0].task()
    retire(crowd, "cat")
    crowd.people[0].submit(task, crowd.right_answer(task))
    crowd.work().check()
    assert (statuses(crowd), crowd.masks().count()) == (["finished"], 1)
    restore(crowd, "cat")
    assert crowd.work().masks().count() == 2


def test_gold_that_names_a_category_leaves_and_returns_with_it():
    crowd = Cast(scenes=[BOTH]).work()
    promote(crowd.project)
    catch_up(crowd.project)
    active = crowd.project.gold.filter(state="active")
    before = set(active.values_list("pk", flat=True))
    retire(crowd, "cat")
    assert set(active.values_list("question__category__name", flat=True)) == {"dog"}
    restore(crowd, "cat")
    assert set(active.values_list("pk", flat=True)) == before


def test_a_survey_only_spots_and_its_spots_are_carried_on():
    crowd = Cast(scenes=[BOTH] * 3 + [{}] * 2 + [{"dog": [LEFT]}])
    add_vocabulary(crowd.project, [Term(f"noun {number}") for number in range(8800)])
    assert survey.begin(crowd.project, 2).images == 2
    crowd.work().check()
    assert survey.results(crowd.project).searched == crowd.project.questions.count() == 2
    assert survey.begin(crowd.project, 99).images == 4
    crowd.work()
    assert survey.results(crowd.project).found == {"dog": 4, "cat": 3}
    assert statuses(crowd) == ["waiting"] * 6
    assert "choosing the vocabulary" in crowd.people[0].send().idle.message
    with pytest.raises(InputError, match="no category"):
        survey.keep_found(crowd.project, 5)
    assert survey.keep_found(crowd.project, 4) == 8802

    survey.finish(crowd.project)
    crowd.work().check()
    assert progress(crowd.project).done
    assert crowd.masks().count() == 4
    assert crowd.project.questions.filter(stage="spot").count() == 6


def test_a_surveyed_image_survives_a_revocation_and_is_searched_for_later_categories():
    crowd = Cast(scenes=[{"dog": [LEFT], "bird": [RIGHT]}])
    survey.begin(crowd.project, 1)
    crowd.work()
    revoke(crowd.people[0].member)
    crowd.people[0] = Person(crowd.project)
    catch_up(crowd.project)
    crowd.check()
    crowd.work()
    crowd.add_categories("bird")
    survey.finish(crowd.project)
    assert crowd.people[0].task("spot").view.look_for == [crowd.ids["bird"]]
    crowd.work().check()
    assert crowd.masks().count() == 2


def test_an_image_without_a_file_never_reaches_a_worker():
    crowd = Cast("adaptive", scenes=[{"dog": [LEFT]}, {}, {}])
    _, waiting, finished = crowd.project.sheets.order_by("id")
    crowd.project.images.filter(sheets__in=[waiting, finished]).update(file="")
    crowd.project.sheets.filter(id=finished.id).update(status="finished", searched_through=3)
    crowd.work()
    crowd.add_categories("bird")
    assert pass_cost(crowd.project) == Cost(images=1, answers=6, hours=0.03)
    assert order_pass(crowd.project) == 1
    assert not crowd.project.questions.filter(sheet__image__file="").exists()


def test_merging_imported_pairs_asks_nothing_and_keeps_their_flags():
    crowd = Cast("adaptive", scenes=[{}] * 4)
    crowd.project.sheets.update(status="finished", imported="digest")
    ruled_out, unknown, covered, empty = sheets = list(crowd.project.sheets.order_by("id"))
    crowd.project.sheets.filter(id=covered.id).update(searched_through=3)
    dog, puppy = crowd.category("dog"), crowd.category("puppy")
    for sheet in sheets[:3]:
        pair = Pair.objects.create(sheet=sheet, category=puppy, status="confirmed", exhaustive=True, x=1, y=1)
        Instance.objects.create(pair=pair, status="outlined", x=1, y=1)
    for sheet in (ruled_out, empty):
        Negative.objects.create(sheet=sheet, category=dog)
    merge(crowd.project, puppy, dog)
    flags = dict(crowd.pairs("dog").values_list("sheet", "exhaustive"))
    assert flags == {ruled_out.id: True, unknown.id: False, covered.id: True}
    assert not crowd.negatives()
    assert not crowd.project.questions.exists()


def test_proposals_are_grouped_bounded_and_taken_up(monkeypatch):
    crowd = Cast(scenes=[{}, {}])
    first, second = (Assignment.objects.get(id=person.task().assignment) for person in crowd.people)
    for assignment, name in [(first, "Hot dog"), (first, "hot dog"), (second, "hot_dog"), (first, "kitty")]:
        proposals.propose(assignment, name, LEFT)
    snack, kitty = proposals.grouped(crowd.project)
    assert (snack.first.name, snack.times, snack.workers) == ("Hot dog", 2, 2)
    monkeypatch.setattr(proposals, "MOST_PROPOSALS", 2)
    with pytest.raises(InputError, match="limit of 2"):
        proposals.propose(first, "third", LEFT)

    proposals.file_under(kitty.first, crowd.category("cat"))
    proposals.dismiss(snack.first)
    proposals.propose(second, "HOT DOG", RIGHT)
    assert not proposals.grouped(crowd.project)
    assert crowd.category("cat").synonyms == ["kitty"]
    retire(crowd, "puppy")
    proposals.propose(first, "Puppy", LEFT)
    proposals.add(proposals.grouped(crowd.project)[0].first)
    assert not crowd.category("puppy").retired


def test_merging_during_a_survey_opens_no_marking():
    crowd = Cast(scenes=[{"dog": [LEFT], "puppy": [LEFT]}])
    survey.begin(crowd.project, 1)
    merge(crowd.work().project, crowd.category("puppy"), crowd.category("dog"))
    crowd.check()
    assert survey.results(crowd.project).found == {"dog": 1}
    survey.finish(crowd.project)
    assert crowd.work().masks().count() == 1
