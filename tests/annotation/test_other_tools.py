import base64
import io
import json
import math

import numpy as np
import pytest
from PIL import Image

from annotation.errors import InputError
from annotation.formats import all_instances, open_annotations
from annotation.geometry.raster import pixels_of
from tests.annotation.samples import DATA, needs_data
from tests.frontend.samples import zipped

WIDTH, HEIGHT = 200, 100
TRIANGLE = [[10, 10], [30, 10], [30, 30]]


def read(path):
    with open_annotations(path) as file:
        contents = list(file.read_all(file.images.values()))
        return file, contents


def saved(path, content, encoding="utf-8-sig"):
    path.parent.mkdir(exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding)
    return path


def objects(file, content):
    return [(file.categories[each.category_id].name, each.area, each.bbox) for each in content.objects]


def causes(file):
    return {bad.id: bad.reason for bad in file.bad_records}


def png(pixels):
    out = io.BytesIO()
    Image.fromarray(np.array(pixels, np.uint8)).save(out, "PNG")
    return out.getvalue()


def shape(kind, points, label="cat", **fields):
    return {"label": label, "shape_type": kind, "points": points, **fields}


def page(*shapes, **fields):
    return {"shapes": shapes, "imagePath": "a.png", "imageWidth": WIDTH, "imageHeight": HEIGHT, **fields}


def test_labelme_shapes_become_objects_and_groups_are_united(tmp_path):
    patch = base64.b64encode(png([[1, 1, 0], [0, 1, 0]])).decode()
    shapes = [
        shape("rectangle", [[30, 40], [10, 20]]),
        shape("rectangle", [[0, 0], [5, 5]], group_id=0),
        shape("rectangle", [[10, 0], [15, 5]], "Cat ", group_id=0),
        shape("polygon", [[0, 0], [10, 10], [10, 0], [0, 10]], "dog", group_id=0),
        shape("point", [[3, 3]], "dog", group_id=0),
        shape("mask", [[-1, 7], [1, 8]], mask=patch),
        shape("polygon", TRIANGLE, "_background_"),
        shape("circle", [[50, 50], [53, 54]]),
    ]
    file, [content] = read(saved(tmp_path / "a.json", page(*shapes)))
    assert (file.format, content.lost, list(causes(file))) == ("labelme", set(), [5, 7])
    assert objects(file, content) == [
        ("cat", 400, [10, 20, 20, 20]),
        ("cat", 50, [0, 0, 15, 5]),
        ("dog", 50, [0, 0, 10, 10]),
        ("cat", 2, [0, 7, 1, 2]),
        ("cat", pytest.approx(25 * math.pi, 0.005), [45, 45, 10, 10]),
    ]
    for each in content.objects:
        assert json.loads(each.text) == each.segmentation
        assert pixels_of(each.segmentation, WIDTH, HEIGHT)[int(each.point[1]), int(each.point[0])]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (shape("line", TRIANGLE[:2]), "no area"),
        (shape("polygon", TRIANGLE[:2]), "at least 3 points"),
        (shape("polygon", []), "at least 3 points"),
        (shape("circle", [[math.inf, 0], [1, 1]]), "must be a number"),
        (shape("mask", TRIANGLE[:2], mask="abcd"), "not a picture"),
        (shape("spline", TRIANGLE), "is not read"),
        (shape("polygon", None), "Expected `array`"),
    ],
)
def test_a_lost_labelme_object_is_listed_and_its_category_noted(tmp_path, bad, cause):
    file, [content] = read(saved(tmp_path / "a.json", page(shape("polygon", TRIANGLE), bad)))
    assert (len(content.objects), content.lost) == (1, {1})
    assert cause in causes(file)[2]


def test_a_labelme_folder_and_its_zip_bring_their_photos(tmp_path):
    cat, beside, inside = shape("polygon", TRIANGLE), png([[1]]), png([[2]])
    embedded = base64.b64encode(inside).decode()
    files = {
        "a/1.json": json.dumps(page(cat, imagePath="..\\photos\\1.png", imageData=embedded)).encode(),
        "b/1.json": json.dumps(page(imagePath="1.png", imageData=embedded)).encode(),
        "b/notes.json": b"{",
        "b/._1.json": b"",
        "photos/1.png": beside,
    }
    for name, data in files.items():
        (tmp_path / "set" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "set" / name).write_bytes(data)
    (tmp_path / "set.zip").write_bytes(zipped(files))
    for path in (tmp_path / "set", tmp_path / "set.zip"):
        file, contents = read(path)
        assert {each.image.file_name: len(each.objects) for each in contents} == {
            "photos/1.png": 1,
            "b/1.png": 0,
        }
        assert {each.name: each.read() for each in file.photos} == {"photos/1.png": beside, "b/1.png": inside}
        assert list(causes(file)) == ["b/notes.json"]


def test_a_lone_labelme_file_reaches_only_the_photo_named_like_it(tmp_path):
    for name in ("a.png", "other.png"):
        (tmp_path / name).write_bytes(png([[1]]))
    file, _ = read(saved(tmp_path / "a.json", page(shape("polygon", TRIANGLE), imagePath="other.png")))
    assert [photo.name for photo in file.photos] == ["a.png"]


@needs_data
def test_the_examples_that_come_with_labelme():
    file, [content] = read(DATA / "labelme/primitives/primitives.json")
    names = [name for name, _, _ in objects(file, content)]
    assert (names, list(causes(file))) == (
        ["rectangle", "circle", "rectangle", "polygon", "octagon"],
        [5, 6, 7],
    )
    assert content.objects[-1].bbox == [417, 305, 100, 100]
    file, contents = read(DATA / "labelme/voc")
    _, theirs = read(DATA / "labelme/coco_export_ids_from_0.json")
    assert sorted(len(each.objects) for each in contents) == sorted(len(each.objects) for each in theirs)
    assert len(file.photos) == 3


def cvat(shapes):
    labels = "<label><name>owl</name></label><label><name>night</name><type>tag</type></label>"
    return (
        f"<annotations><meta><task><labels>{labels}</labels></task></meta>"
        f'<image id="0" name="a/图.png" width="{WIDTH}" height="{HEIGHT}">{shapes}</image>'
        f'<image id="1" name="b.png" width="{WIDTH}" height="{HEIGHT}"/></annotations>'
    )


def test_cvat_shapes_are_turned_grouped_and_decoded(tmp_path):
    text = cvat(
        '<box label="cat" xtl="10" ytl="20" xbr="50" ybr="30" rotation="90.00" group_id="0"/>'
        '<ellipse label="cat" cx="50" cy="50" rx="20" ry="10" rotation="90" group_id="0"/>'
        '<mask label="dog" rle="1, 3, 2" left="4" top="6" width="3" height="2" group_id="3"/>'
        '<polygon label="dog" points="10,10;15,10;15,15;10,15" group_id="3">'
        '<attribute name="is_crowd">true</attribute></polygon>'
        '<polyline label="owl" points="1,1;2,2"/><mask label="dog" rle="1, 9" width="3" height="2"/>'
        '<box label="cat" xtl="1,5" ytl="0" xbr="5" ybr="5"/><tag label="night"/>'
    )
    (tmp_path / "task.zip").write_bytes(zipped({"annotations.xml": text, "images/a/图.png": png([[1]])}))
    for path in (saved(tmp_path / "a.xml", text, "utf-16"), tmp_path / "task.zip"):
        file, [content, empty] = read(path)
        assert objects(file, content) == [
            ("cat", 400, [25, 5, 10, 40]),
            ("cat", pytest.approx(200 * math.pi, 0.005), [40, 30, 20, 40]),
            ("dog", 28, [4, 6, 11, 9]),
        ]
        dog = content.objects[2]
        assert pixels_of(dog.segmentation, WIDTH, HEIGHT)[6:8, 4:7].tolist() == [[0, 1, 1], [1, 0, 0]]
        assert (dog.iscrowd, content.lost, list(causes(file))) == (True, {1, 2, 3}, [5, 6, 7])
        assert [term.name for term in file.categories.values()] == ["owl", "cat", "dog"]
        assert empty.is_usable and not empty.objects
    assert [photo.name for photo in file.photos] == ["images/a/图.png"]


def test_cvat_xml_is_limited_for_each_image_and_as_a_whole(tmp_path, monkeypatch):
    def images(count, points):
        drawn = f'<polygon label="cat" points="{"1,1;" * points}"/>'
        each = (f'<image name="{n}.png" width="9" height="9">{drawn}</image>' for n in range(count))
        return saved(tmp_path / "a.xml", f"<annotations>{''.join(each)}</annotations>")

    monkeypatch.setattr("annotation.formats.cvat.MAX_RECORD", 50_000)
    monkeypatch.setattr("annotation.formats.cvat.MAX_CHARACTERS", 200_000)
    assert len(read(images(30, 1000))[0].images) == 30
    with pytest.raises(InputError, match=r"^a\.xml: One image's XML is past the limit"):
        read(images(1, 20_000))
    with pytest.raises(InputError, match=r"^a\.xml: It is larger than the limit"):
        read(images(60, 1000))
    monkeypatch.setattr("annotation.formats.cvat.MAX_ELEMENTS", 10)
    assert len(read(images(30, 3))[0].images) == 30
    with pytest.raises(InputError, match="limit of 10 elements"):
        read(saved(tmp_path / "a.xml", cvat("<tag/>" * 10)))


def region(id, kind="polygonlabels", label="cat", **value):
    value = (value or {"points": TRIANGLE}) | ({kind: [label]} if kind.endswith("labels") else {})
    return {"id": id, "type": kind, "original_width": WIDTH, "original_height": HEIGHT, "value": value}


def task(id, *regions, image="a.png", **fields):
    return {"id": id, "data": {"image": image}, "annotations": [{"result": regions}], **fields}


def test_label_studio_regions_are_percentages_and_brushes_are_listed(tmp_path):
    regions = [
        region("p"),
        region("r", "rectanglelabels", x=10, y=10, width=10, height=5, rotation=90),
        region("l") | {"value": {"points": TRIANGLE, "labels": ["cat"]}},
        region("two", "polygon"),
        region("two", "labels", "dog"),
        region("b", "brushlabels", "owl", rle=[0, 1]),
        region("v", "vectorlabels", "owl", vertices=[]),
        {"type": "relation", "from_id": "p", "to_id": "r"},
    ]
    file, [content] = read(saved(tmp_path / "a.json", [task(1, *regions)]))
    assert objects(file, content) == [
        ("cat", 400, [20, 10, 40, 20]),
        ("cat", 100, [15, 10, 5, 20]),
        ("cat", 400, [20, 10, 40, 20]),
        ("dog", 400, [20, 10, 40, 20]),
    ]
    assert (content.lost, list(causes(file))) == ({3}, ["b", "v"])


def test_label_studio_takes_one_answer_of_each_task(tmp_path):
    cat, dog = {"id": 8, "result": [region("a")]}, {"result": [region("a", label="dog")]}
    tasks = [
        task(1, annotations=[cat], predictions=[dog, 4]),
        task(2, annotations=[], predictions=[dog]),
        task(3, annotations=[cat | {"was_cancelled": True}], predictions=[dog]),
        task(4, annotations=[cat, dog | {"ground_truth": True}]),
        task(5, annotations=[]),
        task(6),
    ]
    file, contents = read(saved(tmp_path / "a.json", tasks))
    found = {each.image.id: [name for name, _, _ in objects(file, each)] for each in contents}
    assert found == {"1": ["cat"], "2": ["dog"], "4": ["dog"], "6": []}
    assert list(causes(file)) == ["3", 8, "5"]


def test_label_studio_regions_stay_on_the_photo_they_were_drawn_on(tmp_path):
    pair = {"image": "before.png", "after": "after.png"}
    first, second = region("a") | {"to_name": "image"}, region("b") | {"to_name": "after"}
    file, _ = read(
        saved(
            tmp_path / "a.json", [task(1, second, region("c"), data=pair), task(2, first, second, data=pair)]
        )
    )
    assert [image.file_name for image in file.images.values()] == ["after.png"]
    assert "several photos" in causes(file)["2"]


def test_label_studio_addresses_become_the_names_of_the_photos(tmp_path):
    names = {
        "/data/upload/3/0a1b2c3d-caf%C3%A9.jpg": "café.jpg",
        "/data/local-files/?d=set%2Fa/my%20cat.jpg": "set/a/my cat.jpg",
        "shots/20240101-1.jpg?signature=1": "shots/20240101-1.jpg",
        "/data/upload/3/aaaaaaaa-1.jpg": "aaaaaaaa-1.jpg",
        "/data/upload/3/bbbbbbbb-1.jpg": "bbbbbbbb-1.jpg",
    }
    tasks = [task(id, region("a"), image=address) for id, address in enumerate(names)]
    file, _ = read(saved(tmp_path / "a.json", tasks))
    assert [image.file_name for image in file.images.values()] == list(names.values())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('<annotations><track id="0"/></annotations>', "video tracks"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><annotations>&b;</annotations>', "entities"),
        ("<annotation><object/></annotation>", "another kind"),
        (cvat("")[:-20], "not well-formed"),
        (cvat(""), "has no annotations"),
        ([{"image_id": 1, "category_id": 1, "score": 0.5}], "Put the list as “annotations”"),
        ([{"annotation_id": 1, "image": "a.png"}], "JSON-MIN"),
        ({"hello": 1}, "none of the formats that are read: COCO, LVIS"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_used_is_refused_with_what_to_do(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(saved(tmp_path / "upload", content))


@pytest.mark.parametrize(
    ("photo", "categories", "format"),
    [
        ({"file_name": "COCO_val2014_000000000001.jpg"}, 1, "LVIS v0.5"),
        ({"coco_url": "val2017/000000000001.jpg"}, 1, "LVIS v1"),
        ({"file_name": "000000000001.jpg"}, 1230, "LVIS v0.5"),
        ({"file_name": "000000000001.jpg"}, 1203, "LVIS v1"),
        ({"file_name": "000000000001.jpg"}, 1, "LVIS"),
    ],
)
def test_the_versions_of_lvis_are_told_apart(tmp_path, photo, categories, format):
    content = {
        "images": [{"id": 1, "width": 4, "height": 4, "neg_category_ids": [0], **photo}],
        "categories": [{"id": id, "name": f"thing {id}"} for id in range(categories)],
    }
    file, [only] = read(saved(tmp_path / "a.json", content))
    assert (file.format, only.image.file_name) == (format, "000000000001.jpg")


@needs_data
def test_cocoa_keeps_the_2014_names_that_lvis_drops():
    with open_annotations(DATA / "cocoa/derived_cocoa.json") as file:
        assert all((DATA / "cocoa/images" / image.file_name).exists() for image in file.images.values())


def test_an_lvis_file_of_negatives_alone_is_read_with_its_rights_and_frequencies(tmp_path):
    image = {"width": 4, "height": 4, "file_name": "a.jpg", "neg_category_ids": [7]}
    content = {
        "images": [image | {"id": 1, "license": 2, "flickr_url": "f"}, image | {"id": 2, "credit": "Lab"}],
        "licenses": [{"id": 2, "name": "CC BY", "url": ""}],
        "categories": [{"id": 7, "name": "cat", "frequency": "r"}],
    }
    with open_annotations(saved(tmp_path / "a.json", content)) as file:
        found = all_instances(file)
    assert [(each.licence, each.credit) for each in found.images.values()] == [("CC BY", "f"), ("", "Lab")]
    assert (found.categories[7].frequency, found.categories[7].imported_id) == ("r", 7)
