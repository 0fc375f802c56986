"""Whether paired differences are more than chance, and how small a difference could be seen."""

from collections.abc import Sequence
from math import ceil, log2, sqrt

import numpy as np
from scipy import stats

from cloudir.analysis.intervals import CONFIDENCE, SEED
from cloudir.analysis.results import Values

ALPHA = 1 - CONFIDENCE
POWER = 0.8
_PERMUTATIONS = 4999
_VALUES_AT_ONCE = 500_000
# A smaller one is shown as 0.0 points.
_NO_DIFFERENCE = 0.05


def permutation_p(differences: Values) -> float:
    """Two-sided, by flipping each difference's sign; exact on up to twelve items."""
    if len(differences) < 2:
        return 1.0
    test = stats.permutation_test(
        (differences,),
        lambda flipped, axis: np.abs(flipped.mean(axis)),
        permutation_type="samples",
        alternative="greater",
        vectorized=True,
        n_resamples=_PERMUTATIONS,
        batch=max(1, _VALUES_AT_ONCE // len(differences)),
        random_state=np.random.RandomState(SEED),
    )
    return float(test.pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected so that the chance of any false finding among them all is at most the level."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    steps = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    corrected[order] = np.maximum.accumulate(steps).clip(max=1)
    return list(map(float, corrected))


def smallest_visible(differences: Values, comparisons: int) -> float | None:
    """The true difference that this many items of this spread would show four times in five.

    None if the items are too few to show any, even if one model won on all of them.
    """
    count, level = len(differences), ALPHA / comparisons
    if 2.0 ** (1 - count) > level:
        return None
    quantiles = stats.t.ppf(1 - level / 2, count - 1) + stats.t.ppf(POWER, count - 1)
    return float(quantiles * differences.std(ddof=1) / sqrt(count))


def items_needed(differences: Values) -> int | None:
    """How many items of this spread would show a true difference of this size four times in five.

    None if there is no difference to show, or no spread to go by.
    """
    if len(differences) < 2 or abs(differences.mean()) < _NO_DIFFERENCE:
        return None
    z_level, z_power = stats.norm.ppf([1 - ALPHA / 2, POWER])
    # The last term allows for the spread being estimated too (Guenther, 1981).
    spread = differences.std(ddof=1) / differences.mean()
    count = float(((z_level + z_power) * spread) ** 2 + z_level**2 / 2)
    # The test counts only items that differ, and cannot find fewer than six more than chance.
    return ceil(max(count, ceil(1 - log2(ALPHA)) / float(np.mean(differences != 0))))
