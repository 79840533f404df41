from django.utils import timezone

from pipeline import sampling
from pipeline.background import jobs
from pipeline.projects import configure
from pipeline.vocabulary.categories import order_pass
from tests.pipeline.cast import LEFT

ONE_DOG = [{"dog": [LEFT]}, *[{}] * 11]


def test_negatives_stop_at_the_target_and_follow_the_seed(cast):
    crowds = [cast("solo", scenes=ONE_DOG, negative_target=4) for _ in range(4)]
    for seed, crowd in zip([0, 0, 1, 2], crowds, strict=True):
        crowd.project.seed = seed
        crowd.project.save()
    drawn = [crowd.work().negatives() for crowd in crowds]

    assert [len(each) for each in drawn] == [4] * 4
    assert drawn[0] == drawn[1]
    assert drawn[0] != drawn[2] or drawn[0] != drawn[3]


def test_negatives_can_cover_every_candidate(cast):
    crowd = cast("solo", scenes=ONE_DOG, negative_target=2).work()
    configure(crowd.project, thresholds={"negative_all": True})
    assert len(crowd.work().negatives()) == 11


def test_images_added_to_a_finished_project_flow_through_and_top_up_negatives(cast):
    crowd = cast("team").work()
    assert crowd.people[0].idle() == "done"
    crowd.add_images({"dog": [LEFT]}, {})

    assert crowd.work().masks().count() == 2
    assert crowd.negatives() == {("2.png", "dog")}


def test_images_added_to_a_running_project_top_up_negatives_to_the_target(cast):
    crowd = cast("solo", scenes=ONE_DOG[:2], negative_target=3).work("spot", "mark", "negative")
    assert not crowd.masks().exists()
    crowd.add_images(*[{}] * 4)

    assert crowd.work().masks().count() == 1
    assert len(crowd.negatives()) == 3


def test_the_positive_cap_leaves_pairs_unknown_and_never_negative(cast):
    crowd = cast("solo", scenes=[{"dog": [LEFT]}] * 24, positive_cap=6).work()

    assert 3 <= crowd.masks().count() <= 6
    assert crowd.pairs().filter(status="sampled_out").count() == 24 - crowd.masks().count()
    assert crowd.negatives() == set()


def test_a_later_category_is_unknown_on_earlier_images_until_a_pass(cast):
    crowd = cast("solo", scenes=[{"bird": [LEFT]}, {}]).work()
    crowd.add_categories("bird")
    crowd.add_images({"bird": [LEFT]})
    assert crowd.work().negatives() == set()

    assert order_pass(crowd.project) == 2
    assert crowd.people[0].task().view.look_for == [crowd.ids["bird"]]
    assert crowd.work().masks().count() == 2
    assert crowd.negatives() == {("1.png", "bird")}


def test_a_spot_withdraws_a_negative_at_once(cast):
    crowd = cast("paper", scenes=[{"dog": [LEFT]}, {}]).work()
    assert crowd.negatives() == {("1.png", "dog")}
    crowd.add_categories("bird")
    order_pass(crowd.project)

    for _ in crowd.scenes:
        crowd.people[0].answers("spot", crowd.spots(dog=LEFT))
    assert crowd.negatives() == set()


def test_a_large_project_puts_off_recounting_while_there_is_work_but_not_at_the_end(cast, monkeypatch):
    monkeypatch.setattr(sampling, "MANY_IMAGES", 1)
    crowd = cast("solo", scenes=ONE_DOG[:4], negative_target=2)
    project = crowd.project
    project.sheets.filter(id=project.sheets.latest("id").id).update(status="finished")
    for _ in range(2):
        sampling.top_up_soon(project)
        jobs.run_due(project)
    assert [job.run_after > timezone.now() for job in project.jobs.filter(kind="sample")] == [True]

    assert len(crowd.work().negatives()) == 2
    assert crowd.people[0].idle() == "done"
