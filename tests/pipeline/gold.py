"""Gold for the cast's projects."""

import json
from collections import Counter

from PIL import Image as Picture

from pipeline.gold.files import add_file
from pipeline.models import Gold
from tests.pipeline.cast import HEIGHT, LEFT, MIDDLE, RIGHT, WIDTH, square

SCENES = [{"dog": [LEFT, RIGHT], "cat": [MIDDLE]}, {"cat": [LEFT, MIDDLE]}, {"puppy": [MIDDLE, RIGHT]}]
NAMES = ["dog", "cat", "puppy"]


def coco_file(folder, count, change=lambda file: None):
    """A trusted file with its photos beside it."""
    file = {
        "images": [],
        "annotations": [],
        "categories": [{"id": n, "name": name} for n, name in enumerate(NAMES)],
    }
    for id in range(count):
        Picture.new("RGB", (WIDTH, HEIGHT), (id, 9, 200)).save(folder / f"gold-{id}.png")
        file["images"].append({"id": id, "file_name": f"gold-{id}.png", "width": WIDTH, "height": HEIGHT})
        for name, points in SCENES[id % len(SCENES)].items():
            for point in points:
                record = {
                    "image_id": id,
                    "category_id": NAMES.index(name),
                    "segmentation": [square(point, 15)],
                }
                file["annotations"].append({"id": len(file["annotations"]), **record})
    change(file)
    (folder / "gold.json").write_text(json.dumps(file))
    return folder / "gold.json"


def add_gold(crowd, folder, count=12, **options):
    return add_file(crowd.project, coco_file(folder, count, **options), folder)


def gold_of(task):
    return Gold.objects.filter(question__assignments=task.assignment).first()


def sides(crowd):
    """How many gold questions each stage has on which the easy answer is right, and wrong."""
    return Counter((gold.stage, gold.key["easy"]) for gold in crowd.project.gold.filter(state="active"))
