"""Copying, removing, renaming and activating whole sheets."""

import re
from copy import deepcopy

from ..checks.errors import InputError
from . import formula_text, links, markup, mentions, styles
from .addresses import quoted
from .markup import Element
from .package import INDEX, INDEX_ORDER, Package
from .sheet import LAYOUT

# Anything else, such as a table or a pivot table, is also registered with its workbook.
_PORTABLE = {"drawing", "comments", "vmlDrawing", "image", "printerSettings", "hyperlink"}
_STYLE_ATTRIBUTES = {"c": "s", "row": "s", "col": "style"}
_SHEET_NAME = re.compile(r"(?!')[^\[\]:*?/\\\x00-\x1f]{1,31}(?<!')")


def copy_sheet(source: Package, name: str, target: Package, position: int) -> None:
    """`position` counts tabs from 0. The workbook's own defined names are not copied."""
    _require_free(name, target.tabs)
    sheet = markup.parsed(b"".join(source[name].xml()))
    _require_portable(source, name, sheet)
    _restyle(sheet, source, target)
    _supply_theme(source, target)
    _make_strings_inline(sheet, source)
    _shed_workbook_ties(sheet)
    path = links.copy_part(source, source.paths[name], target)
    target.put(path, markup.serialised(sheet))
    _add_tab(target, _tab(source, name), path, position)
    for local in _local_names(source, name):
        copy = deepcopy(local)
        copy.set("localSheetId", str(target.tabs.index(name)))
        markup.child(target.index, "definedNames", INDEX_ORDER).append(copy)


def remove_sheet(book: Package, name: str, keep_references: bool = False) -> None:
    """References to it become #REF!, unless kept for a sheet that is about to take its name."""
    others = [tab for tab in book.tabs if tab != name and _is_visible(book, tab)]
    if not others or list(book.paths) == [name]:
        raise InputError(f'"{name}" is its only visible sheet. Unhide or add another.')
    before, link = book.tabs, book.tab_links[name]
    if _view(book).get("activeTab", "0") == str(before.index(name)):
        later = (tab for tab in others if before.index(tab) > before.index(name))
        activate(book, next(later, others[-1]))
    for local in book.names(name):
        book.remove_name(local, name)
    markup.remove(_tab(book, name))
    links.unlink(book, INDEX, link.id)
    _after_changing_tabs(book, before)
    book.forget_calculation_order()
    if not keep_references:
        mentions.change_all(book, lambda text: formula_text.without_sheet(text, name, before))


def rename_sheet(book: Package, old: str, new: str) -> None:
    """Every reference follows. Text does not, even where INDIRECT or HYPERLINK reads it."""
    _require_free(new, [tab for tab in book.tabs if tab != old])
    _tab(book, old).set("name", new)
    book.tabs_changed()
    _forget_titles(book)
    mentions.change_all(book, lambda text: formula_text.renamed(text, old, new))
    _rename_sources(book, old, new)


def activate(book: Package, name: str) -> None:
    """Open on this sheet, with no other selected: what is typed goes into every selected sheet."""
    if not _is_visible(book, name):
        raise InputError(f'The sheet "{name}" is hidden. Unhide it.')
    view, position = _view(book), book.tabs.index(name)
    view.set("activeTab", str(position))
    if int(view.get("firstSheet", 0)) > position:
        view.set("firstSheet", str(position))
    book.index_changed()
    for tab, link in book.tab_links.items():
        with book.editing(link.path) as root:
            if tab == name:
                views = markup.child(root, "sheetViews", LAYOUT)
                markup.child(views, "sheetView", ["sheetView"], workbookViewId="0")
            for shown in root.iterfind("{*}sheetViews/{*}sheetView[@workbookViewId='0']"):
                if markup.is_on(shown, "tabSelected") != (tab == name):
                    shown.set("tabSelected", str(int(tab == name)))


def _tab(book: Package, name: str) -> Element:
    return book.index.findall("{*}sheets/{*}sheet")[book.tabs.index(name)]


def _is_visible(book: Package, name: str) -> bool:
    return _tab(book, name).get("state", "visible") == "visible"


def _view(book: Package) -> Element:
    views = markup.child(book.index, "bookViews", INDEX_ORDER)
    return markup.child(views, "workbookView", ["workbookView"])


def _local_names(book: Package, name: str) -> list[Element]:
    return book.index.findall(f"{{*}}definedNames/*[@localSheetId='{book.tabs.index(name)}']")


def _require_free(name: str, tabs: list[str]) -> None:
    if not _SHEET_NAME.fullmatch(name):
        raise InputError(
            f'"{name}" cannot name a sheet. Use up to 31 characters, none of []:*?/\\.'
        )
    if name.lower() in map(str.lower, tabs):
        raise InputError(f'We need the sheet name "{name}". Rename your sheet.')


def _require_portable(book: Package, name: str, sheet: Element) -> None:
    kinds = {link.kind for link in book.links(book.paths[name])} - _PORTABLE
    if any(cell.get("cm") or cell.get("vm") for cell in sheet.iter("{*}c")):
        kinds.add("spill or rich value")
    if kinds:
        raise InputError(f'The sheet "{name}" cannot be copied with its {min(kinds)}.')


def _restyle(sheet: Element, source: Package, target: Package) -> None:
    styled = [
        (element, key)
        for tag, key in _STYLE_ATTRIBUTES.items()
        for element in sheet.iter(f"{{*}}{tag}")
        # A cell with no style has the first, which may look different in the target.
        if tag == "c" or element.get(key)
    ]
    indexes = styles.copy_styles(source, (e.get(key, "0") for e, key in styled), target)
    for element, key in styled:
        element.set(key, indexes[element.get(key, "0")])
    for element in sheet.iterfind(".//*[@dxfId]"):
        element.set("dxfId", styles.copy_dxf(source, element.attrib["dxfId"], target))


def _supply_theme(source: Package, target: Package) -> None:
    """LibreOffice saves none, and then draws nothing where a chart uses a theme's colour."""
    themes = list(source.linked(INDEX, "theme").values())
    if themes and not target.linked(INDEX, "theme"):
        links.add_link(target, INDEX, "theme", links.copy_part(source, themes[0], target))


def _make_strings_inline(sheet: Element, source: Package) -> None:
    strings = source.shared_string_elements()
    for cell in sheet.iterfind("{*}sheetData/{*}row/{*}c[@t='s']"):
        if index := cell.findtext("{*}v"):
            del cell[:]
            cell.set("t", "inlineStr")
            runs = strings[int(index)].iterchildren("{*}t", "{*}r")
            markup.append(cell, "is").extend(map(deepcopy, runs))


def _shed_workbook_ties(sheet: Element) -> None:
    """Its name in macros, its being selected, and what points at its old workbook's lists."""
    for settings in sheet.iterfind("{*}sheetPr"):
        settings.attrib.pop("codeName", "")
    for view in sheet.findall("{*}sheetViews/{*}sheetView"):
        view.attrib.pop("tabSelected", "")
        if view.get("workbookViewId") != "0":
            markup.remove(view)
    for element in (*sheet.findall("{*}customSheetViews"), *sheet.findall("{*}phoneticPr")):
        markup.remove(element)


def _add_tab(book: Package, model: Element, path: str, position: int) -> None:
    before, tab = book.tabs, deepcopy(model)
    tabs = markup.child(book.index, "sheets", INDEX_ORDER)
    link_key = next(key for key, _ in tab.items() if key.endswith("}id"))
    tab.set(link_key, links.add_link(book, INDEX, "worksheet", path))
    tab.set("sheetId", str(max(int(other.attrib["sheetId"]) for other in tabs) + 1))
    tabs.insert(position, tab)
    _after_changing_tabs(book, before)


def _after_changing_tabs(book: Package, before: list[str]) -> None:
    """Local names and windows know a tab by its position."""
    book.tabs_changed()
    now = {str(at): book.tabs.index(tab) for at, tab in enumerate(before) if tab in book.tabs}
    for name in book.index.iterfind("{*}definedNames/*[@localSheetId]"):
        name.set("localSheetId", str(now[name.attrib["localSheetId"]]))
    for view in (_view(book), *_view(book).itersiblings("{*}workbookView")):
        view.set("activeTab", str(now.get(view.get("activeTab", "0"), 0)))
        # Scrolled to the start, the tabs show a sheet that has been put first.
        view.attrib.pop("firstSheet", "")
    _forget_titles(book)


def _forget_titles(book: Package) -> None:
    """The file's properties may list its sheets and names, under headings in the user's language.

    The list is optional, and is made again whenever Excel saves.
    """
    for link in book.links(""):
        if link.kind in ("extended-properties", "extendedProperties") and link.path in book.parts:
            with book.editing(link.path) as root:
                for element in list(root.iter("{*}HeadingPairs", "{*}TitlesOfParts")):
                    markup.remove(element)


def _rename_sources(book: Package, old: str, new: str) -> None:
    """Pivot tables and consolidations name a sheet outside any formula."""
    for path in (*links.of_kind(book, "pivotCacheDefinition"), *book.paths.values()):
        with book.editing(path) as root:
            for source in mentions.sheet_sources(root):
                if source.get("sheet", "").lower() == old.lower():
                    source.set("sheet", new)
    # A pivot chart names its table as [file]sheet!table.
    table = re.compile(rf"(?i)(?:^|(?<=\]))(?:{re.escape(old)}|{re.escape(quoted(old))})(?=!)")
    for path in links.of_kind(book, "chart"):
        with book.editing(path) as root:
            for name in root.iterfind("{*}pivotSource/{*}name"):
                name.text = table.sub(new, name.text or "")
