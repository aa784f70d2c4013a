"""Operators and functions of single numbers."""

import math
from collections.abc import Callable
from decimal import ROUND_DOWN, ROUND_HALF_UP, ROUND_UP, Decimal
from functools import partial
from statistics import NormalDist

from ...cell import Scalar
from ..values import (
    DIVIDED_BY_0,
    Failed,
    Residue,
    as_shown,
    is_nearly_whole,
    number,
    require,
    to_places,
    total,
    unless_error,
)
from .declaring import allow


@allow("+")
def add(a: float, b: float) -> float:
    return total(a + b, max(abs(a), abs(b)), a % 1 == 0 == b % 1)


@allow("-")
def subtract(a: float, b: float) -> float:
    return add(a, -b)


@allow("*")
def multiply(a: float, b: float) -> float:
    return Residue() if isinstance(a, Residue) or isinstance(b, Residue) else a * b


@allow("/")
def divide(a: float, b: float) -> float:
    require(not isinstance(b, Residue))
    if b == 0:
        raise Failed(DIVIDED_BY_0)
    return a if isinstance(a, Residue) else a / b


@allow("^", "POWER")
def power(base: Scalar, exponent: float) -> float:
    require(not isinstance(unless_error(base), str | Residue) and (base or exponent > 0))
    return math.pow(number(base), exponent)


@allow("unary -")
def negate(value: float) -> float:
    return multiply(value, -1)


@allow("unary +")
def unchanged(value: Scalar) -> Scalar:
    require(value is not None)
    return value


@allow("unary %")
def percent(value: float) -> float:
    return divide(value, 100)


@allow("ABS")
def absolute(value: float) -> float:
    return negate(value) if value < 0 else value


@allow("PI")
def pi() -> float:
    return math.pi


def _of_one(operation: Callable[[float], float], value: float) -> float:
    require(not isinstance(value, Residue))
    return operation(value)


_OF_ONE: dict[tuple[str, ...], Callable[[float], float]] = {
    ("SQRT",): math.sqrt,
    ("LN",): math.log,
    ("LOG10",): math.log10,
    ("EXP",): math.exp,
    ("SIGN",): lambda value: (value > 0) - (value < 0),
    ("NORM.S.INV", "NORMSINV"): NormalDist().inv_cdf,
}
for _names, _operation in _OF_ONE.items():
    allow(*_names)(partial(_of_one, _operation))


@allow("LOG")
def logarithm(value: float, base: float = 10) -> float:
    return math.log(value, base)


def rounded(how: str, value: float, places: int) -> float:
    shown = as_shown(value).scaleb(places)
    require(abs(places) <= 15 and abs(shown) < 10**15)
    # Programs correct for rounding error to different depths, so a speck could tip the result.
    specks = (Decimal(0), shown / 10**12, -shown / 10**12)
    results = {(shown + speck).to_integral_value(how) for speck in specks}
    on_the_edge = (2 * shown) % 1 == 0 and not isinstance(value, Residue)
    require(len(results) == 1 or on_the_edge or (how == ROUND_HALF_UP and abs(shown) > 10**9))
    require(how == ROUND_HALF_UP or not isinstance(value, Residue))
    return to_places(how, value, places)


for _name, _how in {"ROUND": ROUND_HALF_UP, "ROUNDUP": ROUND_UP, "ROUNDDOWN": ROUND_DOWN}.items():
    allow(_name)(partial(rounded, _how))


@allow("TRUNC")
def truncated(value: float, places: int = 0) -> float:
    return rounded(ROUND_DOWN, value, places)


@allow("INT")
def floor(value: float) -> float:
    require(not is_nearly_whole(value))
    return math.floor(value)


@allow("MOD")
def remainder(value: float, divisor: float) -> float:
    times = divide(value, divisor)
    require(abs(times) < 1e8 and not is_nearly_whole(times) and (times % 1 or divisor % 1 == 0))
    return value - divisor * math.floor(times)


def _to_multiple(how: str, value: float, step: float) -> float:
    require(value >= 0 and step > 0 and (how != ROUND_HALF_UP or step % 1 == 0))
    return rounded(how, divide(value, step), 0) * step


for _name, _how in {"CEILING": ROUND_UP, "FLOOR": ROUND_DOWN, "MROUND": ROUND_HALF_UP}.items():
    allow(_name, lifts=False)(partial(_to_multiple, _how))


@allow("CEILING.MATH", lifts=False)
def up_to_multiple(value: float, step: float = 1) -> float:
    return _to_multiple(ROUND_UP, value, step)


@allow("FLOOR.MATH", lifts=False)
def down_to_multiple(value: float, step: float = 1) -> float:
    return _to_multiple(ROUND_DOWN, value, step)


@allow("CRITBINOM", "BINOM.INV")
def binomial_quantile(trials: int, chance: float, share: float) -> float:
    require(0 <= trials <= 10**6 and 0 < chance < 1 and 0 < share < 1)
    log_mass, reached = trials * math.log1p(-chance), 0.0
    for successes in range(trials):
        reached += math.exp(log_mass)
        require(abs(reached - share) > 1e-9)
        if reached > share:
            return successes
        log_mass += math.log((trials - successes) / (successes + 1) * chance / (1 - chance))
    return trials
