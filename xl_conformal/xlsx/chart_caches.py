"""The copy of its data that a chart keeps, which is all that a preview has to draw from.

A chart is left alone unless it is new to the file or a cell that it plots has changed. So a user's
chart that was saved with no such copy gets one only then.
"""

import functools
import re
from collections.abc import Callable, Mapping

from lxml import etree

from . import formula_text, links, markup, styles
from .addresses import Area, column_number
from .cell import CellError, Scalar, same
from .markup import Element
from .package import Package

_NOT_AVAILABLE = "#N/A"
# These may be numbers or text, and the kind of reference says which. openpyxl always says numbers.
_LABELS = ("cat", "xVal")
_IN_REFERENCE = ("f", "numCache", "strCache")
_IN_CACHE = ("formatCode", "ptCount", "pt")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def save_chart_values(book: Package, every_chart: bool = False) -> None:
    """For each reference to one row or column of this workbook, from the cells' saved results.

    `every_chart` is for a workbook that is being made, where a chart may plot only constants.
    """
    number_formats = functools.cache(lambda: styles.number_formats(book))
    for path in links.of_kind(book, "chart") if every_chart or book.edited else ():
        with book.editing(path) as chart:
            plotted = [
                (reference, area, every_chart or book.is_new(path) or _has_changed(book, area))
                for reference in chart.iter("{*}numRef", "{*}strRef")
                if (area := _area(book, reference))
            ]
            if any(changed for _, _, changed in plotted):
                for reference, area, changed in plotted:
                    if changed or _cache(reference) is None:
                        _save(book, reference, area, number_formats)


def _area(book: Package, reference: Element) -> Area | None:
    area = formula_text.plain_area(reference.findtext("{*}f") or "")
    sheets = {name.lower(): name for name in book.paths}
    if area is None or area.sheet.lower() not in sheets or min(area.shape) > 1:
        return None
    return area._replace(sheet=sheets[area.sheet.lower()])


def _columns(book: Package, area: Area) -> list[str]:
    return [c for c in book[area.sheet].cells if area.left <= column_number(c) <= area.right]


def _has_changed(book: Package, area: Area) -> bool:
    if book.is_new(book.paths[area.sheet]):
        return True
    sheet = book.loaded.get(area.sheet)
    if sheet is None or not sheet.edited:
        return False
    rows = (row for column in _columns(book, area) for row in sheet.changed_rows(column))
    return any(area.top <= row <= area.bottom for row in rows)


def _cache(reference: Element) -> Element | None:
    return next(reference.iterchildren("{*}numCache", "{*}strCache"), None)


def _save(
    book: Package, reference: Element, area: Area, number_formats: Callable[[], list[str]]
) -> None:
    sheet = book[area.sheet]
    cells = {
        row - area.top + column_number(column) - area.left: (column, row)
        for column in _columns(book, area)
        for row in sheet.cells[column]
        if area.top <= row <= area.bottom and sheet.value(column, row) is not None
    }
    values = {at: sheet.value(*cells[at]) for at in sorted(cells)}
    kind = markup.local_name(reference).removesuffix("Ref")
    if markup.local_name(next(reference.iterancestors())) in _LABELS:
        kind = _label_kind(values) or kind
        if kind == "num":
            values = {at: value for at, value in values.items() if value != ""}
    points = {at: (_as_number if kind == "num" else _as_text)(v) for at, v in values.items()}
    if _holds(_cache(reference), points, max(area.shape)):
        return
    cache = _cache_of_kind(reference, kind)
    if kind == "num" and cache.find("{*}formatCode") is None:
        first = next((cells[at] for at in values if isinstance(values[at], float)), None)
        style = first and sheet.style(*first)
        code = number_formats()[int(style)] if style else "General"
        markup.child(cache, "formatCode", _IN_CACHE).text = code
    _write(cache, points, max(area.shape))


def _label_kind(values: Mapping[int, Scalar]) -> str | None:
    labels = [v for v in values.values() if v != "" and not isinstance(v, CellError)]
    if not labels:
        return None
    return "num" if all(isinstance(label, float) for label in labels) else "str"


def _as_number(value: Scalar) -> str:
    """A chart leaves a gap for #N/A, and plots text and other errors as 0."""
    if isinstance(value, CellError) and value == _NOT_AVAILABLE:
        return _NOT_AVAILABLE
    return repr(float(value)).removesuffix(".0") if isinstance(value, float | bool) else "0"


def _as_text(value: Scalar) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return f"{value:.15g}" if isinstance(value, float) else _NOT_IN_XML.sub("", str(value))


def _holds(cache: Element | None, points: Mapping[int, str], count: int) -> bool:
    if cache is None or cache.find(f"{{*}}ptCount[@val='{count}']") is None:
        return False
    saved = {int(p.attrib["idx"]): p.findtext("{*}v") or "" for p in cache.iterfind("{*}pt")}
    numeric = markup.local_name(cache) == "numCache"
    return saved.keys() == points.keys() and all(
        saved[at] == point or (numeric and _same_number(saved[at], point))
        for at, point in points.items()
    )


def _same_number(saved: str, fresh: str) -> bool:
    try:
        return same(float(saved), float(fresh))
    except ValueError:
        return False


def _cache_of_kind(reference: Element, kind: str) -> Element:
    if markup.local_name(reference) != f"{kind}Ref":
        reference.tag = etree.QName(etree.QName(reference).namespace, f"{kind}Ref").text
        if (other := _cache(reference)) is not None:
            reference.remove(other)
    return markup.child(reference, f"{kind}Cache", _IN_REFERENCE)


def _write(cache: Element, points: Mapping[int, str], count: int) -> None:
    """A blank cell is counted, but has no point."""
    counter = markup.child(cache, "ptCount", _IN_CACHE)
    counter.set("val", str(count))
    # A point may have a format of its own.
    old = {int(point.attrib["idx"]): dict(point.attrib) for point in cache.iterfind("{*}pt")}
    etree.strip_elements(cache, "{*}pt")
    namespace = f"{{{etree.QName(cache).namespace}}}"
    # Anything that must follow the points.
    later = list(counter.itersiblings())
    for at, text in points.items():
        point = etree.SubElement(cache, f"{namespace}pt", old.get(at) or {"idx": str(at)})
        etree.SubElement(point, f"{namespace}v").text = text
    cache.extend(later)
