"""Finding the cells that match, and COUNTIF, SUMIFS and their kin."""

import math
import re
from collections.abc import Callable
from functools import partial

import numpy as np

from ...cell import Scalar
from ..grids import (
    BLANK,
    ERROR,
    NUMBER_LIKE_TEXT,
    SPECK,
    TEXT,
    TRUTH,
    Grid,
    Mask,
    Numbers,
    numbers_in,
    require_alike,
    text_key,
)
from ..values import DIVIDED_BY_0, SURELY_APART, Failed, Rough, could_convert, require, total
from .declaring import allow
from .logic import COMPARISONS

_CRITERION = re.compile(f"({'|'.join(COMPARISONS)}|)(.*)", re.S)
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?(E[+-]?[0-9]{1,2})?")
LONGEST_CRITERION = 255


def sum_of(values: Numbers) -> float:
    largest = float(np.abs(values).max(initial=0))
    if abs(result := float(values.sum())) > 1e-6 * largest:
        return result
    return total(math.fsum(values.tolist()), largest, not (values % 1).any())


def mean_of(values: Numbers) -> float:
    if not len(values):
        raise Failed(DIVIDED_BY_0)
    return sum_of(values) / len(values)


def equal_numbers(grid: Grid, value: float) -> Mask:
    """Searches differ on whether a number that is all but equal counts."""
    equal = grid.numbers == value
    near = np.abs(grid.numbers - value) <= SURELY_APART * abs(value)
    require(type(value) is float and not grid.has(TRUTH, SPECK) and near.sum() == equal.sum())
    return equal


def wildcard_pattern(text: str) -> re.Pattern[str]:
    pieces = re.findall(r"(?s)~[*?~]|.", text)
    wild = {"*": ".*", "?": "."}
    return re.compile("".join(wild.get(p, re.escape(p[-1])) for p in pieces), re.I | re.S)


def equal_texts(grid: Grid, text: str, wildcards: bool = True) -> Mask:
    is_text = grid.kinds >= TEXT
    if not wildcards or not re.search(r"[*?~]", text):
        return is_text & (grid.facts["key"] == text_key(text))
    # LibreOffice tries a pattern on the digits of a number too.
    require(re.search(r"[^\W\d]", text) or (is_text | (grid.kinds == BLANK)).all())
    require(not re.search(r"~(?![*?~])", text) and text.count("*") < 4)
    pattern, matches = wildcard_pattern(text), np.zeros(is_text.shape, bool)
    matches[is_text] = [bool(pattern.fullmatch(cell)) for cell in grid.values[is_text]]
    return matches


def _is_empty(grid: Grid) -> Mask:
    return (grid.kinds == BLANK) | equal_texts(grid, "")


def _matching(grid: Grid, criterion: Scalar) -> Mask:
    require(type(criterion) in (float, str, Rough) and not grid.typed and not grid.has(ERROR))
    symbol, sought = "=", criterion
    if isinstance(criterion, str):
        require(len(criterion) <= LONGEST_CRITERION)
        if criterion in ("", "<>"):
            return grid.kinds != BLANK if criterion else _is_empty(grid)
        symbol, operand = _CRITERION.findall(criterion)[0]
        sought = float(operand) if _PLAIN_NUMBER.fullmatch(operand) else operand
        symbol = symbol or "="
        if isinstance(criterion, Rough):
            require(
                isinstance(sought, float) and not np.isclose(grid.numbers, sought, 1e-11, 0).any()
            )
    if isinstance(sought, str):
        require(symbol in ("=", "<>") and sought and not could_convert(sought))
        equal = equal_texts(grid, sought)
    else:
        assert isinstance(sought, float)
        equal = equal_numbers(grid, sought)
        if symbol not in ("=", "<>"):
            return np.asarray(COMPARISONS[symbol](grid.numbers, sought))
        # Excel alone matches the text "7" with the number 7.
        require(not grid.has(NUMBER_LIKE_TEXT))
    return equal if symbol == "=" else ~equal


def _matching_all(*pairs: Grid) -> Mask:
    require(len(pairs) % 2 == 0)
    require_alike(*pairs[::2])
    tests = zip(pairs[::2], pairs[1::2], strict=True)
    return np.logical_and.reduce([_matching(grid, sought.only()) for grid, sought in tests])


@allow("COUNTIFS")
def count_where(*pairs: Grid) -> float:
    matches = _matching_all(*pairs)
    # Given several ranges, LibreOffice may overlook the blank cells of the first.
    require(len(pairs) == 2 or not matches[pairs[0].kinds == BLANK].any())
    return int(np.count_nonzero(matches)) + pairs[0].unread * bool(matches[-1, -1])


@allow("COUNTIF")
def count_if(grid: Grid, criterion: Scalar) -> float:
    return count_where(grid, Grid.of([[criterion]]))


@allow("COUNTBLANK")
def count_blank(grid: Grid) -> float:
    require(not grid.typed)
    return int(np.count_nonzero(_is_empty(grid))) + grid.unread


def _over_matches(summary: Callable[[Numbers], float], grid: Grid, *pairs: Grid) -> float:
    require_alike(grid, pairs[0])
    return summary(numbers_in(grid, where=_matching_all(*pairs)))


def _over_one_match(
    summary: Callable[[Numbers], float],
    tested: Grid,
    criterion: Scalar,
    summed: Grid | None = None,
) -> float:
    return _over_matches(summary, summed or tested, tested, Grid.of([[criterion]]))


allow("SUMIF")(partial(_over_one_match, sum_of))
allow("AVERAGEIF")(partial(_over_one_match, mean_of))
allow("SUMIFS")(partial(_over_matches, sum_of))
allow("AVERAGEIFS")(partial(_over_matches, mean_of))
allow("MAXIFS")(partial(_over_matches, lambda found: float(found.max()) if len(found) else 0.0))
allow("MINIFS")(partial(_over_matches, lambda found: float(found.min()) if len(found) else 0.0))
