"""The sheet that organisers keep: days out down the side, editions across, counts inside."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..checks.errors import InputError
from ..checks.inputs import is_blank
from . import columns, spellings
from .entries import ONE_SERIES
from .table import HEADER_SEARCH_ROWS, Origin, Table

WEEKS = ("weeksout", "weeksbefore", "weekstoevent", "weekstogo", "weeksprior")
EDITION_FACTS = (
    "series",
    "edition",
    "group",
    "actual",
    "event_date",
    "outcome_date",
    *columns.MARKS,
)
YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")
# The part of a heading that says which edition, not which show: 2024, '24, 2023/24, March 2024.
WHEN = re.compile(
    rf"(?:\b{spellings.MONTH} )?['’]?(?<!\d)(?:(?:19|20)\d\d|\d\d?$)(?:[-/]\d+)?", re.I
)


def corner(rows: Sequence[Sequence[Any]]) -> tuple[int, int] | None:
    """Where "days out" heads a row of editions, rather than a row of our columns."""
    for top, row in enumerate(rows[:HEADER_SEARCH_ROWS]):
        filled = [i for i, cell in enumerate(row) if not is_blank(cell)]
        if len(filled) > 1 and columns.recognised([row[i] for i in filled[1:]], {}) == 0:
            heading = row[filled[0]]
            if columns.meaning(heading) == "days_out" or columns.squeezed(heading) in WEEKS:
                return top, filled[0]
    return None


def _edition_facts(rows: Sequence[Sequence[Any]], top: int, left: int) -> dict[str, int]:
    """The rows, above or among the counts, that say something of each whole edition."""
    facts = {}
    for i, row in enumerate(rows):
        name = columns.meaning(row[left])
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
        "series": WHEN.sub("", name).strip(" -_/,()") or ONE_SERIES,
        "year": year and year.group(),
    }


def _checkpoints(
    rows: Sequence[Sequence[Any]], top: int, left: int, facts: dict[str, int]
) -> dict[int, float]:
    """The days out of each row of counts, whichever sign the sheet gives to "before"."""
    days_in_step = 7 if columns.squeezed(rows[top][left]) in WEEKS else 1
    checkpoints = {}
    for i in range(top + 1, len(rows)):
        if i not in facts.values() and not all(map(is_blank, rows[i][left + 1 :])):
            days = next(iter(spellings.read_number(rows[i][left]).values()), float("nan"))
            if is_blank(days):
                raise InputError(
                    f'row {i + 1}, column "{rows[top][left]}": found "{rows[i][left] or ""}". '
                    'Give a number, or label the row "Final" or "Event date".'
                )
            checkpoints[i] = days * days_in_step
    sign = -1 if sum(checkpoints.values()) < 0 else 1
    return {i: sign * days for i, days in checkpoints.items()}


def to_table(rows: Sequence[Sequence[Any]], top: int, left: int) -> Table:
    facts = _edition_facts(rows, top, left)
    checkpoints, records, heading = _checkpoints(rows, top, left, facts), {}, None
    for j in range(left + 1, len(rows[top])):
        counted = [i for i in checkpoints if not is_blank(rows[i][j])]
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
    notes = ["Read as a wide sheet: each cell is an edition's count to date at that many days out."]
    if len(cells) and not {"event_date", "outcome_date"} & set(cells):
        if cells["year"].isna().any() or cells["series"].nunique() > 1:
            raise InputError(
                f"row {top + 1}: the editions have no dates, so what was known when cannot be "
                'told. Add a row labelled "Event date".'
            )
        cells["event_date"] = cells["year"] + "-12-31"
        notes.append('With no "Event date" row, each edition is dated 31 December of its year.')
    cells = cells.drop(columns="year", errors="ignore")
    return Table(cells, Origin(), columns.listed(rows[top]), notes=notes)
