"""The input cells of "Pacing history": reading them, adding to them, and keeping them in order."""

import re
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd

from ... import limits
from ...api.inputs import is_blank
from ...errors import InputError
from ...history import entries
from ...history.entries import TEXT, Entries
from ...history.files import naming
from ...history.merge import joined, merge
from ...history.table import Hints, Origin
from ...history.table import Table as Cells
from ..addresses import Place
from ..tables import Table
from .history_columns import INPUTS

KEYS = [column.key for column in INPUTS]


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
    def __init__(self, table: Table) -> None:
        self.table, self.sheet = table, table.sheet
        self.added = self.filled = 0
        self.moved = self.changed = False

    def formula_cells(self) -> set[Place]:
        letters = [self.table.letters[key] for key in KEYS]
        return {
            Place(self.table.name, letter, row)
            for letter in letters
            for row in self.sheet.formula_rows(letter)
            if row > self.table.top
        }

    def read(self) -> None:
        table = self.table
        used = {
            row
            for key in KEYS
            for row in self.sheet.filled_rows(table.letters[key])
            if row > table.top
        }
        require_size(max(used, default=0) - table.top)
        rows = sorted(used)
        self.cells = pd.DataFrame(
            {key: table.values(key, rows) for key in KEYS}, rows, dtype=object
        )
        origin = Origin({column.key: column.title for column in INPUTS})
        with naming(f'Sheet "{table.name}"'):
            self.entries = entries.parse(Cells(self.cells, origin, ""), Hints())
            for key in KEYS:
                if key not in TEXT:
                    self._convert_text(key)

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
                f"it holds a formula, which {as_cell(value)} would replace. Update what it reads "
                "from.",
            )
        self.sheet.write(letter, row, as_cell(value), style=self.table.column_style(key))
        self.changed = True

    def append(self, new: Entries, picked_up: bool) -> None:
        """Afterwards `entries` has the new rows too, under labels that say where they came from."""
        merged = merge(self.entries, new)
        if picked_up and merged.added["forecast"].notna().any():
            raise InputError(
                "The new rows have forecasts, but the workbook's are our pickup forecasts, whose "
                "errors say nothing of yours. Leave them out, or start a new workbook."
            )
        frame = self.entries.rows.astype(dict.fromkeys(TEXT, object))
        for (row, key), value in merged.filled.items():
            self.write(row, key, value)
            frame.loc[row, key] = value
        added = merged.added.set_axis(
            [f"new {new.origin.row(label)}" for label in merged.added.index]
        )
        require_size(len(frame) + len(added))
        self.entries.rows = joined(frame, added)
        if new.closes_on_last_count:
            # The new rows may show that an older edition's event has passed.
            finals = entries.last_counts(self.entries)
            for row in frame.index[frame["actual"].isna() & finals[: len(frame)].notna()]:
                self.write(row, "actual", finals[row])
                merged.filled[row, "actual"] = self.entries.rows.loc[row, "actual"] = finals[row]
        self.added, self.filled = (
            len(added),
            len({row for row, key in merged.filled if key == "actual"}),
        )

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
        if moves and not self._free_to_move(moves):
            order = np.concatenate([np.arange(len(old)), order[order >= len(old)]])
            places, moves = self._places(old, len(frame)), {}
        for key in KEYS if moves else ():
            self.sheet.move(table.letters[key], moves)
        self.moved = any(row <= formulas_end for row in moves)
        self.changed |= bool(moves)
        frame = frame.iloc[order]
        fresh = order >= len(old)
        for key in KEYS:
            letter, look = table.letters[key], table.column_style(key)
            for row, value in zip(
                np.array(places)[fresh].tolist(), frame[key][fresh].tolist(), strict=True
            ):
                self.sheet.write(letter, row, as_cell(value), style=look)
        self.changed |= bool(fresh.any())
        self.entries.rows = frame.set_axis(places)

    def _places(self, taken: list[int], count: int) -> list[int]:
        start = max(taken, default=self.table.top) + 1
        return [*taken, *range(start, start + count - len(taken))]

    def _free_to_move(self, moves: dict[int, int]) -> bool:
        """A user's own cells, formulas and comments would be parted from their rows."""
        theirs = set(self.sheet.cells) - set(self.table.letters.values())
        anchored = {row for letter in theirs for row in self.sheet.filled_rows(letter)}
        anchored |= {place.row for place in self.formula_cells()}
        # A formula elsewhere that points at one cell would come to mean another forecast.
        book, name = self.table.book, re.escape(escape(self.table.name.replace("'", "''")))
        elsewhere = "".join(
            book.raw(other).decode() for other in book.paths if other != self.table.name
        )
        pointed_at = re.findall(rf"{name}(?:'|&apos;)?!\$?[A-Z]+\$?(\d+)(?![:\d])", elsewhere)
        anchored |= set(map(int, pointed_at))
        first = min(*moves, *moves.values())
        return not anchored & {*moves, *moves.values()} and not self.sheet.pins_rows(first)

    def complete(self, key: str, values: Any) -> None:
        """Write `values` into the cells of this column that are blank."""
        frame = self.entries.rows
        for row, old, new in zip(
            frame.index.tolist(), frame[key].tolist(), values.tolist(), strict=True
        ):
            if is_blank(old) and not is_blank(new):
                self.write(row, key, new)


def require_size(rows: int) -> None:
    if rows > limits.WORKBOOK_ROWS:
        raise InputError(
            f"Found {rows:,} rows; a workbook's limit is {limits.WORKBOOK_ROWS:,}. "
            "Split the history, or use: xl-conformal bands"
        )
