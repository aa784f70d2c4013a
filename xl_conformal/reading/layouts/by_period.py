"""A planner's table: a row for each period forecast, and perhaps for each version of it.

When a forecast was made comes from its version, or from its lag or horizon. With neither, it was
made at the start of its own period.
"""

import re
from functools import cache

import numpy as np
import pandas as pd

from ...checks.errors import InputError
from ...core.ranks import Floats
from ...history import entries, spellings
from ...history.columns import squeezed
from ...history.entries import Entries
from ...history.table import Table
from .. import (
    content,
    headings,
    locating,
    period_names,
    period_rows,
    periods,
    series_names,
    stacked,
)
from ..periods import Clock, Periods
from ..request import Request
from . import backtest

NAME = "forecasts by period"
LEADS = ("lag", "horizon", "days_ahead")
# Alone, these give the period. Beside another time, they say when the forecast was made.
EITHER_TIME = ("date", "forecastdate")
FISCAL_YEAR = ("fiscalyear", "financialyear", "fy")
# The last two parts of a year, or its last and first, running on into the next.
NEW_YEARS = ((11, 12, 1), (12, 1, 2), (51, 52, 1), (52, 53, 1), (52, 1, 2))
_PART_OF_YEAR = re.compile(rf"{spellings.MONTH}|[qhwmp]?\d\d?|(?:wk|week|qtr) ?\d\d?", re.I)


def _is_part(cell: object) -> bool:
    return bool(_PART_OF_YEAR.fullmatch(entries.as_text(cell)))


def _is_time_or_part(cell: object) -> bool:
    return content.is_time(cell) or _is_part(cell)


def _is_dated_year(cell: object) -> bool:
    return content.is_calendar(cell) or period_names.YEARLY in period_names.readings(cell)


def _has_year(cell: object) -> bool:
    """As 202401 has, though it could as well be a figure."""
    return _is_dated_year(cell) or period_names.WEEKLY in period_names.readings(cell)


def _unheaded_dates(table: Table) -> list[str]:
    return [t for t, cells in table.unused.items() if content.mostly(cells, content.is_calendar)]


def has_time(request: Request) -> bool:
    table = request.table
    if request.has("edition") and content.mostly(table.cells["edition"], _is_dated_year):
        return True
    if request.has("period") or locating.has(table, "period", _is_time_or_part, _is_dated_year):
        return True
    if request.has("edition"):
        return request.has("outcome_date") and periods.holds_periods(table.cells["outcome_date"])
    plain_date = squeezed(request.heading("as_of")) in EITHER_TIME
    made = request.has("as_of", "version")
    return (
        plain_date
        or request.has("outcome_date", "event_date")
        or locating.has(table, "date", content.is_time)
        or (made and any(locating.has(table, name, content.is_number) for name in LEADS))
        or bool(_unheaded_dates(table))
    )


def has_versions(request: Request) -> bool:
    table = request.table
    if not locating.has(table, "period", content.is_time, _is_dated_year):
        return stacked.fits(table) or locating.has(table, "version", content.is_calendar)
    return (
        request.has("as_of")
        or stacked.fits(table)
        or locating.has(table, "version", content.is_time, content.is_calendar)
        or any(locating.has(table, name, content.is_number) for name in LEADS)
    )


def fits(request: Request) -> bool:
    figures = [request.has("forecast"), request.has("actual")]
    complete = any(figures) if request.partial else all(figures)
    return (complete or stacked.fits(request.table)) and has_time(request)


def read(request: Request) -> Entries:
    table = request.table
    source_rows = table.cells.index
    if stacked.fits(table):
        stacked.unstack(table)
    arrange_times(request)
    backtest.take_bounds(table)
    period_rows.tidy_up(request)
    found = from_times(request)
    found.source_rows = source_rows
    return found


def from_times(request: Request) -> Entries:
    """For a tidied table whose times are under `period` and `version`."""
    table = request.table
    complete_periods(request)
    clock = Clock(
        table, request.hints, [name for name in ("period", "version") if request.has(name)]
    )
    lead = next(filter(request.has, (*LEADS, "days_out")), None)
    if not request.has("period"):
        forecast_for, as_of, how = _ahead_of_versions(request, clock, str(lead))
    else:
        forecast_for = clock.periods("period")
        as_of, how = _made(request, clock, forecast_for, lead)
        if not (
            request.has("version") or lead or {"version", "as_of"} & set(request.hints.columns)
        ):
            _ask_about_earlier_dates(table, forecast_for)
    clock.settle()
    table.notes.insert(0, f"Each {forecast_for.unit}'s actual is known at its end. {how}".strip())
    found = period_rows.entries_for(request, forecast_for, as_of)
    stated = any(name in request.hints.columns for name in ("period", *headings.UNITS))
    if not (request.has("version") or lead or stated):
        _refuse_snapshots(found)
    return found


def complete_periods(request: Request) -> None:
    """Give each period its year, if that is in a column of its own."""
    table = request.table
    if request.has("period") and not content.mostly(table.cells["period"], _is_dated_year):
        _refuse_restarts(table)
        if request.has("edition"):
            _join_years(table, request.hints.year_end)
    if request.has("period") and not content.mostly(table.cells["period"], content.is_time):
        _refuse_yearless(table)


def _made(
    request: Request, clock: Clock, forecast_for: Periods, lead: str | None
) -> tuple[Floats, str]:
    unit = forecast_for.unit
    if request.has("version"):
        starts = clock.starts("version")
        named = "version" not in clock.dates
        return starts, "A version named for a period was made at its start." * named
    if lead is None:
        how = f"With one date, each forecast is taken as one {unit} ahead: made at its start."
        return forecast_for.start, how * request.has("forecast")
    steps = _steps(request, lead)
    if lead == "lag":
        return forecast_for.shifted(-steps).start, f"Lag 0 was made at the start of its own {unit}."
    if lead == "horizon":
        how = f"A horizon counts {unit}s, and 1 was made at the start of its own."
        return forecast_for.shifted(1 - steps).start, how
    return forecast_for.start - steps, f"Days are counted back from the start of the {unit}."


def _ahead_of_versions(request: Request, clock: Clock, lead: str) -> tuple[Periods, Floats, str]:
    as_of, steps = clock.starts("version"), _steps(request, lead)
    if lead in ("days_ahead", "days_out"):
        return (
            Periods(np.floor(as_of) + steps, days=1),
            as_of,
            "It is so many days after the version.",
        )
    own = clock.periods("version")
    return own.shifted(steps), as_of, f"It is so many {own.unit}s after the version's own."


def _steps(request: Request, lead: str) -> Floats:
    table = request.table
    steps = spellings.NUMBERS.parse(
        table.cells[[lead]], table.origin.fail, request.hints.decimal, table.usual_decimal
    )[lead]
    least = int(lead == "horizon" and request.has("period"))
    if (odd := (steps < least) | (steps % 1 > 0) | (steps > 10_000)).any():
        problem = f"found {steps[odd][0]:g}. Give a whole number from {least} to 10,000."
        if steps[odd][0] == 0:
            problem += (
                f" If 0 is the period itself, say: {headings.option('lag', request.heading(lead))}"
            )
        table.origin.fail(table.cells.index[odd][0], lead, problem)
    return steps


def _rename(table: Table, name: str, new: str) -> None:
    table.take(new, table.give_up(name))


def arrange_times(request: Request) -> None:
    """Settle which column is the period, and which the version."""
    table, mapping = request.table, request.hints.columns
    if request.has("as_of"):
        either = squeezed(request.heading("as_of")) in EITHER_TIME and "as_of" not in mapping
        if request.has("version"):
            table.give_up("as_of")
        else:
            _rename(table, "as_of", "date" if either else "version")
    _claim_period(request)
    no_version = "" in (mapping.get("version"), mapping.get("as_of"))
    if request.has("date") and request.has("period") and _is_derived(request):
        table.give_up("period")
    if not request.has("period") and not request.has("date"):
        _claim_date(request)
    if request.has("date") and not request.has("period"):
        _rename(table, "date", "period")
    if request.has("date") and not (no_version or request.has("version")):
        strong = locating.has(table, "version", content.is_calendar)
        if not strong or squeezed(request.heading("date")) != "date":
            _rename(table, "date", "version")
    if not no_version:
        numbered = request.has("period") and not content.mostly(
            table.cells["period"], _is_dated_year
        )
        test = content.is_time if numbered and not request.has("edition") else _is_dated_year
        locating.claim(table, "version", test, content.is_calendar)
    if not (request.has("version") and request.has("period")):
        any(
            locating.claim(table, name, content.is_number) for name in LEADS if mapping.get(name, 1)
        )
    leads = [name for name in (*LEADS, "days_out") if request.has(name)]
    if leads and request.has("period") and not request.has("version") and _dates_forecasts(request):
        _rename(table, "period", "version")
    if not request.has("period") and not (leads and request.has("version")):
        raise InputError(
            f"No column says which period was forecast. The headers found are: {table.found}. Map "
            'it: --column "period=YOUR HEADER"'
        )
    spare = ["date", "outcome_date", "event_date"]
    spare += leads if request.has("version") and request.has("period") else leads[1:]
    for name in filter(request.has, spare):
        table.give_up(name)


def _claim_period(request: Request) -> None:
    table = request.table
    if request.has("outcome_date") and not request.has("period"):
        _rename(table, "outcome_date", "period")
        return
    by_version = [t for t in table.unused if headings.suggests(t, "version")]
    hidden = {t: table.unused.pop(t) for t in by_version if not headings.means(t, "period")}
    locating.claim(table, "period", _is_time_or_part, _is_dated_year)
    table.unused |= hidden
    if not request.has("period") and squeezed(request.heading("date")) == "forecastdate":
        for title in [title for title in _unheaded_dates(table) if headings.means(title, "date")][
            :1
        ]:
            table.take("period", title)
    _claim_fiscal_year(request)
    if request.has("period") and request.has("edition"):
        if content.mostly(table.cells["period"], _has_year):
            table.give_up("edition")
    elif request.has("edition"):
        _rename(table, "edition", "period")
    elif request.has("event_date") and not request.has("period"):
        _rename(table, "event_date", "period")


def _claim_fiscal_year(request: Request) -> None:
    """Beside a month or quarter that has no year of its own."""
    table = request.table
    if request.has("edition") or not request.has("period") or "edition" in request.hints.columns:
        return
    weekly = "week" in headings.words(request.heading("period"))
    if not weekly and content.mostly(table.cells["period"], _is_part):
        for title in [t for t in table.unused if squeezed(t) in FISCAL_YEAR][:1]:
            table.take("edition", title)


def _claim_date(request: Request) -> None:
    """Any one column of dates will do, other than one that is headed as a version."""
    table = request.table
    if not locating.claim(table, "date", content.is_time):
        dates = [t for t in _unheaded_dates(table) if not headings.suggests(t, "version")]
        if len(dates) > 1:
            raise headings.ask_which("period", dates)
        for title in dates:
            table.take("date", title)


def _is_derived(request: Request) -> bool:
    """Whether a column such as "Month" only says in which month the row's date falls."""
    table = request.table
    if any(name in request.hints.columns for name in ("period", *headings.UNITS)):
        return False
    if not content.mostly(table.cells["period"], _is_dated_year):
        if request.has("edition") and squeezed(request.heading("date")) == "date":
            table.give_up("edition")
        return not request.has("edition")
    if squeezed(request.heading("date")) != "date":
        return False
    pairs = table.cells[["date", "period"]]
    pairs = pairs[~pairs.duplicated()]
    pairs = pairs[[all(map(content.is_time, pair)) for pair in pairs.to_numpy(object)]]
    clock = Clock(Table(pairs, table.origin, ""), request.hints, ["date", "period"])
    dates, named = clock.starts("date"), clock.periods("period")
    return bool(((named.start <= dates) & (dates < named.end)).all())


def _dates_forecasts(request: Request) -> bool:
    """Beside a horizon, a plain date is when they were made if its actuals differ by horizon."""
    cells = request.table.cells
    if squeezed(request.heading("period")) not in EITHER_TIME or "actual" not in cells:
        return False
    naming = [
        c for t, c in request.table.unused.items() if headings.meaning(t) in ("product", "place")
    ]
    keys = [cells["period"], *naming, *([cells["series"]] if "series" in cells else [])]
    actuals = pd.to_numeric(cells["actual"], errors="coerce")
    return bool((actuals.groupby(keys).nunique() > 1).any())


def _ask_about_earlier_dates(table: Table, forecast_for: Periods) -> None:
    """If they say when the forecasts were made, "one period ahead" would use the future."""
    spread = np.linspace(0, len(table.cells) - 1, min(len(table.cells), 40)).astype(int)
    for title in _unheaded_dates(table) if "forecast" in table.cells else ():
        readings = map(spellings.read_date, table.unused[title].iloc[spread].tolist())
        dates = np.array([max(reading.values(), default=np.nan) for reading in readings])
        earlier = dates < forecast_for.shifted(-1).start[spread] + 1e-6
        if earlier.mean() > 0.5 and not headings.means(title, "period"):
            raise InputError(
                f'"{title}" could be when each forecast was made. If so, say '
                f"{headings.option('version', title)}; to take each as one period ahead, say "
                '--column "version="'
            )


def _refuse_yearless(table: Table) -> None:
    for label, cell in table.cells["period"].iloc[:1].items():
        if _PART_OF_YEAR.fullmatch(entries.as_text(cell)):
            problem = f'"{cell}" has no year. Add a Year column, or write it like 2026-03.'
            table.origin.fail(label, "period", problem)


def _named_month(cell: object) -> int:
    """From 1 for January, or 0 if it is not a month's name."""
    match = re.fullmatch(spellings.MONTH, entries.as_text(cell).lower())
    return spellings.MONTHS.index(match["month"][:3]) + 1 if match else 0


def _refuse_restarts(table: Table) -> None:
    """Where December runs into January with no change of year, sorting would put January first."""
    keys = [name for name in ("series", "edition") if name in table.cells]
    rows = table.cells[[*keys, "period"]].drop_duplicates()
    codes, values = spellings.distinct_values(rows["period"])
    if "edition" in keys and _is_fiscal(table) and any(map(_named_month, values)):
        return
    steps = (period_names.readings(value).get(period_names.STEPS, (0, 0))[1] for value in values)
    parts = np.array([*(s or _named_month(v) for s, v in zip(steps, values, strict=True)), 0])[
        codes
    ]
    run = series_names.combined(
        [np.zeros(len(rows), int), *(pd.factorize(rows[k])[0] for k in keys)]
    )
    unbroken = (run[:-2] == run[1:-1]) & (run[1:-1] == run[2:])
    for turn in NEW_YEARS:
        at = unbroken & (parts[:-2] == turn[0]) & (parts[1:-1] == turn[1]) & (parts[2:] == turn[2])
        if at.any():
            fix = (
                'If the year is fiscal, head it "Fiscal year" and name the months, like Jan'
                if "edition" in keys
                else "Add a Year column"
            )
            table.origin.fail(
                rows.index[int(np.argmax(at)) + turn.index(1)],
                "period",
                f"it starts again here, with no change of year. {fix}, or write it like 2026-03.",
            )


def _is_fiscal(table: Table) -> bool:
    return squeezed(table.origin.headings["edition"]) in FISCAL_YEAR or content.mostly(
        table.cells["edition"],
        lambda cell: period_names.FISCAL_YEARS in period_names.readings(cell),
    )


def _join_years(table: Table, year_end: int | None) -> None:
    """As when one column has 2024, and another has Jan or 1."""
    heading, fiscal = table.origin.headings["period"], _is_fiscal(table)
    letters = {"quarter": "Q", "qtr": "Q", "week": "W"}
    letter = next((letters[word] for word in headings.words(heading) if word in letters), "M")

    @cache
    def join(year: str, part: str) -> str:
        year = "FY" * (fiscal and year.isdigit()) + year
        ending = period_names.readings(year).get(period_names.FISCAL_YEARS)
        if not (fiscal and ending and (month := _named_month(part))):
            return f"{year} {letter * part.isdigit()}{part}" if part else ""
        if not year_end:
            raise InputError(
                f"Which {part} is in {year} depends on the month in which a fiscal year ends. Say "
                "which, as in --year-end 3 for March."
            )
        return f"{ending[0] - (month > year_end)} {part}"

    years, parts = (entries.labels(table, name).tolist() for name in ("edition", "period"))
    table.cells = table.cells.drop(columns="edition").assign(period=list(map(join, years, parts)))
    table.origin.headings["period"] = f"{table.origin.headings.pop('edition')}+{heading}"


def _refuse_snapshots(found: Entries) -> None:
    """Many forecasts of one final figure would pass for periods whose actuals were known early."""
    rows = found.rows
    if "actual" not in rows or "forecast" not in rows:
        return
    closed = rows[rows["actual"].notna() & (rows["actual"] != 0)].sort_values("as_of")
    closed = closed.drop_duplicates([name for name in ("series", "as_of") if name in rows])
    by_series = closed.groupby("series", observed=True) if "series" in rows else closed
    steps = by_series["actual"].diff().dropna()
    heading = found.origin.headings["period"]
    if squeezed(heading) in EITHER_TIME and len(steps) >= 3 and (steps == 0).mean() > 0.6:
        raise InputError(
            f'The actual stays the same from one "{heading}" to the next, as if that were when '
            "each forecast of one outcome was made. If so, add an outcome_date column. If it is "
            f"the period forecast, say: {headings.option('period', heading)}"
        )
