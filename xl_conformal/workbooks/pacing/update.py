"""Make a pacing workbook whole: its rows, formulas, names and saved results.

A new workbook is an empty one put through this same update.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import InputError
from ...history import live, report
from ...history.checked import History
from ...history.entries import Entries
from ...history.files import naming
from .. import recalc
from ..addresses import Area, kept_area, named_area, named_value, quoted
from ..patch import Formula, Package
from ..recalc import Known
from ..tables import Table
from . import board, coverage, history_sheet, settings, workings
from .history_columns import ALWAYS_LIVE, CALCULATED, COLUMNS
from .results import Results
from .rows import KEYS, Rows
from .workings import LIVE_ROWS, SPARE_ROWS

PRINTED_SPARE_ROWS = 10


@dataclass
class Update:
    known: Known
    changed: bool
    added: int
    filled: int
    notes: list[str]


def _set_named(book: Package, name: str, value: Any, formula: str | None = None) -> None:
    at = named_area(book, name).corner
    book[at.sheet].write(at.column, at.row, value, Formula(formula) if formula else None)


def history_table(book: Package) -> Table:
    return Table(book, history_sheet.ANCHOR, COLUMNS)


def settled(table: Table, last: int) -> Known:
    """The history's calculated columns are ours to work out, never the engine's."""
    sheet, last = quoted(table.name), max(last, table.first)
    names = {
        f"h_{key}": f"{sheet}!${c}${table.first}:${c}${last}" for key, c in table.letters.items()
    }
    cells = {named_area(table.book, name).corner for name in ("first_row", "last_row")}
    return Known({table.name: {table.letters[key] for key in CALCULATED}}, cells, names)


def update(book: Package, new: Entries | None) -> Update:
    if 'date1904="1"' in book.index or 'date1904="true"' in book.index:
        raise InputError("It uses the 1904 date system. Turn that off in Excel's advanced options.")
    table = history_table(book)
    rows = Rows(table)
    _require_readable(rows)
    chosen, picked_up = settings.read(book), bool(named_value(book, "picked_up"))
    formulas_end = table.last_filled(["row"])
    rows.read()
    old_last = max(rows.entries.rows.index, default=table.top)
    if new is not None:
        rows.append(new, picked_up)
    with naming(f'Sheet "{table.name}"'):
        # Checked before any row moves, so that a message names the row where its owner left it.
        History(rows.entries)
        rows.arrange(formulas_end)
        history = live.prepared(rows.entries, chosen.since, picked_up)
        rows.complete("forecast", history.forecast)
        rows.complete("group", history.edition_text("group"))
        numbers = rows.entries.rows.index.to_numpy(np.intp) - table.top
        results = Results(history, chosen, numbers, any("auto" in key for key in table.letters))
    last = table.top + int(numbers.max(initial=1))
    changed = _fill_history(table, results, last, formulas_end, rows.changed)
    book.extend_tables(table.name, old_last, last)
    if _is_kept(book, coverage.ANCHOR):
        fared = coverage.values(report.report(history, results.rivals, chosen.alpha, None))
        changed |= Table(book, coverage.ANCHOR, coverage.COLUMNS).set_values(fared)
    changed |= _record_totals(table, last, chosen)
    notes = ["Rows were moved into date order."] * rows.moved
    if results.out_of_order.any():
        notes.append(
            f'Sheet "{table.name}" is out of date order. Things of yours are tied to its rows, so '
            'they were not moved. Sort it by "As of".'
        )
    known = settled(table, last)
    known.cells |= rows.formula_cells()
    return Update(known, changed, rows.added, rows.filled, notes)


def _is_kept(book: Package, anchor: str) -> bool:
    """An owner may delete the board or the coverage sheet."""
    return kept_area(book, book.names().get(anchor, "")) is not None


def _require_readable(rows: Rows) -> None:
    """Nothing of the owner's is in our columns, and every input has a value."""
    table, book = rows.table, rows.table.book
    as_values = named_value(book, "as_values")
    for key in CALCULATED:
        table.refuse_edits(key, typed_too=key in ALWAYS_LIVE or not as_values)
    inputs = rows.formula_cells() | set(settings.places(book).values())
    for place in recalc.fill_unsaved(book, settled(table, table.last_filled(KEYS)), inputs):
        raise InputError(
            f'Sheet "{place.sheet}", cell {place.column}{place.row}: this input is a formula that '
            "only Excel can work out. Open the workbook in Excel and save it."
        )


def _fill_history(
    table: Table, results: Results, last: int, formulas_end: int, anyway: bool
) -> bool:
    """Rewrite the calculated columns, unless they are current. Returns whether it did."""
    book, history = table.book, results.history
    columns = {key: values for key, values in results.columns().items() if key in table.letters}
    state = {
        "as_values": history.size > LIVE_ROWS,
        "picked_up": history.picked_up,
        "last_row": last,
    }
    plain = {
        key: (last - table.top) * (state["as_values"] and key not in ALWAYS_LIVE) for key in columns
    }

    def is_current(key: str) -> bool:
        live_rows = range(table.first + plain[key], last + 2)
        return table.holds(key, columns[key]) and (
            key not in CALCULATED or table.has_formulas(key, live_rows)
        )

    same_state = all(named_value(book, name) == value for name, value in state.items())
    if not anyway and same_state and all(map(is_current, columns)):
        return False
    end = max(last + SPARE_ROWS, formulas_end)
    for key, values in columns.items():
        table.fill(key, end, values, plain[key])
    for name, value in state.items():
        _set_named(book, name, value)
    _style_spare_rows(table, end)
    _repoint(table, last, end)
    if _is_kept(book, board.ANCHOR):
        _fill_board(book, int(np.nanmax(results.arrays["open_no"], initial=0)))
    book.forget_calculation_order()
    return True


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
    book.repoint("_xlnm._FilterDatabase", table.area(end).absolute, table.name)
    table.sheet.extend_filter(end)
    printed = table.area(last + PRINTED_SPARE_ROWS, until="level")._replace(top=1, left=1)
    book.repoint("_xlnm.Print_Area", printed.absolute, table.name)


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
    lines = table.area(end)
    book.repoint("open_lines", lines._replace(top=table.first, right=lines.left).absolute)
    book.repoint(f"{recalc.OUR_AREAS}_board", Area(table.name, 1, 1, lines.right, end).absolute)


def _record_totals(table: Table, last: int, chosen: settings.Settings) -> bool:
    cells = {key: table.values(key, range(table.first, last + 1)) for key in KEYS}
    area, changed = named_area(table.book, "totals_then"), False
    sheet = table.book[area.sheet]
    for place, total in zip(area.places(), workings.totals(cells, chosen), strict=False):
        saved = sheet.value(place.column, place.row)
        if saved is None or abs(saved - total) > 1e-13 * abs(total):
            sheet.write(place.column, place.row, total)
            changed = True
    return changed
