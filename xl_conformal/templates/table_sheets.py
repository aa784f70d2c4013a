"""Lay out an empty table, for a refresh to fill."""

from collections.abc import Sequence

from openpyxl import Workbook
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from . import style
from .tables import QUANTITY, TOP, Column, Layout


def lay_out(
    sheet: Worksheet,
    top: int,
    columns: Sequence[Column],
    quantity: str,
    left: int = 1,
    colour: str = style.NAVY,
) -> None:
    """The header, and one empty row whose styles the later rows take."""
    for number, column in enumerate(columns, left):
        heading = style.GREY if column.look == "working" else colour
        style.header(sheet, top, [column.title], number, heading)
        letter = get_column_letter(number)
        sheet.column_dimensions[letter].width = column.width
        style.put(
            sheet,
            f"{letter}{top + 1}",
            None,
            column.look,
            quantity if column.shown == QUANTITY else column.shown,
        )


def add_sheet(book: Workbook, layout: Layout, quantity: str) -> Worksheet:
    """A sheet that holds one table, under its title and a line on what it is for."""
    sheet = style.new_sheet(book, layout.title, [])
    style.title(sheet, layout.title, layout.about, "H", height=44)
    lay_out(sheet, TOP, layout.columns, quantity)
    sheet.row_dimensions[TOP].height = 48
    sheet.freeze_panes, sheet.print_title_rows = f"A{TOP + 1}", f"{TOP}:{TOP}"
    sheet.print_area = "A1:A2"
    style.define(sheet, layout.anchor, f"A{TOP}")
    style.claim_formulas(sheet, "A1:A3")
    return sheet
