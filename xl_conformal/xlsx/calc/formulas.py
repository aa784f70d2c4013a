"""A workbook's formula cells: where each is, its text, and the cells that hold its result."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..addresses import LAST_ROW, Area, Place, column_number
from ..cell import Formula
from ..package import Package
from ..sheet import Sheet
from .references import Site
from .syntax import UNREADABLE, Call, Node, parse


class FormulaCell(NamedTuple):
    place: Place
    site: Site
    text: str
    # More than one cell for an array formula. A `dynamic` one grows and shrinks with its result.
    area: Area
    array: bool = False
    dynamic: bool = False

    @property
    def tree(self) -> Node:
        return parse(self.text) if self.text else Call(UNREADABLE)


def _shared_texts(sheet: Sheet) -> dict[str, tuple[str, int, int]]:
    """Each shared formula's text, and the column and row that it is written for."""
    texts = {}
    for column, cells in sheet.cells.items():
        for row in (row for row in sheet.spelled_rows(column) if " si=" in cells[row]):
            if (formula := sheet.formula(column, row)) and formula.text:
                texts[formula.setting("si")] = formula.text, column_number(column), row
    return texts


def formula_cells(book: Package, skipped: Sequence[Area] = ()) -> Iterator[FormulaCell]:
    """Every formula outside `skipped`, sheet by sheet and row by row."""
    for name in filter(book.has_formulas, book.paths):
        sheet, found = book[name], []
        on_sheet = [area for area in skipped if area.sheet == name]
        for column in list(sheet.cells):
            number = column_number(column)
            gaps = [area for area in on_sheet if area.left <= number <= area.right]
            if not any(area.top <= 1 and area.bottom == LAST_ROW for area in gaps):
                rows = sheet.formula_rows(column, [range(gap.top, gap.bottom + 1) for gap in gaps])
                found += [(row, number, column) for row in rows]
        shared = None
        for row, number, column in sorted(found):
            place, site = Place(name, column, row), Site(name, number, row)
            formula = sheet.formula(column, row) or Formula("")
            kind = formula.attributes and formula.setting("t")
            if kind in ("array", "dataTable"):
                area = Area.of(name, formula.setting("ref") or f"{column}{row}")
                text = formula.text if kind == "array" else ""
                yield FormulaCell(place, site, text, area, True, sheet.is_dynamic(column, row))
            elif kind == "shared" and not formula.text:
                shared = _shared_texts(sheet) if shared is None else shared
                text, left, top = shared.get(formula.setting("si"), ("", number, row))
                site = site._replace(down=row - top, across=number - left)
                yield FormulaCell(place, site, text, place.area)
            else:
                yield FormulaCell(place, site, formula.text, place.area)
