"""How a function is declared. The type of each parameter says what becomes of its argument."""

import inspect
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple, TypeVar

from ...cell import Scalar
from .. import values
from ..grids import Grid, Value, item_by_item
from ..references import Site
from ..values import Failed, Unknown, require

Implementation = TypeVar("Implementation", bound=Callable[..., object])

# A parameter of one of these types takes one value, converted, and an error in it is the result.
# `Scalar` takes one value as it is, `Grid` a range or array, and `Value` anything, unread.
_CONVERSIONS: dict[object, Callable[[Scalar], Scalar]] = {
    float: values.number,
    int: values.whole,
    str: values.text,
    bool: values.truth,
}
_OPTIONAL = {int | None: int, Grid | None: Grid}


class Here(NamedTuple):
    """For a function whose first parameter has this type. `epoch` is the ordinal of day 0."""

    site: Site
    epoch: int
    in_array: bool

    def row(self) -> int:
        """In an array formula, ROW() is an array of all its rows."""
        require(not self.in_array)
        return self.site.row

    def column(self) -> int:
        require(not self.in_array)
        return self.site.column


class Function(NamedTuple):
    run: Callable[..., Value]
    types: tuple[object, ...]
    fewest: int
    repeats_last: bool
    needs_here: bool
    # Whether an array in place of one value gives an array of results, in every program.
    lifts: bool
    takes_arrays: bool
    across_sheets: bool

    def wants(self, count: int) -> tuple[object, ...]:
        if count == len(self.types):
            return self.types
        require(self.fewest <= count and (self.repeats_last or count <= len(self.types)))
        return (self.types + self.types[-1:] * (count - len(self.types)))[:count]

    def apply(self, arguments: Sequence[Value], here: Here) -> Value:
        run = partial(self.run, here) if self.needs_here else self.run
        types = self.wants(len(arguments))
        lifted = {
            position: argument
            for position, argument in enumerate(arguments)
            if isinstance(argument, Grid) and types[position] not in (Grid, Value)
        }
        conversions = _conversions(types)
        if not lifted:
            return _called(run, list(arguments), conversions)
        require(self.lifts)

        def on_items(*items: Scalar) -> Scalar:
            given = list(arguments)
            for position, item in zip(lifted, items, strict=True):
                given[position] = item
            return _called(run, given, conversions)  # type: ignore[return-value]

        return item_by_item(on_items, *lifted.values())


@cache
def _conversions(types: tuple[object, ...]) -> list[tuple[int, Callable[[Scalar], Scalar]]]:
    return [(place, _CONVERSIONS[kind]) for place, kind in enumerate(types) if kind in _CONVERSIONS]


def _called(
    run: Callable[..., Value],
    given: list[Value],
    conversions: Sequence[tuple[int, Callable[..., Scalar]]],
) -> Value:
    errors = []
    for position, convert in conversions:
        try:
            given[position] = convert(given[position])
        except Failed as failure:
            errors.append(failure.error)
            given[position] = convert(1.0)
    try:
        # The other arguments are tried even so: programs differ on which of two errors wins.
        result = errors[0] if errors and len(given) == 1 else run(*given)
    except Failed as failure:
        errors.append(failure.error)
    except (ArithmeticError, ValueError):
        # Outside a function's domain, programs give different errors.
        raise Unknown from None
    if errors:
        require(len(set(errors)) == 1)
        return errors[0]
    return values.checked(result) if isinstance(result, (float, int, str)) else result


ALLOWED: dict[str, Function] = {}


def allow(
    *names: str, lifts: bool = True, takes_arrays: bool = False, across_sheets: bool = False
) -> Callable[[Implementation], Implementation]:
    def declare(run: Implementation) -> Implementation:
        parameters = inspect.signature(run).parameters.values()
        given = [p for p in parameters if p.annotation is not Here and p.kind != p.KEYWORD_ONLY]
        function = Function(
            run,  # type: ignore[arg-type]
            tuple(_OPTIONAL.get(parameter.annotation, parameter.annotation) for parameter in given),
            fewest=sum(parameter.default is parameter.empty for parameter in given),
            repeats_last=any(p.kind == p.VAR_POSITIONAL for p in given),
            needs_here=any(parameter.annotation is Here for parameter in parameters),
            lifts=lifts,
            takes_arrays=takes_arrays,
            across_sheets=across_sheets,
        )
        ALLOWED.update(dict.fromkeys(names, function))
        return run

    return declare
