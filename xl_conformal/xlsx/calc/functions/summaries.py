"""Sums, averages, ranks and fits over ranges."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from ..grids import (
    BLANK,
    ERROR,
    NO_ELSE,
    NUMBER_LIKE_TEXT,
    SPECK,
    TRUTH,
    Grid,
    Numbers,
    numbers_in,
    require_alike,
)
from ..values import DIVIDED_BY_0, Failed, Residue, require, total
from .criteria import equal_numbers, mean_of, sum_of
from .declaring import allow


def _variance(values: Numbers, lost: int) -> float:
    if len(values) <= lost:
        raise Failed(DIVIDED_BY_0)
    return float(np.var(values - values[0], ddof=lost))


def _median(values: Numbers) -> float:
    require(len(values))
    return float(np.median(values))


_SUMMARIES: dict[tuple[str, ...], Callable[[Numbers], float]] = {
    ("SUM",): sum_of,
    ("AVERAGE",): mean_of,
    ("MIN",): lambda values: float(values.min()) if len(values) else 0.0,
    ("MAX",): lambda values: float(values.max()) if len(values) else 0.0,
    ("MEDIAN",): _median,
    ("PRODUCT",): lambda values: math.prod(values.tolist()) if len(values) else 0.0,
    ("SUMSQ",): lambda values: math.fsum(value * value for value in values.tolist()),
    ("VAR", "VAR.S"): partial(_variance, lost=1),
    ("VARP", "VAR.P"): partial(_variance, lost=0),
    ("STDEV", "STDEV.S"): lambda values: math.sqrt(_variance(values, 1)),
    ("STDEVP", "STDEV.P"): lambda values: math.sqrt(_variance(values, 0)),
}


def _summarised(summary: Callable[[Numbers], float], *grids: Grid) -> float:
    result = summary(numbers_in(*grids))
    return Residue() if result == 0 and any(grid.has(SPECK) for grid in grids) else result


for _names, _summary in _SUMMARIES.items():
    allow(*_names, across_sheets=True)(partial(_summarised, _summary))


@allow("COUNT", across_sheets=True)
def count(*grids: Grid) -> float:
    for grid in grids:
        require(not grid.has(TRUTH) and not (grid.typed and grid.has(BLANK, NUMBER_LIKE_TEXT)))
    return sum(int(np.count_nonzero(~np.isnan(grid.numbers))) for grid in grids)


@allow("COUNTA", across_sheets=True)
def count_filled(*grids: Grid) -> float:
    require(not any(grid.has(NO_ELSE) or (grid.typed and grid.has(BLANK)) for grid in grids))
    return sum(int(np.count_nonzero(grid.kinds != BLANK)) for grid in grids)


@allow("SUMPRODUCT", takes_arrays=True)
def sum_of_products(*grids: Grid) -> float:
    require_alike(*grids)
    # LibreOffice overlooks an error that pairs with text.
    require(len(grids) == 1 or not any(grid.has(ERROR) for grid in grids))
    numbers_in(*grids)
    return sum_of(np.prod([np.nan_to_num(grid.numbers) for grid in grids], axis=0).ravel())


@allow("SMALL")
def kth_smallest(grid: Grid, k: float) -> float:
    values = numbers_in(grid)
    require(1 <= k <= len(values) and k % 1 == 0)
    return float(np.partition(values, int(k) - 1)[int(k) - 1])


@allow("LARGE")
def kth_largest(grid: Grid, k: float) -> float:
    return kth_smallest(grid, len(numbers_in(grid)) + 1 - k)


@allow("PERCENTILE", "PERCENTILE.INC", lifts=False)
def percentile(grid: Grid, share: float) -> float:
    require(0 <= share <= 1)
    values = np.sort(numbers_in(grid)).tolist()
    require(values)
    below, fraction = divmod(share * (len(values) - 1), 1)
    low, high = values[int(below)], values[int(below) + bool(fraction)]
    return float(low + fraction * (high - low))


@allow("QUARTILE", "QUARTILE.INC", lifts=False)
def quartile(grid: Grid, quarter: int) -> float:
    return percentile(grid, quarter / 4)


@allow("RANK", "RANK.EQ", lifts=False)
def rank(value: float, grid: Grid, ascending: bool = False) -> float:
    require(not grid.has(ERROR) and equal_numbers(grid, value).any())
    values = numbers_in(grid)
    return 1 + int(np.count_nonzero(values < value if ascending else values > value))


def _moments(ys: Grid, xs: Grid) -> tuple[float, float, float, float, float]:
    """Over the pairs that are both numbers: the means of y and x, then the sums yy, xx and xy."""
    require_alike(ys, xs)
    require(not ys.has(ERROR) and not xs.has(ERROR))
    paired = ~np.isnan(ys.numbers) & ~np.isnan(xs.numbers)
    y, x = numbers_in(ys, where=paired), numbers_in(xs, where=paired)
    require(len(x) > 1 and np.ptp(x) > 0 and np.ptp(y) > 0)
    dy, dx = y - y.mean(), x - x.mean()
    return float(y.mean()), float(x.mean()), float(dy @ dy), float(dx @ dx), sum_of(dx * dy)


@allow("CORREL")
def correlation(ys: Grid, xs: Grid) -> float:
    _, _, yy, xx, xy = _moments(ys, xs)
    return xy / math.sqrt(xx * yy)


@allow("SLOPE")
def slope(ys: Grid, xs: Grid) -> float:
    *_, xx, xy = _moments(ys, xs)
    return xy / xx


@allow("FORECAST", "FORECAST.LINEAR", lifts=False)
def on_the_line(x: float, ys: Grid, xs: Grid) -> float:
    mean_y, mean_x, _, xx, xy = _moments(ys, xs)
    return total(mean_y + xy / xx * (x - mean_x), abs(mean_y), False)


@allow("INTERCEPT")
def intercept(ys: Grid, xs: Grid) -> float:
    return on_the_line(0, ys, xs)
