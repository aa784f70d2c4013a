"""One worksheet's cells, edited so that every other byte stays as it was.

Saving through openpyxl would destroy shapes, sparklines, spills and saved results. Cells are kept
as text, since a tree of half a million is slow to build; lxml first respells any unusual sheet.
"""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import chain, compress, repeat
from typing import NamedTuple

from ..checks.errors import InputError
from . import markup
from .addresses import column_number
from .cell import Formula, Scalar, attribute, ending, is_filled, once_each, same, style_of, value_of

_CELL_START = re.compile(r'<c r="([A-Z]+)\d+"')
_FORMULA = re.compile(r"<f\b([^>]*+)(?:(?<=/)>|>([^<]*)</f>)")
_ROW = re.compile(r'<row ([^>]*?\br="(\d+)"[^>]*?)/?>')
ROWS_AT_ONCE = 500
# What a worksheet may hold, in the order required, as far as the last that we ever add.
LAYOUT = """sheetPr dimension sheetViews sheetFormatPr cols sheetData sheetCalcPr sheetProtection
    protectedRanges scenarios autoFilter sortState dataConsolidate customSheetViews mergeCells
    phoneticPr conditionalFormatting dataValidations""".split()


class Formulas(NamedTuple):
    """Down a column: the XML of the formulas of the `first` few cells, and of every later one."""

    first: Sequence[str] = ()
    later: str = ""


NO_FORMULAS = Formulas()


class _Alike(dict[str, str]):
    """One string for all the cells that are alike, which keeps a pass over a column quick."""

    def __missing__(self, cell: str) -> str:
        self[cell] = kept = cell.rstrip()
        return kept


class Sheet:
    """Each cell's XML by column letter and row, and the XML before and after the cells."""

    def __init__(self, xml: bytes, shared_strings: Sequence[str]) -> None:
        self.edited, self._value_of = False, cache(partial(value_of, shared_strings))
        if not self._load(xml, "") and not self._load(markup.plain_sheet(xml), " "):
            raise InputError("A sheet is damaged. Open the workbook in Excel and save it.")
        self._as_loaded = {column: dict(cells) for column, cells in self.cells.items()}

    def _load(self, xml: bytes, after_tag: str) -> bool:
        """Returns whether every tag that could be a cell or a row was understood."""
        self.head, body, self.tail = _around_cells(xml.decode())
        by_row = _ROW.split(body)[1:]
        self.rows = dict(zip(map(int, by_row[1::3]), by_row[::3], strict=True))
        self.cells: dict[str, dict[int, str]] = defaultdict(dict)
        cells, alike, count = self.cells, _Alike(), 0
        for row, inside in zip(self.rows, by_row[2::3], strict=False):
            by_cell = _CELL_START.split(inside.rpartition("</row>")[0])
            for column, cell in zip(by_cell[1::2], by_cell[2::2], strict=True):
                cells[column][row] = alike[cell]
            count += len(by_cell) // 2
        return (
            self.tail.rstrip().endswith("</worksheet>")
            and "<!" not in body
            and len(self.rows) == body.count("<row")
            and count == body.count(f"<c{after_tag}")
            and all(cell.endswith(("</c>", "/>")) for cell in alike.values())
        )

    def value(self, column: str, row: int) -> Scalar:
        """The cell's value or saved result, or None."""
        return self._value_of(self.cells[column].get(row, ""))

    def values(self, column: str, rows: Iterable[int]) -> Iterator[Scalar]:
        return map(self._value_of, map(self.cells[column].get, rows, repeat("")))

    def changed_rows(self, column: str) -> list[int]:
        """The rows whose value is no longer the one that was loaded."""
        old, new = self._as_loaded.get(column, {}), self.cells[column]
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

    def formula_rows(self, column: str) -> list[int]:
        return [row for row, cell in self.cells[column].items() if "<f" in cell]

    def filled_rows(self, column: str) -> list[int]:
        cells = self.cells[column]
        return list(compress(cells, map(cache(is_filled), cells.values())))

    def last_filled_row(self, column: str) -> int:
        cells = self.cells[column]
        return next((row for row in sorted(cells, reverse=True) if is_filled(cells[row])), 0)

    def date_text_rows(self, column: str) -> list[int]:
        """Cells that store a date as ISO text, which `value` cannot tell from other text."""
        return [row for row, cell in self.cells[column].items() if ' t="d"' in cell]

    def is_dynamic(self, column: str, row: int) -> bool:
        return bool(attribute(self.cells[column][row], "cm"))

    def style(self, column: str, row: int) -> str:
        return style_of(self.cells[column].get(row, ""))

    def write(
        self, column: str, row: int, value: Scalar, formula: Formula | None = None, style: str = ""
    ) -> None:
        """Keeps the cell's own style, if it has one."""
        cell = self.cells[column].get(row, "")
        kept = {"s": self.style(column, row) or style, "cm": formula and attribute(cell, "cm")}
        tag = "".join(f' {name}="{setting}"' for name, setting in kept.items() if setting)
        self.cells[column][row] = tag + ending(value, formula.xml() if formula else "")
        self.edited = True

    def fill(
        self,
        column: str,
        rows: Sequence[int],
        values: Sequence[Scalar],
        style: str,
        formulas: Formulas = NO_FORMULAS,
    ) -> None:
        """`write` for many cells. Past the end of `values`, they have none."""
        cells, usual = self.cells[column], f' s="{style or 0}"'
        styled_otherwise = {row: cell for row, cell in cells.items() if usual not in cell}
        values = [*values, *repeat(None, len(rows) - len(values))]
        fresh = once_each(lambda value: usual + ending(value, formulas.later), values)
        for place, formula in enumerate(formulas.first):
            fresh[place] = usual + ending(values[place], formula)
        cells.update(zip(rows, fresh, strict=False))
        for row in styled_otherwise.keys() & rows if styled_otherwise else ():
            if own := style_of(styled_otherwise[row]):
                cells[row] = f' s="{own}"{cells[row].removeprefix(usual)}'
        self.edited = True

    def clear(self, column: str, rows: range) -> None:
        cells = self.cells[column]
        for row in cells.keys() & rows:
            del cells[row]
            self.edited = True

    def move(self, column: str, moves: Mapping[int, int]) -> None:
        cells = self.cells[column]
        lifted = {new: cells.pop(old) for old, new in moves.items() if old in cells}
        for new in moves.values():
            cells.pop(new, None)
        cells.update(lifted)
        self.edited = True

    def unused_share(self) -> int:
        """A shared-formula number above any on the sheet."""
        leaders = (
            cell for cells in self.cells.values() for cell in cells.values() if "</f>" in cell
        )
        return max(map(int, re.findall(r' si="(\d+)"', "".join(leaders))), default=-1) + 1

    def is_hidden(self, row: int) -> bool:
        return attribute(f" {self.rows.get(row, '')}", "hidden") in ("1", "true")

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
        cells = self.cells[column]
        cells[row], self.edited = _FORMULA.sub(lambda _: formula.xml(), cells[row], count=1), True

    def xml(self) -> bytes:
        extents = {
            column: range(min(cells), max(cells) + 1)
            for column in sorted(self.cells, key=column_number)
            if (cells := self.cells[column])
        }
        rows = sorted(set(self.rows).union(*self.cells.values()))
        extent = f"A1:{list(extents)[-1]}{rows[-1]}" if extents else "A1"
        pieces = [re.sub(r'(<dimension ref=")[^"]*', rf"\g<1>{extent}", self.head), "<sheetData>"]
        # A stretch at a time, so that a short column costs nothing below its end.
        for place in range(0, len(rows), ROWS_AT_ONCE):
            some = rows[place : place + ROWS_AT_ONCE]
            columns = (c for c, e in extents.items() if e.start <= some[-1] and some[0] < e.stop)
            pieces.append(self._rows_xml(some, columns))
        return b"".join(map(str.encode, [*pieces, "</sheetData>", self.tail]))

    def _rows_xml(self, rows: list[int], columns: Iterable[str]) -> str:
        numbers = [f'{row}"' for row in rows]
        pieces: list[Iterable[str]] = [map(self._row_start, rows)]
        for column in columns:
            start, cells = f'<c r="{column}', list(map(self.cells[column].get, rows, repeat("")))
            if all(cells):
                pieces += repeat(start), numbers, cells
            else:
                pairs = zip(numbers, cells, strict=True)
                pieces.append([cell and start + number + cell for number, cell in pairs])
        return "".join(chain.from_iterable(zip(*pieces, repeat("</row>"), strict=False)))

    def _row_start(self, row: int) -> str:
        tag = self.rows.get(row) or f'r="{row}"'
        return "<row " + (re.sub(r' spans="[^"]*"', "", tag) if "spans" in tag else tag) + ">"


def _around_cells(xml: str) -> tuple[str, str, str]:
    """What comes before the cells, the cells, and what follows. Unless whole, nothing follows."""
    head, *rest = re.split(r"<sheetData\s*(/?)>", xml, maxsplit=1)
    if not rest or rest[0]:
        return head, "", "".join(rest[1:])
    body, ended, tail = rest[1].rpartition("</sheetData>")
    return head, body, tail if ended else ""
