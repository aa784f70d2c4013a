"""Every cell that the formulas read or fill, and each way in which they read them."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from math import isfinite
from typing import Any

from ..addresses import LAST_ROW, Area, column_letters
from ..cell import Scalar
from ..runs import Run
from .ranges import ByPlace, Column, Span
from .values import BLANK, OUT_OF_RANGE, Failure, Text


class Cells:
    def __init__(self, runs: Sequence[Run], names: Mapping[str, Area]) -> None:
        self.names = names
        self._heights: dict[str, int] = {}
        for area in (*(run.area for run in runs), *names.values()):
            if area.bottom < LAST_ROW:
                # A formula may read the row below its own.
                self._heights[area.sheet] = max(self._heights.get(area.sheet, 0), area.bottom + 2)
        self.column = cache(self._column)
        self.span, self.items = cache(self._span), cache(self._items)
        for run in runs:
            if run.formula is None:
                values = _taken_in(run.values[: len(run.rows)])
                column = self.column(run.sheet, run.column)
                column.values[run.first : run.first + len(values)] = values

    def _column(self, sheet: str, letter: str) -> Column:
        return Column([BLANK] * self._heights[sheet])

    def _spans(self, name: str) -> list[Span]:
        area = self.names[name]
        stop = min(area.bottom + 1, self._heights[area.sheet])
        letters = map(column_letters, range(area.left, area.right + 1))
        return [Span(self.column(area.sheet, letter), area.top, stop) for letter in letters]

    def _span(self, name: str) -> Span:
        """A name that runs across is stood on end. So is one cell among others not yet done."""
        spans = self._spans(name)
        if self.names[name].shape[0] > 1:
            return spans[0]
        return Span.of([span.at(1) for span in spans])

    def _items(self, name: str) -> ByPlace:
        span = self.span(name)
        return ByPlace(span.column.values, span.start, span.stop)

    def columns(self, name: str) -> ByPlace:
        return ByPlace(self._spans(name))

    def value(self, name: str) -> Any:
        area = self.names[name]
        if area.shape != (1, 1):
            return self.span(name)
        return self.column(area.sheet, column_letters(area.left)).values[area.top]

    def results(self, run: Run) -> list[Scalar]:
        values = self.column(run.sheet, run.column).values[run.first : run.last + 1]
        return [
            value if type(value) is float and isfinite(value) else _given_out(value)
            for value in values
        ]


def _taken_in(values: Sequence[Scalar]) -> list[Any]:
    @lru_cache(None, typed=True)
    def other(value: str | bool | int) -> Any:
        if isinstance(value, str):
            return Text(value) if value else BLANK
        return value if isinstance(value, bool) else float(value)

    return [v if type(v) is float else BLANK if v is None else other(v) for v in values]


def _given_out(value: Any) -> Scalar:
    if type(value) is Text:
        return str(value)
    if isinstance(value, Failure):
        return value.error
    if not isfinite(value):
        return OUT_OF_RANGE
    return value if isinstance(value, bool) else float(value)
