"""One user's workbook as each of three programs saves it, and checks on what we make of it."""

import base64
import io
import posixpath
import tempfile
from functools import cache
from pathlib import Path

import libreoffice
import openpyxl
import xlsxwriter
from books import parts
from lxml import etree
from openpyxl.pivot.cache import CacheDefinition, CacheField, CacheSource, WorksheetSource
from openpyxl.pivot.table import Location, TableDefinition
from openxml_audit import OpenXmlValidator

from xl_conformal.xlsx.package import Package

SAVERS = ["XlsxWriter", "openpyxl", "LibreOffice"]
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)


def written(fill):
    """The bytes of the workbook that `fill` makes with XlsxWriter."""
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        fill(book)
    return buffer.getvalue()


def packaged(book):
    buffer = io.BytesIO()
    book.save(buffer)
    return Package(buffer.getvalue())


def add_chart(book, sheet, at, **series):
    chart = book.add_chart({"type": "column"})
    chart.add_series(series)
    sheet.insert_chart(at, chart)


def _users_book(book):
    data, mine, last = (book.add_worksheet(name) for name in ("Data", "Mine", "Last one"))
    data.write_column("A1", ["Show", "Ash", "Birch", "Cedar"], book.add_format({"italic": True}))
    data.write_column("B1", ["Sold", 10, 20, 30], book.add_format({"num_format": "0.000"}))
    data.write_column("C2", [1, 2, 3])
    data.set_column("B:F", 15)
    data.print_area("A1:C4")
    data.write_comment("A1", "A comment")
    add_chart(book, data, "H2", values="=Data!$C$2:$C$4")
    mine.write_formula("A1", "=SUM(Data!B2:B4)", value=60)
    mine.write_formula("A2", '="Data!B2 is "&Data!B2', value="Data!B2 is 10")
    mine.write_formula("A3", "=SUM(sold)", value=60)
    mine.write_formula("A4", "=SUM('Last one'!A1:A2)", value=7)
    mine.write_url("A6", "internal:Data!A2", string="Go")
    mine.data_validation("B1", {"validate": "list", "source": "=Data!$A$2:$A$4"})
    green = book.add_format({"bg_color": "#00FF00"})
    rule = {"type": "formula", "criteria": "=Data!$B$2>5", "format": green}
    mine.conditional_format("C1:C3", rule)
    mine.add_sparkline("D1", {"range": "Data!B2:B4"})
    add_chart(book, mine, "F2", categories="=Data!$A$2:$A$4", values="=Data!$B$2:$B$4")
    last.write_column("A1", [3, 4])
    last.print_area("A1:B9")
    last.activate()
    book.define_name("sold", "=Data!$B$2:$B$4")


def saved_by(saver, data):
    """openpyxl drops saved results, sparklines and shapes."""
    if saver == "openpyxl":
        buffer = io.BytesIO()
        openpyxl.load_workbook(io.BytesIO(data)).save(buffer)
        return buffer.getvalue()
    if saver == "LibreOffice":
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "book.xlsx"
            path.write_bytes(data)
            return libreoffice.convert(path, Path(folder) / "out").read_bytes()
    return data


@cache
def users_book(saver):
    return saved_by(saver, written(_users_book))


def with_pivot_table():
    """The least that openpyxl will save as a pivot table of Data!A1:B4."""
    book = openpyxl.Workbook()
    book.active.title = "Data"
    place = Location("A1:B2", firstHeaderRow=1, firstDataRow=1, firstDataCol=1)
    pivot = TableDefinition(name="Pivot", cacheId=1, dataCaption="Values", location=place)
    source = CacheSource("worksheet", worksheetSource=WorksheetSource("A1:B4", sheet="Data"))
    pivot.cache = CacheDefinition(cacheSource=source, cacheFields=[CacheField(name="Show")])
    book.create_sheet("Mine").add_pivot(pivot)
    book["Mine"]["D1"].hyperlink = "#Data!A1"
    return packaged(book)


@cache
def _faults(data):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "book.xlsx"
        path.write_bytes(data)
        errors = OpenXmlValidator().validate(path).errors
    # The validator wants a font's properties in Excel's order. The standard and Excel take any.
    return {e.description for e in errors if e.severity.name == "ERROR" and "/font" not in e.path}


def _loose_ends(path):
    """Parts that are linked or declared but missing, and parts that nothing links to."""
    contents, linked = parts(path), set()
    for name in (name for name in contents if name.endswith(".rels")):
        folder = "/" + posixpath.dirname(posixpath.dirname(name))
        inner = (e for e in etree.fromstring(contents[name]) if e.get("TargetMode") != "External")
        targets = (e.get("Target") for e in inner if not e.get("Target").startswith("#"))
        linked |= {posixpath.normpath(posixpath.join(folder, to))[1:] for to in targets}
    types = etree.fromstring(contents["[Content_Types].xml"])
    declared = {entry.get("PartName")[1:] for entry in types if entry.get("PartName")}
    present = {name for name in contents if not name.endswith((".rels", "].xml"))}
    return (linked ^ present) | (declared - set(contents))


def checked(book, folder, *originals):
    """Save it, and require that it has no fault but those of the files that it was made from."""
    path = folder / "edited.xlsx"
    path.write_bytes(book.to_bytes())
    assert _faults(path.read_bytes()) - set().union(*map(_faults, originals)) == set()
    assert _loose_ends(path) == set()
    return path


def texts(path, tag, folder="xl/"):
    """The text of each such element in the parts under `folder`."""
    chosen = (
        xml for name, xml in parts(path).items() if name.startswith(folder) and ".xml" in name
    )
    return [element.text for xml in chosen for element in etree.fromstring(xml).iter(f"{{*}}{tag}")]
