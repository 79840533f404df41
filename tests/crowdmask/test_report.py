import json

from pytest import approx

from tests.annotation.samples import DATA, needs_data


@needs_data
def test_the_report_on_coco_matches_a_count_of_the_file(crowdmask, tmp_path):
    file = DATA / "coco" / "instances.json"
    crowdmask.run("create", "coco")
    crowdmask.run("add-annotations", "coco", file, "--as", "accepted")
    report = crowdmask.json("report", "coco", "--out", "report.html")
    pairs = [(each["image_id"], each["category_id"]) for each in json.loads(file.read_text())["annotations"]]
    assert (report["images"], report["instances"]) == (100, 852)
    assert report["instances_per_image"] == approx(len(pairs) / 100)
    assert report["categories_per_image"] == approx(len(set(pairs)) / 100)
    assert "Category growth" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert ".html" in crowdmask.run("report", "coco", "--out", "instances.json", status=1).stderr
