"""The sheet that organisers keep: days out down the side, editions across, counts inside."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ...checks.errors import InputError
from ...checks.inputs import is_blank, is_error_text
from ...history import columns, entries, spellings
from ...history.entries import ONE_SERIES, Entries
from ...history.table import Origin, Table
from .. import content, headings, series_names, surroundings
from ..request import Request
from . import dated

NAME = "a wide sheet, in which each cell is an edition's count to date at that many days out"
WEEKS = ("weeksout", "weeksbefore", "weekstoevent", "weekstogo", "weeksprior")
EDITION_FACTS = {"series", "edition", *columns.EDITION_FACTS}
# Beside "days out", one of these would make it a table of one row for each forecast.
NOT_EDITIONS = {column.name for column in columns.COLUMNS} - {"target"}
DATED_BY_YEAR = 'With no "Event date" row, each edition is dated 31 December of its year.'
YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")


def corner(rows: Sequence[Sequence[Any]]) -> tuple[int, int] | None:
    """Where "days out" heads a row of editions, rather than a row of our columns."""
    for top, row in enumerate(rows):
        filled = [i for i, cell in enumerate(row) if not is_blank(cell)]
        if len(filled) > 1 and NOT_EDITIONS.isdisjoint(
            headings.meaning(row[i]) for i in filled[1:]
        ):
            heading = row[filled[0]]
            if headings.meaning(heading) == "days_out" or columns.squeezed(heading) in WEEKS:
                return top, filled[0]
    return None


def fits(request: Request) -> bool:
    return not request.hints.columns and corner(request.page.head) is not None


def read(request: Request) -> Entries:
    top, left = corner(request.page.head) or (0, 0)
    listed = request.editions.columns if request.editions else set()
    dated_elsewhere = bool(listed & {"event_date", "outcome_date"})
    request.table = table = _table(request.page.rows(), top, left, dated_elsewhere)
    table.usual_decimal = request.page.usual_decimal
    dated.require_columns(request)
    if request.partial and (table.cells["series"] == ONE_SERIES).all():
        # The sheet names no show, so the workbook must say which it is.
        table.cells = table.cells.drop(columns="series")
    found = entries.typed(table, request.hints)
    found.dated_by_year = DATED_BY_YEAR in table.notes
    return found


def _edition_facts(rows: Sequence[Sequence[Any]], top: int, left: int) -> dict[str, int]:
    """The rows, above or among the counts, that say something of each whole edition."""
    facts = {}
    for i, row in enumerate(rows):
        name = headings.meaning(row[left])
        name = "event_date" if columns.squeezed(row[left]) == "date" else name
        if name in EDITION_FACTS and i != top and not all(map(is_blank, row[left + 1 :])):
            facts[name] = i
    return facts


def _from_heading(heading: Any) -> dict[str, Any]:
    """An edition's name, and the show and date that the name implies."""
    name = str(int(heading) if isinstance(heading, float) else heading).removesuffix(" 00:00:00")
    if spellings.read_date(heading):
        return {"edition": name, "series": ONE_SERIES, "event_date": heading}
    year = YEAR.search(name)
    return {
        "edition": name,
        "series": series_names.show_of(name),
        "year": year and year.group(),
    }


def _only_words(cells: Sequence[object]) -> bool:
    """As in a row of units or a column of remarks. An error cell must be refused."""
    return not any(content.is_number(c) or content.is_date(c) or is_error_text(c) for c in cells)


def _checkpoints(
    rows: Sequence[Sequence[Any]], top: int, left: int, facts: dict[str, int]
) -> dict[int, float]:
    """The days out of each row of counts, whichever sign the sheet gives to "before"."""
    days_in_step = 7 if columns.squeezed(rows[top][left]) in WEEKS else 1
    checkpoints = {}
    for i in range(top + 1, len(rows)):
        if i not in facts.values() and not _only_words(rows[i][left + 1 :]):
            days = next(iter(spellings.read_number(rows[i][left]).values()), float("nan"))
            if is_blank(days):
                raise InputError(
                    f'row {i + 1}, column "{rows[top][left]}": found "{rows[i][left] or ""}". '
                    'Give a number, or label the row "Final", "Budget" or "Event date".'
                )
            checkpoints[i] = days * days_in_step
    sign = -1 if sum(checkpoints.values()) < 0 else 1
    return {i: sign * days for i, days in checkpoints.items()}


def _table(rows: Sequence[Sequence[Any]], top: int, left: int, dated_elsewhere: bool) -> Table:
    facts = _edition_facts(rows, top, left)
    checkpoints, records, heading = _checkpoints(rows, top, left, facts), {}, None
    remarks: dict[str, pd.Series] = {}
    for j in range(left + 1, len(rows[top])):
        counted = [i for i in checkpoints if not is_blank(rows[i][j])]
        summary = surroundings.is_only_total(rows[top][j])
        if counted and (summary or _only_words([rows[i][j] for i in checkpoints])):
            remarks[str(rows[top][j] or f"column {j + 1}")] = pd.Series(dtype=object)
            continue
        if not is_blank(rows[top][j]):
            heading = rows[top][j]
        elif counted and ("edition" not in facts or heading is None):
            raise InputError(
                f"row {top + 1}, column {j + 1}: there are counts under a blank heading. Name that "
                "edition."
            )
        if counted:
            edition = _from_heading(heading) | {name: rows[i][j] for name, i in facts.items()}
            for i in counted:
                label = f'row {i + 1} under "{heading}" (column {j + 1})'
                records[label] = edition | {"days_out": checkpoints[i], "to_date": rows[i][j]}
    cells = pd.DataFrame(list(records.values()), list(records), dtype=object)
    notes = []
    if len(cells) and not dated_elsewhere and not {"event_date", "outcome_date"} & set(cells):
        if cells["year"].isna().any() or cells["series"].nunique() > 1:
            raise InputError(
                f"row {top + 1}: the editions have no dates, so what was known when cannot be "
                'told. Add a row labelled "Event date", or give --editions FILE.'
            )
        cells["event_date"] = cells["year"] + "-12-31"
        notes.append(DATED_BY_YEAR)
    cells = cells.drop(columns="year", errors="ignore")
    return Table(cells, Origin(), headings.listed(rows[top]), notes=notes, unused=remarks)
