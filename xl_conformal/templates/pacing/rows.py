"""The input cells of "Pacing history": reading them, adding to them, and keeping them in order."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...checks import limits
from ...checks.errors import InputError, naming
from ...checks.inputs import is_blank
from ...core.ranks import Floats
from ...history import entries
from ...history.checked import History, shown
from ...history.entries import TEXT, joined
from ...history.horizon import Grid
from ...history.spellings import SERIALS, distinct_values
from ...history.table import Hints, Origin
from ...history.table import Table as Cells
from ...xlsx import runs
from ...xlsx.addresses import Area, Place
from ...xlsx.calc.calculator import Given
from ...xlsx.package import Package
from ...xlsx.pinning import is_pinned
from ...xlsx.results import fill_unsaved
from .. import our_functions
from ..landmarks import REBUILD, kept_area, named_value, our_areas
from ..tables import Table
from . import history_columns, pickup, retired, settings
from .history_columns import BACKTEST, INPUTS
from .owned import our_cells
from .plan import stored_formula


def as_cell(value: Any) -> Any:
    """An edition called 2024 is a number, as it would be if typed."""
    if (
        isinstance(value, str)
        and value.isascii()
        and value.isdigit()
        and value[0] != "0"
        and len(value) < 10
    ):
        return int(value)
    return None if is_blank(value) else value


class Rows:
    def __init__(self, book: Package) -> None:
        self.book, self.picked_up = book, bool(named_value(book, "picked_up"))
        self.table = self._table()
        self.sheet = self.table.sheet
        self.keys = [key for key, column in self.table.columns.items() if column.look == "input"]
        self.moved = self.changed = False
        # Where added rows have been written.
        self.fresh: list[int] = []

    def _table(self, grid: Grid | None = None) -> Table:
        layout = history_columns.layout(self.picked_up, grid)
        columns = (*layout.columns, *retired.kept_in(self.book))
        return Table(self.book, layout._replace(columns=columns))

    @cached_property
    def settings(self) -> settings.Settings:
        return settings.read(self.book)

    def formula_inputs(self) -> set[Place]:
        """The cells of data, the settings and the chosen show, where they are formulas."""
        letters = [self.table.letters[key] for key in self.keys]
        data = {
            Place(self.table.name, letter, row)
            for letter in letters
            for row in self.sheet.formula_rows(letter)
            if row > self.table.top
        }
        chosen = list(settings.places(self.book).values())
        if show := kept_area(self.book, "show"):
            chosen.append(show.corner)
        return data | {at for at in chosen if self.book[at.sheet].formula(at.column, at.row)}

    def given(self, last: int) -> Given:
        """Our tables are ours to settle. The history's names take in `last`, and the spare rows."""
        table, usual = self.table, our_functions.given(self.book)
        last = max(last, table.last_filled(["row"]))
        ranges = {
            f"h_{key}": Area.down(table.name, letter, table.top, max(last, table.first))
            for key, letter in table.letters.items()
        }
        # These are other names for its columns, or stand in for one that the workbook lacks.
        for name in ("h_typed", "h_every_date", f"h_{BACKTEST.key}", *pickup.STAND_INS):
            if (area := kept_area(self.book, name)) and area.sheet == table.name:
                ranges.setdefault(name, area._replace(top=table.top, bottom=max(last, table.first)))
        ranges.setdefault("h_every_date", ranges["h_as_of"])
        settled = [*usual.settled, *our_cells(table)]
        return usual._replace(settled=settled, inputs=self.formula_inputs(), ranges=ranges)

    def refuse_edits(self) -> None:
        """Nothing of the owner's may be in the columns that we rewrite."""
        table, last = self.table, self.table.last_filled(["row"])
        for key, column in table.columns.items():
            if column.look == "input":
                continue
            # A formula filled down a whole column of results would otherwise pass for ours.
            live_or_stored = (column.formula or "", stored_formula(table, key))
            known = [table.formula_at(formula, key, table.first) for formula in live_or_stored]
            run = table.run(key, last, None)
            runs.refuse_edits(self.book, run, () if column.look == "working" else known)

    def suit(self, history: History) -> None:
        """Take the formulas for the history's grid."""
        if history.picked_up and not self.picked_up:
            raise InputError(
                "it has counts and no forecasts, but was not laid out to forecast from them. Add "
                f"a forecast, or {REBUILD}"
            )
        self.table = self._table(history.grid)

    def read(self) -> None:
        table = self.table
        filled = set().union(*(self.sheet.filled_rows(table.letters[key]) for key in self.keys))
        used = {row for row in filled if row > table.top}
        require_size(max(used, default=0) - table.top)
        given = self.given(max(used, default=0))
        for place in fill_unsaved(self.book, given, sorted(given.inputs)):
            raise InputError(
                f'Sheet "{place.sheet}", cell {place.column}{place.row}: this input is a formula '
                "that only Excel can work out. Open the workbook in Excel and save it."
            )
        rows = sorted(used)
        self.cells = pd.DataFrame(
            {key: table.values(key, rows) for key in self.keys}, rows, dtype=object
        )
        origin = Origin({column.key: column.title for column in (*INPUTS, BACKTEST)})
        with naming(f'Sheet "{table.name}"'):
            self.entries = entries.parse(Cells(self.cells, origin, ""), Hints())
            for key in self.keys:
                if key not in TEXT:
                    self._convert_text(key)
        self.entries.rows = self.entries.rows.astype(dict.fromkeys(TEXT, object))
        self.on_sheet = self.entries.rows.index

    def _convert_text(self, key: str) -> None:
        """Python reads a date or number typed as text, but the sheet's formulas would not."""
        for row, value in zip(self.cells.index.tolist(), self.cells[key].tolist(), strict=True):
            if isinstance(value, str) and value:
                number = self.entries.rows[key].get(row, np.nan)
                if (is_blank(number) and value.strip()) or self.sheet.formula(
                    self.table.letters[key], row
                ):
                    self.entries.origin.fail(
                        row,
                        key,
                        f'found the text "{value}". Give a number or date, or leave it blank.',
                    )
                self.write(row, key, number)

    def write(self, row: Any, key: str, value: Any) -> None:
        letter = self.table.letters[key]
        if self.sheet.formula(letter, row):
            self.entries.origin.fail(
                row,
                key,
                f"it holds a formula, which {shown(key, value)} would replace. Update what it "
                "reads from.",
            )
        self.sheet.write(letter, row, as_cell(value), style=self.table.column_style(key))
        self.changed = True

    def change(self, cells: Mapping[tuple[Any, str], Any]) -> None:
        """By row and column. Rows that have just been added are written when they are placed."""
        by_column: dict[str, dict[Any, Any]] = {}
        for (row, key), value in cells.items():
            if row in self.on_sheet:
                self.write(row, key, value)
            by_column.setdefault(key, {})[row] = value
        for key, values in by_column.items():
            self.entries.rows.loc[list(values), key] = list(values.values())

    def add(self, new: pd.DataFrame, origin: Origin) -> None:
        """Until `arrange` gives them places, their labels say where they came from."""
        require_size(len(self.entries.rows) + len(new))
        if len(early := new.index[new["as_of"] < SERIALS[0]]):
            problem = "a workbook holds dates from 1928 on. Remove earlier rows, or use: bands"
            origin.fail(early[0], "as_of", problem)
        labelled = new.set_axis([f"new {origin.row(label)}" for label in new.index])
        self.entries.rows = joined(self.entries.rows, labelled.astype(dict.fromkeys(TEXT, object)))

    def arrange(self, formulas_end: int) -> None:
        """Give every row its place, in date order if the rows are free to move.

        Rows that a script put below the spare ones come up to join the rest.
        """
        frame, table = self.entries.rows, self.table
        old = [row for row in frame.index if not isinstance(row, str)]
        order = np.argsort(frame["as_of"].to_numpy(), kind="stable")
        places = self._places([row for row in old if row <= formulas_end], len(frame))
        moves = {
            row: place
            for row, place in zip(frame.index[order], places, strict=True)
            if row != place and not isinstance(row, str)
        }
        if moves and not self._free_to_move(moves, places[-1]):
            order = np.concatenate([np.arange(len(old)), order[order >= len(old)]])
            places, moves = self._places(old, len(frame)), {}
        # They are read from the first row, which may be about to move.
        looks = {key: table.column_style(key) for key in self.keys}
        for key in self.keys if moves else ():
            self.sheet.move(table.letters[key], moves)
        for row, hidden in [(new, self.sheet.is_hidden(old)) for old, new in moves.items()]:
            self.sheet.set_hidden(row, hidden)
        self.moved = any(row <= formulas_end for row in moves)
        self.changed |= bool(moves)
        frame = frame.iloc[order]
        fresh = order >= len(old)
        self.fresh = np.array(places)[fresh].tolist()
        for key in self.keys if self.fresh else ():
            codes, distinct = distinct_values(frame[key][fresh])
            cells = np.array([*map(as_cell, distinct), None], object)[codes]
            self.sheet.fill(table.letters[key], self.fresh, cells.tolist(), looks[key])
        self.changed |= bool(fresh.any())
        self.entries.rows = frame.set_axis(places)

    def _places(self, taken: list[int], count: int) -> list[int]:
        start = max(taken, default=self.table.top) + 1
        return [*taken, *range(start, start + count - len(taken))]

    def _free_to_move(self, moves: dict[int, int], last: int) -> bool:
        """Nothing of the user's may be parted from its row, or come to mean another."""
        table, touched = self.table, {*moves, *moves.values()}
        theirs = set(self.sheet.cells) - set(table.letters.values())
        anchored = {row for letter in theirs for row in self.sheet.filled_rows(letter)}
        given = self.given(max(last, *touched))
        anchored |= {place.row for place in given.inputs if place.sheet == table.name}
        if anchored & touched:
            return False
        span = table.area(max(touched))._replace(top=min(touched))
        return not is_pinned(self.book, span, given, given.ranges, our_areas(self.book))


def targets_once(history: History) -> Floats:
    """Each edition's target on only the rows where it changes, so there is one cell to edit."""
    targets = history.entries.rows["target"].to_numpy(float, copy=True)
    given = np.flatnonzero(~np.isnan(targets))
    given = given[np.lexsort((history.as_of[given], history.edition[given]))]
    repeated = (np.diff(history.edition[given]) == 0) & (np.diff(targets[given]) == 0)
    targets[given[1:][repeated]] = np.nan
    return targets


def require_size(rows: int) -> None:
    if rows > limits.WORKBOOK_ROWS:
        raise InputError(
            f"Found {rows:,} rows; a workbook's limit is {limits.WORKBOOK_ROWS:,}. "
            "Split the history, or use: xl-conformal bands"
        )
