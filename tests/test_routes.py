"""The table of cases, through Python, xlwings, LAMBDAs, native formulas, refresh and commands."""

import io
import math

import formulon_engine
import ironcalc
import libreoffice
import numpy as np
import openpyxl
import pandas as pd
import pytest
from cases import BAND, CASES, CHANCE, PAST, Error, Q, Refused, check
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.formula import ArrayFormula
from xlwings_bridge import ERROR_CODES, Cells

import xl_conformal
from xl_conformal.sheet import formulas
from xl_conformal.templates import lambdas


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=[case.name for case in cases])


def as_column(argument):
    return argument if isinstance(argument, list) else [argument]


def shape(case):
    return np.shape(case.expected) if isinstance(case.expected, list) else (1, 1)


def in_words(value, lower=False):
    if math.isinf(value):
        return "unbounded" if (value < 0) == lower else "empty"
    return "" if math.isnan(value) else value


@each(CASES)
def test_python(case):
    try:
        result = getattr(xl_conformal, case.function.lower())(*case.arguments)
    except ValueError as error:
        got = f"#INPUT! {error}"
    else:
        if case.function == BAND:
            bounds = zip(np.ravel(result.lower), np.ravel(result.upper), strict=True)
            got = [[in_words(lower, True), in_words(upper)] for lower, upper in bounds]
        else:
            got = [[in_words(value)] for value in np.ravel(result)]
    check(got, case.expected)


@each(CASES)
def test_xlwings(case, excel):
    ranges = [
        Cells(
            [
                [ERROR_CODES[cell] if isinstance(cell, Error) else cell]
                for cell in as_column(argument)
            ]
        )
        for argument in case.arguments
    ]
    check(excel(case.function, *ranges), case.expected)


def sheet_for(book, number, case):
    """A sheet with each argument down a column from D on, and those ranges' addresses."""
    sheet, ranges = book.create_sheet(f"case{number}"), []
    for column, argument in enumerate(case.arguments, 4):
        for row, cell in enumerate(as_column(argument), 1):
            sheet.cell(
                row, column, '=""' if cell == "" else "=NA()" if isinstance(cell, Error) else cell
            )
        letter = get_column_letter(column)
        ranges.append(
            f"{letter}1:{letter}{len(argument)}" if isinstance(argument, list) else f"{letter}1"
        )
    return sheet, ranges


def calls_workbook(path, with_lambdas):
    book = openpyxl.Workbook()
    for number, case in enumerate(CASES):
        sheet, ranges = sheet_for(book, number, case)
        rows, columns = shape(case)
        formula = f"={case.function}({','.join(ranges)})"
        sheet["A1"] = ArrayFormula(f"A1:{get_column_letter(columns)}{rows}", formula)
    if with_lambdas:
        lambdas.add_to(book)
    book.save(path)
    return path


def result_cells(value_at, case):
    rows, columns = shape(case)
    return [[value_at(r, c) for c in range(1, columns + 1)] for r in range(1, rows + 1)]


@pytest.fixture(scope="module")
def ironcalc_model(tmp_path_factory):
    path = calls_workbook(tmp_path_factory.mktemp("lambdas") / "cases.xlsx", with_lambdas=True)
    model = ironcalc.load_from_xlsx(str(path), "en", "UTC")
    model.evaluate()
    return model


@each(CASES)
def test_lambdas(case, ironcalc_model):
    sheet = 1 + CASES.index(case)
    check(
        result_cells(lambda r, c: ironcalc_model.get_cell_value(sheet, r, c), case), case.expected
    )


@pytest.fixture(scope="module", params=[None, formulon_engine.GERMAN], ids=["English", "German"])
def formulon_values(request, tmp_path_factory):
    path = calls_workbook(tmp_path_factory.mktemp("lambdas") / "cases.xlsx", with_lambdas=True)
    return formulon_engine.recalculated(path.read_bytes(), request.param)


@each(CASES)
def test_lambdas_in_formulon(case, formulon_values):
    sheet = f"case{CASES.index(case)}"
    check(result_cells(lambda r, c: formulon_values.get((sheet, r, c), ""), case), case.expected)


def test_lambdas_take_whole_columns_with_a_heading():
    book = openpyxl.Workbook()
    for row in [("Forecast", "Actual"), *zip(*PAST, strict=True)]:
        book.active.append(row)
    book.active["D1"] = "=CONFORMAL_Q(B:B,0.2)"
    book.active["D2"] = "=CONFORMAL_CHANCE(210,200,A:A,B:B)"
    lambdas.add_to(book)
    book.save(file := io.BytesIO())
    values = formulon_engine.recalculated(file.getvalue())
    check([[values["Sheet", row, 4]] for row in (1, 2)], [[110], [1.5 / 5]])


@pytest.fixture(scope="module")
def refreshed_values(tmp_path_factory):
    path = calls_workbook(tmp_path_factory.mktemp("refresh") / "cases.xlsx", with_lambdas=False)
    xl_conformal.refresh(path)
    return libreoffice.saved_values(path)


@each(CASES)
def test_refresh(case, refreshed_values):
    sheet = f"case{CASES.index(case)}"
    check(result_cells(lambda r, c: refreshed_values.get((sheet, r, c), ""), case), case.expected)


def native(case, ranges):
    """The formulas that a template would use, one to a result cell."""
    given = dict(enumerate(ranges))
    if case.function == "ACI_STEP":
        return [formulas.aci_step(*ranges[:2], given.get(2, "0.1"), given.get(3, "0.05"))]
    if case.function == "MIN_CALIB_N":
        return [formulas.min_n(given.get(0, "0.1"), given.get(1, "1"))]
    if case.function == "CONFORMAL_MISS":
        return [formulas.miss(*ranges)]
    first = int(case.function == BAND)
    n = f"COUNT({ranges[first]})"
    k = formulas.rank(n, given.get(first + 1, "0.1"))
    q = formulas.quantile(n, k, f"SMALL({ranges[first]},{k})")
    if case.function == Q:
        return [q]
    score = given.get(3, '"relative"')
    divisor = formulas.scale(ranges[0], score)
    return [formulas.bound(upper, ranges[0], f"({q})", score, divisor) for upper in (False, True)]


ONE_ANSWER = [
    c
    for c in CASES
    if not isinstance(c.expected, Refused) and shape(c)[0] == 1 and c.expected != ""
    if c.function != CHANCE
]


@pytest.fixture(scope="module")
def libreoffice_values(tmp_path_factory):
    book, path = openpyxl.Workbook(), tmp_path_factory.mktemp("native") / "cases.xlsx"
    for number, case in enumerate(ONE_ANSWER):
        sheet, ranges = sheet_for(book, number, case)
        for column, formula in enumerate(native(case, ranges), 1):
            sheet.cell(1, column, f"={formula}")
    book.save(path)
    return libreoffice.saved_values(libreoffice.recalculated(path))


@each(ONE_ANSWER)
def test_native_formulas(case, libreoffice_values):
    sheet = f"case{ONE_ANSWER.index(case)}"
    check(result_cells(lambda r, c: libreoffice_values[sheet, r, c], case), case.expected)


PAST_ACTUAL = {
    "relative": lambda s: 100 + 100 * s,
    "absolute": lambda s: 100 + s,
    "sqrt": lambda s: 100 + 10 * s,
    "ape": lambda s: 100 / (1 + s),
}


@each([c for c in ONE_ANSWER if c.function == BAND and len(c.arguments) == 4])
def test_command_line(case, cli, tmp_path):
    forecast, scores, alpha, score = case.arguments
    rows = [
        f"{year}-01-01,{year}-02-01,100,{PAST_ACTUAL[score.lower()](s)!r}"
        for year, s in enumerate(scores, 2001)
    ]
    lines = ["as_of,outcome_date,forecast,actual", *rows, f"2030-01-01,2030-02-01,{forecast},"]
    (tmp_path / "past.csv").write_text("\n".join(lines))
    last = pd.read_csv(
        io.StringIO(
            cli("bands", "past.csv", "--alpha", alpha, "--score", score, "--floor", "none").out
        )
    ).iloc[-1]
    check([[in_words(last.lower, True), in_words(last.upper)]], case.expected)
