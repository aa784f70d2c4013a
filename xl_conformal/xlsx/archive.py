"""The zip file around a workbook, and the refusal of one that is too large or is none."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from ..checks import limits
from ..checks.errors import InputError
from .addresses import column_number

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
# A used range of more cells than this may be at most so many times the cells that are in use.
SMALL_RANGE, MOST_SPARSE = 3_000_000, 100
# The earliest that a zip file can hold, so that the same edit always gives the same bytes.
_NO_DATE = (1980, 1, 1, 0, 0, 0)

Date = tuple[int, int, int, int, int, int]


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


def zipped(parts: Mapping[str, Iterable[bytes]], dates: Mapping[str, Date]) -> bytes:
    """Each part comes in pieces."""
    # Reading a range loads this module too, in xlwings Lite, which has no isal.
    from isal import isal_zlib

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, pieces in parts.items():
            entry = zipfile.ZipInfo(path, dates.get(path, _NO_DATE))
            entry.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(entry, "w") as part:
                # Four times as quick as zlib. Should zipfile rename this, it will use its own.
                part._compressor = isal_zlib.compressobj(wbits=-zlib.MAX_WBITS)  # type: ignore[attr-defined]
                part.writelines(pieces)
    return buffer.getvalue()


def require_modest_sheets(archive: zipfile.ZipFile) -> None:
    for name in archive.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            require_modest_sheet(archive.read(name))


def require_modest_sheet(xml: bytes) -> None:
    """A reader fills the whole rectangle, so one far-off cell costs as much as a full sheet."""
    last_value = max(xml.rfind(b"</v>"), xml.rfind(b"</is>"))
    last_row = re.search(rb'\br="(\d+)"', xml[xml.rfind(b"<row ", 0, last_value) :][:300])
    rows = int(last_row[1]) if last_row else 0
    allowed = min(limits.SHEET_CELLS, max(SMALL_RANGE, MOST_SPARSE * xml.count(b"</c>")))
    # Looking only for columns far enough to the right to matter keeps this quick.
    fewest = 3 if rows * column_number("ZZ") <= allowed else 2 if rows * 26 <= allowed else 1
    far = set(re.findall(rb' r="([A-Z]{%d,3})\d[^>/]*>' % fewest, xml))
    width = max((column_number(column.decode()) for column in far), default=0)
    require_modest_range(rows * width, allowed)


def require_modest_range(cells: int, allowed: int = limits.SHEET_CELLS) -> None:
    remedy = "Delete stray cells far below or beside the data."
    limits.require(cells, allowed, "cells in a sheet's used range", remedy)
