"""Edit cells and names inside an xlsx file, and leave every other byte as it was.

This is the only module that writes a workbook's XML by hand. Saving through openpyxl would
destroy shapes, sparklines, spills and saved results.
"""

import html
import io
import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from ..archive import column_number, open_archive, require_modest_sheet
from ..errors import InputError

_CELL = re.compile(r'(<c [^>]*?(?<= )r="([A-Z]+)(\d+)"[^>]*+(?:(?<=/)>|>.*?</c>))', re.S)
_FORMULA = re.compile(r"<f\b([^>]*+)(?:(?<=/)>|>([^<]*)</f>)")
_ROW = re.compile(r'<row ([^>]*?\br="(\d+)"[^>]*?)/?>')
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class CellError(str):
    """An error value such as #N/A, as opposed to text that spells one."""


class Formula(NamedTuple):
    """`text` is empty in a cell that shares the formula of another."""

    text: str
    attributes: str = ""

    def xml(self) -> str:
        return (
            f"<f{self.attributes}>{escape(self.text)}</f>"
            if self.text
            else f"<f{self.attributes}/>"
        )


def attribute(tag: str, name: str) -> str:
    found = re.search(rf'\s{name}="([^"]*)"', tag.partition(">")[0])
    return html.unescape(found[1]) if found else ""


def _ending(value: Any, formula: str) -> str:
    """A cell's XML after its address and style. Text is never read as a formula."""
    if value is None or (value == "" and not formula):
        return f">{formula}</c>" if formula else "/>"
    if isinstance(value, bool):
        return f' t="b">{formula}<v>{int(value)}</v></c>'
    if not isinstance(value, str):
        return f">{formula}<v>{repr(float(value)).removesuffix('.0')}</v></c>"
    text = escape(_UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", value))
    if formula or isinstance(value, CellError):
        return f' t="{"e" if isinstance(value, CellError) else "str"}">{formula}<v>{text}</v></c>'
    return f' t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'


def _text(xml: str) -> str:
    if "&" not in xml and "_x" not in xml and xml.count("</t>") + xml.count("</v>") == 1:
        return xml.partition("</t>" if "</t>" in xml else "</v>")[0].rpartition(">")[2]
    runs = re.findall(r"<[tv](?: [^>]*)?>([^<]*)<", re.sub(r"<rPh.*?</rPh>", "", xml))
    return re.sub(
        r"_x([0-9A-Fa-f]{4})_", lambda x: chr(int(x[1], 16)), html.unescape("".join(runs))
    )


class Sheet:
    """Each cell's XML by column letter and row, and the XML before and after the cells."""

    def __init__(self, xml: str, book: "Package") -> None:
        parts = re.split(r"<sheetData\s*/>|</?sheetData>", xml)
        body = parts[1] if len(parts) == 3 else ""
        cells = _CELL.findall(body)
        if (
            len(parts) < 2
            or not xml.rstrip().endswith("</worksheet>")
            or len(cells) != body.count("<c ") + body.count("<c>")
        ):
            raise InputError("A sheet is damaged or oddly stored. Open it in Excel and save it.")
        self.book, self.head, self.tail, self.edited = book, parts[0], parts[-1], False
        self.rows = {int(row): tag for tag, row in _ROW.findall(body)}
        self.cells: dict[str, dict[int, str]] = defaultdict(dict)
        for cell, column, row in cells:
            self.cells[column][int(row)] = cell

    def value(self, column: str, row: int) -> Any:
        """The cell's value or saved result, or None."""
        cell = self.cells[column].get(row, "")
        tag, _, inside = cell.partition(">")
        kind = tag.partition(' t="')[2].partition('"')[0]
        if kind in ("str", "inlineStr", "d"):
            return _text(inside)
        saved = inside.partition("<v>")[2].partition("<")[0]
        if not saved:
            return None
        if kind == "s":
            return _text(self.book.shared_strings[int(saved)])
        return CellError(saved) if kind == "e" else saved == "1" if kind == "b" else float(saved)

    def formula(self, column: str, row: int) -> Formula | None:
        found = _FORMULA.search(self.cells[column].get(row, ""))
        return found and Formula(html.unescape(found[2] or ""), found[1].rstrip("/ "))

    def formula_rows(self, column: str) -> list[int]:
        return [row for row, cell in self.cells[column].items() if "<f" in cell]

    def filled_rows(self, column: str) -> list[int]:
        return [row for row, cell in self.cells[column].items() if cell.count("<") > 2]

    def is_dynamic(self, column: str, row: int) -> bool:
        return bool(attribute(self.cells[column][row], "cm"))

    def style(self, column: str, row: int) -> str:
        return (
            self.cells[column].get(row, "").partition(">")[0].partition(' s="')[2].partition('"')[0]
        )

    def write(
        self, column: str, row: int, value: Any, formula: Formula | None = None, style: str = ""
    ) -> None:
        """Keeps the cell's own style, if it has one."""
        cell = self.cells[column].get(row, "")
        kept = {"s": self.style(column, row) or style, "cm": formula and attribute(cell, "cm")}
        tag = "".join(f' {name}="{setting}"' for name, setting in kept.items() if setting)
        self.cells[column][row] = (
            f'<c r="{column}{row}"{tag}{_ending(value, formula.xml() if formula else "")}'
        )
        self.edited = True

    def fill(
        self, column: str, rows: range, values: Iterable[Any], formulas: Iterable[str], style: str
    ) -> None:
        """`write` for a run of cells. `formulas` has each one's XML, or "" for a plain value."""
        cells, usual = self.cells[column], f' s="{style or 0}"'
        endings: dict[tuple[Any, str], str] = {}
        for row, key in zip(rows, zip(values, formulas, strict=False), strict=False):
            ending = endings.get(key) or endings.setdefault(key, _ending(*key))
            old = cells.get(row, usual)
            look = usual if usual in old else f' s="{self.style(column, row) or style or 0}"'
            cells[row] = f'<c r="{column}{row}"{look}{ending}'
        self.edited = True

    def move(self, column: str, moves: Mapping[int, int]) -> None:
        cells = self.cells[column]
        lifted = {new: (old, cells.pop(old)) for old, new in moves.items() if old in cells}
        for new in moves.values():
            cells.pop(new, None)
        for new, (old, cell) in lifted.items():
            cells[new] = cell.replace(f'r="{column}{old}"', f'r="{column}{new}"', 1)
        self.edited = True

    def unused_share(self, ours: Iterable[str]) -> int:
        """A shared-formula number above any in the columns that are not about to be rewritten."""
        theirs = "".join("".join(self.cells[c].values()) for c in set(self.cells) - set(ours))
        return max(map(int, re.findall(r' si="(\d+)"', theirs)), default=-1) + 1

    def pins_rows(self, first: int) -> bool:
        """Whether a comment, link or merge would be left behind if rows from `first` on moved."""
        refs = re.findall(r'<(?:hyperlink|mergeCell) [^>]*?ref="[^"]*?(\d+)"', self.tail)
        return "<legacyDrawing" in self.tail or any(int(row) >= first for row in refs)

    def extend_filter(self, last_row: int) -> None:
        self.tail = re.sub(
            r'(<autoFilter [^>]*?ref="\w+:[A-Z]+)\d+', rf"\g<1>{last_row}", self.tail
        )

    def copy(self) -> "Sheet":
        twin = Sheet(f"{self.head}<sheetData/>{self.tail}", self.book)
        twin.rows, twin.edited = self.rows, True
        twin.cells.update({column: dict(cells) for column, cells in self.cells.items()})
        return twin

    def drop_formulas(self, column: str) -> None:
        """Leave their saved results in place as values."""
        cells = self.cells[column]
        cells.update(
            zip(cells, _FORMULA.sub("", "\0".join(cells.values())).split("\0"), strict=False)
        )

    def xml(self) -> str:
        columns = sorted(
            (column for column, cells in self.cells.items() if cells), key=column_number
        )
        rows = sorted(set(self.rows).union(*self.cells.values()))
        starts = [
            re.sub(r' spans="[^"]*"', "", f"<row {self.rows[r]}>")
            if r in self.rows
            else f'<row r="{r}">'
            for r in rows
        ]
        cells = (map(self.cells[column].get, rows, repeat("")) for column in columns)
        body = "".join(f"{''.join(row)}</row>" for row in zip(starts, *cells, strict=True))
        extent = f"A1:{columns[-1]}{rows[-1]}" if columns else "A1"
        head = re.sub(r'(<dimension ref=")[^"]*', rf"\g<1>{extent}", self.head)
        return f"{head}<sheetData>{body}</sheetData>{self.tail}"


class Package:
    """A workbook's parts, with its worksheets by name."""

    def __init__(self, data: bytes) -> None:
        with open_archive(data) as archive:
            self.entries = archive.infolist()
            self.parts = {entry.filename: archive.read(entry) for entry in self.entries}
        self.loaded: dict[str, Sheet] = {}
        try:
            self.index = self.parts["xl/workbook.xml"].decode()
            links = ElementTree.fromstring(self.parts["xl/_rels/workbook.xml.rels"])
            targets = {
                link.get("Id"): posixpath.normpath(posixpath.join("/xl", link.attrib["Target"]))[1:]
                for link in links
            }
            self.tabs = {
                tab.attrib["name"]: targets[next(v for k, v in tab.items() if k.endswith("}id"))]
                for tab in ElementTree.fromstring(self.index).iterfind(".//{*}sheets/{*}sheet")
            }
            self.paths = {
                name: path for name, path in self.tabs.items() if b"sheetData" in self.parts[path]
            }
        except (KeyError, ElementTree.ParseError, UnicodeDecodeError, StopIteration) as error:
            raise InputError(
                f"It is damaged or not an xlsx workbook ({error}). Save it as .xlsx."
            ) from None

    @cached_property
    def shared_strings(self) -> list[str]:
        path = next((p for p in self.parts if p.lower().endswith("/sharedstrings.xml")), "")
        return re.findall(r"<si/>|<si>.*?</si>", self.parts.get(path, b"").decode(), re.S)

    def raw(self, name: str) -> bytes:
        return self.parts[self.paths[name]]

    def __getitem__(self, name: str) -> Sheet:
        if name not in self.loaded:
            require_modest_sheet(self.raw(name))
            self.loaded[name] = Sheet(self.raw(name).decode(), self)
        return self.loaded[name]

    def names(self) -> dict[str, str]:
        """A name that is local to a sheet is listed after that sheet's number and a "!"."""
        found = re.findall(r"(<definedName [^>]*>)([^<]*)<", self.index)
        return {
            f"{attribute(tag, 'localSheetId')}!{attribute(tag, 'name')}".lstrip("!"): html.unescape(
                text
            )
            for tag, text in found
        }

    def repoint(self, name: str, refers_to: str | None, sheet: str | None = None) -> None:
        """Change or remove a defined name, if it exists. `sheet` picks one that is local to it."""
        local = "" if sheet is None else str(list(self.tabs).index(sheet))

        def replaced(found: re.Match[str]) -> str:
            if attribute(found[1], "localSheetId") != local:
                return found[0]
            return "" if refers_to is None else f"{found[1]}{escape(refers_to)}</definedName>"

        self.index = re.sub(
            rf'(<definedName [^>]*?name="{re.escape(name)}"[^>]*>)[^<]*</definedName>',
            replaced,
            self.index,
        )

    def table_paths(self, sheet: str) -> list[str]:
        folder, file = posixpath.split(self.paths[sheet])
        links = self.parts.get(f"{folder}/_rels/{file}.rels", b"").decode()
        return [f"xl/{path}" for path in re.findall(r'(?<=/)tables/[^"]+', links)]

    def table_names(self, sheet: str) -> list[str]:
        tables = b"".join(self.parts[path] for path in self.table_paths(sheet))
        return re.findall(r'displayName="([^"]+)"', tables.decode())

    def extend_tables(self, sheet: str, old_last: int, new_last: int) -> None:
        """A table that ended on the last row takes in the new ones, as it would in Excel."""
        for path in self.table_paths(sheet):
            ending = rb'( ref="\w+:[A-Z]+)%d"' % old_last
            self.parts[path] = re.sub(ending, rb'\g<1>%d"' % new_last, self.parts[path])

    def recalculate_on_open(self) -> None:
        if 'fullCalcOnLoad="1"' in self.index:
            return
        self.index = re.sub(r' fullCalcOnLoad="[^"]*"', "", self.index)
        self.index = self.index.replace("<calcPr", '<calcPr fullCalcOnLoad="1"')
        if "<calcPr" not in self.index:
            ends = re.finditer(
                r"</(?:sheets|functionGroups|externalReferences|definedNames)>", self.index
            )
            at = list(ends)[-1].end()
            self.index = f'{self.index[:at]}<calcPr fullCalcOnLoad="1"/>{self.index[at:]}'

    def forget_calculation_order(self) -> None:
        """Excel rebuilds the list, and would offer a repair if it named a cell with no formula."""
        if self.parts.pop("xl/calcChain.xml", None):
            for path in ("[Content_Types].xml", "xl/_rels/workbook.xml.rels"):
                self.parts[path] = re.sub(rb"<[^<>]*calcChain\.xml[^<>]*/>", b"", self.parts[path])

    def copy(self) -> "Package":
        twin = object.__new__(Package)
        twin.__dict__.update(
            self.__dict__,
            parts=dict(self.parts),
            loaded={n: s.copy() for n, s in self.loaded.items()},
        )
        return twin

    def to_bytes(self, compress: bool = True) -> bytes:
        edited = {
            self.paths[name]: sheet.xml().encode()
            for name, sheet in self.loaded.items()
            if sheet.edited
        }
        parts = {**self.parts, **edited, "xl/workbook.xml": self.index.encode()}
        packing = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
        with io.BytesIO() as buffer:
            with zipfile.ZipFile(buffer, "w") as archive:
                for entry in self.entries:
                    if entry.filename in parts:
                        archive.writestr(
                            zipfile.ZipInfo(entry.filename, entry.date_time),
                            parts[entry.filename],
                            packing,
                            3,
                        )
            return buffer.getvalue()
