"""Single values: how they convert and compare, and when that is in doubt."""

import math
import re
from decimal import Decimal
from functools import lru_cache

from ..cell import CellError, Scalar

NOT_FOUND, BAD_VALUE, DIVIDED_BY_0 = map(CellError, ("#N/A", "#VALUE!", "#DIV/0!"))
# Relative gaps. Excel and LibreOffice both take numbers within the first for equal, if they agree
# to 15 digits, and neither does past the second.
SURELY_EQUAL, SURELY_APART = 3e-15, 2e-14
LONGEST_TEXT = 32_767
_NUMBER_WORDS = re.compile(
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*|(?<![a-z])(?:[ap]m?|[et])(?![a-z])"
)


class Unknown(Exception):
    """The answer is not beyond doubt."""


class Failed(Exception):
    """The answer is one of Excel's errors."""

    def __init__(self, error: CellError) -> None:
        self.error = error


class Residue(float):
    """A difference such as 1.1-1-0.1: 0 in LibreOffice, and in Excel either 0 or a speck."""


class Rough(str):
    """Text that holds a long number, whose last digit depends on how that was worked out.

    It will do as a criterion, such as ">"&AVERAGE(A:A), and for nothing else.
    """


def require(certain: object) -> None:
    if not certain:
        raise Unknown


def unless_error(value: Scalar) -> Scalar:
    require(not isinstance(value, Rough))
    if isinstance(value, CellError):
        raise Failed(value)
    return value


@lru_cache(maxsize=4096)
def could_convert(text: str) -> bool:
    """Whether a spreadsheet might read this text as a number, date, truth value or error."""
    text = text.strip().lower()
    if not any(map(str.isdigit, text)):
        return text in ("true", "false") or text.startswith("#")
    return not any(map(str.isalpha, _NUMBER_WORDS.sub("", text)))


def number(value: Scalar) -> float:
    if isinstance(value, float):
        return value
    if not isinstance(value, str):
        return float(value or 0)
    unless_error(value)
    # Any separator would depend on the locale.
    if re.fullmatch(r"-?[0-9]{1,15}", value):
        return float(value)
    require(not could_convert(value))
    raise Failed(BAD_VALUE)


def whole(value: Scalar) -> int:
    """Programs cut a fraction off in different ways when it is negative, or all but whole."""
    figure = number(value)
    require(figure % 1 == 0 or (figure > 0 and not is_nearly_whole(figure)))
    return int(figure)


def is_nearly_whole(value: float) -> bool:
    return isinstance(value, Residue) or 0 < abs(value - round(value)) <= 1e-12 * abs(value)


def as_shown(value: float) -> Decimal:
    """The 15 digits that a spreadsheet shows, and rounds from."""
    return Decimal(f"{value:.15g}")


def to_places(how: str, value: float, places: int) -> float:
    return float(as_shown(value).scaleb(places).to_integral_value(how).scaleb(-places)) + 0.0


def text(value: Scalar) -> str:
    return str(unless_error(rough_text(value)))


def rough_text(value: Scalar) -> str:
    if isinstance(value, Rough):
        return value
    if value is None or isinstance(value, str):
        return str(unless_error(value) or "")
    # A truth value is spelled in the user's language, and programs choose exponents differently.
    require(type(value) is float and (value == 0 or 1e-4 <= abs(value) < 1e15))
    spelled = f"{value + 0.0:.15g}"
    short = value % 1 == 0 or len(as_shown(value).normalize().as_tuple().digits) <= 12
    return spelled if short else Rough(spelled)


def truth(value: Scalar) -> bool:
    require(not isinstance(unless_error(value), str | Residue))
    return bool(value)


def checked(value: Scalar) -> Scalar:
    """A function's result, if a cell could hold it."""
    if isinstance(value, str):
        require(len(value) <= LONGEST_TEXT)
        return value
    if value is None or isinstance(value, (bool, Residue)):
        return value
    require(math.isfinite(value) and (value == 0 or abs(value) > 1e-300))
    return float(value)


def total(exact: float, largest: float, whole_numbers: bool) -> float:
    """A sum whose largest term was so big. Where terms cancel, rounding is all that is left."""
    if whole_numbers or exact == 0 or abs(exact) > SURELY_APART * largest:
        return exact
    require(abs(exact) < SURELY_EQUAL * largest)
    return Residue()


def _compare_numbers(a: float, b: float) -> int:
    if a == b:
        require(not isinstance(a, Residue) and not isinstance(b, Residue))
        return 0
    gap = abs(a - b) / max(abs(a), abs(b))
    if gap > SURELY_APART:
        return 1 if a > b else -1
    require(gap < SURELY_EQUAL and as_shown(a) == as_shown(b) and (a % 1 or b % 1))
    return 0


def compare(a: Scalar, b: Scalar, ordering: bool = True) -> int:
    """-1, 0 or 1. Without `ordering`, only whether it is 0 means anything."""
    if isinstance(a, float) and isinstance(b, float):
        return _compare_numbers(a, b)
    a, b = unless_error(a), unless_error(b)
    if a is None or b is None:
        blank = type(b if a is None else a)()
        return (
            0 if a is b else compare(blank if a is None else a, blank if b is None else b, ordering)
        )
    if isinstance(a, str) and isinstance(b, str):
        a, b = a.lower(), b.lower()
        # Punctuation and accents sort by rules that vary with the locale.
        require(a == b or not ordering or not a or not b or re.fullmatch("[a-z0-9]+", a + b))
        return (a > b) - (a < b)
    if isinstance(a, str) or isinstance(b, str):
        require(not ordering or not (isinstance(a, bool) or isinstance(b, bool)))
        return 1 if isinstance(a, str) else -1
    # To LibreOffice a truth value is a number. To Excel it is above them all.
    require(isinstance(a, bool) and isinstance(b, bool))
    return (a > b) - (a < b)
