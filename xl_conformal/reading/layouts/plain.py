"""Dates and values with no forecasts. Given a horizon, our own backtest becomes their history."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ... import wording
from ...checks import limits
from ...checks.errors import InputError
from ...checks.inputs import label_key
from ...core.ranks import Flags, Floats, Ints
from ...history import spellings
from ...history.entries import Entries
from ...history.forecasters import series
from ...history.forecasters.calendar import MOMENT, WEEKDAYS, Calendar, weekday_numbers
from ...history.forecasters.series import Asked, Values
from ...history.table import Origin
from .. import backtest_rows, plain_tables
from ..backtest_rows import Plain
from ..period_names import STEPS
from ..periods import Clock, Periods
from ..plain_tables import Cells
from ..request import Request

NAME = "a plain series"
# Days of the week that have no value in this many days are taken to be skipped.
DAYS_TO_TELL_WEEKDAYS, FEWEST_WEEKDAYS = 10, 4
# Dates that fill less than this share of the periods between them keep no beat.
LEAST_FILLED = 1 / 3
LONGEST_AHEAD = 100 * 365.25


def fits(request: Request) -> bool:
    """A backtest that has been read once is an ordinary history, whose horizon is settled."""
    horizon = request.hints.horizon
    if horizon is None or not request.has(series.COLUMN):
        return horizon is not None
    for said in request.table.cells[series.COLUMN].iloc[:1]:
        if str(said).split(" ")[0] != str(horizon):
            raise InputError(
                f"It is already a backtest, {said} ahead. Leave out --horizon, or start again from "
                "the dates and values."
            )
    return False


def is_across(request: Request) -> bool:
    return plain_tables.periods_across(request) is not None


def read(request: Request) -> Entries:
    cells = plain_tables.cells_of(request)
    table = request.table
    if not len(cells.value) and not (request.partial and cells.targets is not None):
        raise InputError("It has no values. Give one for each date.")
    found = Entries(
        pd.DataFrame(
            {"series": cells.series, "actual": cells.value, "group": cells.group},
            table.cells.index[cells.row],
        ),
        table.origin,
        table.notes,
        plain=True,
        horizon=request.hints.horizon,
    )
    if request.has("series"):
        found.refuse(cells.series == "", "series", "it is blank. Fill it in on every row.")
    too_large = np.abs(cells.value) > limits.SERIES_VALUE
    found.refuse(too_large, "actual", "it is too large to forecast. Use a larger unit.")
    clock = Clock(cells.times, request.hints, ["period"])
    if request.partial:
        return _to_join(found, cells, clock)

    periods = clock.periods("period")
    clock.settle()
    starts = periods.start[cells.time]
    _require_dated(found, starts)
    plain = _numbered(found, replace(periods, start=starts), request.hints.horizon or 1)
    origins = backtest_rows.origins_within(plain, request.hints.most_rows)
    first, last = plain.extremes()
    _tell(found.notes, plain, origins)
    rows = backtest_rows.planned(plain, np.maximum(first, last - origins + 1))
    origin = Origin(table.origin.headings)
    frame = backtest_rows.frame(plain, *rows)
    if cells.targets is not None:
        frame["target"] = _targets(plain, cells.targets, periods, rows[0])
    return Entries(frame, origin, found.notes, plain=True)


def _targets(plain: Plain, given: pd.DataFrame, periods: Periods, rows: Asked) -> Floats:
    starts, calendar = periods.start[given.index], plain.calendar
    given, starts = given[~np.isnan(starts)], starts[~np.isnan(starts)]
    numbers = {label_key(name): number for number, name in enumerate(plain.names)}
    given = given.assign(
        series=[numbers.get(label_key(name), -1) for name in given["series"].tolist()],
        period=calendar.containing(starts + calendar.length / 2),
    ).drop_duplicates(["series", "period"], keep="last")
    among = given["series"].to_numpy(), given["period"].to_numpy()
    return np.append(given["target"], np.nan)[
        backtest_rows.places((rows.series, rows.period), among)
    ]


def _require_dated(found: Entries, starts: Floats) -> None:
    found.refuse(np.isnan(starts), "period", "it is blank. Give the date of this value.")


def _to_join(found: Entries, cells: Cells, clock: Clock) -> Entries:
    """A few dates cannot show how long a period is. The workbook will say where each falls."""
    if "period" in clock.dates:
        dates = clock.dates["period"]
        starts, ends = np.full(len(dates), np.nan), dates + 2 * MOMENT
    else:
        periods = clock.periods("period")
        starts, ends = periods.start, periods.end
    _require_dated(found, ends[cells.time])
    found.rows = found.rows.assign(edition="", as_of=starts[cells.time])
    found.rows["outcome_date"] = ends[cells.time]
    if cells.targets is not None:
        found.rows = _with_targets(found.rows, cells, starts, ends)
    found.origin.headings["outcome_date"] = found.origin.headings.get("period", "period")
    return found


def _with_targets(rows: pd.DataFrame, cells: Cells, starts: Floats, ends: Floats) -> pd.DataFrame:
    """A period to come has a target and no value, so it needs a row of its own."""
    assert cells.targets is not None
    given = cells.targets[~np.isnan(ends[cells.targets.index])]
    rows = rows.assign(target=given["target"].reindex(cells.time).to_numpy())
    ahead = given[~given.index.isin(cells.time)]
    ahead = ahead.assign(
        edition="", group="", as_of=starts[ahead.index], outcome_date=ends[ahead.index]
    )
    joined = pd.concat([rows, ahead.set_axis(cells.times.cells.index[ahead.index])])
    return joined.astype({"series": "category", "group": "category"})


def _calendar(periods: Periods) -> Calendar:
    starts = np.unique(periods.start)
    if periods.months:
        return Calendar(float(starts[-1]), periods.months)
    # A holiday may move a date, so the beat is the one that most keep.
    phases = np.round(starts * 86_400) % round(periods.days * 86_400)
    anchor = float(starts[phases == pd.Series(phases).mode()[0]][-1])
    calendar = Calendar(anchor, days=periods.days, numbered=periods.form == STEPS)
    if calendar.unit == "day" and starts[-1] - starts[0] >= DAYS_TO_TELL_WEEKDAYS:
        worked = np.unique(weekday_numbers(starts)).tolist()
        if FEWEST_WEEKDAYS <= len(worked) < len(WEEKDAYS):
            return calendar._replace(weekdays=" ".join(WEEKDAYS[day] for day in worked))
    return calendar


def _numbered(found: Entries, periods: Periods, horizon: int) -> Plain:
    calendar = _calendar(periods)
    period = calendar.containing(periods.start + calendar.length / 2)
    require_beat(found, calendar, period, horizon)
    if (moved := np.abs(calendar.starts(period) - periods.start) > MOMENT).any():
        found.notes.append(
            f"Dates off the usual beat count for the nearest {calendar.unit}, as in "
            f"{found.origin.row(found.rows.index[moved][0])}."
        )
    # In the order of the file, and each spelled as it first is.
    codes = pd.factorize(found.codes("series"))[0]
    refuse_repeats(found, codes, period, calendar)
    firsts = found.rows.iloc[np.unique(codes, return_index=True)[1]]
    values = Values(codes, period, found.rows["actual"].to_numpy())
    names, groups = firsts["series"].tolist(), firsts["group"].tolist()
    return Plain(values, names, groups, calendar, periods, horizon)


def require_beat(found: Entries, calendar: Calendar, period: Ints, horizon: int) -> None:
    """`period` ends with one for each row found. Any before those are known to be right."""
    distinct = np.unique(period)
    span = int(distinct[-1] - distinct[0]) + 1
    if len(distinct) < LEAST_FILLED * span:
        found.fail(
            np.abs(period[-len(found.rows) :] - np.median(period)).argmax(),
            "period",
            f"the dates keep no steady beat: {len(distinct):,} of them are spread over "
            f"{span:,} {calendar.unit}s, and this one is the furthest out. Correct it, or add "
            "the values up by week or month.",
        )
    last_day = calendar.starts(distinct[-1:])[0] + horizon * calendar.length
    if horizon * calendar.length > LONGEST_AHEAD or last_day >= spellings.SERIALS[1]:
        raise InputError(
            f"horizon: {wording.count(horizon, calendar.unit)} is too far ahead. Ask for less than "
            "a century, ending before 2200."
        )


def refuse_repeats(found: Entries, codes: Ints, period: Ints, calendar: Calendar) -> None:
    repeated: Flags = pd.MultiIndex.from_arrays([codes, period]).duplicated()
    for row in np.flatnonzero(repeated)[:1]:
        earlier = int(np.argmax((codes == codes[row]) & (period == period[row])))
        found.fail(
            row,
            "period",
            f'"{found.rows["series"].iloc[row]}" already has a value for this {calendar.unit}, in '
            f"{found.origin.row(found.rows.index[earlier])}. Add them up, or name the series "
            'apart: --column "series=HEADER+HEADER"',
        )


def _tell(notes: list[str], plain: Plain, origins: int) -> None:
    calendar, (first, last) = plain.calendar, plain.extremes()
    unit, season = calendar.unit, calendar.season
    cycle = {None: "a season found from the values", 1: "no season"}.get(
        season, f"a season of {season}"
    )
    notes.append(
        f"The forecasts are xl_conformal's own: {calendar.words(plain.horizon)} ahead, with "
        f"{cycle}. Their bands are backtested, and carry no guarantee."
    )
    notes += irregularities(plain)
    if origins <= (last - first).max():
        notes.append(
            "To save rows, only the forecasts from each series' last "
            f"{wording.count(origins, unit)} are listed. The bands are the same, and their record "
            "is shorter."
        )


def irregularities(plain: Plain) -> list[str]:
    """Notes on the series that have gaps, or that stop early."""
    first, last = plain.extremes()
    counts, unit, notes = (
        np.bincount(plain.values.series, minlength=len(last)),
        plain.calendar.unit,
        [],
    )
    gaps = np.where(counts > 0, last - first + 1 - counts, 0)
    if gaps.any():
        notes.append(
            f"No value for {wording.count(int(gaps.sum()), unit)}, as in "
            f'"{plain.names[int(gaps.argmax())]}". Those are gaps, not zeros: if there was none, '
            "give 0."
        )
    if (early := (last < last.max()) & (counts > 0)).any():
        notes.append(
            f"Forecast from a last value before {plain.editions(last.max(keepdims=True))[0]}: "
            f'{int(early.sum()):,} of the series, such as "{plain.names[int(early.argmax())]}".'
        )
    return notes
