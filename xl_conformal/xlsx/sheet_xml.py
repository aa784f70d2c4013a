"""A worksheet's XML, taken apart into its cells and put together again.

Both go a stretch of rows at a time, since a large sheet is slow to copy whole.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, repeat
from typing import NamedTuple

from .addresses import column_number

# Each also finds a tag whose address is spelled in some other way, and then gives None for it.
_CELL_START = re.compile(r'<c(?: r="([A-Z]++)[0-9]++"|(?=[\s/>]))')
_ROW = re.compile(r'<row(?: ([^>]*?\br="(\d+)"[^>]*?)/?>|(?=[\s/>]))')
_SPANS = re.compile(r' spans="[^"]*"')
_CELLS_START = re.compile(rb"<sheetData\s*(/?)>")
BYTES_AT_ONCE, ROWS_AT_ONCE = 200_000, 200

Cells = dict[str, dict[int, str]]


class Pieces(NamedTuple):
    """The XML before and after the cells, each row's attributes, and each cell's XML."""

    head: str
    tail: str
    rows: dict[int, str]
    cells: Cells


def taken_apart(xml: bytes) -> Pieces | None:
    """None unless every tag that could be a cell or a row was understood."""
    opening = _CELLS_START.search(xml)
    if opening is None:
        return None
    start = end = rest = opening.end()
    if not opening[1]:
        end = xml.rfind(b"</sheetData>")
        rest = end + len(b"</sheetData>")
    if end < start or not xml[rest:].rstrip().endswith(b"</worksheet>"):
        return None
    pieces = Pieces(xml[: opening.start()].decode(), xml[rest:].decode(), {}, defaultdict(dict))
    while start < end:
        stop = xml.find(b"<row ", start + BYTES_AT_ONCE, end)
        stop = end if stop < 0 else stop
        if not _take_rows(xml[start:stop].decode(), pieces):
            return None
        start = stop
    return pieces


def _take_rows(xml: str, pieces: Pieces) -> bool:
    before, *by_row = _ROW.split(xml)
    if None in by_row[::3] or before.strip() or ("!" in xml and "<!" in xml):
        return False
    expected = len(pieces.rows) + len(by_row) // 3
    numbers = list(map(int, by_row[1::3]))
    pieces.rows.update(zip(numbers, by_row[::3], strict=True))
    insides = [text.rpartition("</row>") for text in by_row[2::3]]
    if len(pieces.rows) != expected or any(after.strip() for _, _, after in insides):
        return False
    # After what precedes the first cell, a column's letter and then its cell, by turns.
    rows = zip(numbers, (_CELL_START.split(inside) for inside, _, _ in insides), strict=True)
    for letters, alike in groupby(rows, lambda row: row[1][1::2]):
        some, split = zip(*alike, strict=True)
        columns = zip(*(row[2::2] for row in split), strict=True)
        for letter, column in zip(letters, columns, strict=True):
            # One string for cells that are the same keeps a later pass over the column quick.
            kept = {cell: cell.rstrip() for cell in set(column)}
            if letter is None or not all(map(str.endswith, kept.values(), repeat(("</c>", "/>")))):
                return False
            pieces.cells[letter].update(zip(some, map(kept.__getitem__, column), strict=True))
    return True


def put_together(pieces: Pieces) -> Iterator[bytes]:
    cells = pieces.cells
    filled = {c: sorted(cells[c]) for c in sorted(cells, key=column_number) if cells[c]}
    rows = sorted(set(pieces.rows).union(*(rows for rows, _ in groupby(filled.values()))))
    extent = f"A1:{list(filled)[-1]}{rows[-1]}" if filled else "A1"
    head = re.sub(r'(<dimension ref=")[^"]*', rf"\g<1>{extent}", pieces.head)
    yield f"{head}<sheetData>".encode()
    for place in range(0, len(rows), ROWS_AT_ONCE):
        some = rows[place : place + ROWS_AT_ONCE]
        # A short column costs nothing below its end.
        letters = (c for c, own in filled.items() if own[0] <= some[-1] and some[0] <= own[-1])
        yield _rows_xml(pieces, some, letters).encode()
    yield f"</sheetData>{pieces.tail}".encode()


def _rows_xml(pieces: Pieces, rows: list[int], letters: Iterable[str]) -> str:
    numbers = [f'{row}"' for row in rows]
    tags = [pieces.rows.get(row) or f'r="{row}"' for row in rows]
    # A row's span of columns is only a hint, and may no longer be true.
    columns = [[f"<row {_SPANS.sub('', tag) if 'spans' in tag else tag}>" for tag in tags]]
    for letter in letters:
        start, cells = f'<c r="{letter}', list(map(pieces.cells[letter].get, rows, repeat("")))
        if all(cells):
            columns += [start] * len(rows), numbers, cells
        else:
            pairs = zip(numbers, cells, strict=True)
            columns.append([cell and start + number + cell for number, cell in pairs])
    width = len(columns) + 1
    by_row = ["</row>"] * (width * len(rows))
    for place, column in enumerate(columns):
        by_row[place::width] = column
    return "".join(by_row)
