from random import Random

import numpy as np
import pytest

from annotation.duplicates.search import find_groups
from benchmarks.duplicates import CHANGES, altered, fingerprints, screened, synthetic
from tests.annotation.samples import DATA

needs_photos = pytest.mark.skipif(not DATA.exists(), reason="The reference data is absent.")


@needs_photos
@pytest.mark.parametrize("change", CHANGES)
def test_copies_are_found_and_no_two_photos_are_grouped(change):
    files, random = [path.read_bytes() for path in sorted(DATA.glob("coco/images/*.jpg"))], Random(5)
    copies = fingerprints([altered(data, change, random) for data in files])
    found, false_groups = screened(fingerprints(files), copies, others=1000)
    assert found >= 0.95
    assert false_groups == 0


@needs_photos
def test_the_photos_of_other_datasets_are_told_apart():
    # Several of these sets draw on COCO, and name a photo by its id there.
    paths = {path.stem[-12:]: path for path in sorted(DATA.rglob("*.jpg"))}
    names = list(paths)
    groups = find_groups(fingerprints([path.read_bytes() for path in paths.values()]))
    assert [[names[position] for position in group] for group in groups] == []


def test_blanks_gradients_and_faint_noise_match_nothing():
    random, ramp = np.random.default_rng(0), np.linspace(0, 1, 32)
    blanks = [np.full((32, 32), level) for level in range(0, 256, 5)]
    gradients = [np.tile(40 + ramp * rise, (32, 1)) for rise in range(5, 200, 5)]
    noisy = [each.clip(9, 240) + random.normal(0, 2, (32, 32)) for each in blanks + gradients]
    assert find_groups(np.array(blanks + gradients + noisy).astype(np.uint8)) == []


def test_many_copies_of_two_versions_make_one_group():
    photo, other = synthetic(2)
    prints = np.array([photo] * 50 + [photo // 10 * 9] * 50 + [other])
    assert find_groups(prints) == [list(range(100))]
    assert find_groups(prints[:1]) == find_groups(prints[:0]) == []
