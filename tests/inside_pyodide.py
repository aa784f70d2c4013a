"""What `pyodide_engine` runs: the worksheet functions, called as xlwings Lite calls them."""

import inspect
import json

import numpy as np


def _as_numpy_2_0(function, position):
    """Lite's numpy can be 2.0, which refuses 64-bit indices there. The one here takes them."""

    def strict(*arguments, **options):
        indices = arguments[position]
        if isinstance(indices, np.ndarray):
            indices.astype(np.intp, casting="safe")
        return function(*arguments, **options)

    return strict


def _call(function, arguments):
    """Lite hands over the default, or None, for a blank cell as for an argument left out."""
    defaults = (
        None if parameter.default is parameter.empty else parameter.default
        for parameter in inspect.signature(function).parameters.values()
    )
    pairs = zip(arguments, defaults, strict=False)
    try:
        return function(*(default if rows in (None, [[None]]) else rows for rows, default in pairs))
    except Exception as error:
        return f"raised {error!r}"


def answer(calls):
    assert np.dtype(np.intp).itemsize == 4
    for name, position in (("bincount", 0), ("repeat", 1), ("take", 1)):
        setattr(np, name, _as_numpy_2_0(getattr(np, name), position))
    from xl_conformal import udfs

    return json.dumps([_call(getattr(udfs, name), given) for name, given in json.loads(calls)])
