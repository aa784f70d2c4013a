"""One cell's value and formula, to and from its XML.

A cell's XML is held from just after its address, so that cells which are alike share one string.
"""

import html
import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import orjson

_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class CellError(str):
    """An error value such as #N/A, as opposed to text that spells one."""


Scalar = float | str | bool | None
Result = TypeVar("Result")


class Formula(NamedTuple):
    """`text` is empty in a cell that shares the formula of another."""

    text: str
    attributes: str = ""

    def xml(self) -> str:
        return (
            f"<f{self.attributes}>{html.escape(self.text, quote=False)}</f>"
            if self.text
            else f"<f{self.attributes}/>"
        )

    def setting(self, name: str) -> str:
        return attribute(self.attributes, name)


def same(saved: Scalar, fresh: Scalar, share: float = 1e-10) -> bool:
    if isinstance(saved, (float, int)) and isinstance(fresh, (float, int)):
        return math.isclose(saved, fresh, rel_tol=share, abs_tol=share / 100)
    return saved == fresh


def once_each(
    function: Callable[[Any], Result],
    values: Sequence[Any],
    for_numbers: Callable[[list[float]], Iterable[Result]] | None = None,
) -> list[Result]:
    """`function` of each value, for a column in which most values come again and again.

    `for_numbers` gives the same answers for many plain numbers at once.
    """
    # Python takes TRUE for 1, and an error for the text that spells it.
    if not {bool, CellError}.isdisjoint(map(type, values)):
        return list(map(function, values))
    distinct, results = set(values), {}
    if for_numbers:
        numbers = [value for value in distinct if type(value) is float]
        results = dict(zip(numbers, for_numbers(numbers), strict=False))
    results.update((value, function(value)) for value in distinct.difference(results))
    return list(map(results.__getitem__, values))


def attribute(tag: str, name: str) -> str:
    found = f'{name}="' in tag and re.search(rf'\s{name}="([^"]*)"', tag.partition(">")[0])
    return html.unescape(found[1]) if found else ""


def ending(value: Scalar, formula: str) -> str:
    """A cell's XML after its address and style. Text is never read as a formula."""
    if isinstance(value, float):
        return f">{formula}<v>{float.__repr__(value).removesuffix('.0')}</v></c>"
    if value is None or (value == "" and not formula):
        return f">{formula}</c>" if formula else "/>"
    if isinstance(value, bool):
        return f' t="b">{formula}<v>{int(value)}</v></c>'
    if not isinstance(value, str):
        return ending(float(value), formula)
    text = html.escape(_UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", value), quote=False)
    if formula or isinstance(value, CellError):
        return f' t="{"e" if isinstance(value, CellError) else "str"}">{formula}<v>{text}</v></c>'
    return f' t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'


def endings(style: str, values: Sequence[Scalar], formula: str) -> list[str]:
    """`ending` for each of a column's values, after `style`."""
    before, _, after = (style + ending(0.0, formula)).rpartition("0")

    def of_numbers(numbers: list[float]) -> list[str]:
        digits = orjson.dumps(numbers).decode()[1:-1] + ","
        return (before + digits.replace(".0,", ",").replace(",", f"{after}\0{before}")).split("\0")

    return once_each(lambda value: style + ending(value, formula), values, of_numbers)


def unescaped(text: str) -> str:
    return re.sub(r"_x([0-9A-Fa-f]{4})_", lambda code: chr(int(code[1], 16)), text)


def _text(xml: str) -> str:
    if "&" not in xml and "_x" not in xml and xml.count("</t>") + xml.count("</v>") == 1:
        return xml.partition("</t>" if "</t>" in xml else "</v>")[0].rpartition(">")[2]
    runs = re.findall(r"<[tv](?: [^>/]*)?>([^<]*)<", re.sub(r"(?s)<rPh.*?</rPh>", "", xml))
    return unescaped(html.unescape("".join(runs)))


def value_of(shared_strings: Sequence[str], cell: str) -> Scalar:
    tag, _, inside = cell.partition(">")
    kind = tag.partition(' t="')[2].partition('"')[0]
    if kind in ("str", "inlineStr", "d"):
        return _text(inside) if "<v" in inside or "<is" in inside else None
    saved = inside.partition("<v")[2].partition(">")[2].partition("<")[0].strip()
    if not saved:
        return None
    if kind == "s":
        return shared_strings[int(saved)]
    if kind == "b":
        return saved in ("1", "true")
    return CellError(saved) if kind == "e" else float(saved)


def style_of(cell: str) -> str:
    return cell.partition(">")[0].partition(' s="')[2].partition('"')[0]


def is_filled(cell: str) -> bool:
    return cell.count("<") > 1
