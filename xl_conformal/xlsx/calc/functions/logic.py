"""Comparisons, truth values, and questions about a value's kind."""

import operator
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from ...cell import CellError, Scalar
from ..grids import BLANK, NO_ELSE, NUMBER_LIKE_TEXT, SPECK, TEXT, Grid, pass_on_errors
from ..values import NOT_FOUND, compare, require, unless_error
from .declaring import allow

COMPARISONS: dict[str, Callable[..., Any]] = {
    "<>": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}


def _compared(symbol: str, a: Scalar, b: Scalar) -> bool:
    if isinstance(a, CellError):
        pass_on_errors((a, b))
    return COMPARISONS[symbol](compare(a, b, symbol not in ("=", "<>")), 0)


for _symbol in COMPARISONS:
    allow(_symbol)(partial(_compared, _symbol))


def _combined(how: Callable[[Iterable[object]], bool], *grids: Grid) -> bool:
    require(not any(grid.has(SPECK, NO_ELSE, TEXT, NUMBER_LIKE_TEXT) for grid in grids))
    given = [value for grid in grids for value in grid.values[grid.kinds != BLANK]]
    require(given and not any(grid.typed and grid.has(BLANK) for grid in grids))
    pass_on_errors(given)
    return how(given)


allow("AND")(partial(_combined, all))
allow("OR")(partial(_combined, any))


@allow("NOT")
def negation(value: bool) -> bool:
    return not value


allow("TRUE")(lambda: True)
allow("FALSE")(lambda: False)
allow("NA")(lambda: NOT_FOUND)


@allow("ISNUMBER")
def is_number(value: Scalar) -> bool:
    require(not isinstance(value, bool))
    return isinstance(value, float)


@allow("ISTEXT")
def is_text(value: Scalar) -> bool:
    return isinstance(value, str) and not isinstance(value, CellError)


@allow("ISBLANK")
def is_blank(value: Scalar) -> bool:
    return value is None


@allow("ISERROR")
def is_error(value: Scalar) -> bool:
    return isinstance(value, CellError)


@allow("ISNA")
def is_not_found(value: Scalar) -> bool:
    return is_error(value) and value == NOT_FOUND


@allow("ISERR")
def is_other_error(value: Scalar) -> bool:
    return is_error(value) and value != NOT_FOUND


@allow("N", lifts=False)
def as_number(value: Scalar) -> float:
    value = unless_error(value)
    return value if isinstance(value, float) else float(value is True)
