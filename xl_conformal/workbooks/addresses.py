"""Cell addresses and the ranges that defined names point at."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from openpyxl.utils import get_column_letter, range_boundaries

from ..errors import InputError
from .patch import Package

REBUILD = "rebuild the workbook: xl-conformal new NEW.xlsx --from THIS.xlsx"


class Place(NamedTuple):
    sheet: str
    column: str
    row: int


class Area(NamedTuple):
    sheet: str
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def of(cls, sheet: str, ref: str) -> "Area":
        left, top, right, bottom = (edge or 1 for edge in range_boundaries(ref))
        return cls(sheet, left, top, right, bottom)

    @property
    def corner(self) -> Place:
        return Place(self.sheet, get_column_letter(self.left), self.top)

    @property
    def ref(self) -> str:
        return (
            f"{get_column_letter(self.left)}{self.top}:{get_column_letter(self.right)}{self.bottom}"
        )

    @property
    def absolute(self) -> str:
        return f"{quoted(self.sheet)}!" + re.sub(r"([A-Z]+)", r"$\1$", self.ref)

    def places(self) -> Iterator[Place]:
        for row in range(self.top, self.bottom + 1):
            for column in range(self.left, self.right + 1):
                yield Place(self.sheet, get_column_letter(column), row)


def quoted(sheet: str) -> str:
    return "'" + sheet.replace("'", "''") + "'"


def area_of(refers_to: str) -> Area | None:
    found = re.fullmatch(r"(?:'(.+)'|([^'!#]+))!(\$[A-Z]+\$\d+(?::\$[A-Z]+\$\d+)?)", refers_to)
    return found and Area.of(found[2] or found[1].replace("''", "'"), found[3])


def kept_area(book: Package, refers_to: str) -> Area | None:
    """None if its cells or its sheet have been deleted."""
    area = area_of(refers_to)
    return area if area and area.sheet in book.paths else None


def named_area(book: Package, name: str, names: dict[str, str] | None = None) -> Area:
    area = kept_area(book, (names or book.names()).get(name, ""))
    if area is None:
        raise InputError(f'The cells named "{name}" are gone. Undo that, or {REBUILD}')
    return area


def saved_value(book: Package, place: Place) -> Any:
    return book[place.sheet].value(place.column, place.row)


def named_value(book: Package, name: str) -> Any:
    return saved_value(book, named_area(book, name).corner)
