"""What a reference in a formula points at: cells, a defined name, or part of a table."""

import re
from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

from .. import markup
from ..addresses import LAST_COLUMN, LAST_ROW, Area, area_of, column_number
from ..cell import unescaped
from ..package import ExcelTable, Package
from .grids import Value
from .syntax import Node, parse
from .values import Unknown, require

_QUALIFIED = re.compile(r"(?s)(?:('(?:[^']|'')+'|(?:\[\d+\])?[^'!\[]*)!)?(.+)")
_CELL, _COLUMN, _ROW = r"\$?[A-Z]{1,3}\$?[0-9]+", r"\$?[A-Z]{1,3}", r"\$?[0-9]+"
_CELLS = re.compile(rf"{_CELL}(?::{_CELL})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW}")
_TABLE_ITEM = re.compile(r"\[((?:'.|[^\[\]'])*)\]")


class Elsewhere(Unknown):
    """A reference to no cell of this workbook: another file, a variable, or a missing name."""


class Site(NamedTuple):
    """Where a formula is. A shared one is so far `down` and `across` from its text."""

    sheet: str
    column: int
    row: int
    down: int = 0
    across: int = 0
    names_deep: int = 0
    variables: Mapping[str, Value] = MappingProxyType({})

    def in_name(self) -> "Site":
        # Deeper than any real nesting: a name that is defined by itself.
        require(self.names_deep < 8)
        return self._replace(down=0, across=0, names_deep=self.names_deep + 1)


class _Edge(NamedTuple):
    number: int
    relative: bool


@lru_cache(maxsize=16_384)
def _split(text: str) -> tuple[str, str, list[_Edge], list[_Edge]]:
    """The sheet and the rest. For plain cells, also the columns and the rows that bound them."""
    found = _QUALIFIED.fullmatch(text)
    assert found
    sheet, rest = found[1] or "", found[2]
    sheet = sheet[1:-1].replace("''", "'") if sheet.startswith("'") else sheet
    if not _CELLS.fullmatch(cells := rest.upper()):
        return sheet, rest, [], []
    columns = [
        _Edge(column_number(c), not fixed) for fixed, c in re.findall(r"(\$?)([A-Z]+)", cells)
    ]
    rows = [_Edge(int(row), not fixed) for fixed, row in re.findall(r"(\$?)([0-9]+)", cells)]
    if any(c.number > LAST_COLUMN for c in columns) or any(r.number > LAST_ROW for r in rows):
        return sheet, rest, [], []
    return sheet, rest, columns, rows


def _span(edges: list[_Edge], shift: int, last: int) -> tuple[int, int]:
    numbers = [edge.number + shift * edge.relative for edge in edges] or [1, last]
    low, high = min(numbers), max(numbers)
    require(low >= 1 and high <= last)
    return low, high


class References:
    """`ranges` stands in for defined names whose extent the caller knows."""

    def __init__(self, book: Package, ranges: Mapping[str, Area]) -> None:
        self.sheets = list(book.paths)
        self.positions = {name.lower(): position for position, name in enumerate(self.sheets)}
        self.ranges = {name.lower(): area for name, area in ranges.items()}
        self.names = {
            (scope, name.lower()): text
            for scope in (None, *self.sheets)
            for name, text in book.names(scope).items()
        }
        self.tables = {
            table.root.attrib["displayName"].lower(): table
            for sheet in self.sheets
            for table in book.tables(sheet)
        }

    def resolve(self, text: str, site: Site) -> list[Area] | Node:
        """An area on each sheet named or, for a defined name, its formula."""
        qualifier, rest, columns, rows = _split(text)
        sheets = self._sheets(qualifier) if qualifier not in ("", "[0]") else [site.sheet]
        if columns or rows:
            # A relative name means something different in every cell.
            require(not site.names_deep or not any(edge.relative for edge in columns + rows))
            left, right = _span(columns, site.across, LAST_COLUMN)
            top, bottom = _span(rows, site.down, LAST_ROW)
            return [Area(sheet, left, top, right, bottom) for sheet in sheets]
        name, bracket, items = rest.lower().partition("[")
        if name in self.tables:
            return [_table_part(self.tables[name], bracket + items, site)]
        require(not bracket)
        local = (sheets[0], name) in self.names and qualifier != "[0]"
        if not local and name in self.ranges:
            return [self.ranges[name]]
        if not local and (None, name) not in self.names:
            raise Elsewhere
        formula = self.names[sheets[0] if local else None, name]
        area = area_of(formula)
        return [area] if area and area.sheet in self.sheets else parse(formula)

    def _sheets(self, qualifier: str) -> list[str]:
        ends = [self.positions.get(name, -1) for name in qualifier.lower().split(":")]
        if min(ends) < 0:
            raise Elsewhere
        return self.sheets[min(ends) : max(ends) + 1]


def _table_part(table: ExcelTable, brackets: str, site: Site) -> Area:
    whole = table.area
    top = whole.top + int(table.root.get("headerRowCount", 1))
    bottom = whole.bottom - int(table.root.get("totalsRowCount", 0))
    bands = {
        "#all": (whole.top, whole.bottom),
        "#data": (top, bottom),
        "#headers": (whole.top, top - 1),
        "#totals": (bottom + 1, whole.bottom),
        "#this row": (max(site.row, top), min(site.row, bottom)),
    }
    titles = [
        unescaped(column.attrib["name"]).lower()
        for column in table.root.iter()
        if markup.local_name(column) == "tableColumn"
    ]
    items = [item for item in _TABLE_ITEM.findall(brackets) if item]
    rows = [bands[item] for item in items if item in bands] or [bands["#data"]]
    named = [re.sub("'(.)", r"\1", item) for item in items if item not in bands]
    require(set(named) <= set(titles) and all(first <= last for first, last in rows))
    columns = [whole.left + titles.index(title) for title in named] or [whole.left, whole.right]
    return Area(whole.sheet, min(columns), min(rows)[0], max(columns), max(r[1] for r in rows))
