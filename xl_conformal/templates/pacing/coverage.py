"""The Coverage sheet: the coverage report, as values."""

from typing import Any

import pandas as pd
from openpyxl import Workbook

from ...sheet.cells import column_cells
from .. import style, tables
from ..tables import QUANTITY, Column

TITLE, ANCHOR = "Coverage", "xlc_coverage"
TOP = 4
NAMES = {
    "published": "Published",
    "split": "Conformal",
    "aci": "Adaptive",
    "auto": "Auto",
    "textbook": "Textbook ± t·s",
}
COLUMNS = (
    Column("by", "By", 12, look="text"),
    Column("key", "Which", 24, look="text"),
    Column("band", "Band", 16, look="text"),
    Column("judged", "Judged", 10, style.WHOLE, "number"),
    Column("unbounded", "Unbounded", 12, style.WHOLE, "number"),
    Column("coverage", "Coverage", 11, style.PERCENT, "number"),
    Column("above", "Missed above", 10, style.WHOLE, "number"),
    Column("below", "Missed below", 10, style.WHOLE, "number"),
    Column("width", "Mean width", 11, QUANTITY, "number"),
    Column("interval_score", "Interval score", 11, QUANTITY, "number"),
    Column("like_for_like", "Score, like for like", 13, QUANTITY, "number"),
)


def add_sheet(book: Workbook, quantity: str, name_width: float) -> None:
    sheet = style.new_sheet(book, TITLE, [], landscape=False)
    style.title(
        sheet,
        "How each kind of band fared",
        "Closed rows only. Unbounded bands are counted apart and judged nowhere. The interval "
        "score is the width plus a penalty for misses: lower is better. Like for like is that "
        "score on the rows where every band was finite. These are values, written by xl-conformal.",
        "K",
    )
    warning = (
        'IF(stale,"The inputs have changed since this table was made. Run: xl-conformal '
        'refresh","")'
    )
    style.put(sheet, "A3:K3", None, "warning", formula=warning, height=18)
    style.claim_formulas(sheet, "A3:A3")
    tables.lay_out(sheet, TOP, COLUMNS, quantity)
    sheet.column_dimensions["B"].width = name_width
    style.define(sheet, ANCHOR, f"A{TOP}")
    style.highlight(
        sheet, f"A{TOP + 1}:K1048576", f'$C{TOP + 1}="{NAMES["published"]}"', style.PALE, None
    )
    sheet.freeze_panes, sheet.print_title_rows = f"A{TOP + 1}", f"{TOP}:{TOP}"


def values(report: pd.DataFrame) -> dict[str, list[Any]]:
    columns = {column.key: column_cells(report[column.key]) for column in COLUMNS}
    return columns | {"band": [NAMES[band] for band in columns["band"]]}
