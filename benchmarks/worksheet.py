"""Each worksheet function through xlwings, against a function that only receives the same cells."""

import sys

import numpy as np
from timing import line, seconds, shown, table

import xlwings_bridge  # isort: skip
from portfolios import portfolio  # isort: skip

from xl_conformal.sheet.catalogue import FUNCTIONS


def calls(size, seed):
    rng = np.random.default_rng(seed)

    def cells(values):
        return xlwings_bridge.Cells(np.reshape(values, (len(values), -1)).tolist())

    scores, forecasts, actuals = (cells(centre + rng.random(size) / 5) for centre in (0, 5, 5))
    frame = portfolio(size // 10, 10, seed, gap=7, open_editions=10)
    for name in ("as_of", "outcome_date"):
        frame[name] = frame[name].map(lambda day: day.toordinal() - 693_594.0)
    history = xlwings_bridge.Cells([list(frame), *frame.to_numpy().tolist()])
    # As many values as the others have rows, in series of 100 months.
    months = xlwings_bridge.Cells((100 + rng.normal(size=(100, size // 100)).cumsum(0)).tolist())
    return {
        "CONFORMAL_Q": (scores,),
        "CONFORMAL_BAND": (100.0, scores),
        "CONFORMAL_INFO": (scores,),
        "CONFORMAL_MISS": (actuals, 5.0, 5.1),
        "ACI_STEP": (scores, 1.0),
        "FORECAST_BAND": (100.0, forecasts, actuals),
        "CQR_BAND": (5.0, 6.0, scores, forecasts, actuals),
        "CONFORMAL_PROB": (101.0, 100.0, forecasts, actuals),
        "ENBPI_BAND": (5.0, forecasts, actuals),
        "JACKKNIFE_BAND": (5.0, forecasts, actuals),
        "ACI_RUN": (scores, scores),
        "SERIES_BAND": (months, 12.0, 0.1, 12.0),
        "PACING_BANDS": (history,),
        "COVERAGE_REPORT": (history,),
        "PACING_OUTLOOK": (history,),
        "TOTAL_BAND": (history,),
    }


def idle(result):
    """A worksheet function that does nothing but take ranges and give back `result`."""
    import xlwings

    def function(a=None, b=None, c=None, d=None, e=None):
        return result

    for name in "abcde":
        xlwings.arg(name, ndim=2, err_to_str=True)(function)
    return xlwings.func(function)


def measure(name, size, seed):
    arguments = calls(size, seed)[name]
    result = xlwings_bridge.call(name, *arguments)
    assert name in FUNCTIONS and "#INPUT!" not in str(result), result
    sys.modules[__name__].nothing = idle(result)
    ours = seconds(lambda: xlwings_bridge.call(name, *arguments), 0.5)
    return ours, seconds(lambda: xlwings_bridge.call("nothing", *arguments, module=__name__), 0.5)


def run(seed):
    sizes = (1_000, 10_000)
    table(
        "Worksheet functions, through xlwings",
        "Function",
        *(title for size in sizes for title in (f"{size:,} rows", "÷ conversion alone")),
    )
    with xlwings_bridge.bridge_process() as process:
        for name in calls(100, seed):
            times = [process.submit(measure, name, size, seed).result() for size in sizes]
            line(
                name,
                *(cell for ours, alone in times for cell in (shown(ours), f"{ours / alone:.1f}×")),
            )
