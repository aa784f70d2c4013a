"""On a grid of months or hours, a forecast is given the errors of its own horizon."""

import libreoffice
import numpy as np
import pandas as pd
import pytest
from books import history, new_book

from xl_conformal import pacing_bands

START = pd.Timestamp("2001-01-01")


def rolling(made, closing, ahead=(1, 2, 3), count=40):
    """The error is always ten for each step ahead, so a band's half-width names its horizon."""
    rows = [(made(i), closing(i + h), 100 + 10 * h, 100) for i in range(count) for h in ahead]
    return pd.DataFrame(rows, columns=["as_of", "outcome_date", "forecast", "actual"])


def months(count, days=0):
    return START + pd.DateOffset(months=count) + pd.Timedelta(days=days)


def hours(count):
    return START + pd.Timedelta(hours=count)


GRIDS = {
    "month starts": rolling(months, months),
    "month ends": rolling(lambda i: months(i, -1), lambda i: months(i, -1)),
    "starts to ends": rolling(months, lambda i: months(i, -1)),
    "the 20th to the 5th": rolling(lambda i: months(i, 19), lambda i: months(i, 4)),
    "first working days": rolling(lambda i: months(i, -1) + pd.offsets.BDay(), months),
    "quarters": rolling(lambda i: months(3 * i), lambda i: months(3 * i)),
    "years": rolling(lambda i: months(12 * i), lambda i: months(12 * i)),
    "months, forecast each quarter": rolling(months, months).query("as_of.dt.month % 3 == 1"),
    "hours": rolling(hours, hours),
    "hours, forecast each midnight": rolling(hours, hours, (1, 12, 23), 24 * 14).query(
        "as_of.dt.hour == 0"
    ),
}
GRIDS["real days out given"] = GRIDS["month starts"].eval(
    "days_out = (outcome_date - as_of).dt.days"
)


@pytest.mark.parametrize("method", ["split", "aci"])
@pytest.mark.parametrize("name", GRIDS)
def test_each_horizon_keeps_its_own_errors(name, method):
    frame = GRIDS[name]
    bands = pacing_bands(frame, 0.2, method, "absolute", gamma=0)
    error = frame.forecast - frame.actual
    closed = [
        ((error == own) & (frame.outcome_date <= day)).sum()
        for own, day in zip(error, frame.as_of, strict=True)
    ]
    assert bands.n.tolist() == closed
    np.testing.assert_allclose(bands.upper - frame.forecast, np.where(bands.n >= 4, error, np.inf))


def test_a_forecast_off_the_grid_borrows_from_the_next_horizon_out():
    frame = GRIDS["month starts"]
    extra = pd.DataFrame([[months(39, 14), months(40), 100, 100]], columns=frame.columns)
    bands = pacing_bands(pd.concat([frame, extra], ignore_index=True), score="absolute")
    assert bands.upper.iloc[-1] == 110
    assert bands.n[:-1].tolist() == pacing_bands(frame, score="absolute").n.tolist()


def test_weekly_checkpoints_before_a_fixed_date_are_not_months():
    frame = rolling(lambda i: months(12 * i, -28), lambda i: months(12 * i), (0,), 12)
    earlier = frame.assign(as_of=frame.as_of - pd.Timedelta(days=7), forecast=150)
    bands = pacing_bands(pd.concat([frame, earlier], ignore_index=True), score="absolute")
    assert bands.upper[[11, 23]].tolist() == [100, 200]


@pytest.mark.parametrize("name", ["first working days", "hours, forecast each midnight"])
def test_the_workbooks_formulas_keep_the_same_grid(name, tmp_path):
    path = new_book(tmp_path, GRIDS[name], "--score", "absolute")
    assert libreoffice.disagreements(path) == []
    assert history(path).Upper.iloc[-1] == 2 * GRIDS[name].forecast.iloc[-1] - 100
