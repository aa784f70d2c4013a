"""Applying a sheet's filters again, since a file stores which rows are hidden and not only why."""

import datetime as dt
import re
from collections.abc import Collection, Iterator

from . import markup
from .addresses import Area, column_letters
from .calc.calculator import EPOCH_1900, EPOCH_1904
from .calc.functions.criteria import wildcard_pattern
from .calc.functions.logic import COMPARISONS
from .cell import Scalar
from .markup import Element
from .package import Package

_SYMBOLS = {
    "equal": "=",
    "notEqual": "<>",
    "lessThan": "<",
    "lessThanOrEqual": "<=",
    "greaterThan": ">",
    "greaterThanOrEqual": ">=",
}
_SHOWN_NUMBER = re.compile(r"[^\w-]*(-?[\d,]*\.?(\d*))\s*(%?)\W*")


def reapply(book: Package, name: str, last_row: int, new_rows: Collection[int]) -> None:
    """Under a filter that we cannot judge, as by colour, new rows show and old ones stay."""
    sheet = book[name]
    for row in new_rows:
        sheet.set_hidden(row, False)
    epoch = EPOCH_1904 if book.counts_from_1904 else EPOCH_1900
    for area, tests in _filters(book, name):
        for row in range(area.top + 1, min(area.bottom, last_row) + 1):
            verdicts = {_passes(test, sheet.value(column, row), epoch) for column, test in tests}
            if False in verdicts or None not in verdicts:
                sheet.set_hidden(row, False in verdicts)


def _filters(book: Package, name: str) -> Iterator[tuple[Area, list[tuple[str, Element]]]]:
    for owner in (book.surroundings(name), *(table.root for table in book.tables(name))):
        for element in owner.iterfind("{*}autoFilter[@ref]"):
            area = Area.of(name, element.attrib["ref"])
            tests = [
                (column_letters(area.left + int(column.attrib["colId"])), column[0])
                for column in element.iterfind("{*}filterColumn")
                if len(column)
            ]
            if tests:
                yield area, tests


def _passes(test: Element, value: Scalar, epoch: int) -> bool | None:
    kind = markup.local_name(test)
    if kind == "customFilters":
        verdicts = [_meets(rule, value) for rule in test]
        return None if None in verdicts else (all if markup.is_on(test, "and") else any)(verdicts)
    if kind != "filters":
        return None
    if value is None or value == "":
        return markup.is_on(test, "blank")
    verdicts = [_is_listed(item, value, epoch) for item in test]
    return any(verdicts) or (None if None in verdicts else False)


def _is_listed(item: Element, value: Scalar, epoch: int) -> bool | None:
    """A list holds each value as it is shown, so a number counts to the decimals given."""
    shown = item.get("val")
    if not isinstance(value, float):
        return shown is not None and shown.strip().lower() == str(value).strip().lower()
    moment = dt.datetime.fromordinal(epoch) + dt.timedelta(min(max(value, 0), 2e6))
    if shown is None:
        parts = (part for part in ("year", "month", "day", "hour", "minute") if item.get(part))
        return all(int(item.attrib[part]) == getattr(moment, part) for part in parts)
    if re.fullmatch(r"\d{4}-\d\d-\d\d", shown):
        return shown == moment.date().isoformat()
    if not any(map(str.isdigit, shown)):
        return False
    if not (number := _SHOWN_NUMBER.fullmatch(shown)):
        return None
    places = len(number[2]) if "." in number[1] else 0
    gap = abs(value * (100 if number[3] else 1) - float(number[1].replace(",", "")))
    return gap <= 0.5 * 10.0**-places


def _meets(rule: Element, value: Scalar) -> bool | None:
    symbol, sought = _SYMBOLS[rule.get("operator", "equal")], rule.get("val", "")
    if not sought.strip():
        return (value in (None, "")) == (symbol == "=")
    if re.fullmatch(r"-?\d+(\.\d+)?(E[-+]?\d+)?", sought):
        is_number = isinstance(value, float)
        return COMPARISONS[symbol](value, float(sought)) if is_number else symbol == "<>"
    if symbol not in ("=", "<>"):
        return None
    matches = isinstance(value, str) and bool(wildcard_pattern(sought).fullmatch(value))
    return matches == (symbol == "=")
