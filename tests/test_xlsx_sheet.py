"""A sheet's cells in and out of XML, against openpyxl's reading of them."""

import io

import numpy as np
import openpyxl
import pytest

from xl_conformal import InputError
from xl_conformal.xlsx import sheet_xml
from xl_conformal.xlsx.cell import CellError, Formula
from xl_conformal.xlsx.package import Package
from xl_conformal.xlsx.sheet import Formulas, Sheet
from xl_conformal.xlsx.sheet_xml import ROWS_AT_ONCE

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


@pytest.fixture(autouse=True, params=[1, sheet_xml.BYTES_AT_ONCE], ids=["by row", "at once"])
def stretches(request, monkeypatch):
    monkeypatch.setattr(sheet_xml, "BYTES_AT_ONCE", request.param)


def loaded(cells):
    return Sheet(
        f'<worksheet xmlns="{MAIN}"><sheetData>{cells}</sheetData></worksheet>'.encode(), []
    )


@pytest.mark.parametrize(
    "cells",
    [
        '<row r="2"><c r="A2" s="3"><v>7</v></c><c r="B2"/></row><row r="3"/>',
        '\n <row r="2">\n  <c r="A2" s="3">\n <v>7</v>\n </c>\n  <c r="B2"/>\n </row>\n',
        '<row r="2"><c s="3" r="A2"><v>7</v></c><c r="B2"></c></row>',
        '<row r="1"/><row><c r="A2" s="3"><v>7</v></c></row>',
        '<row r="2"><c r="A2" s="3"><v>7</v><!-- </c><c r="B2"><v>1</v> --></c></row>',
        '<row/><row><c s="3"><v>7</v></c><!-- <c r="B2"><v>1</v></c> --><c/></row>',
    ],
)
def test_each_spelling_of_a_row_gives_the_same_cells(cells):
    sheet = loaded(cells)
    assert (sheet.value("A", 2), sheet.style("A", 2)) == (7, "3")
    assert (sheet.filled_rows("A"), sheet.filled_rows("B")) == ([2], [])


@pytest.mark.parametrize(
    "cells",
    [
        '<row r="1"><c r="A1"><v>7</v></row>',
        '<row r="1"><c r="A1"/>',
        '<row r="1"><c r="A1"/></row><row r="1"><c r="A1"><v>7</v></c></row>',
        '<c r="A1"><v>7</v></c><row r="2"/>',
        '<row r="1"></row><c r="A1"><v>7</v></c>',
    ],
)
def test_a_cell_that_is_cut_short_repeated_or_in_no_row_is_refused(cells):
    with pytest.raises(InputError, match="damaged"):
        loaded(cells)


def test_filled_columns_come_back_cell_for_cell():
    rng, buffer = np.random.default_rng(0), io.BytesIO()
    openpyxl.Workbook().save(buffer)
    book, expected = Package(buffer.getvalue()), {}
    kinds = np.array([1.0, True, 0.0, False, 0.1, "1", "<é>", "#N/A", CellError("#N/A")], object)
    for letter, share in {"A": 1, "B": 0.5, "D": 0.002, "AA": 1}.items():
        start = 1 if letter == "A" else ROWS_AT_ONCE
        rows = [row for row in range(start, 3 * ROWS_AT_ONCE + 2) if rng.random() < share]
        values = rng.choice(kinds, len(rows)).tolist()
        book["Sheet"].fill(letter, rows, values, "")
        expected |= {f"{letter}{row}": value for row, value in zip(rows, values, strict=True)}

    saved = openpyxl.load_workbook(io.BytesIO(book.to_bytes())).active
    found = {
        c.coordinate: (c.value, c.data_type) for row in saved for c in row if c.value is not None
    }
    types = {float: "n", bool: "b", str: "s", CellError: "e"}
    assert found == {at: (value, types[type(value)]) for at, value in expected.items()}


def test_a_filled_cell_keeps_a_style_of_its_own():
    sheet = loaded('<row r="2"><c r="A2" s="3"/></row><row r="9"><c r="A9" s="3"/></row>')
    sheet.fill("A", range(1, 4), [1.0, 1.0], "5")
    assert [sheet.style("A", row) for row in (1, 2, 3, 9)] == ["5", "3", "5", "3"]
    assert list(sheet.values("A", range(1, 4))) == [1, 1, None]


def test_every_number_comes_back_to_its_last_digit():
    rng, buffer = np.random.default_rng(1), io.BytesIO()
    openpyxl.Workbook().save(buffer)
    book = Package(buffer.getvalue())
    sizes = 10.0 ** rng.integers(-30, 30, 500)
    numbers = [0.0, 10.0, 10.05, 1e15, 1e16, 1e20, 1e-7, *(rng.normal(size=500) * sizes).tolist()]
    book["Sheet"].fill("A", range(1, len(numbers) + 1), numbers, "")
    saved = openpyxl.load_workbook(io.BytesIO(book.to_bytes())).active
    assert [cell.value for cell in saved["A"]] == numbers


def test_a_search_for_formulas_sees_each_later_edit():
    sheet, follower = loaded(""), Formula("", ' t="shared" si="10"').xml()
    leader = Formula("1", ' t="shared" si="10" ref="A1:A4"').xml()
    sheet.fill("A", range(1, 5), [1.0] * 4, "20", Formulas([leader], follower))
    assert (sheet.unshared_rows("A"), sheet.unused_share()) == ([1], 11)
    assert (sheet.value("A", 4), sheet.style("A", 4)) == (1, "20")
    sheet.write("A", 2, 5.0)
    assert (sheet.unshared_rows("A"), sheet.spelled_rows("A")) == ([1, 2], [1])
    sheet.set_formula("A", 4, Formula("2"))
    assert (sheet.spelled_rows("A"), sheet.unshared_rows("A")) == ([1, 4], [1, 2, 4])
    sheet.clear("A", range(1, 2))
    assert sheet.unshared_rows("A") == [2, 4]
    sheet.move("A", {4: 9})
    assert sheet.spelled_rows("A") == [9]
    assert sheet.formula_rows("A", [range(3, 9)]) == [9]
    assert sheet.formula_rows("A", [range(4, 10)]) == [3]


def test_a_row_has_changed_only_if_it_differs_from_the_one_loaded():
    sheet = loaded('<row r="1"><c r="A1"><v>7</v></c><c r="B1"><v>1</v></c></row>')
    sheet.write("A", 1, 8.0)
    sheet.write("A", 2, 9.0)
    assert (sheet.changed_rows("A"), sheet.changed_rows("B")) == ([1, 2], [])
    sheet.write("A", 1, 7.0)
    assert sheet.changed_rows("A") == [2]


@pytest.mark.parametrize("lost", ["</worksheet>", "</sheetData>"])
def test_a_sheet_that_does_not_end_is_refused(lost):
    xml = f'<worksheet xmlns="{MAIN}"><sheetData><row r="1"/></sheetData></worksheet>'
    with pytest.raises(InputError, match="damaged"):
        Sheet(xml.replace(lost, "").encode(), [])


def test_a_rows_span_of_columns_is_dropped_as_it_may_have_grown():
    sheet = loaded('<row r="1" spans="1:1" ht="9"><c r="A1"/></row>')
    sheet.write("Z", 1, 1.0)
    assert b'<row r="1" ht="9">' in b"".join(sheet.xml())


def test_an_error_is_not_written_as_the_text_that_spells_it():
    sheet = loaded("")
    sheet.fill("A", range(1, 3), ["#N/A", CellError("#N/A")], "")
    assert list(map(type, sheet.values("A", range(1, 3)))) == [str, CellError]


def test_a_sheet_with_one_far_off_value_is_refused_before_it_is_loaded(monkeypatch):
    monkeypatch.delattr(Sheet, "__init__")
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active["Z1048576"] = 1
    book.save(buffer)
    with pytest.raises(InputError, match="stray cells"):
        Package(buffer.getvalue())["Sheet"]
