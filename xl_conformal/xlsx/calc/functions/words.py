"""Text. Numbers are spelled with a decimal point and comma separators."""

import re
from decimal import ROUND_HALF_UP

from ...cell import Scalar
from ..grids import Grid, pass_on_errors
from ..values import (
    BAD_VALUE,
    LONGEST_TEXT,
    Failed,
    Rough,
    Unknown,
    as_shown,
    number,
    require,
    rough_text,
    text,
)
from .arithmetic import rounded
from .declaring import allow


def _countable(words: str) -> str:
    """Programs count an emoji as one character or as two."""
    require(words.isascii() or max(words) <= "\uffff")
    return words


@allow("&", "CONCATENATE")
def joined(*given: Scalar) -> str:
    pass_on_errors(given)
    parts = [rough_text(part) for part in given]
    return (Rough if Rough in map(type, parts) else str)("".join(parts))


@allow("TEXTJOIN", lifts=False)
def joined_with(separator: str, skip_empty: bool, *grids: Grid) -> str:
    arrays = (grid.values if skip_empty else grid.in_full() for grid in grids)
    items = [item for array in arrays for item in array.ravel().tolist()]
    pass_on_errors(items)
    parts = map(text, items)
    return separator.join(filter(None, parts) if skip_empty else parts)


@allow("CONCAT")
def all_joined(*grids: Grid) -> str:
    # LibreOffice goes down the columns, and Excel along the rows.
    require(all(1 in grid.shape for grid in grids))
    return joined_with("", True, *grids)


@allow("LEN")
def length(words: str) -> float:
    return len(_countable(words))


@allow("LEFT")
def left(words: str, count: int = 1) -> str:
    return middle(words, 1, count)


@allow("RIGHT")
def right(words: str, count: int = 1) -> str:
    return middle(words, max(len(words) - count, 0) + 1, count)


@allow("MID")
def middle(words: str, start: int, count: int) -> str:
    require(start >= 1 and count >= 0)
    return _countable(words)[start - 1 : start - 1 + count]


@allow("TRIM")
def trimmed(words: str) -> str:
    return re.sub(" +", " ", words.strip(" "))


def _recased(words: str, recased: str) -> str:
    """Some letters, such as ß and İ, become two in one program and stay in another."""
    require(len(words) == len(recased) and "Σ" not in words)
    return recased


@allow("LOWER")
def lower(words: str) -> str:
    return _recased(words, words.lower())


@allow("UPPER")
def upper(words: str) -> str:
    return _recased(words, words.upper())


@allow("EXACT")
def exact(a: str, b: str) -> bool:
    return a == b


@allow("FIND")
def find(sought: str, words: str, start: int = 1) -> float:
    require(sought and start >= 1)
    position = words.find(sought, start - 1)
    if position < 0:
        raise Failed(BAD_VALUE)
    return length(words[:position]) + 1


@allow("SEARCH")
def search(sought: str, words: str, start: int = 1) -> float:
    require(not re.search(r"[*?~]", sought))
    return find(lower(sought), lower(words), start)


@allow("SUBSTITUTE")
def substituted(words: str, old: str, new: str) -> str:
    return words.replace(old, new) if old else words


@allow("REPT")
def repeated(words: str, times: int) -> str:
    require(0 <= times * max(len(words), 1) <= LONGEST_TEXT)
    return words * times


@allow("VALUE")
def to_number(value: Scalar) -> float:
    require(type(value) is float or (isinstance(value, str) and re.fullmatch(r"-?[0-9]+", value)))
    return number(value)


@allow("FIXED")
def fixed(value: float, places: int = 2, no_commas: bool = False) -> str:
    figure = rounded(ROUND_HALF_UP, value, places)
    # LibreOffice rounds a half down here if it is a speck short of one, as 1.005 is.
    shown = as_shown(abs(value))
    require(shown.scaleb(places) % 1 != 0.5 or abs(value) >= shown)
    # Programs differ on the sign of a negative number that rounds to 0.
    require(figure or value >= 0)
    return f"{figure:{'' if no_commas else ','}.{max(places, 0)}f}"


@allow("TEXT")
def formatted(value: Scalar, code: str) -> str:
    parts = re.fullmatch(r"(#,##)?0(?:\.(0+))?(%?)", code)
    if not parts or not isinstance(value, float):
        raise Unknown
    commas, decimals, percent = parts.groups("")
    figure = value * (100 if percent else 1)
    # LibreOffice rounds a half down here if it is a speck short of one.
    require(abs(abs(figure) * 10 ** len(decimals) % 1 - 0.5) > 1e-6)
    return fixed(figure, len(decimals), not commas) + percent
