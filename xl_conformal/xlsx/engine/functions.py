"""The worksheet functions that our formulas call, in only the forms that they use."""

import datetime as dt
import math
import operator
from bisect import bisect_right
from collections.abc import Callable
from decimal import ROUND_HALF_UP, ROUND_UP
from functools import lru_cache, partial
from typing import Any, NoReturn

import numpy as np

from ..calc.calculator import EPOCH_1900
from ..calc.functions.words import substituted, trimmed
from ..calc.values import BAD_VALUE, NOT_FOUND, Failed, to_places
from .ranges import Span
from .values import BLANK, NUMBERS, Failure, Text, key, spelled


def equal(a: Any, b: Any) -> Any:
    if isinstance(a, Span):
        return a == b
    if isinstance(a, str) == isinstance(b, str):
        return key(a) == key(b)
    return (0 if a is BLANK else a) == (0 if b is BLANK else b)


def equal_to_each(span: Span, constants: Span) -> np.ndarray:
    """A column against a row, as one array for each of the row's."""
    return np.array([span == constant for constant in constants.values()])


def unequal(a: Any, b: Any) -> Any:
    return a != b if isinstance(a, Span) else not equal(a, b)


def spelled_apart(a: Any, b: Any) -> Any:
    """a&""<>b&"", without spelling what is plainly the same."""
    if not isinstance(a, Span):
        return spelled(a).lower() != spelled(b).lower()
    ours, theirs = a.values(), b.values()
    if ours == theirs:
        return np.zeros(len(ours))
    return np.array([spelled_apart(*pair) for pair in zip(ours, theirs, strict=True)], float)


def joined(*parts: Any) -> Text | Span:
    if isinstance(parts[0], Span):
        return parts[0].texts("".join(map(spelled, parts[1:])))
    return Text("".join(map(spelled, parts)))


def power(base: Any, exponent: Any) -> Any:
    return base**exponent if isinstance(exponent, np.ndarray) else math.pow(base, exponent)


def unless_error(value: Any) -> Any:
    return value.fail() if type(value) is Failure else value


def each_if(holds: Any, yes: Any, no: Any = np.nan) -> Any:
    """IF over an array, for MIN or MAX to read."""
    branches = (each.numbers() if isinstance(each, Span) else each for each in (yes, no))
    return np.where(holds, *branches).astype(float)


def _is_number(value: Any) -> Any:
    if type(value) is Span:
        return 1.0 - np.isnan(value.numbers())
    return type(value) in NUMBERS


def _number_or_0(value: Any) -> float:
    return value if type(value) in NUMBERS else int(unless_error(value) is True)


def _not_found() -> NoReturn:
    raise Failed(NOT_FOUND)


def _numbers(arguments: tuple[Any, ...]) -> list[float]:
    """Text and blanks are passed over."""
    numbers = []
    for argument in arguments:
        if type(argument) in NUMBERS:
            numbers.append(argument)
        elif not isinstance(unless_error(argument), str):
            each = argument.checked().numbers() if isinstance(argument, Span) else argument
            numbers += each[each == each].tolist()
    return numbers


def _extreme(pick: Callable[..., float], of_range: np.ufunc, *arguments: Any) -> float:
    """Each range is first cut down to one number, as it may be long and is read on every row."""
    if NUMBERS.issuperset(map(type, arguments)):
        return pick(arguments)
    if Span in map(type, arguments):
        arguments = tuple(
            of_range.reduce(each.checked().numbers(), keepdims=True) if type(each) is Span else each
            for each in arguments
        )
    return pick(_numbers(arguments), default=0)


def _count(*arguments: Any) -> int:
    count = 0
    for argument in arguments:
        if type(argument) is Span:
            count += argument.count()
        else:
            count += type(argument) in NUMBERS
    return count


def _median(*arguments: Any) -> float:
    numbers = sorted(_numbers(arguments))
    return (numbers[len(numbers) // 2] + numbers[(len(numbers) - 1) // 2]) / 2


def _average(*arguments: Any) -> float:
    numbers = _numbers(arguments)
    return sum(numbers) / len(numbers)


def _variance(*arguments: Any) -> float:
    numbers = _numbers(arguments)
    mean = sum(numbers) / len(numbers)
    return sum((number - mean) ** 2 for number in numbers) / (len(numbers) - 1)


def _sum_of_products(*arguments: Any) -> float:
    product: Any = 1.0
    for argument in arguments:
        if isinstance(argument, Span):
            numbers = argument.checked().numbers()
            product = product * (
                numbers if argument.only_numbers() else np.where(numbers == numbers, numbers, 0)
            )
        else:
            product = product * (
                argument if isinstance(argument, np.ndarray) else _number_or_0(argument)
            )
    return float(np.add.reduce(product, axis=None))


def _in_order(sign: int, span: Span, place: Any) -> float:
    """The smallest but so many; or with a `sign` of -1, the largest."""
    numbers, rank = span.checked().column.in_order(span.start, span.stop), math.ceil(place)
    if not 0 < rank <= len(numbers):
        raise ValueError
    return float(numbers[rank - 1 if sign > 0 else -rank])


def _rank(value: Any, span: Span, _ascending: Any) -> int:
    return int(np.count_nonzero(span.numbers() < float(value))) + 1


def _match(sought: Any, span: Span, nearest: int) -> int:
    """With `nearest`, the span has ascending numbers, and then only text."""
    if nearest:
        row = bisect_right(span.column.ordered, float(sought), span.start, span.stop) - 1
        rows = [row] if row >= span.start and type(span.column.values[row]) in NUMBERS else []
    else:
        rows = span.rows_holding(unless_error(sought))
    return rows[0] - span.start + 1 if rows else _not_found()


def _last_number(_above_all: float, span: Span) -> float:
    values = span.column.values
    for row in range(span.stop - 1, span.start - 1, -1):
        if type(values[row]) in NUMBERS:
            return values[row]
    _not_found()


def _rounded(how: str, value: Any, places: Any) -> float:
    return to_places(how, float(value), int(places))


def _fixed(value: Any, places: Any) -> Text:
    return Text(f"{_rounded(ROUND_HALF_UP, value, places):,.{int(places)}f}")


def _middle(words: Any, start: Any, count: Any) -> Text:
    return Text(spelled(words)[int(start) - 1 :][: int(count)])


def _find(sought: Any, words: Any) -> int:
    place = spelled(words).find(spelled(sought)) + 1
    if not place:
        raise Failed(BAD_VALUE)
    return place


# A history repeats a few names on all its rows.
@lru_cache(4096, typed=True)
def _trim(words: Any) -> Text:
    return Text(trimmed(spelled(words)))


@lru_cache(4096, typed=True)
def _substitute(words: Any, old: Any, new: Any) -> Text:
    return Text(substituted(spelled(words), spelled(old), spelled(new)))


def _date(serial: Any) -> dt.date:
    return dt.date.fromordinal(EPOCH_1900 + int(serial))


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "ABS": math.fabs,
    "AVERAGE": _average,
    "COUNT": _count,
    "COUNTA": lambda span: int(np.count_nonzero(~span.column.blank[span.start : span.stop])),
    "DAY": lambda serial: _date(serial).day,
    "EXP": math.exp,
    "FIND": _find,
    "FIXED": _fixed,
    "INT": math.floor,
    "ISNUMBER": _is_number,
    "ISTEXT": lambda value: type(value) is Text,
    "LARGE": partial(_in_order, -1),
    "LEFT": lambda words, count: _middle(words, 1, count),
    "LN": lambda value: math.log(float(value)),
    "LOOKUP": _last_number,
    "MATCH": _match,
    "MAX": partial(_extreme, max, np.fmax),
    "MEDIAN": _median,
    "MID": _middle,
    "MIN": partial(_extreme, min, np.fmin),
    "MONTH": lambda serial: _date(serial).month,
    "N": _number_or_0,
    "NA": _not_found,
    "NOT": operator.not_,
    "RANK": _rank,
    "ROUND": partial(_rounded, ROUND_HALF_UP),
    "ROUNDUP": partial(_rounded, ROUND_UP),
    "ROWS": lambda span: span.stop - span.start,
    "SIGN": lambda value: (float(value) > 0) - (float(value) < 0),
    "SMALL": partial(_in_order, 1),
    "SQRT": math.sqrt,
    "STDEV": lambda *arguments: math.sqrt(_variance(*arguments)),
    "SUBSTITUTE": _substitute,
    "SUM": lambda *arguments: sum(_numbers(arguments)),
    "SUMPRODUCT": _sum_of_products,
    "SUMSQ": lambda *arguments: sum(number**2 for number in _numbers(arguments)),
    "TRIM": _trim,
    "VAR": _variance,
    "YEAR": lambda serial: _date(serial).year,
}
# The argument that stays a range even when it is one cell.
RANGE_ARGUMENT = {
    "COUNTA": 0,
    "LARGE": 0,
    "LOOKUP": 1,
    "MATCH": 1,
    "RANK": 1,
    "ROWS": 0,
    "SMALL": 0,
}
