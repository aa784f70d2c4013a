"""Sizing, hiding, grouping and clearing one column of a sheet."""

from copy import deepcopy

from . import markup
from .addresses import column_number
from .markup import Element
from .package import Package
from .sheet import LAYOUT

# Eight digits and their padding, in the usual font.
_USUAL_WIDTH = "9.140625"


def set_column(
    book: Package,
    sheet: str,
    column: str,
    width: float | None = None,
    hidden: bool | None = None,
    outline_level: int | None = None,
    style: str | None = None,
) -> None:
    """What is left as None stays as it was. `style` is for the cells that the file leaves out."""
    with book.editing(book.paths[sheet]) as root:
        entry = _own_entry(root, column_number(column))
        if width is not None:
            entry.attrib.update({"width": f"{width:g}", "customWidth": "1"})
        if hidden is not None and hidden != markup.is_on(entry, "hidden"):
            entry.set("hidden", str(int(hidden)))
        if style is not None:
            entry.set("style", style)
        if outline_level is not None:
            entry.set("outlineLevel", str(outline_level))
            # This is what makes room for the outline's buttons.
            deepest = max(int(e.get("outlineLevel", 0)) for e in root.iterfind("{*}cols/{*}col"))
            settings = markup.child(root, "sheetFormatPr", LAYOUT, defaultRowHeight="15")
            settings.set("outlineLevelCol", str(deepest))


def _own_entry(root: Element, number: int) -> Element:
    """The entry for this column alone, split from any that it shared with its neighbours."""
    for entry in root.iterfind("{*}cols/{*}col"):
        first, last = int(entry.attrib["min"]), int(entry.attrib["max"])
        if first <= number <= last:
            if first < number:
                entry.addprevious(_spanning(deepcopy(entry), first, number - 1))
            if number < last:
                entry.addnext(_spanning(deepcopy(entry), number + 1, last))
            return _spanning(entry, number, number)
    settings = root.find("{*}sheetFormatPr[@defaultColWidth]")
    width = _USUAL_WIDTH if settings is None else settings.attrib["defaultColWidth"]
    entries = markup.child(root, "cols", LAYOUT)
    entry = _spanning(markup.append(entries, "col", width=width), number, number)
    entries[:] = sorted(entries, key=lambda other: int(other.attrib["min"]))
    return entry


def _spanning(entry: Element, first: int, last: int) -> Element:
    entry.attrib.update({"min": str(first), "max": str(last)})
    return entry
