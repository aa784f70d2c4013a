"""What a workbook's contents refer to, and so which rows, columns and names must stay put."""

import re
from collections.abc import Collection, Iterator, Sequence

from . import links, markup, mentions, rules
from .addresses import Area, quoted
from .calc.calculator import Given
from .calc.formulas import formula_cells
from .calc.reach import counted_into, reach
from .calc.references import References, Site
from .calc.syntax import Node, parse
from .package import Package

# Where sparklines, validations and conditional formats keep their formulas.
_FORMULA_TAGS = ("{*}f", "{*}formula", "{*}formula1", "{*}formula2")
_FIXED_ROWS = re.compile(r"\$?[A-Z]+\$\d+(?::\$?[A-Z]+\$\d+)?")


def is_pinned(
    book: Package, span: Area, given: Given, our_names: Collection[str], our_areas: Sequence[Area]
) -> bool:
    """`span` holds every row that would move, in the columns that would.

    A range that takes in all of it holds the same rows afterwards. Formulas in `our_areas` may pick
    a row by its number, since they work that number out.
    """
    if any(_splits(area, span) for area in _marked_areas(book, span.sheet)):
        return True
    references = References(book, given.ranges)
    for node, site in _formulas(book, given, our_names):
        areas = reach(node, site, references)
        if any(area.overlaps(span) for area in areas):
            here = Area(site.sheet, site.column, site.row, site.column, site.row)
            ours = any(map(here.overlaps, our_areas))
            if not ours and any(map(span.overlaps, counted_into(node, site, references))):
                return True
            whole = given.ranges.values()
            if any(_splits(area, span) for area in areas if area not in whole):
                return True
    return False


def users_formulas(
    book: Package,
    given: Given,
    our_names: Collection[str],
    our_areas: Sequence[Area],
    our_charts: Collection[str],
) -> Iterator[tuple[str, Site]]:
    """The text of each formula, name, rule and chart of the user's, and where it is.

    Ours are the formulas in `our_areas` and `given.settled`, the rules that lie wholly in
    `our_areas`, and the chart parts in `our_charts`. Only a cell's site has a row.
    """
    for cell in formula_cells(book, [*given.settled, *our_areas]):
        yield cell.text, cell.site
    yield from _users_names(book, our_names)
    for tab, link in book.tab_links.items():
        site = Site(tab, 0, 0)
        texts = list(_in_surroundings(book, tab, our_areas)) if tab in book.paths else []
        for path in mentions.holders(book, link.path):
            if path not in our_charts:
                texts += mentions.in_part(book, path)
        yield from ((text, site) for text in texts)
    for path in links.of_kind(book, "pivotCacheDefinition"):
        for source in mentions.sheet_sources(markup.parsed(book.parts[path])):
            sheet = f"{quoted(source.attrib['sheet'])}!" if source.get("sheet") else ""
            text = sheet + source.get("name", source.get("ref", "A:XFD"))
            yield text, Site(next(iter(book.paths)), 0, 0)


def _users_names(book: Package, our_names: Collection[str]) -> Iterator[tuple[str, Site]]:
    for scope in (None, *book.paths):
        site = Site(scope or next(iter(book.paths)), 0, 0, names_deep=1)
        for name, text in book.names(scope).items():
            if name not in our_names and not name.startswith("_xlnm."):
                yield text, site


def _in_surroundings(book: Package, sheet: str, our_areas: Sequence[Area]) -> Iterator[str]:
    root = book.surroundings(sheet)
    for rule in list(root.iter("{*}conditionalFormatting", "{*}dataValidation")):
        areas = rules.applies_to(rule, sheet)
        if not all(any(ours.holds(area) for ours in our_areas) for area in areas):
            yield from rules.formulas_over(rule, areas)
        markup.remove(rule)
    yield from mentions.in_element(root)


def _splits(area: Area, span: Area) -> bool:
    return area.overlaps(span) and not (area.top <= span.top and span.bottom <= area.bottom)


def _formulas(
    book: Package, given: Given, our_names: Collection[str]
) -> Iterator[tuple[Node, Site]]:
    for cell in formula_cells(book, given.settled):
        yield cell.tree, cell.site
    yield from ((parse(text), site) for text, site in _users_names(book, our_names))
    for sheet in book.paths:
        root, site = book.surroundings(sheet), Site(sheet, 0, 0)
        texts = [link.get("location", "") for link in root.iter("{*}hyperlink")]
        for rule in root.iter(*_FORMULA_TAGS):
            # A rule's other references follow the cell that it is applied to.
            texts += (
                [rule.text]
                if rule.text and "!" in rule.text
                else _FIXED_ROWS.findall(rule.text or "")
            )
        yield from ((parse(text), site) for text in texts if text)
    for path, xml in book.parts.items():
        if re.fullmatch(r"xl/charts/chart[^/]*\.xml", path):
            references = markup.parsed(xml).iter("{*}f")
            yield from ((parse(f.text), site) for f in references if f.text)


def _marked_areas(book: Package, sheet: str) -> Iterator[Area]:
    """Where the sheet has comments, links, merged cells and rules."""
    comments = book.linked(book.paths[sheet], "comments").values()
    for root in (book.surroundings(sheet), *(markup.parsed(book.parts[p]) for p in comments)):
        for element in root.iter("{*}comment", "{*}hyperlink", "{*}mergeCell"):
            yield Area.of(sheet, element.attrib["ref"])
        for element in root.iter("{*}conditionalFormatting", "{*}dataValidation"):
            yield from (Area.of(sheet, ref) for ref in element.get("sqref", "").split())
