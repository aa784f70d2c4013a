"""The dated rule, against a slow exact oracle and the properties that it promises."""

import math
from fractions import Fraction

import numpy as np
import oracle
import pandas as pd
import pytest
from portfolios import messy, portfolio
from scipy import stats

from xl_conformal import InputError, conformal_miss, coverage_report, pacing_bands

METHODS = [{}, {"method": "aci", "gamma": 0.1}, {"method": "auto"}, {"whole_path": True}]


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
    bands = pacing_bands(frame, 0.2)[last]
    assert set(bands.n) == {11} and set(bands.coverage) == {10 / 12}
    covered = 1 - conformal_miss(frame.actual[last], bands.lower, bands.upper)
    assert covered.groupby(frame.as_of).mean().tolist() == pytest.approx([10 / 12] * 5, abs=0.02)


@pytest.mark.parametrize("editions", [10, 30])
def test_a_whole_path_band_holds_at_all_checkpoints_at_once(editions):
    frame, last = many_portfolios(1_000, editions, 12)
    stayed = {}
    for whole in (False, True):
        bands = pacing_bands(frame, whole_path=whole)[last]
        assert np.isfinite(bands.upper).all()
        stayed[whole] = (
            1
            - conformal_miss(frame.actual[last], bands.lower, bands.upper)
            .groupby(frame.group)
            .max()
            .mean()
        )
    assert stayed[False] < 0.78
    assert 0.88 < stayed[True] < 0.95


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
    bands = pacing_bands(frame, 0.3)
    assert bands.status.tolist() == [
        "unbounded: 70% needs 3 closed editions; you have 0",
        "unbounded: 70% needs 3 closed editions; you have 1; the best available is 50%",
        "no band: the relative score cannot scale this forecast; use absolute",
        "no band: no forecast",
        "unbounded: 70% needs 3 closed editions; you have 2; the best available is 66.7%; excluded "
        "from calibration: strike",
        "unbounded: 70% needs 3 closed editions; you have 2; the best available is 66.7%",
        "70% band from 3 closed editions; follows a break, so the guarantee does not apply",
    ]
    assert bands.upper.iloc[-1] == 120 and bands.coverage.isna().all()


def test_a_pickup_forecast_adds_what_the_last_eight_editions_added():
    bands = pacing_bands(yearly(to_date=[10] * 11, actual=[*range(20, 120, 10), None]))
    np.testing.assert_allclose(bands.forecast, [np.nan, 20, 25, 30, 35, 40, 45, 50, 55, 65, 75])
    assert bands.status[1:].str.endswith("pickup forecast by xl_conformal").all()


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
    assert report.loc["split", "unbounded"] == 3 and math.isnan(report.loc["split", "coverage"])
