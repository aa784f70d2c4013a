"""The look of the sheets that each hold one table."""

from openpyxl import Workbook
from openpyxl.utils import get_column_letter

from ... import style, table_sheets, tables
from .. import adaptive, coverage, outlook
from ..grids import Grid
from ..plan import STORED, STORED_ANCHOR


def add_outlook(book: Workbook, quantity: str, name_widths: tuple[float, float]) -> None:
    sheet = table_sheets.add_sheet(book, outlook.LAYOUT, quantity)
    sheet.column_dimensions["A"].width, sheet.column_dimensions["B"].width = name_widths
    style.put(sheet, "A3:O3", None, "warning", formula="warning", height=18)


def add_coverage(book: Workbook, quantity: str, name_width: float) -> None:
    sheet = table_sheets.add_sheet(book, coverage.LAYOUT, quantity)
    sheet.page_setup.orientation = "portrait"
    sheet.column_dimensions["B"].width = name_width
    style.put(sheet, "A3:K3", None, "warning", formula=coverage.WITHHELD, height=18)
    first = tables.TOP + 1
    style.highlight(
        sheet, f"A{first}:K1048576", f'$C{first}="{coverage.NAMES["published"]}"', style.PALE, None
    )


def add_adaptive(book: Workbook, quantity: str) -> None:
    sheet = table_sheets.add_sheet(book, adaptive.LAYOUT, quantity)
    style.put(sheet, "A3:K3", None, "headline", formula="adaptive_sentence", height=42)


def add_with_grid(book: Workbook, layout: tables.Layout, grid: Grid, quantity: str) -> None:
    """Of the grid, only the first heading and cell, whose styles the others take."""
    sheet, left = table_sheets.add_sheet(book, layout, quantity), len(layout.columns) + 1
    letter = get_column_letter(left)
    style.header(sheet, tables.TOP, [""], left, style.TEAL, height=48)
    style.put(sheet, f"{letter}{tables.TOP - 1}", "Days to go", "heading")
    shown = quantity if grid.shown == tables.QUANTITY else grid.shown
    style.put(sheet, f"{letter}{tables.TOP + 1}", None, "figure", shown)
    style.define(sheet, grid.name, f"{letter}{tables.TOP + 1}")
    sheet.print_area, sheet.page_setup.fitToWidth = "", 0
    sheet.page_setup.fitToHeight, sheet.print_title_cols = 0, "A:B"


def add_stored(book: Workbook) -> None:
    sheet = style.new_sheet(book, STORED, [])
    style.define(sheet, STORED_ANCHOR, "A1")
    sheet.sheet_state = "hidden"
