"""95% intervals. The same scores in the same order always give the same interval.

The percentile bootstrap is written with numpy alone, because the leaderboard resamples hundreds
of columns at once and scipy takes longer to import than the rest of the command takes to run.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from cloudir.analysis.results import Values

SEED = 29185
CONFIDENCE = 0.95
# On fewer items than this a bootstrap interval is too narrow to rely on.
FEWEST_ITEMS = 20
_BLOCKS, _BLOCK_SIZE = 10, 100
_Z = 1.959964

Interval = tuple[float, float] | tuple[None, None]


def resampled_means(scores: Values, strata: Sequence[int] = ()) -> Values:
    """The means of 1,000 resamples of the rows, which every column shares, so they are paired.

    `strata` are the lengths of runs of rows. Each run is resampled apart, and weighs the same.
    """
    sizes = tuple(strata) or (len(scores),)
    if len(sizes) > 1:
        scores = (scores.T * np.repeat(len(scores) / len(sizes) / np.array(sizes), sizes)).T
    sums: Values = np.concatenate([block @ scores for block in _draws(sizes)])
    return sums / len(scores)


def interval_of(means: Values, items: int) -> Interval:
    """From the resampled means of that many items. One item has no interval."""
    if items < 2:
        return None, None
    # The same as np.quantile, which takes ten times as long.
    places = (len(means) - 1) * np.array([1 - CONFIDENCE, 1 + CONFIDENCE]) / 2
    low, high = np.interp(places, np.arange(len(means)), np.sort(means))
    return rounded(low), rounded(high)


def mean_interval(scores: Values) -> Interval:
    return interval_of(resampled_means(scores), len(scores))


def share_interval(hits: int, tries: int) -> Interval:
    """Wilson's interval, which unlike a bootstrap has a width when all or none are hits."""
    if not tries:
        return None, None
    centre = (hits + _Z**2 / 2) / (tries + _Z**2)
    half_width = _Z * sqrt(hits * (tries - hits) / tries + _Z**2 / 4) / (tries + _Z**2)
    return rounded(centre - half_width), rounded(centre + half_width)


def rounded(value: float | np.floating) -> float:
    """Drop the last digits, which depend on the processor and the order of summing."""
    return round(float(value), 4) + 0.0


@lru_cache(maxsize=8)
def _draws(strata: tuple[int, ...]) -> NDArray[np.uint8]:
    """How often each resample draws each item, in blocks that keep a product's memory small."""
    # numpy promises that RandomState's stream, unlike default_rng's, will never change.
    random = np.random.RandomState(SEED)
    items, ends = sum(strata), np.cumsum(strata)
    # One pair of bounds is several times as fast as a pair for each item.
    low, high = (0, items) if len(strata) == 1 else np.repeat([ends - strata, ends], strata, axis=1)
    draws = np.empty((_BLOCKS * _BLOCK_SIZE, items), np.uint8)
    for resample in draws:
        resample[:] = np.bincount(random.randint(low, high, items, np.int32), None, items)
    return draws.reshape(_BLOCKS, _BLOCK_SIZE, items)
