"""Repeats: blind, finishable by any crew, and no part of the dataset."""

import copy
import json
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.errors import InputError
from annotation.export import export, formats_for
from annotation.models import Mask, Sheet
from pipeline import screening
from pipeline.agreement import agreement, estimate, measurements, repeat
from pipeline.audit import audit
from pipeline.dashboard.progress import progress
from pipeline.gold.sources import promotable
from pipeline.importing.adding import add_annotations
from pipeline.models import Rate
from pipeline.pay.ledger import post_answers
from pipeline.quality.revocation import revoke
from pipeline.report.making import make
from pipeline.stages.drawn import SceneAnswer
from pipeline.stages.mark import MarkAnswer
from pipeline.stages.recall import RecallAnswer
from pipeline.stages.segment import SegmentAnswer, WrongCategory
from pipeline.tasks import catch_up
from pipeline.vocabulary.categories import merge
from pipeline.vocabulary.examples import examples_of
from pipeline.vocabulary.retiring import restore, retire
from tests.pipeline import test_releases
from tests.pipeline.cast import LEFT, MIDDLE, RIGHT, Person, region
from tests.pipeline.test_importing import coco, thing

PETS = {"dog": [LEFT], "cat": [RIGHT]}


def finished(crowd):
    """Work to the end, audit the repeat as if it were the dataset, and return what was measured unasked."""
    project = crowd.work().project
    as_dataset = copy.copy(project)
    as_dataset.replica = project.replicas.get(name="repeat 1")
    assert not audit(as_dataset)
    assert not project.questions.filter(state="open").exists()
    return measurements(project).first().result


def newcomers(crowd, count=2):
    people = [Person(crowd.project) for _ in range(count)]
    crowd.people += people
    return people


def dataset(crowd, folder):
    project, files = crowd.project, {}
    for name in formats_for(project):
        export(project, name, folder / name, images=False)
        for path in (path for path in (folder / name).rglob("*") if path.is_file()):
            # The manifest has checksums of files that hold the time.
            if path.name not in ("manifest.json", "SHA256SUMS"):
                files[path] = re.sub(rb"\d{4}-\d\d-\d\dT[\d:]+", b"", path.read_bytes())
    examples = [examples_of(project, category) for category in project.categories.order_by("id")]
    return (
        files,
        crowd.negatives(),
        progress(project).masks,
        examples,
        list(promotable(project)),
        make(project),
    )


@pytest.mark.parametrize(
    ("workflow", "rules"),
    [("lvis", "solo"), ("lvis", "adaptive"), ("salient", "team"), ("salient", "paper"), ("amodal", "team")],
)
def test_the_smallest_perfect_crew_finishes_agrees_fully_and_is_told_of_the_overlap(cast, workflow, rules):
    crowd = cast(rules, scenes=[PETS], workflow=workflow, negative_target=0)
    if workflow == "lvis":
        crowd.work()
    assert repeat(crowd.project, 5) == 1
    assert repeat(crowd.project, 5) == 0

    result = finished(crowd)
    figures = [result[name] for name in ("mask_iou", "boundary_f", "f1")]
    assert [*figures, result["panoptic"]["All"]["pq"]] == pytest.approx([1] * 4)
    assert (result["matches"], result["worst"]) == (2, [])
    assert result["images_made_by_same"] + result["images_seen_by_same"] == 1


def test_those_who_know_the_first_run_get_nothing_of_the_second(cast):
    crowd = cast(scenes=[PETS]).work()
    old, new = list(crowd.people), newcomers(crowd)
    repeat(crowd.project, 1)
    catch_up(crowd.project)

    assert [person.task() for person in old] == [None, None]
    assert examples_of(crowd.project, crowd.category("dog")) == []
    assert not promotable(crowd.project)
    new[0].answers("mark", MarkAnswer(True, [LEFT]))
    assert new[0].task("segment").view.others == []
    result = finished(crowd)
    assert (result["images_made_by_same"], result["images_seen_by_same"]) == (0, 0)


def test_an_imported_image_is_compared_with_the_crowds_work(cast, tmp_path):
    crowd = cast(scenes=[{"dog": [LEFT, RIGHT]}])
    add_annotations(crowd.project, coco(tmp_path, [thing()]))
    repeat(crowd.project, 1)

    result = finished(crowd)
    assert (result["mask_iou"], result["f1"], result["images_made_by_same"]) == pytest.approx((1, 2 / 3, 0))
    files = test_releases.files_of(test_releases.make(crowd.project, formats=["lvis"]))
    documents = [json.loads(content) for name, content in files.items() if name.endswith(".json")]
    assert sum(len(each["annotations"]) for each in documents if "licenses" in each) == 1


def test_one_claim_never_takes_both_runs(cast):
    crowd = cast(workflow="salient")
    repeat(crowd.project, 1)
    assert len(crowd.people[0].send(want=5).tasks) == 1


def test_a_repeat_does_not_wait_for_ever_for_people_who_are_away(cast):
    crowd = cast("solo").work()
    post_answers(crowd.project)
    Person(crowd.project)
    repeat(crowd.project, 1)
    assert agreement(crowd.work().project)["waiting"] == 1

    for _ in ("mark", "segment", "recall"):
        crowd.project.questions.update(opened_at=timezone.now() - timedelta(minutes=16))
        crowd.work()
    assert agreement(crowd.project)["waiting"] == 0


def test_finds_and_reroutes_in_the_repeat_leave_the_dataset_alone(cast, tmp_path):
    crowd = cast(scenes=[PETS, {}], last_look=True).work()
    before = dataset(crowd, tmp_path)
    first, second = newcomers(crowd)
    repeat(crowd.project, 2)
    crowd.work("mark")
    for person in (first, second):
        person.answers("segment", SegmentAnswer(WrongCategory(crowd.ids["puppy"])))
    crowd.scenes["0.png"] = {"puppy": [LEFT], "cat": [RIGHT]}
    crowd.work("segment", "verify")
    first.answers("recall", RecallAnswer(False, [MIDDLE]))

    result = finished(crowd)
    assert Mask.objects.filter(instance__pair__sheet__run__number=1, status="accepted").count() == 3
    # One cat is matched. The dog and the second cat are not, and stage 1 knew of no puppy.
    assert (result["f1"], result["images"]) == (0.5, 2)
    assert dataset(crowd, tmp_path) == before
    assert crowd.project.questions.filter(stage="look").count() == 2


def test_the_names_in_a_repeated_scene_stay_out_of_the_vocabulary(cast, tmp_path):
    crowd = cast(workflow="amodal", scenes=[PETS]).work()
    before = dataset(crowd, tmp_path)
    repeat(crowd.project, 1)
    newcomers(crowd)[0].answers("scene", SceneAnswer([region("hound", LEFT)]))

    assert finished(crowd)["region_f"] == pytest.approx(2 / 3)
    assert dataset(crowd, tmp_path) == before


def test_a_repeat_follows_merges_retiring_leaving_out_and_revocation(cast):
    crowd = cast(scenes=[PETS, PETS], negative_target=0).work()
    project, (spoiler, *_) = crowd.project, newcomers(crowd, 3)
    repeat(project, 2)
    crowd.work("mark", "segment")
    image = project.images.first().id

    screening.leave_out(project, [image])
    retire(project, project.categories.filter(name="cat"))
    result = measurements(crowd.work().project).first().result
    assert (result["images"], result["matches"], result["waiting"]) == (1, 1, 0)

    screening.put_back(project, image)
    restore(project, crowd.category("cat"))
    merge(project, crowd.category("dog"), crowd.category("puppy"))
    crowd.scenes = {name: {"puppy": [LEFT], "cat": [RIGHT]} for name in crowd.scenes}
    revoke(spoiler.member)
    crowd.people.remove(spoiler)
    finished(crowd)
    result = agreement(project)
    assert (result["images"], result["matches"], result["f1"]) == (2, 4, 1)


def test_the_cost_follows_the_sample_and_an_unspotted_image_has_no_place_in_it(cast):
    crowd = cast(scenes=[PETS])
    with pytest.raises(InputError, match="through spotting"):
        repeat(crowd.project, 1)
    Rate.objects.create(project=crowd.work().project, per_answer={"mark": 1000})

    assert estimate(crowd.project, 10, 3).price == 2 * 3 * 1000
    assert Sheet.objects.filter(replica__dataset=crowd.project).count() == 1
