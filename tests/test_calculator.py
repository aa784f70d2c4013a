"""The evidence behind the allow-list: whatever is worked out here, another engine must confirm."""

import random

import generated_formulas
import ironcalc
import libreoffice
import pytest
import xlsxwriter

from xl_conformal.xlsx.addresses import Place
from xl_conformal.xlsx.calc.calculator import Calculator, Given
from xl_conformal.xlsx.calc.functions import ALLOWED
from xl_conformal.xlsx.calc.reach import calls
from xl_conformal.xlsx.calc.syntax import parse
from xl_conformal.xlsx.package import Package

# LibreOffice 7.4 lacks these, so ironcalc judges them.
NEWER = [
    '_xlfn.XLOOKUP("EAST",Data!C2:C13,Data!A2:A13,-1)',
    '_xlfn.XLOOKUP("a*",Data!C2:C13,Data!A2:A13,"none")',
    "_xlfn.XLOOKUP(Data!E9,Data!E2:E13,Data!C2:C13)",
    "IFERROR(_xlfn.XLOOKUP(99,Data!E2:E13,Data!C2:C13),0)",
    "SUM(_xlfn._xlws.FILTER(Data!A2:A13,Data!F2:F13>0.4))",
    'MAX(_xlfn._xlws.FILTER(Data!E2:F13,(Data!A2:A13>9)*(Data!C2:C13<>"East")))',
    "_xlfn.XLOOKUP(Data!E9,Data!E2:E13,Data!A2:A13,,0)",
    "_xlfn.LET(_xlpm.x,Data!A2:A13,_xlpm.n,COUNT(_xlpm.x),SUM(_xlpm.x)/_xlpm.n+"
    "_xlfn.LET(_xlpm.n,2,_xlpm.n))",
]


def worked_out(path, formulas, seed=0, arrays=()):
    """Our result for each formula, or None. They go down column A of a sheet named F."""
    with xlsxwriter.Workbook(path) as book:
        generated_formulas.add_data(book, seed)
        sheet = book.add_worksheet("F")
        # Without a format, LibreOffice would save some numbers as dates or truth values.
        sheet.set_column(0, 0, None, book.add_format({"num_format": "0.00"}))
        for row, formula in enumerate(formulas):
            sheet.write_formula(row, 0, f"{{={formula}}}" if row in arrays else formula, value="")
    calculator = Calculator(Package(path.read_bytes()), Given())
    results = (calculator.result(Place("F", "A", row + 1)) for row in range(len(formulas)))
    return [result.values[0] if result and result.sure else None for result in results]


@pytest.mark.parametrize("seed", [101, 102, 103])
def test_generated_formulas_agree_with_libreoffice_or_are_left_alone(seed, tmp_path):
    chance, path = random.Random(seed), tmp_path / "generated.xlsx"
    kinds = chance.choices(["number", "text", "test"], [4, 1, 1], k=8_000)
    formulas = [generated_formulas.formula(chance, kind, chance.randint(2, 6)) for kind in kinds]
    ours = worked_out(path, formulas, seed, arrays=range(0, len(formulas), 5))
    theirs = libreoffice.saved_values(libreoffice.recalculated(path))
    known = {row: value for row, value in enumerate(ours, 1) if value is not None}
    wrong = [
        (formulas[row - 1], value, theirs.get(("F", row, 1), ""))
        for row, value in known.items()
        if not libreoffice.agree(value, theirs.get(("F", row, 1), ""))
    ]
    assert wrong == []
    assert len(known) > 0.6 * len(formulas)
    confirmed = {call.name for row in known for call in calls(parse(formulas[row - 1]))}
    assert set(ALLOWED) - confirmed == {"XLOOKUP", "FILTER"}


@pytest.mark.parametrize("seed", range(5))
def test_newer_functions_agree_with_ironcalc(seed, tmp_path):
    ours = worked_out(tmp_path / "newer.xlsx", NEWER, seed, arrays=(4, 5))
    model = ironcalc.load_from_xlsx(str(tmp_path / "newer.xlsx"), "en", "UTC")
    model.evaluate()
    assert ours == pytest.approx([model.get_cell_value(2, row + 1, 1) for row in range(len(NEWER))])


def test_what_hangs_on_the_locale_or_the_program_is_left_alone(tmp_path):
    doubtful = [
        'VALUE("1,234")',
        '"0.5"+1',
        'COUNTIF(Data!F:F,">=90%")',
        'SUMIFS(Data!B:B,Data!B:B,">12,000")',
        'TRUE&""',
        "IF((1.1-1-0.1)*2=0,1,0)",
        "SUM(IF(Data!A2:A13>5,1,0))",
        "MATCH(20,Data!A2:A13)",
        '"Süd"<"Sz"',
        "YEAR(5)",
        "IFERROR(MYSTERY(1),0)",
        "A12+1",
    ]
    assert worked_out(tmp_path / "doubtful.xlsx", doubtful) == [None] * len(doubtful)


def test_a_chain_deeper_than_pythons_stack(tmp_path):
    formulas = [f"A{row + 1}+1" for row in range(1, 5_001)]
    assert worked_out(tmp_path / "chain.xlsx", formulas) == list(range(5_000, 0, -1))
