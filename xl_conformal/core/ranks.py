"""The conformal rank, and the quantiles and guarantees that follow from it."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]


def miss_budget(mass: Any, alpha: Any) -> Any:
    """How much of `mass` may be missed.

    Alpha is nudged up by more than the float error in `1 - level` or in an adaptive step,
    and by less than any difference that a person means.
    """
    return mass * (alpha + abs(alpha) * 1e-12 + 6e-17)


def rank(n: Any, alpha: Any) -> Any:
    """k = ceil((n + 1)(1 - alpha)), as a float, for numbers or arrays.

    Above n no finite band is justified. Below 1 the band is empty.
    """
    return n + 1 - miss_budget(n + 1, alpha) // 1


def min_n(alpha: float) -> int:
    """The fewest scores that give a finite band."""
    nearest = round(1 / alpha) - 1
    return nearest if rank(nearest, alpha) <= nearest else nearest + 1


def guaranteed_coverage(n: Any, alpha: Any) -> Any:
    return np.clip(rank(n, alpha) / (n + 1), 0, 1)


def quantile(scores: Floats, alpha: float) -> float:
    """The k-th smallest score: inf when there are too few, -inf at a level of 1 or more."""
    k = int(rank(len(scores), alpha))
    if k > len(scores):
        return math.inf
    if k < 1:
        return -math.inf
    return float(np.partition(scores, k - 1)[k - 1])


def weighted_quantile(scores: Floats, weights: Floats, alpha: float) -> float:
    """The quantile when infinity has weight 1 (Barber et al., 2023)."""
    descending = np.argsort(scores)[::-1]
    mass_above = 1 + np.concatenate([[0], np.cumsum(weights[descending])])
    affordable = np.count_nonzero(mass_above[:-1] <= miss_budget(mass_above[-1], alpha))
    return float(scores[descending[affordable - 1]]) if affordable else math.inf


def tie_share(scores: Floats, q: float, alpha: float) -> float:
    """The chance that a new score equal to q ranks at or below it, if ties fall at random."""
    tied = np.isclose(scores, q, rtol=1e-12, atol=0)
    below = np.count_nonzero((scores < q) & ~tied)
    return float((rank(len(scores), alpha) - below) / (np.count_nonzero(tied) + 1))
