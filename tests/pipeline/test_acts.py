"""A lead's word on masks, and what follows from it."""

from random import Random

import pytest
from django.contrib.auth.models import User
from django.db import transaction

from annotation.errors import InputError
from pipeline import amodal
from pipeline.dashboard.progress import progress
from pipeline.models import Answer
from pipeline.oversight import acts
from pipeline.quality.revocation import preview, revoke
from pipeline.tasks import catch_up
from pipeline.vocabulary.categories import merge
from tests.pipeline.cast import APPROVE, LEFT, REJECT, RIGHT, Cast, Person, square
from tests.pipeline.chaos import any_ruling


@pytest.fixture
def lead(db):
    return User.objects.create(username="lead")


def drawer_of(crowd):
    member = Answer.objects.filter(question__stage="segment").latest("id").member
    return next(person for person in crowd.people if person.member == member)


def reject_every_round(crowd):
    while crowd.work("spot", "mark", "segment").masks("pending").exists():
        for person in crowd.people:
            if task := person.task("verify"):
                person.submit(task, REJECT)


def test_a_rejected_object_is_not_redrawn_and_its_gold_is_retired(lead):
    crowd = Cast(scenes=[{"dog": [LEFT, RIGHT]}]).work()
    acts.make_gold(crowd.project, lead, [crowd.pair().sheet.image_id])
    catch_up(crowd.project)
    assert crowd.project.gold.filter(state="active").exists()
    acts.reject(crowd.project, lead, [crowd.instances()[0].id], "A fox")
    assert (crowd.pair().exhaustive, crowd.question("recall").state) == (None, "open")
    assert not crowd.project.gold.filter(state="active").exists()
    assert not crowd.project.questions.filter(stage="segment", state="open").exists()
    assert crowd.masks().count() == 1
    act = crowd.project.acts.latest("id")
    assert (act.lead, act.act, act.what, act.why) == (lead, "rejected", "dog in 0.png", "A fox")
    crowd.check()


def test_a_failed_object_gets_a_full_set_of_rounds_again(lead):
    crowd = Cast(people=6, segment_rounds=2)
    reject_every_round(crowd)
    assert crowd.instances().get().status == "failed"
    acts.requeue(crowd.project, lead, [crowd.instances().get().id])
    reject_every_round(crowd)
    assert crowd.masks("rejected").count() == 4
    acts.requeue(crowd.project, lead, [crowd.instances().get().id])
    crowd.work().check()
    assert (crowd.masks().get().round, crowd.pair().exhaustive) == (5, True)


def test_a_vote_that_comes_after_the_leads_word_is_kept_but_not_counted(lead):
    crowd = Cast().work("spot", "mark", "segment")
    judge = crowd.others(drawer_of(crowd))[0]
    task = judge.task("verify")
    acts.accept(crowd.project, lead, [crowd.masks("pending").get().id])
    judge.submit(task, APPROVE)
    assert not Answer.objects.get(assignment=task.assignment).counted
    crowd.work().check()
    assert crowd.pair().exhaustive


def test_the_leads_word_outlasts_a_revocation(lead):
    crowd = Cast().work()
    mask, drawer = crowd.masks().get(), drawer_of(crowd)
    acts.accept(crowd.project, lead, [mask.id])
    assert preview(drawer.member).accepted_masks_withdrawn == 0
    revoke(drawer.member)
    crowd.people[crowd.people.index(drawer)] = Person(crowd.project)
    crowd.work().check()
    assert crowd.masks().get() == mask


@pytest.mark.parametrize("name", ["dog", "puppy"])
def test_a_merge_keeps_the_leads_outline(lead, name):
    crowd = Cast(scenes=[{"dog": [LEFT], "puppy": [LEFT]}]).work()
    mask = acts.correct(crowd.project, lead, crowd.pair(name).instances.get().id, [[square(LEFT, 11)]])
    merge(crowd.project, crowd.category("puppy"), crowd.category("dog"))
    crowd.check()
    assert crowd.masks().get() == mask


@pytest.mark.parametrize(("half", "exhaustive"), [(11, True), (5, None)])
def test_only_a_large_correction_reopens_recall(lead, half, exhaustive):
    crowd = Cast().work()
    acts.correct(crowd.project, lead, crowd.instances().get().id, [[square(LEFT, half)]])
    assert (crowd.masks().get().area, crowd.pair().exhaustive) == (4 * half**2, exhaustive)
    crowd.check()


def test_a_scenes_regions_can_be_corrected_rejected_and_sent_back(lead):
    crowd = Cast(workflow="amodal", scenes=[{"cup": [LEFT], "jug": [RIGHT]}]).work()
    mask = acts.correct(crowd.project, lead, crowd.instances().get(depth=2).id, [[square(RIGHT, 20)]])
    assert (mask.kind, mask.area, mask.instance.depth) == ("amodal", 1600, 2)
    acts.reject(crowd.project, lead, [crowd.instances().get(depth=1).id])
    assert list(crowd.instances().values_list("pair__category__name", "depth")) == [("jug", 1)]
    acts.requeue(crowd.project, lead, [crowd.instances().get().id])
    assert not crowd.masks().exists()
    crowd.check()
    crowd.work().check()
    assert crowd.project.sheets.get().layered


def test_an_act_applies_to_all_or_to_none(lead):
    crowd, other = Cast().work(), Cast().work()
    for ids in ([crowd.instances().get().id, other.instances().get().id], [], range(acts.MOST + 1)):
        with pytest.raises(InputError):
            acts.reject(crowd.project, lead, ids)
    assert (crowd.masks().count(), other.masks().count(), crowd.project.acts.count()) == (1, 1, 0)


@pytest.mark.parametrize("kind", ["lvis", "salient", "amodal", "completed"])
def test_finished_work_finishes_again_after_any_rulings(db, kind):
    crowd = Cast(workflow=kind.replace("completed", "lvis"), scenes=[{"dog": [LEFT], "cat": [RIGHT]}]).work()
    if kind == "completed":
        amodal.send_on(crowd.project)
        crowd.work()
    for seed in range(3):
        with transaction.atomic():
            random = Random(seed)
            for _ in range(4):
                any_ruling(crowd, random)
            crowd.check()
            crowd.work().check()
            assert progress(crowd.project).done
            transaction.set_rollback(True)
