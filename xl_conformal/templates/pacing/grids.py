"""A block beside a table, with a column for each checkpoint, that grows both ways."""

from functools import partial
from typing import NamedTuple

from ...xlsx.addresses import Area, column_letters
from ...xlsx.runs import Run
from ..landmarks import named_area
from ..tables import Table

# Each checkpoint that the history has, from the furthest out.
_HEADING = 'IF({left_days}="","",IFERROR(LARGE(h_days,COUNTIF(h_days,">"&{left_days}-1E-6)+1),""))'


class Grid(NamedTuple):
    """Besides the table's columns, a formula may use {days}, its own heading, and {left} and
    {left_days}, the cell and heading before it. The first column has none before it.
    """

    name: str
    headings: str
    cell: str
    shown: str
    array: bool = False

    def runs(self, table: Table, last: int, width: int) -> tuple[list[Run], dict[str, Area]]:
        """With its names. Columns that it no longer needs are emptied."""
        old = named_area(table.book, self.name)
        first_letter = column_letters(old.left)
        looks = [table.sheet.style(first_letter, row) for row in (table.top, table.first)]
        runs = []
        for number in range(old.left, max(old.right + 1, old.left + width)):
            used = number < old.left + width
            heading, cell = (
                partial(_formula_at, table, text, number, old.left) if used else None
                for text in (_HEADING, self.cell)
            )
            at = partial(Run, table.name, column_letters(number), title=self.name.capitalize())
            runs.append(at(table.top, table.top, heading, style=looks[0]))
            runs.append(
                at(table.first, last, cell, array=self.array, style=looks[1], ended=old.bottom)
            )
        cells = Area(table.name, old.left, table.first, old.left + max(width, 1) - 1, last)
        headings = cells._replace(top=table.top, bottom=table.top)
        return runs, {self.name: cells, self.headings: headings}


def _formula_at(table: Table, text: str, number: int, first: int, row: int) -> str:
    here, left = column_letters(number), column_letters(number - 1)
    beside = {
        "{days}": f"{here}${table.top}",
        "{left_days}": f"{left}${table.top}" if number > first else "1E+9",
        "{left}": f"{left}{row}" if number > first else '""',
    }
    for macro, cell in beside.items():
        text = text.replace(macro, cell)
    return table.formula_at(text, "no", row)
