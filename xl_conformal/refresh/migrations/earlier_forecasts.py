"""The Forecast column of a counts-only workbook held values, and becomes a formula."""

from ...templates import formats, style, table_sheets, tables
from ...templates.create import packaged
from ...templates.pacing.history_columns import INPUTS
from ...xlsx import tabs
from ...xlsx.cell import Scalar
from .old_sheets import free_title
from .survey import Survey

TITLE = "Earlier forecasts"
COLUMNS = [column for column in INPUTS if column.key in ("series", "edition", "as_of", "forecast")]


def worth_keeping(old: Survey) -> list[list[Scalar]]:
    """The rows whose forecast may have been typed. Format 1 kept no record of which were ours."""
    table = old.table
    rows = range(table.first, table.last_filled(["forecast"]) + 1) if old.picked_up else range(0)
    made = table.values("ours", rows) if "ours" in table.letters else []
    # A spreadsheet program may save a number with only 15 digits.
    ours = {f"{value:.12g}" for value in made if isinstance(value, float)}
    cells = zip(*(table.values(column.key, rows) for column in COLUMNS), strict=True)
    return [
        [*names, forecast]
        for *names, forecast in cells
        if forecast not in (None, "")
        and not (isinstance(forecast, float) and f"{forecast:.12g}" in ours)
    ]


def keep(old: Survey, rows: list[list[Scalar]]) -> list[str]:
    if not rows:
        return []
    made, title = style.new_workbook("pacing"), free_title(TITLE, old.book.tabs)
    sheet = style.new_sheet(made, title, [])
    note = "What the Forecast column held before it became a formula. Nothing reads this sheet."
    style.title(sheet, TITLE, note, "D")
    table_sheets.lay_out(sheet, tables.TOP, COLUMNS, formats.WHOLE)
    source = packaged(made)
    for row, values in enumerate(rows, tables.TOP + 1):
        for letter, value in zip("ABCD", values, strict=True):
            source[title].write(
                letter, row, value, style=source[title].style(letter, tables.TOP + 1)
            )
    tabs.copy_sheet(source, title, old.book, len(old.book.tabs))
    return [f'Forecast is now a formula. Any that you may have typed are kept on "{title}".']
