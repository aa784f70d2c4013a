"""A text file or a workbook in, a page of cells out."""

import csv
import io
import zipfile
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..checks import limits
from ..checks.errors import InputError
from ..history.table import Hints
from ..xlsx import archive
from ..xlsx.addresses import area_of
from . import headings, layouts
from .layouts import dated
from .page import HEADER_SEARCH_ROWS, Page, Rows, from_rows

if TYPE_CHECKING:
    from ..xlsx.package import Package

SEPARATORS = ",;\t|"
EXCEL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
STRAY_FIELDS = 8
SAVE_AGAIN = 'Save it as "CSV UTF-8" or as .xlsx.'
# Two sheets that each have this many headings that we know may each be the history.
RIVAL_LIKENESS = 3

Sheets = dict[str, list[list[Any]]]


def page_of(path: Path, hints: Hints) -> Page:
    data = archive.read_file(path)
    return _workbook_page(data, hints) if archive.is_workbook(data) else _text_page(data, hints)


def _workbook_page(data: bytes, hints: Hints) -> Page:
    is_xlsx = False
    if not data.startswith(archive.COMPOUND_FILE):
        with archive.open_archive(data) as parts:
            archive.require_modest_sheets(parts)
            is_xlsx = not {"xl/workbook.bin", "content.xml"} & set(parts.namelist())
    sheets = _sheets(data, hints.sheet is not None)
    name = _with_unsaved_results(data, sheets, hints) if is_xlsx else _history_sheet(sheets, hints)
    return from_rows(sheets[name])


def _sheets(data: bytes, hidden_too: bool) -> Sheets:
    """Saved values from A1 on, with None for a blank and an error as its text."""
    import python_calamine as calamine

    grids = {}
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        for about in book.sheets_metadata:
            wanted = hidden_too or about.visible == calamine.SheetVisibleEnum.Visible
            if wanted and about.typ == calamine.SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                last_row, last_column = sheet.end or (0, 0)
                archive.require_modest_range((last_row + 1) * (last_column + 1))
                grids[about.name] = sheet.to_python(False, preserve_errors=True, empty_as_none=True)
    except (calamine.CalamineError, zipfile.BadZipFile, OSError) as error:
        raise InputError(
            f"It is damaged, or protected by a password ({error}). Open it in Excel and save a "
            "copy without one."
        ) from None
    error_type = calamine.CellError
    return {
        name: [
            [c.value if isinstance(c, error_type) else c for c in row]
            if error_type in map(type, row)
            else row
            for row in grid
        ]
        for name, grid in grids.items()
    }


def _with_unsaved_results(data: bytes, sheets: Sheets, hints: Hints) -> str:
    """A formula with no saved result would pass for a blank, so those used are worked out.

    Returns the name of the history's sheet.
    """
    from ..xlsx.unsaved import Unsaved

    unsaved = Unsaved(data)
    _refuse_excerpt(unsaved.book)
    if not any(_likeness(rows, hints)[0] for rows in sheets.values()):
        for name, rows in sheets.items():
            unsaved.fill(name, rows)
    name = _history_sheet(sheets, hints)
    rows, used = sheets[name], None
    if rows and not layouts.is_grid(rows[:HEADER_SEARCH_ROWS]):
        top = headings.header_row(rows[:HEADER_SEARCH_ROWS], hints.columns)
        unsaved.fill(name, rows, row=top)
        if not dated.missing(set(map(headings.meaning, rows[top])), partial=False):
            used = None if hints.columns else headings.known_positions(rows[top])
    unsaved.fill(name, rows, columns=used)
    return name


def _refuse_excerpt(book: "Package") -> None:
    """Its rows would give other bands than it shows, which rest on the whole history."""
    names = book.names()
    area = "xl_conformal_format" in names and area_of(names.get("left_out", ""))
    if area and area.sheet in book.paths and book.value(area.corner):
        raise InputError("It holds only part of a large history. Use the whole file instead.")


def _likeness(rows: Rows, hints: Hints) -> tuple[int, int]:
    return layouts.likeness(rows[:HEADER_SEARCH_ROWS], hints.columns)


def _history_sheet(sheets: Sheets, hints: Hints) -> str:
    if hints.sheet is not None:
        for name in sheets:
            if name.lower() == hints.sheet.lower():
                return name
        raise InputError(f'No sheet is named "{hints.sheet}". Found: {", ".join(sheets)}.')
    likeness = {name: _likeness(rows, hints) for name, rows in sheets.items()}
    if not likeness:
        raise InputError("It has no visible worksheet. Name a hidden one with --sheet.")
    clear, known = max(likeness.values())
    rivals = [
        name for name, like in likeness.items() if like[0] == clear and (clear or like[1] == known)
    ]
    if known >= RIVAL_LIKENESS and len(rivals) > 1:
        raise InputError(
            f"The sheets {', '.join(rivals)} each look like a history. Name one: --sheet "
            f'"{rivals[0]}"'
        )
    return max(rivals, key=lambda name: len(sheets[name]))


def _encoding_and_opening(data: bytes) -> tuple[str, str]:
    from charset_normalizer import from_bytes

    # With no sample to judge, it takes the first that fits every byte. A sample misreads "Expo™".
    found = from_bytes(
        data, steps=1, chunk_size=0, cp_isolation=EXCEL_ENCODINGS, preemptive_behaviour=False
    ).best()
    if found is None:
        raise InputError(f"It is neither text nor a workbook. {SAVE_AGAIN}")
    text = str(found)
    # pandas would end a field at a NUL, and so change a figure.
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"Line {line:,} has a NUL character: it is not text, or is UTF-16 with no byte-order "
            f"mark. {SAVE_AGAIN}"
        )
    # UTF-8's byte-order mark, as Windows-1252 reads it.
    if text.startswith("ï»¿"):
        raise InputError(f"It is marked as UTF-8, and part of it is not. {SAVE_AGAIN}")
    return found.encoding, text[:100_000]


def _text_page(data: bytes, hints: Hints) -> Page:
    lines = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
    limits.require(
        lines - HEADER_SEARCH_ROWS, limits.HISTORY_ROWS, "rows", "Split the history by series."
    )
    try:
        return _delimited(data, lines, hints)
    except (csv.Error, pd.errors.ParserError) as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise InputError(f"{cause}. Look there for a stray quote or separator.") from None


def _first_rows(text: str, separator: str) -> Rows:
    records = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    return list(islice(records, HEADER_SEARCH_ROWS))


def _delimited(data: bytes, lines: int, hints: Hints) -> Page:
    encoding, opening = _encoding_and_opening(data)
    heads = {mark: _first_rows(opening, mark) for mark in SEPARATORS if mark in opening}
    heads = heads or {",": _first_rows(opening, ",")}
    separator = next(iter(heads))
    if len(heads) > 1:
        separator = max(heads, key=lambda s: (_likeness(heads[s], hints), max(map(len, heads[s]))))
    head = heads[separator]
    if not any(head):
        return from_rows([])
    width = max(map(len, head))
    remedy = "Keep only the history's columns."
    if hints.horizon is None:
        plain = "If each is a series to forecast, say how many periods ahead: --horizon 12"
        limits.require(width, limits.COLUMNS, "columns", f"{remedy} {plain}")
    limits.require(width, limits.SERIES_COLUMNS, "columns", "Split the file by series.")
    limits.require(width * lines, 2 * limits.SHEET_CELLS, "cells", remedy)
    # Room for rows that are longer than the header, so that a refusal can name them.
    strays = range(width, width + STRAY_FIELDS)
    cells = pd.read_csv(
        io.BytesIO(data),
        sep=separator,
        header=None,
        names=range(strays.stop),
        encoding=encoding,
        dtype={p: "category" if p in strays else "object" for p in range(strays.stop)},
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    )
    cells.index += 1
    used = max((p + 1 for p in strays if any(cells[p].cat.categories)), default=width)
    return Page(cells.iloc[:, :used], head, separator=separator)
