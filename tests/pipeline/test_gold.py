import random

import msgspec
import pytest

from annotation.errors import InputError
from annotation.export import export
from pipeline.dashboard.progress import progress
from pipeline.engine.messages import Submission
from pipeline.gold import pool, sources
from pipeline.models import Gold
from pipeline.stages import STAGES
from pipeline.stages.gold import Key
from pipeline.stages.messages import Point
from pipeline.stages.outlines import Outline
from pipeline.stages.segment import SegmentAnswer
from pipeline.stages.verify import VerifyAnswer
from pipeline.tasks import catch_up
from pipeline.vocabulary.categories import merge
from tests.pipeline.cast import LEFT, RIGHT, outline, square
from tests.pipeline.gold import add_gold, gold_of, sides

MANY_DOGS = [{"dog": [LEFT, RIGHT]}] * 12


@pytest.fixture(autouse=True)
def seeded():
    random.seed(0)


def test_a_coco_file_gives_gold_of_both_kinds_at_every_stage(cast, tmp_path):
    crowd = cast("adaptive")
    assert "no gold" in progress(crowd.project).gold_note
    added = add_gold(crowd, tmp_path)

    assert (added.images, added.refused) == (12, [])
    assert set(sides(crowd)) == {
        (stage, easy) for stage in crowd.project.stage_names for easy in (True, False)
    }
    reasons = {
        gold.solution["reasons"][0] for gold in crowd.project.gold.filter(stage="verify", key__easy=False)
    }
    assert reasons >= {"spill", "missing_part", "coarse"}
    assert progress(crowd.project).gold_note is None
    assert add_gold(crowd, tmp_path).already_there == 12


def test_every_solution_is_marked_right(cast, tmp_path):
    crowd = cast("adaptive")
    add_gold(crowd, tmp_path, 6)
    for gold in crowd.project.gold.select_related("question__sheet__image"):
        stage = STAGES[gold.stage]
        answer = msgspec.convert(gold.solution, stage.answer_type)
        stage.check(crowd.project, [(gold.question, answer)])
        assert stage.mark(
            answer, msgspec.convert(gold.view, stage.view_type), answer, msgspec.convert(gold.key, Key)
        )


def as_lvis(file):
    for image in file["images"]:
        image.update(neg_category_ids=[], not_exhaustive_category_ids=[0, 1, 2])


def with_broken_records(file):
    file["annotations"] += [
        {"id": 900 + image["id"], "image_id": image["id"], "category_id": 0, "segmentation": [[1, 2, 3]]}
        for image in file["images"]
    ]


@pytest.mark.parametrize("change", [as_lvis, with_broken_records])
def test_absent_and_complete_come_only_from_a_file_that_establishes_them(cast, tmp_path, change):
    crowd = cast("adaptive")
    add_gold(crowd, tmp_path, 3, change=change)
    assert {stage for stage, easy in sides(crowd) if easy} <= {"verify", "segment"}
    assert not crowd.project.gold.filter(stage="mark", solution__fits=False)


def test_a_mask_outside_its_photo_is_reported_and_the_rest_goes_in(cast, tmp_path):
    def change(file):
        file["annotations"][0]["segmentation"] = [square(Point(900, 900))]

    added = add_gold(cast("team"), tmp_path, 2, change=change)
    assert (added.images, [reason[:13] for reason in added.refused]) == (2, ["annotation 0:"])


def test_a_file_that_rules_out_part_of_a_merged_category_does_not_rule_out_the_whole(cast, tmp_path):
    def change(file):
        file["images"][1]["neg_category_ids"] = [2]

    crowd = cast("team")
    merge(crowd.project, crowd.category("puppy"), crowd.category("dog"))
    add_gold(crowd, tmp_path, 2, change=change)
    assert ("negative", True) not in sides(crowd)


def test_a_photo_of_another_size_or_none_is_reported(cast, tmp_path):
    def change(file):
        file["images"][0]["width"] += 1
        file["images"][1]["file_name"] = "lost.png"

    added = add_gold(cast("team"), tmp_path, 3, change=change)
    assert added.images == 1
    assert "200 by 100" in added.refused[0] and "lost.png" in added.refused[1]


@pytest.mark.parametrize(
    ("half", "drawn", "right"), [(40, 38, True), (40, 33, False), (7, 6, True), (7, 4, False)]
)
def test_outlines_are_marked_with_allowance_for_size(cast, tmp_path, half, drawn, right):
    at = Point(100, 50)

    def change(file):
        file["annotations"] = [
            {"id": 1, "image_id": 0, "category_id": 0, "segmentation": [square(at, half + 0.1)]}
        ]

    crowd = cast("team")
    add_gold(crowd, tmp_path, 1, change=change)
    gold = crowd.project.gold.get(stage="verify", key__easy=False)
    stage, answer = STAGES["segment"], outline(at, drawn)
    stage.check(crowd.project, [(gold.question, answer)])
    assert stage.mark(answer, None, SegmentAnswer(Outline([])), msgspec.convert(gold.key, Key)) == right


def test_a_worker_trains_then_qualifies_and_only_then_gets_real_work(cast, tmp_path):
    crowd = cast("team", training=2, qualifying=3)
    add_gold(crowd, tmp_path)
    person = crowd.people[0]
    for training in (True, True, False, False, False):
        task = person.task("spot")
        assert (task.training, bool(gold_of(task))) == (training, True)
        lessons = person.submit(task, crowd.right_answer(task)).lessons
        assert [(lesson.right, lesson.solution) for lesson in lessons] == [
            (True, crowd.right_answer(task))
        ] * training

    assert "being checked" in person.send().idle.message
    catch_up(crowd.project)
    assert not gold_of(person.task("spot"))


def shape_of(value):
    if isinstance(value, dict):
        return {name: shape_of(each) for name, each in value.items() if name != "view"} | {
            "view": list(value.get("view", []))
        }
    return len(value) if isinstance(value, str) and value.startswith("/api/") else type(value)


@pytest.mark.parametrize("rules", ["adaptive", "paper"])
def test_gold_looks_like_work_comes_once_and_never_touches_the_dataset(cast, tmp_path, rules):
    crowd = cast(
        rules, scenes=[{"dog": [LEFT, RIGHT]}, {"cat": [LEFT]}] * 2, training=0, qualifying=1, gold_share=0.4
    )
    add_gold(crowd, tmp_path, 6)
    shapes, replies = {}, set()
    while not progress(crowd.project).done:
        catch_up(crowd.project)
        for person in crowd.people:
            tasks = person.send(want=4).tasks
            for task in tasks:
                shapes.setdefault((task.view.stage, bool(gold_of(task))), shape_of(msgspec.to_builtins(task)))
            reply = person.send(
                answers=[Submission(t.assignment, crowd.right_answer(t)) for t in tasks], want=0
            )
            replies.add((reply.saved == [task.assignment for task in tasks], len(reply.lessons)))

    assert len(shapes) >= 12
    assert all(shapes[stage, True] == shapes[stage, False] for stage, _ in shapes)
    assert replies == {(True, 0)}
    assert crowd.masks().count() == 6
    export(crowd.project, "lvis", tmp_path / "out", images=False)
    assert "gold" not in (tmp_path / "out" / "annotations.json").read_text()


def test_gold_does_not_come_back_after_a_skip_or_a_lapse_and_work_goes_on_without(cast, tmp_path):
    crowd = cast("solo", training=1, qualifying=0)
    add_gold(crowd, tmp_path, 2)
    [person] = crowd.people
    skipped = person.task()
    crowd.project.members.update(gold_owed={"spot": 5})
    [lapsed] = person.send(skips=[skipped.assignment]).tasks
    crowd.expire_leases()

    assert gold_of(skipped).question.topic != gold_of(lapsed).question.topic
    assert not gold_of(person.task())
    assert "No gold is left" in progress(crowd.project).gold_note


def test_gold_that_reliable_workers_keep_failing_goes_to_the_lead(cast, tmp_path):
    crowd = cast("paper", training=0, qualifying=8).work("spot", "mark", "segment")
    add_gold(crowd, tmp_path)
    judges = [person for person in crowd.people if person.task("verify")]
    for judge in judges:
        for _ in range(8):
            task = judge.task("verify")
            judge.submit(task, crowd.right_answer(task))
    catch_up(crowd.project)
    crowd.project.gold.update(state="retired")
    (tmp_path / "more").mkdir()
    add_gold(crowd, tmp_path / "more", 1)
    wrong = crowd.project.gold.filter(state="active", stage="verify", key__easy=True).first()
    pool.retire(crowd.project, crowd.project.gold.exclude(pk=wrong.pk))

    for judge in judges[:3]:
        crowd.project.members.filter(pk=judge.member.pk).update(gold_owed={"verify": 5})
        judge.answers("verify", VerifyAnswer(False, ["spill"]))
    catch_up(crowd.project)

    assert list(pool.suspects(crowd.project)) == [wrong]
    pool.vouch_for(wrong)
    assert progress(crowd.project).suspect_gold == 0


def test_a_lead_makes_gold_in_the_ordinary_screens(cast):
    crowd = cast("paper", scenes=[{"dog": [LEFT, RIGHT]}] * 3)
    lead, worker, *_ = crowd.people
    crowd.project.members.filter(pk=lead.member.pk).update(role="lead")
    assert sources.begin_authoring(crowd.project, 3) == 3
    assert worker.task() is None
    with pytest.raises(InputError, match="Only a lead"):
        worker.send(making_gold=True)

    while tasks := lead.send(making_gold=True).tasks:
        lead.submit(tasks[0], crowd.right_answer(tasks[0]))
    catch_up(crowd.project)

    assert (sources.authoring_left(crowd.project), crowd.masks().count()) == (0, 6)
    assert {("negative", True), ("spot", True), ("recall", True), ("verify", False)} <= set(sides(crowd))
    assert set(crowd.project.gold.values_list("source", flat=True)) == {"lead"}


def test_settled_work_can_be_promoted_and_claims_no_more_than_was_settled(cast):
    crowd = cast("team", scenes=[{"dog": [LEFT, RIGHT]}, {"cat": [LEFT]}])
    with pytest.raises(InputError, match="no finished image"):
        sources.promote(crowd.project)
    sources.promote(crowd.work().project)
    catch_up(crowd.project)

    assert ("spot", True) not in sides(crowd)
    assert set(
        crowd.project.gold.filter(stage="negative", key__easy=True).values_list(
            "question__category__name", flat=True
        )
    ) == {"dog", "cat"}


def test_merging_categories_retires_the_gold_about_them(cast, tmp_path):
    crowd = cast("team")
    add_gold(crowd, tmp_path, 3)
    merge(crowd.project, crowd.category("puppy"), crowd.category("dog"))
    active = crowd.project.gold.filter(state=Gold.State.ACTIVE)
    assert set(active.values_list("question__category__name", flat=True)) == {"cat", None}
