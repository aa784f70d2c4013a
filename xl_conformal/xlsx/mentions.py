"""Every place in a workbook that can mention a sheet, a range or a defined name."""

import html
import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote

from . import links, markup
from .markup import Element
from .package import Package, links_path

Change = Callable[[str], str]

# The elements whose text is a formula, and those with attributes that are.
_TEXTS = """f formula formula1 formula2 sqref definedName calculatedColumnFormula
    totalsRowFormula""".split()
_ATTRIBUTES = {
    "hyperlink": ("location",),
    "cfvo": ("val",),
    "sp": ("textlink",),
    "cameraTool": ("cellRange",),
    "controlPr": ("linkedCell", "listFillRange"),
    "formControlPr": ("fmlaLink", "fmlaRange", "fmlaGroup", "fmlaTxbx"),
}
_HOLDERS = ("chart", "chartEx", "chartUserShapes", "drawing", "table", "ctrlProp", "vmlDrawing")
# An old-style drawing is often not well-formed XML, so it is searched as text.
_IN_OLD_DRAWING = re.compile(rb"(<\w+:Fmla(?:Link|Range|Group|Txbx|Pict)>)([^<]+)")


def _spots(root: Element) -> Iterator[tuple[Element, str | None]]:
    """Each element that holds a formula, and in which attribute unless it is the text."""
    for element in root.iter(*(f"{{*}}{name}" for name in (*_TEXTS, *_ATTRIBUTES))):
        name = markup.local_name(element)
        if name in _ATTRIBUTES:
            yield from ((element, key) for key in _ATTRIBUTES[name] if element.get(key))
        # A chart's sqref names its data, but a sheet's only says where a rule or sparkline is.
        elif (element.text or "").strip() and (name != "sqref" or "!" in str(element.text)):
            yield element, None


def in_element(root: Element) -> list[str]:
    return [element.attrib[key] if key else str(element.text) for element, key in _spots(root)]


def change_element(root: Element, change: Change) -> None:
    for element, key in _spots(root):
        if key:
            element.set(key, change(element.attrib[key]))
        else:
            element.text = change(str(element.text))


def holders(book: Package, tab: str) -> list[str]:
    """The parts that can hold a formula, of all that the part `tab` leads to."""
    found = [link.path for link in links.reachable(book, tab) if link.kind in _HOLDERS]
    return found + [path for path in map(links_path, (tab, *found)) if path in book.parts]


def _jumps(root: Element) -> list[Element]:
    """A shape's hyperlink to a cell is kept among the links, as is one that openpyxl wrote."""
    return [link for link in root if link.get("Target", "").startswith("#")]


def in_part(book: Package, path: str) -> list[str]:
    if path.endswith(".vml"):
        return [
            html.unescape(text.decode()) for _, text in _IN_OLD_DRAWING.findall(book.parts[path])
        ]
    root = markup.parsed(book.parts[path])
    if path.endswith(".rels"):
        return [unquote(link.attrib["Target"][1:]) for link in _jumps(root)]
    return in_element(root)


def change_part(book: Package, path: str, change: Change) -> None:
    def in_old_drawing(found: re.Match[bytes]) -> bytes:
        return (
            found[1] + html.escape(change(html.unescape(found[2].decode())), quote=False).encode()
        )

    if all(change(text) == text for text in in_part(book, path)):
        return
    if path.endswith(".vml"):
        book.put(path, _IN_OLD_DRAWING.sub(in_old_drawing, book.parts[path]))
        return
    with book.editing(path) as root:
        change_element(root, change)
        for link in _jumps(root):
            target = change(unquote(link.attrib["Target"][1:]))
            link.set("Target", "#" + target.replace("%", "%25").replace(" ", "%20"))


def _change_cells(book: Package, name: str, change: Change) -> None:
    sheet = book[name]
    for column in sheet.cells:
        for row in sheet.spelled_rows(column):
            formula = sheet.formula(column, row)
            if formula and (text := change(formula.text)) != formula.text:
                sheet.set_formula(column, row, formula._replace(text=text))


def change_all(book: Package, change: Change) -> None:
    """Put every formula through `change`. Saved results stay."""
    change_element(book.index, change)
    book.index_changed()
    for name, path in book.paths.items():
        if book.has_formulas(name):
            _change_cells(book, name, change)
        with book.editing(path) as root:
            change_element(root, change)
    paths = (path for tab in book.tab_links.values() for path in holders(book, tab.path))
    for path in dict.fromkeys(paths):
        change_part(book, path, change)


def sheet_sources(root: Element) -> list[Element]:
    """The ranges of this workbook that a pivot cache or a consolidation draws on."""
    sources = root.iter("{*}worksheetSource", "{*}rangeSet", "{*}dataRef")
    return [source for source in sources if not markup.link_id(source)]
