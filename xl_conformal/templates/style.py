"""One look for every template, and the openpyxl chores that go with it."""

import datetime as dt
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from typing import Any
from weakref import WeakKeyDictionary

from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.formatting.rule import FormulaRule, Rule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat
from openpyxl.utils import get_column_letter
from openpyxl.utils.indexed_list import IndexedList
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from ..xlsx.addresses import Area
from .landmarks import FORMAT_NAME, OUR_AREAS, latest_format

NAVY, TEAL, AMBER, RED, GREY, PALE = "1F3864", "1B7F79", "B45F06", "B3261E", "666666", "F2F4F7"
INPUT_FILL = PatternFill("solid", start_color="FFF9E5")
RULE = Side("thin", color="D9DDE3")
CENTRED = Alignment(horizontal="center", vertical="center")
ALPHA_RULE = "Give the miss rate, above 0 and at most 0.5. For 90% coverage use 0.1."


@cache
def font(size: int = 10, colour: str = "000000", bold: bool = False) -> Font:
    return Font(name="Arial", size=size, color=colour, bold=bold)


@dataclass(frozen=True, eq=False)
class Look:
    alignment: Alignment
    font: Font = field(default_factory=font)
    fill: PatternFill | None = None
    border: Border | None = None


# Columns are measured in its digits, which are as wide in the font that stands in for it on Linux.
WIDTHS_FONT = Font(name="Verdana", size=9)
LOOKS = {
    "plain": Look(alignment=Alignment(vertical="center")),
    "title": Look(font=font(18, NAVY, True), alignment=Alignment(vertical="center")),
    "heading": Look(font=font(11, NAVY, True), alignment=Alignment(vertical="bottom")),
    "note": Look(font=font(9, GREY), alignment=Alignment(wrap_text=True, vertical="top")),
    "prose": Look(alignment=Alignment(wrap_text=True, vertical="center")),
    "warning": Look(
        font=font(10, RED, True),
        alignment=Alignment(wrap_text=True, vertical="center"),
    ),
    "headline": Look(
        font=font(13, NAVY, True),
        fill=PatternFill("solid", start_color=PALE),
        alignment=Alignment(wrap_text=True, vertical="center", indent=1, horizontal="left"),
    ),
    "label": Look(
        border=Border(bottom=RULE),
        alignment=Alignment(horizontal="left", vertical="center"),
    ),
    "indented": Look(
        border=Border(bottom=RULE),
        alignment=Alignment(horizontal="left", vertical="center", indent=1),
    ),
    "aside": Look(
        font=font(9, GREY),
        border=Border(bottom=RULE),
        alignment=Alignment(horizontal="left", vertical="center", indent=1, wrap_text=True),
    ),
    "text": Look(alignment=Alignment(horizontal="left", vertical="center")),
    "number": Look(alignment=Alignment(horizontal="right", vertical="center")),
    "remark": Look(
        font=font(9),
        alignment=Alignment(horizontal="left", vertical="center", indent=1, wrap_text=True),
    ),
    "figure": Look(
        border=Border(bottom=RULE),
        alignment=Alignment(horizontal="right", vertical="center"),
    ),
    "input": Look(
        font=font(colour="0000C0"),
        fill=INPUT_FILL,
        border=Border(RULE, RULE, RULE, RULE),
        alignment=Alignment(vertical="center"),
    ),
    "working": Look(font=font(9, GREY), alignment=Alignment(horizontal="right")),
}
# Each workbook's numbers for the looks that it has been given.
_NUMBERED: WeakKeyDictionary[Workbook, dict[Look, Any]] = WeakKeyDictionary()


def new_workbook(template: str) -> Workbook:
    book = Workbook()
    book.remove(book.worksheets[0])
    # openpyxl has no setting for the first font.
    book._fonts = IndexedList([WIDTHS_FONT])  # type: ignore[attr-defined]
    book._named_styles["Normal"].font = WIDTHS_FONT  # type: ignore[attr-defined]
    book.properties.creator, book.properties.title = "xl_conformal", f"Conformal bands: {template}"
    book.properties.created = dt.datetime(2000, 1, 1)
    stamp(book, template)
    return book


def stamp(book: Workbook, template: str) -> None:
    define_as(book, FORMAT_NAME, f'"{template} {latest_format(template)}"')


def define_as(book: Workbook, name: str, formula: str) -> None:
    book.defined_names.add(DefinedName(name, attr_text=formula))


def new_sheet(
    book: Workbook, title: str, widths: Sequence[float], landscape: bool = True
) -> Worksheet:
    sheet: Worksheet = book.create_sheet(title)
    sheet.sheet_view.showGridLines = False
    for column, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(column)].width = width
    fit_to_page(sheet, landscape)
    return sheet


def fit_to_page(sheet: Worksheet, landscape: bool = True) -> None:
    sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    sheet.page_setup.orientation = "landscape" if landscape else "portrait"
    sheet.page_setup.fitToHeight = 0
    margins = sheet.page_margins
    margins.left = margins.right = margins.top = 0.5
    margins.bottom, margins.footer = 0.7, 0.3
    sheet.oddFooter.center.text = "&A, page &P of &N"  # type: ignore[union-attr]


@cache
def _header_look(colour: str) -> Look:
    centred = Alignment(horizontal="center", vertical="center", wrap_text=True)
    return Look(centred, font(10, "FFFFFF", True), PatternFill("solid", start_color=colour))


def _dress(cell: Any, look: Look) -> None:
    """openpyxl is slow to find a font or border in its lists, so each look is found only once."""
    numbered = _NUMBERED.setdefault(cell.parent.parent, {})
    if look not in numbered:
        cell._style = None
        for part, setting in vars(look).items():
            if setting is not None:
                setattr(cell, part, setting)
        numbered[look] = cell._style
    cell._style = copy(numbered[look])


def _merge(sheet: Worksheet, ref: str, look: Look) -> None:
    """Quicker than merge_cells. A border runs along only the cells that have it."""
    sheet.merged_cells.add(ref)
    if look.border:
        _, *others = chain.from_iterable(sheet[ref])
        for cell in others:
            _dress(cell, look)


def put(
    sheet: Worksheet,
    ref: str,
    value: Any = None,
    look: str | Look = "plain",
    shown: str | None = None,
    *,
    formula: str | None = None,
    array: bool = False,
    height: float | None = None,
    name: str | None = None,
) -> Cell:
    """Write one cell, merged if `ref` is a range. A `value` is never taken for a formula."""
    corner = ref.partition(":")[0]
    cell: Cell = sheet[corner]
    if formula is not None:
        cell.value = ArrayFormula(corner, f"={formula}") if array else f"={formula}"
    else:
        cell.value = value
        if isinstance(value, str):
            cell.data_type = "s"
    look = LOOKS[look] if isinstance(look, str) else look
    _dress(cell, look)
    if shown:
        cell.number_format = shown
    if ":" in ref:
        _merge(sheet, ref, look)
    if height:
        sheet.row_dimensions[cell.row].height = height
    if name:
        define(sheet, name, corner)
    return cell


def title(sheet: Worksheet, words: str, note: str, last_column: str, height: float = 30) -> None:
    put(sheet, "A1", words, "title", height=30)
    put(sheet, f"A2:{last_column}2", note, "note", height=height)


def header(
    sheet: Worksheet,
    row: int,
    titles: Iterable[str],
    left: int = 1,
    colour: str = NAVY,
    height: float = 32,
) -> None:
    for column, words in enumerate(titles, left):
        _dress(sheet.cell(row, column, words), _header_look(colour))
    sheet.row_dimensions[row].height = height


def define(sheet: Worksheet, name: str, ref: str) -> None:
    assert sheet.parent is not None
    define_as(sheet.parent, name, Area.of(sheet.title, ref).absolute)


def claim_formulas(sheet: Worksheet, ref: str | None = None) -> None:
    """Mark where our own formulas are. Only those outside can hold a history's rows in place."""
    define(sheet, f"{OUR_AREAS}_{sheet.title.lower().replace(' ', '_')}", ref or sheet.dimensions)


def validate(
    sheet: Worksheet,
    ref: str,
    kind: Any,
    message: str,
    *limits: Any,
    strict: bool = True,
    blank: bool = False,
) -> None:
    first, last = (*map(str, limits), None)[:2]
    rule = DataValidation(
        kind,
        first,
        last,
        allow_blank=blank,
        showErrorMessage=strict,
        errorTitle="Check this value",
        error=message,
    )
    rule.sqref = ref
    sheet.add_data_validation(rule)


def numbers_only(sheet: Worksheet, ref: str) -> None:
    validate(
        sheet, ref, "decimal", "Give a number, or leave it blank.", "-1E+99", "1E+99", blank=True
    )


def pick_from(sheet: Worksheet, ref: str, options: Iterable[str]) -> None:
    words = list(options)
    validate(sheet, ref, "list", f"Use one of: {', '.join(words)}.", f'"{",".join(words)}"')


def highlight(
    sheet: Worksheet, ref: str, test: str, fill: str = "FDE7E5", colour: str | None = RED
) -> None:
    rule = FormulaRule(
        [test],
        font=Font(color=colour) if colour else None,
        fill=PatternFill(bgColor=fill, fill_type="solid"),
    )
    sheet.conditional_formatting.add(ref, rule)


def as_percent_when(sheet: Worksheet, ref: str, test: str) -> None:
    look = DifferentialStyle(numFmt=NumberFormat(10, "0.00%"))
    sheet.conditional_formatting.add(ref, Rule("expression", dxf=look, formula=[test]))
