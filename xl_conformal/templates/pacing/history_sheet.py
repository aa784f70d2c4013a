"""The layout of the sheet "Pacing history"."""

from openpyxl import Workbook
from openpyxl.utils import get_column_letter

from ...history.spellings import SERIALS
from .. import style, tables
from .history_columns import AUDIT, AUTO, BACKTEST, BANDS, INPUTS, WORKINGS

TITLE, ANCHOR = "Pacing history", "xlc_history"


def add_sheet(
    book: Workbook,
    quantity: str,
    name_widths: tuple[float, float],
    with_auto: bool,
    backtested: bool,
) -> None:
    sheet = style.new_sheet(book, TITLE, [])
    sections = [
        (INPUTS + BACKTEST * backtested, style.AMBER),
        (AUDIT, style.NAVY),
        (BANDS + AUTO * with_auto, style.TEAL),
        (WORKINGS, style.GREY),
    ]
    at: dict[str, str] = {}
    for columns, colour in sections:
        tables.lay_out(sheet, 1, columns, quantity, len(at) + 1, colour)
        at |= {
            column.key: get_column_letter(number)
            for number, column in enumerate(columns, len(at) + 1)
        }
    sheet.column_dimensions["A"].width, sheet.column_dimensions["B"].width = name_widths
    sheet.row_dimensions[1].height = 46
    for column in WORKINGS:
        sheet.column_dimensions[at[column.key]].outlineLevel = 1
        sheet.column_dimensions[at[column.key]].hidden = True
    sheet.freeze_panes, sheet.print_title_rows, sheet.print_area = "C2", "1:1", "A1:A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(at))}2"
    style.define(sheet, ANCHOR, "A1")
    for key in at:
        style.define(sheet, f"h_{key}", f"{at[key]}2")

    def down(first: str, last: str | None = None) -> str:
        return f"{at[first]}2:{at[last or first]}1048576"

    style.validate(
        sheet,
        down("as_of", "outcome_date"),
        "date",
        "Give a date, such as 2026-03-14.",
        *SERIALS,
        blank=True,
    )
    style.numbers_only(sheet, down("forecast", "to_date"))
    style.highlight(sheet, f"{down('series', 'edition')} {down('check')}", f'${at["check"]}2<>""')
    style.highlight(sheet, down("result", "miss"), f"${at['miss']}2=1")
