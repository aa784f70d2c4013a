"""The worksheet functions, for classic xlwings on Windows and for xlwings Lite."""

from collections.abc import Callable
from typing import Any

import xlwings as xw

from .sheet import cells
from .sheet.catalogue import CATEGORY, FUNCTIONS, Function


def _as_rows(value: Any) -> cells.Rows:
    """xlwings has done this already, unless the function is called straight from Python."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(value, list | tuple):
        return [[value]]
    if value and isinstance(value[0], list):
        return list(value)
    return [list(row) if isinstance(row, tuple) else [row] for row in value or [None]]


def _worksheet_function(function: Function) -> Callable[..., Any]:
    parameters = function.signature.parameters.values()

    def udf(*args: Any, **kwargs: Any) -> Any:
        bound = function.signature.bind(*args, **kwargs)
        bound.apply_defaults()
        given = zip(parameters, bound.args, strict=True)
        return cells.call(function, [v if v is p.default else _as_rows(v) for p, v in given])

    udf.__name__ = udf.__qualname__ = function.name
    udf.__doc__, udf.__annotations__ = function.summary, {}
    udf.__signature__ = function.signature  # type: ignore[attr-defined]
    for argument in function.arguments:
        xw.arg(argument.name, ndim=2, err_to_str=True, doc=argument.help)(udf)
    return xw.func(category=CATEGORY)(udf)


globals().update({name: _worksheet_function(function) for name, function in FUNCTIONS.items()})
__all__ = list(FUNCTIONS)
