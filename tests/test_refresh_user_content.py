"""What users add to a workbook survives a refresh, and their formulas never stay stale."""

import io
import math
import re
import zipfile
from pathlib import Path

import libreoffice
import openpyxl
import pytest
import xlsxwriter
import xlwings
from books import HISTORY, edited, new_book, parts, repack
from openpyxl.worksheet.table import Table
from portfolios import portfolio
from savers import PIXEL

from xl_conformal import InputError, refresh


@pytest.fixture
def rich(tmp_path):
    """A user's own macro workbook that calls our functions. Its saved results date from q = 1."""
    path = tmp_path / "rich.xlsm"
    with (
        xlsxwriter.Workbook(path) as book,
        zipfile.ZipFile(Path(xlwings.__file__).with_name("quickstart.xlsm")) as macros,
    ):
        book.add_vba_project(io.BytesIO(macros.read("xl/vbaProject.bin")), is_stream=True)
        sheet, other = book.add_worksheet("Mine"), book.add_worksheet("Other")
        sheet.write_column("A1", ["Error", *range(1, 10)])
        sheet.write_column("B1", [100, 200, 300])
        sheet.write_formula("C1", "=CONFORMAL_Q(A:A,0.2)", value=1)
        sheet.write_formula("C2", "=C1*2", value=2)
        sheet.write_formula("C3", "=IFERROR(MYSTERY(C1),0)", value=77)
        sheet.write_formula("C4", "=SUMPRODUCT(LN(B1:B3))*C1", value=15.607)
        sheet.write_formula("C5", "=CONFORMAL_Q(ABS(A2:A10-20),0.1)", value=1)
        sheet.write_formula("C6", '=CONFORMAL_BAND(B1,A2:A10,,"absolute")', value=1)
        sheet.write_dynamic_array_formula(
            "E1:F2", '=CONFORMAL_BAND(B1:B3,A2:A10,,"absolute")', value=1
        )
        sheet.write_formula("H1", "=SUM(F1:F3)", value=0)
        sheet.insert_textbox("J2", "A note")
        sheet.insert_image("J20", "dot.png", {"image_data": io.BytesIO(PIXEL)})
        sheet.add_sparkline("H5", {"range": "Mine!A2:A10"})
        sheet.write_comment("A2", "A comment")
        sheet.conditional_format("A2:A10", {"type": "data_bar", "data_bar_2010": True})
        sheet.set_row(7, 40)
        other.write_formula("A1", "=MYSTERY(1)+NOW()", value=3)
        other.write_dynamic_array_formula("B1:B3", "=SEQUENCE(3)", value=1)
    return path


def test_only_the_cells_that_need_it_change(rich):
    before = parts(rich)
    refresh(rich)
    after = parts(rich)
    assert list(after) == list(before)
    assert [name for name in before if before[name] != after[name]] == ["xl/worksheets/sheet1.xml"]
    old, new = (contents["xl/worksheets/sheet1.xml"] for contents in (before, after))
    assert old.partition(b"</sheetData>")[2] == new.partition(b"</sheetData>")[2]
    assert b'customHeight="1"' in new and re.search(rb'cm="1"[^>]*><f t="array" ref="E1:F3"', new)


def test_results_are_current_or_gone(rich):
    notes = refresh(rich).notes
    sheet = openpyxl.load_workbook(rich, data_only=True)["Mine"]
    assert [cell.value for cell in sheet["C"][:6]] == pytest.approx(
        [8, 16, None, 8 * math.log(6e6), 19, 91]
    )
    assert [[cell.value for cell in row] for row in sheet["E1:F3"]] == [
        [91, 109],
        [191, 209],
        [291, 309],
    ]
    assert sheet["H1"].value == 627
    assert "Mine!C3: the old results were cleared" in notes[0]
    before = rich.read_bytes()
    assert not refresh(rich).changed and rich.read_bytes() == before


def test_a_users_formulas_on_ours_follow_an_append(tmp_path):
    frame = portfolio(20, 3)

    def add(book):
        mine = book.create_sheet("Mine")
        mine["A1"], mine["A2"], mine["A3"] = (
            f"=COUNT('{HISTORY}'!E:E)",
            "=SUM(h_forecast)",
            "=forecasts_judged+1",
        )
        book.create_sheet("Further")["A1"] = "=Mine!A1*2"
        book[HISTORY]["BZ1"], book[HISTORY]["BZ2"] = "Mine", "=MAX(E:E)"

    path = libreoffice.recalculated(
        edited(new_book(tmp_path, frame[:50], "--plus-minus", "8%"), add)
    )
    assert refresh(path, frame).notes == []
    book = openpyxl.load_workbook(path, data_only=True)
    assert [cell.value for cell in book["Mine"]["A"]] == pytest.approx(
        [60, frame.forecast.sum(), 61]
    )
    assert (book["Further"]["A1"].value, book[HISTORY]["BZ2"].value) == (120, frame.forecast.max())


def test_what_a_user_adds_to_the_history_sheet_stays(tmp_path, rich):
    frame = portfolio(20, 3)
    path = new_book(tmp_path, frame[:50])
    contents, name = parts(path), "xl/worksheets/sheet3.xml"
    extras = re.search(
        rb"<extLst><ext [^>]*>.*</extLst>",
        parts(rich)["xl/worksheets/sheet1.xml"].partition(b"<legacyDrawing")[2],
    )[0]
    contents[name] = contents[name].replace(b"</worksheet>", extras + b"</worksheet>")
    contents["customXml/item1.xml"] = b"<mine/>"
    refresh(repack(path, contents), frame)
    after = parts(path)
    assert extras in after[name]
    assert all(
        after[part] == contents[part]
        for part in contents
        # Our charts keep a copy of what they plot, which the new rows change.
        if not part.startswith(("xl/worksheets/sheet", "xl/charts/chart", "xl/workbook.xml"))
    )


def test_names_and_tables_give_right_results_or_none(tmp_path):
    path = tmp_path / "named.xlsx"
    right = {
        "CONFORMAL_Q(Errors[Size],0.2)": 9,
        "CONFORMAL_Q(ABS(mine),0.2)": 9,
        "SUM(Errors[Size])+CONFORMAL_Q(growing,0.2)": 64,
        'ROUND(CONFORMAL_BAND(100.26,mine,0.2,"absolute"),1)': 91.3,
        "IFERROR(CONFORMAL_Q(ABS(INDEX(mine,0,1)),0.2),0)": 9,
        "CONFORMAL_Q(B1:B2,0.5)": None,
    }
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("S")
        sheet.add_table(
            "A1:A11",
            {
                "name": "Errors",
                "columns": [{"header": "Size"}],
                "data": [[i] for i in range(1, 11)],
            },
        )
        sheet.write_formula("B1", "=MYSTERY(A2)", value=5)
        sheet.write_formula("E3", "=Errors[[#This Row],[Size]]*MIN_CALIB_N(0.2)", value=-1)
        book.define_name("S!mine", "=S!$A$2:$A$11")
        book.define_name("growing", "=OFFSET(S!$A$2,0,0,COUNT(S!$A:$A),1)")
        for row, formula in enumerate(right):
            sheet.write_formula(row, 3, formula, value=-1)
    refresh(path)
    sheet = openpyxl.load_workbook(path, data_only=True)["S"]
    assert [cell.value for cell in sheet["D"][: len(right)]] == list(right.values())
    assert sheet["E3"].value == 8
    assert "S!D6" in refresh(path).notes[0]


def test_notes_under_our_tables_stay_and_a_users_table_grows(tmp_path):
    frame = portfolio(20, 3)

    def add(book):
        book["Coverage"]["A200"], book["Board"]["A90"] = "My note", "Another"
        book[HISTORY].add_table(Table(displayName="Mine", ref="A1:F51"))

    path = edited(new_book(tmp_path, frame[:50]), add)
    refresh(path, frame)
    book = openpyxl.load_workbook(path)
    assert (book["Coverage"]["A200"].value, book["Board"]["A90"].value) == ("My note", "Another")
    assert book[HISTORY].tables["Mine"].ref == "A1:F61"
    with pytest.raises(InputError, match="cell A200: the table needs to grow"):
        refresh(path, frame.assign(series=[f"New {i}" for i in frame.index]))
    with pytest.raises(InputError, match='"Outlook", cell A9'):
        refresh(edited(path, lambda book: book["Outlook"].cell(9, 1, "In the lines")))


def test_a_row_that_a_users_formula_points_at_stays_put(tmp_path):
    frame = portfolio(20, 3)

    def point(book):
        book.create_sheet("Mine")["A1"] = f"='{HISTORY}'!E40"
        del book["Coverage"]

    path = edited(new_book(tmp_path, frame.drop(index=5)), point)
    assert "not moved" in refresh(path, frame).notes[0]
    assert openpyxl.load_workbook(path, data_only=True)["Mine"]["A1"].value == frame.forecast[39]
