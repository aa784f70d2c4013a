"""Results for formulas that were saved without one, as openpyxl saves them all. For reading."""

import re
from collections.abc import Collection
from functools import cached_property

from .addresses import column_number
from .calc.calculator import Calculator, Given
from .package import Package

_NO_RESULT = re.compile(rb"(?:</f>|<f [^>]*/>)\s*(?:</c>|<v ?/>|<v></v>)")
# Read as an error cell, so that a refusal names the row and the column.
BEYOND_US = "#UNSAVED! (a formula with no saved result; open the workbook in Excel and save it)"


class Unsaved:
    def __init__(self, data: bytes) -> None:
        self.book = Package(data)

    @cached_property
    def _calculator(self) -> Calculator:
        return Calculator(self.book, Given())

    def fill(
        self,
        sheet: str,
        grid: list[list[object]],
        row: int | None = None,
        columns: Collection[int] | None = None,
    ) -> None:
        """Put them into the sheet's rows: all, or those in one `row` or some `columns`, from 0."""
        if not self.book.has_formulas(sheet) or not _NO_RESULT.search(self.book.sheet_xml(sheet)):
            return
        found: dict[tuple[int, int], object] = {}
        for place, cell in self._calculator.formulas.items():
            if place.sheet != sheet or row not in (None, place.row - 1):
                continue
            wanted = columns is None or any(
                cell.area.left <= c + 1 <= cell.area.right for c in columns
            )
            if wanted and self.book.value(place) is None:
                result = self._calculator.result(place)
                if result and result.sure:
                    spots = ((p.row - 1, column_number(p.column) - 1) for p in result.area.places())
                    found.update(zip(spots, result.values, strict=True))
                else:
                    found[place.row - 1, cell.area.left - 1] = BEYOND_US
        _put(found, grid)


def _put(values: dict[tuple[int, int], object], grid: list[list[object]]) -> None:
    """The grid grows where it ended short of its last formulas."""
    height = max([len(grid), *(row + 1 for row, _ in values)])
    width = max([*map(len, grid), *(column + 1 for _, column in values)], default=0)
    grid += [[] for _ in range(height - len(grid))]
    for line in grid:
        line += [None] * (width - len(line))
    for (row, column), value in values.items():
        grid[row][column] = value
