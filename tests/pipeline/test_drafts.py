import json

import pytest

from annotation.errors import InputError
from annotation.models import Mask
from pipeline.amodal import redraw
from pipeline.dashboard.progress import progress
from pipeline.importing.adding import add_annotations
from pipeline.importing.uses import Use
from pipeline.quality.revocation import revoke
from pipeline.rules import RULE_SETS
from pipeline.stages.drawn import Note, SceneAnswer
from pipeline.stages.review import ReviewAnswer
from pipeline.stages.segment import SegmentAnswer, WrongCategory
from pipeline.tasks import catch_up
from pipeline.vocabulary.categories import merge
from pipeline.vocabulary.retiring import restore, retire
from tests.pipeline.cast import APPROVE, LEFT, MIDDLE, REJECT, RIGHT, square, stage_of
from tests.pipeline.test_amodal import STACK, A, B, C, names
from tests.pipeline.test_importing import CAT, CATEGORIES, PUPPY, coco, exhaustive, exported, thing


def draft(crowd, folder, *contents, **options):
    return add_annotations(crowd.project, coco(folder, *contents, **options), Use.DRAFTS)


@pytest.mark.parametrize("rules", RULE_SETS)
def test_drafts_are_verified_and_what_they_miss_is_found(cast, tmp_path, rules):
    crowd = cast(rules, scenes=[{"dog": [LEFT], "cat": [RIGHT]}], negative_target=0)
    assert draft(crowd, tmp_path, [thing()], neg_category_ids=[CAT]).masks == 1
    crowd.check()
    assert (crowd.masks().count(), crowd.negatives(), crowd.pair().exhaustive) == (0, set(), None)
    assert exported(crowd.project, "coco", tmp_path / "before")["images"] == []
    assert stage_of(crowd.people[0].task()) == "verify"

    crowd.work()

    assert progress(crowd.project).done
    assert [mask.round for mask in crowd.masks()] == [0, 1]
    assert exhaustive(crowd) == {("0.png", "dog"): True, ("0.png", "cat"): True}
    assert len(exported(crowd.project, "coco", tmp_path)["annotations"]) == 2
    assert draft(crowd, tmp_path, [thing()], neg_category_ids=[CAT]).already_there == 1


def test_one_person_judges_each_draft_and_redraws_or_drops_the_bad_ones(cast, tmp_path):
    crowd = cast("solo", scenes=[{"dog": [LEFT, RIGHT]}])
    draft(crowd, tmp_path, [thing(at=MIDDLE), thing(), thing(at=RIGHT)])
    [person] = crowd.people
    for verdict in (REJECT, REJECT, APPROVE):
        person.answers("verify", verdict)
        catch_up(crowd.project)
    person.answers("segment", SegmentAnswer(WrongCategory()))

    crowd.work()

    assert [each.status for each in crowd.instances()] == ["dropped", "outlined", "outlined"]
    assert [mask.round for mask in crowd.masks()] == [0, 2]


def test_drafts_wait_their_turn_even_through_a_merge(cast, tmp_path):
    crowd = cast(scenes=[{"dog": [LEFT, RIGHT]}] * 6, images_per_worker=1)
    draft(crowd, tmp_path, *[[thing(), thing(PUPPY, RIGHT)]] * 6)
    merge(crowd.project, crowd.category("puppy"), crowd.category("dog"))
    assert not crowd.project.questions.exists()
    for person in crowd.people * 3:
        if task := person.task("verify"):
            person.submit(task, APPROVE)
    assert crowd.project.sheets.exclude(status="waiting").count() == len(crowd.people)
    crowd.check()
    assert crowd.work().masks().filter(round=0).count() == 12


def test_a_revoked_approval_sends_the_draft_back_to_verification(cast, tmp_path):
    crowd = cast(people=3)
    draft(crowd, tmp_path, [thing()])
    careless = crowd.people[0]
    careless.answers("verify", APPROVE)
    crowd.work()

    revoke(careless.member)
    catch_up(crowd.project)

    assert (Mask.objects.get().status, crowd.pair().exhaustive) == ("pending", None)
    crowd.check()
    crowd.people.remove(careless)
    assert crowd.work().masks().get().round == 0


def test_a_salient_draft_stays_only_if_it_stands_out(cast, tmp_path):
    crowd = cast(workflow="salient", scenes=[{"it": [LEFT, RIGHT]}])
    draft(crowd, tmp_path, [thing(), thing(at=MIDDLE)], categories=[{"id": 0, "name": "salient object"}])
    assert stage_of(crowd.people[0].task()) == "verify"
    assert [(mask.round, mask.bbox[0]) for mask in crowd.work().masks()] == [(0, 20), (1, 160)]


def test_drafts_must_be_what_the_workflow_draws(cast, tmp_path):
    with pytest.raises(InputError, match="Drafts for this project come from a COCOA file"):
        draft(cast(workflow="amodal"), tmp_path, [thing()])


def draft_scene(crowd, folder, *placed):
    regions = [{"name": name, "segmentation": square(at, 25.125)} for name, at in placed]
    (folder / "scene.json").write_text(json.dumps({"image_id": 4, "url": "0.png", "regions": regions}))
    return add_annotations(crowd.project, folder / "scene.json", Use.DRAFTS)


@pytest.mark.parametrize("rules", ["adaptive", "team", "solo"])
def test_a_draft_scene_is_reviewed_and_then_kept_as_written(cast, tmp_path, rules):
    crowd = cast(rules, scenes=[STACK], workflow="amodal")
    placed = [("cup", A), ("plate", B), ("table", C)]
    assert draft_scene(crowd, tmp_path, *placed).masks == 3
    assert "already has drafts" in draft_scene(crowd, tmp_path, *placed[1:]).refused[0]
    assert (names(crowd), stage_of(crowd.people[0].task())) == (None, "review")

    assert names(crowd.work()) == ["cup", "plate", "table"]
    assert not crowd.project.questions.filter(stage="scene").exists()
    assert crowd.masks().filter(kind="amodal").first().segmentation == [square(A, 25.125)]
    assert progress(crowd.project).done
    assert draft_scene(crowd, tmp_path, *placed).already_there == 1

    assert redraw(crowd.project, crowd.project.sheets.get())
    assert (names(crowd), len(crowd.people[0].task().view.regions)) == (None, 3)


def test_a_draft_scene_in_the_wrong_order_is_mended_from_where_it_stands(cast, tmp_path):
    crowd = cast("team", scenes=[STACK], workflow="amodal")
    draft_scene(crowd, tmp_path, ("plate", B), ("cup", A), ("table", C))
    crowd.work("review", "order")

    task = crowd.people[0].task()
    plate, cup, table = task.view.regions
    assert task.view.notes == [Note("Others see “cup” in front of this.", 0)]
    crowd.people[0].submit(task, SceneAnswer([cup, plate, table]))
    assert names(crowd.work()) == ["cup", "plate", "table"]


def test_a_revoked_review_takes_a_draft_scene_out_again(cast, tmp_path):
    crowd = cast("team", scenes=[STACK], workflow="amodal")
    draft_scene(crowd, tmp_path, ("cup", A))
    crowd.people[0].answers("review", ReviewAnswer(True))
    assert names(crowd) == ["cup"]

    revoke(crowd.people[0].member)
    catch_up(crowd.project)

    assert (names(crowd), stage_of(crowd.people[1].task())) == (None, "review")
    crowd.check()


def test_a_draft_scene_that_nobody_could_mend_is_refused(cast, tmp_path):
    added = draft_scene(cast(workflow="amodal"), tmp_path, ("cup", A), ("mug", A))
    assert added.images == 0
    assert "the very same outline" in added.refused[0]


def test_a_file_need_not_cover_a_category_while_it_is_retired(cast, tmp_path):
    crowd = cast("solo")
    retire(crowd.project, crowd.project.categories.filter(name="dog"))
    add_annotations(crowd.project, coco(tmp_path, [thing(CAT)], categories=CATEGORIES[1:]))
    assert len(exported(crowd.project, "coco", tmp_path / "retired")["images"]) == 1

    restore(crowd.project, crowd.category("dog"))
    assert exported(crowd.project, "coco", tmp_path / "restored")["images"] == []
