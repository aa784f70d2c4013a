"""The first sheet: one page with the total, a line for each open edition, and one series' story."""

from typing import NamedTuple

from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from ....sheet import formulas as f
from ... import style
from ..board import ANCHOR, CHARTS, MORE, PICK, RECORD, SENTENCE, TITLE, TOP
from ..kind import LONGEST_NAME, Kind
from ..lines import HALF_WIDTH, LINES
from . import board_charts

LINE_HEIGHT, PAGE_HEIGHT = 22, 640
RANGE_COLOUR, NARROW = "9DC3D9", 1.5


class Field(NamedTuple):
    """A column of the lines. With `closed`, it has that heading when nothing is open."""

    key: str
    title: str
    width: float
    shown: str | None = None
    bold: bool = False
    closed: str = ""


def _fields(kind: Kind) -> tuple[list[Field], list[Field]]:
    """Those to the left of the drawing, and those to its right."""
    quantity = kind.quantity
    least = f"{0.5 / 10**kind.places:.{kind.places + 1}f}"
    signed = f"[>={least}]+{quantity};[<=-{least}]-{quantity};0"
    counts = [
        Field("to_date", "So far", 8.5, quantity, closed="Count then"),
        Field("last_time", "Last time by now", 10.5, quantity, closed=" "),
    ]
    left = [
        Field(
            "name",
            "Product and period" if kind.periods else "Event",
            kind.name_width + 12 * (not kind.counted),
        ),
        *[Field("closes", "Closes", 10, "d mmm yy", closed="Closed")] * (not kind.periods),
        *counts * kind.counted,
        Field("forecast", "Forecast", 10, quantity, bold=True, closed="Last forecast"),
        Field("change", "Change", 9, signed, closed=" "),
        Field("lower", "Low", 9, quantity),
        Field("upper", "High", 9, quantity),
        Field("level", "Range holds", 7.5, "0%"),
    ]
    right = [
        Field("target", "Budget", 8.5, quantity, closed="Final"),
        Field("chance", "Chance", 9, "0%", bold=True, closed="In range"),
        Field("flag", "Look into", 19, closed=" "),
    ]
    return left, right


def _heading(sheet: Worksheet, column: int, title: str, closed: str) -> Cell:
    style.header(sheet, TOP, [title], column)
    cell: Cell = sheet[f"{get_column_letter(column)}{TOP}"]
    if closed:
        cell.value = f"=IF(open_count=0,{f.text(closed)},{f.text(title)})"
    return cell


def _add_field(sheet: Worksheet, column: int, field: Field, kind: Kind) -> None:
    letter, is_flag = get_column_letter(column), field.key == "flag"
    side, indent = ("right", 0) if field.shown else ("left", 1)
    is_figure = bool(field.shown) and "#" in str(field.shown)
    sheet.column_dimensions[letter].width = max(field.width, (kind.figure_width + 2.5) * is_figure)
    wraps = is_flag or (field.key == "name" and kind.name_width == LONGEST_NAME)
    heading = _heading(sheet, column, field.title, field.closed)
    heading.alignment = Alignment(side, "center", wrap_text=True, indent=indent)
    look = style.Look(
        Alignment(side, "center", wrap_text=wraps, shrink_to_fit=not wraps, indent=indent),
        style.font(8 if wraps else 10, style.RED if is_flag else "000000", field.bold),
    )
    for number in range(1, LINES + 1):
        value = f"INDEX(w_line_{field.key},{number})"
        # A column with no heading has nothing to show for closed editions.
        listed = "line" if field.closed == " " else "line_no"
        absent = f'IF(INDEX(w_{listed},{number})="","","–")'
        formula = (
            f'IF(OR({value}="",{value}={f.UNBOUNDED}),{absent},{value})' if field.shown else value
        )
        style.put(sheet, f"{letter}{TOP + number}", None, look, field.shown, formula=formula)


def _add_drawing(sheet: Worksheet, left: int) -> None:
    """Each line's range, in shaded cells that stay in line whatever program shows them."""
    centre, gap = left + HALF_WIDTH, Side("thick", color="FFFFFF")
    look = style.Look(style.CENTRED, style.font(9, style.NAVY), border=Border(top=gap, bottom=gap))
    first, last = (get_column_letter(column) for column in (left, centre + HALF_WIDTH))
    for column in range(left, centre + HALF_WIDTH + 1):
        letter, offset = get_column_letter(column), column - centre
        sheet.column_dimensions[letter].width = NARROW
        for number in range(1, LINES + 1):
            dot = f'IF(INDEX(w_far,{number})="","","●")' if offset == 0 else '""'
            formula = f'IF(INDEX(w_target_cell,{number})={offset},"▲",{dot})'
            style.put(sheet, f"{letter}{TOP + number}", None, look, formula=formula)
    _heading(
        sheet,
        left,
        "Range, with forecast\u00a0● and budget\u00a0▲",
        "Range, with forecast\u00a0● and final\u00a0▲",
    )
    sheet.merged_cells.add(f"{first}{TOP}:{last}{TOP}")
    cells = f"{first}{TOP + 1}:{last}{TOP + LINES}"
    line, place = f"ROW()-ROW($A${TOP})", f"COLUMN()-COLUMN(${get_column_letter(centre)}${TOP})"
    low, high = (f"INDEX(w_{end}_cell,{line})" for end in ("from", "to"))
    inside, is_budget = f"AND({low}<={place},{place}<={high})", f'{first}{TOP + 1}="▲"'
    shaded, amber = PatternFill(bgColor=RANGE_COLOUR, fill_type="solid"), Font(color=style.AMBER)
    # LibreOffice applies only the first rule that holds.
    for test, font, fill in (
        (f"AND({inside},{is_budget})", amber, shaded),
        (inside, None, shaded),
        (is_budget, amber, None),
    ):
        sheet.conditional_formatting.add(cells, FormulaRule([test], font=font, fill=fill))


def add_sheet(book: Workbook, points: Worksheet, kind: Kind, show: str, sample: bool) -> None:
    sheet = style.new_sheet(book, TITLE, [])
    left, right = _fields(kind)
    for column, field in enumerate(left, 1):
        _add_field(sheet, column, field, kind)
    # A narrow column keeps the drawing clear of the figures beside it.
    sheet.column_dimensions[get_column_letter(len(left) + 1)].width = NARROW
    style.header(sheet, TOP, [""], len(left) + 1)
    _add_drawing(sheet, len(left) + 2)
    for column, field in enumerate(right, len(left) + 2 * HALF_WIDTH + 3):
        _add_field(sheet, column, field, kind)
    end = get_column_letter(sheet.max_column)
    for number in range(1, LINES + 1):
        sheet.row_dimensions[TOP + number].height = LINE_HEIGHT

    def across(row: int, look: str, formula: str, height: float, size: int) -> None:
        cell = style.put(sheet, f"A{row}:{end}{row}", None, look, formula=formula, height=height)
        cell.font = style.font(size, cell.font.color.rgb[2:], bool(cell.font.b))

    style.put(sheet, "A1", "Outlook", "title", height=32).font = style.font(22, style.NAVY, True)
    synthetic = f'&IF(COUNTIF(h_series,{f.text(show)})," The sample shows are synthetic.","")'
    across(2, "note", "subtitle" + synthetic * sample, 26, 9)
    style.put(sheet, f"B1:{end}1", None, "warning", formula="warning")
    across(3, "headline", "headline", 48, 14)
    across(MORE, "note", "more_lines", 17, 10)
    style.put(sheet, f"A{PICK}:B{PICK}", show, "input", name="show", height=22).font = style.font(
        11, style.NAVY, True
    )
    style.validate(sheet, f"A{PICK}", "list", "", "w_series", strict=False, blank=True)
    noun = "product" if kind.periods else "show"
    hint = f'IF(named_series<1E+9," ◄ pick a {noun}"," ◄ not in the history, so another is shown")'
    style.put(sheet, f"C{PICK}", None, "text", formula=hint).font = style.font(10, style.GREY)
    across(SENTENCE, "headline", "sentence", 38, 11)
    across(RECORD, "aside", "record", 32, 10)
    others = sum(
        sheet.row_dimensions[row].height for row in (1, 2, 3, TOP, MORE, PICK, SENTENCE, RECORD)
    )
    height = max(PAGE_HEIGHT - others - LINE_HEIGHT * kind.lines, 200)
    sheet.row_dimensions[CHARTS].height = height
    board_charts.add(sheet, points, kind, CHARTS)

    style.define(sheet, ANCHOR, f"A{TOP}")
    style.claim_formulas(sheet)
    sheet.page_setup.fitToHeight, sheet.print_options.horizontalCentered = 1, True
    sheet.print_area, sheet.oddFooter.center.text = f"A1:{end}{RECORD}", ""  # type: ignore[union-attr]
    sheet.page_margins.bottom = 0.5
