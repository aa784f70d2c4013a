"""The operators that SUMPRODUCT leans on, for a whole range at once.

Each gives None unless the range is plain enough, and the items are then taken one by one.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...cell import CellError, Scalar
from ..grids import ERROR, NO_ELSE, NUMBER_LIKE_TEXT, SPECK, TEXT, TRUTH, Grid, as_grid, text_key
from ..values import SURELY_APART
from .logic import COMPARISONS


def _product(*operands: Scalar | Grid) -> Grid | None:
    grids = [as_grid(operand) for operand in operands]
    shapes = {grid.shape for grid in grids} - {(1, 1)}
    if len(shapes) > 1 or any(
        g.unread or g.has(SPECK, ERROR, TEXT, NUMBER_LIKE_TEXT) for g in grids
    ):
        return None
    a, b = (np.nan_to_num(grid.values.astype(float)) for grid in grids)
    modest = all(((abs(x) < 1e100) & ((abs(x) > 1e-100) | (x == 0))).all() for x in (a, b))
    return Grid.of_array(a * b) if modest else None


def _compared(symbol: str, grid: Scalar | Grid, value: Scalar | Grid) -> Grid | None:
    if not isinstance(grid, Grid) or grid.unread or grid.has(SPECK, TRUTH, NO_ELSE, ERROR):
        return None
    is_text, compare = grid.kinds >= TEXT, COMPARISONS[symbol]
    if type(value) is float:
        # A blank counts as 0, and text is above any number.
        numbers = np.where(is_text, np.inf, np.nan_to_num(grid.numbers))
        near = (numbers != value) & (np.abs(numbers - value) <= 2 * SURELY_APART * abs(value))
        return None if near.any() else Grid.of_array(compare(numbers, value))
    if (
        isinstance(value, str)
        and value
        and not isinstance(value, CellError)
        and symbol in ("=", "<>")
    ):
        return Grid.of_array(compare(is_text & (grid.facts["key"] == text_key(value)), True))
    return None


BULK: dict[str, Callable[..., Grid | None]] = {
    "*": _product,
    "unary -": partial(_product, -1.0),
    **{symbol: partial(_compared, symbol) for symbol in COMPARISONS},
}
