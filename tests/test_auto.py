"""The method "auto": when it is split's band, what it learns, and what it must never do."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
import oracle
import pandas as pd
import pytest
from portfolios import messy, portfolio

from xl_conformal import conformal_miss, coverage_report, pacing_bands

DAYS = 1_500
NOISE, TIME = np.random.default_rng(12).normal(size=DAYS), np.arange(DAYS)
SIDES = ["both", "upper", "lower", "tails"]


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


def panel(errors, forecast=1_000.0):
    """errors[series, day]: every series closes on every day."""
    forecasts = np.broadcast_to(forecast, errors.shape)
    parts = [daily(*pair, f"s{i}") for i, pair in enumerate(zip(errors, forecasts, strict=True))]
    return pd.concat(parts, ignore_index=True)


def missed(frame, method="auto", **options):
    bands = pacing_bands(frame, 0.1, method, **options)
    return conformal_miss(frame.actual, bands.lower, bands.upper)[bands.n >= 19]


def is_learned(bands):
    return bands.status.str.contains("learned")


def test_a_small_portfolio_gets_the_ranked_band():
    frame = portfolio(19, 4, seed=3).assign(exclude="", group="")
    frame["edition"] = frame.series + frame.edition.astype(str)
    expected = oracle.replay(frame, Fraction("0.2"), "relative", floor="auto")
    bands = pacing_bands(frame, 0.2)
    np.testing.assert_allclose(bands[expected.columns].astype(float), expected)
    assert bands.coverage.iloc[-1] == 16 / 19


@pytest.mark.parametrize("side", SIDES)
def test_each_row_is_either_splits_or_says_it_was_learned_and_claims_nothing(side):
    frame = daily(NOISE[:200] + 30)
    auto, split = (pacing_bands(frame, 0.2, method, side=side) for method in ("auto", "split"))
    learned = is_learned(auto)
    assert not learned[:19].any() and learned.is_monotonic_increasing and learned.iloc[-1]
    pd.testing.assert_frame_equal(auto[~learned], split[~learned], check_exact=True)
    assert auto.coverage[learned].isna().all()
    assert "no guarantee: leans most on a corrected forecast" in auto.status.iloc[-1]


def test_it_stays_with_the_ranked_band_when_nothing_is_better():
    sizes = np.array([[10], [300], [9_000.0]])
    errors = sizes * np.random.default_rng(4).normal(0, 0.1, (3, 100))
    assert not is_learned(pacing_bands(panel(errors, sizes))).any()


def test_the_record_is_of_the_bands_that_were_given():
    frame = daily(NOISE[:200] + 30)
    bands = pacing_bands(frame)
    given = np.isfinite(bands.upper)
    held = given & frame.actual.between(bands.lower, bands.upper)
    assert bands.record_closed.tolist() == given.cumsum().shift(fill_value=0).tolist()
    assert bands.record_held.tolist() == held.cumsum().shift(fill_value=0).tolist()


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("seed", range(4))
def test_levels_nest(seed, side):
    frame = messy(seed, 200)
    levels = [pacing_bands(frame, alpha, side=side) for alpha in (0.5, 0.2, 0.19, 0.1, 0.05, 0.01)]
    assert (
        is_learned(levels[1]).sum() > 50
        and (np.isfinite(levels[0].lower) | np.isfinite(levels[0].upper))[
            ~is_learned(levels[0])
        ].any()
    )
    forecast = frame.forecast.notna()
    for inner, outer in pairwise(levels):
        assert ((outer.lower <= inner.lower) & (inner.upper <= outer.upper))[forecast].all()
        assert (inner.lower <= inner.upper)[forecast].all()


@pytest.mark.parametrize("unit", [2.0**-30, 2.0**20])
def test_units_do_not_matter(unit):
    frame = messy(5, 200)
    figures = ["forecast", "actual", "published_lower", "published_upper", "to_date"]
    scaled = frame.assign(**{name: frame[name] * unit for name in figures})
    expected, got = (pacing_bands(each, 0.2)[["lower", "upper"]] for each in (frame, scaled))
    np.testing.assert_allclose(got / unit, expected, atol=1e-9)


def test_a_learned_band_never_uses_the_future():
    frame = messy(6, 250)
    before = pacing_bands(frame, 0.2)
    assert is_learned(before).mean() > 0.3
    for day in frame.outcome_date.sort_values().unique()[4::4]:
        unknown, earlier = frame.outcome_date > day, frame.as_of <= day
        for actual in (np.nan, -1e9):
            altered = frame.assign(actual=frame.actual.mask(unknown, actual))[earlier]
            pd.testing.assert_frame_equal(
                pacing_bands(altered, 0.2), before[earlier], check_exact=True
            )


def test_no_group_learns_from_another():
    frame = messy(6, 250)
    big = frame.group == "big"
    pd.testing.assert_frame_equal(pacing_bands(frame[big], 0.2), pacing_bands(frame, 0.2)[big])


@pytest.mark.parametrize("forecast", [0, 0.01])
def test_a_forecast_of_next_to_nothing_gets_a_band_the_size_of_its_series_errors(forecast):
    frame = daily(np.repeat([-10.0, 10, -10, 10], 3), 100.0)
    frame.loc[11, ["forecast", "actual"]] = forecast, np.nan
    last = pacing_bands(frame).iloc[-1]
    assert last.lower == 0 and 5 < last.upper < 30


def test_forecasts_and_actuals_that_are_all_zero():
    bands = pacing_bands(daily(np.zeros(30), 0.0))
    assert (bands.upper[:9] == np.inf).all() and (bands[["lower", "upper"]][9:] == 0).all(axis=None)


def test_past_forecasts_of_zero_do_not_leave_it_unbounded():
    bands = pacing_bands(daily(np.abs(NOISE[:20]), np.append(np.zeros(19), 1)), 0.05)
    assert np.isfinite(bands.upper.iloc[-1])


def test_intermittent_demand_is_covered_at_every_size_of_forecast():
    rng = np.random.default_rng(7)
    demand = rng.poisson(0.3, (30, 81)) * rng.integers(1, 9, (30, 81)).astype(float)
    frame = panel(np.diff(demand), demand[:, :-1])
    assert (missed(frame).groupby(frame.forecast == 0).mean() < 0.15).all()
    floored, free = (
        pacing_bands(frame, floor=f).lower[lambda x: x > -np.inf] for f in ("auto", "none")
    )
    assert floored.min() == 0 and free.min() < 0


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
def test_coverage_under_stress(errors):
    assert missed(daily(errors)).mean() < 0.13


@pytest.mark.parametrize("side", SIDES)
def test_a_learned_bound_misses_about_alpha(side):
    assert missed(daily(NOISE * 10 + 30), side=side).mean() == pytest.approx(0.1, abs=0.03)


def test_it_recovers_from_a_long_run_of_perfect_forecasts():
    frame = daily(NOISE * 50 * (TIME >= 1_000))
    assert missed(frame).loc[1_030:].mean() < 0.14
    assert missed(frame, "split").loc[1_030:].mean() > 0.3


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


def with_published(share_of_honest_width, days):
    """The publisher knows each error's spread, which nothing in the history gives away."""
    rng = np.random.default_rng(8)
    spread = np.exp(rng.normal(2, 1, (60, days)))
    frame = panel(spread * rng.normal(size=spread.shape))
    half = share_of_honest_width * 1.645 * spread.ravel()
    return frame.assign(published_lower=1_000 - half, published_upper=1_000 + half)


def test_a_good_published_band_is_not_made_much_worse():
    report = coverage_report(with_published(1, 30), by="all").set_index("band").like_for_like
    assert report["auto"] < 1.05 * report["published"] < 0.7 * report["textbook"]


@pytest.mark.parametrize("share", [0.3, 4])
def test_a_published_band_of_the_wrong_width_is_rescaled_within_a_few_dates(share):
    frame = with_published(share, 6)
    report = coverage_report(frame, by="all").set_index("band")
    assert report.coverage["auto"] > 0.86
    assert report.like_for_like["auto"] < 0.6 * report.like_for_like["published"]


def test_a_level_too_high_for_the_latest_dates_still_counts_old_errors():
    """One error in a hundred is huge, but none has been lately."""
    errors = NOISE[:700] + 30 + 500 * ((TIME[:700] % 100 == 50) & (TIME[:700] < 500))
    usual, rare = (pacing_bands(daily(errors), alpha) for alpha in (0.02, 0.002))
    assert is_learned(rare).iloc[-1]
    assert usual.upper.iloc[-1] < 1_100 and rare.upper.iloc[-1] > 1_300
