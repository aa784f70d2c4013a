"""One worksheet's cells, edited so that every other byte stays as it was.

Saving through openpyxl would destroy shapes, sparklines, spills and saved results. Cells are kept
as text, since a tree of half a million is slow to build; lxml first respells any unusual sheet.
"""

import html
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import compress, repeat
from typing import NamedTuple

from ..checks.errors import InputError
from . import markup
from .addresses import listed
from .cell import Formula, Scalar, attribute, ending, endings, is_filled, same, style_of, value_of
from .sheet_xml import Pieces, put_together, taken_apart

_FORMULA = re.compile(r"<f\b([^>]*+)(?:(?<=/)>|>([^<]*)</f>)")
# What a worksheet may hold, in the order required, as far as the last that we ever add.
LAYOUT = """sheetPr dimension sheetViews sheetFormatPr cols sheetData sheetCalcPr sheetProtection
    protectedRanges scenarios autoFilter sortState dataConsolidate customSheetViews mergeCells
    phoneticPr conditionalFormatting dataValidations""".split()


class Formulas(NamedTuple):
    """Down a column: the XML of the formulas of the `first` few cells, and of every later one."""

    first: Sequence[str] = ()
    later: str = ""


NO_FORMULAS = Formulas()


class Sheet:
    """Each cell's XML by column letter and row, and the XML before and after the cells."""

    def __init__(self, xml: bytes, shared_strings: Sequence[str]) -> None:
        self.edited, self._value_of = False, cache(partial(value_of, shared_strings))
        self._is_filled = cache(is_filled)
        pieces = taken_apart(xml) or taken_apart(markup.plain_sheet(xml))
        if pieces is None:
            raise InputError("A sheet is damaged. Open the workbook in Excel and save it.")
        self.head, self.tail, self.rows, self.cells = pieces
        # For the columns that have been edited, and for those that have been searched since.
        self._as_loaded: dict[str, dict[int, str]] = {}
        self._unshared: dict[str, list[int]] = {}

    def _editing(self, column: str) -> dict[int, str]:
        if column not in self._as_loaded:
            self._as_loaded[column] = dict(self.cells[column])
        self._unshared.pop(column, None)
        self.edited = True
        return self.cells[column]

    def value(self, column: str, row: int) -> Scalar:
        """The cell's value or saved result, or None."""
        return self._value_of(self.cells[column].get(row, ""))

    def values(self, column: str, rows: Iterable[int]) -> Iterator[Scalar]:
        return map(self._value_of, map(self.cells[column].get, rows, repeat("")))

    def changed_rows(self, column: str) -> list[int]:
        """The rows whose value is no longer the one that was loaded."""
        if column not in self._as_loaded:
            return []
        old, new = self._as_loaded[column], self.cells[column]
        return sorted(
            row
            for row in old.keys() | new.keys()
            if old.get(row) != new.get(row)
            and not same(self._value_of(old.get(row, "")), self.value(column, row))
        )

    def formula(self, column: str, row: int) -> Formula | None:
        found = _FORMULA.search(self.cells[column].get(row, ""))
        return found and Formula(html.unescape(found[2] or ""), found[1].rstrip("/ "))

    def truth(self, column: str, row: int) -> bool | None:
        """LibreOffice saves a typed TRUE or FALSE as a formula. None for any other cell."""
        formula = self.formula(column, row)
        return {"TRUE()": True, "FALSE()": False}.get(formula.text if formula else "")

    def _mentions(self, column: str, xml: str) -> bool:
        """Far quicker than asking each cell, and most columns do not."""
        return xml in "".join(self.cells[column].values())

    def formula_rows(self, column: str, skipped: Sequence[range] = ()) -> list[int]:
        if not skipped and not self._mentions(column, "<f"):
            return []
        cells = self.cells[column]
        rows = sorted(cells)
        for gap in skipped:
            del rows[bisect_left(rows, gap.start) : bisect_left(rows, gap.stop)]
        return [row for row in rows if "<f" in cells[row]]

    def unshared_rows(self, column: str) -> list[int]:
        """All but those whose cells only share the formula of another."""
        if column not in self._unshared:
            cells = self.cells[column].items()
            self._unshared[column] = [
                row for row, cell in cells if "</f>" in cell or "<f" not in cell
            ]
        return self._unshared[column]

    def spelled_rows(self, column: str) -> list[int]:
        """Those whose cells have a formula's text."""
        if column not in self._unshared and not self._mentions(column, "</f>"):
            return []
        cells = self.cells[column]
        return [row for row in self._unshared.get(column, cells) if "</f>" in cells[row]]

    def filled_rows(self, column: str) -> list[int]:
        cells = self.cells[column]
        return list(compress(cells, map(self._is_filled, cells.values())))

    def last_filled_row(self, column: str) -> int:
        cells = self.cells[column]
        rows = sorted(cells, reverse=True)
        return next(compress(rows, map(self._is_filled, map(cells.__getitem__, rows))), 0)

    def date_text_rows(self, column: str) -> list[int]:
        """Cells that store a date as ISO text, which `value` cannot tell from other text."""
        cells = self.cells[column].items() if self._mentions(column, ' t="d"') else ()
        return [row for row, cell in cells if ' t="d"' in cell]

    def is_dynamic(self, column: str, row: int) -> bool:
        return bool(attribute(self.cells[column][row], "cm"))

    def style(self, column: str, row: int) -> str:
        return style_of(self.cells[column].get(row, ""))

    def write(
        self, column: str, row: int, value: Scalar, formula: Formula | None = None, style: str = ""
    ) -> None:
        """Keeps the cell's own style, if it has one."""
        self._put(column, row, value, formula.xml() if formula else "", style)

    def save_result(self, column: str, row: int, value: Scalar) -> None:
        """Of the cell's formula, which stays as it is spelled."""
        found = _FORMULA.search(self.cells[column][row])
        assert found
        self._put(column, row, value, found[0], "")

    def _put(self, column: str, row: int, value: Scalar, formula: str, style: str) -> None:
        cell = self.cells[column].get(row, "")
        kept = {"s": style_of(cell) or style, "cm": formula and attribute(cell, "cm")}
        tag = "".join([f' {name}="{setting}"' for name, setting in kept.items() if setting])
        self._editing(column)[row] = tag + ending(value, formula)

    def fill(
        self,
        column: str,
        rows: Sequence[int],
        values: Sequence[Scalar],
        style: str,
        formulas: Formulas = NO_FORMULAS,
    ) -> None:
        """`write` for many cells. Past the end of `values`, they have none."""
        cells, usual = self._editing(column), f' s="{style or 0}"'
        styled_otherwise = {row: cell for row, cell in cells.items() if usual not in cell}
        values = [*values, *repeat(None, len(rows) - len(values))]
        fresh = endings(usual, values, formulas.later)
        for place, formula in enumerate(formulas.first):
            fresh[place] = usual + ending(values[place], formula)
        cells.update(zip(listed(rows) if isinstance(rows, range) else rows, fresh, strict=False))
        for row in styled_otherwise.keys() & rows if styled_otherwise else ():
            if own := style_of(styled_otherwise[row]):
                cells[row] = f' s="{own}"{cells[row].removeprefix(usual)}'

    def clear(self, column: str, rows: range) -> None:
        for row in self.cells[column].keys() & rows:
            del self._editing(column)[row]

    def move(self, column: str, moves: Mapping[int, int]) -> None:
        cells = self._editing(column)
        lifted = {new: cells.pop(old) for old, new in moves.items() if old in cells}
        for new in moves.values():
            cells.pop(new, None)
        cells.update(lifted)

    def unused_share(self) -> int:
        """A shared-formula number above any on the sheet."""
        leaders = (cells[row] for c, cells in self.cells.items() for row in self.spelled_rows(c))
        return max(map(int, re.findall(r' si="(\d+)"', "".join(leaders))), default=-1) + 1

    def is_hidden(self, row: int) -> bool:
        tag = self.rows.get(row, "")
        return "hidden" in tag and attribute(f" {tag}", "hidden") in ("1", "true")

    def set_hidden(self, row: int, hidden: bool) -> None:
        if hidden != self.is_hidden(row):
            tag = re.sub(r'\s*hidden="[^"]*"', "", self.rows.get(row, f'r="{row}"'))
            self.rows[row], self.edited = tag + ' hidden="1"' * hidden, True

    def set_height(self, row: int, points: float) -> None:
        """Unless the row has been given one already."""
        if "customHeight" not in (tag := self.rows.get(row, f'r="{row}"')):
            tag = re.sub(r'\s*\bht="[^"]*"', "", tag)
            self.rows[row], self.edited = f'{tag} ht="{points:g}" customHeight="1"', True

    def set_filter_range(self, ref: str) -> None:
        self.tail = re.sub(r'(<autoFilter [^>]*?ref=")[^"]*', rf"\g<1>{ref}", self.tail, count=1)

    def set_surroundings(self, xml: bytes) -> None:
        """`xml` is the worksheet with no cells."""
        self.head, self.tail = xml.decode().split("<sheetData/>")
        self.edited = True

    def set_formula(self, column: str, row: int, formula: Formula) -> None:
        """Respell a cell's formula, keeping its saved result."""
        cells = self._editing(column)
        cells[row] = _FORMULA.sub(lambda _: formula.xml(), cells[row], count=1)

    def xml(self) -> Iterator[bytes]:
        return put_together(Pieces(self.head, self.tail, self.rows, self.cells))
