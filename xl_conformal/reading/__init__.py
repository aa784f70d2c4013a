"""A file, range or frame in, a history out, with a note of how it was understood."""

import os
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from .. import progress
from ..checks.errors import InputError, naming
from ..history import entries
from ..history.entries import Entries
from ..history.table import Hints
from . import editions, files, layouts, locating, page, telling
from .request import Request
from .series_names import tell_apart


def read(source: object, hints: Hints, partial: bool = False) -> Entries:
    """`partial` is for rows that will join a history, which may bring actuals and nothing else."""
    progress.now("Reading")
    request = opened(source, hints, partial)
    with about(source):
        found = entries_of(request)
        if found.rows.empty and isinstance(source, str | os.PathLike):
            raise InputError(telling.NO_ROWS)
        return found


def about(source: object) -> AbstractContextManager[None]:
    """Say which file a refusal is about, if it is a file."""
    return naming(source) if isinstance(source, str | os.PathLike) else nullcontext()


def opened(source: object, hints: Hints, partial: bool = False) -> Request:
    listed = None
    if hints.editions is not None:
        with naming(
            hints.editions if isinstance(hints.editions, str | os.PathLike) else "editions"
        ):
            own = Hints(dates=hints.dates, decimal=hints.decimal)
            listed = editions.from_table(locating.table_of(_page(hints.editions, own), {}), own)
    with about(source):
        return Request(_page(source, hints), hints, partial, listed)


def _page(source: object, hints: Hints) -> page.Page:
    if isinstance(source, str | os.PathLike):
        return files.page_of(Path(source), hints)
    return page.from_memory(source, hints.columns)


def entries_of(request: Request) -> Entries:
    layout = layouts.chosen(request)
    found = layout.read(request)
    table = request.table
    if table.series_parts and "series" not in request.hints.columns:
        found.inferred_series = found.origin.headings["series"]
    if request.editions and not found.recounted:
        request.editions.apply(found)
    entries.complete(found, request.partial)
    if layout is layouts.dated:
        tell_apart(found, table, request.hints)
    if request.partial:
        entries.prepare_to_join(found, table)
        if "series" in request.hints.columns:
            found.unused_labels = {}
    found.notes.insert(0, telling.understood(layout.NAME, table))
    return found
