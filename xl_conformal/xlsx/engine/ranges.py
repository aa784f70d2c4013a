"""Columns of cells, and the stretches of them that formulas read."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np

from ...core.ranks import Floats
from ..addresses import listed
from ..calc.values import BAD_VALUE, Failed
from ..cell import CellError
from .values import BLANK, NUMBERS, Operation, Text, give_operators, key, spelled

OUTSIDE = CellError("#REF!")
FEW_PLACES = 100


class Column:
    """`values` has one for each row, from a row 0 that is not on the sheet.

    While it is being worked out, only its numbers may be asked for, and only of the finished rows.
    """

    def __init__(self, values: list[Any]) -> None:
        self.values = values
        self.failed_rows: list[int] = []
        self._numbers, self._converted = np.empty(len(values)), 0
        self._counts = [0]
        # By where they start: where the rows last put in order stop, and their numbers.
        self._in_order: dict[int, tuple[int, list[float]]] = {}

    def numbers(self, stop: int) -> Floats:
        """NaN for anything else. It is right for the rows before `stop`."""
        if stop > self._converted:
            fresh = self.values[self._converted : stop]
            figures = [value if type(value) in NUMBERS else np.nan for value in fresh]
            self._numbers[self._converted : stop], self._converted = figures, stop
        return self._numbers

    def count(self, start: int, stop: int) -> int:
        """Of the numbers in those rows."""
        counts = self._counts
        if stop >= len(counts):
            fresh = map(NUMBERS.__contains__, map(type, self.values[len(counts) - 1 : stop]))
            counts += accumulate(fresh, initial=counts.pop())
        return counts[stop] - counts[start]

    def in_order(self, start: int, stop: int) -> list[float] | Floats:
        """The numbers in those rows, from the least. A later row mostly asks for a few more."""
        reached, numbers = self._in_order.get(start, (start, []))
        if stop < reached:
            figures = self.numbers(stop)[start:stop]
            return np.sort(figures[figures == figures])
        fresh = [value for value in self.values[reached:stop] if type(value) in NUMBERS]
        if len(fresh) > len(numbers):
            numbers = sorted(numbers + fresh)
        else:
            for number in fresh:
                insort(numbers, number)
        self._in_order[start] = stop, numbers
        return numbers

    @cached_property
    def keys(self) -> np.ndarray:
        return np.array([v.lower() if isinstance(v, str) else v for v in self.values], object)

    @cached_property
    def rows_by_key(self) -> dict[Any, list[int]]:
        rows = defaultdict(list)
        for row, each in enumerate(self.keys.tolist()):
            rows[each].append(row)
        return dict(rows)

    @cached_property
    def blank(self) -> np.ndarray:
        return np.array([value is BLANK for value in self.values])

    @cached_property
    def empty(self) -> np.ndarray:
        """Blank, or text with no characters."""
        return np.array([v is BLANK or (type(v) is Text and not len(v)) for v in self.values])

    @cached_property
    def ordered(self) -> Floats:
        """Figures that compare with a number as the cells do."""
        numbers = self.numbers(len(self.values))
        return np.where(np.isnan(numbers), np.where(self.blank, 0, np.inf), numbers)


class ByPlace(dict[float, Any]):
    """What INDEX finds at each place, from 1. A dict takes 3.0 for 3, as a list would not."""

    def __init__(self, items: Sequence[Any], start: int = 0, stop: int | None = None) -> None:
        self._items, self._places = items, range(len(items))[start:stop]

    def __missing__(self, place: Any) -> Any:
        whole = int(place)
        if not 0 < whole <= len(self._places):
            raise Failed(OUTSIDE)
        # Many a long column is read in only a few places.
        if len(self) == FEW_PLACES:
            items = self._items[self._places.start : self._places.stop]
            self.update(zip(listed(range(1, len(self._places) + 1)), items, strict=True))
        self[whole] = item = self._items[self._places[whole - 1]]
        return item


class Span:
    """The rows of a column from `start`, up to `stop`. An operator on it gives an array."""

    __slots__ = ("column", "start", "stop")
    # So that an array on the left of an operator leaves it to us.
    __array_ufunc__ = None

    def __init__(self, column: Column, start: int, stop: int) -> None:
        self.column, self.start, self.stop = column, start, stop

    @classmethod
    def of(cls, values: Sequence[Any]) -> "Span":
        return cls(Column([BLANK, *values]), 1, len(values) + 1)

    def values(self) -> list[Any]:
        return self.column.values[self.start : self.stop]

    def numbers(self) -> Floats:
        """NaN for anything else."""
        return self.column.numbers(self.stop)[self.start : self.stop]

    def count(self) -> int:
        """Of its numbers."""
        return self.column.count(self.start, self.stop)

    def only_numbers(self) -> bool:
        return self.count() == self.stop - self.start

    def checked(self) -> "Span":
        """Fails if a cell holds an error."""
        for row in self.column.failed_rows:
            if self.start <= row < self.stop:
                self.column.values[row].fail()
        return self

    def at(self, place: Any) -> Any:
        row = self.start - 1 + int(place)
        if not self.start <= row < self.stop:
            raise Failed(OUTSIDE)
        return self.column.values[row]

    def between(self, one: Any, other: Any) -> "Span":
        first, last = int(one), int(other)
        if first > last:
            first, last = last, first
        if first < 1 or self.start + last > self.stop:
            raise Failed(OUTSIDE)
        return Span(self.column, self.start + first - 1, self.start + last)

    def rows_holding(self, value: Any) -> list[int]:
        """Not to be changed, as it may be the column's own list."""
        rows = self.column.rows_by_key.get(key(value), [])
        if not rows or (self.start <= rows[0] and rows[-1] < self.stop):
            return rows
        return rows[bisect_left(rows, self.start) : bisect_left(rows, self.stop)]

    def texts(self, ending: str) -> "Span":
        return Span.of([Text(spelled(value) + ending) for value in self.values()])

    def __eq__(self, other: Any) -> Any:
        if type(other) in NUMBERS:
            return (self._ordered() == other).astype(float)
        if other is BLANK:
            return np.maximum(self == 0, self == "")
        if other == "":
            return self.checked().column.empty[self.start : self.stop].astype(float)
        return (self.checked().column.keys[self.start : self.stop] == key(other)).astype(float)

    def __ne__(self, other: Any) -> Any:
        return 1 - (self == other)

    def __neg__(self) -> Floats:
        return -self._in_a_sum()

    def _ordered(self) -> Floats:
        return self.checked().column.ordered[self.start : self.stop]

    def _in_a_sum(self) -> Floats:
        figures = self._ordered()
        if not self.only_numbers() and np.isinf(figures).any():
            raise Failed(BAD_VALUE)
        return figures

    def _compare(self, test: Operation, other: Any) -> Floats:
        figure = np.inf if type(other) is Text else float(other)
        return test(self._ordered(), figure).astype(float)

    def _calculate(self, operation: Operation, other: Any) -> Any:
        return operation(self._in_a_sum(), other)


give_operators(Span, Span._compare, Span._calculate)
