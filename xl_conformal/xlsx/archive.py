"""Opening a file, and refusing one that is too large or is not a workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..checks import limits
from ..checks.errors import InputError
from .addresses import column_number

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
TWO_LETTER_COLUMNS = 702


def read_file(path: Path) -> bytes:
    try:
        limits.require(
            path.stat().st_size, limits.FILE_BYTES, "bytes", "Split it into smaller files."
        )
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"It cannot be read ({error.strerror}). Check the path.") from None


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", COMPOUND_FILE))


@contextmanager
def open_archive(data: bytes) -> Iterator[zipfile.ZipFile]:
    if data.startswith(COMPOUND_FILE):
        raise InputError(
            "It is protected by a password, or in the old .xls format. "
            "Save it as .xlsx without a password."
        )
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
            limits.require(unpacked, limits.FILE_BYTES, "bytes unpacked", "Split the workbook.")
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise InputError(f"It is damaged or not a workbook ({error}). Restore a copy.") from None


def require_modest_sheets(archive: zipfile.ZipFile) -> None:
    for name in archive.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            require_modest_sheet(archive.read(name))


def require_modest_sheet(xml: bytes) -> None:
    """A reader fills the whole rectangle, so one far-off cell costs as much as a full sheet."""
    last_value = max(xml.rfind(b"</v>"), xml.rfind(b"</is>"))
    last_row = re.search(rb'\br="(\d+)"', xml[xml.rfind(b"<row ", 0, last_value) :][:300])
    rows = int(last_row[1]) if last_row else 0
    # Looking only for columns far enough to the right to matter keeps this quick.
    letters = b"{3}" if rows * TWO_LETTER_COLUMNS <= limits.SHEET_CELLS else b"{2,3}"
    far = set(re.findall(rb' r="([A-Z]' + letters + rb")\d[^>/]*>", xml))
    width = max((column_number(column.decode()) for column in far), default=0)
    remedy = "Delete stray cells far below or beside the data."
    limits.require(rows * width, limits.SHEET_CELLS, "cells in a sheet's used range", remedy)
