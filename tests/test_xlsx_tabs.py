"""Whole sheets copied, removed and renamed, as openpyxl and LibreOffice then find them."""

import io

import libreoffice
import openpyxl
import pytest
from books import parts
from openpyxl.chart import BarChart, Reference
from openpyxl.formatting.rule import Rule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat
from openpyxl.worksheet.datavalidation import DataValidation
from savers import (
    PIXEL,
    SAVERS,
    add_chart,
    checked,
    packaged,
    saved_by,
    texts,
    users_book,
    with_pivot_table,
    written,
)

from xl_conformal import InputError
from xl_conformal.xlsx import formula_text
from xl_conformal.xlsx.drawings import charts_on, has_attachments, remove_chart
from xl_conformal.xlsx.package import Package
from xl_conformal.xlsx.styles import copy_dxf, copy_styles
from xl_conformal.xlsx.tabs import activate, copy_sheet, remove_sheet, rename_sheet

each_saver = pytest.mark.parametrize("saver", SAVERS)


def fresh():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Board"
    for row in (["A <title> & more"], [2], [3], ["=A2*A3"]):
        sheet.append(row)
    sheet["A1"].font, sheet["A1"].alignment = Font(b=True, sz=18), Alignment(wrap_text=True)
    sheet["A2"].fill, sheet["A2"].number_format = PatternFill("solid", "FFAA00"), "0.0%"
    sheet["A3"].border, sheet["A3"].number_format = Border(top=Side("thick")), "0.000"
    sheet.column_dimensions["B"].width, sheet.column_dimensions["B"].font = 33, Font(strike=True)
    sheet.row_dimensions[6].height, sheet.row_dimensions[6].font = 40, Font(u="double")
    sheet.merge_cells("A1:C1")
    look = DifferentialStyle(font=Font(color="FF0000"), numFmt=NumberFormat(164, "0.00000"))
    sheet.conditional_formatting.add("A2:A4", Rule("expression", formula=["A2>2"], dxf=look))
    sheet.add_data_validation(DataValidation("whole", formula1="1", formula2="9", sqref="A2"))
    sheet.print_area, sheet.print_title_rows, sheet.auto_filter.ref = "A1:H20", "1:1", "A1:A4"
    sheet.page_setup.orientation = "landscape"
    chart = BarChart()
    chart.add_data(Reference(sheet, 1, 2, 1, 4))
    sheet.add_chart(chart, "C3")
    book.create_sheet("Workings").sheet_state = "hidden"
    return packaged(book)


def look(cell):
    font = cell.font
    lettering = (font.name, font.sz, font.b, font.i, font.u, font.strike)
    return lettering, *map(repr, (cell.fill.fgColor, cell.border.top, cell.alignment))


def cells(sheet):
    return {c.coordinate: (c.value, c.number_format, look(c)) for row in sheet for c in row}


def loaded(data):
    return openpyxl.load_workbook(io.BytesIO(data))


def selected(book):
    return [sheet.title for sheet in book if sheet.sheet_view.tabSelected]


@each_saver
def test_a_copied_sheet_is_the_same_and_the_others_are_untouched(saver, tmp_path):
    source, book = fresh(), Package(users_book(saver))
    copy_sheet(source, "Board", book, 0)
    copy_sheet(source, "Workings", book, 3)
    assert book.edited
    path = checked(book, tmp_path, users_book(saver))
    after, before = openpyxl.load_workbook(path), loaded(users_book(saver))
    assert after.sheetnames == ["Board", "Data", "Mine", "Workings", "Last one"]
    assert after.active.title == "Last one" and selected(after) == ["Last one"]
    assert after["Workings"].sheet_state == "hidden"
    for sheet in before:
        assert cells(after[sheet.title]) == cells(sheet)
        assert after[sheet.title].print_area == sheet.print_area
    [theirs] = after["Mine"].conditional_formatting
    assert theirs.rules[0].dxf.fill.bgColor.rgb == "FF00FF00"

    copy = after["Board"]
    assert cells(copy) == cells(loaded(source.to_bytes())["Board"])
    assert copy.column_dimensions["B"].width == 33 and copy.column_dimensions["B"].font.strike
    assert (copy.row_dimensions[6].height, copy.row_dimensions[6].font.u) == (40, "double")
    assert (copy.print_area, copy.print_title_rows) == ("'Board'!$A$1:$H$20", "$1:$1")
    assert (str(copy.merged_cells), copy.page_setup.orientation) == ("A1:C1", "landscape")
    [[rule]] = (block.rules for block in copy.conditional_formatting)
    assert (rule.dxf.font.color.rgb, rule.dxf.numFmt.formatCode) == ("00FF0000", "0.00000")
    assert "A2" in copy.data_validations.dataValidation[0]
    assert copy._charts[0].series[0].val.numRef.f == "'Board'!$A$2:$A$4"
    assert len(texts(path, "clrScheme", "xl/theme/")) == 1 and after.loaded_theme
    assert texts(path, "TitlesOfParts", "docProps/") == []
    values = libreoffice.saved_values(libreoffice.recalculated(path))
    assert (values["Board", 4, 1], values["Mine", 3, 1]) == (6, 60)


@each_saver
def test_any_programs_sheets_can_be_copied_out(saver, tmp_path):
    source, book = Package(users_book(saver)), fresh()
    source["Data"].write("C", 2, 99.0)
    for name in source.tabs:
        copy_sheet(source, name, book, len(book.tabs))
    after = openpyxl.load_workbook(checked(book, tmp_path, users_book(saver)))
    for sheet in loaded(source.to_bytes()):
        assert cells(after[sheet.title]) == cells(sheet)
        assert len(after[sheet.title]._charts) == len(sheet._charts)
    assert (after["Data"]["C2"].value, after["Data"]["A1"].comment.text) == (99, "A comment")
    assert after.active.title == "Board" and set(selected(after)) <= {"Board"}


def test_rich_text_and_the_plain_style_survive_a_copy(tmp_path):
    def fill(book):
        book.formats[0].set_font_name("Courier")
        sheet = book.add_worksheet("Rich")
        sheet.write_rich_string("A1", "Plain ", book.add_format({"bold": True}), "bold")

    book = fresh()
    copy_sheet(Package(written(fill)), "Rich", book, 1)
    cell = openpyxl.load_workbook(checked(book, tmp_path), rich_text=True)["Rich"]["A1"]
    assert (str(cell.value), cell.value[1].font.b, cell.font.name) == (
        "Plain bold",
        True,
        "Courier",
    )


def test_what_cannot_be_done_is_refused_and_changes_nothing():
    def fill(book):
        book.add_worksheet("Table").add_table("A1:B3")
        book.add_worksheet("Spill").write_dynamic_array_formula("A1:A2", "=SEQUENCE(2)")

    source, book = Package(written(fill)), fresh()
    for refused, words in (
        (lambda: copy_sheet(source, "Table", book, 0), "with its table"),
        (lambda: copy_sheet(source, "Spill", book, 0), "with its spill"),
        (lambda: copy_sheet(fresh(), "Board", book, 0), "Rename your sheet"),
        (lambda: rename_sheet(book, "Board", "WORKINGS"), "Rename your sheet"),
        (lambda: rename_sheet(book, "Board", "A/B"), "cannot name a sheet"),
        (lambda: rename_sheet(book, "Board", "x" * 32), "cannot name a sheet"),
        (lambda: remove_sheet(book, "Board"), "only visible sheet"),
        (lambda: activate(book, "Workings"), "hidden"),
    ):
        with pytest.raises(InputError, match=words):
            refused()
    assert not book.edited


@each_saver
def test_a_style_is_merged_once(saver, tmp_path):
    source, book = fresh(), Package(users_book(saver))
    look = source["Board"].style("A", 2)
    style, dxf = (
        copy_styles(source, [look], book)[look],
        copy_dxf(source, "0", book),
    )
    once = book.parts["xl/styles.xml"]
    assert copy_styles(source, [look], book)[look] == style
    assert copy_dxf(source, "0", book) == dxf == "1" and book.parts["xl/styles.xml"] == once
    book["Mine"].write("A", 20, 1.0, style=style)
    cell = openpyxl.load_workbook(checked(book, tmp_path, users_book(saver)))["Mine"]["A20"]
    assert (cell.number_format, cell.fill.fgColor.rgb) == ("0.0%", "00FFAA00")


@each_saver
def test_a_removed_sheet_takes_its_parts_and_leaves_errors_behind(saver, tmp_path):
    book = Package(users_book(saver))
    remove_sheet(book, "Data")
    path = checked(book, tmp_path, users_book(saver))
    after = openpyxl.load_workbook(path)
    assert after.sheetnames == ["Mine", "Last one"] and after.active.title == "Last one"
    assert [sheet.print_area for sheet in after] == ["", "'Last one'!$A$1:$B$9"]
    assert [name for name in parts(path) if "comment" in name or "vml" in name] == []
    assert texts(path, "f", "xl/charts/") == ["#REF!", "#REF!"]
    assert after.defined_names["sold"].value == "#REF!"
    assert (after["Mine"]["A1"].value, after["Mine"]["A2"].value) == (
        "=SUM(#REF!)",
        '="Data!B2 is "&#REF!',
    )


@each_saver
def test_a_sheet_can_be_replaced_under_the_formulas_that_read_it(saver, tmp_path):
    source, book = fresh(), Package(users_book(saver))
    rename_sheet(source, "Board", "Last one")
    remove_sheet(book, "Last one", keep_references=True)
    copy_sheet(source, "Last one", book, 0)
    path = checked(book, tmp_path, users_book(saver))
    after = openpyxl.load_workbook(path)
    assert after.active.title == "Mine" and selected(after) == ["Mine"]
    assert libreoffice.saved_values(libreoffice.recalculated(path))["Mine", 4, 1] == 2


@each_saver
def test_every_reference_follows_a_rename(saver, tmp_path):
    book = Package(users_book(saver))
    book["Data"].write("B", 2, 11.0)
    rename_sheet(book, "Data", "Ann's <old> data")
    path = checked(book, tmp_path, users_book(saver))
    everything = b"".join(parts(path).values()).replace(b"Data!B2 is ", b"")
    assert b"Data!" not in everything and b"Data'!" not in everything
    mine, new = openpyxl.load_workbook(path)["Mine"], "'Ann''s <old> data'!"
    assert mine["A6"].hyperlink.location == f"{new}A2"
    assert mine.data_validations.dataValidation[0].formula1 == f"{new}$A$2:$A$4"
    assert mine._charts[0].series[0].val.numRef.f == f"{new}$B$2:$B$4"
    values = libreoffice.saved_values(libreoffice.recalculated(path))
    assert [values["Mine", row, 1] for row in (1, 2, 3)] == [61, "Data!B2 is 11", 61]


def test_a_rename_reaches_shapes_tables_and_chart_sheets_and_spares_the_rest(tmp_path):
    def fill(book):
        book.add_worksheet("Data").write("A1", 1)
        sheet = book.add_worksheet("Mine")
        sheet.insert_textbox("D1", "", {"textlink": "=Data!$A$1", "url": "internal:Data!A1"})
        sheet.add_table("A1:A3", {"columns": [{"formula": "=Data!$A$1"}]})
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "=Data!$A$1:$A$2"})
        picture = book.add_chartsheet("Picture")
        picture.set_chart(chart)
        picture.activate()
        book.add_worksheet("Apart").write_formula("A1", "=Mine!A2")

    data = written(fill)
    book = Package(data)
    rename_sheet(book, "Data", "Old")
    activate(book, "Mine")
    after = parts(checked(book, tmp_path, data))
    assert b"Data!" not in b"".join(after.values())
    assert b"textlink=\"'Old'!$A$1\"" in after["xl/drawings/drawing1.xml"]
    assert b"#'Old'!A1" in after["xl/drawings/_rels/drawing1.xml.rels"]
    assert [name for name in after if b'tabSelected="1"' in after[name]] == [book.paths["Mine"]]
    apart = book.paths["Apart"]
    assert after[apart] == parts(io.BytesIO(data))[apart]


def test_a_rename_reaches_a_pivot_tables_source():
    book = with_pivot_table()
    rename_sheet(book, "Data", "Old data")
    mine = loaded(book.to_bytes())["Mine"]
    assert mine._pivots[0].cache.cacheSource.worksheetSource.sheet == "Old data"
    assert mine["D1"].hyperlink.target == "#'Old%20data'!A1"


@pytest.mark.parametrize(
    ("formula", "renamed", "removed"),
    [
        ("data!A1+'Data'!$B:$B", "'New'!A1+'New'!$B:$B", "#REF!+#REF!"),
        ("Data!A1:Data!B2", "'New'!A1:'New'!B2", "#REF!:#REF!"),
        ("A1:Data!B2", "A1:'New'!B2", "A1:#REF!"),
        ("Data!local*Data!#REF!", "'New'!local*'New'!#REF!", "#REF!*#REF!"),
        ("SUM(Data:End!A1)", "SUM('New:End'!A1)", "SUM('Mid way:End'!A1)"),
        ("SUM('Data:Mid way'!A1)", "SUM('New:Mid way'!A1)", "SUM('Mid way'!A1)"),
        ('\'a"b\'!A1&Data!A1&""', "'a\"b'!A1&'New'!A1&\"\"", '\'a"b\'!A1&#REF!&""'),
        ('"it\'s ""Data!A1"""&MyData!A1&My.Data!A1&\'My Data\'!A1', None, None),
        ("[1]Data!A1+'[1]Data'!A1+[1]End:Data!A1+Sales[Data!A1]+Data", None, None),
    ],
)
def test_only_references_to_the_sheet_are_respelled(formula, renamed, removed):
    assert formula_text.renamed(formula, "Data", "New") == (renamed or formula)
    tabs = ["Data", "Mid way", "End"]
    assert formula_text.without_sheet(formula, "Data", tabs) == (removed or formula)


@each_saver
def test_one_sheet_is_active(saver, tmp_path):
    book = Package(users_book(saver))
    activate(book, "Mine")
    after = openpyxl.load_workbook(checked(book, tmp_path, users_book(saver)))
    assert after.active.title == "Mine" and selected(after) == ["Mine"]


@each_saver
def test_charts_are_removed_one_by_one(saver, tmp_path):
    def fill(book):
        sheet = book.add_worksheet("S")
        add_chart(book, sheet, "D1", values="=S!$A$1:$A$3")
        add_chart(book, sheet, "D20", values="=S!$B$1:$B$3")

    data = saved_by(saver, written(fill))
    book = Package(data)
    first, second = charts_on(book, "S")
    assert (first.references, second.references) == (["S!$A$1:$A$3"], ["S!$B$1:$B$3"])
    assert not has_attachments(book, "S")
    remove_chart(book, "S", first.part)
    [left] = openpyxl.load_workbook(checked(book, tmp_path, data))["S"]._charts
    assert left.series[0].val.numRef.f == "S!$B$1:$B$3"
    remove_chart(book, "S", second.part)
    after = parts(checked(book, tmp_path, data))
    assert not any("drawing" in name or b"<drawing" in xml for name, xml in after.items())


ATTACHMENTS = {
    "Comment": lambda sheet: sheet.write_comment("A1", "Mine"),
    "Picture": lambda sheet: sheet.insert_image("A1", "a.png", {"image_data": io.BytesIO(PIXEL)}),
    "Shape": lambda sheet: sheet.insert_textbox("A1", "Mine"),
    "Table": lambda sheet: sheet.add_table("A1:B3"),
    "Link": lambda sheet: sheet.write_url("A1", "internal:Bare!A1"),
    "Sparkline": lambda sheet: sheet.add_sparkline("A1", {"range": "B1:B3"}),
}


@pytest.mark.parametrize("saver", ["XlsxWriter", "LibreOffice"])
def test_attachments_are_seen_and_outlast_the_chart_beside_them(saver, tmp_path):
    def fill(book):
        book.add_worksheet("Bare")
        for name, attach in ATTACHMENTS.items():
            attach(sheet := book.add_worksheet(name))
            add_chart(book, sheet, "H1", values="=Bare!$A$1:$A$3")

    data = saved_by(saver, written(fill))
    book = Package(data)
    for name in ATTACHMENTS:
        remove_chart(book, name, charts_on(book, name)[0].part)
    path = checked(book, tmp_path, data)
    after = Package(path.read_bytes())
    assert [name for name in after.tabs if has_attachments(after, name)] == list(ATTACHMENTS)
    assert texts(path, "graphicFrame") == [] and len(texts(path, "pic")) == 1


@each_saver
def test_names_are_added_changed_and_removed(saver, tmp_path):
    book = Package(users_book(saver))
    book.set_name("sold", book.names()["sold"])
    book.remove_name("absent")
    assert not book.edited
    book.set_name("SOLD", "Data!$B$2")
    book.set_name("sold", "1", "Mine")
    for number in range(200):
        book.set_name(f"name_{number}", f'"<{number}>"')
    book.remove_name("Name_7")
    after = openpyxl.load_workbook(checked(book, tmp_path, users_book(saver)))
    wanted = {f"name_{n}": f'"<{n}>"' for n in range(200) if n != 7} | {"sold": "Data!$B$2"}
    assert book.edited and {k: v.value for k, v in after.defined_names.items()} == wanted
    assert after["Mine"].defined_names["sold"].value == "1"


def test_the_first_name_and_the_last(tmp_path):
    book = Package(written(lambda book: book.add_worksheet()))
    book.set_name("only", "1")
    assert texts(checked(book, tmp_path), "definedName") == ["1"]
    book.remove_name("only")
    assert texts(checked(book, tmp_path), "definedNames") == []
