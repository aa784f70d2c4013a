"""A plain series' values in, and the rows of its backtest out."""

from bisect import bisect_right
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..checks import limits
from ..core.ranks import Flags, Ints
from ..history import entries
from ..history.forecasters import series
from ..history.forecasters.calendar import Calendar
from ..history.forecasters.series import Asked, Values
from .period_names import FORMS
from .periods import Periods

# A backtest fills no more than this share of the rows allowed, which leaves room for refreshes.
# It may take the larger share, to keep this many origins.
USUAL_SHARE, LARGEST_SHARE, FEW_ORIGINS = 0.25, 0.7, 13


@dataclass
class Plain:
    """Series, with each period's value given once, and all that their rows need to say."""

    values: Values
    names: list[str]
    groups: list[str]
    calendar: Calendar
    # How periods are named. Its dates do not matter.
    naming: Periods
    horizon: int

    def extremes(self) -> tuple[Ints, Ints]:
        return series.extremes(self.values.series, self.values.period, len(self.names))

    def editions(self, periods: Ints) -> pd.Categorical:
        return replace(self.naming, start=self.calendar.starts(periods)).names()


def origins_within(plain: Plain, most_rows: int) -> int:
    """How many of each series' latest periods to forecast from."""
    counts, horizon = np.bincount(plain.values.series), plain.horizon
    first, last = plain.extremes()
    every = range(1, int((last - first).max()) + 2)

    def rows(origins: int) -> int:
        kept = np.minimum(counts, origins)
        return int((kept * horizon + counts - kept + 1).sum())

    remedy = "Split the file by series, or shorten the horizon."
    if rows(1) > most_rows:
        # No workbook could hold it all, so there is nothing to gain by a short backtest.
        most_rows = limits.HISTORY_ROWS
    limits.require(rows(1), most_rows, "values and forecasts", remedy)
    usual, largest = (
        bisect_right(every, share * most_rows, key=rows) for share in (USUAL_SHARE, LARGEST_SHARE)
    )
    return max(usual, min(largest, FEW_ORIGINS), 1)


def places(wanted: tuple[Ints, ...], among: tuple[Ints, ...]) -> Ints:
    """Where each row of numbers is among others that all differ, or -1."""
    index = pd.MultiIndex.from_arrays(among)
    return index.get_indexer(pd.MultiIndex.from_arrays(wanted)).astype(np.intp)


def planned(plain: Plain, first_origins: Ints) -> tuple[Asked, Flags]:
    """The rows from each series' first origin on, and which of them have a forecast.

    A gap is not forecast, and a value that no forecast reaches has a row to itself.
    """
    values, horizon = plain.values, plain.horizon
    used = values.period >= first_origins[values.series]
    of, origin = np.repeat(values.series[used], horizon), np.repeat(values.period[used], horizon)
    period = origin + np.tile(np.arange(1, horizon + 1), int(used.sum()))
    outcome = places((of, period), values[:2])
    ahead = Asked(of, origin, period).only((outcome >= 0) | (period > plain.extremes()[1][of]))

    alone = np.ones(len(values.series), bool)
    alone[outcome[outcome >= 0]] = False
    bare = Asked(values.series, values.period - 1, values.period).only(alone)
    rows = Asked(*map(np.concatenate, zip(ahead, bare, strict=True)))
    order = np.lexsort((rows.period, rows.origin, rows.series))
    return rows.only(order), order < len(ahead.series)


def frame(plain: Plain, rows: Asked, has_forecast: Flags) -> pd.DataFrame:
    calendar, values = plain.calendar, plain.values
    forecast = np.full(len(has_forecast), np.nan)
    asked = rows.only(has_forecast)
    forecast[has_forecast] = series.forecasts(values, asked, calendar.season, plain.horizon)
    outcome = places((rows.series, rows.period), values[:2])
    said = [calendar.words(plain.horizon)]
    return pd.DataFrame(
        {
            "series": entries.categories(rows.series, plain.names),
            "edition": plain.editions(rows.period),
            "as_of": calendar.ends(rows.origin),
            "outcome_date": calendar.ends(rows.period),
            "forecast": forecast,
            "actual": np.append(values.value, np.nan)[outcome],
            "group": entries.categories(rows.series, plain.groups),
            series.COLUMN: entries.categories(np.zeros_like(rows.series), said),
        }
    )


def naming_of(calendar: Calendar, periods: Ints, editions: list[str]) -> Periods | None:
    """The way of naming that gives these periods these names, if any does."""
    dated = Periods(calendar.starts(periods), calendar.months, calendar.days)
    forms = [form for form in FORMS if form.months == calendar.months]
    ways = [dated, replace(dated, labelled_by_end=True), *(replace(dated, form=f) for f in forms)]
    ways += [
        replace(dated, form=form._replace(fiscal=True), year_end=month)
        for form in forms
        for month in range(1, 13)
        if form.months
    ]
    return next((way for way in ways if way.names().tolist() == editions), None)
