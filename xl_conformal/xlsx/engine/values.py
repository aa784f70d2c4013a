"""Values on which Python's own operators give a spreadsheet's answers.

Numbers and truth values are Python's. Text, a blank and an error bring their own rules, so that the
common case costs no test of type.
"""

import operator
from collections.abc import Callable
from functools import partialmethod
from typing import Any, NoReturn

from ..calc.values import BAD_VALUE, Failed
from ..cell import CellError

# A truth value is not among them.
NUMBERS = frozenset((float, int))
OUT_OF_RANGE = CellError("#NUM!")
ORDERINGS = ("lt", "le", "gt", "ge")
ARITHMETIC = ("add", "sub", "mul", "truediv")

Operation = Callable[[Any, Any], Any]


def give_operators(kind: type, compare: Callable[..., Any], calculate: Callable[..., Any]) -> None:
    """Each is called with the value, the operation, and the other operand."""
    for name in ORDERINGS:
        setattr(kind, f"__{name}__", partialmethod(compare, getattr(operator, name)))
    for name in ARITHMETIC:
        operation = getattr(operator, name)
        setattr(kind, f"__{name}__", partialmethod(calculate, operation))
        setattr(kind, f"__r{name}__", partialmethod(calculate, _swapped(operation)))


def _swapped(operation: Operation) -> Operation:
    return lambda right, left: operation(left, right)


class Text(str):
    """It is above every number, sorts without regard to case, and in a sum must spell a number."""

    def __float__(self) -> float:
        try:
            return float(str(self))
        except ValueError:
            raise Failed(BAD_VALUE) from None

    def __int__(self) -> int:
        return int(float(self))

    def __neg__(self) -> float:
        return -float(self)

    def __bool__(self) -> bool:
        raise Failed(BAD_VALUE)

    def _compare(self, test: Operation, other: Any) -> Any:
        if isinstance(other, str):
            return test(self.lower(), other.lower())
        return test(0 if self is BLANK else float("inf"), other)

    def _calculate(self, operation: Operation, other: Any) -> Any:
        return operation(float(self), other)


give_operators(Text, Text._compare, Text._calculate)


class _Blank(Text):
    """An empty cell is 0 beside a number, and "" beside text."""

    def __float__(self) -> float:
        return 0.0

    def __bool__(self) -> bool:
        return False


BLANK, EMPTY = _Blank(), Text()


class Failure:
    """An error in a cell. Whatever uses it fails too."""

    def __init__(self, error: CellError) -> None:
        self.error = error

    def fail(self, *_: Any) -> NoReturn:
        raise Failed(self.error)

    __eq__ = __ne__ = __bool__ = __float__ = __int__ = __neg__ = __str__ = fail
    __hash__ = object.__hash__


give_operators(Failure, Failure.fail, Failure.fail)


def key(value: Any) -> Any:
    """What equal values share."""
    return value.lower() if isinstance(value, str) else value


def spelled(value: Any) -> str:
    if type(value) in NUMBERS:
        return f"{value + 0.0:.15g}"
    return str(value).upper() if isinstance(value, bool) else str(value)
