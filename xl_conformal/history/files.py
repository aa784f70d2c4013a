"""The one reader behind every command: a CSV, TSV or workbook in, entries out."""

import csv
import io
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from ..checks import limits
from ..checks.errors import InputError, naming
from ..xlsx.archive import is_workbook, open_archive, read_file, require_modest_sheets
from . import columns, entries, table, wide
from .entries import Entries
from .table import HEADER_SEARCH_ROWS, Hints, Table

SEPARATORS = ",;\t|"
EXCEL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
STRAY_FIELDS = 8
# A header with this many of our columns is surely a history's.
CLEAR_LIKENESS = 4


def read(path: Path, hints: Hints, partial: bool = False) -> Entries:
    with naming(path):
        found = entries.parse(read_table(path, hints), hints, partial)
        if found.rows.empty:
            raise InputError("It has a header and no rows. Add one row for each forecast.")
        return found


def read_table(path: Path, hints: Hints) -> Table:
    data = read_file(path)
    if not is_workbook(data):
        return _text_table(data, hints)
    with open_archive(data) as archive:
        require_modest_sheets(archive)
    return _workbook_table(data, hints)


def _grid_table(rows: list[list[Any]], hints: Hints) -> Table:
    corner = None if hints.columns else wide.corner(rows)
    return wide.to_table(rows, *corner) if corner else table.from_rows(rows, hints)


def _likeness(rows: list[list[Any]], hints: Hints) -> int:
    return max(table.header_row(rows, hints)[0], CLEAR_LIKENESS if wide.corner(rows) else 0)


def _sheet_rows(data: bytes, hidden_too: bool) -> dict[str, list[list[Any]]]:
    """Saved values from A1 on, with None for a blank and an error as its text."""
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = (s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet)
        names = [
            s.name for s in sheets if hidden_too or s.visible == calamine.SheetVisibleEnum.Visible
        ]
        grids = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                False, preserve_errors=True, empty_as_none=True
            )
            for name in names
        }
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"It is damaged ({error}). Open it in Excel and save a copy.") from None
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


def _workbook_table(data: bytes, hints: Hints) -> Table:
    """A formula with no saved result would pass for a blank, so those used are worked out."""
    from ..xlsx.unsaved import Unsaved

    sheets, unsaved = _sheet_rows(data, hints.sheet is not None), Unsaved(data)
    if max((_likeness(rows, hints) for rows in sheets.values()), default=0) < CLEAR_LIKENESS:
        for name, rows in sheets.items():
            unsaved.fill(name, rows)
    name = _history_sheet(sheets, hints)
    rows, used = sheets[name], None
    if rows and not wide.corner(rows):
        top = table.header_row(rows, hints)[1]
        unsaved.fill(name, rows, row=top)
        used = set(columns.locate(rows[top], hints.columns).values())
    unsaved.fill(name, rows, columns=used)
    return _grid_table(rows, hints)


def _history_sheet(sheets: dict[str, list[list[Any]]], hints: Hints) -> str:
    if hints.sheet is not None:
        for name in sheets:
            if name.lower() == hints.sheet.lower():
                return name
        raise InputError(f'No sheet is named "{hints.sheet}". Found: {", ".join(sheets)}.')
    likeness = {name: _likeness(rows, hints) for name, rows in sheets.items()}
    if not likeness:
        raise InputError("It has no visible worksheet. Name a hidden one with --sheet.")
    best = max(likeness.values())
    rivals = [name for name, like in likeness.items() if like == best]
    if best >= CLEAR_LIKENESS and len(rivals) > 1:
        raise InputError(
            f"The sheets {', '.join(rivals)} each look like a history. Name one with --sheet."
        )
    return max(rivals, key=lambda name: len(sheets[name]))


def _text_table(data: bytes, hints: Hints) -> Table:
    from charset_normalizer import from_bytes

    limits.require(
        data.count(b"\n") - HEADER_SEARCH_ROWS,
        limits.HISTORY_ROWS,
        "rows",
        "Split the history by series.",
    )
    decoded = from_bytes(data, cp_isolation=EXCEL_ENCODINGS, threshold=1.0).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError('It is neither text nor a workbook. Save it as "CSV UTF-8" or as .xlsx.')
    try:
        return _delimited(text, hints)
    except (csv.Error, pd.errors.ParserError) as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise InputError(f"{cause}. Look there for a stray quote or separator.") from None


def _delimited(text: str, hints: Hints) -> Table:
    def records(separator: str, source: str) -> Iterator[list[str]]:
        return csv.reader(
            io.StringIO(source, newline=""), delimiter=separator, skipinitialspace=True
        )

    heads = {s: list(islice(records(s, text[:100_000]), HEADER_SEARCH_ROWS)) for s in SEPARATORS}
    separator = max(
        heads, key=lambda s: (_likeness(heads[s], hints), max(map(len, heads[s]), default=0))
    )
    head = heads[separator]
    if not any(head):
        return table.from_rows([], hints)
    width = max(map(len, head))
    limits.require(width, limits.COLUMNS, "columns", "Keep only the history's columns.")
    limits.require(
        width * text.count("\n"),
        2 * limits.SHEET_CELLS,
        "cells",
        "Keep only the history's columns.",
    )
    grid = pd.read_csv(
        io.BytesIO(text.encode()),
        sep=separator,
        header=None,
        names=range(width + STRAY_FIELDS),
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
    )
    grid.index += 1
    if wide.corner(head) and not hints.columns:
        found = _grid_table(grid.to_numpy().tolist(), hints)
    else:
        top = table.header_row(head, hints)[1]
        body = grid.iloc[top + 1 :]
        found = table.from_frame(body, head[top], hints)
        stray = (body.iloc[:, len(head[top]) :].to_numpy() != "").any(axis=1)
        if stray.any():
            raise InputError(
                f"row {body.index[stray][0]} has more fields than the header's {len(head[top])}. "
                f"Put quotes round any value that contains {separator!r}."
            )
    found.usual_decimal = "." if separator == "," else None
    return found
