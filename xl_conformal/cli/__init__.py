"""The command line. Nothing heavy loads until a command runs."""

import os
import sys
from collections.abc import Sequence

from ..checks.errors import InputError
from .arguments import parser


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
