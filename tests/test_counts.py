"""Forecasts from counts to date, and their bands. Expected values are worked out by hand."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from portfolios import messy
from shows import TRENDS, coverage_gaps, shows

from xl_conformal import conformal_miss, pacing_bands
from xl_conformal.history.forecasters import counts

METHODS = [{}, {"method": "aci", "gamma": 0.1}, {"score": "absolute"}, {"whole_path": True}]


def history(*editions):
    """Each edition is its series, its counts by days out, and its final. They are a year apart."""
    rows = []
    for number, (series, by_days, final) in enumerate(editions):
        closes = pd.Timestamp("2001-06-01") + pd.Timedelta(days=365 * number)
        for days, count in by_days.items():
            rows.append((series, number, closes - pd.Timedelta(days=days), closes, count, final))
    return pd.DataFrame(
        rows, columns=["series", "edition", "as_of", "outcome_date", "to_date", "actual"]
    )


def last_forecast(*editions):
    return pacing_bands(history(*editions)).forecast.iloc[-1]


def test_with_no_record_the_pace_counts_for_more_the_more_is_usually_in():
    # 30% is usually in, so the pace has 0.3 / 0.6 of the weight. The pickup is 70.
    at_pace = 0.7 * (65 + 5) / (0.3 + 0.05)
    forecast = last_forecast(("A", {30: 30}, 100), ("A", {30: 65}, None))
    assert forecast == pytest.approx(65 + (70 + at_pace) / 2)


def test_a_first_time_show_goes_by_the_others_whatever_their_sizes():
    others = [("A", {30: 2}, 20), ("B", {30: 80}, 200), ("C", {30: 1400}, 2000)]
    last = pacing_bands(history(*others, ("New", {30: 80}, None)), 0.25).iloc[-1]
    # The mean share is 40% and the geometric mean final 200, so 80 is on course for 200.
    assert last.forecast == 200 and last.n == 3 and np.isfinite(last.upper)
    assert "rough, so no guarantee" in last.status and np.isnan(last.coverage)


@pytest.mark.parametrize(
    ("days", "count"),
    [(28, 40), (25, 49), (21, 61), (10, 72), (3, 84), (0, 105), (35, 23.75)],
    ids=["a count", "between", "another", "gap", "to the close", "the close", "before the first"],
)
def test_a_past_edition_is_read_at_the_rows_own_distance(days, count):
    past = ("A", {28: 40, 21: 61, 7: 75, 5: 70}, 105)
    assert last_forecast(past, ("A", {days: count}, None)) == pytest.approx(105)


def test_days_out_may_count_to_an_event_whose_final_comes_later():
    frame = history(("A", {15: 40}, 100), ("A", {10: 60}, None)).assign(days_out=[10, 5])
    assert pacing_bands(frame).forecast.iloc[-1] == pytest.approx(100)


def test_an_edition_that_was_not_counted_so_early_serves_only_if_none_was():
    early, late, now = ("A", {90: 10}, 100), ("A", {7: 480}, 500), ("A", {90: 10}, None)
    assert last_forecast(early, late, now) == pytest.approx(100)
    assert "rough" in pacing_bands(history(late, now)).status.iloc[-1]


def test_weekly_counts_at_uneven_distances_leave_no_bias():
    editions = [
        ("A", {days: 1000 - 10 * days for days in range(70 + offset, 0, -7)}, 1000)
        for offset in (6, 0, 3, 1, 5, 2)
    ]
    np.testing.assert_allclose(pacing_bands(history(*editions)).forecast.dropna(), 1000)


@pytest.mark.parametrize("growth", [0.7, 1.4])
def test_it_follows_a_show_that_shrinks_or_grows(growth):
    finals = 1000 * growth ** np.arange(6)
    frame = history(*(("A", {30: final / 2}, final) for final in finals))
    assert pacing_bands(frame).forecast.iloc[-1] == pytest.approx(finals[-1], rel=0.06)


@pytest.mark.parametrize(
    ("final_of", "expected"), [(lambda n: n + 100, 300), (lambda n: 2 * n, 400)]
)
def test_the_rule_is_learned_from_the_other_shows_record(final_of, expected):
    seen = np.random.default_rng(0).integers(40, 200, 30)
    others = [(f"Other {i % 3}", {30: count}, final_of(count)) for i, count in enumerate(seen)]
    forecast = last_forecast(*others, ("A", {30: 100}, 200), ("A", {30: 200}, None))
    assert forecast == pytest.approx(expected, rel=0.04)


def test_a_forecast_of_a_count_is_never_negative():
    assert last_forecast(("A", {30: 100}, 0), ("A", {30: 5}, None)) == 0


def test_the_first_edition_is_scored_by_a_hindcast_from_the_second():
    # All are first counted at 0, so each forecast is the pickup: 200 for the first edition.
    frame = history(("A", {30: 0}, 300), ("A", {30: 0}, 200), ("A", {30: 0}, None))
    bands = pacing_bands(frame, 1 / 3)
    assert np.isnan(bands.forecast[0]) and np.isnan(bands.upper[0])
    assert bands.n.tolist() == [0, 0, 2]
    # Its error of 50% is the larger, as the second edition's is a third.
    assert bands.upper[2] == pytest.approx(1.5 * bands.forecast[2])


@pytest.mark.parametrize("options", METHODS[:3])
def test_six_closed_editions_give_three_open_shows_a_band_at_six_sevenths(options):
    frame, _ = shows(np.random.default_rng(1), 6, uneven=False)
    now = frame[frame.actual.isna()]
    frame = pd.concat([frame, now.assign(series="Show 1"), now.assign(series="New")])
    is_open = frame.actual.isna().to_numpy()
    bands = pacing_bands(frame, 1 / 7, **options)[is_open]
    assert (bands.n == 6).all() and np.isfinite(bands.upper).all()
    statuses = pacing_bands(frame, **options).status[is_open]
    assert statuses.str.contains("you have 6; the best available is 85.7%").all()


def test_the_band_of_a_show_that_has_shrunk_is_widened_by_the_root_of_the_fall():
    past = [("A", {30: 400}, 400), ("A", {30: 400}, 400), ("A", {30: 400}, 440)]
    past += [("A", {30: 400}, 400)]
    last = pacing_bands(history(*past, ("A", {30: 100}, None)), 0.2).iloc[-1]
    assert last.upper == pytest.approx(last.forecast * (1 + 2 * 0.1))
    assert "; widened by 100% as the show has shrunk; pickup" in last.status


def test_the_adaptive_level_follows_the_widened_bands():
    frame, _ = shows(np.random.default_rng(2), 30, 6, "shrinking", weeks=1, uneven=False)
    bands = pacing_bands(frame, 0.3, "aci", gamma=0.02)
    assert bands.status.str.contains("widened").sum() > 10
    fed = (bands.n >= 3) & frame.actual.notna()
    misses = conformal_miss(frame.actual[fed], bands.lower[fed], bands.upper[fed])
    assert bands.alpha_t.iloc[-1] == pytest.approx(0.3 + 0.02 * np.sum(0.3 - misses))


def test_a_learned_band_is_not_widened_for_good_by_the_errors_of_first_editions():
    frame, final = shows(np.random.default_rng(3), 119, 40, "steady", weeks=6, uneven=False)
    third_year = (frame.edition == 2003).to_numpy()
    learned, ranked = (pacing_bands(frame, 0.2, method)[third_year] for method in ("auto", "split"))
    assert (learned.upper - learned.lower).mean() < 0.8 * (ranked.upper - ranked.lower).mean()
    assert (
        np.mean((learned.lower <= final[third_year]) & (final[third_year] <= learned.upper)) > 0.7
    )


def untidy(seed):
    return messy(seed, 50).drop(columns=["forecast", "published_lower", "published_upper"])


@pytest.mark.parametrize("options", METHODS)
@pytest.mark.parametrize("seed", [0, 1])
def test_no_count_or_actual_that_is_not_yet_known_changes_anything(seed, options):
    frame = untidy(seed) if seed else shows(np.random.default_rng(seed), 5, 5, uneven=False)[0]
    before = pacing_bands(frame, 0.5, **options)
    assert np.isfinite(before.upper).sum() > 20
    for day in np.unique(frame.outcome_date)[:4]:
        unknown, later = frame.outcome_date > day, frame.as_of > day
        altered = frame.assign(
            actual=frame.actual.mask(unknown, frame.actual * 7 + 3),
            to_date=frame.to_date.mask(later, frame.to_date * 3 + 1),
        )
        on_the_day = frame.assign(actual=frame.actual.mask(unknown))[~later]
        for other in (altered, on_the_day):
            after = pacing_bands(other, 0.5, **options).loc[on_the_day.index]
            pd.testing.assert_frame_equal(after, before[~later], check_exact=True)


@pytest.mark.parametrize("options", METHODS)
def test_no_row_sees_its_own_actual_even_through_a_hindcast(options):
    frame = history(*(("A", {30: 10 * i, 0: 20 * i}, 21 * i) for i in (3, 5, 4, 6)))
    before = pacing_bands(frame, 0.5, **options)
    assert np.isfinite(before.upper).any()
    for edition in range(4):
        own = frame.edition == edition
        after = pacing_bands(frame.assign(actual=frame.actual.mask(own, 999)), 0.5, **options)
        pd.testing.assert_frame_equal(after[own], before[own], check_exact=True)


def test_row_order_units_and_batches_change_nothing(monkeypatch):
    frame = untidy(3)
    expected = pacing_bands(frame, 0.3)
    thousands = frame.assign(to_date=frame.to_date * 1000, actual=frame.actual * 1000)
    np.testing.assert_allclose(pacing_bands(thousands, 0.3).forecast, expected.forecast * 1000)
    monkeypatch.setattr(counts, "ROWS_AT_ONCE", 7)
    shuffled = pacing_bands(frame.sample(frac=1, random_state=0), 0.3)
    pd.testing.assert_frame_equal(shuffled.sort_index(), expected, check_exact=True)


def test_an_excluded_edition_teaches_nothing():
    frame = history(("A", {30: 50}, 100), ("A", {30: 50}, 9), ("A", {30: 50}, None))
    assert pacing_bands(frame.assign(exclude=["", "strike", ""])).forecast.iloc[-1] == 100


def test_a_history_with_any_forecast_gets_none_of_ours():
    frame = history(("A", {30: 50}, 100), ("A", {30: 50}, None)).assign(forecast=[90, None])
    assert pacing_bands(frame).status.iloc[-1] == "no band: no forecast"


@pytest.mark.parametrize("trend", TRENDS)
@pytest.mark.parametrize("series", [1, 2])
def test_bands_from_four_to_eight_editions_cover_what_they_claim(trend, series):
    rng = np.random.default_rng(13)
    gaps = np.concatenate([coverage_gaps(rng, 25, n, series, trend) for n in range(4, 9)])
    # Two standard errors. benchmarks/counts.py runs many more.
    assert gaps.mean() > -2 * gaps.std() / np.sqrt(len(gaps))


def test_a_list_of_registrations_gives_its_open_shows_a_band_from_all_six_closed_editions(cli):
    inputs = Path(__file__).parent / "inputs"
    files = (inputs / "registrations.csv", "--editions", inputs / "registrations_editions.csv")
    bands = pd.read_csv(io.StringIO(cli("bands", *files, "--alpha", 1 / 7).out))
    today = bands[bands.as_of == bands.as_of.max()].set_index("series")
    assert today.n.tolist() == [6, 6, 6] and np.isfinite(today.upper).all()
    # They closed at 246, 179 and 131, and at 64, 98 and 145.
    assert today.forecast["Dental Days"] < 131 and today.forecast["Water Forum"] > 145
    assert today.index[today.status.str.contains("rough")].tolist() == ["Solar Day"]
