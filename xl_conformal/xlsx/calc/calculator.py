"""Working out a workbook's formulas, each after those that it reads."""

import datetime as dt
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import repeat
from types import MappingProxyType
from typing import NamedTuple

from ..addresses import LAST_COLUMN, LAST_ROW, Area, Place
from ..cell import CellError, Scalar
from ..package import Package
from .cells import ASSUMED, SURE, UNKNOWN, Cells, NotYet
from .evaluation import AddIn, Evaluation
from .formulas import FormulaCell, formula_cells
from .references import References
from .values import NOT_FOUND, Unknown, require

EPOCH_1900, EPOCH_1904 = dt.date(1899, 12, 30).toordinal(), dt.date(1904, 1, 1).toordinal()


class Given(NamedTuple):
    """What the caller knows, and the file cannot say."""

    add_ins: Mapping[str, AddIn] = MappingProxyType({})
    # Formulas whose saved results the caller looks after.
    settled: Sequence[Area] = ()
    # Cells of data. Where one is a formula that we cannot work out, its saved result counts.
    inputs: Collection[Place] = ()
    # The extent of defined names that the caller looks after.
    ranges: Mapping[str, Area] = MappingProxyType({})


class Result(NamedTuple):
    """`values` fill `area` row by row. Unless `sure`, they rest on a result that is only saved."""

    area: Area
    values: list[Scalar]
    sure: bool


class Calculator:
    """No formula may read the areas in `unknown`."""

    def __init__(self, book: Package, given: Given, unknown: Sequence[Area] = ()) -> None:
        self.book, self.given = book, given
        self.formulas = {cell.place: cell for cell in formula_cells(book, given.settled)}
        self.references = References(book, given.ranges)
        self._cells = Cells(book, self.formulas.values(), unknown)
        epoch = EPOCH_1904 if book.counts_from_1904 else EPOCH_1900
        self._evaluation = Evaluation(self._cells, self.references, given.add_ins, epoch)
        self._evaluation.spills = {
            place.area: cell.area for place, cell in self.formulas.items() if cell.dynamic
        }
        self._rounds_as_shown = book.rounds_as_shown
        self._results: dict[Place, Result | None] = {}

    def result(self, place: Place) -> Result | None:
        """None if the formula cannot be worked out here."""
        # A stack of our own, since a chain of formulas may be far deeper than Python's.
        waiting: dict[Place, Iterator[Place]] = {} if place in self._results else {place: iter(())}
        while waiting:
            current, needs = waiting.popitem()
            needed = next(needs, None)
            if needed == current or needed in waiting:
                self._record(current, None)
            elif needed is not None:
                waiting[current], waiting[needed] = needs, iter(())
            else:
                try:
                    self._record(current, self._attempt(self.formulas[current]))
                except NotYet as delay:
                    waiting[current] = delay.pending
        return self._results[place]

    def _attempt(self, cell: FormulaCell) -> Result | None:
        self._cells.assumed = False
        try:
            require(not self._rounds_as_shown)
            rows = self._evaluation.result(cell)
        except (Unknown, RecursionError):
            return None
        area = cell.area.resized(len(rows), len(rows[0])) if cell.dynamic else cell.area
        if area != cell.area and self._is_blocked(area, cell.area):
            # Excel shows #SPILL!, which it saves as another error.
            saved = self.book.value(cell.place)
            error = saved if isinstance(saved, CellError) else CellError("#SPILL!")
            return Result(cell.place.area, [error], False)
        return Result(area, _fitted(rows, area), not self._cells.assumed)

    def _is_blocked(self, spill: Area, own: Area) -> bool:
        sheet = self.book[spill.sheet]
        others = (place for place in spill.places() if not place.area.overlaps(own))
        return (
            spill.bottom > LAST_ROW
            or spill.right > LAST_COLUMN
            or any(self.book.value(at) is not None or sheet.formula(*at[1:]) for at in others)
        )

    def _record(self, place: Place, result: Result | None) -> None:
        self._results[place] = result
        area = self.formulas[place].area
        doubt = SURE if place in self.given.inputs else ASSUMED
        if result and result.area == area:
            self._cells.record(area, result.values, SURE if result.sure else doubt)
        elif result is None and self.book.value(place) is not None:
            self._cells.record(area, map(self.book.value, area.places()), doubt)
        else:
            self._cells.record(area, repeat(None), UNKNOWN)


def _fitted(values: list[list[Scalar]], area: Area) -> list[Scalar]:
    """Excel repeats a single row or column across a fixed array, and pads anything else."""
    rows, columns = len(values), len(values[0])
    height, width = area.shape
    return [
        values[r % rows][c % columns]
        if (r < rows or rows == 1) and (c < columns or columns == 1)
        else NOT_FOUND
        for r in range(height)
        for c in range(width)
    ]
