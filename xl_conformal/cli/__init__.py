"""The command line. Nothing heavy loads until a command runs."""

import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from ..checks.errors import InputError
from .arguments import parser


def run() -> NoReturn:
    """The program. It ends soon, so it collects no cycles, not even on its way out."""
    gc.disable()
    status = main()
    gc.freeze()
    sys.exit(status)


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
