"""Bring one workbook up to date without Excel, touching nothing that need not change."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..archive import read_file, write_atomically
from ..errors import InputError
from ..history import entries, files, table
from ..history.entries import Entries
from . import recalc, split_rows
from .addresses import Place
from .pacing import update as pacing
from .patch import CellError, Package
from .recalc import Known
from .style import FORMAT_NAME, FORMAT_VERSION

LISTED_CELLS = 8


@dataclass
class Refreshed:
    """What a refresh did or, with `check`, would do."""

    changed: bool = False
    rows_added: int = 0
    actuals_filled: int = 0
    results_updated: int = 0
    notes: list[str] = field(default_factory=list)


def template_of(book: Package) -> str | None:
    stamp = book.names().get(FORMAT_NAME)
    if stamp is None:
        return None
    template, _, version = stamp.strip('"').partition(" ")
    if not version.isdigit() or int(version) > FORMAT_VERSION:
        raise InputError(
            f"Its format ({stamp}) is newer than this xl_conformal knows. Upgrade xl_conformal."
        )
    return template


def _listed(places: list[Place]) -> str:
    cells = ", ".join(f"{p.sheet}!{p.column}{p.row}" for p in places[:LISTED_CELLS])
    return cells + (f" and {len(places) - LISTED_CELLS} more" if len(places) > LISTED_CELLS else "")


def bring_up_to_date(book: Package, new: Entries | None = None) -> Refreshed:
    before, done, known = book.copy(), Refreshed(), Known()
    template = template_of(book)
    if template is None and not recalc.calls_our_functions(book):
        return Refreshed(notes=["It is not one of our workbooks and calls none of our functions."])
    if template == "pacing":
        update = pacing.update(book, new)
        done = Refreshed(update.changed, update.added, update.filled, 0, update.notes)
        known = update.known
    elif new is not None:
        done.notes.append("It is not a pacing workbook, so nothing was appended.")
    if template == "split":
        done.rows_added = split_rows.gather_rows(book)
        done.changed = bool(done.rows_added)
    saved = recalc.save_results(book, before, known, done.changed)
    done.results_updated = saved.updated
    done.changed |= bool(saved.updated or saved.cleared)
    if saved.cleared:
        done.notes.append(
            f"Only Excel can work out {_listed(saved.cleared)}: the old results were cleared."
        )
    if saved.unchecked:
        done.notes.append(f"Only Excel can work out {_listed(saved.unchecked)}: left as they were.")
    # Not for a user's own workbook: where the add-in is missing, its results would turn to #NAME?.
    if template or saved.cleared:
        book.recalculate_on_open()
    return done


def with_missing_results(data: bytes) -> bytes:
    """For reading only. A formula with no saved result would otherwise pass for a blank."""
    book = Package(data)
    if not recalc.has_unsaved(book):
        return data
    known = Known()
    # A damaged template must still be readable, since that is how it gets rebuilt.
    with suppress(InputError):
        if template_of(book) == "pacing":
            history = pacing.history_table(book)
            known = pacing.settled(history, history.last_filled(["as_of"]))
    for place in recalc.fill_unsaved(book, known):
        book[place.sheet].write(place.column, place.row, CellError("#NAME?"))
    return book.to_bytes(compress=False)


def _require_closed(path: Path) -> None:
    """Excel and LibreOffice each keep a lock file beside a workbook that is open."""
    for name in (f"~${path.name}", f"~${path.name[2:]}", f".~lock.{path.name}#"):
        if path.with_name(name).exists():
            raise InputError(
                "It is open in Excel or LibreOffice. Close it or, if it is not open, delete "
                f"{name}."
            )


def new_rows(source: Any, hints: table.Hints) -> Entries:
    if isinstance(source, Entries):
        return source
    if isinstance(source, str | os.PathLike):
        return files.read(Path(source), hints, partial=True)
    return entries.parse(table.from_memory(source, hints), hints, partial=True)


def refresh(
    path: "str | os.PathLike[str]",
    append: Any = None,
    check: bool = False,
    columns: Mapping[str, str] | None = None,
) -> Refreshed:
    """Bring a workbook's formulas and saved results up to date, in place and atomically.

    `append` is a file or DataFrame of new forecasts and arrived actuals. With `check`, nothing is
    written. A workbook that cannot be refreshed raises InputError and is left as it was.
    """
    path = Path(path)
    new = None if append is None else new_rows(append, table.Hints(columns or {}))
    with files.naming(path):
        data = read_file(path)
        if not check:
            _require_closed(path)
        book = Package(data)
        done = bring_up_to_date(book, new)
        if done.changed and not check:
            fresh = book.to_bytes()
            _require_closed(path)
            if read_file(path) != data:
                raise InputError("Someone saved it during the refresh. Run the refresh again.")
            write_atomically(path, fresh)
    return done
