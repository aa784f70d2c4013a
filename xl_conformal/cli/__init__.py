"""The command line. Nothing heavy loads until a command runs."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from ..checks.errors import InputError
from .arguments import parser


def run() -> NoReturn:
    """The program. It ends soon, so it collects no cycles, and frees nothing on its way out."""
    gc.disable()
    # numpy would start a thread for each core. Our matrices are too small to gain from them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # pandas would load pyarrow, if it is installed. No command gains back the time that takes.
    sys.modules.setdefault("pyarrow", None)  # type: ignore[arg-type]
    finished: list[int] = []
    # The first to be registered runs last, after the libraries have tidied up.
    atexit.register(_leave, finished)
    finished.append(main())
    sys.exit(finished[0])


def _leave(finished: list[int]) -> None:
    """With the command's status, if it got so far. Python is left to report any other ending."""
    with suppress(OSError):
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        if finished:
            os._exit(finished[0])


def main(argv: Sequence[str] | None = None) -> int:
    args = parser().parse_args(argv)
    from . import commands

    for stream in (sys.stdout, sys.stderr):
        # A Windows pipe would otherwise fail on the first name outside its code page.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8")
    try:
        return int(getattr(commands, args.command)(args))
    except InputError as error:
        print(f"xl-conformal: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
