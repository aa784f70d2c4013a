"""Read the rows to append, as the workbook's own were read if it remembers how."""

from dataclasses import replace
from pathlib import Path

from .. import reading
from ..checks.errors import InputError
from ..history.entries import Entries
from ..history.table import Hints
from ..templates.pacing import remembered
from ..xlsx.archive import read_file


def read(source: object, hints: Hints, book: Path) -> Entries:
    """Among several workbooks, `book` is the first. The rows may be for others, unlike it."""
    try:
        ways = remembered.recalled(read_file(book), hints)
    except InputError:
        # The refresh itself will say what is wrong with it.
        ways = []
    refusals = []
    for way in [*ways, hints]:
        try:
            return replace(reading.read(source, way, partial=True), horizon=hints.horizon)
        except InputError as refusal:
            refusals.append(refusal)
    raise refusals[0]
