"""Adaptive conformal inference (Gibbs and Candès, 2021). The level is never clipped."""

from typing import Any, NamedTuple

import numpy as np

from .order_stats import SliceRanks
from .ranks import Floats, Ints, rank


class AciRun(NamedTuple):
    """An adaptive run, with one entry for each round.

    alpha_t, next_alpha: The working level before the round, and after it.
    q: The largest score that its band allowed: inf if unbounded, and -inf if empty.
    missed: 1 or 0, or NaN where the score was blank.
    """

    alpha_t: Floats
    q: Floats
    missed: Floats
    next_alpha: Floats


def level_after(start: Any, rounds: Any, misses: Any, alpha: float, gamma: float) -> Any:
    """The recursion in closed form, so that float error does not build up over a run."""
    return start + gamma * (rounds * alpha - misses)


def levels(missed: Floats, start: float, alpha: float, gamma: float) -> tuple[Floats, Floats]:
    """The level before and after each round. A NaN round leaves it alone."""
    rounds, misses = np.cumsum(~np.isnan(missed)), np.nancumsum(missed)
    after = np.round(level_after(start, rounds, misses, alpha, gamma), 14)
    return np.concatenate([[start], after])[:-1], after


def run(
    scores: Floats,
    calibration: Floats,
    alpha: float,
    gamma: float,
    start: float,
    grow: bool,
    window: int | None,
) -> AciRun:
    known = ~np.isnan(scores)
    pool = SliceRanks(np.concatenate([calibration, scores[known]]) if grow else calibration)
    rounds = np.cumsum(known) - known
    stop = len(calibration) + rounds * grow
    first = np.maximum(stop - window, 0) if window else np.zeros_like(stop)
    n = stop - first
    # A round misses when k scores lie below it, so no quantile is needed until the end.
    below = pool.count_below(first[known], stop[known], scores[known])
    missed = np.full(len(scores), np.nan)
    missed[known] = _misses(n[known], below, alpha, gamma, start)
    used = level_after(start, rounds, np.nancumsum(missed) - (missed == 1), alpha, gamma)
    before, after = levels(missed, start, alpha, gamma)
    return AciRun(before, pool.kth(first, stop, rank(n, used)), missed, after)


def _misses(n: Ints, below: Ints, alpha: float, gamma: float, start: float) -> Any:
    """A round misses unless earlier misses have sunk the level far enough to cover it."""
    if gamma == 0:
        return below >= rank(n, start)
    rounds = np.arange(len(n))
    nearest = np.round((level_after(start, rounds, 0, alpha, gamma) - 1 + below / (n + 1)) / gamma)
    too_few = nearest - (below < rank(n, level_after(start, rounds, nearest, alpha, gamma)))
    misses = 0
    return np.diff([0, *[misses := misses + (misses <= most) for most in too_few.tolist()]])


def miss_rate_bound(rounds: int, start: float, gamma: float, pending: int) -> float:
    return (max(start, 1 - start) + pending * gamma) / (rounds * gamma)
