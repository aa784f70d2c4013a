"""COUNTIFS and its kin. A criterion comes as its range, its operator and its operand."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.ranks import Floats
from .ranges import Span
from .values import BLANK, NUMBERS, Failure, key

Criterion = tuple[Span, str, Any]
FEW_ROWS = 24
_TESTS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def as_joined(operand: Any) -> Any:
    """Joined to an operator, a number keeps only 15 digits."""
    if type(operand) is float and operand % 1:
        return float(f"{operand:.15g}")
    return operand


def _holds(criterion: Criterion, places: Any) -> Any:
    span, sign, operand = criterion
    if isinstance(operand, Failure):
        operand.fail()
    if type(operand) in NUMBERS:
        return _TESTS[sign](span.numbers()[places], operand)
    rows = slice(span.start, span.stop)
    if sign == "<>" and operand == "":
        return ~span.column.blank[rows][places]
    same = span.column.keys[rows][places] == key(operand)
    return same if sign == "=" else ~same if sign == "<>" else np.zeros_like(same)


def _places(criteria: Sequence[Criterion]) -> Any:
    """The places at which all hold. An equality, if it comes first, is looked up."""
    span, sign, operand = criteria[0]
    if sign == "=" and not isinstance(operand, Failure):
        start = span.start
        places: Any = [row - start for row in span.rows_holding(0 if operand is BLANK else operand)]
    else:
        places = _holds(criteria[0], slice(None)).nonzero()[0]
    for criterion in criteria[1:]:
        span, sign, operand = criterion
        if type(places) is list and len(places) < FEW_ROWS and type(operand) in NUMBERS:
            # As `_holds`, without the cost of calling numpy.
            test, figure, start = _TESTS[sign], span.column.numbers(span.stop).item, span.start
            places = [place for place in places if test(figure(start + place), operand)]
        else:
            places = np.asarray(places, np.intp)
            places = places[_holds(criterion, places)]
    return places


def _chosen(span: Span, criteria: Sequence[Criterion]) -> Floats:
    numbers = span.numbers()[_places(criteria)]
    return numbers[numbers == numbers]


def count_if(*criteria: Criterion) -> int:
    return len(_places(criteria))


def sum_if(span: Span, *criteria: Criterion) -> float:
    return float(_chosen(span, criteria).sum())


def largest_if(span: Span, *criteria: Criterion) -> float:
    chosen = _chosen(span, criteria)
    return chosen.item(chosen.argmax()) if len(chosen) else 0


def least_if(span: Span, *criteria: Criterion) -> float:
    chosen = _chosen(span, criteria)
    return chosen.item(chosen.argmin()) if len(chosen) else 0


def average_if(span: Span, *criteria: Criterion) -> float:
    chosen = _chosen(span, criteria)
    return float(chosen.sum()) / len(chosen)


# Each with how many ranges come before its criteria.
WITH_CRITERIA = {
    "COUNTIF": (count_if, 0),
    "COUNTIFS": (count_if, 0),
    "SUMIFS": (sum_if, 1),
    "MAXIFS": (largest_if, 1),
    "MINIFS": (least_if, 1),
    "AVERAGEIFS": (average_if, 1),
}
