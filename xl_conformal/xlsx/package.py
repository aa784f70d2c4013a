"""A workbook's parts: its sheets, defined names and tables. Unedited parts stay byte for byte."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from ..checks.errors import InputError
from . import markup
from .addresses import LAST_ROW, Area, Place, area_of
from .archive import open_archive, require_modest_sheet, zipped
from .cell import Formula, Scalar, unescaped
from .markup import Element
from .sheet import Sheet

INDEX = "xl/workbook.xml"
CONTENT_TYPES = "[Content_Types].xml"
# What the index may hold, in the order required, as far as the last that we ever add.
INDEX_ORDER = """fileVersion fileSharing workbookPr AlternateContent revisionPtr workbookProtection
    bookViews sheets functionGroups externalReferences definedNames calcPr""".split()


class ExcelTable(NamedTuple):
    path: str
    root: Element
    sheet: str

    @property
    def area(self) -> Area:
        return Area.of(self.sheet, self.root.attrib["ref"])


class Link(NamedTuple):
    id: str
    kind: str
    path: str


def links_path(part: str) -> str:
    folder, file = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{file}.rels")


class Package:
    def __init__(self, data: bytes) -> None:
        with open_archive(data) as archive:
            self.parts = {entry.filename: archive.read(entry) for entry in archive.infolist()}
            self._dates = {entry.filename: entry.date_time for entry in archive.infolist()}
        self.loaded: dict[str, Sheet] = {}
        self._respelled: dict[str, bytes] = {}
        self._parts_edited = self._index_differs = False
        self._names: dict[str | None, dict[str, str]] = {}
        try:
            self.index = markup.parsed(self.parts[INDEX])
            self._list_tabs()
        except KeyError as error:
            raise InputError(
                f"It is damaged or not an xlsx workbook ({error}). Save it as .xlsx."
            ) from None
        if not self.paths or not set(self.paths.values()) <= set(self.parts):
            raise InputError("It is damaged: a sheet is missing. Restore a copy.")

    def _list_tabs(self) -> None:
        links = {link.id: link for link in self.links(INDEX)}
        tabs = self.index.findall("{*}sheets/{*}sheet")
        self.tabs = [tab.attrib["name"] for tab in tabs]
        # A tab may also be a chart sheet or a macro sheet, which `paths` leaves out.
        self.tab_links = {
            tab.attrib["name"]: links[markup.link_id(tab)]
            for tab in tabs
            if markup.link_id(tab) in links
        }
        self.paths = {
            name: link.path for name, link in self.tab_links.items() if link.kind == "worksheet"
        }

    def tabs_changed(self) -> None:
        """Call after adding, removing or renaming a tab in `index`."""
        loaded = {self.paths[name]: sheet for name, sheet in self.loaded.items()}
        self._list_tabs()
        self.loaded = {name: loaded[path] for name, path in self.paths.items() if path in loaded}
        self._respelled.clear()
        self.index_changed()

    def index_changed(self) -> None:
        """Call after editing `index`, which is serialised only when the workbook is."""
        self._parts_edited = self._index_differs = True
        self._names.clear()

    def links(self, part: str) -> list[Link]:
        """To other parts of this file. The part "" is the file itself."""
        folder = "/" + posixpath.dirname(part)
        return [
            Link(
                link.attrib["Id"],
                link.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, link.attrib["Target"]))[1:],
            )
            for link in markup.parsed(self.parts.get(links_path(part), b"<none/>"))
            if link.get("TargetMode") != "External"
        ]

    def linked(self, part: str, kind: str) -> dict[str, str]:
        """The paths of the parts of one kind that `part` links to, by the id of each link."""
        return {link.id: link.path for link in self.links(part) if link.kind == kind}

    def is_new(self, path: str) -> bool:
        """Whether the file as it was loaded had no such part."""
        return path not in self._dates

    def put(self, path: str, data: bytes) -> None:
        self.parts[path], self._parts_edited = data, True

    @contextmanager
    def editing(self, path: str) -> Iterator[Element]:
        """A part's XML, stored again only if it is changed. A worksheet comes without its cells."""
        sheet = next((name for name in self.paths if self.paths[name] == path), None)
        root = markup.parsed(self.parts[path]) if sheet is None else self.surroundings(sheet)
        before = markup.serialised(root)
        yield root
        if (after := markup.serialised(root)) == before:
            return
        if sheet is None:
            self.put(path, after)
        else:
            self[sheet].set_surroundings(after)

    def shared_string_elements(self) -> list[Element]:
        path = next(iter(self.linked(INDEX, "sharedStrings").values()), "")
        return markup.parsed(self.parts.get(path, b"<none/>")).findall("{*}si")

    @cached_property
    def shared_strings(self) -> list[str]:
        return [
            unescaped("".join(run.text or "" for run in item.findall("{*}t") or _runs(item)))
            for item in self.shared_string_elements()
        ]

    def sheet_xml(self, name: str) -> bytes:
        """The sheet as it was loaded, in UTF-8 and with no prefix on its tags."""
        xml = self.parts[self.paths[name]]
        if b"<sheetData" not in xml and name not in self._respelled:
            self._respelled[name] = markup.plain_sheet(xml)
        return self._respelled.get(name, xml)

    def __getitem__(self, name: str) -> Sheet:
        if name not in self.loaded:
            require_modest_sheet(self.sheet_xml(name))
            self.loaded[name] = Sheet(self.sheet_xml(name), self.shared_strings)
        return self.loaded[name]

    def surroundings(self, name: str) -> Element:
        """Everything on the sheet but its cells, for reading."""
        if sheet := self.loaded.get(name):
            return markup.parsed(f"{sheet.head}<sheetData/>{sheet.tail}".encode())
        cells = rb"(?s)<sheetData>.*</sheetData>"
        return markup.parsed(re.sub(cells, b"<sheetData/>", self.sheet_xml(name)))

    def has_formulas(self, name: str) -> bool:
        """Never wrongly false, and spares us loading a sheet of plain data."""
        return name in self.loaded or b"</f>" in self.sheet_xml(name)

    def value(self, place: Place) -> Scalar:
        return self[place.sheet].value(place.column, place.row)

    def write(self, place: Place, value: Scalar, formula: Formula | None = None) -> None:
        self[place.sheet].write(place.column, place.row, value, formula)

    @property
    def edited(self) -> bool:
        """Whether it is worth saving. `repoint` and `recalculate_on_open` do not count."""
        return self._parts_edited or any(sheet.edited for sheet in self.loaded.values())

    @property
    def counts_from_1904(self) -> bool:
        return markup.is_on(self.index.find("{*}workbookPr"), "date1904")

    @property
    def rounds_as_shown(self) -> bool:
        settings = self.index.find("{*}calcPr")
        return settings is not None and settings.get("fullPrecision") in ("0", "false")

    def _name_elements(self, sheet: str | None) -> Iterator[Element]:
        scope = None if sheet is None else str(self.tabs.index(sheet))
        names = self.index.iterfind("{*}definedNames/{*}definedName")
        return (name for name in names if name.get("localSheetId") == scope)

    def names(self, sheet: str | None = None) -> Mapping[str, str]:
        """What each defined name refers to: the workbook's, or those local to `sheet`."""
        if sheet not in self._names:
            elements = self._name_elements(sheet)
            self._names[sheet] = {name.attrib["name"]: name.text or "" for name in elements}
        return self._names[sheet]

    def repoint(self, name: str, refers_to: str, sheet: str | None = None) -> None:
        """Change a defined name, if it exists."""
        for element in self._name_elements(sheet):
            if element.get("name") == name and element.text != refers_to:
                element.text, self._index_differs = refers_to, True
                self._names.clear()

    def _by_name(self, sheet: str | None) -> dict[str, Element]:
        """Names ignore letter case."""
        return {element.attrib["name"].lower(): element for element in self._name_elements(sheet)}

    def set_name(self, name: str, refers_to: str, sheet: str | None = None) -> None:
        """Add or change a defined name: the workbook's, or one local to `sheet`."""
        self._set_names({name: refers_to}, sheet)

    def _set_names(self, meanings: Mapping[str, str], sheet: str | None) -> None:
        existing = self._by_name(sheet)
        scope = {} if sheet is None else {"localSheetId": str(self.tabs.index(sheet))}
        for name, refers_to in meanings.items():
            element = existing.get(name.lower())
            if element is None:
                names = markup.child(self.index, "definedNames", INDEX_ORDER)
                element = markup.append(names, "definedName", name=name, **scope)
            if element.text != refers_to:
                element.text = refers_to
                self.index_changed()

    def point_names(self, areas: Mapping[str, Area]) -> None:
        """Add or change names, leaving alone those that another program has only respelled."""
        names, moved = self.names(), {}
        for name, area in areas.items():
            # They save a whole column with no row numbers.
            text = re.sub(r"(\$[A-Z]+):(\$[A-Z]+)$", rf"\1$1:\2${LAST_ROW}", names.get(name, ""))
            if area_of(text) != area:
                moved[name] = area.absolute
        self._set_names(moved, None)

    def remove_name(self, name: str, sheet: str | None = None) -> None:
        """If it exists. Formulas that use it are left as they are."""
        if (element := self._by_name(sheet).get(name.lower())) is None:
            return
        names = markup.child(self.index, "definedNames", INDEX_ORDER)
        markup.remove(element if len(names) > 1 else names)
        self.index_changed()

    def tables(self, sheet: str) -> list[ExcelTable]:
        paths = self.linked(self.paths[sheet], "table").values()
        return [ExcelTable(path, markup.parsed(self.parts[path]), sheet) for path in paths]

    def extend_tables(self, sheet: str, old_last: int, new_last: int) -> None:
        """A table that ended on the last row takes in the new ones, as it would in Excel."""
        for table in self.tables(sheet):
            if table.area.bottom == old_last < new_last:
                for element in (table.root, *table.root.iterfind("{*}autoFilter")):
                    element.set("ref", table.area._replace(bottom=new_last).ref)
                self.parts[table.path] = markup.serialised(table.root)

    def recalculate_on_open(self) -> None:
        settings = markup.child(self.index, "calcPr", INDEX_ORDER)
        if not markup.is_on(settings, "fullCalcOnLoad"):
            settings.set("fullCalcOnLoad", "1")
            self._index_differs = True

    def forget_calculation_order(self) -> None:
        """Excel rebuilds the list, and would offer a repair if it named a cell with no formula."""
        if self.parts.pop("xl/calcChain.xml", None) is None:
            return
        for path in (CONTENT_TYPES, links_path(INDEX)):
            root = markup.parsed(self.parts[path])
            for entry in list(root):
                if entry.get("PartName", entry.get("Target", "")).endswith("calcChain.xml"):
                    root.remove(entry)
            self.parts[path] = markup.serialised(root)

    def to_bytes(self) -> bytes:
        parts: dict[str, Iterable[bytes]] = {path: [data] for path, data in self.parts.items()}
        parts |= {
            self.paths[name]: sheet.xml() for name, sheet in self.loaded.items() if sheet.edited
        }
        if self._index_differs:
            parts[INDEX] = [markup.serialised(self.index)]
        return zipped(parts, self._dates)


def defined_name(data: bytes, name: str) -> str:
    """What one of the workbook's defined names refers to, or "". No sheet is unpacked."""
    with open_archive(data) as archive:
        index = archive.read(INDEX) if INDEX in archive.namelist() else b"<none/>"
    return markup.parsed(index).findtext(f"{{*}}definedNames/{{*}}definedName[@name='{name}']", "")


def _runs(item: Element) -> list[Element]:
    return item.findall("{*}r/{*}t")
