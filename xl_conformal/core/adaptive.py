"""Adaptive conformal inference (Gibbs and Candès, 2021). The level is never clipped."""

from typing import Any, NamedTuple

import numpy as np

from .order_stats import SliceRanks
from .ranks import Flags, Floats, Ints, rank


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
    # Each round ranks pool[first:stop], which ends before its own score.
    stop = len(calibration) + rounds * grow
    first = np.maximum(stop - window, 0) if window else np.zeros_like(stop)
    n = stop - first
    # A round misses when k scores lie below it, so no quantile is needed until the end.
    below = pool.count_below(first[known], stop[known], scores[known])
    missed = np.full(len(scores), np.nan)
    missed[known] = _misses(n[known], below, alpha, gamma, start)
    earlier_misses = np.nancumsum(missed) - (missed == 1)
    unrounded = level_after(start, rounds, earlier_misses, alpha, gamma)
    before, after = levels(missed, start, alpha, gamma)
    return AciRun(before, pool.kth(first, stop, rank(n, unrounded)), missed, after)


def _misses(n: Ints, below: Ints, alpha: float, gamma: float, start: float) -> Flags:
    """A round misses unless earlier misses have sunk the level far enough to cover it."""
    if gamma == 0:
        return below >= rank(n, start)
    missed, so_far = [], 0
    for most in _most_earlier_misses(n, below, alpha, gamma, start).tolist():
        miss = so_far <= most
        missed.append(miss)
        so_far += miss
    return np.array(missed, bool)


def _most_earlier_misses(n: Ints, below: Ints, alpha: float, gamma: float, start: float) -> Floats:
    """For each round, the most earlier misses after which its band would still be too narrow.

    This takes the arithmetic out of the loop over rounds, which is left only to count.
    """
    rounds = np.arange(len(n))
    with_no_misses = level_after(start, rounds, 0, alpha, gamma)
    # The rank is `below` at the level 1 - below/(n + 1). Each miss lowers the level by gamma.
    to_fall = with_no_misses - 1 + below / (n + 1)
    nearest = np.round(to_fall / gamma)
    # Rounding may have gone one too far. The rank itself settles that.
    covered = below < rank(n, level_after(start, rounds, nearest, alpha, gamma))
    return nearest - covered


def miss_rate_bound(rounds: int, start: float, gamma: float, pending: int) -> float:
    return (max(start, 1 - start) + pending * gamma) / (rounds * gamma)
