"""Tables that grow: declared once, laid out by openpyxl, then filled and refilled by patching."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count, repeat
from typing import Any

from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from ..checks.errors import InputError
from ..history.columns import squeezed
from ..xlsx.addresses import Area, column_number
from ..xlsx.package import Package
from ..xlsx.sheet import Formula, same
from . import style
from .landmarks import REBUILD, named_area

# Stands for the number format that suits the size of the user's figures.
QUANTITY = "quantity"


@dataclass(frozen=True)
class Column:
    """In `formula`, {key} is that column's cell on this row, {key^} its header and the cells
    above, and {key:} its cells down to this row.
    """

    key: str
    title: str
    width: float = 11
    shown: str | None = None
    look: str = "figure"
    formula: str | None = None
    array: bool = False
    optional: bool = False


def lay_out(
    sheet: Worksheet,
    top: int,
    columns: Sequence[Column],
    quantity: str,
    left: int = 1,
    colour: str = style.NAVY,
) -> None:
    """The header, and one empty row whose styles the later rows take."""
    style.header(sheet, top, [column.title for column in columns], left, colour)
    for number, column in enumerate(columns, left):
        letter = get_column_letter(number)
        sheet.column_dimensions[letter].width = column.width
        style.put(
            sheet,
            f"{letter}{top + 1}",
            None,
            column.look,
            quantity if column.shown == QUANTITY else column.shown,
        )


class Table:
    """Columns are found by their headings, so a user may insert their own among them."""

    def __init__(self, book: Package, anchor: str, columns: Sequence[Column]) -> None:
        corner = named_area(book, anchor)
        self.book, self.name, self.sheet = book, corner.sheet, book[corner.sheet]
        self.top = self._header_row(corner.top, columns)
        self.first = self.top + 1
        headed = self._headings(self.top)
        self.letters: dict[str, str] = {}
        for column in columns:
            if found := headed.get(squeezed(column.title)):
                self.letters[column.key] = self._ours(column, found)
            elif not column.optional:
                raise InputError(
                    f'Sheet "{self.name}" has no column headed "{column.title}" in row {self.top}. '
                    f"Put it back, or {REBUILD}"
                )
        self.columns = {column.key: column for column in columns if column.key in self.letters}
        self.next_share = self.sheet.unused_share(self.letters[c.key] for c in columns if c.formula)

    def _headings(self, row: int) -> dict[str, list[str]]:
        headed: dict[str, list[str]] = {}
        for letter in sorted(self.sheet.cells, key=column_number):
            headed.setdefault(squeezed(self.sheet.value(letter, row)), []).append(letter)
        return headed

    def _header_row(self, named: int, columns: Sequence[Column]) -> int:
        """A script that inserts rows above the table leaves its name behind."""
        titles = {squeezed(column.title) for column in columns}
        rows = (
            row
            for row in range(named, named + 50)
            if len(titles & set(self._headings(row))) > len(titles) / 2
        )
        return next(rows, named)

    def _ours(self, column: Column, letters: list[str]) -> str:
        named = re.search(r"!\$([A-Z]+)", self.book.names().get(f"h_{column.key}", ""))
        if len(letters) > 1 and not (named and named[1] in letters):
            raise InputError(
                f'Sheet "{self.name}": columns {" and ".join(letters)} are both headed '
                f'"{column.title}". Rename yours.'
            )
        return named[1] if named and named[1] in letters else letters[0]

    def area(self, last: int) -> Area:
        numbers = [column_number(letter) for letter in self.letters.values()]
        return Area(self.name, min(numbers), self.top, max(numbers), last)

    def last_filled(self, keys: Sequence[str]) -> int:
        return max(
            [
                self.top,
                *chain.from_iterable(self.sheet.filled_rows(self.letters[key]) for key in keys),
            ]
        )

    def values(self, key: str, rows: Sequence[int]) -> list[Any]:
        return [self.sheet.value(self.letters[key], row) for row in rows]

    def column_style(self, key: str) -> str:
        return self.sheet.style(self.letters[key], self.first)

    def holds(self, key: str, values: Sequence[Any]) -> bool:
        letter = self.letters[key]
        saved = (
            self.sheet.value(letter, row) for row in range(self.first, self.first + len(values))
        )
        return all(
            same("" if old is None else old, new) for old, new in zip(saved, values, strict=True)
        )

    def has_formulas(self, key: str, rows: range) -> bool:
        return set(rows) <= set(self.sheet.formula_rows(self.letters[key]))

    def refuse_edits(self, key: str, typed_too: bool, last: float = math.inf) -> None:
        """A refresh rewrites the column, and must not lose what someone has put there."""
        letter = self.letters[key]
        cells = self.sheet.cells[letter]
        spelled = (row for row, cell in cells.items() if self.top < row <= last and "</f>" in cell)
        shapes = {
            row: re.sub(r"(?<=[A-Z$])\d+", "", cells[row].partition("</f>")[0].rpartition(">")[2])
            for row in spelled
        }
        tally = Counter(shapes.values())
        usual = max(tally, key=lambda shape: (tally[shape], len(shape)), default="")
        edited = [row for row, shape in shapes.items() if shape != usual]
        if typed_too:
            typed = set(self.sheet.filled_rows(letter)) - set(self.sheet.formula_rows(letter))
            edited += [
                row
                for row in typed
                if self.top < row <= last and self.sheet.value(letter, row) not in (None, "")
            ]
        if edited:
            raise InputError(
                f'Sheet "{self.name}", cell {letter}{min(edited)}: "{self.columns[key].title}" is '
                "a calculated column, and this cell has been typed over. Move that to a column of "
                "your own, or clear it."
            )

    def formula_at(self, key: str, row: int) -> str:
        def cell(found: re.Match[str]) -> str:
            letter = self.letters[found[1]]
            spans = {
                "^": f"{letter}${self.top}:{letter}{row - 1}",
                ":": f"{letter}${self.first}:{letter}{row}",
            }
            return spans.get(found[2], f"{letter}{row}")

        return re.sub(r"\{(\w+)([\^:]?)\}", cell, self.columns[key].formula or "")

    def fill(
        self, key: str, last: int, values: Sequence[Any] = (), plain: int = 0, blank: Any = ""
    ) -> None:
        """Write `values`, then `blank`. All but the first `plain` rows get the formula."""
        column, letter = self.columns[key], self.letters[key]
        start = self.first + plain
        formulas: Any = repeat("")
        if column.formula and column.array:
            rows = range(start, last + 1)
            formulas = (
                Formula(self.formula_at(key, r), f' t="array" ref="{letter}{r}"').xml()
                for r in rows
            )
        elif column.formula:
            share = f' t="shared" si="{self.next_share}"'
            self.next_share += 1
            leader = Formula(
                self.formula_at(key, start), f'{share} ref="{letter}{start}:{letter}{last}"'
            )
            formulas = chain([leader.xml()], repeat(Formula("", share).xml()))
        self.sheet.fill(
            letter,
            range(self.first, last + 1),
            chain(values, repeat(blank)),
            chain(repeat("", plain), formulas),
            self.column_style(key),
        )

    def set_values(self, columns: Mapping[str, Sequence[Any]]) -> None:
        """Replace a table of plain values, unless it is current."""
        filled = [set(self.sheet.filled_rows(self.letters[key])) for key in columns]
        # The old table ends at the first row that lacks one of its three leading cells.
        old_end = (
            next(row for row in count(self.first) if not all(row in rows for rows in filled[:3]))
            - 1
        )
        size = max(len(next(iter(columns.values()))), old_end - self.top)
        padded = {key: [*values, *[""] * (size - len(values))] for key, values in columns.items()}
        if all(self.holds(key, values) for key, values in padded.items()):
            return
        if in_the_way := [
            row for rows in filled for row in rows if old_end < row <= self.top + size
        ]:
            raise InputError(
                f'Sheet "{self.name}", row {min(in_the_way)}: the table needs to grow into cells '
                "of yours. Move them beside it, or to another sheet."
            )
        for key, values in padded.items():
            self.fill(key, self.top + size, values)
