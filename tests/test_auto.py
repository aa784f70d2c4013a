"""The method "auto": coverage under stress, and narrower bands where there is a shape to learn."""

import math

import numpy as np
import pandas as pd
import pytest

from xl_conformal import conformal_miss, coverage_report, pacing_bands
from xl_conformal.history.auto.bands import STEP

DAYS = 1_500


def daily(errors, forecast=1_000.0, series="a"):
    closes = pd.date_range("2010-01-02", periods=len(errors))
    return pd.DataFrame(
        {
            "series": series,
            "as_of": closes - pd.Timedelta(days=1),
            "outcome_date": closes,
            "forecast": forecast,
            "actual": forecast + errors,
        }
    )


def missed(frame, method="auto"):
    bands = pacing_bands(frame, 0.1, method)
    assert method != "auto" or np.isfinite(bands.upper - bands.lower)[bands.n >= 9].all()
    return conformal_miss(frame.actual, bands.lower, bands.upper)


NOISE, TIME = np.random.default_rng(12).normal(size=DAYS), np.arange(DAYS)


@pytest.mark.parametrize(
    "errors",
    [
        NOISE,
        NOISE * np.exp(TIME / 300),
        NOISE * np.exp(-TIME / 300),
        NOISE + 40 * (TIME > 700),
        NOISE * np.where(TIME // 50 % 2, 20, 1),
        NOISE / np.roll(NOISE, 1),
    ],
    ids=["steady", "growing", "shrinking", "break", "switching", "Cauchy"],
)
def test_long_run_coverage(errors):
    assert missed(daily(errors)).mean() == pytest.approx(0.1, abs=0.025)


def test_it_recovers_from_a_long_run_of_perfect_forecasts():
    frame = daily(NOISE * 50 * (TIME >= 1_000))
    assert missed(frame)[1_030:].mean() < 0.14
    assert missed(frame, "split")[1_030:].mean() > 0.3


def test_an_adversary_cannot_beat_the_bound():
    """It sees each band and steps just outside, as long as its error stays within 4."""
    frame = daily(NOISE[:140])
    for day in range(20, len(frame)):
        lower, upper = pacing_bands(frame[: day + 1], 0.1, "auto").iloc[-1][["lower", "upper"]]
        frame.loc[day, "actual"] = min(upper + 0.01, 1_004) if day % 2 else max(lower - 0.01, 996)
    misses = missed(frame)
    assert misses[20:40].mean() > 0.3
    assert misses[-50:].mean() <= 0.1
    assert misses.mean() <= 0.1 + (math.log(4) + STEP) / (STEP * len(frame))


def test_it_learns_bias_weekday_and_scale():
    frame = pd.concat(
        [
            daily(NOISE * 2 + 15 * (TIME % 7 == 0), series="a"),
            daily(np.roll(NOISE, 7) * 60 + 80, series="b"),
        ]
    )
    auto, split = (
        coverage_report(frame, method=method, by="series").query("band == @method")
        for method in ("auto", "split")
    )
    assert (auto.interval_score.to_numpy() < 0.75 * split.interval_score.to_numpy()).all()
    assert auto.coverage.tolist() == pytest.approx([0.9, 0.9], abs=0.04)


def test_it_says_what_it_chose_and_claims_no_exact_coverage():
    bands = pacing_bands(daily(NOISE + 30), method="auto")
    assert bands.status[0] == "unbounded: 90% needs 9 closed editions; you have 0"
    assert (
        "90% in the long run" in bands.status.iloc[-1]
        and "corrected for bias" in bands.status.iloc[-1]
    )
    assert bands.coverage.isna().all()
