"""Tables that grow: declared once, laid out by openpyxl, then filled and refilled by patching."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from ..checks.errors import InputError
from ..history.columns import squeezed
from ..xlsx.addresses import Area, area_of, column_number
from ..xlsx.package import Package
from ..xlsx.runs import Run
from .landmarks import REBUILD, kept_area, named_area

# Stands for the number format that suits the size of the user's figures.
QUANTITY = "quantity"
TOP = 4
UNPRINTED = ("working", "remark")


class Column(NamedTuple):
    """In `formula`, {key} is that column's cell on this row, {key<} and {key>} those above and
    below it, {key^} its header and all above, and {key:} all down to this row. Without a key they
    mean this column. {#} counts the rows from 1.
    """

    key: str
    title: str
    width: float = 11
    shown: str | None = None
    look: str = "figure"
    formula: str | None = None
    array: bool = False
    optional: bool = False
    # It stays a formula in a history too large to be live.
    cheap: bool = False
    # Its own number of rows, where that is not the table's.
    size: int | None = None


class Layout(NamedTuple):
    """`anchor` names the first heading's cell. Each column has a name that starts with `prefix`."""

    title: str
    anchor: str
    prefix: str
    columns: Sequence[Column]
    about: str = ""
    # The names take in the heading, so that a place in one is a row of the sheet.
    by_row: bool = False

    def name(self, key: str) -> str:
        return f"{self.prefix}_{key}"


class Table:
    """Columns are found by their headings, so a user may insert their own among them."""

    def __init__(self, book: Package, layout: Layout) -> None:
        corner, columns, self.layout = named_area(book, layout.anchor), layout.columns, layout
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
        named = re.search(r"!\$([A-Z]+)", self.book.names().get(self.layout.name(column.key), ""))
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
        return max(self.top, *(self.sheet.last_filled_row(self.letters[key]) for key in keys))

    def values(self, key: str, rows: Sequence[int]) -> list[Any]:
        return list(self.sheet.values(self.letters[key], rows))

    def column_style(self, key: str) -> str:
        return self.sheet.style(self.letters[key], self.first)

    def print_to(self, last: int) -> None:
        """All but the workings and long remarks, unless the owner has set a print area."""
        area = area_of(self.book.names(self.name).get("_xlnm.Print_Area", ""))
        shown = (key for key, column in self.columns.items() if column.look not in UNPRINTED)
        right = max((column_number(self.letters[key]) for key in shown), default=1)
        if area and (area.left, area.top) == (1, 1) and area.right in (1, right):
            printed = Area(self.name, 1, 1, right, last)
            self.book.repoint("_xlnm.Print_Area", printed.absolute, self.name)

    def formula_at(self, formula: str, key: str, row: int) -> str:
        def cell(found: re.Match[str]) -> str:
            letter = self.letters[found[1] or key]
            if not found[2]:
                return f"{letter}{row}"
            return {
                "^": f"{letter}${self.top}:{letter}{row - 1}",
                ":": f"{letter}${self.first}:{letter}{row}",
                "<": f"{letter}{row - 1}",
                ">": f"{letter}{row + 1}",
            }[found[2]]

        placed = formula.replace("{#}", f"(ROW()-ROW({self.letters[key]}${self.top}))")
        return re.sub(r"\{([a-z_]\w*|(?=[<>^:]))([<>^:]?)\}", cell, placed)

    def run(self, key: str, last: int, formula: str | None, values: Sequence[Any] = ()) -> Run:
        column, named = self.columns[key], kept_area(self.book, self.layout.name(key))
        return Run(
            self.name,
            self.letters[key],
            self.first,
            last,
            partial(self.formula_at, formula, key) if formula else None,
            values,
            column.array and formula == column.formula,
            self.column_style(key),
            column.title,
            named.bottom if named else 0,
        )
