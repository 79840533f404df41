"""The measures of agreement, on figures whose values are known."""

import pytest

from annotation.agreement import THING, compare_masks, compare_scenes, summary
from annotation.scenes import Region


def strip(left, right):
    return [[left, 10, right, 10, right, 30, left, 30]]


def measured(a, b, things=frozenset({1, 2})):
    # The boundary tolerance is 1 pixel.
    return summary([compare_masks(a, b, things, 100, 50)], things)


def test_a_shifted_mask_and_an_extra_one():
    result = measured({1: [strip(10, 30)]}, {1: [strip(15, 35), strip(60, 80)]})

    assert (result["mask_iou"], result["f1"]) == pytest.approx((0.6, 2 / 3))
    # Of each perimeter of 80: 16 along the top and the bottom, and 1 at each end of the inner side.
    assert result["boundary_f"] == pytest.approx(34 / 80)
    assert result["panoptic"]["All"] == pytest.approx({"pq": 0.4, "sq": 0.6, "rq": 2 / 3, "n": 1})


def test_matching_is_by_greatest_total_and_not_greedy():
    result = measured({1: [strip(10, 30), strip(15, 35)]}, {1: [strip(11, 31), strip(6, 26)]})
    assert (result["f1"], result["mask_iou"]) == pytest.approx((1, 2 / 3))


def test_poor_matches_and_other_categories_do_not_count():
    result = measured({1: [strip(10, 30)], 2: [strip(60, 80)]}, {1: [strip(20, 40), strip(60, 80)]})
    assert (result["f1"], result["mask_iou"], result["panoptic"]["All"]["pq"]) == (0, None, 0)


def test_one_object_may_carry_two_categories_and_stuff_is_one_segment():
    twice = {1: [strip(10, 30)], 2: [strip(10, 30)]}
    quality = measured(twice | {3: [strip(40, 80)]}, twice | {3: [strip(40, 60), strip(60, 80)]})["panoptic"]
    assert [quality[name]["pq"] for name in ("Things", "Stuff", "Large")] == [1, 1, 1]


def test_scenes_in_another_order_agree_on_regions_but_not_on_what_is_visible():
    cup, plate = Region("cup", False, strip(10, 50)), Region("plate", False, strip(40, 80))
    result = summary([compare_scenes([cup, plate], [plate, cup], 100, 50)], {THING})

    assert (result["region_f"], result["panoptic"]["All"]["pq"]) == (1, 0.75)
    assert result["edge_f"] < 1
