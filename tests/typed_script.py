"""A user's script. test_types.py checks it with mypy, then runs it to see that the types are true.

Each `type: ignore` marks a mistake that mypy must find: under --strict, an unused one is an error.
"""

import datetime as dt
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import assert_type

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import xl_conformal as xc

Array = NDArray[np.float64]

errors = [0.01, None, 0.05, 0.03, 0.1]
forecasts, actuals = (100, 100, 100, 100, 100), [95, 110, None, 103, 99]
array = np.array([200, 300])
series: "pd.Series[float]" = pd.Series([200.0, 300.0])
rows = [
    ["edition", "as_of", "outcome_date", "forecast", "actual"],
    [2024, "2024-02-01", "2024-03-02", 100, 110],
    [2025, "2025-02-01", "2025-03-03", 200, None],
]

floats: list[float] = [
    assert_type(xc.conformal_q(errors, 0.2), float),
    assert_type(xc.conformal_q(Decimal(n) for n in range(9)), float),
    assert_type(xc.conformal_band(200, errors, 0.2).lower, float),
    assert_type(xc.conformal_band(None, errors, score="sqrt").lower, float),
    assert_type(xc.forecast_band(200, forecasts, actuals, side="tails").upper, float),
    assert_type(xc.cqr_band(10, 20, forecasts, forecasts, actuals).upper, float),
    assert_type(xc.conformal_prob(204, 200, forecasts, actuals).plan_on, float),
    assert_type(xc.conformal_chance(204, np.int64(200), forecasts, actuals), float),
    assert_type(xc.conformal_miss(111, 90, 110), float),
    assert_type(xc.conformal_info(errors).coverage, float),
    assert_type(xc.aci_step(0.1, True), float),
    assert_type(xc.aci_bound(20), float),
]
arrays: list[Array] = [
    assert_type(xc.conformal_band([200, None], errors).lower, Array),
    assert_type(xc.conformal_band(array, series, score="absolute").lower, Array),
    assert_type(xc.forecast_band((200, 300), forecasts, actuals).upper, Array),
    assert_type(
        xc.forecast_band(200, array, series, group=["a", None], past_groups=(1, 2)).upper, Array
    ),
    assert_type(xc.cqr_band(10, array, forecasts, forecasts, actuals).upper, Array),
    assert_type(xc.conformal_prob([204, 210], 200, forecasts, actuals).low, Array),
    assert_type(xc.conformal_chance(series, 200, forecasts, actuals), Array),
    assert_type(xc.conformal_miss([111, None], 90, ["unbounded", 120]), Array),
    assert_type(xc.aci_step(0.1, [1, None]), Array),
    assert_type(xc.aci_run(errors, range(9)).q, Array),
    assert_type(xc.yoy_spread(["a"] * 5, actuals), Array),
    assert_type(xc.series_band([10, 20, None, 40, 50, 60, 70], 2, side="upper").upper, Array),
]
labelled: "list[pd.Series[float]]" = [
    assert_type(xc.conformal_band(series, errors).lower, "pd.Series[float]"),
    assert_type(xc.forecast_band(series, forecasts, actuals).lower, "pd.Series[float]"),
    assert_type(xc.cqr_band(series, 400, forecasts, forecasts, actuals).lower, "pd.Series[float]"),
    assert_type(xc.conformal_prob(204, series, forecasts, actuals).low, "pd.Series[float]"),
    assert_type(xc.conformal_chance(204, series, forecasts, actuals), "pd.Series[float]"),
    assert_type(xc.conformal_miss(series, 90, array), "pd.Series[float]"),
    assert_type(xc.aci_step(0.1, series / 300), "pd.Series[float]"),
    assert_type(xc.yoy_spread(pd.Series(["a", "a"]), series), "pd.Series[float]"),
]
history = assert_type(xc.read_history(rows, dates="dmy"), pd.DataFrame)
frames: list[pd.DataFrame] = [
    xc.pacing_bands(history, method="aci", score="absolute", since=dt.date(2020, 1, 1)),
    xc.coverage_report(history.to_dict("records"), by="checkpoint", floor="zero"),
    xc.pacing_outlook(rows, since=pd.Timestamp("2020-01-01")),
    xc.total_band(rows, by="series", during=2025, side="upper"),
]
xc.jackknife_band([[1, None]], pd.DataFrame({"a": range(5), "b": [1, 0, 0, 1, 1]}), actuals)
xc.enbpi_band(array, range(5), actuals)

mistakes: list[Callable[[], object]] = [
    lambda: xc.conformal_band(200, errors, score="relativ"),  # type: ignore[call-overload]
    lambda: xc.forecast_band(200, forecasts, actuals, score="cqr"),  # type: ignore[call-overload]
    lambda: xc.conformal_q(errors, "10%"),  # type: ignore[arg-type]
    lambda: xc.pacing_bands(rows, score="absolut"),  # type: ignore[arg-type]
    lambda: xc.pacing_bands(rows, method="adaptive"),  # type: ignore[arg-type]
    lambda: xc.pacing_outlook(12),  # type: ignore[arg-type]
    lambda: xc.total_band(rows, side="tails"),  # type: ignore[arg-type]
    lambda: xc.jackknife_band(1, range(5), actuals, model="ols"),  # type: ignore[arg-type]
    lambda: xc.conformal_bands,  # type: ignore[attr-defined]
]


def weekly(book: Path) -> int:
    return assert_type(xc.refresh(book, history, check=True).rows_added, int)
