"""Our forecasts of a plain series, as the rows of a history.

Such a history holds every value of its series as an actual, and says under `backtested_ahead` what
its periods are. Its forecasts and bands are always worked out from those actuals as they stand.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ... import wording
from ...checks import limits
from ...core.ranks import Flags, Floats, Ints
from ...core.series import backtest
from ...core.series.backtest import Bands
from ..checked import History
from ..entries import Entries
from .calendar import MOMENT, Calendar, from_words

COLUMN = "backtested_ahead"
# Forecasts that differ by less than this share of their series' largest value are the same.
ROUNDING = 1e-9


class Values(NamedTuple):
    """What is known of some series, which are numbered from 0. A period may be given repeatedly."""

    series: Ints
    period: Ints
    value: Floats

    def only(self, rows: Flags) -> "Values":
        return Values(self.series[rows], self.period[rows], self.value[rows])


class Asked(NamedTuple):
    """Forecasts: each of a `period`, from the values up to and including an `origin`."""

    series: Ints
    origin: Ints
    period: Ints

    def only(self, rows: Ints | Flags) -> "Asked":
        return Asked(*(part[rows] for part in self))


class Backtest(NamedTuple):
    """What a history's rows are, in periods."""

    calendar: Calendar
    horizon: int
    values: Values
    rows: Asked


def is_ours(entries: Entries) -> bool:
    return bool((entries.rows[COLUMN] != "").any())


def backtest_of(history: History) -> Backtest:
    entries = history.entries
    said = entries.rows[COLUMN]
    usual = str(said[said != ""].iloc[0])
    entries.refuse(
        said != usual,
        COLUMN,
        f'it is not "{usual}", as on other rows. A backtest of ours cannot share a history with '
        "other forecasts. Remove the row, and add new values with: refresh --append",
    )
    entries.refuse(np.isnan(history.closes), "outcome_date", "it is blank. Put the date back.")
    # The middle date, so that one which was mistyped is the one to be named.
    found = from_words(usual, float(np.sort(history.closes)[history.size // 2]))
    if found is None or found[1] > limits.HORIZON:
        entries.origin.fail(
            entries.rows.index[0],
            COLUMN,
            f'found "{usual}", where xl_conformal writes the likes of "12 months". Put that back, '
            "or clear the column.",
        )
    calendar, horizon = found
    origin, period = (calendar.containing(end - MOMENT) for end in (history.as_of, history.closes))
    for column, dates, periods in (
        ("outcome_date", history.closes, period),
        ("as_of", history.as_of, origin),
    ):
        entries.refuse(
            np.abs(calendar.ends(periods) - dates) > 2 * MOMENT,
            column,
            f"no {calendar.unit} of this backtest ends then. Put the date back.",
        )
    entries.refuse(
        (period <= origin) | (period > origin + horizon),
        "as_of",
        f"it is not from 1 to {calendar.words(horizon)} before the outcome. Put the date back.",
    )
    too_large = np.abs(history.actual) > limits.SERIES_VALUE
    entries.refuse(too_large, "actual", "it is too large to forecast. Use a larger unit.")
    closed = ~np.isnan(history.actual)
    values = Values(history.series[closed], period[closed], history.actual[closed])
    return Backtest(calendar, horizon, values, Asked(history.series, origin, period))


def fill_forecasts(history: History) -> None:
    """A row that was given no forecast only holds a value, and stays so."""
    if not is_ours(history.entries):
        return
    calendar, horizon, values, rows = backtest_of(history)
    given = np.flatnonzero(~np.isnan(history.forecast))
    fresh = np.full(history.size, np.nan)
    fresh[given] = forecasts(values, rows.only(given), calendar.season, horizon)
    stale = differing(history.forecast, fresh, rows.series, values)
    if stale.any():
        history.entries.notes.append(remade(int(stale.sum())))
    history.forecast, history.backtested = np.where(stale, fresh, history.forecast), True


def remade(count: int) -> str:
    return (
        f"Worked out again from the values as they now stand: {wording.count(count, 'forecast')}."
    )


def differing(old: Floats, new: Floats, series: Ints, values: Values) -> Flags:
    size = np.zeros(max(series.max(initial=0), values.series.max(initial=0)) + 1)
    np.maximum.at(size, values.series, np.abs(values.value))
    return (np.abs(old - new) > ROUNDING * size[series]) | (np.isnan(old) != np.isnan(new))


def forecasts(values: Values, asked: Asked, season: int | None, horizon: int) -> Floats:
    """NaN where the origin has no value."""
    result = np.full(len(asked.series), np.nan)
    for block in _blocks(values, asked, horizon):
        fit = backtest.fits(block.spread_out(values), season, horizon, block.origins)
        result[block.rows] = fit.forecast[block.at]
    return result


def bands(found: Backtest, rows: Flags, unscored: Values, alpha: float, side: str) -> Bands:
    """For the marked rows, with NaN or 0 for the rest. The errors of `unscored` are set aside."""
    size, marked = len(rows), np.flatnonzero(rows)
    result = Bands(*np.full((4, size), np.nan), *np.zeros((2, size), np.intp))
    for block in _blocks(found.values, found.rows.only(rows), found.horizon):
        parts = backtest.bands(
            block.spread_out(found.values),
            found.calendar.season,
            found.horizon,
            alpha,
            side,
            block.origins,
            ~np.isnan(block.spread_out(unscored)),
        )
        for whole, part in zip(result, parts, strict=True):
            whole[marked[block.rows]] = part[block.at]
    return result


def extremes(series: Ints, periods: Ints, count: int) -> tuple[Ints, Ints]:
    """The first and last of each series' periods. With none, the first is after the last."""
    beyond = np.iinfo(np.int32).max // 4
    first, last = np.full(count, beyond, np.intp), np.full(count, -beyond, np.intp)
    np.minimum.at(first, series, periods)
    np.maximum.at(last, series, periods)
    return first, last


class _Block(NamedTuple):
    """Series that are backtested together, each lined up on its `last` origin."""

    # Each series' place in the block, or -1.
    place: Ints
    last: Ints
    periods: int
    origins: int
    # The forecasts asked of it, and where they are among its results.
    rows: Ints
    at: tuple[Ints, Ints, Ints]

    def spread_out(self, values: Values) -> Floats:
        table = np.full((self.place.max() + 1, self.periods), np.nan)
        back = self.last[values.series] - values.period
        inside = (self.place[values.series] >= 0) & (back >= 0)
        table[self.place[values.series[inside]], -1 - back[inside]] = values.value[inside]
        return table


def _blocks(values: Values, asked: Asked, horizon: int) -> Iterator[_Block]:
    """Of like length, so that one long series does not pad out thousands of short ones."""
    count = max(values.series.max(initial=0), asked.series.max(initial=0)) + 1
    start, _ = extremes(values.series, values.period, count)
    possible = asked.origin >= start[asked.series]
    first, last = extremes(asked.series[possible], asked.origin[possible], count)
    periods, origins = np.maximum(last - start + 1, 0), np.maximum(last - first + 1, 0)
    limits.require(
        int(periods.sum(dtype=float) + origins.sum(dtype=float) * horizon),
        limits.SHEET_CELLS,
        "periods to work through, counting gaps",
        "Look for a mistyped date, or split the file by series.",
    )
    doublings = np.frexp(periods)[1] * 100 + np.frexp(origins)[1]
    for kind in np.unique(doublings[origins > 0]):
        members = doublings == kind
        place = np.where(members, np.cumsum(members) - 1, -1)
        rows = np.flatnonzero(possible & members[asked.series])
        series, origin, period = asked.only(rows)
        at = place[series], origin - last[series] - 1, period - origin - 1
        yield _Block(
            place, last, int(periods[members].max()), int(origins[members].max()), rows, at
        )
