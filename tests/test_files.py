"""Every workbook that we write is valid, and the ready-made ones are current."""

import re
from pathlib import Path
from xml.etree import ElementTree

import formulon_engine
import ironcalc
import openpyxl
import pytest
from books import parts, saved
from openpyxl.formula import Tokenizer
from openxml_audit import OpenXmlValidator

from xl_conformal import generate, refresh
from xl_conformal.sheet.catalogue import FUNCTIONS
from xl_conformal.templates import landmarks
from xl_conformal.templates.addin import manual

ROOT = Path(__file__).parent.parent
NAMES = ["pacing", "split", "lab", "lambdas", "self_check"]


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fresh")
    for name, data in (generate.generated() | {manual.BOOK: manual.workbook().data}).items():
        (folder / Path(name).name).write_bytes(data)
    return folder


def comparable(path):
    """The parts, without the time of saving, or float digits that vary between machines."""

    def rounded(found):
        return f"<v>{round(float(found[1]), 9):.8g}</v>"

    xml = {
        name: ElementTree.canonicalize(data.decode())
        for name, data in parts(path).items()
        if name != "docProps/core.xml"
    }
    return {
        name: re.sub(r"<v>(-?\d+\.\d+(?:e-?\d+)?)</v>", rounded, text) for name, text in xml.items()
    }


@pytest.mark.parametrize("name", NAMES)
def test_the_ready_made_workbooks_are_current(name, fresh):
    kept, made = (
        comparable(ROOT / "workbook_templates" / f"{name}.xlsx"),
        comparable(fresh / f"{name}.xlsx"),
    )
    assert [part for part in kept | made if kept.get(part) != made.get(part)] == [], (
        "Run: python -m xl_conformal.generate"
    )


def test_the_reference_is_current(fresh):
    assert (ROOT / "docs" / "functions.md").read_bytes() == (fresh / "functions.md").read_bytes()


def assert_valid(path):
    # The validator wants a font's properties in Excel's order. The standard and Excel take any.
    errors = [
        e
        for e in OpenXmlValidator().validate(path).errors
        if e.severity.name == "ERROR" and "/fonts[" not in e.path
    ]
    assert errors == []
    book = openpyxl.load_workbook(path)
    cells = (cell.value for sheet in book for row in sheet for cell in row if cell.data_type == "f")
    formulas = {getattr(value, "text", value) for value in cells}
    shapes = {re.sub(r"\d+", "", formula): formula for formula in formulas}
    for formula in [
        *shapes.values(),
        *(f"={name.attr_text}" for name in book.defined_names.values()),
    ]:
        tokens, depth = Tokenizer(formula).items, [0]
        for token in tokens:
            depth.append(
                depth[-1] + (token.type == "FUNC") * (1 if token.subtype == "OPEN" else -1)
            )
        assert len(formula) < 8_192 and max(depth) <= 64 and depth[-1] == 0
        assert all(len(token.value) <= 257 for token in tokens if token.subtype == "TEXT")
    for name, defined in book.defined_names.items():
        assert (
            not re.fullmatch(r"[a-z]{1,3}\d+|r\d*c\d*|[rc]", name, re.I)
            and len(defined.comment or "") <= 255
        )
    assert book.defined_names["xl_conformal_format"].attr_text.endswith((' 1"', 'pacing 3"'))


@pytest.mark.parametrize("name", [*(f"{name}.xlsx" for name in NAMES), manual.BOOK])
def test_the_xml_is_valid_and_within_excels_limits(name, fresh):
    assert_valid(fresh / name)


def test_so_is_a_table_of_bands_and_a_refreshed_workbook(cli, tmp_path):
    (tmp_path / "new.csv").write_text(
        "series,edition,as_of,outcome_date,forecast,actual\n<\x01>,1,2027-01-01,2027-02-01,5,\n"
    )
    cli("bands", "new.csv", "-o", "bands.xlsx")
    cli("new", "book.xlsx", "--method", "auto")
    assert cli("refresh", "book.xlsx", "--append", "new.csv").status == 0
    for name in ("bands.xlsx", "book.xlsx"):
        assert_valid(tmp_path / name)


# What Excel 2019 has, as a file spells it. A newer function here would show as #NAME?.
EXCEL_2019 = set(
    """ABS AND AVERAGE AVERAGEIFS COUNT COUNTA COUNTIF COUNTIFS CRITBINOM FIND FIXED FREQUENCY
    IF IFERROR INDEX INT ISERROR ISNUMBER ISTEXT LARGE LEFT LEN LOOKUP LOWER MATCH MAX MID MIN
    MOD N NA NOT OR RANK ROUND ROUNDUP ROW ROWS SMALL SQRT SUBSTITUTE SUM SUMPRODUCT TRIM
    MEDIAN SIGN STDEV VAR _xlfn.MAXIFS _xlfn.MINIFS DAY MONTH YEAR EXP LN SUMIFS SUMSQ""".split()
)


@pytest.mark.parametrize("name", ["pacing", "split", "lab"])
def test_templates_need_only_excel_2019_and_have_every_result_saved(name, fresh):
    sheets = b"".join(
        data for part, data in parts(fresh / f"{name}.xlsx").items() if "worksheets/" in part
    ).decode()
    formulas = re.sub(r'"[^"]*"', "", "\n".join(re.findall(r">([^<]+)</f>", sheets)))
    assert set(re.findall(r"([\w.]+)\(", formulas)) <= EXCEL_2019
    assert not re.search(r"(</f>|<f [^>]*/>)(?!<v>)", sheets)


@pytest.mark.parametrize("template", ["split", "pacing"])
def test_the_lambdas_pass_their_own_self_check(template, cli, tmp_path):
    cli("new", "book.xlsx", "--template", template, "--alpha", 0.5, "--gamma", 1, "--lambdas")
    assert saved(tmp_path / "book.xlsx", "self_check") is None
    model = ironcalc.load_from_xlsx("book.xlsx", "en", "UTC")
    model.evaluate()
    assert model.get_cell_value_by_ref("Self-check!A3") == "All 15 checks pass."


@pytest.mark.parametrize("profile", [None, formulon_engine.GERMAN])
def test_they_pass_it_in_formulon_too(profile, fresh):
    values = formulon_engine.recalculated((fresh / "lambdas.xlsx").read_bytes(), profile)
    assert values["Self-check", 3, 1] == "All 15 checks pass."


def test_lites_self_check_spells_each_call_as_a_web_add_ins(fresh):
    def texts(name, kind):
        book = openpyxl.load_workbook(fresh / name)
        cells = (c for title in ("Self-check", "Pacing") for row in book[title] for c in row)
        return "".join(
            getattr(c.value, "text", c.value) or "" for c in cells if c.data_type == kind
        )

    lite = texts("self_check.xlsx", "f")
    called = set(re.findall(r"(\w+)\(", lite))
    assert {name for name in called if "_" in name} == {f"_xldudf_{name}" for name in FUNCTIONS}
    assert lite.replace("_xldudf_", "") == texts(manual.BOOK, "f")
    assert "_xldudf_" not in texts("self_check.xlsx", "s")


def test_the_self_check_passes_on_the_functions_and_can_fail(fresh, tmp_path):
    book = openpyxl.load_workbook(fresh / "self_check.xlsx")
    del book.defined_names[landmarks.UNSAVED_AREA]
    for wrong, verdict in ((9, "All "), (10, "1 of ")):
        book["Self-check"]["C6"] = wrong
        book.save(tmp_path / "run.xlsx")
        refresh(tmp_path / "run.xlsx")
        assert saved(tmp_path / "run.xlsx", "self_check").startswith(verdict)


def test_no_workbook_has_both_a_lambda_and_an_add_in_function(fresh):
    assert b"LAMBDA" not in parts(fresh / manual.BOOK)["xl/workbook.xml"]
    assert "xl/vbaProject.bin" not in parts(fresh / "lambdas.xlsx")
