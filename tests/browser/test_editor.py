"""Each of the editor's tools, by mouse, pen, finger and key, down to the mask that is stored."""

import io
import json
from pathlib import Path

import pytest
import shapely
import skimage.data
from PIL import Image
from playwright.sync_api import expect
from shapely import Polygon, box

from annotation.errors import InputError
from annotation.export import export
from annotation.geometry import make_shape, shapes, to_shapely
from annotation.measures import overlap
from tests.annotation.read_back import read_back
from tests.annotation.samples import BLUE, RED, encoded, exif, halves, is_near
from tests.browser.editing import Finger, Pointing, outlining, saved_shape, show_instead

COFFEE = Path(skimage.data.data_dir) / "coffee.png"
SHARED = json.loads((Path(__file__).parents[2] / "frontend/client/src/geometry/check.cases.json").read_text())
ZIGZAG = [(420, 80), (440.25, 130), (415.5, 170), (445, 210), (420, 260)]
NEIGHBOUR = [value for point in [*ZIGZAG, (560, 260), (560, 80)] for value in point]


@pytest.fixture
def editor(new_page, live_server):
    def start(neighbours=(), **options):
        page = new_page(**{"viewport": {"width": 1280, "height": 720}} | options)
        return outlining(page, live_server.url, COFFEE, "cup", (290, 140), neighbours)

    return start


@pytest.mark.parametrize("case", SHARED["cases"], ids=lambda case: case["name"])
def test_the_server_gives_the_verdicts_that_the_editor_foretells(case):
    assert (SHARED["max_vertices"], SHARED["max_length"]) == (shapes.MAX_VERTICES, shapes.MAX_LENGTH)
    if case["verdict"] == "refused":
        with pytest.raises(InputError):
            make_shape(case["parts"], **SHARED["photo"])
        return
    shape = make_shape(case["parts"], **SHARED["photo"])
    rings = [[list(zip(ring[::2], ring[1::2], strict=True)) for ring in part] for part in case["parts"]]
    drawn = shapely.MultiPolygon([(outer, holes) for outer, *holes in rings])
    assert shape.area == pytest.approx(case["area"])
    assert (drawn.is_valid and drawn.equals(to_shapely(shape.segmentation))) == (case["verdict"] == "kept")


@pytest.mark.parametrize("device", ["mouse", "pen", "touch"])
def test_every_tool_works_without_a_keyboard(editor, device):
    tablet = {"has_touch": True, "viewport": {"width": 820, "height": 1180}}
    ana = editor([NEIGHBOUR], **tablet if device == "touch" else {})
    hand = Finger(ana) if device == "touch" else Pointing(ana, device)

    def push(name):
        button = ana.page.get_by_role("button", name=name, exact=True)
        (button.tap if device == "touch" else button.click)()

    hand.tap((50, 50), (90, 50))
    push("Drop")
    hand.tap((200, 80), (418, 78), (418, 262), (200, 260), (60, 300))  # Along the neighbour.
    push("Back")
    push("Finish")
    hand.drag((300, 80), (300, 60), (300, 30))
    hand.drag((200, 80), (180, 80), (160, 60))
    hand.drag((310, 260), (310, 290), (310, 330))
    push("Erase")
    hand.tap((310, 330))
    push("Redraw")
    hand.drag((250, 260), (250, 340), (350, 340), (350, 260))
    push("Cut")
    hole = [(250, 170), (330, 170), (330, 225), (250, 225)]
    hand.drag(*hole, hole[0])
    push("Undo")
    push("Redo")
    push("Add")
    hand.tap((-6, 300), (80, 300), (80, 380), (-6, 380), (-6, 300))
    ana.submit()

    bump = [(350, 260), (350, 340), (250, 340), (250, 260)]
    body = Polygon([(160, 60), (300, 30), *ZIGZAG, *bump, (200, 260)], [hole])
    saved = saved_shape()
    assert overlap(saved, body.union(box(0, 300, 80, 380))) > 0.99
    assert set(ZIGZAG) <= set(map(tuple, shapely.get_coordinates(saved).tolist()))
    assert saved.bounds[0] == 0


def test_keys_free_the_pen_from_a_neighbour_and_faults_show_before_sending(editor):
    ana = editor([NEIGHBOUR])
    ana.outline([(100, 100.1), (150, 100.1), (50, 100.1)])
    expect(ana.page.get_by_role("button", name="Submit outline")).to_be_disabled()

    ana.page.keyboard.down("Shift")
    ana.click((200, 80), (417, 77))
    ana.page.keyboard.up("Shift")
    ana.press("s")
    ana.outline([(417, 263), (200, 260), (150, 170)])
    ana.drag((417, 263), (500, 200))  # Under the neighbour, and then out again.
    ana.drag((500, 200), (417, 263))
    ana.drag((200, 260), (300, 20))
    ana.sees("crosses or overlaps itself")
    ana.press("Control+z")
    expect(ana.page.get_by_text("crosses or overlaps itself")).to_be_hidden()
    ana.hover((150, 170))
    ana.page.evaluate("new Promise(requestAnimationFrame)")
    ana.press("Delete", "r")
    ana.outline([(250, 261), (300, 320), (350, 262)])
    ana.submit()

    expected = Polygon([(200, 80), (417, 77), (417, 263), (350, 262), (300, 320), (250, 261), (200, 260)])
    assert saved_shape().hausdorff_distance(expected) < 1.5


def test_a_photo_stored_on_its_side_is_outlined_and_exported_upright(new_page, live_server, tmp_path):
    (tmp_path / "turned.jpg").write_bytes(encoded(halves(), "JPEG", exif=exif(6)))
    ana = outlining(new_page(), live_server.url, tmp_path / "turned.jpg", "cup", (10, 30))
    ana.press("f")
    [top, bottom] = ana.on_screen((16, 5), (16, 35))
    screen = Image.open(io.BytesIO(ana.page.screenshot())).convert("RGB")
    assert is_near(screen.getpixel(top), RED) and is_near(screen.getpixel(bottom), BLUE)
    ana.outline([(2, 22), (18, 22), (18, 38), (2, 38)])
    ana.submit()

    export(ana.project, "lvis", tmp_path / "out", partial=True)
    [[mask]] = read_back(tmp_path / "out", "lvis").values()
    assert (mask.shape, mask.sum(), mask[22:38, 2:18].all()) == ((40, 20), 256, True)


def test_a_rejected_mask_of_6000_vertices_is_mended_among_3000_neighbours(editor):
    ana = editor()
    disc = shapely.Point(290, 140).buffer(100, quad_segs=1500).difference(box(250, 160, 280, 190))
    rings = [shapely.get_coordinates(ring).ravel().tolist() for ring in (disc.exterior, *disc.interiors)]
    mask = {"label": "r", "rings": make_shape([rings], 600, 400).segmentation, "bbox": [], "crowd": False}
    corners = [(x * 6, 280 + y * 4) for x in range(100) for y in range(30)]
    others = [
        {"label": f"{x} {y}", "rings": [[x, y, x + 4, y, x, y + 3]], "bbox": [x, y, 4, 3], "crowd": False}
        for x, y in corners
    ]
    show_instead(ana, others=others, rejected={"mask": mask, "reasons": ["spill"]})

    ana.press("m", "r")
    ana.drag((290, 40), (340, 90), (390, 140))
    ana.submit()
    assert overlap(saved_shape(), disc.difference(Polygon([(290, 40), (390, 140), (400, 30)]))) > 0.99
