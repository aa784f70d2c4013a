"""How many spreads a band reaches: a logistic curve's answer, moved toward the backtest's.

Errors of neighbouring origins overlap, so even dozens of them are too few to be ranked alone. Every
step here grows as alpha falls, so bands at different levels nest.
"""

import math

import numpy as np

from ..ranks import Floats, Ints, rank
from .windows import ratio

# The curve counts for as much as this many errors, and this many more for each step ahead, since
# the errors of a distant step overlap most.
CURVE_WEIGHT, STEP_WEIGHT = 100, 5
# A spread near 0 makes a score of any size. None counts for more than this in the mean, and the
# backtest's answer is kept between these multiples of the curve's.
LARGEST_SCORE, LEAST_SHARE, MOST_SHARE = 4, 0.05, 2.5
# The curve is even-sided, and errors may not be. Against one tail's own ranks it counts for this.
TAIL_CURVE_WEIGHT = 30


def of(scores: Floats, alpha: float, side: str) -> tuple[Floats, Floats, Ints]:
    """The multipliers below and above, and the number of scores, which lie along the last axis."""
    n = (~np.isnan(scores)).sum(axis=-1)
    if side == "both":
        both = _two_sided(scores, n, alpha)
        return both, both, n
    tail = alpha / 2 if side == "tails" else alpha
    even = _two_sided(scores, n, min(2 * tail, 1))
    trust = n / (n + TAIL_CURVE_WEIGHT)
    most = MOST_SHARE * _curve(tail)
    below, above = (
        even + trust * np.maximum(np.minimum(_ranked(signed, n, tail, even), most) - even, 0)
        for signed in (-scores, scores)
    )
    return below, above, n


def _curve(alpha: float) -> float:
    """The size that a logistic error exceeds with chance alpha, if its mean size is 1."""
    return math.log((2 - alpha) / alpha) / math.log(4)


def _two_sided(scores: Floats, n: Ints, alpha: float) -> Floats:
    curve = _curve(alpha)
    sizes = np.abs(scores, order="C")
    # fmax turns NaN into 0.
    total = np.minimum(np.fmax(sizes, 0), LARGEST_SCORE).sum(axis=-1)
    by_mean = curve * np.maximum(ratio(total, n.astype(float)), LEAST_SHARE)
    by_rank = np.clip(_ranked(sizes, n, alpha, by_mean), curve * LEAST_SHARE, curve * MOST_SHARE)
    backtested = np.sqrt(by_mean * by_rank)

    steps = np.arange(1, n.shape[-1] + 1)
    trust = n / (n + CURVE_WEIGHT + STEP_WEIGHT * steps)
    return backtested**trust * curve ** (1 - trust)


def _ranked(scores: Floats, n: Ints, alpha: float, otherwise: Floats) -> Floats:
    """The conformal quantile. With too few scores, the largest or `otherwise`, if that is more."""
    k = rank(np.arange(scores.shape[-1] + 1), alpha).astype(np.intp)[n]
    place = np.maximum(np.minimum(k, n) - 1, 0)
    kth = np.take_along_axis(np.sort(scores, axis=-1), place[..., None], axis=-1)[..., 0]
    return np.where(k > n, np.fmax(kth, otherwise), kth)
