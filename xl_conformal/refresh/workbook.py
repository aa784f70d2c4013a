"""Bring one workbook up to date without Excel, touching nothing that need not change."""

import os
from collections.abc import Collection, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from .. import collector, saving
from ..api.types import Source
from ..checks.errors import InputError, naming
from ..history.entries import Entries
from ..history.table import Hints
from ..templates.pacing import remembered
from ..templates.upkeep import make_whole
from ..xlsx.addresses import Place, column_number
from ..xlsx.archive import read_file
from ..xlsx.package import Package
from . import arriving, old_copies
from .append import Append
from .migrations import migrate, old_format

# Past this many, neighbours in a column are named as a range.
NAMED_SINGLY = 50
UNCHECKED_NAMED = 20


@dataclass
class Refreshed:
    """What a refresh did or, with `check`, would do."""

    changed: bool = False
    rows_added: int = 0
    actuals_filled: int = 0
    results_updated: int = 0
    notes: list[str] = field(default_factory=list)
    # Each restated figure, with its old and new value.
    replaced: list[str] = field(default_factory=list)
    # Formulas that only Excel can work out: those whose results were removed, and the others.
    cleared: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    new_editions: list[str] = field(default_factory=list)
    # How the appended rows were understood.
    reading: list[str] = field(default_factory=list)


def _in_order(places: Collection[Place]) -> list[Place]:
    return sorted(places, key=lambda place: (place.sheet, column_number(place.column), place.row))


def _named(places: Collection[Place]) -> list[str]:
    ordered = _in_order(places)
    if len(ordered) <= NAMED_SINGLY:
        return list(map(str, ordered))
    runs = groupby(enumerate(ordered), lambda at: (*at[1][:2], at[1].row - at[0]))
    ends = [[place for _, place in run] for _, run in runs]
    return [f"{run[0]}" + (f":{run[-1].column}{run[-1].row}" if run[1:] else "") for run in ends]


def _bring_up_to_date(book: Package, append: Append | None, check: bool) -> Refreshed:
    upgraded = migrate(book)
    if check and upgraded:
        upgraded = ["It is of an older format, and a refresh would upgrade it."]
    if append is None and remembered.NAME in book.names():
        append = Append(None, restate=False)
    upkeep = make_whole(book, append)
    upkeep.notes += upgraded
    saved = upkeep.saved
    done = Refreshed(book.edited, upkeep.rows_gathered, 0, len(saved.updated), upkeep.notes)
    if append:
        done.rows_added, done.actuals_filled = append.added, append.actuals_filled
        done.new_editions = append.new_editions
        done.replaced, done.notes = append.replaced, done.notes + append.notes
    done.cleared = list(map(str, _in_order(saved.cleared)))
    done.unchecked = list(map(str, _in_order(saved.unchecked)))
    if saved.cleared:
        cells = ", ".join(_named(saved.cleared))
        fate = "would be cleared" if check else "were cleared"
        done.notes.append(f"Only Excel can work out {cells}: the old results {fate}.")
    empty = {place for place in saved.unchecked if book.value(place) is None}
    if empty:
        done.notes.append(f"Only Excel can work out {', '.join(_named(empty))}: left empty.")
    if kept := _named(saved.unchecked - empty):
        cells = ", ".join(kept[:UNCHECKED_NAMED]) + " and others" * (len(kept) > UNCHECKED_NAMED)
        done.notes.append(f"Only Excel can check {cells}: left as they were.")
    return done


def _require_closed(path: Path) -> None:
    """Excel and LibreOffice each keep a lock file beside a workbook that is open."""
    for way in {path, path.resolve()}:
        for name in (f"~${way.name}", f"~${way.name[2:]}", f".~lock.{way.name}#"):
            if way.with_name(name).exists():
                raise InputError(
                    "It is open in Excel or LibreOffice. Close it or, if it is not open, delete "
                    f"{way.with_name(name)}."
                )


def _save(path: Path, book: Package, loaded: bytes, upgraded_from: int | None) -> list[str]:
    """Returns notes for the user."""
    data = book.to_bytes()
    # The lock holds off other refreshes, but not Excel or a script.
    _require_closed(path)
    if read_file(path) != loaded:
        raise InputError("Someone saved it during the refresh. Run the refresh again.")
    if upgraded_from is None:
        saving.write_atomically(path, data)
        return []
    copy = saving.write_beside(path, old_copies.names(path, upgraded_from), loaded)
    try:
        saving.write_atomically(path, data)
    except InputError:
        copy.unlink()
        raise
    return [f'The old file is kept as "{copy.name}".']


@collector.paused()
def refresh_one(path: Path, new: Entries | None, check: bool, replace: bool) -> Refreshed:
    writable = path.is_file() and not saving.is_read_only(path)
    with saving.locked(path) if writable and not check else nullcontext():
        data = read_file(path)
        if not check:
            _require_closed(path)
        book = Package(data)
        upgraded_from = old_format(book)
        done = _bring_up_to_date(book, None if new is None else Append(new, replace), check)
        if done.changed and not check:
            if not writable:
                raise InputError("It is read-only, and out of date. Make it writable.")
            if path.stat().st_nlink > 1:
                done.notes.append("Its other hard links keep the old content.")
            done.notes += _save(path, book, data, upgraded_from)
    return done


def refresh(
    path: "str | os.PathLike[str]",
    append: Source | None = None,
    check: bool = False,
    columns: Mapping[str, str] | None = None,
    replace: bool = False,
    editions: Source | None = None,
    year_end: int | None = None,
    horizon: int | None = None,
) -> Refreshed:
    """Bring a workbook's formulas and saved results up to date, in place and atomically.

    path: The workbook. One that cannot be refreshed raises InputError and is left as it was.
    append: A file or frame of new forecasts and arrived actuals.
    check: Write nothing, and say what would change.
    replace: Let `append` restate old figures.
    columns, editions, year_end, horizon: How to read `append`, as in `read_history`. A workbook
        made from a plain series remembers its own.

    Returns a `Refreshed`, which says what changed.
    """
    if append is None and (replace or editions is not None):
        raise InputError("replace and editions apply to the rows appended, so they need append.")
    hints = Hints(columns or {}, editions=editions, year_end=year_end, horizon=horizon)
    new = None if append is None else arriving.read(append, hints, Path(path))
    with naming(path):
        done = refresh_one(Path(path), new, check, replace)
    done.reading = new.notes if new else []
    return done
