"""Everything that a refresh means our cells to hold, gathered before any of it is written."""

from collections.abc import Mapping, Sequence

from ... import progress
from ...xlsx import engine, runs
from ...xlsx.addresses import Area, column_letters
from ...xlsx.cell import Scalar
from ...xlsx.package import Package
from ...xlsx.runs import Run
from ..landmarks import named_area
from ..tables import Table
from . import terms
from .grids import Grid

STORED, STORED_ANCHOR = "Stored", "xlc_stored"
Values = Mapping[str, Sequence[Scalar]]


def _stored_name(table: Table, key: str) -> str:
    return f"s_{table.layout.name(key)}"


def stored_formula(table: Table, key: str) -> str:
    """What a column holds in place of its own formula, when its values are stored."""
    return terms.kept(_stored_name(table, key), "{#}+1")


class Plan:
    def __init__(self, book: Package) -> None:
        self.book = book
        self.runs: list[Run] = []
        self.names: dict[str, Area] = {}
        # The user's cells that our formulas read, and where a copy of each setting is put.
        self._inputs: list[Run] = []
        self._settings: dict[str, Scalar] = {}
        self.stored_sheet, self._stored_columns = named_area(book, STORED_ANCHOR).sheet, 0

    def _name(self, table: Table, key: str, last: int) -> None:
        top = table.top if table.layout.by_row else table.first
        self.names[table.layout.name(key)] = Area.down(table.name, table.letters[key], top, last)
        heading = table.values(key, [table.top])
        self._inputs.append(
            Run(table.name, table.letters[key], table.top, table.top, values=heading)
        )

    def add_input(self, table: Table, key: str, last: int, values: Sequence[Scalar]) -> None:
        self._inputs.append(Run(table.name, table.letters[key], table.first, last, values=values))
        self._name(table, key, last)

    def add_setting(self, name: str, value: Scalar) -> None:
        self._settings[name] = value

    def add_cell(self, name: str, label: str, formula: str, array: bool) -> None:
        at = named_area(self.book, name).corner
        self.runs.append(Run(*at, at.row, lambda _: formula, array=array, title=label))
        self.names[name] = at.area

    def add_fact(self, name: str, value: Scalar) -> None:
        at = named_area(self.book, name).corner
        self.runs.append(Run(*at, at.row, values=[value]))
        self.names[name] = at.area

    def add_table(
        self, table: Table, size: int, stored: Values | None = None, plain: bool = False
    ) -> None:
        """With `stored`, its formulas give way to those values, which are withheld once an input
        has changed. With `plain` too, the cells hold the values themselves.
        """
        for key, column in table.columns.items():
            if column.look == "input":
                continue
            last = table.top + max(column.size or size, 1)
            if stored is None or (column.cheap and not plain and key not in stored):
                run = table.run(key, last, column.formula)
            elif key not in stored:
                run = table.run(key, last, None)
            elif plain:
                run = table.run(key, last, None, stored[key])
            else:
                self.store(_stored_name(table, key), stored[key], last - table.top)
                run = table.run(key, last, stored_formula(table, key))
            self.runs.append(run)
            self._name(table, key, last)

    def add_grid(self, table: Table, grid: Grid, size: int, width: int) -> None:
        cells, names = grid.runs(table, table.top + max(size, 1), width)
        self.runs += cells
        self.names |= names

    def store(
        self, name: str, values: Sequence[Scalar], size: int = 0, heading: Scalar = ""
    ) -> None:
        """A column of Stored. Its name takes in its heading, as those of the history do."""
        self._stored_columns += 1
        letter, last = column_letters(self._stored_columns), 1 + max(size, len(values), 1)
        ended = self.book[self.stored_sheet].last_filled_row(letter)
        cells = [heading or name, *values]
        self.runs.append(Run(self.stored_sheet, letter, 1, len(cells), values=cells, ended=ended))
        self.names[name] = Area.down(self.stored_sheet, letter, 1, last)

    def store_one(self, name: str, value: Scalar) -> None:
        self.store(name, [value])
        self.names[name] = self.names[name]._replace(top=2)

    def refuse_edits(self) -> None:
        for run in self.runs:
            if run.title:
                runs.refuse_edits(self.book, run)

    def worked_out(self) -> list[Sequence[Scalar]]:
        """What each run holds."""
        progress.now("Working out the formulas")
        copies = Run("_", "A", 1, len(self._settings), values=list(self._settings.values()))
        names = self.names | {
            name: Area.down(copies.sheet, "A", row, row)
            for row, name in enumerate(self._settings, 1)
        }
        everything = [*self.runs, *self._inputs, copies]
        return engine.worked_out(everything, names)[: len(self.runs)]

    def write(self, results: Sequence[Sequence[Scalar]]) -> None:
        progress.now("Writing the workbook")
        book, stored = self.book, self.book[self.stored_sheet]
        runs.write(book, self.runs, results)
        used = set(map(column_letters, range(1, self._stored_columns + 1)))
        for letter in set(stored.cells) - used:
            stored.clear(letter, range(1, stored.last_filled_row(letter) + 1))
        for name in book.names().keys() - self.names.keys():
            if name.startswith("s_") and self.stored_sheet in book.names()[name]:
                book.remove_name(name)
        book.point_names(self.names)
