"""The worksheet functions through xlwings' own call path and VBA generator."""

import datetime as dt
import inspect
import re
from decimal import Decimal
from importlib.metadata import entry_points

import pandas as pd
import pytest
import xlwings_bridge
from cases import Refused, check, upto
from xlwings_bridge import ERROR_CODES, LEFT_OUT, Cells

from xl_conformal import pacing_bands, udfs
from xl_conformal.sheet.catalogue import FUNCTIONS
from xl_conformal.sheet.examples import DATA, EXAMPLES

VBA_RESERVED = set(
    """abs and any array as attribute boolean byref byte byval call caller case circle close
    const currency date debug decimal declare dim do double each else empty end enum eqv erase
    error event exit false fix for friend function get global goto if imp in input int integer
    is len let like line local lock long loop me mod name new next not nothing null on open
    option optional or paramarray preserve print private property pset public put redim rem
    resume return scale seek select set sgn shared single spc static step stop string sub tab
    then to true type typeof until variant wend while with write xor""".split()
)


def column(*cells):
    return Cells([[cell] for cell in cells])


def whole_column(*cells):
    return column(*cells, *[None] * (1_048_576 - len(cells)))


def test_every_function_has_an_example():
    assert {example.function for example in EXAMPLES} == set(FUNCTIONS)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.formula)
def test_examples(example, excel):
    arguments = [
        LEFT_OUT if a is None else Cells(DATA[a]) if a in DATA else a for a in example.arguments
    ]
    result = excel(example.function, *arguments)
    rows, (top, left) = result if isinstance(result, list) else [[result]], example.corner
    part = [
        row[left - 1 :][: len(example.expected[0])]
        for row in rows[top - 1 :][: len(example.expected)]
    ]
    check(part, Refused("") if example.expected == [["#INPUT!"]] else example.expected)


@pytest.mark.parametrize(
    "scores",
    [
        Cells([upto(9)]),
        Cells([upto(9)[i::3] for i in range(3)]),
        column(*map(Decimal, range(1, 10))),
        tuple((v,) for v in upto(9)),
    ],
    ids=["row", "block", "currency", "array"],
)
def test_any_shape_of_range(scores, excel):
    assert excel("CONFORMAL_Q", scores, 0.2) == 8


def test_whole_columns_pair_up_and_may_have_a_heading(excel):
    assert excel("CONFORMAL_Q", whole_column("Error", *upto(9)), 0.2) == 8
    past = whole_column("Forecast", 100.0, 100.0), whole_column("Actual", 110.0)
    check(excel("FORECAST_BAND", 200.0, *past, 0.5), [[180, 220]])
    check(excel("CONFORMAL_Q", whole_column("#N/A", 1.0)), Refused("position 1"))


@pytest.mark.parametrize("error", ERROR_CODES)
def test_errors_are_never_blanks_or_numbers(error, excel):
    block = Cells([[1.0, 2.0], [ERROR_CODES[error], 3.0]])
    check(excel("CONFORMAL_Q", block, 0.5), Refused(f"row 2, column 1: found the error {error}"))


def test_results_keep_a_rows_shape_and_a_blank_range_is_not_left_out(excel):
    assert excel("CONFORMAL_MISS", Cells([[1.0, 5.0]]), 0.0, 2.0) == [[0, 1]]
    one = (1.0, 1.0, 2.0, 0.5, *[LEFT_OUT] * 6)
    check(excel("FORECAST_BAND", *one, column(None)), Refused("weights"))
    check(excel("CONFORMAL_Q", column(dt.datetime(2026, 1, 1))), Refused("not a number"))


def test_the_loop_chained_by_hand_runs_through_unbounded_rounds(excel):
    level, trail = 0.1, []
    for actual in (120.0, 500.0, None, *[100.0] * 9):
        [[lower, upper]] = excel(
            "CONFORMAL_BAND", 100.0, column(*upto(9)), column(level), "absolute"
        )
        miss = excel("CONFORMAL_MISS", column(actual), column(lower), column(upper))
        level = excel("ACI_STEP", column(level), column(miss))
        trail.append((upper, miss, level))
    assert trail[:3] == [(109, 1, 0.055), ("unbounded", 0, 0.06), ("unbounded", "", 0.06)]
    assert trail[-2:] == [("unbounded", 0, 0.1), (109, 0, 0.105)]


@pytest.mark.parametrize(
    "date",
    [
        lambda year: dt.datetime(year, 3, 1),
        lambda year: float((dt.date(year, 3, 1) - dt.date(1899, 12, 30)).days),
    ],
    ids=["Windows", "Lite"],
)
def test_pacing_bands_spills_beside_its_history(date, excel):
    rows = [
        ["My shows", *[None] * 3],
        ["Outcome date", "Days out", "Forecast", "Actual"],
        [date(2023), 30.0, 100.0, 110.0],
        [None] * 4,
        [date(2024), 30.0, 200.0, None],
    ]
    spilled = excel("PACING_BANDS", Cells(rows), 0.5)
    check(
        [row[:2] for row in spilled],
        [["", ""], ["lower", "upper"], ["unbounded"] * 2, ["", ""], [180, 220]],
    )
    rows[2][2] = ERROR_CODES["#DIV/0!"]
    check(
        excel("PACING_BANDS", Cells(rows)),
        Refused('row 3, column "Forecast": found the error #DIV/0!'),
    )


def excel_length(text):
    return len(text.encode("utf-16-le")) // 2


@pytest.mark.parametrize(
    "reason",
    ["the hall flooded " * 20, "🌊" * 150, "Wet. Shut; " * 60],
    ids=["words", "emoji", "list"],
)
def test_no_text_in_a_spill_is_too_long_for_windows(reason, excel):
    rows = [["Edition", "Outcome date", "Days out", "To date", "Actual", "Exclude"]] + [
        [year, dt.datetime(year, 3, 1), 30.0, 100.0, year - 1900.0, reason * (year == 2025)]
        for year in range(2021, 2027)
    ]
    whole = pacing_bands(pd.DataFrame(rows[1:], columns=rows[0]), 0.5).status.tolist()
    header, *spilled = excel("PACING_BANDS", Cells(rows), 0.5)
    shown = [row[header.index("status")] for row in spilled]
    assert excel_length(whole[4]) > 300 and 240 < excel_length(shown[4]) <= 255
    assert shown[:4] + shown[5:] == whole[:4] + whole[5:]
    assert shown[4][:60] == whole[4][:60] and "…" in shown[4]
    if ";" not in reason:
        assert shown[4].endswith("; pickup forecast by xl_conformal")


def test_a_long_refusal_keeps_its_remedy(excel):
    refusal = excel("CONFORMAL_CHANCE", 1.0, 1.0, column(1.0, 2.0), column(1.0, "#" + "x" * 300))
    assert len(refusal) <= 255 and "position 2" in refusal
    assert refusal.endswith("Fix that cell, or clear it.")


def test_vba_wrappers_have_legal_names_and_help_that_fits(bridge):
    vba, wizard = bridge.submit(xlwings_bridge.wrappers).result()
    heads = dict(re.findall(r"^Function (\w+)\((.*)\)", vba, re.M))
    assert set(heads) == set(wizard) == set(FUNCTIONS)
    assert heads["CONFORMAL_BAND"] == "forecast, scores, Optional alpha, Optional score"
    assert max(map(len, vba.splitlines())) < 1_024
    for name, (summary, arguments) in wizard.items():
        assert not ({name.lower(), *arguments} & VBA_RESERVED) and name.lower() not in arguments
        assert all(re.fullmatch(r"[A-Za-z]\w*", word) for word in (name, *arguments))
        assert all(
            10 < len(text) <= 255 and "Positional" not in text
            for text in (summary, *arguments.values())
        )


def test_arguments_are_named_as_in_python():
    for function in FUNCTIONS.values():
        twins = [
            "history" if name == "frame" else name
            for name in inspect.signature(function.twin).parameters
        ]
        # A worksheet has no options for reading a history.
        reading = ("columns", "editions", "year_end") if "history" in twins else ()
        # These two answer beside the rows given, which a plain series does not have.
        reading += ("horizon",) * (function.name in ("PACING_BANDS", "COVERAGE_REPORT"))
        assert [argument.name for argument in function.arguments] == [
            n for n in twins if n not in ("model", *reading)
        ]


def test_the_lite_plugin_is_this_module():
    [plugin] = (
        point for point in entry_points(group="xlwings_lite") if point.name == "xl_conformal"
    )
    assert plugin.load() is udfs
    assert (
        udfs.CONFORMAL_Q([[1.0], [""], [2.0], [3.0]], [[0.5]])
        == udfs.CONFORMAL_Q([1, 2, 3], alpha=0.5)
        == 2
    )
