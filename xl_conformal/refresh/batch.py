"""Refresh many workbooks at once. One that fails is named, and the rest go on."""

import gc
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, Executor, as_completed
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

from ..checks.errors import InputError
from ..history.entries import Entries
from . import old_copies, routing
from .workbook import Refreshed, refresh_one

Answer = TypeVar("Answer")
# A workbook's result, or else why it was skipped.
Outcome = Refreshed | str
# Starting workers costs about as much as refreshing two or three workbooks.
FEWEST_FOR_WORKERS = 4


def workbooks_in(paths: list[Path]) -> list[Path]:
    """The files named, and those in the folders named, each once. Subfolders are left alone.

    So is the copy that an upgrade kept, even if the shell has put it among the files named.
    """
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
    current = [book for book in found.values() if not old_copies.is_one(book)]
    if not current and list(found.values()) != paths[:1]:
        raise InputError("Found only copies that an upgrade kept. To refresh one, name it alone.")
    return current or paths[:1]


def _attempt(job: Callable[[], Answer]) -> Answer | str:
    try:
        return job()
    except InputError as error:
        return str(error)
    except Exception as error:  # A workbook that is damaged in a new way must not stop the rest.
        return f"It could not be refreshed, and may be damaged ({type(error).__name__}: {error})."


@contextmanager
def _workers(books: int) -> Iterator[Executor | None]:
    count = min(books, os.cpu_count() or 1)
    if count == 1 or books < FEWEST_FOR_WORKERS:
        yield None
        return
    from . import workers

    pool = workers.started(count)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _as_they_finish(
    jobs: Mapping[Path, Callable[[], Answer]], pool: Executor | None
) -> Iterator[tuple[Path, Answer | str]]:
    if pool is None:
        for number, (path, job) in enumerate(jobs.items()):
            if number:
                # The command leaves the collector off, and the last workbook is still held.
                gc.collect()
            yield path, _attempt(job)
        return
    waiting = set(jobs)
    try:
        started = {pool.submit(_attempt, job): path for path, job in jobs.items()}
        for future in as_completed(started):
            yield started[future], future.result()
            waiting.remove(started[future])
    except BrokenExecutor:
        yield from ((path, "A worker was stopped. Run the refresh again.") for path in waiting)


def _run(
    jobs: Mapping[Path, Callable[[], Answer]], pool: Executor | None, doing: str
) -> dict[Path, Answer | str]:
    finishing: Iterable[tuple[Path, Answer | str]] = _as_they_finish(jobs, pool)
    if len(jobs) > 1 and sys.stderr.isatty():
        from tqdm import tqdm

        finishing = tqdm(finishing, doing, len(jobs), unit="book")
    answers = dict(finishing)
    return {path: answers[path] for path in jobs}


def refresh_all(
    paths: list[Path], new: Entries | None, alone: bool, check: bool, replace: bool
) -> tuple[dict[Path, Outcome], list[str]]:
    """Each workbook's outcome, and the rows that went into none.

    A workbook that was named `alone` takes every row.
    """
    with _workers(len(paths)) as pool:
        skipped: dict[Path, str] = {}
        rows, unplaced = dict.fromkeys(paths, new), []
        if new is not None and not alone:
            wanted = routing.wanted_series(new)
            found = _run({p: partial(routing.holdings, p, wanted) for p in paths}, pool, "Reading")
            skipped = {path: why for path, why in found.items() if isinstance(why, str)}
            held = {path: series for path, series in found.items() if not isinstance(series, str)}
            routes = routing.routes(new, held)
            rows, unplaced = {path: routes.rows.get(path) for path in held}, routes.unplaced
        jobs = {path: partial(refresh_one, path, rows[path], check, replace) for path in rows}
        outcomes = _run(jobs, pool, "Refreshing") | skipped
    return {path: outcomes[path] for path in paths}, unplaced
