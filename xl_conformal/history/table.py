"""A history's cells as they were found, with what a message needs to point at one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn

import pandas as pd

from ..checks import inputs, limits
from ..checks.errors import InputError
from ..core.ranks import Flags


@dataclass(frozen=True)
class Hints:
    """What the user has told us about a table that cannot speak for itself."""

    columns: Mapping[str, str] = field(default_factory=dict)
    dates: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    # A file, frame or rows that give each edition's series, date and target.
    editions: object = None
    # The month in which a fiscal year ends.
    year_end: int | None = None
    # For a plain series: how many periods to forecast, and the most rows for its backtest.
    horizon: int | None = None
    most_rows: int = limits.HISTORY_ROWS

    def __post_init__(self) -> None:
        if self.year_end is not None and self.year_end not in range(1, 13):
            raise InputError(f"year_end: found {self.year_end!r}. Give a month, from 1 to 12.")
        if self.horizon is not None:
            whole = inputs.whole(self.horizon, "horizon", 1, limits.HORIZON)
            object.__setattr__(self, "horizon", whole)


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
    # Among the unused: those that name the series together, and those beyond the header's end.
    series_parts: list[str] = field(default_factory=list)
    overflow: list[str] = field(default_factory=list)

    def leave_out(self, rows: Flags) -> None:
        if rows.any():
            self.cells = self.cells[~rows]
            self.unused = {heading: cells[~rows] for heading, cells in self.unused.items()}

    def take(self, name: str, heading: str) -> None:
        """Use an unused column as `name`."""
        self.cells = self.cells.assign(**{name: self.unused.pop(heading)})
        self.origin.headings[name] = heading

    def give_up(self, name: str) -> str:
        """Make a column unused again. Returns its heading."""
        heading = self.origin.headings.pop(name)
        self.unused[heading] = self.cells[name]
        self.cells = self.cells.drop(columns=name)
        return heading
