"""One worksheet's cells, edited so that every other byte stays as it was.

Saving through openpyxl would destroy shapes, sparklines, spills and saved results. Cells are kept
as text, since a tree of half a million is slow to build; lxml first respells any unusual sheet.
"""

import html
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from typing import NamedTuple
from xml.sax.saxutils import escape

from ..checks.errors import InputError
from . import markup
from .addresses import column_number

_CELL = re.compile(r'(<c [^>]*?(?<= )r="([A-Z]+)(\d+)"[^>]*+(?:(?<=/)>|>.*?</c>))', re.S)
_FORMULA = re.compile(r"<f\b([^>]*+)(?:(?<=/)>|>([^<]*)</f>)")
_ROW = re.compile(r'<row ([^>]*?\br="(\d+)"[^>]*?)/?>')
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
# What a worksheet may hold, in the order required, as far as the last that we ever add.
LAYOUT = """sheetPr dimension sheetViews sheetFormatPr cols sheetData sheetCalcPr sheetProtection
    protectedRanges scenarios autoFilter sortState dataConsolidate customSheetViews mergeCells
    phoneticPr conditionalFormatting dataValidations""".split()


class CellError(str):
    """An error value such as #N/A, as opposed to text that spells one."""


Scalar = float | str | bool | None


class Formula(NamedTuple):
    """`text` is empty in a cell that shares the formula of another."""

    text: str
    attributes: str = ""

    def xml(self) -> str:
        return (
            f"<f{self.attributes}>{escape(self.text)}</f>"
            if self.text
            else f"<f{self.attributes}/>"
        )

    def setting(self, name: str) -> str:
        return attribute(self.attributes, name)


def same(saved: Scalar, fresh: Scalar, share: float = 1e-10) -> bool:
    if isinstance(saved, float | int) and isinstance(fresh, float | int):
        return math.isclose(saved, fresh, rel_tol=share, abs_tol=share / 100)
    return saved == fresh


def attribute(tag: str, name: str) -> str:
    found = re.search(rf'\s{name}="([^"]*)"', tag.partition(">")[0])
    return html.unescape(found[1]) if found else ""


def _ending(value: Scalar, formula: str) -> str:
    """A cell's XML after its address and style. Text is never read as a formula."""
    if value is None or (value == "" and not formula):
        return f">{formula}</c>" if formula else "/>"
    if isinstance(value, bool):
        return f' t="b">{formula}<v>{int(value)}</v></c>'
    if not isinstance(value, str):
        return f">{formula}<v>{repr(float(value)).removesuffix('.0')}</v></c>"
    text = escape(_UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", value))
    if formula or isinstance(value, CellError):
        return f' t="{"e" if isinstance(value, CellError) else "str"}">{formula}<v>{text}</v></c>'
    return f' t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'


def unescaped(text: str) -> str:
    return re.sub(r"_x([0-9A-Fa-f]{4})_", lambda code: chr(int(code[1], 16)), text)


def _text(xml: str) -> str:
    if "&" not in xml and "_x" not in xml and xml.count("</t>") + xml.count("</v>") == 1:
        return xml.partition("</t>" if "</t>" in xml else "</v>")[0].rpartition(">")[2]
    runs = re.findall(r"<[tv](?: [^>/]*)?>([^<]*)<", re.sub(r"(?s)<rPh.*?</rPh>", "", xml))
    return unescaped(html.unescape("".join(runs)))


def _value(cell: str, shared_strings: Sequence[str]) -> Scalar:
    tag, _, inside = cell.partition(">")
    kind = tag.partition(' t="')[2].partition('"')[0]
    if kind in ("str", "inlineStr", "d"):
        return _text(inside) if "<v" in inside or "<is" in inside else None
    saved = inside.partition("<v")[2].partition(">")[2].partition("<")[0].strip()
    if not saved:
        return None
    if kind == "s":
        return shared_strings[int(saved)]
    if kind == "b":
        return saved in ("1", "true")
    return CellError(saved) if kind == "e" else float(saved)


def _is_filled(cell: str) -> bool:
    return cell.count("<") > 2


class Sheet:
    """Each cell's XML by column letter and row, and the XML before and after the cells."""

    def __init__(self, xml: bytes, shared_strings: Sequence[str]) -> None:
        self.shared_strings, self.edited = shared_strings, False
        cells = self._split(xml, "")
        if cells is None:
            cells = self._split(markup.plain_sheet(xml), " ")
        if cells is None:
            raise InputError("A sheet is damaged. Open the workbook in Excel and save it.")
        self.cells: dict[str, dict[int, str]] = defaultdict(dict)
        for cell, column, row in cells:
            self.cells[column][int(row)] = cell
        self._as_loaded = {column: dict(cells) for column, cells in self.cells.items()}

    def _split(self, xml: bytes, after_tag: str) -> list[tuple[str, str, str]] | None:
        """The cells, or None unless every tag that could be a cell or a row was understood."""
        parts = re.split(r"<sheetData\s*/>|</?sheetData>", xml.decode())
        body = parts[1] if len(parts) == 3 else ""
        cells = _CELL.findall(body)
        self.head, self.tail = parts[0], parts[-1]
        self.rows = {int(row): tag for tag, row in _ROW.findall(body)}
        understood = (
            len(parts) > 1
            and self.tail.rstrip().endswith("</worksheet>")
            and "<!" not in body
            and len(cells) == body.count(f"<c{after_tag}")
            and len(self.rows) == body.count("<row")
        )
        return cells if understood else None

    def value(self, column: str, row: int) -> Scalar:
        """The cell's value or saved result, or None."""
        return _value(self.cells[column].get(row, ""), self.shared_strings)

    def changed_rows(self, column: str) -> list[int]:
        """The rows whose value is no longer the one that was loaded."""
        old, new = self._as_loaded.get(column, {}), self.cells[column]
        return sorted(
            row
            for row in old.keys() | new.keys()
            if old.get(row) != new.get(row)
            and not same(_value(old.get(row, ""), self.shared_strings), self.value(column, row))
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
        return [row for row, cell in self.cells[column].items() if _is_filled(cell)]

    def last_filled_row(self, column: str) -> int:
        cells = self.cells[column]
        return next((row for row in sorted(cells, reverse=True) if _is_filled(cells[row])), 0)

    def date_text_rows(self, column: str) -> list[int]:
        """Cells that store a date as ISO text, which `value` cannot tell from other text."""
        return [row for row, cell in self.cells[column].items() if ' t="d"' in cell]

    def is_dynamic(self, column: str, row: int) -> bool:
        return bool(attribute(self.cells[column][row], "cm"))

    def style(self, column: str, row: int) -> str:
        return (
            self.cells[column].get(row, "").partition(">")[0].partition(' s="')[2].partition('"')[0]
        )

    def write(
        self, column: str, row: int, value: Scalar, formula: Formula | None = None, style: str = ""
    ) -> None:
        """Keeps the cell's own style, if it has one."""
        cell = self.cells[column].get(row, "")
        kept = {"s": self.style(column, row) or style, "cm": formula and attribute(cell, "cm")}
        tag = "".join(f' {name}="{setting}"' for name, setting in kept.items() if setting)
        self.cells[column][row] = (
            f'<c r="{column}{row}"{tag}{_ending(value, formula.xml() if formula else "")}'
        )
        self.edited = True

    def fill(
        self,
        column: str,
        rows: range,
        values: Iterable[Scalar],
        formulas: Iterable[str],
        style: str,
    ) -> None:
        """`write` for a run of cells. `formulas` has each one's XML, or "" for a plain value."""
        cells, usual = self.cells[column], f' s="{style or 0}"'
        endings: dict[tuple[Scalar, str], str] = {}
        for row, key in zip(rows, zip(values, formulas, strict=False), strict=False):
            ending = endings.get(key) or endings.setdefault(key, _ending(*key))
            old = cells.get(row, usual)
            look = usual if usual in old else f' s="{self.style(column, row) or style or 0}"'
            cells[row] = f'<c r="{column}{row}"{look}{ending}'
        self.edited = True

    def clear(self, column: str, rows: range) -> None:
        cells = self.cells[column]
        for row in cells.keys() & rows:
            del cells[row]
            self.edited = True

    def move(self, column: str, moves: Mapping[int, int]) -> None:
        cells = self.cells[column]
        lifted = {new: (old, cells.pop(old)) for old, new in moves.items() if old in cells}
        for new in moves.values():
            cells.pop(new, None)
        for new, (old, cell) in lifted.items():
            cells[new] = cell.replace(f'r="{column}{old}"', f'r="{column}{new}"', 1)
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

    def xml(self) -> str:
        columns = sorted(
            (column for column, cells in self.cells.items() if cells), key=column_number
        )
        rows = sorted(set(self.rows).union(*self.cells.values()))
        starts = [
            re.sub(r' spans="[^"]*"', "", f"<row {self.rows[r]}>")
            if r in self.rows
            else f'<row r="{r}">'
            for r in rows
        ]
        cells = (map(self.cells[column].get, rows, repeat("")) for column in columns)
        body = "".join(f"{''.join(row)}</row>" for row in zip(starts, *cells, strict=True))
        extent = f"A1:{columns[-1]}{rows[-1]}" if columns else "A1"
        head = re.sub(r'(<dimension ref=")[^"]*', rf"\g<1>{extent}", self.head)
        return f"{head}<sheetData>{body}</sheetData>{self.tail}"
