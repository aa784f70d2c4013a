"""What people put in and around a table: a units row, totals, notes below, and merged names."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from .. import wording
from ..checks.errors import InputError
from ..checks.inputs import is_blank, is_error_text
from ..core.ranks import Flags
from ..history import columns, spellings
from ..history.table import Table
from . import content, headings

MOST_NOTES = 60
_TOTAL = re.compile(
    r"(.* )?(sub-?)?totals?\b.*|sum|average|avg|mean|overall|gesamt(ergebnis)?|summe", re.I
)
_ONLY_TOTAL = re.compile(r"(grand |sub-? ?)?totals?:?|sum|average|mean", re.I)


def is_total(cell: object) -> bool:
    return isinstance(cell, str) and bool(_TOTAL.fullmatch(cell.strip()))


def is_only_total(cell: object) -> bool:
    return bool(_ONLY_TOTAL.fullmatch(str(cell).strip()))


def trim(table: Table, key: str | None) -> None:
    """Leave out the rows that are not data, and say so. Every row of data has a time in `key`."""
    found = {"units": _units(table), "totals": _totals(table, key)}
    found["notes"] = _notes(table, found["totals"])
    told = [f"{listed(table, rows)} ({what})" for what, rows in found.items() if rows.any()]
    if told:
        table.notes.append(f"Left out: {'; '.join(told)}.")
        table.leave_out(np.logical_or.reduce(list(found.values())))
    for title in table.overflow:
        cells = table.unused.get(title, pd.Series(dtype=object))
        if len(stray := cells.index[cells.to_numpy() != ""]):
            raise InputError(
                f"row {stray[0]} has more fields than the header. Put quotes round any value that "
                "contains the separator."
            )


def listed(table: Table, rows: Flags) -> str:
    first = table.origin.row(table.cells.index[int(np.argmax(rows))])
    others = int(rows.sum()) - 1
    return f"{first} and {wording.count(others, 'other')}" if others else first


def _row(table: Table, position: int) -> dict[str, object]:
    """The filled cells of the columns that are used."""
    cells = dict(zip(map(str, table.cells), table.cells.iloc[position].tolist(), strict=True))
    return {name: cell for name, cell in cells.items() if not is_blank(cell)}


def _has_data(row: dict[str, object]) -> bool:
    kinds = {name: headings.kind_of(name) for name in row}
    return any(
        is_error_text(cell)
        or (kinds[name] == "number" and content.is_number(cell))
        or (kinds[name] in ("date", "period") and content.is_time(cell))
        for name, cell in row.items()
    )


def _units(table: Table) -> Flags:
    """Words under the headings of figures, in a row that has no date and no figure."""
    units = np.zeros(len(table.cells), bool)
    for position in range(min(2, len(units) - 1)):
        row = _row(table, position)
        if _has_data(row):
            break
        units[position] = any(headings.kind_of(name) == "number" for name in row)
    return units


def _totals(table: Table, key: str | None) -> Flags:
    """A series called "Total" has dates like any other, and stays."""
    totals = np.zeros(len(table.cells), bool)
    if key is None:
        for cells in (*(cells for _, cells in table.cells.items()), *table.unused.values()):
            totals |= _where(cells, is_only_total)
        return totals
    codes, values = spellings.distinct_values(table.cells[key])
    totals = np.array([*map(is_total, values), False])[codes]
    undated = np.flatnonzero(np.array([*map(content.is_empty, values), True])[codes])
    if len(undated):
        others = [*(cells for _, cells in table.cells.items()), *table.unused.values()]
        labelled = np.logical_or.reduce([_where(c.iloc[undated], is_total) for c in others])
        for position in undated[labelled].tolist():
            edition = _row(table, position).get("edition", "total")
            totals[position] = is_total(edition)
    return totals


def _where(cells: pd.Series, test: content.Test) -> Flags:
    codes, values = spellings.distinct_values(cells)
    return np.array([*map(test, values), False])[codes]


def _is_sentence(cell: object) -> bool:
    return bool(re.match(r"notes?\b|sources?\b|[*#]|(\S+ ){3,}[a-z]", str(cell).strip(), re.I))


def _notes(table: Table, totals: Flags) -> Flags:
    """Last rows with no date or figure, each a lone remark, a sentence or under a blank row."""
    notes = np.zeros(len(table.cells), bool)
    unsure: list[int] = []
    for position in range(len(notes) - 1, max(len(notes) - MOST_NOTES, 0), -1):
        row = {} if totals[position] else _row(table, position)
        if _has_data(row) or (len(row) > 1 and set(row) & {"group", *columns.MARKS}):
            break
        remarks = any(not is_blank(cells.iloc[position]) for cells in table.unused.values())
        if totals[position] or not (row or remarks):
            notes[unsure], unsure = True, []
        elif unsure or (len(row) > 1 and not any(map(_is_sentence, row.values()))):
            unsure.append(position)
        else:
            notes[position] = True
    return notes


def unmerged(cells: pd.Series, fewest_blocks: int) -> pd.Series | None:
    """Filled down, if each name stands once at the head of its rows, as merged cells leave it."""
    if len(cells) < 2 or not any(map(is_blank, cells.iloc[:50].tolist())):
        return None
    codes, values = spellings.distinct_values(cells)
    empty = np.array([*map(is_blank, values), True])[codes]
    repeated = (codes[1:] == codes[:-1]) & ~empty[1:]
    blocks = int((empty[1:] & ~empty[:-1]).sum())
    if repeated.any() or blocks < fewest_blocks or empty.mean() < 0.5:
        return None
    above = np.maximum.accumulate(np.where(empty, 0, np.arange(len(empty))))
    return cells.astype(object).iloc[above].set_axis(cells.index)


def fill_merged(table: Table, names: Iterable[str], titles: Sequence[str], partial: bool) -> None:
    """Rows that will join a history need more than one block to show that they were merged."""
    used = {name: table.cells[name] for name in names if name in table.cells}
    merged = {
        key: filled
        for key, cells in (used | {title: table.unused[title] for title in titles}).items()
        if (filled := unmerged(cells, 2 if partial else 1)) is not None
    }
    if not merged:
        return
    blank_rows = np.logical_and.reduce([blank(cells) for _, cells in table.cells.items()])
    for key, filled in merged.items():
        if key in used:
            table.cells = table.cells.assign(**{key: filled})
        else:
            table.unused[key] = filled
    table.leave_out(blank_rows)
    quoted = ", ".join(f'"{table.origin.headings.get(key, key)}"' for key in merged)
    table.notes.append(f"A blank under {quoted} is taken as the name above it.")


def blank(cells: pd.Series) -> Flags:
    return ~_where(cells, lambda cell: not is_blank(cell))
