"""A band for a sum: of all open editions, of a group's, or over a span of periods."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import outlook_oracle
import pandas as pd
import pytest
from outlook_oracle import known_on, midway
from portfolios import planner

from xl_conformal import InputError, pacing_bands, pacing_outlook, total_band

INPUTS = Path(__file__).parent / "inputs"
PLAIN, LONG = INPUTS / "plain_series.csv", INPUTS / "planner_long.csv"
FIGURES = ["forecast", "lower", "upper", "level", "target", "chance"]
HEADER = ["series", "edition", "as_of", "outcome_date", "forecast", "actual", "target"]
CLOSED = ["Expo", 2024, "2024-02-01", "2024-03-02", 100, 110, None]
EXPO = ["Expo", 2025, "2025-02-01", "2025-03-03", 300, None, 330]
FAIR = ["Fair", 2025, "2025-02-01", "2025-03-03", 500, None, 540]


@pytest.mark.parametrize("seed", range(24))
def test_a_ranked_total_is_the_oracles(seed, no_past_totals):
    frame = midway(seed)
    alpha, score = Fraction(1, (5, 10, 20)[seed % 3]), ("relative", "absolute")[seed % 4 > 1]
    # Most have an edition with no donor at all, which would leave nothing to compare.
    each = pacing_outlook(frame, score=score)
    frame = frame[~frame.edition.isin(each.edition[each.upper == np.inf])] if seed % 6 else frame
    ours = total_band(frame, float(alpha), score=score)[FIGURES].iloc[0].tolist()
    assert ours == pytest.approx(outlook_oracle.total(frame, alpha, score), nan_ok=True)


def test_with_no_evidence_the_correlation_is_a_half():
    """Half-widths of 30 and 50 give the root of 900 + 2,500 + 1,500. 870 is the band's top."""
    total = total_band([HEADER, CLOSED, EXPO, FAIR]).iloc[0]
    assert total[FIGURES].tolist() == pytest.approx([800, 730, 870, 0.5, 870, 0.25])
    assert total.status == (
        "50% band for 2 open editions, as 90% needs 9 closed; combined at correlation 0.50, "
        "assumed; approximate, so no guarantee"
    )
    assert total_band([HEADER, CLOSED, EXPO, FAIR], target=730).chance[0] == 0.75


@pytest.mark.parametrize(
    ("fair", "figures", "words"),
    [
        ({4: None}, [300, 270, 330, 0.5, 330, 0.25], "leaves out 1 with no forecast"),
        ({4: 0, 6: 0}, [300, 270, 330, 0.5, 330, 0.25], "1 with no band, taken as exact"),
        ({6: None}, [800, 730, 870, 0.5, np.nan, np.nan], "no target: 1 of 2 have none"),
        ({2: "2024-12-01"}, [800, -np.inf, np.inf, np.nan, 870, np.nan], 'unbounded: "Fair 2025"'),
    ],
)
def test_a_member_that_lacks_something_is_never_passed_over_in_silence(fair, figures, words):
    changed = [fair.get(i, cell) for i, cell in enumerate(FAIR)]
    total = total_band([HEADER, CLOSED, EXPO, changed], method="split").iloc[0]
    assert total[FIGURES].tolist() == pytest.approx(figures, nan_ok=True) and words in total.status


@pytest.mark.parametrize("method", ["auto", "split", "aci"])
def test_a_total_of_one_edition_is_that_edition(method):
    frame = planner(5, 30, 1)
    totals, each = (
        total_band(frame, by="series", method=method),
        pacing_outlook(frame, method=method),
    )
    pd.testing.assert_frame_equal(totals[["series", *FIGURES]], each[["series", *FIGURES]])


def test_one_bound_of_a_total_takes_each_members_whole_reach_and_leaves_the_other_open():
    """Expo has one error of 10%, and Fair, being nearer, also one of 20%: reaches of 30 and 100."""
    nearer = ["Expo", 2023, "2023-02-20", "2023-03-02", 100, 120, None]
    fair = ["Fair", 2025, "2025-02-01", "2025-02-11", 500, None, None]
    total = total_band([HEADER, nearer, CLOSED, EXPO, fair], side="upper").iloc[0]
    assert (total.lower, total.level) == (-np.inf, 0.5)
    assert total.upper == pytest.approx(800 + (900 + 10_000 + 3_000) ** 0.5)


def test_a_total_with_no_forecast_in_it_is_blank_and_not_zero():
    unforecast = [*EXPO[:4], None, *EXPO[5:]]
    assert total_band([HEADER, CLOSED, unforecast])[FIGURES].iloc[0].isna().all()


def test_groups():
    frame = planner(6, 20, 2)
    frame["group"] = np.where(frame.series < "Product 2", "Small", "Large")
    totals, each = total_band(frame, by="Group"), pacing_outlook(frame)
    assert totals[["group", "open"]].values.tolist() == [["Large", 8], ["Small", 4]]
    assert totals.forecast[1] == pytest.approx(each.forecast[each.series < "Product 2"].sum())


def held_later(products, shared, seed, months=3, **options):
    """Totals made some months ago, and what they came to."""
    frame = planner(products, 40, months, seed, shared)
    day = frame.as_of.drop_duplicates().nlargest(months + 1).min()
    coming = frame[frame.as_of == day]
    if ahead := options.get("ahead"):
        coming = coming.groupby("series").head(ahead)
    totals = total_band(known_on(frame, day), **options)
    actual = totals.series.map(coming.groupby("series").actual.sum()) if "by" in options else None
    return totals.assign(actual=coming.actual.sum() if actual is None else actual)


@pytest.mark.parametrize(("method", "months"), [("auto", 3), ("split", 1), ("split", 3)])
def test_the_total_covers_and_is_wider_where_errors_move_together(method, months):
    widths = []
    for shared in (0, 0.7):
        totals = pd.concat(
            held_later(10, shared, seed, months, method=method) for seed in range(70)
        )
        assert 0.8 <= totals.actual.between(totals.lower, totals.upper).mean() <= 0.99
        widths.append(((totals.upper - totals.lower) / totals.forecast).mean())
    assert widths[1] > 1.5 * widths[0]


@pytest.mark.parametrize("side", ["both", "upper", "lower"])
def test_a_lead_time_of_each_series_covers(side):
    totals = held_later(600, 0, 1, 6, by="series", ahead=3, side=side)
    assert totals.actual.between(totals.lower, totals.upper).mean() == pytest.approx(0.9, abs=0.035)
    assert (totals.open == 3).all() and "past totals" in totals.status[0]
    assert np.isinf(totals[["lower", "upper"]]).all().tolist() == [side == "upper", side == "lower"]


def test_several_periods_of_a_series_go_by_past_totals():
    versions = INPUTS / "planner_versions_across.csv"
    assert not pacing_outlook(versions).status.str.contains("learned").any()
    assert "past totals" in total_band(versions).status[0]
    assert "past totals" in total_band(versions, method="split").status[0]


@pytest.mark.parametrize("seed", range(12))
def test_a_total_by_past_totals_is_the_oracles(seed):
    frame = planner(5, 30, 3, seed, shared=seed % 3 / 3)
    alpha, side = Fraction(1, (5, 10)[seed % 2]), ("both", "upper")[seed % 4 > 1]
    score = ("relative", "absolute")[seed > 5]
    options = {"alpha": float(alpha), "side": side, "score": score, "floor": "none"}
    banded = frame.assign(upper=pacing_bands(frame, **options).upper)
    total = total_band(frame, **options).iloc[0]
    expected = outlook_oracle.reach_by_past_totals(banded, alpha, side)
    assert total.upper - total.forecast == pytest.approx(expected)
    assert "averaged with its own past errors" in total.status


def test_own_errors_are_left_out_where_they_would_mislead():
    frame = planner(5, 30, 3)
    for options in ({"by": "series"}, {"alpha": 0.02}):
        assert not total_band(frame, **options).status.str.contains("averaged").any()
    backtested = total_band(PLAIN, horizon=12).status[0]
    assert "past totals" in backtested and "averaged" not in backtested


def test_each_group_goes_by_its_own_errors():
    frame = planner(6, 40, 3).assign(group=lambda f: np.where(f.series < "Product 3", "A", "B"))
    frame["actual"] = frame.actual.mask(frame.group == "B", frame.actual * 3)
    totals = total_band(frame, by="group", method="split").set_index("group")
    share = (totals.upper - totals.forecast) / totals.forecast
    assert totals.status.str.contains("averaged").all() and share.A < 0.4 and share.B > 1.5


def test_the_side_does_not_change_the_chance():
    frame = planner(4, 30, 3)
    both, upper = (total_band(frame, by="series", side=side) for side in ("both", "upper"))
    assert both.chance.tolist() == upper.chance.tolist() and (upper.upper < both.upper).all()


def bolts(first, last):
    values = pd.read_csv(PLAIN).query("Product == 'Bolts'")
    return values.Units[pd.to_datetime(values.Month, format="%b-%y").between(first, last)].sum()


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (PLAIN, {"during": "2025-04 to 2026-03", "horizon": 12}),
        (PLAIN, {"during": "FY2026", "year_end": 3, "horizon": 12}),
        (LONG, {"during": "2025Q2 to 2026Q1"}),
        (LONG, {"during": "2025-04-01 to 2026-03-31"}),
    ],
)
def test_a_years_total_counts_closed_periods_at_their_actuals(source, options):
    year = total_band(source, by="series", **options).iloc[0]
    rest = total_band(source, by="series", ahead=3, horizon=options.get("horizon")).iloc[0]
    assert (year.series, year.open, year.closed) == ("Bolts", 3, 9)
    for figure in ("forecast", "lower", "upper"):
        assert year[figure] == pytest.approx(bolts("2025-04", "2025-12") + rest[figure])
    assert "incomplete" not in year.status


def test_december_is_in_its_own_year_though_it_closes_in_the_next():
    total = total_band(LONG, by="series", during=2024).iloc[0]
    assert total.lower == total.upper == bolts("2024-01", "2024-12") and total.closed == 12


def test_a_period_that_was_never_forecast_still_counts():
    frame = pd.read_csv(LONG)
    frame.loc[frame.Month < "2024-07", "Forecast"] = np.nan
    total = total_band(frame, by="series", during=2024).iloc[0]
    assert total.forecast == bolts("2024-01", "2024-12") and "incomplete" not in total.status


def test_a_total_that_lacks_periods_says_so():
    assert (
        "incomplete: periods are missing (2026-01 to 2026-06)"
        in (total_band(LONG, by="series", during=2026).status[0])
    )
    assert "incomplete" in total_band(LONG, ahead=7).status[0]
    assert "incomplete" not in total_band(LONG, ahead=6).status[0]
    weeks = pd.DataFrame({"Week": pd.date_range("2024-01-01", periods=120, freq="7D")})
    weeks["Units"] = np.random.default_rng(0).poisson(100, 120)
    assert "incomplete" in total_band(weeks, during=2026, horizon=12).status[0]
    whole = total_band(weeks, during=2026, horizon=40).iloc[0]
    assert "incomplete" not in whole.status and whole.open + whole.closed == 52


def test_events_fall_where_they_close_and_a_cancelled_one_nowhere():
    cancelled = ["Gala", 2025, "2025-02-01", "2025-03-03", 900, None, None, "cancelled"]
    rows = [[*HEADER, "exclude"], *([*row, None] for row in (CLOSED, EXPO, FAIR)), cancelled]
    assert total_band(rows, during="2025Q1").forecast[0] == 800
    total = total_band(rows, during="2024 to 2025").iloc[0]
    assert [total.lower, total.upper] == pytest.approx([840, 980])
    assert "incomplete" not in total.status


def test_a_period_that_was_skipped_is_not_one_of_the_next():
    frame = planner(1, 20, 3)
    frame.loc[frame.edition == "2025-03", "actual"] = np.nan
    coming = pacing_outlook(frame).set_index("edition").forecast[["2026-01", "2026-02"]]
    assert total_band(frame, ahead=2).forecast[0] == pytest.approx(coming.sum())


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"by": "colour"}, "Use one of: series, group"),
        ({"by": "group"}, "Add a group column"),
        ({"side": "tails"}, "Use one of: both, upper, lower"),
        ({"ahead": 0}, "whole number of 1 or more"),
        ({"ahead": 2, "during": 2026}, "Give one of them"),
        ({"during": "soon"}, "not a period"),
        ({"during": 2031}, "2023-02-01 to 2026-07-01"),
        ({"during": "2026 to 2025"}, "ends before it starts"),
        ({"during": "FY2026"}, "--year-end"),
        ({"by": "series", "target": 5}, "a total for each series"),
        ({"target": "lots"}, "target"),
    ],
    ids=str,
)
def test_refusals(options, words):
    with pytest.raises(InputError, match=words):
        total_band(LONG, **options)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("choice", ["auto", "aci", "relative", "ape", "sqrt", "cqr"])
def test_any_messy_history_gets_sound_figures_and_a_status_that_fits_a_cell(seed, choice):
    frame = midway(seed)
    options = {"method" if choice in ("auto", "aci") else "score": choice, "alpha": 0.2}
    options["floor"] = ("auto", "none", "to_date")[seed % 3]
    tables = [pacing_outlook(frame, **options), total_band(frame, by="series", ahead=2, **options)]
    tables += [total_band(frame, during=2001, side=side, **options) for side in ("both", "upper")]
    for table in tables:
        banded = table[table.level.notna()]
        assert (banded.lower <= banded.upper).all() and (banded.level <= 0.8).all()
        assert table.chance.dropna().between(0.01, 0.99).all()
        assert table.status.str.len().between(10, 255).all()
