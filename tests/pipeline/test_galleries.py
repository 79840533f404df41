import random

from django.utils import timezone

from annotation.vocabulary import edit_category
from pipeline.engine.messages import Submission
from pipeline.gold.sources import promote
from pipeline.tasks import catch_up
from tests.pipeline.cast import LEFT, MIDDLE, RIGHT, Person
from tests.pipeline.gold import add_gold, gold_of

SCENES = [{"dog": [LEFT, RIGHT], "cat": [MIDDLE]}] * 6


def galleries(crowd, person, size):
    while tasks := person.send(want=size, stage="verify", gallery=True).tasks:
        yield tasks
        person.send(answers=[Submission(task.assignment, crowd.right_answer(task)) for task in tasks], want=0)


def test_a_gallery_is_of_one_category_and_slow_tasks_never_come_by_the_dozen(cast):
    crowd = cast("team", scenes=SCENES).work("spot", "mark")
    assert len(crowd.people[0].send(want=12, gallery=True).tasks) == 2
    crowd.work("segment")

    given = [[task.category.name for task in tasks] for tasks in galleries(crowd, Person(crowd.project), 12)]
    assert sorted(given) == [["cat"] * 6, ["dog"] * 12]


def test_gold_joins_galleries_of_its_category_or_else_comes_as_its_own(cast, tmp_path):
    for with_gold in ("dog", "puppy"):
        random.seed(0)
        crowd = cast("team", scenes=SCENES, training=0, qualifying=0, gold_share=0.3).work(
            "spot", "mark", "segment"
        )
        add_gold(crowd, tmp_path)
        crowd.project.gold.exclude(question__category__name=with_gold).update(state="retired")

        given = list(galleries(crowd, Person(crowd.project), 8))

        assert all(len({task.category.id for task in tasks}) == 1 for tasks in given)
        kinds = [{bool(gold_of(task)) for task in tasks} for tasks in given]
        assert ({True, False} if with_gold == "dog" else {True}) in kinds
        assert crowd.masks().count() == 18


def test_only_a_lease_in_use_is_extended(cast):
    crowd = cast("team", scenes=SCENES[:1]).work("spot", "mark")
    person = crowd.people[0]
    opened, _fetched_ahead = person.send(want=2).tasks
    person.member.assignments.update(expires_at=timezone.now())

    person.send(want=2, renew=[opened.assignment])
    catch_up(crowd.project)
    assert person.member.assignments.get(state="leased").id == opened.assignment


def test_examples_and_notes_stand_beside_a_definition_but_never_come_from_gold(cast, client):
    crowd = cast("team", scenes=SCENES[:4]).work()
    edit_category(crowd.category("dog"), notes="Include the collar.")
    crowd.add_images({"dog": [LEFT]})
    assert crowd.work("spot").people[0].task().category.notes == "Include the collar."
    client.force_login(crowd.people[0].user)
    url = f"/api/projects/{crowd.project.pk}/categories/{crowd.ids['dog']}/examples/"

    examples = client.get(url).json()
    assert [example["box"][2:] for example in examples] == [[36, 36]] * 3
    assert client.get(examples[0]["url"])["Content-Type"].startswith("image/")

    promote(crowd.project)
    catch_up(crowd.project)
    assert client.get(url).json() == []
    assert client.get(examples[0]["url"]).status_code == 404


def test_a_task_that_is_given_back_goes_to_others_at_once(cast):
    crowd = cast("team", scenes=[{"dog": [LEFT, RIGHT]}]).work("spot", "mark")
    leaving, staying = crowd.people
    _, ahead = leaving.send(want=2).tasks
    leaving.send(give_back=[ahead.assignment], want=0)
    assert staying.task().view == ahead.view
