"""A history's cells as they were found, with what a message needs to point at one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn

import pandas as pd

from ..checks import limits
from ..checks.errors import InputError
from . import columns

HEADER_SEARCH_ROWS = 50


@dataclass(frozen=True)
class Hints:
    """What the user has told us about a table that cannot speak for itself."""

    columns: Mapping[str, str] = field(default_factory=dict)
    dates: str | None = None
    decimal: str | None = None
    sheet: str | None = None


@dataclass
class Origin:
    """Names a cell the way that its owner sees it."""

    headings: dict[str, str] = field(default_factory=dict)
    # A frame's own index, which may repeat. Rows are then labelled by their position in it.
    index: pd.Index | None = None

    def row(self, label: Any) -> str:
        if self.index is not None:
            return f"row with index {self.index[label]}"
        return label if isinstance(label, str) else f"row {label}"

    def fail(self, label: Any, column: str, problem: str) -> NoReturn:
        raise InputError(
            f'{self.row(label)}, column "{self.headings.get(column, column)}": {problem}'
        )


@dataclass
class Table:
    """`cells` has our column names, and an index of the row labels that messages use."""

    cells: pd.DataFrame
    origin: Origin
    found: str
    usual_decimal: str | None = None
    notes: list[str] = field(default_factory=list)
    unused: dict[str, pd.Series] = field(default_factory=dict)


def header_row(rows: Sequence[Sequence[Any]], hints: Hints) -> tuple[int, int]:
    """How well the likeliest header matches, and where it is."""
    matches = [columns.recognised(row, hints.columns) for row in rows[:HEADER_SEARCH_ROWS]]
    if not matches:
        return 0, 0
    if max(matches) < 2:
        widths = [sum(cell not in (None, "") for cell in row) for row in rows[:HEADER_SEARCH_ROWS]]
        return max(matches), widths.index(max(widths))
    return max(matches), matches.index(max(matches))


def from_frame(frame: pd.DataFrame, headings: Sequence[Any], hints: Hints) -> Table:
    limits.require(len(frame), limits.HISTORY_ROWS, "rows", "Split the history by series.")
    positions = columns.locate(headings, hints.columns)
    cells = frame.iloc[:, list(positions.values())].set_axis(list(positions), axis=1)
    origin = Origin({name: str(headings[i]).strip() for name, i in positions.items()})
    unused = {
        str(heading or "").strip(): frame.iloc[:, i]
        for i, heading in enumerate(headings)
        if i not in positions.values()
    }
    return Table(cells, origin, columns.listed(headings), unused=unused)


def from_rows(rows: Sequence[Sequence[Any]], hints: Hints) -> Table:
    """The table under the likeliest header. The first of `rows` is row 1."""
    if not len(rows):
        raise InputError("There is nothing in it. A history has a header row, then its forecasts.")
    top = header_row(rows, hints)[1]
    body = pd.DataFrame(
        rows[top + 1 :], range(top + 2, len(rows) + 1), range(len(rows[top])), dtype=object
    )
    return from_frame(body, rows[top], hints)


def from_memory(source: Any, hints: Hints) -> Table:
    """A DataFrame, a list of dicts, or rows under a header."""
    listed = isinstance(source, list | tuple)
    if listed and all(isinstance(row, list | tuple) for row in source):
        return from_rows(source, hints)
    if listed and all(isinstance(row, Mapping) for row in source):
        source = pd.DataFrame(source)
    if not isinstance(source, pd.DataFrame):
        raise InputError(
            f"Found a {type(source).__name__} for a history. Pass a DataFrame, a path, or rows "
            "under a header."
        )
    indexed = [
        n for n in source.index.names if columns.recognised([n], hints.columns) and n not in source
    ]
    frame = (source.reset_index(indexed) if indexed else source).reset_index(drop=True)
    table = from_frame(frame, list(frame.columns), hints)
    table.origin.index = source.index
    return table
