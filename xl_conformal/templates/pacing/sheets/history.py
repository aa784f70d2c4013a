"""The look of the sheet "Pacing history"."""

from itertools import groupby

from openpyxl import Workbook
from openpyxl.utils import get_column_letter

from ....history.spellings import SERIALS
from ... import style, table_sheets
from ...tables import Column
from .. import history_columns
from ..history_columns import ANCHOR, AUDIT, AUTO, BACKTEST, TITLE
from ..kind import Kind


def _colour(column: Column) -> str:
    if column.look == "input":
        return style.AMBER
    return style.NAVY if column in AUDIT else style.TEAL


def add_sheet(book: Workbook, kind: Kind) -> None:
    sheet = style.new_sheet(book, TITLE, [])
    # A row has at most 20 formulas, and one of a counts-only workbook's is its forecast.
    left_out = [BACKTEST] * (not kind.backtested)
    left_out += list(AUTO) * (kind.picked_up or not kind.with_auto)
    columns = [c for c in history_columns.layout(kind.picked_up).columns if c not in left_out]
    at = {column.key: get_column_letter(number) for number, column in enumerate(columns, 1)}
    for colour, (first, *others) in ((c, list(run)) for c, run in groupby(columns, _colour)):
        table_sheets.lay_out(
            sheet, 1, [first, *others], kind.quantity, columns.index(first) + 1, colour
        )
    sheet.column_dimensions["A"].width, sheet.column_dimensions["B"].width = kind.name_widths
    if kind.named_editions:
        # Excel would take a typed 2026-02 for a date, and so for another edition.
        sheet[f"{at['edition']}2"].number_format = "@"
    sheet.row_dimensions[1].height = 46
    for column in columns:
        sheet.column_dimensions[at[column.key]].outlineLevel = int(column.look == "working")
    sheet.freeze_panes, sheet.print_title_rows, sheet.print_area = "C2", "1:1", "A1:A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(at))}2"
    style.define(sheet, ANCHOR, "A1")

    def down(first: str, last: str | None = None) -> str:
        return f"{at[first]}2:{at[last or first]}1048576"

    dates = down("as_of", "outcome_date")
    style.validate(sheet, dates, "date", "Give a date, such as 2026-03-14.", *SERIALS, blank=True)
    style.numbers_only(sheet, f"{down('forecast', 'to_date')} {down('target')}")
    style.highlight(sheet, f"{down('series', 'edition')} {down('check')}", f'${at["check"]}2<>""')
    style.highlight(sheet, down("lean", "miss"), f"${at['miss']}2=1")
    for left, right in (("as_of", "to_date"), ("target", "target")):
        style.highlight(sheet, down(left, right), f'IFERROR(T({at[left]}2)<>"",TRUE)')
