"""The dated rule, against a slow exact oracle and the properties that it promises."""

import math
from fractions import Fraction

import numpy as np
import oracle
import pandas as pd
import pytest
from portfolios import messy, portfolio
from scipy import stats

from xl_conformal import InputError, conformal_miss, coverage_report, forecast_band, pacing_bands

METHODS = [{}, {"method": "aci", "gamma": 0.1}, {"method": "split"}, {"whole_path": True}]


@pytest.mark.parametrize("score", ["relative", "absolute", "ape", "cqr"])
@pytest.mark.parametrize(
    ("gamma", "floor"), [("0", "none"), ("0.05", "zero"), ("0.3", "to_date"), ("0.9", "none")]
)
@pytest.mark.parametrize("seed", range(3))
def test_equals_the_oracle(seed, gamma, floor, score):
    frame, since = messy(seed, 60), "2001-02-01" if seed else "1990-01-01"
    expected = oracle.replay(frame, Fraction("0.3"), score, Fraction(gamma), floor, since)
    got = pacing_bands(
        frame, 0.3, "aci" if float(gamma) else "split", score, float(gamma), floor, since
    )
    np.testing.assert_allclose(got[expected.columns].astype(float), expected, atol=1e-9)


@pytest.mark.parametrize("score", ["relative", "absolute", "ape", "cqr"])
@pytest.mark.parametrize(
    ("gamma", "floor"), [("0", "auto"), ("0.1", "auto"), ("0.3", "to_date"), ("0.9", "none")]
)
@pytest.mark.parametrize("side", ["both", "upper", "lower", "tails"])
def test_each_side_and_the_default_floor_equal_the_oracle(side, gamma, floor, score):
    frame = messy(3, 70)
    late = frame.outcome_date > "2001-08-01"
    frame = frame.assign(actual=frame.actual - 2 * late, forecast=frame.forecast - 1)
    expected = oracle.replay(frame, Fraction("0.3"), score, Fraction(gamma), floor, side=side)
    method = "aci" if float(gamma) else "split"
    got = pacing_bands(frame, 0.3, method, score, float(gamma), floor, side=side)
    np.testing.assert_allclose(got[expected.columns].astype(float), expected, atol=1e-9)


@pytest.mark.parametrize("pickup", [False, True])
@pytest.mark.parametrize("options", METHODS)
def test_no_band_uses_the_future(options, pickup):
    frame = messy(7, 90).assign(**({"forecast": np.nan} if pickup else {}))
    before = pacing_bands(frame, 0.3, **options)
    assert np.isfinite(before.upper).sum() > 40
    for day in frame.outcome_date.sort_values().unique()[3::4]:
        unknown, earlier = frame.outcome_date > day, frame.as_of <= day
        altered = frame.assign(actual=frame.actual.mask(unknown, frame.actual * 7 - 30))
        pd.testing.assert_frame_equal(
            pacing_bands(altered, 0.3, **options)[earlier], before[earlier], check_exact=True
        )
        on_the_day = frame.assign(actual=frame.actual.mask(unknown))[earlier]
        pd.testing.assert_frame_equal(
            pacing_bands(on_the_day, 0.3, **options), before[earlier], atol=1e-9
        )


@pytest.mark.parametrize("options", METHODS)
def test_a_forecast_on_the_closing_day_never_sees_its_own_actual(options):
    frame = messy(8, 90)
    before = pacing_bands(frame, 0.3, **options)
    for edition in frame[frame.as_of == frame.outcome_date].edition[-6:]:
        own = frame.edition == edition
        after = pacing_bands(
            frame.assign(actual=frame.actual.mask(own, frame.actual + 500)), 0.3, **options
        )
        pd.testing.assert_frame_equal(after.loc[own, :"n"], before.loc[own, :"n"])


@pytest.mark.parametrize("options", METHODS)
def test_row_order_changes_nothing(options):
    frame = messy(9, 90)
    shuffled = frame.sample(frac=1, random_state=0)
    expected = pacing_bands(frame, 0.3, **options).loc[shuffled.index]
    pd.testing.assert_frame_equal(
        pacing_bands(shuffled, 0.3, **options), expected, check_exact=True
    )


def many_portfolios(count, editions, checkpoints):
    """Independent portfolios as groups of one frame, each edition closed before the next opens."""
    frame = portfolio(count * editions, checkpoints, seed=10, shows=1, gap=0)
    number = frame.edition - 1
    shift = pd.to_timedelta(number % editions * 200, "D")
    frame = frame.assign(
        group=number // editions, as_of=frame.as_of + shift, outcome_date=frame.outcome_date + shift
    )
    return frame, number % editions == editions - 1


def test_coverage_at_every_checkpoint_is_k_over_n_plus_1():
    frame, last = many_portfolios(3_000, 12, 5)
    bands = pacing_bands(frame, 0.2, "split")[last]
    assert set(bands.n) == {11} and set(bands.coverage) == {10 / 12}
    covered = 1 - conformal_miss(frame.actual[last], bands.lower, bands.upper)
    assert covered.groupby(frame.as_of).mean().tolist() == pytest.approx([10 / 12] * 5, abs=0.02)


@pytest.mark.parametrize("editions", [10, 30])
def test_a_whole_path_band_holds_at_all_checkpoints_at_once(editions):
    frame, last = many_portfolios(1_000, editions, 12)
    stayed = {}
    for whole in (False, True):
        bands = pacing_bands(frame, method="split", whole_path=whole)[last]
        assert np.isfinite(bands.upper).all()
        stayed[whole] = (
            1
            - conformal_miss(frame.actual[last], bands.lower, bands.upper)
            .groupby(frame.group)
            .max()
            .mean()
        )
    assert stayed[False] < 0.78
    assert 0.89 < stayed[True] < 0.99


def yearly(**columns):
    size = len(next(iter(columns.values())))
    closes = pd.date_range("2001-06-01", periods=size, freq="365D")
    return pd.DataFrame(
        {
            "series": "Expo",
            "edition": closes.year,
            "as_of": closes - pd.Timedelta(days=30),
            "outcome_date": closes,
        }
        | columns
    )


def test_statuses():
    frame = yearly(
        forecast=[100, 100, 0, None, 100, 100, 100], actual=[110, 120, 5, 5, 900, 105, None]
    )
    frame = frame.assign(**{"exclude": [*[None] * 4, "strike", "no", None], "break": [*[0] * 6, 1]})
    bands = pacing_bands(frame, 0.3, "split")
    assert bands.status.tolist() == [
        "unbounded: 70% needs 3 closed editions; you have 0",
        "unbounded: 70% needs 3 closed editions; you have 1; the best available is 50%",
        "no band: the relative score cannot scale this forecast; use absolute",
        "no band: no forecast",
        "unbounded: 70% needs 3 closed editions; you have 2; the best available is 66.7%; excluded "
        "from calibration: strike",
        "unbounded: 70% needs 3 closed editions; you have 2; the best available is 66.7%",
        "70% band from 3 closed editions; no such band has closed yet; follows a break, so the "
        "guarantee does not apply",
    ]
    assert bands.upper.iloc[-1] == 120 and bands.coverage.isna().all()


def test_a_claim_comes_with_its_record():
    """At 50% the bands after the first are ±10%, ±20% and ±10%, so only the third holds."""
    bands = pacing_bands(yearly(forecast=[100] * 5, actual=[110, 120, 105, 130, None]), 0.5)
    assert bands.status.iloc[-1] == (
        "50% band from 4 closed editions; 1 of 3 such bands held, on 3 closing dates"
    )
    assert list(bands)[6:] == [
        "status",
        "closing_dates",
        "record_closed",
        "record_held",
        "record_dates",
    ]


@pytest.mark.parametrize("options", METHODS)
@pytest.mark.parametrize("dates", [1, 3, 4])
def test_too_few_closing_dates_give_a_band_but_no_guarantee(dates, options):
    frame = yearly(forecast=[100] * 13, actual=[*range(101, 113), None])
    shared = [*(np.arange(12) % dates), 12]
    frame[["as_of", "outcome_date"]] = frame[["as_of", "outcome_date"]].iloc[shared].to_numpy()
    last = pacing_bands(frame, 0.2, **options).iloc[-1]
    assert last.closing_dates == dates and last.n == 12
    assert (
        math.isnan(last.coverage) == ("no guarantee: they closed on" in last.status) == (dates < 4)
    )
    assert math.isfinite(last.upper) or "gamma" in options


@pytest.mark.parametrize(
    ("side", "words"), [("upper", "upper bound"), ("lower", "lower bound"), ("tails", "two-tailed")]
)
def test_a_side_means_what_it_does_in_forecast_band(side, words):
    actuals = [93, 104, 121, 99, 108, 87, 111, 102, 96, 115, 106]
    frame = yearly(forecast=[100] * 11 + [200], actual=[*actuals, None])
    last = pacing_bands(frame, 0.2, side=side).iloc[-1]
    expected = forecast_band(200, [100] * 11, actuals, 0.2, side=side)
    assert (last.lower, last.upper) == pytest.approx(expected)
    assert last.coverage == pytest.approx(10 / 12) and last.status.startswith(f"80% {words}")


def test_tails_need_twice_the_editions():
    bands = pacing_bands(yearly(forecast=[100] * 9, actual=range(9)), 0.2, side="tails")
    assert bands.status.iloc[-1] == (
        "unbounded: 80% with the tails ranked apart needs 9 closed editions; you have 8"
    )


@pytest.mark.parametrize("options", METHODS)
def test_no_bound_is_negative_until_an_actual_has_been(options):
    actuals = np.tile([0, 30.0, 0, 2], 15)
    actuals[50] = -1
    frame = yearly(forecast=np.full(60, 8.0), actual=actuals)
    floored, free = (pacing_bands(frame, 0.2, **options, **f) for f in ({}, {"floor": "none"}))
    finite = np.isfinite(floored.lower)
    assert floored.lower[finite].loc[:50].min() == 0
    assert (free.lower[finite].loc[30:50] < 0).any() and (floored.lower[finite].loc[51:] < 0).any()


def test_a_negative_forecast_has_no_floor():
    bands = pacing_bands(yearly(forecast=[100, -100], actual=[110, None]), 0.5)
    assert bands.iloc[-1][["lower", "upper"]].tolist() == pytest.approx([-110, -90])


def test_naming_a_score_or_whole_path_means_split():
    frame = messy(12, 90)
    for options, method in [({}, "auto"), ({"score": "relative"}, "split"), (METHODS[3], "split")]:
        named = pacing_bands(frame, 0.3, method, **options)
        pd.testing.assert_frame_equal(pacing_bands(frame, 0.3, **options), named)
    assert not pacing_bands(frame, 0.3).equals(pacing_bands(frame, 0.3, "split"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "whole_path"}, "Use one of: split, aci, auto."),
        ({"side": "left"}, "Use one of: both, upper, lower, tails."),
        ({"method": "auto", "score": "sqrt"}, "chooses its own score"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        pacing_bands(portfolio(2, 3), **options)


def test_a_pickup_forecast_ignores_editions_before_the_date_too():
    frame = yearly(to_date=[10] * 3, actual=[900, 30, None])
    assert pacing_bands(frame, since="2002-01-01").forecast.iloc[-1] == 30


def test_columns_may_be_in_the_index_or_of_other_types():
    frame = portfolio(30, 3).rename(columns={"forecast": "to_date"})
    expected = pacing_bands(frame).upper.tolist()
    days = frame.outcome_date - frame.as_of
    for other in (
        frame.set_index(["series", "edition"]),
        frame.assign(days_out=days),
        frame.to_dict("records"),
        frame.convert_dtypes(),
    ):
        np.testing.assert_allclose(pacing_bands(other).upper, expected)


def test_an_actual_typed_once_closes_its_edition_and_blank_rows_keep_their_place():
    frame = portfolio(15, 4)
    sparse = frame.assign(actual=frame.actual.mask(frame.duplicated(["series", "edition"])))
    padded = sparse.reindex([*frame.index[:5], -1, *frame.index[5:]]).set_axis([0] * 61)
    bands = pacing_bands(padded)
    assert math.isnan(bands.upper.iloc[5]) and bands.index.tolist() == [0] * 61
    assert bands.upper.dropna().tolist() == pacing_bands(frame).upper.tolist()


@pytest.mark.parametrize("options", METHODS)
def test_nothing_closed_and_nothing_at_all(options):
    frame = portfolio(3, 2, open_editions=3)
    assert (pacing_bands(frame, **options).upper == math.inf).all()
    assert pacing_bands(frame[:0], **options).empty


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("actual", 1.0, "has two actuals"),
        ("outcome_date", pd.Timestamp("2001-01-02"), "has two outcome dates"),
        ("as_of", pd.Timestamp("2000-12-11"), "duplicate row"),
        ("as_of", pd.Timestamp("2001-02-01"), "after its outcome date"),
        ("as_of", pd.NaT, "it is blank"),
        ("series", None, "it is blank"),
        ("forecast", math.inf, "not a number"),
    ],
)
def test_a_bad_row_is_named(column, value, message):
    frame = portfolio(2, 3)
    frame.loc[1, column] = value
    with pytest.raises(InputError, match=f'row with index 1, column "{column}".*{message}'):
        pacing_bands(frame)


def test_an_actual_needs_an_outcome_date():
    with pytest.raises(InputError, match="an actual but no outcome date"):
        pacing_bands(portfolio(2, 3).assign(outcome_date=pd.NaT, days_out=[1, 2, 3] * 2))


def test_the_report_equals_plain_pandas():
    frame = messy(11, 80)
    report = coverage_report(frame, 0.2, score="absolute").set_index(["by", "key", "band"])
    closed = frame.join(pacing_bands(frame, 0.2, score="absolute")[["lower", "upper"]]).dropna(
        subset=["actual", "lower"]
    )
    keys = {
        "all": lambda _: "all",
        "checkpoint": (closed.outcome_date - closed.as_of).dt.days,
        "series": "series",
        "group": closed.group.replace("", "(none)"),
    }
    for by, key in keys.items():
        for label, rows in closed.groupby(key):
            finite, line = rows[np.isfinite(rows.upper)], report.loc[by, label, "split"]
            over, under = (
                (finite.actual - finite.upper).clip(lower=0),
                (finite.lower - finite.actual).clip(lower=0),
            )
            width = finite.upper - finite.lower
            expected = [
                len(finite),
                len(rows) - len(finite),
                (over + under == 0).mean(),
                (over > 0).sum(),
                (under > 0).sum(),
                width.mean(),
                (width + 10 * (over + under)).mean(),
            ]
            assert line.tolist()[:7] == pytest.approx(expected, nan_ok=True)


def test_the_textbook_band_and_a_quoted_band_from_their_definitions():
    report = coverage_report(
        yearly(forecast=[100] * 3, actual=[90, 120, 105]), 0.2, by="all", plus_minus=0.1
    ).set_index("band")
    half = stats.t(1).ppf(0.9) * np.std([-10, 20], ddof=1) * math.sqrt(1.5)
    assert report.loc["textbook", ["judged", "unbounded", "width"]].tolist() == pytest.approx(
        [1, 2, 2 * half]
    )
    assert report.loc["published", ["coverage", "above", "width"]].tolist() == pytest.approx(
        [2 / 3, 1, 20]
    )
    assert report.loc["auto", "unbounded"] == 3 and math.isnan(report.loc["auto", "coverage"])
