"""Translations are kept from one run to the next, with Python's own bytecode for this module.

They hold nothing from a workbook. Without them a run is slower, and its results are the same.
"""

import hashlib
import importlib.util
import pickle
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from ...checks.errors import InputError
from ...saving import write_atomically
from .. import addresses
from ..calc import syntax
from . import criteria, functions, translation
from .translation import Program, translated

FILE = Path(importlib.util.cache_from_source(__file__)).with_suffix(".formulas")
# Read as it is loaded, since an upgrade may replace these files under a program that is running.
TRANSLATOR = b"".join(
    Path(str(module.__file__)).read_bytes()
    for module in (addresses, syntax, criteria, functions, translation)
)

# A standardised formula, and whether it is an array formula.
Key = tuple[str, bool]


def programs(formulas: Sequence[Key]) -> list[Program]:
    known = _known()
    if missing := set(formulas) - known.keys():
        known.update({formula: translated(*formula) for formula in missing})
        content = pickle.dumps(dict(known))
        with suppress(OSError, InputError):
            FILE.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(FILE, _seal(content) + b"\n" + content)
    return [known[formula] for formula in formulas]


@cache
def _known() -> dict[Key, Program]:
    with suppress(OSError):
        seal, _, content = FILE.read_bytes().partition(b"\n")
        if seal == _seal(content):
            return pickle.loads(content)
    return {}


def _seal(content: bytes) -> bytes:
    """It no longer matches once the content is damaged, or Python or the translator has changed."""
    return hashlib.sha256(importlib.util.MAGIC_NUMBER + TRANSLATOR + content).hexdigest().encode()
