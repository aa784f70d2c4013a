"""One row for each open edition: its band, last time, the change, the chance and the flags."""

import csv
import io
from fractions import Fraction
from pathlib import Path

import numpy as np
import openpyxl
import outlook_oracle
import pandas as pd
import pytest
from outlook_oracle import known_on, midway
from portfolios import planner, portfolio
from shows import shows
from xlwings_bridge import LEFT_OUT, Cells

from xl_conformal import pacing_bands, pacing_outlook, total_band
from xl_conformal.api.histories import prepared
from xl_conformal.history import live, outlook
from xl_conformal.history.rules import Rules

INPUTS = Path(__file__).parent / "inputs"
REGISTRATIONS, EDITIONS = INPUTS / "registrations.csv", INPUTS / "registrations_editions.csv"
NUMBERS = "forecast lower upper level to_date last_time change target chance".split()
BEHIND, BREAK = "behind its usual pace", "recent errors unusually large"


def annual(errors, forecast=1000, **last):
    """One forecast of 1,000 a year, a month out, with these errors; then an open edition."""
    years = range(2000, 2001 + len(errors))
    frame = pd.DataFrame(
        {
            "edition": years,
            "as_of": [f"{year}-05-01" for year in years],
            "outcome_date": [f"{year}-06-01" for year in years],
            "forecast": [1000] * len(errors) + [forecast],
            "actual": [1000 + error for error in errors] + [None],
        }
    )
    return frame.assign(**{name: [None] * len(errors) + [v] for name, v in last.items()})


@pytest.mark.parametrize("seed", range(24))
def test_every_figure_is_the_oracles(seed):
    frame = midway(seed)
    alpha, score = Fraction(1, (5, 10, 4)[seed % 3]), ("relative", "absolute")[seed % 4 > 1]
    ours = pacing_outlook(frame, float(alpha), score=score)
    right = outlook_oracle.outlook(frame, alpha, score)
    assert ours.edition.tolist() == right.edition.tolist()
    pd.testing.assert_frame_equal(ours[NUMBERS], right[NUMBERS].astype(float))
    for words in right.columns[-3:]:
        assert ours.flag.str.contains(words).tolist() == right[words].tolist()


@pytest.mark.parametrize("method", ["auto", "split", "aci"])
def test_the_band_is_that_of_pacing_bands(method):
    frame = planner(8, 30, 4)
    latest = pacing_bands(frame, method=method)[frame.as_of == frame.as_of.max()]
    ours = pacing_outlook(frame, method=method).sort_values(["series", "edition"])
    same = ["forecast", "lower", "upper", "status"]
    assert ours[same].values.tolist() == latest[same].values.tolist()
    assert (ours.level == 0.9).all()


@pytest.mark.parametrize("method", ["auto", "split", "aci"])
def test_six_editions_give_their_own_level_and_say_so(method):
    line = pacing_outlook(annual([10, -20, 30, -80, 50, 60], 2000), method=method).iloc[0]
    assert [line.lower, line.upper, line.level] == pytest.approx([1840, 2160, 6 / 7])
    assert line.status == "85.7% band from 6 closed editions, as 90% needs 9"


def test_no_closed_edition_gives_no_level_and_no_chance():
    line = pacing_outlook(annual([], target=900)).iloc[0]
    assert line.upper == np.inf and np.isnan([line.level, line.chance]).all()


def test_a_learned_band_has_a_best_level_too():
    frame = planner(2, 12, 1).assign(forecast=lambda f: f.forecast.where(f.actual.notna(), 0))
    ours = pacing_outlook(frame, 0.01)
    assert ours.status.str.contains("96% band from 24 closed editions.*learned").all()
    assert ours.upper.tolist() == pytest.approx(pacing_outlook(frame, 0.04).upper.tolist())


def test_our_forecast_from_counts_keeps_its_widening():
    ours = pacing_outlook(REGISTRATIONS, editions=EDITIONS)
    bands = pacing_bands(REGISTRATIONS, 1 / 7, editions=EDITIONS).groupby("edition").last()
    assert ours.upper.tolist() == pytest.approx(bands.upper[ours.edition].tolist())
    assert ours.target.tolist() == [130, 100, 170]
    assert "rough" in ours.status[1] and np.isnan(ours.last_time[1])
    # A target on the widened bound leaves half of the seventh rank above it.
    listed = pd.read_csv(EDITIONS).set_index("edition")
    listed["target"] = bands.upper[ours.edition]
    assert (
        pacing_outlook(REGISTRATIONS, editions=listed.reset_index()).chance.tolist() == [0.07] * 3
    )


def test_a_cancelled_edition_is_not_open():
    ours = pacing_outlook(annual([10, 20], exclude="cancelled"))
    assert ours.empty and "excluded with no actual: 1 edition" in " ".join(ours.attrs["notes"])


def test_an_edition_left_open_past_its_date_is_named():
    frame = annual([10, 20, 30])
    frame.loc[1, "actual"] = None
    assert 'outcome date: "All 2001"' in " ".join(pacing_outlook(frame).attrs["notes"])


@pytest.mark.parametrize(
    "options",
    [{}, {"method": "aci"}, *({"score": s} for s in ("relative", "absolute", "ape", "sqrt"))],
    ids=str,
)
@pytest.mark.parametrize(("bound", "chance"), [("upper", 0.1), ("lower", 0.9)])
def test_the_chance_agrees_with_the_band(options, bound, chance):
    frame = planner(6, 40, 3, seed=1)
    # A bias, which would pull the chance off the band if it went by signed errors.
    frame["forecast"] *= 0.97
    first = pacing_outlook(frame, 0.2, **options)
    targets = first[["series", "edition", bound]].rename(columns={bound: "target"})
    again = pacing_outlook(frame, 0.2, editions=targets, **options)
    assert again.chance.tolist() == pytest.approx([chance] * 18, abs=0.0101)


def test_the_chance_falls_as_the_target_rises_and_is_never_certain():
    errors = np.random.default_rng(0).normal(0, 50, 150).round().tolist()
    targets = (-5, 1, 900, 960, 1000, 1040, 1100, 1e9)
    chances = [pacing_outlook(annual(errors, target=t), method="split").chance[0] for t in targets]
    assert chances == sorted(chances, reverse=True) and len(set(chances)) > 5
    assert (chances[0], chances[4], chances[-1]) == (0.99, 0.5, 0.01)


def test_chances_come_true_as_often_as_they_say():
    frame = portfolio(3000, 1, seed=2, gap=1)
    truth = frame.actual.copy()
    frame.loc[1000:, "actual"] = np.nan
    frame["target"] = frame.forecast * np.random.default_rng(0).uniform(0.95, 1.05, 3000)
    chance = pacing_outlook(frame).chance.to_numpy()
    reached = (truth >= frame.target)[1000:].to_numpy()
    for low, high in ((0, 0.2), (0.2, 0.5), (0.5, 0.8), (0.8, 1)):
        inside = (low < chance) & (chance <= high)
        assert reached[inside].mean() == pytest.approx(chance[inside].mean(), abs=0.05)


@pytest.mark.parametrize("kind", ["auto", "split", "aci", "counts"])
def test_an_actual_not_yet_known_changes_nothing(kind):
    """Some editions close after today, and their actuals have been filled in all the same."""
    frame, _ = shows(np.random.default_rng(3), 90, series=30, weeks=12)
    if kind != "counts":
        frame["forecast"] = frame.to_date + 100
    today = frame.outcome_date.quantile(0.8)
    frame = frame[frame.as_of <= today].assign(target=500)
    unknown = frame.outcome_date > today
    early = unknown & (frame.outcome_date <= frame.outcome_date[unknown].median())
    frames = [
        frame.assign(actual=frame.actual.mask(unknown).mask(early, wrong)) for wrong in (1, 10**6)
    ]
    options = {"method": "auto" if kind == "counts" else kind}
    for function, more in ((pacing_outlook, {}), (total_band, {}), (total_band, {"ahead": 1})):
        first, second = (function(each, **options, **more) for each in frames)
        assert first.chance.notna().all() and len(first)
        pd.testing.assert_frame_equal(first, second)


def test_the_order_of_the_rows_changes_nothing():
    frame = midway(5)
    ours, shuffled = (pacing_outlook(f) for f in (frame, frame.sample(frac=1, random_state=0)))
    pd.testing.assert_frame_equal(
        *(each.sort_values("edition", ignore_index=True) for each in (ours, shuffled))
    )


def test_a_replay_can_be_reused_and_is_left_as_it_was():
    history, rules = prepared(annual([10, 20]), None, None, None, None, None), Rules()
    replay = live.replayed(history, rules)
    frame = outlook.outlook_frame(outlook.current(history, rules, replay))
    assert (frame.row[0], frame.upper[0], frame.ranked[0]) == (2, 1020, True)
    assert replay.band.upper[2] == np.inf


@pytest.mark.parametrize(
    ("forecast", "count", "flag"),
    [
        (1050, 450, ""),
        (1050, 5000, "forecast below the count; count moved fivefold"),
        (10500, 450, "forecast moved fivefold"),
        (105, 45, "forecast moved fivefold; count moved fivefold"),
        (440, 450, "forecast below the count"),
    ],
)
def test_slips(forecast, count, flag):
    rows = [
        ["edition", "as_of", "outcome_date", "forecast", "actual", "to_date"],
        [2026, "2026-01-01", "2026-03-01", 1000, None, 400],
        [2026, "2026-01-08", "2026-03-01", forecast, None, count],
    ]
    assert pacing_outlook(rows).flag[0] == flag


@pytest.mark.parametrize(("editions", "series"), [(4, 1), (6, 2), (40, 10)])
def test_behind_pace_is_rare_unless_it_is_true(editions, series):
    rng, raised = np.random.default_rng(editions), []
    for _ in range(60):
        frame, _ = shows(rng, editions, series, "steady")
        frame = frame.iloc[: -int(rng.integers(1, 7))]
        halved = frame.assign(to_date=frame.to_date.where(frame.actual.notna(), frame.to_date // 2))
        raised.append([pacing_outlook(each).flag[0] for each in (frame, halved)])
    false, caught = pd.DataFrame(raised).map(lambda flag: BEHIND in flag).mean()
    assert false <= 0.05 and caught >= 0.7
    assert sum("fivefold" in flag or "below" in flag for flag, _ in raised) == 0


def test_a_slow_pace_is_no_news_where_paces_often_vary_as_much():
    def flag(counts):
        return pacing_outlook(annual([0] * (len(counts) - 1)).assign(to_date=counts)).flag[0]

    assert flag([600] * 6 + [300]) == BEHIND
    assert flag([600, 100, 600, 600, 600, 600, 300]) == ""


def test_the_break_flag_is_rare_unless_errors_have_grown_and_then_clears():
    frame = planner(1000, 48, 1)
    assert (pacing_outlook(frame, method="split").flag == "").mean() >= 0.99

    def flagged(first, last):
        broken = frame.edition.between(first, last)
        changed = frame.assign(actual=frame.actual.mask(broken, frame.actual * 1.2))
        return (pacing_outlook(changed, method="split").flag == BREAK).mean()

    assert flagged("2025-07", "2025-12") > 0.9
    assert flagged("2024-07", "2024-12") < 0.01


WIDE = [
    ["Days out", "Expo 2024", "Expo 2025", "Expo 2026"],
    ["Event date", "2024-03-01", "2025-03-01", "2026-03-01"],
    [56, 120, 130, 125],
    [28, 450, 500, 470],
    [0, 1000, 1100, None],
]


@pytest.mark.parametrize("heading", ["Target", "Budget", "Goal", "Plan", "Attendance goal"])
def test_a_target_is_read_wherever_it_is_given(heading):
    wide = pacing_outlook([*WIDE, [heading, None, None, 1200]])
    assert wide[["to_date", "last_time", "target"]].values.tolist() == [[470, 500, 1200]]
    assert pacing_outlook(WIDE, editions=[["edition", heading], ["Expo 2026", 9]]).target[0] == 9
    assert pacing_outlook(annual([10], **{heading: 7})).target[0] == 7
    for name in ("planner_long", "planner_one_date"):
        frame = pd.read_csv(INPUTS / f"{name}.csv").assign(**{heading: 5})
        assert (pacing_outlook(frame).target == 5).all()


@pytest.mark.parametrize("named", [True, False])
def test_a_plain_series_takes_a_budget_for_its_periods_to_come(named):
    values = pd.read_csv(INPUTS / "plain_series.csv").query("Product == 'Bolts'")
    to_come = pd.DataFrame(
        {"Product": "Bolts", "Month": ["Jan-26", "Mar-26"], "Budget": [800, 900]}
    )
    values, both = (f.iloc[:, 1 - named :] for f in (values, pd.concat([values, to_come])))
    ours = pacing_outlook(both, horizon=3)
    assert ours.target.tolist() == pytest.approx([800, np.nan, 900], nan_ok=True)
    assert ours.upper.tolist() == pacing_outlook(values, horizon=3).upper.tolist()
    assert ours.chance.notna().tolist() == [True, False, True]


def as_cells(frame):
    return Cells([list(frame), *frame.astype(object).where(frame.notna(), None).values.tolist()])


@pytest.mark.parametrize("function", [pacing_outlook, total_band])
def test_the_worksheet_function_gives_the_same(function, excel):
    frame = known_on(planner(3, 20, 3), "2025-12-01").astype({"as_of": str, "outcome_date": str})
    header, *rows = excel(function.__name__.upper(), as_cells(frame), 0.2)
    ours = function(frame, 0.2)
    assert (
        header == list(ours) and rows == ours.astype(object).where(ours.notna(), "").values.tolist()
    )


def test_a_worksheet_forecasts_a_plain_series(excel):
    cells = as_cells(pd.read_csv(INPUTS / "plain_series.csv"))
    options = ("series", LEFT_OUT, 3.0, "upper", *[LEFT_OUT] * 6, 12.0)
    bolts = excel("TOTAL_BAND", cells, 0.05, *options)[1]
    ours = total_band(
        INPUTS / "plain_series.csv", 0.05, "series", ahead=3, side="upper", horizon=12
    )
    assert bolts[:4] == ["Bolts", ours.forecast[0], "unbounded", ours.upper[0]]


def test_the_command_keeps_its_totals_out_of_the_csv(cli, tmp_path):
    run = cli("outlook", REGISTRATIONS, "--editions", EDITIONS)
    table, ours = (
        pd.read_csv(io.StringIO(run.out)),
        pacing_outlook(REGISTRATIONS, editions=EDITIONS),
    )
    assert list(table) == list(ours)
    pd.testing.assert_frame_equal(table[NUMBERS], ours[NUMBERS], check_dtype=False)
    total = f"Total: {ours.forecast.sum():.0f}, 85.7% range"
    assert total in run.err and "chance of reaching 400" in run.err
    run = cli("outlook", REGISTRATIONS, "--editions", EDITIONS, "-o", "board.xlsx")
    assert "3 open editions" in run.out and total in run.out
    assert openpyxl.load_workbook(tmp_path / "board.xlsx").active["J2"].value == 130
    assert cli("outlook", REGISTRATIONS, "-o", "board.xlsx").status == 2


def test_the_command_writes_totals_as_a_table_and_keeps_names_as_text(cli, tmp_path):
    frame = planner(12, 12, 3).replace("Product 0", "=1+1")
    frame.to_csv(tmp_path / "plan.csv", index=False)
    options = ("--by", "series", "--ahead", 2, "--side", "upper")
    rows = list(csv.DictReader(io.StringIO(cli("outlook", "plan.csv", "--totals", *options).out)))
    ours = total_band(frame, by="series", ahead=2, side="upper")
    assert [float(row["upper"]) for row in rows] == pytest.approx(ours.upper.tolist())
    assert rows[0]["series"] == "'=1+1"
    run = cli("outlook", "plan.csv", *options)
    assert "at most" in run.err and "And 2 more" in run.err
    assert "\n'=1+1," in run.out and "-inf" not in run.out


def test_the_first_lines():
    frame = [
        ["series", "edition", "as_of", "outcome_date", "forecast", "actual", "target", "to_date"],
        ["Expo", 2000, "2000-05-01", "2000-06-01", 100, 110, None, None],
        ["Expo", 2001, "2001-05-01", "2001-06-01", 300, None, 330, 310],
        ["Fair", 2001, "2001-05-01", "2001-06-01", 500, None, 470, None],
    ]
    now = outlook.current(prepared(frame, None, None, None, None, None), Rules())
    assert outlook.first_lines(outlook.outlook_frame(now), outlook.totals_frame(now), 1) == [
        "Total of 2 open: 800, 50% range 730 to 870; 50% chance of reaching 800.",
        "Expo 2001: 300, 50% range 270 to 330; 25% chance of reaching 330; 310 so far. "
        "Note: forecast below the count.",
        "And 1 more. For all of them, run: xl-conformal outlook",
    ]
