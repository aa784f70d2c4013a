"""A grid of forecasts: versions down the side and periods across the top, or the other way.

The actuals are one more row or column, beside the versions. A grid with only a "Forecast" row and
an "Actual" row has one version.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from ...checks import limits
from ...checks.errors import InputError
from ...checks.inputs import is_blank
from ...history import spellings
from ...history.entries import Entries, as_text
from ...history.table import Origin, Table
from .. import (
    content,
    headings,
    locating,
    period_names,
    period_rows,
    stacked,
    surroundings,
    telling,
)
from ..page import Rows
from ..request import Request
from . import by_period

NAME = "a grid of versions and periods"


def _form(cell: object) -> object:
    plain = period_names.without_filler(cell)
    return "date" if content.is_date(plain) else next(iter(period_names.readings(plain)), None)


def times_in(row: Sequence[object]) -> list[int]:
    """The positions of a header's times, if it is a row of them and not a row of figures."""
    filled = [i for i, cell in enumerate(row) if not is_blank(cell)]
    timed = [i for i in filled if content.is_time(row[i])]
    if len(timed) < 2 or len({as_text(row[i]) for i in timed}) < len(timed):
        return []
    numbers = [row[i] for i in filled if content.is_number(row[i])]
    if numbers:
        values = [next(iter(spellings.read_number(cell).values())) for cell in numbers]
        gaps = {after - before for before, after in pairwise(values)}
        counting = gaps <= {1} or gaps <= {-1} or gaps <= {1, 89} or gaps <= {7}
        if not all(map(content.is_time, numbers)) or not (counting or gaps <= {28, 29, 30, 31}):
            return []
    return timed if len(timed) * 2 >= len(filled) - filled.index(timed[0]) else []


def header_row(head: Rows) -> int | None:
    """The first row of times, unless a table's own header comes before it."""
    widest = max((sum(not is_blank(cell) for cell in row) for row in head), default=0)
    for top, row in enumerate(head):
        names = set(map(headings.meaning, row)) - {None}
        if "forecast" in names and len(names) > 1:
            return None
        if len(times := times_in(row)) and (len(row) - times[0]) * 3 > widest <= 3 * len(times) + 3:
            return top
        if len(names) > 2 or (names and _heads_every_column(row, widest)):
            return None
    return None


def _heads_every_column(row: Sequence[object], widest: int) -> bool:
    """Or else a first row such as "Forecast, 2024-01, 1200" would pass for a row of times."""
    return len({cell for cell in row if not (is_blank(cell) or content.is_time(cell))}) == widest


def _side(request: Request, top: int, times: list[int]) -> int | None:
    """The column beside the grid that labels its rows with times, or with "Actual"."""
    body = request.page.under(top)
    beside = [*range(times[0] - 1, -1, -1), *range(times[-1] + 1, len(request.page.head[top]))]
    for position in beside:
        if any(map(stacked.says_actual, spellings.distinct_values(body.iloc[:, position])[1])):
            return position
    header = request.page.head[top]
    timed = [p for p in beside if content.mostly(body.iloc[:, p], content.is_time)]
    # A column of figures or codes could pass for numbered steps.
    sure = [
        p
        for p in timed
        if headings.heads_times(header[p]) or content.mostly(body.iloc[:, p], content.is_calendar)
    ]
    return next(
        iter(sure or [p for p in timed if p < times[0] and not _heads_actuals(header[p])]), None
    )


def fits(request: Request) -> bool:
    top = header_row(request.page.head)
    if top is None or request.hints.columns.get("forecast"):
        return False
    return _side(request, top, times_in(request.page.head[top])) is not None


def read(request: Request) -> Entries:
    page = request.page
    top = header_row(page.head) or 0
    header, body = page.head[top], page.under(top)
    times = times_in(header)
    side = _side(request, top, times) or 0
    labels = body.iloc[:, side]
    if times[0] < side and is_blank(header[side]) and stacked.says_actual(labels.iloc[0]):
        raise InputError(
            'Its header has two rows, with "Actual" under each period. Give forecasts and actuals '
            "a row each, or the periods a column: Product, Month, Forecast, Actual."
        )
    actuals = [p for p, heading in enumerate(header) if p != side and _heads_actuals(heading)]
    across = _versions_are_across(request, header[side], labels, bool(actuals))
    if across:
        grid = times + actuals[:1]
        grid += [p for p, heading in enumerate(header) if headings.meaning(heading) == "target"][:1]
    else:
        usual = Counter(_form(header[p]) for p in times).most_common(1)[0][0]
        grid = [p for p in times if _form(header[p]) == usual]
    if len(actuals) > 1:
        rivals = " and ".join(f'"{header[p]}"' for p in actuals)
        raise InputError(f"{rivals} could each be the actuals. Rename or remove all but one.")
    request.table = table = _melted(request, top, side, grid, across)
    table.notes.append(
        "Versions are across the top, and periods down the side."
        if across
        else "Periods are across the top."
    )
    period_rows.tidy_up(request)
    found = by_period.from_times(request)
    table.origin.headings = {n: h for n, h in table.origin.headings.items() if n == "series"}
    table.cells = table.cells[[]]
    return found


def _heads_actuals(heading: object) -> bool:
    return headings.meaning(heading) == "actual" or stacked.says_actual(heading)


def _versions_are_across(request: Request, corner: object, labels: pd.Series, column: bool) -> bool:
    """The actuals lie beside the versions. Without them, the side's heading must tell."""
    row = any(map(stacked.says_actual, spellings.distinct_values(labels)[1]))
    if row != column:
        return column
    if row:
        raise InputError('It has both a row and a column named "Actual". Remove one.')
    if not request.partial:
        raise InputError(
            "It looks like a grid of versions and periods, but has no actuals. Add a row or a "
            f'column named "Actual", beside the versions. Is it a plain series? {telling.HORIZON}'
        )
    if headings.meaning(corner) in ("version", "as_of") and not headings.means(str(corner), "date"):
        return False
    if headings.meaning(corner) in ("period", "edition"):
        return True
    raise InputError(
        'The versions could be down the side or across the top. Head the side "Version" or '
        '"Period".'
    )


def _melted(request: Request, top: int, side: int, grid: list[int], across: bool) -> Table:
    """A row for each filled cell."""
    page = request.page
    header = page.head[top]
    others = [p for p in range(len(header)) if p != side and p not in grid]
    whole = locating.table_of_columns(page, top, others, request.hints.columns)
    whole.cells = whole.cells[[name for name in whole.cells if name in ("series", "group")]]
    body = page.under(top)
    figures = body.iloc[:, grid].to_numpy(object)
    labels = body.iloc[:, side].to_numpy(object)
    filled = ~(pd.isna(figures) | (figures == ""))
    for row in np.flatnonzero([not content.is_time(label) for label in labels]).tolist():
        worded = not any(map(content.is_number, figures[row]))
        if filled[row].any() and (worded or surroundings.is_total(labels[row])):
            filled[row] = False
            whole.notes.append(f"Left out: {whole.origin.row(body.index[row])}.")
    del whole.notes[3:]
    rows, places = np.nonzero(filled)
    limits.require(len(rows), limits.HISTORY_ROWS, "figures", "Split the history by series.")
    above = np.array([header[p] for p in grid], object)
    where = [whole.origin.row(label) for label in body.index]
    titles = [as_text(heading) for heading in above]
    index = pd.Index(
        [
            f'{where[r]} under "{titles[c]}"'
            for r, c in zip(rows.tolist(), places.tolist(), strict=True)
        ]
    )

    def repeated(cells: pd.Series) -> pd.Series:
        named = surroundings.unmerged(cells, 2 if request.partial else 1)
        return (cells if named is None else named).iloc[rows].set_axis(index)

    if across:
        above = np.array(["Actual" if _heads_actuals(h) else h for h in above], object)
    periods, versions = (labels[rows], above[places]) if across else (above[places], labels[rows])
    cells = pd.DataFrame(
        {"period": periods, "forecast": figures[rows, places]}, index, dtype=object
    )
    cells = cells.assign(**{str(name): repeated(column) for name, column in whole.cells.items()})
    corner = as_text(header[side])
    origin = Origin({n: h for n, h in whole.origin.headings.items() if n in cells})
    origin.headings["period"] = corner if across and corner else "period"
    unused = {title: repeated(column) for title, column in whole.unused.items()}
    table = Table(cells, origin, whole.found, page.usual_decimal, whole.notes, unused)
    table.series_parts = whole.series_parts
    stacked.split(table, pd.Series(versions, index, object), "version" if across else corner)
    return table
