"""How far ahead each forecast looks, on whatever grid the history keeps.

Months differ in length, and hours are lost in a count of days. Either would send a forecast to the
errors of the wrong horizon.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.ranks import Floats, Ints

MONTH, MINUTE = 365.25 / 12, 1 / 1440
# Dates that drift by a few days, as with the first working day, still keep a monthly beat if there
# are enough of them and nearly all do.
DRIFT, FEWEST_DRIFTING, NEARLY_ALL = 4, 12, 0.9
# A forecast further than this from a whole number of months keeps its own count of days.
SNAP = 2 * DRIFT
# An edition speaks for checkpoints this share of a step nearer than its last forecast.
REACH = 0.8
_DAY_0 = np.datetime64("1899-12-30")


def _nearest(values: Floats) -> Floats:
    """Halves go up, as in the workbook's formula."""
    return np.floor(values + 0.5 + 1e-9)


class Grid(NamedTuple):
    """Checkpoints are `offset` days, plus a whole number of steps."""

    step: float = 1.0
    offset: float = 0.0

    def days(self, as_of: Floats, closes: Floats, given: Floats) -> Floats:
        between = np.floor(closes) - np.floor(as_of)
        if self.step < 1:
            steps = np.maximum(_nearest((closes - as_of) / self.step), 0)
            between = _nearest(steps * self.step * 10_000) / 10_000
        days = np.where(np.isnan(given), between, given)
        if self.step <= 1:
            return days
        months = np.maximum(_nearest((days - self.offset) / self.step), 0)
        nominal = np.maximum(_nearest(months * self.step) + self.offset, 0)
        return np.where(np.abs(nominal - days) <= SNAP, nominal, days)


def grid_of(series: Ints, edition: Ints, as_of: Floats, closes: Floats, given: Floats) -> Grid:
    dated = ~np.isnan(as_of + closes)
    series, edition = series[dated], edition[dated]
    as_of, closes, given = as_of[dated], closes[dated], given[dated]
    if not dated.any():
        return Grid()
    return _within_days(series, closes) or _monthly(edition, as_of, closes, given) or Grid()


def _within_days(series: Ints, closes: Floats) -> Grid | None:
    """The usual time between a series' outcomes, if it has several a day."""
    if not (closes % 1).any():
        return None
    minutes = np.unique(
        series.astype(np.int64) * 10**9 + np.round(closes / MINUTE).astype(np.int64)
    )
    gaps = np.diff(minutes)
    gaps = gaps[gaps < 10**8]
    if not len(gaps) or np.median(gaps) > 720:
        return None
    # Hours will do unless the outcomes come faster.
    return Grid(min(float(np.quantile(gaps, 0.25, method="lower")), 60) * MINUTE)


def _day_of_month(serials: Floats) -> int | None:
    """The day that these dates keep to, if any. A month's end counts as the next one's start."""
    dates = _DAY_0 + pd.unique(np.floor(serials)).astype("timedelta64[D]")
    days = (dates - dates.astype("datetime64[M]")).astype(int)
    if len(set(days.tolist())) > 1:
        days[(dates + 1).astype("datetime64[M]") > dates] = 0
    usual = int(np.bincount(days).argmax())
    drift = np.abs((days - usual + MONTH / 2) % MONTH - MONTH / 2)
    allowed = DRIFT if len(days) >= FEWEST_DRIFTING else 0.01
    return usual if np.mean(drift <= allowed) >= NEARLY_ALL else None


def _monthly(edition: Ints, as_of: Floats, closes: Floats, given: Floats) -> Grid | None:
    """Quarters and years are whole months too."""
    made, closed = _day_of_month(as_of), _day_of_month(closes)
    if made is None or closed is None:
        return None
    grid = Grid(MONTH, float(closed - made))
    counted, nominal = Grid().days(as_of, closes, given), grid.days(as_of, closes, given)
    follows_dates = np.mean(np.abs(counted - (closes - as_of)) <= SNAP) >= NEARLY_ALL
    # It must bring some checkpoints together, though not those of one edition.
    gathers = len(pd.unique(nominal)) < len(pd.unique(counted))
    repeats = pd.DataFrame({"edition": edition, "days": nominal}).duplicated().mean()
    return grid if follows_dates and gathers and repeats <= 1 - NEARLY_ALL else None
