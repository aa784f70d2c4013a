"""What was known at each origin, as the rows of one array, so that all are fitted at once."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..ranks import Flags, Floats


def trailing(values: Floats, width: int, count: int) -> Floats:
    """For each of the last `count` places on axis 1, the `width` values that end there.

    They lie along a new last axis, with NaN for the places before the first.
    """
    needed = width + count - 1
    padded = np.full((len(values), needed, *values.shape[2:]), np.nan)
    padded[:, -values.shape[1] :] = values[:, -needed:]
    return sliding_window_view(padded, width, axis=1)


def ages(width: int) -> Floats:
    """How many periods before its origin each place in a window lies."""
    return np.arange(width - 1.0, -1, -1)


def fading(width: int, half_life: float) -> Floats:
    return 0.5 ** (ages(width) / half_life)


def faded_mean(values: Floats, counted: Floats, half_life: float) -> Floats:
    """As a column. `counted` is 1 where there is a value; elsewhere both are 0."""
    weights = fading(values.shape[1], half_life)[:, None]
    return ratio(values @ weights, counted @ weights)


def ratio(top: Floats, bottom: Floats) -> Floats:
    """0 where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.inf)


def carried(values: Floats, seen: Flags) -> Floats:
    """Each gap takes the last value seen before it."""
    if not (seen[:, :-1] > seen[:, 1:]).any():
        return values
    last_seen = np.maximum.accumulate(seen * np.arange(seen.shape[1]), axis=1)
    return np.take_along_axis(values, last_seen, axis=1)
