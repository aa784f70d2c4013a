"""Work out formulas without Excel, with formualizer and our own worksheet functions."""

import datetime as dt
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from typing import Any

import formualizer

from ..archive import column_number
from ..sheet import cells
from ..sheet.catalogue import FUNCTIONS, Function
from .addresses import Area, Place, quoted
from .engine_dialect import ITEM_BY_ITEM, OUR_CALL, for_engine
from .engine_names import spellings
from .patch import CellError, Formula, Package, attribute

ERRORS = {
    "Div": "#DIV/0!",
    "Na": "#N/A",
    "Value": "#VALUE!",
    "Num": "#NUM!",
    "Ref": "#REF!",
    "Null": "#NULL!",
}
STARTED = dt.datetime.now().replace(tzinfo=dt.UTC)

Grid = list[list[Any]]


def _call(function: Function, kinds: str, *values: Any) -> Any:
    given = [parameter.default for parameter in function.signature.parameters.values()]
    for position, (kind, value) in enumerate(zip(kinds, values, strict=True)):
        grid = (value if isinstance(value, list) else [[value]]) or [[None]]
        for cell in chain.from_iterable(grid):
            if isinstance(cell, dict) and _from_engine(cell) is None:
                return cell
        if kind != "s":
            rows = [list(map(_from_engine, row)) for row in grid]
            blanks = cells.SHEET_ROWS - len(rows) if kind == "w" else 0
            given[position] = rows + [[None] * len(rows[0])] * blanks
    return cells.call(function, given)


def _item_by_item(each: Callable[..., Any], values: Any, *rest: Any) -> Any:
    if not isinstance(values, list):
        return each(values, *rest)
    return [[each(item, *rest) for item in row] for row in values]


def _from_engine(value: Any) -> Any:
    """None for an error that means the engine could not tell, rather than one that Excel shows."""
    if isinstance(value, dict):
        return CellError(ERRORS[value["kind"]]) if value.get("kind") in ERRORS else None
    return value


def result_area(book: Package, place: Place) -> Area:
    """The cells that hold a formula's result: more than one, if it is an array formula."""
    formula = book[place.sheet].formula(place.column, place.row)
    array = formula is not None and 't="array"' in formula.attributes
    ref = attribute(formula.attributes, "ref") if formula and array else ""
    return Area.of(place.sheet, ref or f"{place.column}{place.row}")


def evaluate(scratch: Package, places: Iterable[Place]) -> dict[Place, Grid | None]:
    """The results of the formulas at `places`; None where the engine cannot tell.

    Every other formula stands at its saved result. `scratch` is spoiled.
    """
    live = {
        place: (scratch[place.sheet].formula(*place[1:]), result_area(scratch, place))
        for place in places
    }
    shares = _sharing_cells(scratch, live)
    names = spellings(scratch)
    for name in scratch.paths:
        if name in scratch.loaded or b"<f" in scratch.raw(name):
            scratch[name].edited = True
            for column in list(scratch[name].cells):
                scratch[name].drop_formulas(column)
    for place, (formula, area) in {**shares, **live}.items():
        assert formula is not None
        sheet = scratch[place.sheet]
        text = for_engine(formula.text, names[place.sheet], place.row)
        for covered in area.places():
            sheet.write(*covered[1:], None)
        if 't="array"' not in formula.attributes and OUR_CALL.search(text):
            # Outside an array formula, Excel shows the first cell of a result and no more.
            text = f"FIRST_CELL({text})"
        sheet.write(*place[1:], None, Formula(text, formula.attributes))
    for name in FUNCTIONS:
        scratch.repoint(name, None)

    engine = formualizer.Workbook.from_bytes(scratch.to_bytes(compress=False))
    engine.set_temporal_egress("serial")
    engine.set_deterministic_clock(STARTED)
    engine.register_function("FIRST_CELL", lambda x: x[0][0] if isinstance(x, list) else x)
    for name, each in ITEM_BY_ITEM.items():
        engine.register_function(f"EACH_{name}", partial(_item_by_item, each))
    for name, function in FUNCTIONS.items():
        engine.register_function(name, partial(_call, function))
    engine.evaluate_all()
    return {place: _result(engine, place, formula) for place, (formula, _) in live.items()}


def _sharing_cells(
    book: Package, live: dict[Place, tuple[Formula | None, Area]]
) -> dict[Place, tuple[Formula | None, Area]]:
    """The cells that hold the text of shared formulas which live cells use."""
    shared = [(p, f) for p, (f, _) in live.items() if f and 't="shared"' in f.attributes]
    wanted = {(p.sheet, attribute(f.attributes, "si")) for p, f in shared}
    wanted -= {(p.sheet, attribute(f.attributes, "si")) for p, f in shared if f.text}
    holders: dict[Place, tuple[Formula | None, Area]] = {}
    for name in {sheet for sheet, _ in wanted}:
        for place in formula_places(book, name):
            formula = book[name].formula(*place[1:])
            if formula and formula.text and (name, attribute(formula.attributes, "si")) in wanted:
                holders[place] = formula, result_area(book, place)
    return holders


def formula_places(book: Package, name: str, skip: Iterable[str] = ()) -> list[Place]:
    if name not in book.loaded and b"<f" not in book.raw(name):
        return []
    columns = [column for column in book[name].cells if column not in skip]
    return [
        Place(name, column, row) for column in columns for row in book[name].formula_rows(column)
    ]


def _result(engine: Any, place: Place, formula: Formula | None) -> Grid | None:
    left, top, right, bottom = (column_number(place.column), place.row) * 2
    if formula and 't="array"' in formula.attributes:
        spill = engine.inspect_cell(f"{quoted(place.sheet)}!{place.column}{place.row}").cell.spill
        if spill and spill.extent:
            left, top, right, bottom = Area.of(place.sheet, spill.extent.rpartition("!")[2])[1:]
    grid = [
        [engine.get_value(place.sheet, r, c) for c in range(left, right + 1)]
        for r in range(top, bottom + 1)
    ]
    grid = [[0.0 if value is None else _from_engine(value) for value in row] for row in grid]
    return None if any(None in row for row in grid) else grid
