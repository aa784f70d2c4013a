"""Turn signed past errors into limits on new ones, by side, group and weight."""

from collections.abc import Iterator, Sequence
from typing import Literal, get_args

import numpy as np

from .bands import Band, emptied_if_crossed, magnitude
from .ranks import Flags, Floats, Ints, quantile, tie_share, weighted_quantile

Side = Literal["both", "upper", "lower", "tails"]
SIDES: tuple[Side, ...] = get_args(Side)


def members(groups: Ints, count: int) -> list[Ints]:
    # numpy sorts 16-bit keys by radix, several times faster than wider ones.
    order = np.argsort(groups.astype(np.min_scalar_type(count), copy=False), kind="stable")
    return np.split(order, np.cumsum(np.bincount(groups, minlength=count))[:-1])


def _tails(errors: Floats, side: str, alpha: float) -> Iterator[tuple[slice, Floats, float]]:
    """Which bounds are set by which scores, at which level."""
    if side == "both":
        yield slice(0, 2), np.abs(errors), alpha
        return
    level = alpha / 2 if side == "tails" else alpha
    if side != "upper":
        yield slice(0, 1), -errors, level
    if side != "lower":
        yield slice(1, 2), errors, level


def reach(
    errors: Floats,
    groups: Sequence[Ints | slice],
    weights: Floats | None,
    side: str,
    alpha: float,
    break_ties: bool,
) -> tuple[Floats, Floats]:
    """For each group, the error allowed below and above, and the chance that a tie counts in."""
    limits, shares = np.full((2, len(groups)), np.inf), np.ones((2, len(groups)))
    for bounds, scores, level in _tails(errors, side, alpha):
        for group, rows in enumerate(groups):
            if weights is None:
                q = quantile(scores[rows], level)
            else:
                q = weighted_quantile(scores[rows], weights[rows], level)
            limits[bounds, group] = q
            if break_ties and np.isfinite(q):
                shares[bounds, group] = tie_share(scores[rows], q, level)
    return limits, shares


def without_edges(band: Band, drop_lower: Flags, drop_upper: Flags) -> Band:
    """Pull bounds in by a hair, so that an actual exactly on one is outside."""
    size = magnitude(band)
    hair = 1e-9 * np.where(size > 0, size, 1)
    return emptied_if_crossed(Band(band.lower + hair * drop_lower, band.upper - hair * drop_upper))
