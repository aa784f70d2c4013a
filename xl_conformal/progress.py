"""Say what a long command is doing. Anything may name its step; only the command line shows it."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# In seconds: how long a command may stay silent, and how often the line is redrawn after that.
PATIENCE, TICK = 2.0, 0.5
WIDTH = 60
_step = ["Starting"]


def now(step: str) -> None:
    _step[0] = step


def _show_until(finished: threading.Event) -> None:
    started = time.monotonic()
    if finished.wait(PATIENCE):
        return
    while not finished.is_set():
        line = f"{_step[0]}... {time.monotonic() - started:.0f} s"
        print(f"\r{line:{WIDTH}}", end="", file=sys.stderr, flush=True)
        finished.wait(TICK)
    print(f"\r{'':{WIDTH}}\r", end="", file=sys.stderr, flush=True)


@contextmanager
def shown(wanted: bool = True) -> Iterator[None]:
    """On a terminal only, so that a log or a pipe gets nothing but the result."""
    if not (wanted and sys.stderr.isatty()):
        yield
        return
    finished = threading.Event()
    watcher = threading.Thread(target=_show_until, args=(finished,), daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
