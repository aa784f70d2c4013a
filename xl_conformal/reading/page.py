"""Cells as a file, range or frame holds them, before anything is known of their layout."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ..checks.errors import InputError
from . import headings

HEADER_SEARCH_ROWS = 50

Rows = Sequence[Sequence[Any]]


@dataclass
class Page:
    """`cells` has numbered columns, and the row labels that messages use."""

    cells: pd.DataFrame
    # The first rows, among which is the header.
    head: Rows
    # A frame's own index. Its header is then all of `head`, and is not among `cells`.
    index: pd.Index | None = None
    separator: str | None = None

    @property
    def usual_decimal(self) -> str | None:
        return "." if self.separator == "," else None

    def under(self, top: int) -> pd.DataFrame:
        return self.cells if self.index is not None else self.cells.iloc[top + 1 :]

    def rows(self) -> Rows:
        rows: list[list[Any]] = self.cells.to_numpy(object).tolist()
        return rows if self.index is None else [*self.head, *rows]


def from_rows(rows: Rows) -> Page:
    """The first of `rows` is row 1."""
    if not any(map(len, rows)):
        raise InputError("There is nothing in it. A history has a header row, then its forecasts.")
    width = max(map(len, rows))
    padded = [row if len(row) == width else [*row, *[None] * (width - len(row))] for row in rows]
    cells = pd.DataFrame(padded, range(1, len(rows) + 1), dtype=object)
    return Page(cells, cells.iloc[:HEADER_SEARCH_ROWS].to_numpy().tolist())


def from_memory(source: Any, mapping: Mapping[str, str]) -> Page:
    """A pandas, polars or Arrow frame, a list of dicts, or rows under a header."""
    listed = isinstance(source, list | tuple)
    if listed and all(isinstance(row, list | tuple) for row in source):
        return from_rows(source)
    library = type(source).__module__.partition(".")[0]
    if listed and all(isinstance(row, Mapping) for row in source):
        source = pd.DataFrame(source)
    elif library == "polars" and hasattr(source, "lazy"):
        # Its `to_pandas` would need pyarrow.
        source = pd.DataFrame(source.lazy().collect().to_dict(as_series=False))
    elif library == "pyarrow" and hasattr(source, "to_pandas"):
        source = source.to_pandas()
    if not isinstance(source, pd.DataFrame):
        raise InputError(
            f"Found a {type(source).__name__} for a history. Pass a pandas, polars or Arrow frame, "
            "a path, or rows under a header."
        )
    return _from_frame(source, mapping)


def _from_frame(frame: pd.DataFrame, mapping: Mapping[str, str]) -> Page:
    """An index that holds dates, or has a name that we know, counts among the columns."""
    names: list[object] = list(frame.columns)
    cells = frame.set_axis(range(len(names)), axis=1).reset_index(drop=True)
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        dated = isinstance(values, pd.DatetimeIndex | pd.PeriodIndex)
        if name not in names and (dated or headings.recognised([name], mapping)[1]):
            cells[len(names)] = values
            names.append(name)
    return Page(cells, [names], frame.index)
