"""Columns and rules edited on one sheet, as openpyxl and LibreOffice then find them."""

import io

import openpyxl
import pytest
from openpyxl.formula.translate import Translator
from savers import SAVERS, checked, users_book, written

from xl_conformal.xlsx import formula_text, rules
from xl_conformal.xlsx.addresses import Area, Place
from xl_conformal.xlsx.columns import set_column
from xl_conformal.xlsx.package import Package

each_saver = pytest.mark.parametrize("saver", SAVERS)


def columns(sheet):
    return {
        number: (round(entry.width), entry.hidden, entry.outlineLevel)
        for entry in sheet.column_dimensions.values()
        if entry.min
        for number in range(entry.min, entry.max + 1)
    }


@each_saver
def test_a_column_is_split_from_its_neighbours(saver, tmp_path):
    book = Package(users_book(saver))
    set_column(book, "Data", "J", width=7)
    set_column(book, "Data", "D", hidden=True, outline_level=2)
    set_column(book, "Data", "B", width=40, hidden=True)
    set_column(book, "Data", "B", hidden=False)
    set_column(book, "Data", "A", width=5)
    set_column(book, "Last one", "C", outline_level=1, style=book["Data"].style("B", 2))
    after = openpyxl.load_workbook(checked(book, tmp_path, users_book(saver)))
    before = columns(openpyxl.load_workbook(io.BytesIO(users_book(saver)))["Data"])
    changes = {1: (5, False, 0), 2: (40, False, 0), 4: (16, True, 2), 10: (7, False, 0)}
    assert columns(after["Data"]) == before | changes
    assert after["Data"].sheet_format.outlineLevelCol == 2
    assert columns(after["Last one"])[3] == (9, False, 1)
    assert after["Last one"].column_dimensions["C"].number_format == "0.000"


@pytest.mark.parametrize(
    "formula", ['LOG10(A1)+$B2*C$3&"A1"', "SUM('Q1 2024'!A1:B2,C:$D,3:4)*1.5E3", "rate_A1+T[A1]"]
)
def test_a_formula_moves_as_openpyxl_moves_it(formula):
    wanted = Translator(f"={formula}", "A1").translate_formula("C6")
    assert "=" + formula_text.moved(formula, 5, 2) == wanted


def _ruled(book):
    sheet = book.add_worksheet("S")
    for ref, formula, colour in (
        ("A2:A9", "=A2>$H2", "#110000"),
        ("A2:A9", '=A2="E1"', "#220000"),
        ("B2:C9", "=D2>0", "#330000"),
        ("E2:E9", "=TRUE", "#440000"),
        ("G2:G9", "=SUM($D:$F)>0", "#550000"),
        ("I2:I9", "=Other!$E$1>0", "#660000"),
    ):
        look = book.add_format({"font_color": colour})
        sheet.conditional_format(ref, {"type": "formula", "criteria": formula, "format": look})
    sheet.conditional_format("E11:E12", {"type": "data_bar", "data_bar_2010": True})
    sheet.data_validation("A2:C9", {"validate": "custom", "value": "=A2>$H$1"})
    sheet.data_validation("K1", {"validate": "list", "source": ["a", "b"]})
    book.add_worksheet("Other")


def formats(sheet):
    return {
        (str(block.sqref), *rule.formula, rule.dxf and rule.dxf.font and rule.dxf.font.color.rgb)
        for block in sheet.conditional_formatting
        for rule in block.rules
    }


def validations(sheet):
    return {(str(rule.sqref), rule.formula1) for rule in sheet.data_validations.dataValidation}


@each_saver
def test_rules_are_pasted_onto_a_range(saver, tmp_path):
    source, book = Package(written(_ruled)), Package(users_book(saver))
    for sheet in ("Mine", "Last one"):
        rules.copy_conditional_formats(source, Place("S", "A", 5), book, Area.of(sheet, "M3:M7"))
        rules.copy_validation(source, Place("S", "B", 5), book, Area.of(sheet, "M3:M7"))
    after = openpyxl.load_workbook(checked(book, tmp_path, users_book(saver)))
    pasted = {("M3:M7", "M3>$H3", "FF110000"), ("M3:M7", 'M3="E1"', "FF220000")}
    assert formats(after["Last one"]) == pasted
    assert formats(after["Mine"]) == pasted | {("C1:C3", "Data!$B$2>5", None)}
    assert validations(after["Last one"]) == {("M3:M7", "M3>$H$1")}
    assert validations(after["Mine"]) == {("M3:M7", "M3>$H$1"), ("B1", "Data!$A$2:$A$4")}
    ranks = [
        rule.priority for block in after["Mine"].conditional_formatting for rule in block.rules
    ]
    assert ranks == sorted(set(ranks))
    with pytest.raises(LookupError, match="S!Z1"):
        rules.copy_validation(source, Place("S", "Z", 1), book, Area.of("Mine", "A1"))


def test_a_pasted_validation_takes_the_place_of_the_old(tmp_path):
    source, book = Package(written(_ruled)), Package(written(_ruled))
    rules.copy_validation(source, Place("S", "K", 1), book, Area.of("S", "A1:A20"))
    rules.copy_validation(source, Place("S", "K", 1), book, Area.of("S", "C5:L5"))
    rules.copy_validation(source, Place("S", "A", 2), book, Area.of("S", "K1:K2"))
    assert validations(openpyxl.load_workbook(checked(book, tmp_path))["S"]) == {
        ("A1:A20", '"a,b"'),
        ("C5:L5", '"a,b"'),
        ("B2:C4 B5 B6:C9", "B2>$H$1"),
        ("K1:K2", "K1>$H$1"),
    }
