"""Lookups, and functions that make or measure a reference."""

import numpy as np

from ...addresses import LAST_COLUMN, LAST_ROW
from ...cell import Scalar
from ..grids import ERROR, NUMBER_LIKE_TEXT, TEXT, Grid, Range, Value, as_grid
from ..values import NOT_FOUND, Failed, Unknown, require, unless_error
from .criteria import LONGEST_CRITERION, equal_numbers, equal_texts
from .declaring import Here, allow


def _range(value: Value) -> Range:
    if not isinstance(value, Range):
        raise Unknown
    return value


def _shape(value: Value) -> tuple[int, int]:
    if isinstance(value, Grid):
        return value.shape
    return _range(value).area.shape


def _part(source: Value, top: int, left: int, height: int, width: int) -> Value:
    """Counting from 0."""
    rows, columns = _shape(source)
    require(0 <= top <= rows - height and 0 <= left <= columns - width)
    if isinstance(source, Grid):
        part = Grid(source.in_full()[top : top + height, left : left + width])
        return part.only() if part.shape == (1, 1) else part
    cells = _range(source)
    corner = cells.area._replace(top=cells.area.top + top, left=cells.area.left + left)
    return Range(corner.resized(height, width), cells.read)


def _along(line: Value, position: int) -> Value:
    rows, columns = _shape(line)
    require(1 in (rows, columns))
    return _part(line, 0, position, 1, 1) if rows == 1 else _part(line, position, 0, 1, 1)


@allow(":")
def spanning(first: Value, last: Value) -> Value:
    a, b = _range(first), _range(last)
    require(a.area.sheet == b.area.sheet)
    return Range(a.area.joined(b.area), a.read)


@allow("INDEX", lifts=False)
def index(source: Value, row: int, column: int = -1) -> Value:
    if isinstance(source, str):
        unless_error(source)
    rows, columns = _shape(source)
    if column == -1:
        require(1 in (rows, columns))
        row, column = (1, row) if rows == 1 else (row, 1)
    height, width = 1 if row else rows, 1 if column else columns
    return _part(source, row and row - 1, column and column - 1, height, width)


@allow("OFFSET", lifts=False)
def offset(
    start: Value,
    down: int,
    across: int,
    height: int | None = None,
    width: int | None = None,
) -> Value:
    cells = _range(start)
    rows, columns = cells.area.shape
    height, width = rows if height is None else height, columns if width is None else width
    area = cells.area._replace(top=cells.area.top + down, left=cells.area.left + across)
    area = area.resized(height, width)
    require(0 < area.top <= area.bottom <= LAST_ROW and 0 < area.left <= area.right <= LAST_COLUMN)
    return Range(area, cells.read)


@allow("ROWS")
def count_rows(source: Value) -> float:
    return _shape(source)[0]


@allow("COLUMNS")
def count_columns(source: Value) -> float:
    return _shape(source)[1]


@allow("ROW")
def row_number(here: Here, cells: Value = None) -> Value:
    if cells is None:
        return float(here.row())
    area = _range(cells).area
    require(area.shape[0] == 1 or (here.in_array and area.shape[0] < LAST_ROW // 4))
    rows = Grid.of([float(row)] for row in range(area.top, area.bottom + 1))
    return rows.only() if area.shape[0] == 1 else rows


@allow("COLUMN")
def column_number(here: Here, cells: Value = None) -> float:
    if cells is None:
        return here.column()
    require(_shape(cells)[1] == 1)
    return _range(cells).area.left


def _position(sought: Scalar, line: Grid, order: int, wildcards: bool = True) -> int:
    """Where the value is, from 0. `order` is how the line is sorted, or 0 for an exact match."""
    require(1 in line.shape and not line.typed)
    sought = unless_error(sought)
    if isinstance(sought, str):
        require(order == 0 and 0 < len(sought) <= LONGEST_CRITERION)
        require(not as_grid(sought).has(NUMBER_LIKE_TEXT) or np.isnan(line.numbers).all())
        found = np.flatnonzero(equal_texts(line, sought, wildcards))
    elif isinstance(sought, float):
        found = np.flatnonzero(equal_numbers(line, sought))
        if order:
            found = _last_not_past(order * sought, line, order)
    else:
        raise Unknown
    if not len(found):
        raise Failed(NOT_FOUND)
    return int(found[0])


def _last_not_past(sought: float, line: Grid, order: int) -> np.ndarray:
    """A binary search has one answer only if the numbers are in order, or all fall short."""
    places = np.flatnonzero(~np.isnan(line.numbers))
    numbers = order * line.numbers.ravel()[places]
    require(len(places) and not line.has(ERROR))
    require(not (line.kinds.ravel()[places[0] :] >= TEXT).any())
    in_order = (np.diff(numbers) >= 0).all() and (np.diff(places) == 1).all()
    require(in_order or (order == 1 and sought > numbers.max()))
    require(order == 1 or np.count_nonzero(numbers == sought) < 2)
    return places[numbers <= sought][-1:]


@allow("MATCH")
def match(sought: Scalar, line: Grid, order: int = 1) -> float:
    require(order in (-1, 0, 1))
    return _position(sought, line, order) + 1


@allow("LOOKUP", lifts=False)
def lookup(sought: Scalar, line: Value, results: Value = None) -> Value:
    results = line if results is None else results
    require(_shape(line) == _shape(results) and isinstance(sought, float))
    return as_grid(_along(results, _position(sought, as_grid(line), 1))).only()


@allow("VLOOKUP", lifts=False)
def lookup_down(sought: Scalar, table: Value, column: int, in_order: bool = True) -> Value:
    rows = _shape(table)[0]
    return _beside(
        sought, _part(table, 0, 0, rows, 1), _part(table, 0, column - 1, rows, 1), in_order
    )


@allow("HLOOKUP", lifts=False)
def lookup_across(sought: Scalar, table: Value, row: int, in_order: bool = True) -> Value:
    width = _shape(table)[1]
    return _beside(
        sought, _part(table, 0, 0, 1, width), _part(table, row - 1, 0, 1, width), in_order
    )


def _beside(sought: Scalar, line: Value, results: Value, in_order: bool) -> Scalar:
    return as_grid(_along(results, _position(sought, as_grid(line), int(in_order)))).only()


@allow("XLOOKUP", lifts=False)
def lookup_exactly(
    sought: Scalar, line: Grid, results: Value, otherwise: Scalar = None, inexact: int = 0
) -> Value:
    require(line.shape == _shape(results) and not inexact)
    unless_error(sought)
    try:
        return _along(results, _position(sought, line, 0, wildcards=False))
    except Failed:
        return NOT_FOUND if otherwise is None else otherwise


@allow("FILTER", takes_arrays=True)
def filtered(source: Grid, keep: Grid) -> Value:
    require(keep.shape == (source.shape[0], 1))
    flags = keep.in_full()[:, 0].tolist()
    require(set(map(type, flags)) <= {bool, float} and any(flags))
    rows = Grid(source.in_full()[np.array(flags, bool)])
    require(None not in rows.values)
    return rows
