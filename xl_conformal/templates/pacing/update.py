"""Make a pacing workbook whole: its rows, formulas, names and saved results.

A new workbook is an empty one put through this same update.
"""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ...checks.errors import InputError, naming
from ...history import live, report
from ...history.checked import History
from ...xlsx import filters
from ...xlsx.addresses import Area, Place, area_of, column_number, quoted
from ...xlsx.package import Package
from ...xlsx.results import Saved, save_results
from ...xlsx.sheet import Formula, Scalar
from ..landmarks import OUR_AREAS, kept_area, named_area, named_value
from ..tables import Table
from . import board, coverage, history_sheet, pickups, workings
from .history_columns import ALWAYS_LIVE, CALCULATED
from .results import Results
from .rows import KEYS, Rows
from .workings import LIVE_ROWS, SPARE_ROWS

PRINTED_SPARE_ROWS = 10
# An input may be a formula that reads other rows, or even a band. Each pass follows one such step.
MOST_PASSES = 6
# A date after any other, since a cell cannot hold infinity.
NEVER = 1e9


def update(book: Package, change: Callable[[Rows], None] | None, saved: Saved) -> list[str]:
    """Returns notes for the user, and adds to `saved` what became of the other formulas."""
    if book.counts_from_1904:
        raise InputError("It uses the 1904 date system. Turn that off in Excel's advanced options.")
    rows = _read(book)
    if change:
        change(rows)
    last, notes = _fill(rows)
    shown_changed, fresh = rows.changed, rows.fresh
    for passes in range(1, MOST_PASSES + 1):
        given = rows.given(last)
        used = {place: book.value(place) for place in given.inputs}
        save_results(book, given, saved)
        moved = [place for place, value in used.items() if book.value(place) != value]
        if not moved:
            break
        if passes == MOST_PASSES or any(book.value(place) is None for place in moved):
            notes.append(_withhold(rows, last))
            save_results(book, given, saved)
            break
        rows = _read(book)
        last, _ = _fill(rows)
    if shown_changed:
        filters.reapply(book, rows.table.name, last, fresh)
    return notes


def _read(book: Package) -> Rows:
    """Nothing of the owner's may be in the columns that we rewrite."""
    rows = Rows(book)
    as_values = named_value(book, "as_values")
    for key in CALCULATED:
        rows.table.refuse_edits(key, typed_too=key in ALWAYS_LIVE or not as_values)
    rows.read()
    if rows.picked_up:
        pickups.refuse_typed(rows)
    return rows


def _fill(rows: Rows) -> tuple[int, list[str]]:
    """Everything that the core works out from the rows. Returns the last row, and notes."""
    book, table, chosen = rows.book, rows.table, rows.settings
    formulas_end = table.last_filled(["row"])
    old_last = max(rows.on_sheet, default=table.top)
    with naming(f'Sheet "{table.name}"'):
        # Checked before any row moves, so that a message names the row where its owner left it.
        History(rows.entries)
        rows.arrange(formulas_end)
        history = live.prepared(rows.entries, chosen.since, rows.picked_up)
        remade = pickups.rewrite(rows, history.forecast) if history.picked_up else []
        rows.complete("group", history.edition_text("group"))
        numbers = rows.entries.rows.index.to_numpy(np.intp) - table.top
        results = Results(history, chosen, numbers, any("auto" in key for key in table.letters))
    last = table.top + int(numbers.max(initial=1))
    _fill_history(table, results, last, formulas_end, rows.changed)
    book.extend_tables(table.name, old_last, last)
    _fill_coverage(
        book, coverage.values(report.report(history, results.rivals, chosen.alpha, None))
    )
    used = range(table.first, last + 1)
    totals = workings.totals({key: table.values(key, used) for key in KEYS}, used, chosen)
    for name in ("totals_then", "totals_now"):
        _save_totals(book, name, totals)
    for name in workings.CHANGE_FLAGS:
        _save_result(book, named_area(book, name).corner, False)
    notes = ["Rows were moved into date order."] * rows.moved + remade
    if results.out_of_order.any():
        notes.append(
            f'Sheet "{table.name}" is out of date order. Things of yours are tied to its rows, so '
            'they were not moved. Sort it by "As of".'
        )
    return last, notes


def _withhold(rows: Rows, last: int) -> str:
    """An input has lost its result, so all that the core worked out from it must go too."""
    table, sheet = rows.table, rows.sheet
    for letter in (letter for key, letter in table.letters.items() if key not in rows.keys):
        for row in range(table.first, last + 1):
            sheet.write(letter, row, None, sheet.formula(letter, row))
    _fill_coverage(table.book, {column.key: [] for column in coverage.COLUMNS})
    for name in ("totals_then", "totals_now"):
        _save_totals(table.book, name, [None] * len(workings.TOTALS))
    for name in workings.CHANGE_FLAGS:
        _save_result(table.book, named_area(table.book, name).corner, None)
    return (
        f'The calculated columns of "{table.name}" and Coverage rest on an input that only Excel '
        "can work out, and were cleared. Open the workbook in Excel, save it, and refresh again."
    )


def _set_named(book: Package, name: str, value: Scalar, formula: str | None = None) -> None:
    book.write(named_area(book, name).corner, value, Formula(formula) if formula else None)


def _fill_coverage(book: Package, columns: Mapping[str, Sequence[Scalar]]) -> None:
    """An owner may delete this sheet, or the board."""
    if kept_area(book, coverage.ANCHOR):
        Table(book, coverage.ANCHOR, coverage.COLUMNS).set_values(columns)


def _fill_history(
    table: Table, results: Results, last: int, formulas_end: int, anyway: bool
) -> None:
    """Rewrite the calculated columns, unless they are current."""
    book, history = table.book, results.history
    columns = {key: values for key, values in results.columns().items() if key in table.letters}
    state: dict[str, Scalar] = {
        "as_values": history.size > LIVE_ROWS,
        "picked_up": history.picked_up,
        "scores_from": min(history.scores_from, NEVER),
        "backtested": history.backtested,
        "last_row": last,
    }
    plain = {
        key: (last - table.top) * (bool(state["as_values"]) and key not in ALWAYS_LIVE)
        for key in columns
    }

    def is_current(key: str) -> bool:
        live_rows = range(table.first + plain[key], last + 2)
        return table.holds(key, columns[key]) and (
            key not in CALCULATED or table.has_formulas(key, live_rows)
        )

    same_state = all(named_value(book, name) == value for name, value in state.items())
    grid = dict(zip(workings.GRID_NAMES, history.grid, strict=True))
    same_grid = all(math.isclose(float(book.names()[name]), n) for name, n in grid.items())
    if not anyway and same_state and same_grid and all(map(is_current, columns)):
        return
    for name, days in grid.items():
        book.repoint(name, f"{days:.15g}")
    end = max(last + SPARE_ROWS, formulas_end)
    for key, values in columns.items():
        table.fill(key, end, values, plain[key])
    for name, value in state.items():
        _set_named(book, name, value)
    _style_spare_rows(table, end)
    _repoint(table, last, end)
    if kept_area(book, board.ANCHOR):
        _fill_board(book, int(np.nanmax(results.arrays["open_no"], initial=0)))
    book.forget_calculation_order()


def _style_spare_rows(table: Table, end: int) -> None:
    for key in KEYS:
        letter, look = table.letters[key], table.column_style(key)
        bare = [row for row in range(table.first, end + 1) if row not in table.sheet.cells[letter]]
        for row in bare:
            table.sheet.write(letter, row, None, style=look)


def _repoint(table: Table, last: int, end: int) -> None:
    """The names reach to the last row used, so they need no refresh as rows are typed."""
    book, sheet = table.book, quoted(table.name)
    whole = {key: f"{sheet}!${letter}:${letter}" for key, letter in table.letters.items()}
    for key, column in whole.items():
        book.repoint(f"h_{key}", f"INDEX({column},first_row):INDEX({column},last_row)")
    corner = f"{sheet}!${table.letters['series']}${table.top}"
    book.repoint(history_sheet.ANCHOR, corner)
    _set_named(book, "first_row", table.first, f"ROW({corner})+1")
    ends = f'IFERROR(MATCH(1E+99,{whole["as_of"]}),0),IFERROR(MATCH("zzzz",{whole["series"]}),0)'
    _set_named(book, "last_row", last, f"MAX(first_row,{ends})")
    _extend_filter(table, end)
    _extend_print_area(table, last)


def _extend_filter(table: Table, end: int) -> None:
    """It keeps its columns, whichever the owner has chosen."""
    for found in table.book.surroundings(table.name).iterfind("{*}autoFilter[@ref]"):
        area = Area.of(table.name, found.attrib["ref"])
        if area.top == table.top and area.bottom < end:
            area = area._replace(bottom=end)
            table.sheet.set_filter_range(area.ref)
            table.book.repoint("_xlnm._FilterDatabase", area.absolute, table.name)


def _extend_print_area(table: Table, last: int) -> None:
    """Unless the owner has set one of their own."""
    area = area_of(table.book.names(table.name).get("_xlnm.Print_Area", ""))
    right = column_number(table.letters["level"])
    if area and (area.left, area.top) == (1, 1) and area.right in (1, right):
        printed = Area(table.name, 1, 1, right, last + PRINTED_SPARE_ROWS)
        table.book.repoint("_xlnm.Print_Area", printed.absolute, table.name)


def _fill_board(book: Package, open_editions: int) -> None:
    table = Table(book, board.ANCHOR, board.COLUMNS)
    end = table.last_filled(["row"])
    # Stop short of anything that the user has put under the lines.
    theirs = [
        row for key in table.letters.values() for row in table.sheet.filled_rows(key) if row > end
    ]
    end = max(
        end, min([table.top + open_editions + board.SPARE_LINES, *(row - 1 for row in theirs)])
    )
    for key in table.letters:
        table.refuse_edits(key, typed_too=True, last=end)
        table.fill(key, end, blank=None)
    for row in range(table.first, min(table.first + open_editions, end + 1)):
        table.sheet.set_height(row, board.LINE_HEIGHT)
    lines = table.area(end)
    book.repoint("open_lines", lines._replace(top=table.first, right=lines.left).absolute)
    book.repoint(f"{OUR_AREAS}_board", Area(table.name, 1, 1, lines.right, end).absolute)


def _save_totals(book: Package, name: str, totals: Sequence[float | None]) -> None:
    for place, total in zip(named_area(book, name).places(), totals, strict=False):
        saved = book.value(place)
        if total is None or not isinstance(saved, float) or abs(saved - total) > 1e-13 * abs(total):
            _save_result(book, place, total)


def _save_result(book: Package, place: Place, value: Scalar) -> None:
    if book.value(place) != value:
        book.write(place, value, book[place.sheet].formula(place.column, place.row))
