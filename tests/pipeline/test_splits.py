from collections import Counter
from random import Random

import pytest

from pipeline.releases.splits import DEFAULT_SHARES, Candidate, Placed, assign


def images(ids, groups=None, finished=True):
    return [Candidate(id, f"photo {id}", (groups or {}).get(id), finished) for id in ids]


def placed(splits, groups=None):
    return [Placed(id, (groups or {}).get(id), split) for id, split in splits.items()]


def test_shares_are_met_exactly_and_follow_from_the_seed():
    some = images(range(1, 21)) + images(range(21, 1001), finished=False)
    splits = assign(some, [], DEFAULT_SHARES, 0)
    assert Counter(splits.values()) == {"train": 800, "val": 100, "test": 100}
    assert Counter(splits[id] for id in range(1, 21)) == {"train": 16, "val": 2, "test": 2}
    assert splits == assign(reversed(some), [], DEFAULT_SHARES, 0) != assign(some, [], DEFAULT_SHARES, 1)


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_small_project_has_something_to_train_on(size):
    for seed in range(100):
        splits = assign(images(range(1, size + 1)), [], {"train": 10, "val": 45, "test": 45}, seed)
        assert "train" in splits.values()
    assert set(assign(images([1, 2]), [], {"train": 0, "val": 0, "test": 100}, 0).values()) == {"test"}


def test_images_that_come_one_at_a_time_are_shared_out_too():
    splits = {}
    for id in range(1, 301):
        splits = assign(images(range(1, id + 1)), placed(splits), DEFAULT_SHARES, 0)
    assert all(15 <= Counter(splits.values())[split] <= 45 for split in ("val", "test"))


def test_growth_and_new_shares_move_nothing_and_copies_stay_together():
    random, splits, groups = Random(1), {}, {}
    for _ in range(20):
        for id in range(len(splits) + 1, size := len(splits) + random.randint(2, 20)):
            if id > 1 and random.random() < 0.3:
                other = random.randrange(1, id)
                groups[id] = groups.setdefault(other, other)
        train = random.randint(0, 80)
        shares = {"train": train, "val": 20, "test": 80 - train}
        grown = assign(images(range(1, size), groups), placed(splits, groups), shares, 0)
        assert splits.items() <= grown.items()
        assert all(grown[id] == grown[group] for id, group in groups.items())
        splits = grown


def test_a_bridge_never_moves_an_image_out_of_training_even_one_that_is_left_out():
    groups = {1: 1, 2: 1, 3: 1}
    before = placed({1: "test", 2: "train", 4: "test"}, groups)
    assert assign(images([1, 3, 4], groups), before, DEFAULT_SHARES, 0) == {1: "train", 3: "train", 4: "test"}
