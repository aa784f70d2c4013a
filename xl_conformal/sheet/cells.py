"""Cells in and cells out: what a range means as an argument, and how a result spills."""

import math
import re
from itertools import chain
from typing import Any

import numpy as np

from ..api.basic import Info
from ..api.series import SeriesBand
from ..checks.errors import InputError
from ..checks.inputs import BOUND_WORDS, is_blank, is_error_text
from .catalogue import Function, Kind

Rows = list[list[Any]]

REFUSED = "#INPUT!"
# Longer than any range that is picked by hand: A:A, or A2 down to the foot of the sheet.
WHOLE_COLUMN = 1_048_000
SHEET_ROWS = 1_048_576
# Windows delivers the errors that xlwings has no name for as this number plus Excel's own code.
ERROR_BASE = -2_146_828_288
NEWER_ERRORS = {2043: "#GETTING_DATA!", 2045: "#SPILL!", 2049: "#FIELD!", 2050: "#CALC!"}
# On Windows, one longer text is reported to turn a whole spill into #VALUE!.
LONGEST_TEXT = 255
SHORTEST_CLAUSE = 24
LOWER_BOUNDS = ("lower", "plan_on")


class WholeColumns(Rows):
    """The rows of a range of this `height`, without the blank ones that end it."""

    def __init__(self, rows: Rows, height: int) -> None:
        super().__init__(rows)
        self.height = height


def _error_named(cell: Any) -> Any:
    if type(cell) is int and 2000 <= cell - ERROR_BASE < 2100:
        return NEWER_ERRORS.get(cell - ERROR_BASE, "#ERROR!")
    return cell


def _used_rows(rows: Rows) -> int:
    blank, used = [None] * len(rows[0]), len(rows)
    for step in (65_536, 1_024, 16):
        while used > step and rows[used - step : used].count(blank) == step:
            used -= step
    while used > 1 and all(map(is_blank, rows[used - 1])):
        used -= 1
    return used


def _is_heading(row: list[Any]) -> bool:
    """Text that has letters, and is neither an error nor one of our own answers."""
    texts = [cell for cell in row if not is_blank(cell)]
    return all(
        isinstance(text, str)
        and any(map(str.isalpha, text))
        and not is_error_text(text)
        and text not in BOUND_WORDS["lower"]
        for text in texts
    )


def _argument(rows: Rows, kind: Kind) -> Any:
    flat = list(chain.from_iterable(rows))
    if int in set(map(type, flat)):
        rows = [list(map(_error_named, row)) for row in rows]
        flat = list(chain.from_iterable(rows))
    if kind == "table":
        return rows
    if len(flat) == 1:
        # None would read as an argument left out, which a blank range is not.
        return math.nan if kind == "range" and flat[0] is None else flat[0]
    return flat if 1 in (len(rows), len(rows[0])) else rows


def _arguments(function: Function, given: list[Any]) -> list[Any]:
    """Whole columns are cut to one length, so that they still pair up, and lose their heading."""
    heights = [getattr(g, "height", len(g)) if isinstance(g, list) else 0 for g in given]
    whole = [i for i, height in enumerate(heights) if height > WHOLE_COLUMN]
    used = max((_used_rows(given[i]) for i in whole), default=0)
    values = []
    for i, (argument, rows) in enumerate(zip(function.arguments, given, strict=False)):
        if i in whole:
            blank = [None] * len(rows[0])
            rows = rows[:used] + [blank] * (used - len(rows))
            if heights[i] == SHEET_ROWS and argument.name != "history" and _is_heading(rows[0]):
                rows[0] = blank
        values.append(_argument(rows, argument.kind) if isinstance(rows, list) else rows)
    return values


def column_cells(values: Any, name: str = "") -> list[Any]:
    """Values as cells can hold them: words for the infinities, and "" for NaN."""
    array = np.ravel(values)
    if array.dtype.kind == "M":
        # Text, since a spill has no date format and would show a serial number.
        return [str(at).replace("T", " ").removesuffix(" 00:00:00") for at in array.astype("M8[s]")]
    cells = array.tolist()
    if array.dtype.kind == "f":
        words = {
            v: word for word, v in BOUND_WORDS["lower" if name in LOWER_BOUNDS else "upper"].items()
        }
        for i in np.flatnonzero(~np.isfinite(array)).tolist():
            cells[i] = words.get(cells[i], "")
    return cells


def _length(text: str) -> int:
    """As Excel counts it, with an emoji as two."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _cut(text: str, most: int) -> str:
    if _length(text) <= most:
        return text
    return text.encode("utf-16-le", "ignore")[: 2 * most - 2].decode("utf-16-le", "ignore") + "…"


def _fitted(text: str) -> str:
    """The longest clauses give way first, so that a caveat or a remedy at the end survives."""
    if _length(text) <= LONGEST_TEXT:
        return text
    clauses = re.split(r"(?=[;.] )", text)
    for most in range(LONGEST_TEXT, SHORTEST_CLAUSE, -1):
        shorter = "".join(_cut(clause, most) for clause in clauses)
        if _length(shorter) <= LONGEST_TEXT:
            return shorter
    return _cut(text, LONGEST_TEXT)


def _result_cells(values: Any, name: str = "") -> list[Any]:
    cells = column_cells(values, name)
    if np.asarray(values).dtype.kind not in "OU":
        return cells
    # Rows share their statuses, so each different one is fitted once.
    fitted = {cell: _fitted(cell) for cell in set(cells) if isinstance(cell, str)}
    return list(map(fitted.get, cells, cells))


def _side_by_side(columns: dict[str, Any]) -> Rows:
    cells = [_result_cells(values, name) for name, values in columns.items()]
    return list(map(list, zip(*cells, strict=True)))


def _spilled(function: Function, result: Any, given: list[Any]) -> Any:
    if isinstance(result, Info):
        return [[name, *_result_cells(value)] for name, value in result._asdict().items()]
    if isinstance(result, SeriesBand):
        # Each series keeps its three columns together.
        cells = list(chain.from_iterable(_side_by_side(result._asdict())))
        width = len(cells) // len(result.forecast)
        return [cells[i : i + width] for i in range(0, len(cells), width)]
    if isinstance(result, tuple):
        return _side_by_side(result._asdict())  # type: ignore[attr-defined]
    if hasattr(result, "columns"):
        # The header's own row, so that each answer sits beside its row of the history.
        beside = function.name == "PACING_BANDS" and len(result) and "as_of" not in result
        titles = result.index[0] - 2 if beside else 0
        above = [[""] * len(result.columns)] * titles
        return [*above, list(result.columns), *_side_by_side(dict(result.items()))]
    cells = _result_cells(result)
    if len(cells) == 1:
        return cells[0]
    width = next(len(g[0]) for g in given if isinstance(g, list) and len(g) * len(g[0]) > 1)
    return [cells[i : i + width] for i in range(0, len(cells), width)]


def call(function: Function, given: list[Any]) -> Any:
    """`given` has a list of rows for each argument typed, and the default for each left out.

    A refusal comes back as text. Raised, it would reach a Windows cell inside a traceback.
    """
    try:
        values = zip(function.parameters, _arguments(function, given), strict=False)
        result = function.twin(**{parameter.name: value for parameter, value in values})
        return _spilled(function, result, given)
    except InputError as error:
        return _fitted(f"{REFUSED} {error}")
