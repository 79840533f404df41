"""Scores against the reference evaluators' figures, and against pycocotools and hotcoco on awkward files."""

import json
import zipfile
from random import Random

import numpy as np
import pytest
from hotcoco.panoptic import PanopticEval
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from annotation.errors import InputError
from annotation.geometry import rle_of
from annotation.scoring import Iou, Task, score
from annotation.scoring.detections import read_detections
from annotation.scoring.merging import Rules, merge_files
from annotation.scoring.precision import subsampled
from annotation.scoring.quality import Segment, match_segments, overlaps, panoptic_quality
from annotation.scoring.saliency import difficult_in_common
from annotation.scoring.tables import details, tables
from tests.annotation.samples import DATA, needs_data, square

SIDE = 200
COCO_KEYS = ["AP", "AP50", "AP75", "APs", "APm", "APl", "AR1", "AR10", "AR100", "ARs", "ARm", "ARl"]


def mask(left, top, side):
    return rle_of([square(left, top, side)], SIDE, SIDE)


def true(left=10, top=10, side=20, **fields):
    shape = {"segmentation": [square(left, top, side)], "bbox": [left, top, side, side], "area": side**2}
    return {"image_id": 1, "category_id": 1, **shape, **fields}


def found(left=10, top=10, side=20, **fields):
    return {"image_id": 1, "category_id": 1, "score": 0.5, "segmentation": mask(left, top, side), **fields}


def dataset(annotations, images=1, **fields):
    lists = {"neg_category_ids": [], "not_exhaustive_category_ids": []} | fields
    return {
        "images": [{"id": id, "width": SIDE, "height": SIDE, **lists} for id in range(1, images + 1)],
        "annotations": [{"id": id, **each} for id, each in enumerate(annotations, 1)],
        "categories": [{"id": id, "name": str(id), "frequency": "r", "isthing": id < 3} for id in (1, 2, 3)],
    }


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        if isinstance(content, np.ndarray):
            Image.fromarray(content).save(path)
        else:
            path.write_text(json.dumps(content))
        return path

    return save


@pytest.fixture
def scored(saved):
    return lambda task, truth, results: score(Task(task), saved("t.json", truth), saved("p.json", results))


def assert_figures(scores, expected):
    for key, value in expected.items():
        if isinstance(value, dict):
            assert_figures(scores[key], value)
        elif not key.startswith("_"):
            assert scores[key] == (None if value == -1 else pytest.approx(value, abs=1e-9)), key


@needs_data
def test_every_reference_figure():
    expected = json.loads((DATA / "EXPECTED.json").read_text())
    cases = [
        (
            task,
            expected[key]["_gt"],
            expected[key]["_results"].replace("{segm,bbox}", iou),
            expected[key][iou],
        )
        for task, key in (("lvis", "lvis"), ("coco", "coco_eval2014"))
        for iou in Iou
    ]
    cases.append(("panoptic", "panoptic/panoptic.json", "panoptic/synthetic_pred.json", expected["panoptic"]))
    for task, key in (("amodal", "cocoa_amodal_AR"), ("depth", "cocoa_depth_order")):
        cases.append((task, "cocoa/derived_cocoa.json", "cocoa/synthetic_proposals.json", expected[key]))
    for maps, figures in expected["saliency"].items():
        if not maps.startswith("_") and "mtms" in figures:
            cases.append(("saliency", f"{maps}/../gt", maps, figures["mtms"] | {"n": figures["n"]}))
    assert len(cases) == 11
    for task, truth, predictions, figures in cases:
        scores = score(Task(task), DATA / truth, DATA / predictions)
        assert_figures(scores, figures)
        for table in filter(None, [*tables(Task(task), scores), details(Task(task), scores)]):
            assert {len(row) for row in table.rows} == {len(table.columns)}


@pytest.mark.parametrize("iou", Iou)
@pytest.mark.parametrize("seed", range(6))
def test_coco_matches_pycocotools(saved, seed, iou):
    random = Random(seed)
    annotations, results = [], []
    for _ in range(60):
        where = {"image_id": random.randint(1, 3), "category_id": random.randint(1, 3)}
        left, top, side = random.randint(0, 90), random.randint(0, 90), random.choice([8, 32, 50, 96, 110])
        flags = {"iscrowd": int(random.random() < 0.1), "ignore": int(random.random() < 0.1)}
        annotations.append(true(left, top, side, **where, **flags))
        annotations[-1]["area"] *= random.random() > 0.1
        for _ in range(random.choice([0, 1, 2, 50 * (seed == 0)])):
            x, size = left + random.randint(0, 6), random.choice([0, side, side, side - 3])
            results.append(found(x, top, size, **where, score=round(random.random(), 1)))
            if seed % 3:
                results[-1]["bbox"] = [x, top, size + 4, size]
            if seed % 3 == 2:
                del results[-1]["segmentation"]
    results[-1]["category_id"] = 99
    paths = saved("t.json", dataset(annotations, images=4)), saved("p.json", results)
    truth = COCO(paths[0])
    reference = COCOeval(truth, truth.loadRes(str(paths[1])), iou)
    reference.evaluate()
    reference.accumulate()
    reference.summarize()
    scores = score(Task.COCO, *paths, iou)
    assert_figures(scores, dict(zip(COCO_KEYS, reference.stats, strict=True)))
    assert "such as 99" in scores["notes"][0]


ELSEWHERE = found(100, 100, score=0.9)


@pytest.mark.parametrize(
    ("truth", "results", "ap"),
    [
        (dataset([true()]), [found(), ELSEWHERE], 0.5),
        (dataset([true()], not_exhaustive_category_ids=[1]), [found(), ELSEWHERE], 1),
        (dataset([true()], images=2), [found(), found(image_id=2, score=0.9)], 1),
        (dataset([true()], images=2, neg_category_ids=[1]), [found(), found(image_id=2, score=0.9)], 0.5),
        (dataset([true()]), [found()] + [found(category_id=2, score=0.9)] * 299, 1),
        (dataset([true()]), [found()] + [found(category_id=2, score=0.9)] * 300, 0),
        (dataset([true()]), [found()] + [found(side=0, score=0.9)] * 300, 0),
        (dataset([true(), true(100, area=0)]), [found(), found(side=0, score=0.9)], 1),
        (dataset([true(), true(100, 100, ignore=1), true(50, ignore=1)]), [found(), ELSEWHERE], 1),
        (dataset([true(iscrowd=1)]), [found()], 1),
        (dataset([true(id=0, area=None, bbox=None)]), [found()], 1),
        (dataset([true()]), [], 0),
        (dataset([]), [found()], -1),
    ],
)
def test_lvis_follows_lvis_api(scored, truth, results, ap):
    assert_figures(scored("lvis", truth, results), {"AP": ap, "APf": -1})


@pytest.mark.parametrize(
    ("truth", "results", "message"),
    [
        (dataset([true()]), [found(), found(image_id=7)], r"p.json: result \[1\]: Its image_id, 7,"),
        (dataset([true()]), [{"image_id": 1, "category_id": 1}], r"`score` - at `\$\[0\]`"),
        (dataset([true()]), [found(score=float("nan"))], "near .*NaN"),
        (dataset([true()]), [found(score="nan")], "finite"),
        (dataset([true()]), [found(segmentation=None)], "neither a segmentation nor a bbox"),
        (dataset([true()]), [found(bbox=[1, 2])], "bbox has 2 numbers"),
        (dataset([true()]), [found(segmentation={"size": [5, 5], "counts": [25]})], r"size \[5, 5\]"),
        (dataset([true()]), [found(segmentation={"size": [SIDE] * 2, "counts": [10**6]})], "cannot be read"),
        (dataset([true()]), [found(segmentation=[square(0, 0, 1e9)])], "far outside"),
        (dataset([true()], neg_category_ids=None), [], "Image 1 has no neg_category_ids"),
        (dataset([true()]) | {"categories": [{"id": 1}]}, [], "needs a frequency"),
        (dataset([true(category_id=9)]), [], "t.json: annotation 1: Its category_id, 9,"),
        ([found()], dataset([true()]), "t.json is not LVIS truth"),
    ],
)
def test_bad_files_name_their_cause(scored, truth, results, message):
    with pytest.raises(InputError, match=message):
        scored("lvis", truth, results)


def test_zips_are_read_but_not_without_bound(saved, tmp_path):
    truth, path = saved("t.json", dataset([true()])), tmp_path / "p.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("../p.json", json.dumps([found()]).encode("utf-16"))
    assert score(Task.LVIS, truth, path)["AP"] == pytest.approx(1)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("p.json", b" " * 65 * 1024**2)
    with pytest.raises(InputError, match="unpacks to more"):
        score(Task.LVIS, truth, path)


def test_fewer_negatives_flatter_and_fewer_positives_scatter(saved):
    truth = dataset([true(image_id=id) for id in range(1, 7)], images=12, neg_category_ids=[1])
    results = [found(image_id=id, score=0.5 + (id > 6) / 4) for id in range(4, 13)]
    detections = read_detections(saved("t.json", truth), saved("p.json", results), None, federated=True)
    scores = subsampled(detections, [2, 6], trials=8, seed=1)
    assert scores == subsampled(detections, [2, 6], trials=8, seed=1)
    assert scores["AP"] == pytest.approx(51 / 101 * 3 / 9)
    assert [row["mean"] for row in scores["negatives"]] == pytest.approx([51 / 101 * 3 / 5, scores["AP"]])
    few, whole = scores["positives"]
    assert few["std"] > 0.01 and few["kept"] == pytest.approx(1 / 3) and whole["std"] == pytest.approx(0)


def panoptic(saved, name, ids, segments):
    saved(f"{name}/1.png", np.dstack([ids, 0 * ids, 0 * ids]).astype(np.uint8))
    annotation = {"image_id": 1, "file_name": "1.png", "segments_info": segments}
    return saved(f"{name}.json", dataset([]) | {"annotations": [annotation]})


@pytest.mark.parametrize("seed", range(5))
def test_panoptic_matches_hotcoco(saved, seed):
    random = np.random.default_rng(seed)
    ids = np.kron(random.integers(0, 14, (5, 5)), np.ones((40, 40), int))
    moved = np.roll(ids, 12, axis=1)
    moved[moved == 0] = 20
    segments = [
        {"id": id, "category_id": id % 3 + 1, "iscrowd": int(id > 9), "area": int((ids == id).sum()) + id}
        for id in np.unique(ids[ids > 0]).tolist()
    ]
    guessed = [{"id": id, "category_id": (id + (id == 4)) % 3 + 1} for id in np.unique(moved).tolist()]
    paths = panoptic(saved, "t", ids, segments), panoptic(saved, "p", moved, guessed)
    reference = PanopticEval(*paths)
    reference.evaluate()
    scores = score(Task.PANOPTIC, *paths)
    assert_figures(scores, {key: reference.results()[key] for key in ("All", "Things", "Stuff")})
    assert "stated area" in scores["notes"][0]
    paths[1].write_text(paths[1].read_text().replace('"image_id": 1', '"image_id": "1"'))
    with pytest.raises(InputError, match="write ids as numbers, or as text"):
        score(Task.PANOPTIC, *paths)
    for wrong, listed, message in (
        (moved, guessed[1:], "segments_info does not"),
        (moved, [*guessed, {"id": 99, "category_id": 1}], "Segment 99 has no pixel"),
        (moved[:50], guessed, "200 by 50 pixels"),
    ):
        with pytest.raises(InputError, match=f"p.json: image 1: .*{message}"):
            score(Task.PANOPTIC, paths[0], panoptic(saved, "p", wrong, listed))


def test_quality_by_size_in_memory():
    ids = np.repeat([1, 2, 3, 4], [10, 20, 30, 40])
    segments = dict.fromkeys([1, 2, 3, 4], Segment(1))
    other = np.where(ids == 1, 0, ids)
    outcomes = match_segments(overlaps(ids, other), segments, dict.fromkeys([2, 3, 4], Segment(1)))
    scores = panoptic_quality(outcomes, things={1})
    assert [scores[group]["pq"] for group in ("Small", "Medium", "Large", "Stuff")] == [0, 1, 1, None]
    assert scores["All"]["pq"] == pytest.approx(3 / 3.5)


def test_merging_gives_each_pixel_one_owner(saved, tmp_path):
    instances = [found(20, score=0.8), found(score=0.9), found(12, score=0.7), found(100, score=0.1)]
    semantic = np.full((SIDE, SIDE), 3, np.uint8)
    semantic[100:] = 1
    regions = [{"image_id": 1, "category_id": 3, "segmentation": [[0, 0, SIDE, 0, SIDE, 100, 0, 100]]}]
    inputs = saved("t.json", dataset([])), saved("i.json", instances)
    for name, source in (("a", saved("maps/1.png", semantic).parent), ("b", saved("s.json", regions))):
        out = tmp_path / f"{name}.json"
        assert merge_files(*inputs, source, out, Rules()) == {"images": 1, "things": 2, "stuff": 1}
        [annotation] = json.loads(out.read_text())["annotations"]
        assert [each["area"] for each in annotation["segments_info"]] == [400, 200, 19_400]
    assert score(Task.PANOPTIC, tmp_path / "a.json", out)["All"] == {"pq": 1, "sq": 1, "rq": 1, "n": 2}
    with pytest.raises(InputError, match="exists already"):
        merge_files(*inputs, source, out, Rules())


def test_depth_counts_matched_pairs_and_both_baselines(scored):
    shapes = [(10, 30, 20), (20, 10, 40), (50, 40, 15), (55, 45, 30)]
    regions = [{"segmentation": square(*shape), "occlude_rate": 0} for shape in shapes]
    truth = dataset([{"image_id": 1, "regions": regions}])
    proposals = [found(*shape, order=order) for shape, order in zip(shapes, (1, 2, 1), strict=False)]
    expected = {"pairs": 4, "matched_pairs": 2, "accuracy": 0.5}
    baselines = {"smaller_in_front": 0.5, "higher_behind": 0.5}
    assert_figures(scored("depth", truth, proposals), expected | {"baselines": baselines})
    assert scored("depth", truth, truth)["accuracy"] == 1
    assert_figures(
        scored("amodal", truth, proposals), {"all": {"AR1": 0.25, "AR10": 0.75}, "stuff": {"AR1": -1}}
    )
    assert scored("amodal", truth, [])["all"]["AR1000"] == 0


def test_saliency_pairs_by_stem_and_finds_what_most_models_fail(saved, tmp_path):
    right = np.zeros((20, 20), np.uint8)
    right[:2] = 255
    for stem, truth, maps in (("easy", right, [right] * 3), ("hard", right // 255, [right, ~right, ~right])):
        saved(f"truth/{stem}.png", truth)
        for model, grey in enumerate(maps):
            saved(f"{model}/{stem.upper()}.bmp", grey)
    truth, models = tmp_path / "truth", [tmp_path / str(model) for model in range(3)]
    assert_figures(score(Task.SALIENCY, truth, models[0]), {"AUC": 1, "maxF": 1, "MAE": 0})
    assert [row["name"] for row in difficult_in_common(truth, models)["difficult"]] == ["hard"]
    assert difficult_in_common(truth, models[:2])["difficult"] == []
    saved("truth/empty.png", 0 * right)
    with pytest.raises(InputError, match=r"no map named like empty\.png"):
        score(Task.SALIENCY, truth, models[0])
    saved("0/empty.png", right[:5])
    with pytest.raises(InputError, match="20 by 5 pixels"):
        score(Task.SALIENCY, truth, models[0])
    saved("0/empty.png", right)
    assert_figures(score(Task.SALIENCY, truth, models[0]), {"AUC": 1, "MAE": 0.1 / 3})
