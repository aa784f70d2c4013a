"""The engine for our own columns against formualizer, cell for cell."""

import re
from functools import partial
from graphlib import CycleError

import formualizer_engine
import numpy as np
import pytest
from books import new_book
from portfolios import planner
from shows import shows
from test_pacing_formulas import SETTINGS, untidy

from xl_conformal.templates.pacing import large
from xl_conformal.xlsx import engine
from xl_conformal.xlsx.addresses import Area, column_letters
from xl_conformal.xlsx.cell import CellError, same
from xl_conformal.xlsx.engine import criteria, ranges, worked_out
from xl_conformal.xlsx.runs import Run

LAST = 41
ODD_NAMES = {"S0": "=1+1", "S1": "What?  Ünï", "S2": "Wh* 🎪", "S3": "<&> ~|"}


def differences(runs, ours, theirs):
    return [
        (run.sheet, run.column, row, run.title, a, b)
        for run, *results in zip(runs, ours, theirs, strict=True)
        for row, (a, b) in enumerate(zip(*results, strict=True), run.first)
        if not same(a, b) or isinstance(a, bool) != isinstance(b, bool)
    ]


@pytest.fixture
def compared(monkeypatch):
    """The differences, for each time that the engine is run."""
    found = []

    def by_both(runs, names):
        ours = worked_out(runs, names)
        found.append(differences(runs, ours, formualizer_engine.worked_out(runs, names)))
        return ours

    monkeypatch.setattr(engine, "worked_out", by_both)
    return found


@pytest.mark.parametrize("seed", range(100, 112))
def test_every_cell_of_an_untidy_workbook(seed, tmp_path, compared):
    score, floor, _ = SETTINGS[seed % 4]
    frame = untidy(seed).replace(ODD_NAMES)
    frame = frame.drop(columns=["group"] * (seed % 2) + ["forecast"] * (seed % 3 == 0))
    new_book(tmp_path, frame, "--alpha", 0.3, "--score", score, "--floor", floor)
    assert compared == [[]]


@pytest.mark.parametrize("live", [True, False])
@pytest.mark.parametrize("kind", ["products", "counts", "one row"])
def test_every_cell_of_each_kind_of_workbook(kind, live, tmp_path, compared, monkeypatch):
    frames = {
        "products": planner(4, 30, 3),
        "counts": shows(np.random.default_rng(3), 14, 3, "mixed", 12)[0],
        "one row": planner(1, 2, 1)[-1:],
    }
    if not live:
        monkeypatch.setattr(large, "LIVE_ROWS", 0)
    new_book(tmp_path, frames[kind], live=live)
    assert compared == [[]]


def on_row(formula, row):
    """{A} is that column's cell on this row, {A-1} the one above and {A+1} the one below."""
    return re.sub(r"\{([A-Z])([-+]1)?\}", lambda at: f"{at[1]}{row + int(at[2] or 0)}", formula)


def sheet(formulas, seed=0, **given):
    """Columns A to C hold values, and the formulas go in D onward."""
    rng = np.random.default_rng(seed)
    columns = {
        "A": rng.choice(np.array([-2.5, 0.0, 1.0, 2.0, 7.0, None, "Ab", "aB", "c"], object), 40),
        "B": rng.integers(1, 6, 40).astype(float),
        "C": rng.choice(np.array([0.1 + 0.2, 0.25, 3.0, 40.0, None], object), 40),
    } | given
    runs = [Run("S", letter, 2, LAST, values=list(cells)) for letter, cells in columns.items()]
    for number, formula in enumerate(formulas, 4):
        runs.append(Run("S", column_letters(number), 2, LAST, partial(on_row, formula)))
    letters = {"mixed": "A", "whole": "B", "sparse": "C"}
    return runs, {name: Area.down("S", letter, 2, LAST) for name, letter in letters.items()}


@pytest.mark.parametrize(
    "formulas",
    [
        ['{A}=""', "{A}=0", '{A}="AB"', "{A}<>{C}", "{A}={A+1}", "{A}", '{A}&""<>{A-1}&""'],
        ["{A}>{B}", "{B}<={A}", "{A}<0", '{A}>="b"', "{C}<1"],
        ["{A}+1", "1/{C}", "-{A}", "ABS({A})", "SIGN({A})", "INT({A})", "{B}^{C}", "LN({C})"],
        ["COUNT({A},{C})", "MAX({A},{C},-9)", "MIN(mixed)", "N({A})", "MEDIAN({B},2,4)"],
        ["1/({B}-1)", 'IFERROR({D},"no")', "{D}>0", '{D}=""', "ISNUMBER({D})", "SUM(D$2:{D})"],
        ["INDEX(mixed,{B}*9)", "INDEX(whole,{B}+0.5)", "ISNUMBER(INDEX(whole,{B}*9))"],
        ['IF({A}="","",MATCH({A},mixed,0))', "MATCH({B}+2,whole,0)", "RANK({B},whole,1)"],
        ["LARGE(sparse,{B}*8)", "SMALL(mixed,{B})", "LARGE(whole,{B}-1)", "COUNTA(mixed)"],
        ["COUNT(INDEX(mixed,{B}):INDEX(mixed,3))", "SUM(INDEX(whole,{B}):INDEX(whole,{B}*8))"],
        ['COUNTIFS(whole,{B},mixed,">"&{B}-3)', 'COUNTIF(mixed,"<>")', 'COUNTIF(mixed,"ab")'],
        ['SUMIFS(sparse,whole,"<>"&{B})', 'MAXIFS(mixed,whole,{B},mixed,"<0")'],
        ["AVERAGEIFS(sparse,whole,{B}*2)", 'MINIFS(sparse,whole,">="&{B})'],
        ['SUMPRODUCT((mixed>{B})*(mixed<>""),sparse)', "SUMPRODUCT(--(mixed={A}))"],
        ["ROUND({B}/8,2)", "ROUND(-{B}/2,0)", "FIXED({B}*1234.5,0)", "ROUNDUP({B}/3,0)"],
        ['TRIM(" a  "&{A})', 'FIND("b",{A})', 'MID({A}&"xyz",2,{B})', '{B}/4&"%"'],
        [
            "N({D-1})+{B}",
            "N({E+1})+{D}",
            "IF({B}=1,MAX(F$1:{F-1})+1,IFERROR(LOOKUP(1E+99,F$1:{F-1}),0))",
        ],
        ["LARGE(A$2:{A},{B})", "SMALL(C$2:{C},2)", "COUNT(A$2:{A})", "COUNT({A}:A$41)"],
        ["LARGE(INDEX(mixed,2):INDEX(mixed,{B}*8),3)", "COUNT(E$1:{E-1})+{B}"],
        ['COUNTIFS(whole,{B},sparse,"<>"&3,mixed,"ab")', "COUNTIFS(whole,{B},mixed,1)"],
        ["COUNTIFS(B$2:{B},{B},C$3:{C+1},3)", 'SUMIFS(C$2:{C},B$2:{B},{B},A$2:{A},">=1")'],
        ["SUMPRODUCT(B$2:{B},C$2:{C})", "SUMPRODUCT(B$2:{B}*C$2:{C})", "SUMPRODUCT(A$2:{A}*2)"],
        ["1/({B}-1)", "IFERROR(IF({B}<3,{D},1),-1)", "IFERROR(IFERROR(1/0,{D}),-1)"],
        ["1/({B}-1)", "IFERROR(INDEX(D$2:D$41,{B}),-1)", 'SUMPRODUCT(--(D$2:{D}=""))'],
        ["AND({B}>1,{B}-2)", "OR({B}>4,{C})", "NOT({C})", "N({A})=0", "COUNT({C})=0"],
        ["INDEX(whole,{B}*8)", "COUNTIF({B}:B$41,{B})", "SUMPRODUCT((A$2:{A}*2>0)*1)"],
        [
            "SMALL(INDEX(whole,1):INDEX(whole,IF(ROW()<5,2,40)),40)",
            "1/({B}-1)",
            "LARGE(E$2:{E},1)",
        ],
        ['IF({B}>2,"",{A})', 'SUMPRODUCT(--(D$2:D$41=""))'],
        ["{E}*2", "N({F-1})+{B}", "IF({D}>50,0,{D})"],
        ["1/({B}-1)", "N({D})", "MAX({D},1)", "MAX(D$2:{D})", "SUMPRODUCT(D$2:{D},B$2:{B})"],
        ["1/({B}-1)", "MATCH({D},whole,0)", "SUMPRODUCT((D$2:{D}>0)*1)", "SUMPRODUCT({B},2)"],
        ["1/({B}-1)", 'SUMPRODUCT(--(D$2:{D}="x"))', "MAX(whole,{B}*1.5)", "ROWS(A$2:{A})"],
        ["INDEX(B$2:B$4,{B})", "SUM(INDEX(B$2:B$4,2):INDEX(B$2:B$4,{B}))", "ROW(A$7)+ROW()"],
        ['COUNTIFS(whole,{B},mixed,"AB")', 'COUNTIFS(whole,{B},mixed,"<>AB")'],
        ["MINIFS(sparse,whole,{B}*2)", "COUNTIF(B$2:{B},{B+1})", "MATCH({B},B$2:B$4,0)"],
        ["VAR(whole)", "STDEV(B$2:{B},9)", "YEAR(45000+{B}*200)", "DAY(45000+{B})"],
        ["SUMPRODUCT(2^(B$2:{B}-1))"],
        ['SUMPRODUCT(--(A$2:{A}<>"ab"))', "SUMPRODUCT(--(A$2:{A}<>1))"],
        ['SUMPRODUCT(--(mixed&""<>sparse&""))', 'SUMPRODUCT(--(mixed&""<>mixed&""))'],
        ['SUMPRODUCT(--(mixed={"AB",7}))', 'SUMPRODUCT(--(mixed&"x"="abx"))'],
        ["ROW()*2", "MATCH({B}*3-1,D$3:D$41,1)"],
    ],
)
def test_formulas_over_blanks_text_and_errors(formulas, monkeypatch):
    for seed in range(3):
        # Each seed takes another way between what suits a few cells and what suits many.
        monkeypatch.setattr(criteria, "FEW_ROWS", (0, 8, 99)[seed])
        monkeypatch.setattr(ranges, "FEW_PLACES", (0, 2, 99)[seed])
        runs, names = sheet(formulas, seed)
        both = (each(runs, names) for each in (worked_out, formualizer_engine.worked_out))
        # Which error it is differs between programs, and no formula of ours asks.
        ours, theirs = (
            [["error" if isinstance(v, CellError) else v for v in cells] for cells in results]
            for results in both
        )
        assert differences(runs, ours, theirs) == []


def test_a_number_joined_to_a_criterion_keeps_15_digits():
    """0.1 + 0.2 is spelled 0.3, and is a speck above it."""
    runs, names = sheet(['COUNTIF(sparse,">"&{C})'], C=[0.1 + 0.2] * 40)
    assert worked_out(runs, names)[-1] == [40] * 40


def test_a_result_too_large_for_a_cell_is_an_error():
    runs, names = sheet(["{C}*{C}", "SUMPRODUCT(sparse,sparse)", "{C}^2"], C=[1e200] * 40)
    results = worked_out(runs, names)[-3:]
    assert {(type(value), value) for cells in results for value in cells} == {(CellError, "#NUM!")}


def test_a_place_before_the_first_is_an_error_and_not_the_last():
    runs, names = sheet(["INDEX(whole,{B}-1)"], B=[1.0] * 40)
    assert set(worked_out(runs, names)[-1]) == {"#REF!"}


def test_a_stretch_that_leaves_its_range_is_an_error():
    runs, names = sheet(["SUM(INDEX(whole,{B}):INDEX(whole,2))"], B=[-1.0, 41.0] * 20)
    assert set(worked_out(runs, names)[-1]) == {"#REF!"}


def test_lookup_of_a_huge_number_finds_the_last_number():
    runs, names = sheet(["LOOKUP(1E+99,A$2:{A})"], A=[5.0, "text", 3.0, None] * 10)
    assert worked_out(runs, names)[-1] == [5, 5, 3, 3] * 10


def test_an_array_formula_picks_among_a_ranges_numbers():
    """By hand, since formualizer's ISNUMBER reads only a range's first cell."""
    formulas = ["MAX(IF(ISNUMBER(mixed),whole))", "MIN(IF(ISNUMBER(mixed),9,whole))"]
    runs, names = sheet(formulas, A=[5.0, "text", 3.0, None] * 10, B=[1.0, 8.0, 2.0, 7.0] * 10)
    results = worked_out([run._replace(array=True) for run in runs], names)
    assert results[-2:] == [[2] * 40, [7] * 40]


@pytest.mark.parametrize(
    ("formula", "right"),
    [
        ('"a"<"B"', True),
        ('"Z"<"b"', False),
        ("(-{C}*0)&(1=1)", "0TRUE"),
        ('COUNTIFS(whole,2,mixed,"<>")', 20),
        ('COUNTIF(mixed,"<>")', 30),
        ('COUNTIF(mixed,">"&"zzz")', 0),
        ("COUNTIF(sparse,A$5)", 10),
        ('COUNTIFS(whole,2,mixed,">"&A$2)', 10),
        ("SUMPRODUCT(--(whole<A$3))", 40),
        ("SUMPRODUCT(A$3)", 0),
        ('SUMPRODUCT(--(mixed={"TEXT",5}))', 20),
        ("LARGE(one,1)", 5),
    ],
)
def test_corners_worked_by_hand(formula, right):
    given = {"A": [5.0, "text", 7.0, None], "B": [1.0, 2.0, 2.0, 2.0], "C": [0.0, 1.0, 1.0, 1.0]}
    runs, names = sheet([formula], **{letter: cells * 10 for letter, cells in given.items()})
    assert worked_out(runs, names | {"one": Area.down("S", "A", 2, 2)})[-1] == [right] * 40


@pytest.mark.parametrize(
    "reading",
    [
        "SUM({D},1)",
        "MATCH({D},whole,0)",
        'SUMPRODUCT(--(D$2:D$3="x"))',
        'SUMPRODUCT(--(D$2:D$3=""))',
        'SUMPRODUCT(--(D$2:D$3>"x"))',
        "COUNTIF(whole,{D})",
        "COUNTIFS(whole,99,mixed,{D})",
    ],
)
def test_an_error_is_passed_on_as_it_is(reading):
    assert set(worked_out(*sheet(["1/0", reading]))[-1]) == {"#DIV/0!"}


def test_a_formula_that_gives_no_text_is_not_blank_to_a_criterion():
    assert worked_out(*sheet(['""', 'COUNTIF(D$2:D$41,"<>")']))[-1] == [40] * 40


def test_a_cell_waits_for_the_one_below_it():
    cells = [Run("S", "A", 1, 1, lambda _: "A2+1"), Run("S", "A", 2, 2, lambda _: "2*3")]
    assert worked_out(cells, {}) == [[7], [6]]


def test_each_error_has_its_own_name():
    runs, names = sheet(["1/0", "SQRT(-1)", '"a"+1', "NA()"])
    errors = [cells[0] for cells in worked_out(runs, names)[-4:]]
    assert errors == ["#DIV/0!", "#NUM!", "#VALUE!", "#N/A"]


def test_a_typed_truth_value_is_no_number_and_empty_text_is_blank():
    runs, names = sheet(["{A}", "COUNT(mixed)", "COUNTA(mixed)"], A=[True, "", 1, 2.0] * 10)
    copied, numbers, filled = worked_out(runs, names)[-3:]
    assert list(map(repr, copied[:4])) == ["True", "0.0", "1.0", "2.0"]
    assert (numbers[0], filled[0]) == (20, 30)


def test_a_cell_that_reads_itself_is_not_given_a_result():
    with pytest.raises(CycleError):
        worked_out(*sheet(["N({D})+1"]))


def test_a_users_text_is_never_run():
    text = "__import__('os').abort() \" ' \\ {row}"
    runs, names = sheet(['{A}&""', "COUNTIF(mixed,{A})"], A=[text] * 40)
    assert worked_out(runs, names)[-2:] == [[text] * 40, [40] * 40]


def test_a_function_that_the_engine_lacks_is_named():
    with pytest.raises(NotImplementedError, match="COSH"):
        worked_out(*sheet(["COSH({B})"]))
