"""formulon as a second judge of formulas: it has LAMBDA, and models Excel in other languages."""

import io
import re

import formulon
import libreoffice
from books import parts, repack

INDEX = "xl/workbook.xml"
GERMAN = "win-365-de_DE"


def _plain(value):
    if value.kind is formulon.ValueKind.ERROR:
        return formulon.error_display_name(value.error_code)
    return value.to_python()


def _with_optional_parameters_respelled(file):
    """Excel stores a LAMBDA's optional parameter as _xlop.x, and formulon wants [_xlpm.x]."""
    contents = parts(file)
    contents[INDEX] = re.sub(rb"_xlop\.(\w+)", rb"[_xlpm.\1]", contents[INDEX])
    return repack(io.BytesIO(), contents).getvalue()


def recalculated(data, profile=None):
    """A workbook's values, worked out from scratch, keyed as `libreoffice.saved_values` keys them.

    `data` is the file's bytes. With no `profile`, Excel is American and on Windows.
    """
    stripped = libreoffice.strip_results(io.BytesIO(data), io.BytesIO())
    with formulon.Workbook.load(_with_optional_parameters_respelled(stripped)) as book:
        if profile:
            book.set_excel_profile_id(profile)
        book.recalc()
        values = {
            (name, cell.row + 1, cell.col + 1): _plain(cell.value)
            for sheet, name in enumerate(map(book.sheet_name, range(book.sheet_count())))
            for cell in book.iter_cells(sheet)
        }
    return {at: value for at, value in values.items() if value not in (None, "")}


def disagreements(path, profile=None):
    """Each cell whose saved value is not formulon's, as `(cell, saved, formulon's)`."""
    saved, worked = libreoffice.saved_values(path), recalculated(path.read_bytes(), profile)
    return [
        (at, saved.get(at), worked.get(at))
        for at in sorted(saved.keys() | worked.keys())
        if not libreoffice.agree(saved.get(at), worked.get(at))
    ]
