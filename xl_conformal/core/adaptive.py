"""Adaptive conformal inference (Gibbs and Candès, 2021). The level is never clipped."""

from typing import Any, NamedTuple

import numpy as np

from .order_stats import SliceRanks
from .ranks import Floats, rank


class AciRun(NamedTuple):
    """One entry for each round."""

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
    stop = len(calibration) + (np.cumsum(known) - known) * grow
    first = np.maximum(stop - window, 0) if window else np.zeros_like(stop)
    n = stop - first
    # A round misses when k scores lie below it, so the loop needs no quantile.
    below = pool.count_below(first[known], stop[known], scores[known])
    outcomes, misses = [], 0
    for rounds, (size, lower) in enumerate(zip(n[known].tolist(), below.tolist(), strict=True)):
        miss = lower >= rank(size, level_after(start, rounds, misses, alpha, gamma))
        outcomes.append(miss)
        misses += miss
    missed = np.full(len(scores), np.nan)
    missed[known] = outcomes
    used = level_after(
        start, np.cumsum(known) - known, np.nancumsum(missed) - (missed == 1), alpha, gamma
    )
    before, after = levels(missed, start, alpha, gamma)
    return AciRun(before, pool.kth(first, stop, rank(n, used)), missed, after)


def miss_rate_bound(rounds: int, start: float, gamma: float, pending: int) -> float:
    return (max(start, 1 - start) + pending * gamma) / (rounds * gamma)
