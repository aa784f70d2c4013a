"""Turn what users pass into clean arrays and settings, or say what is wrong and where."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from decimal import Decimal
from itertools import chain
from numbers import Real
from typing import Any, TypeVar, cast

import numpy as np

from .. import wording
from ..core.bands import Band
from ..core.ranks import Flags, Floats, Ints
from ..core.scores import SCORES, Score
from .errors import InputError

Word = TypeVar("Word", bound=str)

PLAIN = {float, int, type(None)}
FEW_LABELS = 1_000
TRUTH = {True: 1.0, False: 0.0}
BOUND_WORDS = {
    "lower": {"unbounded": -math.inf, "empty": math.inf},
    "upper": {"unbounded": math.inf, "empty": -math.inf},
}


def where(name: str, shape: tuple[int, ...], index: int) -> str:
    if len(shape) == 2 and min(shape) > 1:
        return f"{name}, row {index // shape[1] + 1}, column {index % shape[1] + 1}"
    return f"{name}, position {index + 1}" if shape else name


def refuse(bad: Flags, values: Floats, name: str, remedy: str) -> None:
    """Name the first of `values` that is bad, if any is."""
    if bad.any():
        index = int(np.argmax(bad))
        found = np.broadcast_to(values, bad.shape).flat[index]
        raise InputError(f"{where(name, bad.shape, index)}: found {found:g}. {remedy}")


def is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    if isinstance(value, float):
        return math.isnan(value)
    return value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant")


def _flattened(values: Any, name: str) -> tuple[list[Any], tuple[int, ...]]:
    if isinstance(values, Iterator | range):
        values = list(values)
    if isinstance(values, Mapping | set):
        raise InputError(f"{name}: found a {type(values).__name__}. Pass a list or an array.")
    if not isinstance(values, list | tuple):
        array = np.asarray(values, object if isinstance(values, Iterable) else None)
        if np.asarray(values).dtype.kind in "mM":
            array = np.asarray(values).astype(f"{np.asarray(values).dtype.kind}8[us]")
        return array.ravel().tolist(), array.shape
    if not values or not isinstance(values[0], list | tuple | np.ndarray):
        return list(values), (len(values),)
    if any(not hasattr(row, "__len__") or len(row) != len(values[0]) for row in values):
        raise InputError(f"{name}: the rows differ in length. Pass one list, or a rectangle.")
    return list(chain.from_iterable(values)), (len(values), len(values[0]))


def _number(value: Any, words: Mapping[Any, float]) -> float | None:
    """The value as a float, or None if it is not a number."""
    if is_blank(value):
        return math.nan
    if isinstance(value, str):
        return words.get(value.strip().lower())
    if isinstance(value, bool | np.bool_):
        return words.get(bool(value))
    return float(value) if isinstance(value, Real | Decimal) else None


def numbers(values: Any, name: str, words: Mapping[Any, float] | None = None) -> Floats:
    """Floats in the shape given, with NaN for blanks. `words` are the non-numbers allowed."""
    words = words or {}
    if isinstance(values, np.ma.MaskedArray):
        values = values.tolist()
    if getattr(getattr(values, "dtype", None), "kind", "O") in "fiu":
        array = np.asarray(values, float)
    else:
        flat, shape = _flattened(values, name)
        if not set(map(type, flat)) <= PLAIN:
            found, flat = flat, [_number(value, words) for value in flat]
            if None in flat:
                index = flat.index(None)
                raise InputError(f"{where(name, shape, index)}: {not_a_number(found[index])}")
        array = np.array(flat, float).reshape(shape)
    if math.inf not in words.values():
        refuse(np.isinf(array), array, name, "Give a finite number, or leave it blank.")
    return array


def not_a_number(found: Any) -> str:
    if isinstance(found, str) and found.startswith("#"):
        return f"found the error {found[:200]}. Fix that cell, or clear it."
    kind = "the text " if isinstance(found, str) else ""
    return f'found {kind}"{str(found)[:60]}", not a number. Give a number, or leave it blank.'


def present(values: Floats) -> Floats:
    """All the values that are not blank, in one line."""
    return values[~np.isnan(values)] if math.isnan(values.min(initial=0)) else values.ravel()


def number(value: Any, name: str) -> float:
    if type(value) is float and math.isfinite(value):
        return value
    array = numbers(value, name)
    if array.size != 1:
        raise InputError(f"{name}: found {array.size} values. Give one number.")
    if math.isnan(array.item()):
        raise InputError(f"{name} is blank. Give a number; a blank is neither 0 nor the default.")
    return float(array.item())


def whole(value: Any, name: str, least: int, most: int = 10**15) -> int:
    found = number(value, name)
    if found % 1 or not least <= found <= most:
        span = f"of {least} or more" if most == 10**15 else f"from {least} to {most:,}"
        raise InputError(f"{name}: found {found:g}. Give a whole number {span}.")
    return int(found)


def target_alpha(value: Any, name: str = "alpha") -> float:
    """A miss rate to aim for. One above a half is far more likely to be a coverage."""
    alpha = number(value, name)
    if 1e-12 <= alpha <= 0.5 + 1e-12:
        return alpha
    share = alpha if alpha < 1 else alpha / 100
    meant = round(min(share, 1 - share), 10) if 1e-6 < share < 1 else 0.1
    raise InputError(
        f"{name}: found {alpha:g}. It is the miss rate, above 0 and at most 0.5: "
        f"for {wording.level(meant)} coverage use {meant:g}."
    )


def step_size(value: Any, name: str = "gamma") -> float:
    gamma = number(value, name)
    if not 0 <= gamma <= 1:
        raise InputError(f"{name}: found {gamma:g}. Give a step from 0 to 1, such as 0.05.")
    return gamma


def share(value: Any, name: str) -> float:
    found = number(value, name)
    if not 0 <= found <= 1:
        raise InputError(f"{name}: found {found:g}. Give a share from 0 to 1: for 8% use 0.08.")
    return found


def choice(value: Any, name: str, options: Collection[Word]) -> Word:
    word = value.strip().lower() if isinstance(value, str) else None
    if word is None or word not in options:
        found = "a blank" if is_blank(value) else f'"{str(value)[:60]}"'
        raise InputError(f"{name}: found {found}. Use one of: {', '.join(options)}.")
    return cast(Word, word)


def switch(value: Any, name: str) -> bool:
    if not isinstance(value, Real | np.bool_) or value not in (0, 1):
        raise InputError(f'{name}: found "{value}". Give TRUE or FALSE.')
    return bool(value)


def score_named(value: Any) -> Score:
    return SCORES[choice(value, "score", SCORES)]


def require_usable(score: Score, forecast: Floats, name: str) -> None:
    if score.needs:
        refuse(score.scale(forecast) <= 0, forecast, name, unscorable(score))


def unscorable(score: Score) -> str:
    return f'The {score.name} score needs {score.needs}. Use the score "absolute".'


def aligned(**arrays: Any) -> list[Any]:
    """Arrays that go together item by item. A single value goes with every item."""
    sized = {name: array for name, array in arrays.items() if array.ndim}
    _require_same_size(sized)
    shape = next((array.shape for array in sized.values()), ())
    return [a.reshape(shape) if a.ndim else np.broadcast_to(a, shape) for a in arrays.values()]


def columns(**arrays: Any) -> list[Any]:
    """Past values that go together row by row. None of them may stand for many."""
    _require_same_size(arrays)
    return [array.ravel() for array in arrays.values()]


def _require_same_size(arrays: dict[str, Any]) -> None:
    shapes = {tuple(size for size in array.shape if size != 1) for array in arrays.values()}
    if len(shapes) > 1:
        sizes = ", ".join(
            f"{name} has {' by '.join(map(str, array.shape or (1,)))}"
            for name, array in arrays.items()
        )
        raise InputError(f"These must be the same size, to pair up: {sizes}.")


def same_index(**values: Any) -> None:
    """Series are paired by position, which would be wrong in silence if their labels differed."""
    series = [(name, v.index) for name, v in values.items() if hasattr(v, "iloc")]
    for name, index in series[1:]:
        if len(index) == len(series[0][1]) and not index.equals(series[0][1]):
            raise InputError(
                f"{series[0][0]} and {name} have different indexes. Align them, "
                "or pass arrays to pair them by position."
            )


def label_key(label: Any) -> str:
    """Names match as they do in Excel: whatever their case or spacing, and 2024 as "2024"."""
    if is_blank(label):
        return ""
    if isinstance(label, float) and label.is_integer():
        label = int(label)
    return " ".join(str(label).removesuffix(" 00:00:00").split()).lower()


def label_codes(values: Any, name: str, book: dict[str, int]) -> Ints:
    """Number each label, adding new ones to `book`."""
    labels: Iterable[Any]
    array: Any = np.asarray(values) if hasattr(values, "dtype") else np.empty(0)
    if array.size and array.dtype.kind in "iu" and array.min() >= 0 and array.max() < FEW_LABELS:
        # Small whole numbers can index their own table, which saves hashing each one.
        labels, positions = range(int(array.max()) + 1), array
    else:
        flat, shape = _flattened(values, name)
        labels = seen = {label: position for position, label in enumerate(dict.fromkeys(flat))}
        positions = np.fromiter(map(seen.__getitem__, flat), np.intp, len(flat)).reshape(shape)
        for label in seen:
            if is_error_text(label):
                raise InputError(f"{where(name, shape, flat.index(label))}: {not_a_number(label)}")
    codes = [book.setdefault(label_key(label), len(book)) for label in labels]
    return np.array(codes, np.min_scalar_type(len(book))).take(positions)


def is_error_text(value: Any) -> bool:
    """Excel's errors, and our refusals, but not a name such as "#1 show"."""
    word = value.partition(" ")[0] if isinstance(value, str) else ""
    return word == "#N/A" or (word[:1] == "#" and word[-1] in "!?" and word.isupper())


def like(template: Any, values: Floats) -> Any:
    """A float for a number, a Series for a Series, and otherwise an array."""
    if values.ndim == 0:
        return float(values)
    if hasattr(template, "iloc") and values.ndim == 1 and values.shape == template.shape:
        return type(template)(values, index=template.index)
    return values


def band_like(template: object, band: Band) -> Band[Any]:
    return Band(like(template, np.asarray(band.lower)), like(template, np.asarray(band.upper)))
