"""The look of the hidden sheet "Workings"."""

from openpyxl import Workbook
from openpyxl.worksheet.worksheet import Worksheet

from ... import style, table_sheets, tables
from .. import points
from ..kind import Kind
from ..workings import CELLS, FACTS, TITLE


def add_sheet(book: Workbook, kind: Kind) -> Worksheet:
    sheet = style.new_sheet(book, TITLE, [42, 16, 2, 2])
    note = "Cells that the other sheets share, and the charts' points. Leave them as they are."
    style.title(sheet, TITLE, note, "G", 18)
    labels = FACTS | {name: label for name, (label, _) in CELLS.items()}
    for row, (name, label) in enumerate(labels.items(), tables.TOP + 1):
        style.put(sheet, f"A{row}", label)
        style.put(
            sheet,
            f"B{row}",
            getattr(kind, name, None) if name in FACTS else None,
            "working",
            name=name,
        )
    first, last = (
        tables.TOP + 1 + list(labels).index(f"scores_{x}") for x in ("negative", "positive")
    )
    style.define(sheet, "scorable", f"B{first}:B{last}")
    table_sheets.lay_out(sheet, tables.TOP, points.LAYOUT.columns, kind.quantity, left=5)
    sheet.row_dimensions[tables.TOP].height = 48
    style.define(sheet, points.LAYOUT.anchor, f"E{tables.TOP}")
    sheet.sheet_state = "hidden"
    return sheet
