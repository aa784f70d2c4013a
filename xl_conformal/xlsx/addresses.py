"""Cell addresses and rectangles of cells."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384


@cache
def column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))


@cache
def column_letters(number: int) -> str:
    ahead, last = divmod(number - 1, 26)
    return (column_letters(ahead) if ahead else "") + chr(65 + last)


@lru_cache(maxsize=16)
def listed(rows: range) -> tuple[int, ...]:
    """So that the columns of a long table share their row numbers, which saves memory and time."""
    return tuple(rows)


def quoted(sheet: str) -> str:
    return "'" + sheet.replace("'", "''") + "'"


class Place(NamedTuple):
    sheet: str
    column: str
    row: int

    def __str__(self) -> str:
        return f"{self.sheet}!{self.column}{self.row}"

    @property
    def area(self) -> "Area":
        return Area.down(self.sheet, self.column, self.row, self.row)


class Area(NamedTuple):
    sheet: str
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def of(cls, sheet: str, ref: str) -> "Area":
        """From B2, B2:C9 or B:C, with or without dollar signs."""
        letters, rows = re.findall(r"[A-Z]+", ref), re.findall(r"\d+", ref)
        columns = [column_number(letter) for letter in letters] or [1, LAST_COLUMN]
        numbers = [int(row) for row in rows] or [1, LAST_ROW]
        return cls(sheet, min(columns), min(numbers), max(columns), max(numbers))

    @classmethod
    def down(cls, sheet: str, column: str, top: int = 1, bottom: int = LAST_ROW) -> "Area":
        return cls(sheet, column_number(column), top, column_number(column), bottom)

    @classmethod
    def whole(cls, sheet: str) -> "Area":
        return cls(sheet, 1, 1, LAST_COLUMN, LAST_ROW)

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top + 1, self.right - self.left + 1

    @property
    def corner(self) -> Place:
        return Place(self.sheet, column_letters(self.left), self.top)

    @property
    def ref(self) -> str:
        return f"{column_letters(self.left)}{self.top}:{column_letters(self.right)}{self.bottom}"

    @property
    def absolute(self) -> str:
        first = f"{quoted(self.sheet)}!${column_letters(self.left)}${self.top}"
        if self.shape == (1, 1):
            return first
        return f"{first}:${column_letters(self.right)}${self.bottom}"

    def resized(self, height: int, width: int) -> "Area":
        return Area(self.sheet, self.left, self.top, self.left + width - 1, self.top + height - 1)

    def joined(self, other: "Area") -> "Area":
        """The smallest area that holds both."""
        left, top = min(self.left, other.left), min(self.top, other.top)
        right, bottom = max(self.right, other.right), max(self.bottom, other.bottom)
        return Area(self.sheet, left, top, right, bottom)

    def overlaps(self, other: "Area") -> bool:
        return (
            self.sheet == other.sheet
            and self.left <= other.right
            and other.left <= self.right
            and self.top <= other.bottom
            and other.top <= self.bottom
        )

    def holds(self, other: "Area") -> bool:
        return self.sheet == other.sheet and self.joined(other) == self

    def without(self, other: "Area") -> list["Area"]:
        """What is left above, below and to either side of `other`."""
        if not self.overlaps(other):
            return [self]
        beside = self._replace(top=max(self.top, other.top), bottom=min(self.bottom, other.bottom))
        pieces = (
            self._replace(bottom=other.top - 1),
            beside._replace(right=other.left - 1),
            beside._replace(left=other.right + 1),
            self._replace(top=other.bottom + 1),
        )
        return [piece for piece in pieces if min(piece.shape) > 0]

    def places(self) -> Iterator[Place]:
        for row in range(self.top, self.bottom + 1):
            for column in range(self.left, self.right + 1):
                yield Place(self.sheet, column_letters(column), row)


@lru_cache(maxsize=4096)
def area_of(refers_to: str) -> Area | None:
    """The area that a defined name points at, if it is a plain one."""
    found = re.fullmatch(r"(?:'(.+)'|([^'!#]+))!(\$[A-Z]+\$\d+(?::\$[A-Z]+\$\d+)?)", refers_to)
    return found and Area.of(found[2] or found[1].replace("''", "'"), found[3])
