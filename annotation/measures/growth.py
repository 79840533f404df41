"""How a vocabulary fills as images are added."""

from collections.abc import Sequence

import numpy as np
from scipy.special import gammaln


def expected_categories(image_counts: Sequence[int], images: int, drawn: int) -> float:
    """How many categories show in `drawn` of the images, averaged over every way to draw them.

    `image_counts` says how many of the images hold each category.
    """
    without = images - np.array([n for n in image_counts if images - n >= drawn])
    missed = gammaln(without + 1) - gammaln(without - drawn + 1)
    missed -= gammaln(images + 1) - gammaln(images - drawn + 1)
    return float(len(image_counts) - np.exp(missed).sum())
