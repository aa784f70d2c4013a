"""Our worksheet functions, as a workbook's formulas call them when there is no Excel."""

import re
from collections.abc import Sequence
from functools import partial

from ..history.spellings import SERIALS
from ..reading import headings
from ..sheet import cells
from ..sheet.catalogue import FUNCTIONS, Function
from ..xlsx.calc.calculator import EPOCH_1900, EPOCH_1904, Given
from ..xlsx.calc.evaluation import AddIn
from ..xlsx.calc.grids import Grid
from ..xlsx.calc.values import require
from ..xlsx.cell import Scalar
from ..xlsx.package import Package
from .landmarks import UNSAVED_AREA, kept_area

_CALL = re.compile(rf"(?:{'|'.join(FUNCTIONS)})\([^<]*</f>".encode(), re.I)


def are_called(book: Package) -> bool:
    sheets = (book.sheet_xml(name) for name in book.paths if book.has_formulas(name))
    in_names = (f"{text}</f>".encode() for text in book.names().values())
    return any(map(_CALL.search, (*sheets, *in_names)))


def given(book: Package) -> Given:
    """What holds in any workbook, whatever its template."""
    days = EPOCH_1904 - EPOCH_1900 if book.counts_from_1904 else 0
    add_ins: dict[str, AddIn] = {name: partial(_call, f, days) for name, f in FUNCTIONS.items()}
    self_check = kept_area(book, UNSAVED_AREA)
    return Given(add_ins, [self_check] if self_check else [])


def _call(function: Function, days: int, grids: Sequence[Grid | None]) -> Scalar | Grid:
    """`days` takes the workbook's dates to those that count from 1900."""
    parameters = list(function.signature.parameters.values())
    require(len(grids) <= len(parameters))
    arguments = [parameter.default for parameter in parameters]
    for position, grid in enumerate(grids):
        if grid is not None:
            arguments[position] = rows = _rows(grid)
            if days:
                _shift_dates(parameters[position].name, rows, days)
    require(not any(argument is function.signature.empty for argument in arguments))
    result = cells.call(function, arguments)
    rows = result if isinstance(result, list) else [[result]]
    stored = [[float(v) if type(v) is int else v for v in row] for row in rows]
    return stored[0][0] if len(stored) == len(stored[0]) == 1 else Grid.of(stored)


def _rows(grid: Grid) -> cells.Rows:
    if grid.shape[0] <= cells.WHOLE_COLUMN:
        return list(grid.in_full().tolist())
    return cells.WholeColumns(grid.values[: max(grid.used_height, 1)].tolist(), grid.shape[0])


def _shift_dates(argument: str, rows: cells.Rows, days: int) -> None:
    dated = {0} if argument == "since" else set()
    for row in rows if argument in ("since", "history") else ():
        for position in dated:
            # A period may be a year or a step's number, which is no date.
            if isinstance(row[position], float) and row[position] >= SERIALS[0]:
                row[position] += days
        dated = dated or {i for i, cell in enumerate(row) if headings.heads_times(cell)}
