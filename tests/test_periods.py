"""Tables by period. The expected dates are read off a calendar, by the rules in docs/files.md."""

import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from books import history

from xl_conformal import InputError, pacing_bands, read_history, refresh

INPUTS = Path(__file__).parent / "inputs"
DATED = ["edition", "as_of", "outcome_date"]


def dates(frame):
    return frame[DATED].astype(str).to_numpy().tolist()


def one_date(heading, *periods):
    return [[heading, "Forecast", "Actual"], *([p, 10, 11 + i] for i, p in enumerate(periods))]


JANUARY = ["2024-01", "2024-01-01", "2024-02-01"]
FIRST_QUARTER = ["2024-Q1", "2024-01-01", "2024-04-01"]
WEEK_5 = ["2024-W05", "2024-01-29", "2024-02-05"]
SPELLINGS = [
    *(
        ("Period", pair.split("|"), JANUARY)
        for pair in (
            "2024-01|2024-02",
            "Jan-24|Feb-24",
            "January 2024|March 2024",
            "Jan '24|Feb '24",
            "2024 Jan|2024 Feb",
            "1/2024|2/2024",
            "2024M01|2024M02",
            "202401|202402",
            "2024-01-01|2024-02-01",
            "31/01/2024|29/02/2024",
            "2024-01-02|2024-02-01|2024-03-01",
            "45292|45323",
        )
    ),
    ("Month", ["2024-01-01"], JANUARY),
    *(
        ("Period", pair.split("|"), FIRST_QUARTER)
        for pair in ("2024Q1|2024Q2", "Q1 2024|Q2 2024", "1Q24|2Q24", "2024-03-31|2024-06-30")
    ),
    ("Period", ["H1 2024", "H2 2024"], ["2024-H1", "2024-01-01", "2024-07-01"]),
    ("Period", ["2024-W05", "2024-W06"], WEEK_5),
    ("Period", ["202405", "202420"], WEEK_5),
    ("Week", ["2024-05", "2024-06"], WEEK_5),
    ("Date", ["2024-01-29", "2024-02-05"], ["2024-01-29", "2024-01-29", "2024-02-05"]),
    ("Week ending", ["2024-02-04", "2024-02-11"], ["2024-02-04", "2024-01-29", "2024-02-05"]),
    ("Date", ["2024-01-05", "2024-01-08"], ["2024-01-05", "2024-01-05", "2024-01-06"]),
    ("Event date", ["2024-03-01", "2025-03-01"], ["2024-03-01", "2024-03-01", "2024-03-02"]),
    ("Year", [2024, 2025], ["2024", "2024-01-01", "2025-01-01"]),
    ("Year", [1871, 1872], ["1871", "1871-01-01", "1872-01-01"]),
    ("ds", ["1871-01-01", "1872-01-01"], ["1871", "1871-01-01", "1872-01-01"]),
    ("Year", ["2024-25", "2025-26"], ["FY2025", "2025-01-01", "2026-01-01"]),
    ("Period", ["FY25", "FY26"], ["FY2025", "2025-01-01", "2026-01-01"]),
    ("Period", ["Q2 FY25", "Q3 FY25"], ["FY2025-Q2", "2025-04-01", "2025-07-01"]),
    ("Step", [1, 2], ["1", "2000-01-01", "2000-01-02"]),
    ("Week", ["Week 3", "Week 4"], ["3", "2000-01-03", "2000-01-04"]),
    ("", ["2024-01-01", "2024-02-01"], JANUARY),
]


@pytest.mark.parametrize(("heading", "periods", "first"), SPELLINGS, ids=str)
def test_a_period_names_the_edition_and_ends_on_its_outcome_date(heading, periods, first):
    assert dates(read_history(one_date(heading, *periods)))[0] == first


@pytest.mark.parametrize(
    ("year", "part", "values", "first"),
    [
        (2024, "Month", ["Jan", "Feb"], JANUARY),
        (2024, "Month", [1, 2], JANUARY),
        (2024, "Quarter", ["Q1", "Q2"], FIRST_QUARTER),
        (2024, "Week", [5, 6], WEEK_5),
    ],
)
def test_the_year_may_have_its_own_column(year, part, values, first):
    rows = [["Year", part, "Forecast", "Actual"], *([year, value, 1, 2] for value in values)]
    assert dates(read_history(rows))[0] == first


def test_the_three_planner_layouts_give_the_same_bands():
    long = pd.read_csv(INPUTS / "planner_long.csv").query("Product == 'Bolts'")
    made, month = (pd.to_datetime(long[name]) for name in ("Version", "Month"))
    by_hand = long[["Forecast", "Actual"]].assign(
        as_of=made, outcome_date=month + pd.DateOffset(months=1)
    )
    expected = pacing_bands(by_hand)[["lower", "upper", "n"]].to_numpy()
    assert np.isfinite(expected).all(axis=1).sum() > 100
    np.testing.assert_array_equal(pacing_bands(long)[["lower", "upper", "n"]], expected)
    for name in ("down", "across"):
        bands = pacing_bands(INPUTS / f"planner_versions_{name}.csv")
        in_order = bands.sort_values(["as_of", "edition"])
        np.testing.assert_array_equal(in_order[["lower", "upper", "n"]], expected)


FREQUENCIES = ["15min", "h", "D", "W-SUN", "W-MON", "MS", "ME", "QS", "QE", "YS", "YE"]


def labels(frequency, count):
    if frequency == "steps":
        return list(range(count))
    return list(pd.date_range("1890" if frequency == "YS" else "2019-11", None, count, frequency))


@pytest.mark.parametrize("frequency", [*FREQUENCIES, "steps"])
def test_a_backtest_ranks_just_the_errors_that_its_cutoff_had_seen(frequency):
    """At horizon h, cutoff c has seen the outcomes of cutoffs 0 to c - h, for both series."""
    chance, ds = random.Random(frequency), labels(frequency, 20)
    y = {(name, t): chance.uniform(50, 150) for name in "ab" for t in range(20)}
    keys = [(name, c, h) for name in "ab" for c in range(17) for h in (1, 2, 3)]
    chance.shuffle(keys)
    model = {key: chance.uniform(50, 150) for key in keys}
    frame = pd.DataFrame(
        [(n, ds[c + h], ds[c], y[n, c + h], model[n, c, h]) for n, c, h in keys],
        columns=["unique_id", "ds", "cutoff", "y", "AutoETS"],
    )
    bands = pacing_bands(frame, 0.5, score="absolute", floor="none")
    for (name, c, h), band in zip(keys, bands.itertuples(), strict=True):
        seen = sorted(abs(y[n, p + h] - model[n, p, h]) for n in "ab" for p in range(c - h + 1))
        assert band.n == len(seen)
        if seen:
            assert band.upper == pytest.approx(model[name, c, h] + seen[len(seen) // 2])


@pytest.mark.parametrize("frequency", [*FREQUENCIES, "B", "BME", "steps"])
def test_with_one_date_a_period_calibrates_none_of_its_own_forecasts(frequency):
    rows = [[name, at, 10, 11 + t] for name in "abc" for t, at in enumerate(labels(frequency, 15))]
    bands = pacing_bands([["Product", "Period", "Forecast", "Actual"], *rows], method="split")
    assert bands.n.tolist() == [3 * t for t in range(15)] * 3


def test_prophets_cutoffs_may_fall_between_dates():
    rows = [["ds", "yhat", "yhat_lower", "yhat_upper", "y", "cutoff"]]
    for cutoff in ("2023-12-02", "2023-12-17 12:00:00"):
        rows += [[f"2024-0{month}-01", 10, 8, 12, 11, cutoff] for month in (1, 2, 3)]
    frame = read_history(rows)
    assert dates(frame)[0] == JANUARY and set(frame.as_of.astype(str)) == {"2024-01-01"}
    assert frame.published_upper.tolist() == [12] * 3


def test_the_example_backtest_is_the_planners_closed_months():
    long = read_history(INPUTS / "planner_long.csv").query("series == 'Bolts'").dropna()
    shared = [*DATED, "forecast", "actual"]
    backtest = read_history(INPUTS / "cross_validation.csv")
    assert sorted(backtest[shared].to_numpy().tolist()) == sorted(long[shared].to_numpy().tolist())


def table(text):
    return [line.split(",") for line in text.split(";")]


@pytest.mark.parametrize(
    ("text", "message", "options", "first"),
    [
        (
            "ds,cutoff,y,ETS,ETS-lo-90,ETS-hi-90,Naive;2024-01,2023-12,5,4,3,6,7",
            'several models: ETS, Naive. Say which: --column "forecast=ETS"',
            {"columns": {"forecast": "ETS"}},
            JANUARY,
        ),
        (
            "Month,Model,Forecast,Actual;2024-01,ETS,4,5;2024-01,Naive,7,5",
            '--column "forecast=ETS"',
            {"columns": {"forecast": "ETS"}},
            JANUARY,
        ),
        (
            "SKU,Depot,Month,Forecast,Actual;A,North,2024-01,4,5;A,South,2024-01,7,6",
            r'--column "series=SKU\+Depot"',
            {"columns": {"series": "SKU+Depot"}},
            JANUARY,
        ),
        (
            "Period,Forecast,Actual;2010-11,4,5;2011-12,7,6",
            'month or a fiscal year. Say which: --column "month=Period" or --column "year=Period"',
            {"columns": {"year": "Period"}},
            ["FY2011", "2011-01-01", "2012-01-01"],
        ),
        (
            "Version,Year,Forecast,Actual;2024-02,2024-25,4,5",
            "--year-end 3",
            {"year_end": 3},
            ["FY2025", "2024-02-01", "2025-04-01"],
        ),
        (
            "Date,Forecast,Actual;2024-01-01,4,5",
            '--column "month=Date"',
            {"columns": {"month": "Date"}},
            JANUARY,
        ),
        (
            "Month,Budget,Actual;2024-01,4,5",
            '--column "forecast=Budget"',
            {"columns": {"forecast": "Budget"}},
            JANUARY,
        ),
        (
            "Month,Stat forecast,Sales forecast,Actual;2024-01,4,6,5",
            '--column "forecast=Stat forecast"',
            {"columns": {"forecast": "Stat forecast"}},
            JANUARY,
        ),
        (
            "Month,Forecast,Actual,Created;2024-01,4,5,2025-01-09;2024-02,4,6,2025-01-09",
            '--column "version="',
            {"columns": {"version": ""}},
            JANUARY,
        ),
        (
            "Date,Forecast,Final" + "".join(f";2024-0{month}-01,4,9" for month in "1234"),
            'stays the same.*--column "period=Date"',
            {"columns": {"period": "Date"}},
            JANUARY,
        ),
        (
            "Month,Locked,Forecast,Actual;2024-01,2023-11-20,4,5",
            '--column "version=Locked"',
            {"columns": {"version": "Locked"}},
            ["2024-01", "2023-11-20", "2024-02-01"],
        ),
        (
            "date,forecast_date,yhat,y;2024-01-01,2024-01-03,4,5;2024-01-02,2024-01-04,4,6",
            '--column "version=date" --column "period=forecast_date"',
            {"columns": {"version": "date", "period": "forecast_date"}},
            ["2024-01-03", "2024-01-01", "2024-01-04"],
        ),
        (
            "Month,h,Forecast,Actual;2024-01,0,4,5;2024-01,1,4,5",
            '--column "lag=h"',
            {"columns": {"lag": "h"}},
            JANUARY,
        ),
    ],
    ids=lambda value: value.partition(";")[0] if ";" in str(value) else "",
)
def test_it_asks_and_the_option_that_it_offers_works(text, message, options, first):
    with pytest.raises(InputError, match=message):
        read_history(table(text))
    assert dates(read_history(table(text), **options))[0] == first


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Product,Month,Units;Bolts,Jan-23,889;Bolts,Feb-23,1156", "It has no forecasts"),
        ("Month,Forecast,Actual;Jan,1,2;Feb,3,4", "no year"),
        ("Day,Forecast,Actual;Jan-24,1,2;Jan-25,3,4;Jan-26,3,5", "a day with no year"),
        ("Month,Forecast,Actual;2024-01,1,2;2024-02,1,2;2024-13,3,4", 'row 4.*"2024-13"'),
        ("Month,Forecast,Actual;2024-01,1,2;,3,4;2024-03,1,2", "row 3.*blank"),
        ("Version,Month,Forecast,Actual;v1,2024-01,1,2;v2,2024-01,3,2", "does not say when"),
        ("Version,2024-01,2024-02;2024-01,5,6;2024-02,,7", "has no actuals"),
    ],
    ids=lambda value: value.partition(";")[0] if ";" in value else "",
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        read_history(table(text))


MADE_IN_DECEMBER = ["2024-01", "2023-12-01", "2024-02-01"]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("Month,Lag,Forecast,Actual;2024-01,1,4,5", MADE_IN_DECEMBER),
        ("Month,Horizon,Forecast,Actual;2024-01,2,4,5", MADE_IN_DECEMBER),
        ("Month,Actual,Lag 1,Lag 2;2024-01,5,4,3", MADE_IN_DECEMBER),
        ("Origin,Horizon,Forecast,Actual;2023-12,1,4,5", MADE_IN_DECEMBER),
        ("Forecast month,Target month,Forecast,Actual;Dec-23,Jan-24,4,5", MADE_IN_DECEMBER),
        ("Date,Month,Forecast,Actual;2023-12-01,Jan-24,4,5", MADE_IN_DECEMBER),
        ("as_of,outcome_date,forecast,actual;2023-12,2024-01,4,5", MADE_IN_DECEMBER),
        ("Version,Month,Units;FC Dec 2023,Jan-24,4;Actual,Jan-24,5", MADE_IN_DECEMBER),
        ("Version,Month,Forecast,Actual;Dec-23,Jan-24,4,;Feb-24,Jan-24,5,5", MADE_IN_DECEMBER),
        (
            "baseline_date,projected_year,projection,actual_value;2023-02-14,2024,4,5",
            ["2024", "2023-02-14", "2025-01-01"],
        ),
        (
            "origin_date,target_date,predicted_rate,predicted_change,actual_rate;"
            "2024-01-01,2024-01-02,4,1,5;2024-01-01,2024-01-03,4,1,6",
            ["2024-01-02", "2024-01-01", "2024-01-03"],
        ),
        (
            "Date,Year,Month,Predicted sales,Sales;2024-01-05,2024,1,4,5;2024-01-06,2024,1,4,6",
            ["2024-01-05", "2024-01-05", "2024-01-06"],
        ),
        ("Month,Type,Value;2024-01,Forecast,4;2024-01,Actual,5;2024-01,Budget,6", JANUARY),
        ("Item,,Jan-24,Feb-24,Total;A,Forecast,4,6,10;,Actual,5,7,12;,Error,1,1,2", JANUARY),
        ("Actual,Jan-24,Dec-23,Month;5,,4,Jan-24;6,7,8,Feb-24", MADE_IN_DECEMBER),
        ("Made,2024,2025;2023,4,6;2024,,7;Actual,5,", ["2024", "2023-01-01", "2025-01-01"]),
    ],
    ids=lambda value: value.partition(";")[0] if ";" in str(value) else "",
)
def test_other_ways_to_say_when_a_forecast_was_made(text, first):
    frame = read_history(table(text))
    assert dates(frame)[0] == first
    assert frame[["forecast", "actual"]].iloc[0].tolist() == [4, 5]
    assert (frame.as_of < frame.outcome_date).all()


def test_several_columns_name_a_series_and_the_notes_say_so():
    frame = read_history(table("Region,Product,Month,Forecast,Actual,Owner;N,Bolts,2024-01,4,5,Al"))
    assert frame.series.tolist() == ["Bolts / N"]
    assert 'series from "Product+Region"' in frame.attrs["notes"][0]
    assert 'Not used: "Owner"' in frame.attrs["notes"][0]
    assert "one month ahead" in frame.attrs["notes"][1]


def test_an_unknown_column_names_the_series_if_rows_need_it():
    rows = "Kunde,Month,Forecast,Actual;A,2024-01,,5;B,2024-01,,7;A,2024-02,4,5;B,2024-02,6,8"
    frame = read_history(table(rows))
    assert frame[["series", "actual"]].to_numpy().tolist() == [["A", 5], ["B", 8]]


def test_a_range_gets_an_answer_beside_each_row_or_a_name_for_each_cell(excel):
    rows = [["Plan", None, None], *one_date("Month", "2024-01", "2024-02"), ["Total", 20, 23]]
    spill = excel("PACING_BANDS", rows, 0.5)
    assert [row[1] for row in spill] == ["", "upper", "unbounded", 11, ""]
    grid = [["Version", "Jan-24", "Feb-24"], ["Jan-24", 10, None], ["Feb-24", None, 20]]
    spill = excel("PACING_BANDS", [*grid, ["Actual", 11, None]], 0.5)
    assert spill[2][:5] == ["All", "2024-02", "2024-02-01", 18, 22]


@pytest.mark.parametrize("layout", ["long", "grid"])
def test_next_months_file_updates_a_workbook(layout, cli, tmp_path):
    long = pd.read_csv(INPUTS / "planner_long.csv").query("Version <= '2023-09'")

    def saved(month):
        rows = long.query("Version <= @month").assign(Actual=long.Actual.where(long.Month < month))
        if layout == "grid":
            grid = rows.pivot(index=["Product", "Month"], columns="Version", values="Forecast")
            rows = grid.join(rows.groupby(["Product", "Month"]).Actual.first()).reset_index()
        rows.to_csv(tmp_path / "plan.csv", index=False)
        return "plan.csv"

    assert cli("new", "kept.xlsx", "--from", saved("2023-08"), "--alpha", 0.2).status == 0
    assert cli("refresh", "kept.xlsx", "--append", saved("2023-09")).status == 0
    assert cli("new", "fresh.xlsx", "--from", "plan.csv", "--alpha", 0.2).status == 0
    kept, fresh = (
        history(tmp_path / f"{name}.xlsx").set_index(["Series", "Edition", "As of"]).sort_index()
        for name in ("kept", "fresh")
    )
    compared = ["Forecast", "Actual", "Lower", "Upper"]
    pd.testing.assert_frame_equal(kept[compared], fresh[compared])
    actuals = table("Product,Month,Actual;Bolts,Dec-22,1;Bolts,Sep-23,787")
    assert refresh(tmp_path / "kept.xlsx", actuals).actuals_filled == 6


def test_a_workbook_with_no_series_does_not_gain_one_in_silence(cli, tmp_path):
    header = "Product,edition,as_of,outcome_date,forecast,actual\n"
    (tmp_path / "old.csv").write_text(header + "Bolts,1,2024-01-01,2024-02-01,4,\n")
    (tmp_path / "week.csv").write_text(header + "Bolts,1,2024-01-08,2024-02-01,5,\n")
    cli("new", "book.xlsx", "--from", "old.csv", "--column", "series=")
    run = cli("refresh", "book.xlsx", "--append", "week.csv")
    assert run.status == 2 and 'series "All", add --column "series="' in run.out
    assert cli("refresh", "book.xlsx", "--append", "week.csv", "--column", "series=").status == 0
    assert history(tmp_path / "book.xlsx").Series.tolist() == ["All", "All"]


def test_years_too_early_for_a_workbook_are_refused_there(cli, tmp_path):
    (tmp_path / "old.csv").write_text("Year,Forecast,Actual\n1871,1,2\n1872,1,3\n")
    run = cli("new", "book.xlsx", "--from", "old.csv")
    assert run.status == 2 and "from 1928 on" in run.err
    assert "1872,1872-01-01,1873-01-01" in cli("bands", "old.csv").out


def with_figures(text):
    header, *rows = table(text)
    return [[*header, "Forecast", "Actual"], *([*row, 4, 5] for row in rows)]


@pytest.mark.parametrize(
    ("text", "editions"),
    [
        ("Fiscal Year,Period;2024,12;2025,1;2025,2", ["FY2024-P12", "FY2025-P01", "FY2025-P02"]),
        ("FY,Quarter;24,Q4;25,Q1", ["FY2024-Q4", "FY2025-Q1"]),
        ("Fiscal Year,Month;2024,Nov;2024,Dec;2024,Jan", ["2023-11", "2023-12", "2024-01"]),
        ("Fiscal Year,Month;2024,202312;2024,202401", ["2023-12", "2024-01"]),
        ("Year,Month;2023,202312;2024,202401", ["2023-12", "2024-01"]),
        ("Year,Month;2023-24,Mar;2024-25,Apr", ["2024-03", "2024-04"]),
        ("Item,Year,Month;A,2024,11;A,2024,12;B,2024,1", ["2024-11", "2024-12", "2024-01"]),
    ],
)
def test_a_fiscal_year_may_have_its_own_column(text, editions):
    assert read_history(with_figures(text), year_end=3).edition.tolist() == editions


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Year,Month;2024,Nov;2024,Dec;2024,Jan", 'row 4.*starts again.*"Fiscal year"'),
        ("Week;51;52;1;2", "row 4.*starts again.*Add a Year column"),
        ("Fiscal Year,Month;2024,Dec;2024,Jan", "--year-end"),
    ],
)
def test_a_later_period_is_never_put_first(text, message):
    with pytest.raises(InputError, match=message):
        read_history(with_figures(text))


@pytest.mark.parametrize("other", ["YTD Actual", "Actual (YTD)", "Actual (prior year)"])
def test_a_figure_for_another_span_is_neither_taken_nor_offered_first(other):
    with pytest.raises(InputError, match='--column "actual=Sales"'):
        read_history(table(f"Month,Forecast,{other},Sales;2024-01,4,5,5;2024-02,4,11,6"))


def test_a_grid_leaves_out_the_year_to_date():
    grid = "Version,Jan-24,Feb-24;Jan 2024,4,4;Actual,5,6;Actual YTD,5,11"
    assert read_history(table(grid)).actual.tolist() == [5, 6]


def test_a_quantile_level_is_not_offered_as_the_forecast():
    with pytest.raises(InputError, match='--column "forecast=value"'):
        read_history(table("Month,quantile,value,truth;2024-01,0.5,4,5"))


def test_a_total_with_periods_is_named_and_one_without_is_left_out():
    text = "Region,Item,Month;N,A,2024-01;N,B,2024-01;N Total,,2024-01;Gesamtergebnis,,"
    frame = read_history(with_figures(text))
    assert frame.series.tolist() == ["A / N", "B / N", "N Total"]
    assert "named like totals: N Total." in " ".join(frame.attrs["notes"])


def test_a_wide_sheets_average_is_not_an_edition():
    frame = read_history(table("Days out,2024,2025,Average;28,4,6,5;7,8,10,9;Final,12,,12"))
    assert frame.to_date.tolist() == [4, 8, 6, 10]
    assert 'Not used: "Average"' in frame.attrs["notes"][0]


@pytest.mark.parametrize(("actuals", "warned"), [((5, 6, 0, 0), True), ((5, 0, 6, 0), False)])
def test_zeros_for_periods_still_to_come_are_pointed_out(actuals, warned):
    rows = [[f"2024-0{month}", 4, actual] for month, actual in enumerate(actuals, 1)]
    frame = read_history([["Month", "Forecast", "Actual"], *rows])
    assert frame.actual.tolist() == list(actuals)
    assert ("0 in the last 2 periods, from row 4" in frame.attrs["notes"][-1]) == warned


@pytest.mark.parametrize(
    "text",
    [
        "Scenario,Month,Amount;Forecast,2024-01,1200;Actual,2024-01,1300",
        "Type,Month,Amount;Forecast,2024-01,1200;Actual,2024-01,1300",
        "Version,Jan-24,Feb-24;Jan 2024,1200,;Outturn data*,1300,",
    ],
)
def test_actuals_named_down_the_side(text):
    frame = read_history(table(text))
    assert dates(frame) == [JANUARY]
    assert frame[["forecast", "actual"]].to_numpy().tolist() == [[1200, 1300]]


def test_a_header_of_two_rows_is_named_as_the_cause():
    with pytest.raises(InputError, match="header has two rows"):
        read_history(table(",Jan-24,,Feb-24,;Item,Forecast,Actual,Forecast,Actual;A,1,2,3,4"))


@pytest.mark.parametrize(
    "text",
    ["Year,Month,Day;2024,1,1;2024,1,2", "Fiscal Year,Week;2024,1;2024,2;2025,1;2025,2"],
)
def test_part_of_a_period_never_names_a_series(text):
    with pytest.raises(InputError, match="whole period in one column"):
        read_history(with_figures(text))


def test_months_as_german_excel_saves_them():
    frame = read_history(one_date("Month", "Feb 24", "Mrz 24", "Mai 24", "Okt 24", "Dez 24"))
    assert frame.edition.tolist() == ["2024-02", "2024-03", "2024-05", "2024-10", "2024-12"]
