"""Find the dates and the values of a plain series: in rows, in columns, or across the top."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..checks import limits
from ..checks.errors import InputError
from ..core.ranks import Floats, Ints
from ..history import entries, spellings
from ..history.columns import squeezed
from ..history.entries import ONE_SERIES, as_text
from ..history.table import Origin, Table
from . import (
    content,
    headings,
    locating,
    period_names,
    period_rows,
    series_names,
    surroundings,
    telling,
)
from .layouts import by_period, versions
from .period_names import STEPS
from .request import Request

KEPT = ("series", "edition", "as_of", "outcome_date", "event_date", "period", "actual", "group")
# Such columns only number the rows, or repeat their dates.
COUNTERS = ("id", "no", "row", "index", "year")


class Cells(NamedTuple):
    """One entry for each value. `times` has their periods under "period", at the places `time`."""

    series: pd.Categorical
    group: pd.Categorical
    value: Floats
    time: Ints
    times: Table
    # The row that each is in, as a place in the request's table.
    row: Ints
    # Under series and target, with their times as the index. Periods to come may have one.
    targets: pd.DataFrame | None = None


def _is_dated(cell: object) -> bool:
    """A time that could not as well be a count or a code, as 2024 and P12 could."""
    return content.is_calendar(cell) and STEPS not in period_names.readings(cell)


def periods_across(request: Request) -> tuple[int, list[int]] | None:
    """The header's row and the positions of its periods, if it has them in place of a column."""
    page = request.page
    if (top := versions.header_row(page.head)) is not None:
        header, dated = page.head[top], versions.times_in(page.head[top])
        spelled = sum(_is_dated(header[position]) for position in dated)
        times_beside = any(
            headings.heads_times(header[position])
            or content.mostly(page.under(top).iloc[:, position], _is_dated)
            for position in range(dated[0])
        )
        # One date among counts is a row of data, and codes beside a column of times are series.
        if spelled > 1 or (not spelled and len(dated) > 2 and not times_beside):
            return top, dated
    dated = [position for position, cell in enumerate(page.head[0]) if _is_dated(cell)]
    return (0, dated) if dated and not by_period.has_time(request) else None


def cells_of(request: Request) -> Cells:
    if header := periods_across(request):
        return _across(request, *header)
    table = request.table
    _refuse_forecasts(request)
    target = request.heading("target")
    for name in set(map(str, table.cells)) - set(KEPT):
        table.give_up(name)
    if not by_period.has_time(request):
        raise telling.no_column(table, ["period"], "A plain series needs its dates. ")
    by_period.arrange_times(request)
    _refuse_forecasts(request)
    for name in filter(request.has, by_period.LEADS):
        table.give_up(name)
    _require_header(request)
    values = _named_like_labels(request)
    period_rows.tidy_up(request)
    table.unused |= {title: cells.loc[table.cells.index] for title, cells in values.items()}
    by_period.complete_periods(request)
    if not request.has("series") and "series" not in request.hints.columns:
        _name_by_repeats(table)
    titles = _value_titles(request, target)
    if request.partial and titles == [target] and "actual" not in request.hints.columns:
        return _only_targets(request, target)
    cells = _down(request, titles)
    if len(titles) == 1 and target in table.unused:
        return cells._replace(targets=_targets(request, target, cells))
    return cells


def _only_targets(request: Request, title: str) -> Cells:
    """Appended alone, budgets must not pass for what has happened."""
    table, none = request.table, np.empty(0, np.intp)
    series, group = (_labels(table, name, "")[none] for name in ("series", "group"))
    cells = Cells(series, group, np.empty(0), none, table, none)
    return cells._replace(targets=_targets(request, title, cells))


def _targets(request: Request, title: str, cells: Cells) -> pd.DataFrame:
    table = request.table
    table.take("target", title)
    figures = _figures(request, table, table.cells[["target"]])[:, 0]
    series = _labels(table, "series", str(cells.series[0]) if len(cells.series) else "")
    return pd.DataFrame({"series": series, "target": figures}).dropna()


def _refuse_forecasts(request: Request) -> None:
    for name in filter(request.has, ("forecast", "version")):
        raise InputError(
            f'--horizon is for dates and values alone, and "{request.heading(name)}" looks like a '
            f"{name}. Leave out --horizon to band your own forecasts or, to pass over that column, "
            f"add: {headings.option(name, '')}"
        )


def _require_header(request: Request) -> None:
    if _is_dated(heading := request.heading("period")):
        raise InputError(
            f'It starts with "{heading}", where a heading should be. Add a header row, such as '
            "Month, Units."
        )


def _named_like_labels(request: Request) -> dict[str, pd.Series]:
    """Take out the columns of values that a heading such as "Region" would make names of.

    Where each date has one row, figures that vary name nothing.
    """
    table = request.table
    times = table.cells[[name for name in ("edition", "period") if request.has(name)]]
    if times[~surroundings.blank(times["period"])].duplicated().any():
        return {}

    def varies(cells: pd.Series) -> bool:
        return content.mostly(cells, content.is_number) and len(set(content.sample(cells))) > 1

    for name in filter(request.has, ("series", "group")):
        if name not in request.hints.columns and varies(table.cells[name]):
            table.give_up(name)
    titles = [t for t in table.unused if headings.meaning(t) in ("product", "place")]
    titles = [t for t in titles if t not in table.series_parts and varies(table.unused[t])]
    return {title: table.unused.pop(title) for title in titles}


def _name_by_repeats(table: Table) -> None:
    """Where dates repeat, the columns that tell their rows apart name the series."""
    dated = ~surroundings.blank(table.cells["period"])
    key = pd.factorize(table.cells["period"])[0][dated]
    if len(pd.unique(key)) * 2 > len(key) > 0 and not _has_one_word_column(table):
        return
    # The last column of figures is the value, however few of those there are.
    figures = locating.numeric(table)[-1:] * ("actual" not in table.cells)
    codes = {
        title: pd.factorize(cells)[0][dated]
        for title, cells in list(table.unused.items())[: series_names.MOST_TRIED]
        if title not in figures and content.holds_names(cells)
    }
    worded = {
        t: c for t, c in codes.items() if not content.mostly(table.unused[t], content.is_number)
    }
    for tried in (*({title: code} for title, code in (worded | codes).items()), worded):
        together = series_names.combined([key, *tried.values()])
        if len(pd.unique(key)) < len(pd.unique(together)) == len(key):
            table.series_parts = list(tried)
            series_names.join_parts(table)
            return


def _has_one_word_column(table: Table) -> bool:
    return sum(not content.mostly(c, content.is_number) for c in table.unused.values()) == 1


def _value_titles(request: Request, target: str) -> list[str]:
    """The columns of values, which are all left among the unused."""
    table = request.table
    if request.has("actual"):
        title = table.give_up("actual")
        stated = "actual" in request.hints.columns or headings.means(title, "actual")
        if stated or squeezed(title) == "y" or request.has("series"):
            return [title]
    titles = [title for title in locating.numeric(table) if content.sample(table.unused[title])]
    titles = [t for t in titles if not headings.heads_times(t) and squeezed(t) not in COUNTERS]
    if not titles:
        raise telling.no_column(table, ["actual"])
    # Beside one column of values, a budget is its target and no series of its own.
    if len(titles) == 2 and target in titles:
        titles.remove(target)
    if request.has("series") and len(titles) > 1:
        raise headings.ask_which("actual", titles)
    parts = [title for title in titles if not surroundings.is_total(title)]
    return parts if len(parts) > 1 else titles


def _figures(request: Request, table: Table, figures: pd.DataFrame) -> Floats:
    limits.require(figures.size, limits.SHEET_CELLS, "cells", "Split the file by series.")
    read = spellings.NUMBERS.parse(
        figures, table.origin.fail, request.hints.decimal, table.usual_decimal
    )
    return np.column_stack([read[str(title)] for title in figures])


def _labels(table: Table, name: str, otherwise: str) -> pd.Categorical:
    if name in table.cells:
        return entries.labels(table, name)
    return entries.categories(np.zeros(len(table.cells), np.intp), [otherwise])


def _down(request: Request, titles: list[str]) -> Cells:
    table = request.table
    figures = pd.DataFrame({title: table.unused.pop(title) for title in titles})
    values = _figures(request, table, figures)
    column, row = np.nonzero(~np.isnan(values.T))
    nameless = "actual" in request.hints.columns or headings.means(titles[0], "actual")
    if request.has("series") or nameless:
        series = _labels(table, "series", "" if request.partial else ONE_SERIES)[row]
    else:
        series = entries.categories(column, titles)
    if len(titles) == 1:
        table.cells = table.cells.assign(actual=figures[titles[0]])
        table.origin.headings["actual"] = titles[0]
    else:
        table.notes.append(f"Each of {len(titles):,} columns is a series.")
    return Cells(series, _labels(table, "group", "")[row], values[row, column], row, table, row)


def _across(request: Request, top: int, dated: list[int]) -> Cells:
    """A row for each series, and a column for each period."""
    page, header = request.page, request.page.head[top]
    others = [position for position in range(len(header)) if position not in dated]
    request.table = table = locating.table_of_columns(page, top, others, request.hints.columns)
    for name in set(map(str, table.cells)) - {"series", "group"}:
        table.give_up(name)
    series_names.choose_parts(table, request.hints, planning=True)
    if not request.has("series") and not table.series_parts:
        beside = list(table.unused.items())[: dated[0]]
        table.series_parts = [title for title, cells in beside if content.sample(cells)]
    series_names.join_parts(table)

    titles = [as_text(header[position]) for position in dated]
    figures = page.under(top).iloc[:, dated].set_axis(titles, axis=1).loc[table.cells.index]
    series = _labels(table, "series", "" if request.partial else ONE_SERIES)
    totals = np.array([surroundings.is_total(name) for name in series], bool)
    if totals.any() and not totals.all():
        table.notes.append(f"Left out: {surroundings.listed(table, totals)} (totals).")
        table.leave_out(totals)
        figures, series = figures[~totals], series[~totals]
    for position in np.flatnonzero([_is_dated(name) for name in series])[:1]:
        problem = "it is a date, as in a grid of forecasts. For those, leave out --horizon."
        table.origin.fail(table.cells.index[position], "series", problem)
    values = _figures(request, table, figures)
    row, column = np.nonzero(~np.isnan(values))

    where = pd.Index([f'the heading "{title}"' for title in titles])
    periods = pd.DataFrame({"period": [header[p] for p in dated]}, where, dtype=object)
    times = Table(periods, Origin(), table.found, notes=table.notes)
    table.notes.append("Periods are across the top.")
    return Cells(
        series[row], _labels(table, "group", "")[row], values[row, column], column, times, row
    )
