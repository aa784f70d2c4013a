"""Bring a workbook of an earlier format up to this one, in place and losing nothing."""

from ..templates.landmarks import FORMAT_NAME, format_of, kept_area, named_area, named_value
from ..templates.pacing import board, history_sheet, summary, workings
from ..templates.pacing.history_columns import COLUMNS
from ..templates.tables import Table
from ..xlsx.addresses import Area, Place, column_letters, column_number
from ..xlsx.package import Package
from ..xlsx.sheet import Formula

_NEW_COLUMNS = (
    *("lean", "judged_date", "dates", "record_closed", "record_held", "record_dates"),
    *("ours", "widening", "rough", "scored", "allowed", "aci_allowed"),
)


def migrate(book: Package) -> list[str]:
    """Returns notes for the user."""
    if format_of(book) != ("pacing", 1):
        return []
    _add_history_columns(book)
    # Format 1 took the published bands to claim alpha, and showed the ranked band on its Board.
    book.define("published_alpha", book.names().get("alpha", "#REF!"))
    for name, refers_to in (workings.GRID_NAMES | board.shown_names(with_auto=False)).items():
        book.define(name, refers_to)
    _update_workings(book)
    for name, formula in summary.FORMULAS.items():
        if area := kept_area(book, name):
            _rewrite(book, area.corner, formula)
    _withdraw_long_run_claim(book)
    book.repoint(FORMAT_NAME, '"pacing 2"')
    book.forget_calculation_order()
    notes = ["It was upgraded to format 2."]
    return notes + (_keep_old_pickups(book) if named_value(book, "picked_up") else [])


def _first_free_column(book: Package, sheet: str) -> int:
    used = (column for column in list(book[sheet].cells) if book[sheet].filled_rows(column))
    return max(map(column_number, used)) + 1


def _add_history_columns(book: Package) -> None:
    """Past any of the user's own, so that nothing moves."""
    table = Table(book, history_sheet.ANCHOR, [c for c in COLUMNS if c.key not in _NEW_COLUMNS])
    model, sheet = table.letters["k"], table.sheet
    added = (column for column in COLUMNS if column.key in _NEW_COLUMNS)
    for number, column in enumerate(added, _first_free_column(book, table.name)):
        letter = column_letters(number)
        sheet.write(letter, table.top, column.title, style=sheet.style(model, table.top))
        sheet.write(letter, table.first, None, style=sheet.style(model, table.first))
        book.define(f"h_{column.key}", Area.down(table.name, letter, 1, 1).absolute)


def _rewrite(book: Package, place: Place, formula: str) -> None:
    """A cell that its owner has typed over stays theirs."""
    old = book[place.sheet].formula(place.column, place.row)
    if old and old.text != formula:
        book.write(place, None, Formula(formula))


def _update_workings(book: Package) -> None:
    sheet = named_area(book, "totals_now").sheet
    left = _first_free_column(book, sheet) + 1
    cells = workings.cells(with_auto=False)
    missing = [name for name in cells if name not in book.names()]
    for row, name in enumerate(missing, 4):
        label, content = cells[name]
        place = Place(sheet, column_letters(left + 1), row)
        book.write(Place(sheet, column_letters(left), row), label)
        if isinstance(content, str):
            book.write(place, None, Formula(content))
        else:
            book.write(place, content)
        book.define(name, place.area.absolute)
    for number, (name, formulas) in enumerate(summary.BLOCKS.items(), left + 3):
        area = Area(sheet, number, 4, number, 3 + len(formulas))
        for place, formula in zip(area.places(), formulas, strict=True):
            book.write(place, None, Formula(formula))
        book.define(name, area.absolute)
    for name in ("settings_ok", "warning"):
        _rewrite(book, named_area(book, name).corner, str(cells[name][1]))
    totals = named_area(book, "totals_now").places()
    for place, formula in zip(totals, workings.TOTALS.values(), strict=False):
        _rewrite(book, place, formula)


def _keep_old_pickups(book: Package) -> list[str]:
    """Format 2 makes them all again, and format 1 let an owner type among them."""
    table, sheet = Table(book, history_sheet.ANCHOR, COLUMNS), named_area(book, "totals_now").sheet
    rows = range(table.top, table.last_filled(["forecast"]) + 1)
    left = _first_free_column(book, sheet) + 1
    for number, key in enumerate(("series", "edition", "as_of", "forecast"), left):
        for row, value in enumerate(table.values(key, rows), 4):
            book[sheet].write(column_letters(number), row, value, style=table.column_style(key))
    return [
        f'Its earlier forecasts are kept on the hidden sheet "{sheet}", from column '
        f"{column_letters(left)}."
    ]


def _withdraw_long_run_claim(book: Package) -> None:
    """Format 1's Board said that of the auto band, which now makes no such claim."""
    if lines := kept_area(book, board.ANCHOR):
        sheet = book[lines.sheet]
        for row in (row for row in range(1, lines.top) if sheet.value("A", row) == "Auto"):
            if old := sheet.formula("H", row):
                _rewrite(book, Place(lines.sheet, "H", row), old.text.replace("long run", "none"))
