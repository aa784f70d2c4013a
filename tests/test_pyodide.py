"""The functions that need only numpy, in real Pyodide: 32-bit, and with no pandas or scipy."""

import numpy as np
import pyodide_engine
import pytest
from cases import CASES, Refused, check

from xl_conformal import udfs
from xl_conformal.sheet.catalogue import FUNCTIONS
from xl_conformal.sheet.examples import DATA, EXAMPLES

NUMPY_ONLY = {
    name
    for name, function in FUNCTIONS.items()
    if name != "CONFORMAL_INFO" and function.arguments[0].name != "history"
}
WORKED = [example for example in EXAMPLES if example.function in NUMPY_ONLY]
# Lite cannot tell these blank cells from arguments left out, so the defaults apply.
BLANK_IS_DEFAULT = {"blank alpha": 9, "step with a blank gamma": 0.1 + 0.05 * (0.1 - 1)}


def rows(argument):
    if argument is None:
        return None
    cells = np.asarray(argument, object)
    return cells.reshape(len(cells) if cells.ndim else 1, -1).tolist()


def larger_calls():
    """Enough noisy data to reach the seasons, the gaps, the groups and the random draws."""
    rng = np.random.default_rng(16)
    months = np.arange(72)[:, None]
    sales = 200 + months + 30 * np.sin(months * np.pi / 6) + rng.normal(0, 6, (72, 3))
    sales[:, 2] = rng.poisson(0.6, 72)
    gappy = np.where(months == 40, None, sales)
    x = rng.normal(size=(300, 2))
    y = 100 + x @ [5, -3] + rng.normal(size=300)
    groups, forecasts = rng.choice(["a", "b", "c"], 300), np.full(300, 100.0)
    unset = [None] * 4
    return {
        "series": ("SERIES_BAND", gappy, 12),
        "series, one side": ("SERIES_BAND", sales[:, 0], 6, 0.2, 12, "upper"),
        "enbpi": ("ENBPI_BAND", x[280:], x[:280], y[:280], 0.1, y[280:], 0.05, 30, 7),
        "jackknife": ("JACKKNIFE_BAND", x[280:], x[:280], y[:280]),
        "groups": ("FORECAST_BAND", y[:9], forecasts, y, 0.1, *unset, groups[:9], groups),
        "weights": ("FORECAST_BAND", 90, forecasts, y, 0.1, *unset, None, None, rng.random(300)),
        "ties": ("FORECAST_BAND", 90, forecasts, y.round(), 0.1, *unset, None, None, None, 5),
        "adaptive": ("ACI_RUN", abs(y[50:] - 100), abs(y[:50] - 100), 0.1, 0.05, True, 80),
        "spread": ("YOY_SPREAD", groups, y),
    }


LARGER = {key: (name, list(map(rows, given))) for key, (name, *given) in larger_calls().items()}


@pytest.fixture(scope="module")
def pyodide():
    calls = (
        LARGER
        | {case.name: (case.function, list(map(rows, case.arguments))) for case in CASES}
        | {e.formula: (e.function, [rows(DATA.get(a, a)) for a in e.arguments]) for e in WORKED}
    )
    return dict(zip(calls, pyodide_engine.results(list(calls.values())), strict=True))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_table_of_cases(case, pyodide):
    check(pyodide[case.name], BLANK_IS_DEFAULT.get(case.name, case.expected))


@pytest.mark.parametrize("example", WORKED, ids=lambda example: example.formula)
def test_the_self_checks_examples(example, pyodide):
    result, (top, left) = pyodide[example.formula], example.corner
    if isinstance(result, list):
        result = [row[left - 1 :] for row in result[top - 1 :]]
    check(result, Refused("") if example.expected == [["#INPUT!"]] else example.expected)


@pytest.mark.parametrize("key", LARGER)
def test_32_bits_give_the_answers_of_64(key, pyodide):
    name, given = LARGER[key]
    named = zip(FUNCTIONS[name].signature.parameters, given, strict=False)
    here = getattr(udfs, name)(**{word: cells for word, cells in named if cells is not None})
    assert isinstance(here, list), here
    check(pyodide[key], here)
