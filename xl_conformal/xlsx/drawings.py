"""The charts on a sheet, and whatever else is attached to it."""

from typing import NamedTuple

from . import links, markup, mentions
from .markup import Element
from .package import Link, Package


class Chart(NamedTuple):
    part: str
    # As the chart spells them, such as 'Workings'!$J$5:$J$64.
    references: list[str]


def _drawings(book: Package, name: str) -> dict[str, str]:
    return book.linked(book.tab_links[name].path, "drawing")


def _chart_links(book: Package, drawing: str) -> list[Link]:
    return [link for link in book.links(drawing) if link.kind in ("chart", "chartEx")]


def charts_on(book: Package, name: str) -> list[Chart]:
    return [
        Chart(link.path, list(dict.fromkeys(mentions.in_part(book, link.path))))
        for drawing in _drawings(book, name).values()
        for link in _chart_links(book, drawing)
    ]


def remove_chart(book: Package, name: str, part: str) -> None:
    """From a worksheet. `part` is one that `charts_on` gave."""
    [(drawing_id, drawing, chart_id)] = [
        (drawing_id, drawing, link.id)
        for drawing_id, drawing in _drawings(book, name).items()
        for link in _chart_links(book, drawing)
        if link.path == part
    ]
    with book.editing(drawing) as root:
        chart = next(e for e in root.iter("{*}chart") if markup.link_id(e) == chart_id)
        markup.remove(_frame(chart))
    links.unlink(book, drawing, chart_id)
    if not len(root):
        with book.editing(book.paths[name]) as sheet:
            sheet[:] = [element for element in sheet if markup.link_id(element) != drawing_id]
        links.unlink(book, book.paths[name], drawing_id)


def _frame(chart: Element) -> Element:
    """All that holds this chart alone: its anchor or, in a group of shapes, its place in that."""
    parent = chart.getparent()
    assert parent is not None
    return chart if markup.local_name(parent) in ("wsDr", "grpSp") else _frame(parent)


def has_attachments(book: Package, name: str) -> bool:
    """Whether it has comments, pictures, shapes, tables, links, sparklines or the like.

    Charts do not count, nor do validations, conditional formats and filters.
    """
    kinds = {link.kind for link in book.links(book.paths[name])}
    in_sheet = book.surroundings(name).iter("{*}hyperlink", "{*}sparkline", "{*}scenario")
    drawn = any(_draws_more_than_charts(book, path) for path in _drawings(book, name).values())
    return bool(kinds - {"drawing", "printerSettings"} or list(in_sheet) or drawn)


def _draws_more_than_charts(book: Package, drawing: str) -> bool:
    root = markup.parsed(book.parts[drawing])
    things = root.iter("{*}sp", "{*}pic", "{*}cxnSp", "{*}contentPart", "{*}graphicFrame")
    return any(thing.find(".//{*}chart") is None for thing in things)
