"""Bands, and whether an actual fell inside one."""

from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

import numpy as np

from .ranks import Floats
from .scores import Score

# An actual this near a bound, relative to the band's size, is on it: 100 * 1.1 is not quite 110.
ROUNDING = 1e-12


if TYPE_CHECKING:
    import typing_extensions

    # A plain `Band` is of arrays. Python's own TypeVar takes a default only from 3.13.
    Figure = typing_extensions.TypeVar("Figure", covariant=True, default=Floats)
else:
    Figure = TypeVar("Figure", covariant=True)


class Band(NamedTuple, Generic[Figure]):
    """The least and the most that an actual is expected to be: two floats, arrays or Series.

    An unbounded side is infinite. An empty band runs from inf to -inf. NaN is no band at all.
    """

    lower: Figure
    upper: Figure


def symmetric(score: Score, forecast: Floats, q: float | Floats) -> Band:
    return Band(*score.around(forecast, q))


def magnitude(band: Band) -> Floats:
    lower, upper = (np.where(np.isfinite(bound), np.abs(bound), 0) for bound in band)
    return lower + upper


def emptied_if_crossed(band: Band) -> Band:
    crossed = band.lower > band.upper + ROUNDING * magnitude(band)
    return Band(np.where(crossed, np.inf, band.lower), np.where(crossed, -np.inf, band.upper))


def widened(band: Band, q: float | Floats) -> Band:
    return emptied_if_crossed(Band(band.lower - q, band.upper + q))


def floored(band: Band, floor: Floats) -> Band:
    """Raise a band to its floor. An unbounded band stays so, and cannot pass for a finite one."""
    lower, upper = (np.where(np.isfinite(bound) & (bound < floor), floor, bound) for bound in band)
    return Band(lower, upper)


def side_missed(actual: Floats, band: Band) -> Floats:
    """1 above the band, -1 below, 0 inside; NaN without an actual or a band."""
    slack = ROUNDING * magnitude(band)
    side = np.select([actual > band.upper + slack, actual < band.lower - slack], [1.0, -1.0], 0.0)
    return np.where(np.isnan(actual) | np.isnan(band.lower) | np.isnan(band.upper), np.nan, side)


def interval_score(actual: Floats, band: Band, alpha: float) -> Floats:
    """Width plus 2/alpha times the distance missed (Gneiting and Raftery, 2007)."""
    distance = np.maximum(band.lower - actual, 0) + np.maximum(actual - band.upper, 0)
    return band.upper - band.lower + 2 / alpha * distance
