"""Rectangles of values: a range that has been read, or an array that has been worked out."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..addresses import Area
from ..cell import CellError, Scalar
from .values import Failed, Residue, Rough, could_convert, require

# A SPECK is a Residue. NO_ELSE is the FALSE of an array's IF with no third argument.
BLANK, NUMBER, SPECK, TRUTH, NO_ELSE, ERROR, TEXT, NUMBER_LIKE_TEXT = range(8)
# What lets numpy search a range: each cell's kind, its number, and a hash of its lower-case text.
FACTS = np.dtype([("kind", "i1"), ("number", "f8"), ("key", "i8")])
MOST_CELLS = 2_000_000
# Working through a whole column item by item would take seconds for each operator.
MOST_BLANKS = 200_000

Mask = NDArray[np.bool_]
Numbers = NDArray[np.float64]


def text_key(text: str) -> int:
    return hash(text.lower())


def facts_of(value: Scalar) -> tuple[int, float, int]:
    if isinstance(value, float):
        return SPECK if isinstance(value, Residue) else NUMBER, value, 0
    if isinstance(value, CellError):
        return ERROR, np.nan, 0
    if isinstance(value, str):
        require(not isinstance(value, Rough))
        return NUMBER_LIKE_TEXT if could_convert(value) else TEXT, np.nan, text_key(value)
    return BLANK if value is None else TRUTH, np.nan, 0


class Grid:
    """`values` may stop short of `shape` where the rest is blank; its last cell is then blank too.

    `typed` marks one value given straight to a function, which treats it unlike a cell.
    """

    def __init__(
        self,
        values: NDArray[np.object_],
        facts: NDArray[np.void] | None = None,
        shape: tuple[int, int] | None = None,
        typed: bool = False,
    ) -> None:
        self.values, self._facts, self.typed = values, facts, typed
        self.shape = shape or (values.shape[0], values.shape[1])

    @classmethod
    def of(cls, rows: Iterable[Iterable[Scalar]], typed: bool = False) -> "Grid":
        return cls(np.array([list(row) for row in rows], object), typed=typed)

    @classmethod
    def of_array(cls, array: Numbers | Mask) -> "Grid":
        facts, truths = np.zeros(array.shape, FACTS), array.dtype == bool
        facts["kind"], facts["number"] = (TRUTH, np.nan) if truths else (NUMBER, array)
        return cls(array.astype(object), facts)

    @property
    def facts(self) -> NDArray[np.void]:
        if self._facts is None:
            facts = np.fromiter(
                map(facts_of, self.values.ravel().tolist()), FACTS, self.values.size
            )
            self._facts = facts.reshape(self.values.shape)
        return self._facts

    @cached_property
    def kinds(self) -> NDArray[np.int8]:
        return np.ascontiguousarray(self.facts["kind"])

    @cached_property
    def numbers(self) -> Numbers:
        """NaN wherever there is no number."""
        return np.ascontiguousarray(self.facts["number"])

    @cached_property
    def _kinds_present(self) -> set[int]:
        return set(np.flatnonzero(np.bincount(self.kinds.ravel())).tolist())

    def has(self, *kinds: int) -> bool:
        return not self._kinds_present.isdisjoint(kinds)

    @property
    def unread(self) -> int:
        """How many blank cells lie beyond `values`."""
        return self.shape[0] * self.shape[1] - self.values.size

    def in_full(self) -> NDArray[np.object_]:
        if not self.unread:
            return self.values
        require(self.unread <= MOST_BLANKS)
        values = np.full(self.shape, None, object)
        values[: self.values.shape[0], : self.values.shape[1]] = self.values
        return values

    @cached_property
    def used_height(self) -> int:
        """The rows down to the last that holds anything."""
        return int(np.flatnonzero((self.kinds != BLANK).any(axis=1)).max(initial=-1)) + 1

    def only(self) -> Scalar:
        require(self.shape == (1, 1))
        return self.values[0, 0]


@dataclass(frozen=True)
class Range:
    """A reference that has not been read, since INDEX or ROWS may need little or none of it."""

    area: Area
    read: Callable[[Area], Grid]

    def grid(self) -> Grid:
        return self.read(self.area)


Value = Scalar | Grid | Range
# AND and OR are given little else.
_TRUTHS = [Grid.of([[truth]], typed=True) for truth in (False, True)]


def as_grid(value: Value) -> Grid:
    if isinstance(value, Range):
        return value.grid()
    if isinstance(value, bool):
        return _TRUTHS[value]
    return value if isinstance(value, Grid) else Grid.of([[value]], typed=True)


def pass_on_errors(values: Iterable[Scalar]) -> None:
    """Programs differ on which of two different errors wins."""
    errors = {value for value in values if isinstance(value, CellError)}
    require(len(errors) < 2)
    for error in errors:
        raise Failed(error)


def numbers_in(*grids: Grid, where: Mask | None = None) -> Numbers:
    """The numbers that SUM and its kin see."""
    for grid in grids:
        # LibreOffice counts a truth value as a number, and Excel converts text given directly.
        require(
            not grid.has(TRUTH) and not (grid.typed and grid.has(BLANK, TEXT, NUMBER_LIKE_TEXT))
        )
    chosen = True if where is None else where
    faulty = (grid for grid in grids if grid.has(ERROR))
    pass_on_errors(error for g in faulty for error in g.values[(g.kinds == ERROR) & chosen])
    return np.concatenate([grid.numbers[~np.isnan(grid.numbers) & chosen] for grid in grids])


def require_alike(*grids: Grid) -> None:
    require(len({(grid.shape, grid.values.shape) for grid in grids}) == 1)


def item_by_item(operation: Callable[..., Scalar], *arguments: Scalar | Grid) -> Scalar | Grid:
    """`operation` on each item of any grids among the arguments."""
    if not any(isinstance(argument, Grid) for argument in arguments):
        return operation(*arguments)
    arrays = [(a if isinstance(a, Grid) else Grid.of([[a]])).in_full() for a in arguments]
    heights, widths = ({array.shape[axis] for array in arrays} for axis in (0, 1))
    require(len(heights - {1}) < 2 and len(widths - {1}) < 2)
    require(max(heights) * max(widths) <= MOST_CELLS)
    with np.errstate(all="ignore"):
        return Grid(np.frompyfunc(operation, len(arrays), 1)(*arrays))
