"""One table of cases for every route. Expected values follow from the definitions.

A list is a column of cells, None an empty cell, and Error an error cell.
"""

from typing import NamedTuple


class Error(str):
    pass


class Refused(NamedTuple):
    """`mention` must be in the message."""

    mention: str


class Case(NamedTuple):
    name: str
    function: str
    arguments: tuple
    expected: object


def upto(n):
    return [float(i) for i in range(1, n + 1)]


def check(got, expected):
    """`got` is what cells show: a value, a list of rows, or a refusal's text."""
    flat = [cell for row in got for cell in row] if isinstance(got, list) else [got]
    if isinstance(expected, Refused):
        assert str(flat[0]).startswith("#INPUT!") and expected.mention in flat[0], got
        return
    wanted = (
        [cell for row in expected for cell in row] if isinstance(expected, list) else [expected]
    )
    assert len(flat) == len(wanted), got
    for cell, value in zip(flat, wanted, strict=True):
        same = (
            cell == value
            if isinstance(value, str) or isinstance(cell, str)
            else abs(cell - value) < 1e-7
        )
        assert same, (got, expected)


NINE = [0.018, 0.024, 0.031, 0.039, 0.046, 0.055, 0.072, 0.098, 0.141]
U, Q, BAND, STEP, MISS = "unbounded", "CONFORMAL_Q", "CONFORMAL_BAND", "ACI_STEP", "CONFORMAL_MISS"
CHANCE = "CONFORMAL_CHANCE"
# Errors of -5%, +10%, +3% and -1% of the forecast.
PAST = ([100.0] * 4, [95.0, 110.0, 103.0, 99.0])
# Errors of +20 and +30: 20% and 7.5% of the forecast, and 2 and 1.5 of its square root.
SIZES = ([100.0, 400.0], [120.0, 430.0])

CASES = [
    Case("nine at 90", Q, (upto(9), 0.1), 9),
    Case("nine by default", Q, (upto(9),), 9),
    Case("nine at 1 - 0.9", Q, (upto(9), 1 - 0.9), 9),
    Case("nine at 80", Q, (upto(9), 0.2), 8),
    Case("nine at 95", Q, (upto(9), 0.05), U),
    Case("24 at 0.44", Q, (upto(24), 0.44), 14),
    Case("eight at 90", Q, (upto(8), 0.1), U),
    Case("blanks are not zeros", Q, ([*upto(8), None, ""], 0.1), U),
    Case("blanks are skipped", Q, ([None, *upto(9), ""], 0.2), 8),
    Case("one cell", Q, ([5.0], 0.5), 5),
    Case("no scores", Q, ([None, None], 0.5), U),
    Case("negative scores", Q, ([-3.0, -2.0, -1.0], 0.5), -2),
    Case("level under 0", Q, (upto(9), -0.035), U),
    Case("level of 0.9", Q, (upto(9), 0.9), 1),
    Case("level of 1", Q, (upto(9), 1.0), "empty"),
    Case("error among scores", Q, ([*upto(9), Error("#N/A")], 0.1), Refused("position 10")),
    Case("text among scores", Q, ([1.0, 2.0, "n/a", 4.0], 0.5), Refused("position 3")),
    Case("number as text", Q, ([1.0, "2", 3.0], 0.5), Refused("position 2")),
    Case("TRUE among scores", Q, ([1.0, True, 3.0], 0.5), Refused("position 2")),
    Case("blank alpha", Q, (upto(9), None), Refused("alpha")),
    Case("two alphas", Q, (upto(9), [0.1, 0.2]), Refused("one number")),
    Case("relative at 90", BAND, (12400.0, NINE, 0.1, "relative"), [[10651.6, 14148.4]]),
    Case("relative by default", BAND, (12400.0, NINE), [[10651.6, 14148.4]]),
    Case("relative at 80", BAND, (12400.0, NINE, 0.2, "relative"), [[11184.8, 13615.2]]),
    Case("relative at 95", BAND, (12400.0, NINE, 0.05, "relative"), [[U, U]]),
    Case("ape at 90", BAND, (12400.0, NINE, 0.1, "ape"), [[12400 / 1.141, 12400 / 0.859]]),
    Case("ape with no upper bound", BAND, (100.0, [1.5], 0.5, "ape"), [[40, U]]),
    Case("absolute", BAND, (100.0, upto(9), 0.2, "absolute"), [[92, 108]]),
    Case("sqrt", BAND, (400.0, upto(9), 0.2, "sqrt"), [[240, 560]]),
    Case("score in capitals", BAND, (100.0, upto(9), 0.2, "ABSOLUTE"), [[92, 108]]),
    Case("negative forecast", BAND, (-100.0, [0.1], 0.5, "relative"), [[-110, -90]]),
    Case(
        "many forecasts",
        BAND,
        ([100.0, None, 200.0], [0.1], 0.5),
        [[90, 110], ["", ""], [180, 220]],
    ),
    Case("band at a spent level", BAND, (100.0, NINE, -0.035), [[U, U]]),
    Case("coverage for alpha", BAND, (100.0, NINE, 0.9), Refused("for 90% coverage use 0.1")),
    Case("percent for alpha", BAND, (100.0, NINE, 90.0), Refused("for 90% coverage use 0.1")),
    Case("counts with no score", BAND, (100.0, upto(9)), Refused("Name the score")),
    Case("large relative errors", BAND, (100.0, [2.0], 0.5, "relative"), [[-100, 300]]),
    Case("unknown score", BAND, (100.0, NINE, 0.1, "squared"), Refused("absolute")),
    Case("signed scores", BAND, (100.0, [-0.2, 0.1], 0.5), Refused("ABS()")),
    Case("zero forecast", BAND, (0.0, NINE), Refused("absolute")),
    Case("step on a miss", STEP, (0.1, 1.0), 0.055),
    Case("step on a hit", STEP, (0.055, 0.0), 0.06),
    Case("step below 0", STEP, (0.01, 1.0, 0.1, 0.05), -0.035),
    Case("step on resuming", STEP, (0.06, True), 0.015),
    Case("step while open", STEP, (0.07, None), 0.07),
    Case("step many", STEP, (0.1, [1.0, None, 0.0]), [[0.055], [0.1], [0.105]]),
    Case("step with a blank level", STEP, (None, 1.0), Refused("alpha_t")),
    Case("step on 2 misses", STEP, (0.1, 2.0), Refused("missed")),
    Case("step to a coverage", STEP, (0.1, 1.0, 0.9), Refused("for 90% coverage use 0.1")),
    Case("step with a blank gamma", STEP, (0.1, 1.0, 0.1, None), Refused("gamma")),
    *[
        Case(f"fewest at {level} with {tails}", "MIN_CALIB_N", (1 - level, float(tails)), n)
        for tails, sizes in ((1, (4, 9, 19, 99)), (2, (9, 19, 39, 199)))
        for level, n in zip((0.8, 0.9, 0.95, 0.99), sizes, strict=True)
    ],
    Case("fewest by default", "MIN_CALIB_N", (), 9),
    Case("fewest at 0.3", "MIN_CALIB_N", (0.3,), 3),
    Case("fewest just under a third", "MIN_CALIB_N", (0.33333333,), 3),
    Case("fewest at 0", "MIN_CALIB_N", (0.0,), Refused("miss rate")),
    Case("three tails", "MIN_CALIB_N", (0.1, 3.0), Refused("tails")),
    Case("inside", MISS, (100.0, 90.0, 110.0), 0),
    Case("above", MISS, (111.0, 90.0, 110.0), 1),
    Case("below", MISS, (89.0, 90.0, 110.0), 1),
    Case("on a rounded edge", MISS, (0.3, 0.1 + 0.2, 1.0), 0),
    Case("unbounded never misses", MISS, (1e9, U, U), 0),
    Case("one bound can miss", MISS, (5.0, 10.0, U), 1),
    Case("empty always misses", MISS, (5.0, "empty", "empty"), 1),
    Case("open edition", MISS, (None, 90.0, 110.0), ""),
    Case("many actuals", MISS, ([80.0, None, 100.0], 90.0, 110.0), [[1], [""], [0]]),
    Case("unpaired ranges", MISS, (upto(3), upto(2), 9.0), Refused("same size")),
    Case("swapped bounds", MISS, (100.0, 110.0, 90.0), Refused("swapped")),
    Case("text for a bound", MISS, (100.0, "low", 110.0), Refused("lower")),
    Case("one of four reach it", CHANCE, (210.0, 200.0, *PAST), 1.5 / 5),
    Case("a tie reaches it", CHANCE, (4.12, 4.0, *PAST), 2.5 / 5),
    Case("never nought", CHANCE, (1e6, 200.0, *PAST), 0.5 / 5),
    Case("never certain", CHANCE, (0.0, 200.0, *PAST), 4.5 / 5),
    Case("chance of a loss", CHANCE, (-190.0, -200.0, *PAST), 1.5 / 5),
    Case("chance, relative", CHANCE, (1_000.0, 900.0, *SIZES, "relative"), 1.5 / 3),
    Case("chance, absolute", CHANCE, (935.0, 900.0, *SIZES, "absolute"), 0.5 / 3),
    Case("chance, sqrt", CHANCE, (965.0, 900.0, *SIZES, "sqrt"), 0.5 / 3),
    Case("chance, sqrt, nearer", CHANCE, (955.0, 900.0, *SIZES, "sqrt"), 1.5 / 3),
    Case("chance, ape", CHANCE, (1_090.0, 900.0, *SIZES, "ape"), 0.5 / 3),
    Case("ape of a target below 0", CHANCE, (-5.0, 900.0, *SIZES, "ape"), 2.5 / 3),
    Case("many targets", CHANCE, ([210.0, None, 195.0], 200.0, *PAST), [[0.3], [""], [0.7]]),
    Case("a target each", CHANCE, ([210.0, 210.0], [200.0, 210.0], *PAST), [[0.3], [0.5]]),
    Case("open pairs", CHANCE, (5.0, 5.0, [9.0, 9.0, None, 9.0], [10.0, None, 8.0, ""]), 1.5 / 2),
    Case("one past edition", CHANCE, (6.0, 5.0, [9.0], [10.0]), 0.5 / 2),
    Case("no past edition", CHANCE, (6.0, 5.0, [9.0, 9.0], [None, None]), Refused("no closed")),
    Case("text in the past", CHANCE, (6.0, 5.0, upto(3), [1.0, "n/a", 3.0]), Refused("position 2")),
    Case(
        "error beside a blank",
        CHANCE,
        (6.0, 5.0, [1.0, Error("#N/A")], [1.0, None]),
        Refused("position 2"),
    ),
    Case("past forecast of 0", CHANCE, (6.0, 5.0, [1.0, 0.0], upto(2)), Refused("absolute")),
    Case("ape of no actual", CHANCE, (6.0, 5.0, upto(2), [1.0, -1.0], "ape"), Refused("absolute")),
    Case("chance from 0", CHANCE, (6.0, 0.0, *PAST), Refused("absolute")),
    Case("unpaired past", CHANCE, (6.0, 5.0, upto(3), upto(2)), Refused("same size")),
    Case("text for a target", CHANCE, ("high", 5.0, *PAST), Refused("target")),
    Case("chance by no score", CHANCE, (6.0, 5.0, *PAST, "squared"), Refused("absolute")),
]

# SERIES_BAND has no LAMBDA and no native formula, so tests/test_series.py runs these through the
# other routes. An exact pattern goes on, in a band of no width.
SERIES, LINE = "SERIES_BAND", [10.0, 20.0, 30.0, 40.0, 50.0, 60.0]
SERIES_CASES = [
    Case("a line", SERIES, (LINE, 2.0), [[70] * 3, [80] * 3]),
    Case("a line with a gap", SERIES, ([*LINE, None, 80.0, ""], 1.0), [[90] * 3]),
    Case("quarters", SERIES, ([9.0, 4.0, 2.0, 5.0] * 3, 2.0, 0.1, 4.0), [[9] * 3, [4] * 3]),
    Case("six values at 95", SERIES, (LINE, 1.0, 0.05), [[70, U, U]]),
    Case("four values", SERIES, (upto(4), 1.0), Refused("Give at least 5")),
    Case("error among values", SERIES, ([*LINE, Error("#N/A")], 1.0), Refused("position 7")),
    Case("blank horizon", SERIES, (LINE, None), Refused("horizon")),
]
