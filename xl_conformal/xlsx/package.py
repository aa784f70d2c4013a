"""A workbook's parts: its sheets, defined names and tables. Unedited parts stay byte for byte."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ..checks.errors import InputError
from . import markup
from .addresses import Area, Place
from .archive import open_archive, require_modest_sheet
from .markup import Element
from .sheet import Formula, Scalar, Sheet, unescaped

INDEX = "xl/workbook.xml"
_BEFORE_CALC_SETTINGS = ("sheets", "functionGroups", "externalReferences", "definedNames")


class ExcelTable(NamedTuple):
    path: str
    root: Element
    sheet: str

    @property
    def area(self) -> Area:
        return Area.of(self.sheet, self.root.attrib["ref"])


def _links_path(part: str) -> str:
    folder, file = posixpath.split(part)
    return f"{folder}/_rels/{file}.rels"


class Package:
    def __init__(self, data: bytes) -> None:
        with open_archive(data) as archive:
            self.entries = archive.infolist()
            self.parts = {entry.filename: archive.read(entry) for entry in self.entries}
        self.loaded: dict[str, Sheet] = {}
        self._respelled: dict[str, bytes] = {}
        try:
            self.index = markup.parsed(self.parts[INDEX])
            worksheets = self.linked(INDEX, "worksheet")
            links = {
                tab.attrib["name"]: next(v for k, v in tab.items() if k.endswith("}id"))
                for tab in self.index.iterfind("{*}sheets/{*}sheet")
            }
        except (KeyError, StopIteration) as error:
            raise InputError(
                f"It is damaged or not an xlsx workbook ({error}). Save it as .xlsx."
            ) from None
        self.tabs = list(links)
        self.paths = {name: worksheets[link] for name, link in links.items() if link in worksheets}
        if not self.paths or not set(self.paths.values()) <= set(self.parts):
            raise InputError("It is damaged: a sheet is missing. Restore a copy.")

    def linked(self, part: str, kind: str) -> dict[str, str]:
        """The paths of the parts of one kind that `part` links to, by the id of each link."""
        links = markup.parsed(self.parts.get(_links_path(part), b"<none/>"))
        folder = "/" + posixpath.dirname(part)
        return {
            link.attrib["Id"]: posixpath.normpath(posixpath.join(folder, link.attrib["Target"]))[1:]
            for link in links
            if link.get("Type", "").endswith(f"/{kind}")
        }

    @cached_property
    def shared_strings(self) -> list[str]:
        path = next(iter(self.linked(INDEX, "sharedStrings").values()), "")
        return [
            unescaped("".join(run.text or "" for run in item.findall("{*}t") or _runs(item)))
            for item in markup.parsed(self.parts.get(path, b"<none/>")).iterfind("{*}si")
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
            return markup.parsed(f"{sheet.head}{sheet.tail}".encode())
        return markup.parsed(re.sub(rb"(?s)<sheetData>.*</sheetData>", b"", self.sheet_xml(name)))

    def has_formulas(self, name: str) -> bool:
        """Never wrongly false, and spares us loading a sheet of plain data."""
        return name in self.loaded or b"</f>" in self.sheet_xml(name)

    def value(self, place: Place) -> Scalar:
        return self[place.sheet].value(place.column, place.row)

    def write(self, place: Place, value: Scalar, formula: Formula | None = None) -> None:
        self[place.sheet].write(place.column, place.row, value, formula)

    @property
    def edited(self) -> bool:
        return any(sheet.edited for sheet in self.loaded.values())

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

    def names(self, sheet: str | None = None) -> dict[str, str]:
        """What each defined name refers to: the workbook's, or those local to `sheet`."""
        return {name.attrib["name"]: name.text or "" for name in self._name_elements(sheet)}

    def repoint(self, name: str, refers_to: str, sheet: str | None = None) -> None:
        """Change a defined name, if it exists."""
        for element in self._name_elements(sheet):
            if element.get("name") == name and element.text != refers_to:
                element.text = refers_to
                self.parts[INDEX] = markup.serialised(self.index)

    def define(self, name: str, refers_to: str) -> None:
        """Add a name to a workbook that has some already."""
        if name.lower() in map(str.lower, self.names()):
            raise InputError(f'We need the name "{name}". Rename yours in Name Manager.')
        names = self.index.findall("{*}definedNames/{*}definedName")
        element = self.index.makeelement(str(names[-1].tag), name=name)
        element.text = refers_to
        names[-1].addnext(element)
        self.parts[INDEX] = markup.serialised(self.index)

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
        settings = self.index.find("{*}calcPr")
        if markup.is_on(settings, "fullCalcOnLoad"):
            return
        if settings is None:
            earlier = [e for e in self.index if markup.local_name(e) in _BEFORE_CALC_SETTINGS]
            settings = self.index.makeelement(str(self.index.tag).replace("}workbook", "}calcPr"))
            earlier[-1].addnext(settings)
        settings.set("fullCalcOnLoad", "1")
        self.parts[INDEX] = markup.serialised(self.index)

    def forget_calculation_order(self) -> None:
        """Excel rebuilds the list, and would offer a repair if it named a cell with no formula."""
        if self.parts.pop("xl/calcChain.xml", None) is None:
            return
        for path in ("[Content_Types].xml", _links_path(INDEX)):
            root = markup.parsed(self.parts[path])
            for entry in list(root):
                if entry.get("PartName", entry.get("Target", "")).endswith("calcChain.xml"):
                    root.remove(entry)
            self.parts[path] = markup.serialised(root)

    def to_bytes(self) -> bytes:
        parts = self.parts | {
            self.paths[name]: sheet.xml().encode()
            for name, sheet in self.loaded.items()
            if sheet.edited
        }
        with io.BytesIO() as buffer:
            with zipfile.ZipFile(buffer, "w") as archive:
                for entry in self.entries:
                    if entry.filename in parts:
                        info = zipfile.ZipInfo(entry.filename, entry.date_time)
                        archive.writestr(info, parts[entry.filename], zipfile.ZIP_DEFLATED, 3)
            return buffer.getvalue()


def _runs(item: Element) -> list[Element]:
    return item.findall("{*}r/{*}t")
