"""Refresh many workbooks at once. One that fails is named, and the rest go on."""

import os
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import get_context
from pathlib import Path

from tqdm import tqdm

from ..errors import InputError
from ..history.entries import Entries
from .refresh import Refreshed, refresh

Outcome = Refreshed | str


def workbooks_in(paths: Iterable[Path]) -> list[Path]:
    """The files named, and those in the folders named, each once. Subfolders are left alone."""
    found: dict[Path, Path] = {}
    for path in paths:
        # The Windows shell leaves wildcards for the program.
        pattern = "*" if path.is_dir() else path.name if "*" in path.name else None
        books = [path]
        if pattern:
            listed = (path if path.is_dir() else path.parent).glob(pattern)
            books = sorted(
                p
                for p in listed
                if p.suffix.lower() in (".xlsx", ".xlsm") and not p.name.startswith(("~$", "."))
            )
        if not books:
            raise InputError(f"{path}: there is no .xlsx or .xlsm workbook there. Check the path.")
        found |= {book.resolve(): book for book in books}
    return list(found.values())


def _attempt(path: Path, new: Entries | None, check: bool) -> Outcome:
    try:
        return refresh(path, new, check)
    except InputError as error:
        return str(error).removeprefix(f"{path}: ")
    except Exception as error:  # A workbook that is damaged in a new way must not stop the rest.
        return f"It could not be refreshed, and may be damaged ({type(error).__name__}: {error})."


def _as_they_finish(
    paths: list[Path], new: Entries | None, check: bool
) -> Iterator[tuple[Path, Outcome]]:
    workers = min(len(paths), os.cpu_count() or 1)
    # Starting workers costs about as much as refreshing two or three workbooks.
    if workers == 1 or len(paths) < 4:
        yield from ((path, _attempt(path, new, check)) for path in paths)
        return
    pool = ProcessPoolExecutor(workers, get_context("spawn"))
    try:
        jobs = {pool.submit(_attempt, path, new, check): path for path in paths}
        for job in as_completed(jobs):
            try:
                yield jobs[job], job.result()
            except BrokenProcessPool:
                yield jobs[job], "The process refreshing it was stopped. Run the refresh again."
    finally:
        pool.shutdown(cancel_futures=True)


def refresh_all(paths: list[Path], new: Entries | None, check: bool) -> dict[Path, Outcome]:
    """Each workbook's result, or else why it was skipped."""
    quiet = len(paths) == 1 or not sys.stderr.isatty()
    outcomes = dict(
        tqdm(_as_they_finish(paths, new, check), total=len(paths), unit="book", disable=quiet)
    )
    return {path: outcomes[path] for path in paths}
