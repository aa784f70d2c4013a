"""The cells as formulas see them, while their results come in."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from ..addresses import Area, Place, column_letters, column_number
from ..cell import Scalar, once_each
from ..package import Package
from ..sheet import Sheet
from .formulas import FormulaCell
from .grids import FACTS, Grid, facts_of
from .values import Unknown

# What is known of a cell, from best to worst. An ASSUMED one rests on a result we cannot check.
SURE, ASSUMED, PENDING, UNKNOWN = range(4)
KEPT_RANGES = 256


class NotYet(Exception):
    """These formulas must be worked out first."""

    def __init__(self, pending: Iterator[Place]) -> None:
        self.pending = pending


class _Column:
    """Indexed by row. The last entry is blank, and stands for all the rows below."""

    def __init__(self, sheet: Sheet, letters: str, height: int) -> None:
        self.values = np.full(height + 2, None, object)
        self.facts = np.full(height + 2, np.array(facts_of(None), FACTS))
        self.states = np.zeros(height + 2, np.int8)
        rows = sheet.filled_rows(letters)
        values = list(sheet.values(letters, rows))
        self.values[rows] = np.array(values, object)
        self.facts[rows] = np.fromiter(once_each(facts_of, values), FACTS, len(rows))
        empty = (row for row, value in zip(rows, values, strict=True) if value is None)
        unsaved = [row for row in empty if sheet.formula(letters, row)]
        self.states[unsaved + sheet.date_text_rows(letters)] = UNKNOWN

    def record(self, row: int, value: Scalar, state: int) -> None:
        self.values[row], self.facts[row], self.states[row] = value, facts_of(value), state


class Cells:
    """Any formula that is not among `formulas` stands at its saved result."""

    def __init__(
        self, book: Package, formulas: Iterable[FormulaCell], unknown: Sequence[Area]
    ) -> None:
        self.book, self.unknown = book, unknown
        # Set whenever a cell that is only assumed has been read.
        self.assumed = False
        self._owners: dict[tuple[str, int], dict[int, Place]] = defaultdict(dict)
        self._extents: dict[str, tuple[int, int]] = {}
        self._columns: dict[tuple[str, int], _Column] = {}
        # Results in columns that nothing has read yet. Most never are.
        self._unread: dict[tuple[str, int], list[tuple[int, Scalar, int]]] = defaultdict(list)
        for cell in formulas:
            for column in range(cell.area.left, cell.area.right + 1):
                rows = range(cell.area.top, cell.area.bottom + 1)
                self._owners[cell.area.sheet, column].update(dict.fromkeys(rows, cell.place))
        self._gathered = lru_cache(KEPT_RANGES)(self._gather)

    def _extent(self, name: str) -> tuple[int, int]:
        """The last row and column that hold anything."""
        if name not in self._extents:
            sheet = self.book[name]
            ends = [(sheet.last_filled_row(c), column_number(c)) for c in list(sheet.cells)]
            ends += [(max(rows), c) for (on, c), rows in self._owners.items() if on == name]
            rows, columns = zip((0, 0), *(end for end in ends if end[0]), strict=True)
            self._extents[name] = max(rows), max(columns)
        return self._extents[name]

    def _column(self, name: str, number: int) -> _Column:
        if (name, number) not in self._columns:
            height, width = self._extent(name)
            if number > width + 1:
                return self._column(name, width + 1)
            column = _Column(self.book[name], column_letters(number), height)
            column.states[list(self._owners.get((name, number), ()))] = PENDING
            for result in self._unread.pop((name, number), ()):
                column.record(*result)
            self._columns[name, number] = column
        return self._columns[name, number]

    def record(self, area: Area, values: Iterable[Scalar], state: int) -> None:
        """`values` go row by row."""
        for place, value in zip(area.places(), values, strict=False):
            key = area.sheet, column_number(place.column)
            if key in self._columns:
                self._columns[key].record(place.row, value, state)
            else:
                self._unread[key].append((place.row, value, state))

    def _admit(self, area: Area, state: int) -> None:
        if state == UNKNOWN or any(map(area.overlaps, self.unknown)):
            raise Unknown
        if state == PENDING:
            raise NotYet(self._pending(area))

    def _pending(self, area: Area) -> Iterator[Place]:
        for number in range(area.left, min(area.right, self._extent(area.sheet)[1]) + 1):
            states, row = self._column(area.sheet, number).states, area.top
            while len(waiting := states[row : area.bottom + 1] == PENDING) and waiting.any():
                row += int(waiting.argmax())
                yield self._owners[area.sheet, number][row]

    def value(self, area: Area) -> Scalar:
        """The first cell of the area."""
        column = self._column(area.sheet, area.left)
        row = min(area.top, len(column.states) - 1)
        state = column.states.item(row)
        self._admit(area, state)
        self.assumed |= state == ASSUMED
        return column.values[row]

    def read(self, area: Area) -> Grid:
        grid, state = self._gathered(area)
        self.assumed |= state == ASSUMED
        return grid

    def _gather(self, area: Area) -> tuple[Grid, int]:
        # Ranges of one size on one sheet are cut to one size, so that they still pair up.
        height, width = (
            min(a, b + 1) for a, b in zip(area.shape, self._extent(area.sheet), strict=True)
        )
        columns = [self._column(area.sheet, area.left + offset) for offset in range(width)]
        last = len(columns[0].states) - 1
        rows: slice | np.ndarray = slice(area.top, area.top + height)
        if area.top + height - 1 > last:
            rows = np.minimum(np.arange(area.top, area.top + height), last)
        state = max(column.states[rows].max() for column in columns)
        self._admit(area, state)
        if width == 1:
            values, facts = columns[0].values[rows, None], columns[0].facts[rows, None]
        else:
            values = np.column_stack([column.values[rows] for column in columns])
            facts = np.column_stack([column.facts[rows] for column in columns])
        return Grid(values, facts, area.shape), state
