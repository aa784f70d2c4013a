"""When each row's period starts and ends, from a column of periods or of the dates that label them.

A period ends at the instant when the next one starts. Its actual is known then, and not before.
"""

import datetime as dt
import re
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NoReturn

import numpy as np
import pandas as pd

from ..core.ranks import Floats, Ints
from ..history import entries, spellings
from ..history.table import Hints, Table
from . import content, headings, period_names
from .period_names import FISCAL_YEARS, FORMS, MONTHLY, STEPS, WEEKLY, Form, Place

# Numbered steps are dated a day apart, from 1 January 2000.
STEP_ZERO = 36_525
# Dates this near a month's start or end label that month, as its first or last working day does.
MONTH_EDGE = 4
LENGTHS = {"hour": (0, 1 / 24), "day": (0, 1.0), "week": (0, 7.0)}
LENGTHS |= {"month": (1, 0.0), "quarter": (3, 0.0), "year": (12, 0.0)}
_DAY_0 = np.datetime64("1899-12-30")
_BY_MONTHS = {form.months: form for form in FORMS if form.months and not form.fiscal}


def _month_of(serials: Floats) -> Ints:
    """Months since January 1970."""
    days = np.floor(np.nan_to_num(serials)).astype("timedelta64[D]")
    return (_DAY_0 + days).astype("datetime64[M]").astype(np.intp)


def _start_of(months: Ints) -> Floats:
    return (months.astype("datetime64[M]").astype("datetime64[D]") - _DAY_0).astype(float)


@dataclass(frozen=True)
class Periods:
    """Each lasts either so many `months` or so many `days`. `start` is NaN for a blank."""

    start: Floats
    months: int = 0
    days: float = 0.0
    # How they were spelled, unless as dates.
    form: Form | None = None
    labelled_by_end: bool = False
    year_end: int = 12

    @property
    def end(self) -> Floats:
        return self.shifted(1).start

    @property
    def unit(self) -> str:
        named = {length: unit for unit, length in LENGTHS.items()}
        if self.form:
            return "fiscal " * self.form.fiscal + self.form.unit
        count = f"{self.months}-month" if self.months else f"{self.days:g}-day"
        count = f"{self.days * 1440:g}-minute" if 0 < self.days < 1 else count
        return named.get((self.months, self.days), f"{count} period")

    def shifted(self, steps: Floats | int) -> "Periods":
        if not self.months:
            # Whole seconds, so that one hour's end is exactly the next one's start.
            return replace(self, start=np.round((self.start + steps * self.days) * 86_400) / 86_400)
        month = _month_of(self.start)
        moved = month + np.nan_to_num(steps).astype(np.intp) * self.months
        return replace(self, start=_start_of(moved) + self.start - _start_of(month) + 0 * steps)

    def steps_after(self, cutoffs: Floats) -> Floats:
        """How far each is beyond the last period whose label is not after the cutoff."""
        labels, cutoffs = (self.end, cutoffs + 1) if self.labelled_by_end else (self.start, cutoffs)
        if not self.months:
            return np.ceil((labels - cutoffs) / self.days - 1e-6)
        into_month = labels - _start_of(_month_of(labels))
        apart = _month_of(labels) - _month_of(cutoffs - into_month)
        return np.where(np.isnan(labels + cutoffs), np.nan, np.ceil(apart / self.months))

    def names(self) -> pd.Categorical:
        codes, starts = pd.factorize(self.start)
        return entries.categories(codes, [self._name(start) for start in starts.tolist()])

    def _name(self, start: float) -> str:
        day = spellings.EPOCH.date() + dt.timedelta(start // 1)
        if self.form == STEPS:
            return period_names.name(STEPS, 0, round(start - STEP_ZERO))
        if self.form == WEEKLY:
            return period_names.name(WEEKLY, *day.isocalendar()[:2])
        year, month = divmod(day.year * 12 + day.month - 1 + 12 - self.year_end, 12)
        if self.months and day.day == 1 and month % self.months == 0:
            form = self.form or _BY_MONTHS[self.months]
            return period_names.name(form, year, month // self.months + 1)
        last_day = self.labelled_by_end and not self.months
        return spellings.date_text(start + (self.days - 1) * last_day)


def _spelled(cells: pd.Series) -> bool:
    """Whether it names periods, rather than dates. 45292 is a date, unless small steps lead up."""
    filled = [period_names.without_filler(cell) for cell in content.sample(cells)]
    undated = [cell for cell in filled if not content.is_date(cell)]
    named = sum(bool(period_names.readings(cell)) for cell in undated)
    return named * 2 > len(filled) or (named > 0 and all(map(content.is_number, filled)))


def holds_periods(cells: pd.Series) -> bool:
    """A few small numbers among dates are slips, not steps."""
    return _spelled(cells) and not content.mostly(cells, content.is_date)


class Clock:
    """Reads a table's columns of times together, since they share their conventions."""

    def __init__(self, table: Table, hints: Hints, names: list[str]) -> None:
        self.table, self.hints = table, hints
        self.cells = {name: _without_filler(table.cells[name]) for name in names}
        dated = {name: cells for name, cells in self.cells.items() if not _spelled(cells)}
        self.dates = spellings.PERIOD_DATES.parse(
            pd.DataFrame(dated), table.origin.fail, hints.dates
        )
        self.forms: dict[str, Form] = {}

    def periods(self, name: str, also: Floats | None = None) -> Periods:
        """`also` has other dates of the same beat, for when the column has too few to tell it."""
        if name not in self.dates:
            return self._from_names(name, mixed=False)
        dates, heading = self.dates[name], self._heading(name)
        stated = next((unit for unit in headings.UNITS if unit in self.hints.columns), None)
        ends = bool(headings.words(heading) & {"end", "ending", "ended", "close", "outcome"})
        gaps = self._gaps(dates)
        if unit := stated or _fitting(self._unit(name), gaps):
            return _of_length(dates, *LENGTHS[unit], ends)
        labels = dates
        if also is not None and len(pd.unique(dates)) < 3:
            labels = np.append(dates, also)
            gaps = np.diff(np.unique(labels[~np.isnan(labels)]))
        if not len(gaps) and not np.isnan(dates).all():
            self._fail(
                name,
                ~np.isnan(dates),
                "one date does not show how long a period is. Say so, with hour, day, week, month, "
                f"quarter or year: {headings.option('month', heading)}",
            )
        return _of_length(dates, *_length(labels[~np.isnan(labels)], gaps), ends)

    def starts(self, name: str) -> Floats:
        """When each version was made: on its date, or at the start of the period that names it."""
        return self.dates[name] if name in self.dates else self._from_names(name, mixed=True).start

    def settle(self) -> None:
        """Refuse columns whose times cannot be compared, and say which dates are nominal."""
        kinds = {name: (form == STEPS, form.fiscal) for name, form in self.forms.items()}
        kinds |= dict.fromkeys(self.dates, (False, False))
        quoted = " and ".join(f'"{self._heading(name)}"' for name in kinds)
        for name, (numbered, fiscal) in kinds.items():
            filled = np.array([not content.is_empty(cell) for cell in self.cells[name][:50]])
            if numbered and len(set(kinds.values())) > 1:
                problem = f"{quoted} must both be numbered steps, or both be dates or periods."
                self._fail(name, filled, f"{problem} Write it like 2026-03.")
            if fiscal and len(set(kinds.values())) > 1 and not self.hints.year_end:
                self._fail(
                    name,
                    filled,
                    "what was known when depends on the month in which a fiscal year ends. Say "
                    "which, as in --year-end 3 for March, or add an outcome_date column.",
                )
        if (True, False) in kinds.values():
            self.table.notes.append("Numbered steps are dated a day apart, from 1 January 2000.")
        if (False, True) in kinds.values():
            month = dt.date(2000, self.hints.year_end or 12, 1).strftime("%B")
            change = "" if self.hints.year_end else "; --year-end changes only the dates shown"
            self.table.notes.append(f"FY2025 is taken to end in {month} 2025{change}.")

    def _heading(self, name: str) -> str:
        return self.table.origin.headings.get(name, name)

    def _unit(self, name: str) -> str | None:
        stated = set(self.hints.columns) if name == "period" else set()
        event = {"day"} if headings.words(self._heading(name)) & {"event", "show"} else set()
        for named in (stated, headings.words(self._heading(name)), event):
            if unit := next((unit for unit in headings.UNITS if unit in named), None):
                return unit
        return None

    def _fail(self, name: str, rows: np.ndarray, problem: str) -> NoReturn:
        self.table.origin.fail(self.table.cells.index[int(np.argmax(rows))], name, problem)

    def _gaps(self, dates: Floats) -> Floats:
        """Between one series' dates, if any has two."""
        cells = self.table.cells
        series = pd.factorize(cells["series"])[0] if "series" in cells else np.zeros(len(dates))
        order = np.lexsort((dates, series))
        gaps = np.diff(dates[order])[np.diff(series[order]) == 0]
        gaps = gaps[gaps > 0]
        return gaps if len(gaps) else np.diff(np.unique(dates[~np.isnan(dates)]))

    def _from_names(self, name: str, mixed: bool) -> Periods:
        """With `mixed`, some may be years and others months, as a budget and its revisions are."""
        codes, values = spellings.distinct_values(self.cells[name])
        found = {
            code: period_names.readings(value)
            for code, value in enumerate(values)
            if not content.is_empty(value)
        }
        form = self._form(name, codes, values, found)
        fiscal = form.fiscal or bool(
            headings.words(self._heading(name)) & {"fiscal", "financial", "fy"} and form.months > 1
        )
        year_end = (self.hints.year_end or 12) if fiscal else 12
        starts = np.full(len(values) + 1, np.nan)
        for code, readings in found.items():
            others = [f for f in readings if mixed and f != STEPS and f.fiscal == form.fiscal]
            own = form if form in readings else next(iter(others if form != STEPS else ()), None)
            if own is None:
                self._fail(
                    name,
                    codes == code,
                    f'found "{str(values[code])[:60]}", not a {form.unit} like the rest. Write '
                    "them all one way, as in 2026-03, 2026-Q1, 2026-W05 or 2026.",
                )
            starts[code] = start_of_period(own, readings[own], year_end)
        self.forms[name] = form = form._replace(fiscal=fiscal)
        days = 0 if form.months else 7 if form == WEEKLY else 1
        return Periods(starts[codes], form.months, days, form, year_end=year_end)

    def _form(
        self, name: str, codes: Ints, values: list[object], found: dict[int, dict[Form, Place]]
    ) -> Form:
        """The form that most of the column fits."""
        fitting = [form for readings in found.values() for form in readings]
        counts = {form: fitting.count(form) for form in dict.fromkeys([*FORMS, *fitting])}
        best = [form for form, count in counts.items() if count == max(counts.values())]
        headed = [f for f in counts if f.unit == self._unit(name) and counts[f] * 2 > len(found)]
        if headed:
            return max(headed, key=lambda form: counts[form])
        if best == [WEEKLY] and counts[MONTHLY] >= 0.9 * len(found):
            # One 2024-13 among months is a slip.
            return MONTHLY
        first, heading = next(iter(found)), self._heading(name)
        if MONTHLY in best and FISCAL_YEARS in best:
            self._fail(
                name,
                codes == first,
                f'"{values[first]}" could be a month or a fiscal year. Say which: '
                f"{headings.option('month', heading)} or {headings.option('year', heading)}",
            )
        if best[0] == MONTHLY and _could_be_days([values[code] for code in found]):
            self._fail(
                name,
                codes == first,
                f'"{values[first]}" could be a month, or a day with no year. Write dates like '
                f"2026-03-14, or say: {headings.option('month', heading)}",
            )
        return best[0]


def _without_filler(cells: pd.Series) -> pd.Series:
    if isinstance(cells.dtype, np.dtype) and cells.dtype != object:
        return cells
    codes, values = spellings.distinct_values(cells)
    plain = [str(v) if isinstance(v, pd.Period) else period_names.without_filler(v) for v in values]
    return pd.Series(np.array([*plain, None], object)[codes], cells.index, object)


def _could_be_days(values: list[object]) -> bool:
    """Jan-24, Jan-25 and Jan-26 in a row are more likely days than three Januaries."""
    if any(re.search(r"\d{4}", str(value)) for value in values):
        return False
    months = [period_names.readings(value).get(MONTHLY, (0, 0))[1] for value in values]
    return sum(a == b for a, b in pairwise(months)) * 2 >= len(months)


def start_of_period(form: Form, place: Place, year_end: int) -> float:
    year, part = place
    if form == STEPS:
        return STEP_ZERO + part
    if form == WEEKLY:
        return (dt.date.fromisocalendar(year, part, 1) - spellings.EPOCH.date()).days
    month = (year - 1970) * 12 + (part - 1) * form.months - (12 - year_end)
    return float(_start_of(np.array([month]))[0])


def _fitting(unit: str | None, gaps: Floats) -> str | None:
    """The unit that a heading names, unless the dates come faster than that."""
    if unit is None:
        return None
    months, days = LENGTHS[unit]
    return unit if (gaps >= 0.8 * (months * 30 + days)).all() else None


def _month_edges(dates: Floats) -> tuple[bool, bool]:
    """Whether they are all at the start of a month, and whether all at the end."""
    dates = dates[~np.isnan(dates)]
    month = _month_of(dates)
    return (
        bool((dates - _start_of(month) < MONTH_EDGE).all()),
        bool((_start_of(month + 1) - dates <= MONTH_EDGE).all()),
    )


def _length(dates: Floats, gaps: Floats) -> tuple[int, float]:
    """The months or days that a period lasts. Dates with no steady beat are each a day."""
    if not len(gaps):
        return LENGTHS["day"]
    if np.quantile(gaps, 0.25, method="lower") < 0.75:
        seconds, counts = np.unique(np.round(gaps * 86_400), return_counts=True)
        return 0, max(float(seconds[counts.argmax()]), 1) / 86_400
    days = np.unique(np.floor(dates))
    same_day = len(set((days - _start_of(_month_of(days))).tolist())) == 1
    if gaps.min() >= 25 and (any(_month_edges(days)) or same_day):
        apart = np.gcd.reduce(np.round(gaps / (365.25 / 12)).astype(int))
        return max(months for months in _BY_MONTHS if apart % months == 0), 0.0
    apart = np.gcd.reduce(np.round(gaps).astype(int))
    weekly = np.mean(np.round(gaps) % 7 == 0) >= 0.8 and gaps.min() >= 4
    return 0, float(apart if apart in (14, 28) else 7 if weekly else 1)


def _of_length(dates: Floats, months: int, days: float, ends: bool) -> Periods:
    if 0 < days < 1:
        return Periods(dates, days=days).shifted(0)
    dates = np.floor(dates)
    if days:
        return Periods(dates - (days - 1) * ends, days=days, labelled_by_end=ends)
    at_start, at_end = _month_edges(dates)
    first_day = np.where(np.isnan(dates), np.nan, _start_of(_month_of(dates)))
    if at_end:
        last_month = Periods(first_day, 1)
        return Periods(last_month.shifted(1 - months).start, months, labelled_by_end=True)
    # Dates that keep to one day of the month start their periods. Others only fall within them.
    same_day = len(pd.unique((dates - first_day)[~np.isnan(dates)])) == 1
    return Periods(dates if same_day and not at_start else first_day, months)
