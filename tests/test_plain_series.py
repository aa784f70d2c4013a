"""A file of dates and values. Its bands are held to series_band, which test_series.py checks."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from xl_conformal import InputError, coverage_report, pacing_bands, read_history, series_band
from xl_conformal.checks import limits
from xl_conformal.history.table import Hints
from xl_conformal.reading import read

SAMPLE = Path(__file__).parent / "inputs" / "plain_series.csv"
LONG = pd.read_csv(SAMPLE)
WIDE = LONG.pivot(index="Month", columns="Product", values="Units").loc[LONG["Month"].unique()]
BAND = ["forecast", "lower", "upper"]


def ahead(bands, name=None):
    """The rows from a series' last origin."""
    rows = bands if name is None else bands[bands["series"] == name]
    return rows[rows["as_of"] == rows["as_of"].max()]


def assert_as_function(rows, values, **options):
    expected = np.transpose(series_band(values, len(rows), **options))
    np.testing.assert_allclose(rows[BAND].to_numpy(float), expected, 1e-9, 1e-9)


def dated(dates, values=None):
    values = np.random.default_rng(0).normal(50, 5, len(dates)) if values is None else values
    return pd.DataFrame({"Date": dates, "Sales": values})


def test_the_command_gives_the_next_year_as_the_function_does(cli):
    run = cli("bands", SAMPLE, "--horizon", 12)
    table = pd.read_csv(io.StringIO(run.out))
    assert "12 months ahead, with a season of 12" in run.err
    for name in WIDE:
        rows = ahead(table, name)
        assert rows["edition"].tolist() == [f"2026-{month:02}" for month in range(1, 13)]
        assert_as_function(rows, WIDE[name], season=12)
    banded = table[np.isfinite(table["upper"])]
    assert banded["status"].str.endswith("by xl_conformal, backtested, so no guarantee").all()
    assert table["coverage"].isna().all() and (banded["lower"] >= 0).all()


@pytest.mark.parametrize("options", [{}, {"alpha": 0.3}, {"side": "upper"}, {"side": "tails"}])
def test_every_row_is_what_was_known_on_its_day(options):
    frame = read_history(SAMPLE, horizon=3)
    bands = pacing_bands(frame, **options).join(frame[["series", "as_of"]])
    for known in (9, 20, 33):
        day = pd.Timestamp("2023-01-01") + pd.DateOffset(months=known)
        for name in WIDE:
            rows = bands[(bands["series"] == name) & (bands["as_of"] == day)]
            assert len(rows) == 3
            assert_as_function(rows, WIDE[name][:known], season=12, **options)


def test_a_later_negative_or_shock_changes_no_earlier_row():
    later = LONG["Month"].str.endswith("25")
    calm, shocked = (
        pacing_bands(frame, horizon=4).query("as_of <= '2025-01-01'")
        for frame in (LONG, LONG.assign(Units=LONG["Units"].mask(later, -5000)))
    )
    pd.testing.assert_frame_equal(calm, shocked, rtol=1e-9)


def with_year_column():
    months = LONG["Month"].str.split("-", expand=True)
    return LONG.assign(Month=months[0], Year=2000 + months[1].astype(int))


LAYOUTS = {
    "wide": lambda: WIDE.reset_index(),
    "wide with a total": lambda: WIDE.assign(Total=WIDE.sum(axis=1)).reset_index(),
    "across": lambda: WIDE.T.reset_index(),
    "across with a total": lambda: WIDE.assign(Total=WIDE.sum(axis=1)).T.reset_index(),
    "shuffled": lambda: LONG.sample(frac=1, random_state=0),
    "statsforecast's": lambda: LONG.set_axis(["unique_id", "ds", "y"], axis=1),
    "unknown headings": lambda: LONG.set_axis(["Ding", "Wann", "Menge"], axis=1),
    "as a count": lambda: LONG.rename(columns={"Units": "Bookings"}),
    "as orders": lambda: LONG.rename(columns={"Units": "Quantity"}),
    "year apart": with_year_column,
    "month ends": lambda: LONG.assign(
        Month=pd.to_datetime(LONG["Month"], format="%b-%y") + pd.offsets.MonthEnd()
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_layouts(layout, suffix, tmp_path):
    path, frame = tmp_path / f"values.{suffix}", LAYOUTS[layout]()
    (frame.to_csv if suffix == "csv" else frame.to_excel)(path, index=False)
    bands = pacing_bands(path, horizon=2)
    assert set(bands["series"]) == set(WIDE)
    for name in WIDE:
        assert ahead(bands, name)["edition"].tolist() == ["2026-01", "2026-02"]
        assert_as_function(ahead(bands, name), WIDE[name], season=12)
    with pytest.raises(InputError, match="--horizon 12"):
        read_history(path)


@pytest.mark.parametrize(
    ("dates", "season", "editions"),
    [
        (pd.date_range("2020-01-01", periods=24, freq="QS"), 4, ["2026-Q1", "2026-Q2"]),
        (range(2001, 2026), 1, ["2026", "2027"]),
        ([f"FY{year}" for year in range(10, 26)], 1, ["FY2026", "FY2027"]),
        (pd.date_range(end="2025-12-29", periods=120, freq="7D"), 52, ["2026-01-05", "2026-01-12"]),
        (pd.date_range(end="2025-12-29", periods=60, freq="14D"), 26, ["2026-01-12", "2026-01-26"]),
        (pd.date_range(end="2026-01-02", periods=40), 7, ["2026-01-03", "2026-01-04"]),
        (pd.bdate_range(end="2026-01-02", periods=40), 5, ["2026-01-05", "2026-01-06"]),
        (
            pd.date_range(end="2026-01-02 22:00", periods=90, freq="h"),
            24,
            ["2026-01-02 23:00:00", "2026-01-03"],
        ),
        (
            pd.date_range(end="2026-01-02 09:00", periods=120, freq="30min"),
            48,
            ["2026-01-02 09:30:00", "2026-01-02 10:00:00"],
        ),
        (
            pd.date_range("2023-01-01", periods=36, freq="MS") + pd.Timedelta(days=14),
            12,
            ["2026-01-15", "2026-02-15"],
        ),
        (range(1, 31), None, ["31", "32"]),
    ],
)
def test_the_season_and_the_next_periods_come_from_the_dates(dates, season, editions):
    wave = 20 * np.sin(np.arange(len(dates)) * 2 * np.pi / (season or 4))
    frame = dated(list(dates))
    frame["Sales"] += wave
    history = read_history(frame, horizon=2)
    rows = ahead(pacing_bands(history).join(history[["edition", "as_of"]]))
    assert rows["edition"].tolist() == editions
    assert_as_function(rows, frame["Sales"], season=season)


@pytest.mark.parametrize("codes", [["P1", "P2", "P3"], ["1001", "1002", "1003"]])
@pytest.mark.parametrize("across", [False, True])
def test_codes_that_could_be_numbered_periods_name_series(codes, across, tmp_path):
    frame = WIDE.set_axis(pd.Index(codes, name="Part"), axis=1)
    (frame.T if across else frame).to_csv(tmp_path / "parts.csv")
    bands = pacing_bands(tmp_path / "parts.csv", horizon=2)
    assert_as_function(ahead(bands, codes[0]), WIDE["Bolts"], season=12)
    with pytest.raises(InputError, match="--horizon 12"):
        read_history(tmp_path / "parts.csv")


def test_a_series_may_be_headed_like_another_column():
    names = ["Event", "Group", "Low", "Plan", "Real estate", "Region"]
    frame = WIDE[["Bolts"] * len(names)].set_axis(names, axis=1).assign(ID=range(36))
    assert sorted(set(read_history(frame.reset_index(), horizon=1)["series"])) == names


def test_gaps_and_series_of_different_spans():
    values = WIDE.astype(float)
    values.iloc[[7, 8, 20], 0] = values.iloc[-5:, 1] = values.iloc[:-3, 2] = np.nan
    bands = pacing_bands(values.reset_index(), horizon=2)
    assert_as_function(ahead(bands, "Bolts"), values["Bolts"], season=12)
    assert "2023-08" not in set(bands.query("series == 'Bolts'")["edition"])
    assert ahead(bands, "Hinges")["edition"].tolist() == ["2025-08", "2025-09"]
    assert_as_function(ahead(bands, "Hinges"), values["Hinges"], season=12)
    short = ahead(bands, "Spare motors")
    assert short["forecast"].notna().all() and (short["upper"] == np.inf).all()
    assert short["status"].str.contains("90% needs 5 values of this series; you have 3").all()
    notes = " ".join(bands.attrs["notes"])
    assert 'No value for 3 months, as in "Bolts"' in notes and 'such as "Hinges"' in notes


def test_fewer_origins_leave_the_bands_as_they_were():
    whole = pacing_bands(SAMPLE, horizon=6)
    found = read(SAMPLE, Hints(horizon=6, most_rows=300))
    assert len(found.rows) <= 300 and "To save rows" in found.notes[-1]
    frame = found.frame()
    thinned = frame[["series", "edition", "as_of"]].join(pacing_bands(frame)).dropna(subset=BAND)
    both = thinned.merge(whole, on=["series", "edition", "as_of"], suffixes=("", " whole"))
    assert 50 < len(both) == len(thinned)
    np.testing.assert_allclose(both[BAND], both[[f"{name} whole" for name in BAND]], 1e-9)


def test_thousands_of_series_one_to_a_column(cli, tmp_path):
    values = np.random.default_rng(1).poisson(20, (6, limits.COLUMNS + 100))
    frame = pd.DataFrame(values, pd.Index(WIDE.index[:6], name="Month")).add_prefix("Part ")
    frame.to_csv(tmp_path / "parts.csv")
    table = pd.read_csv(io.StringIO(cli("bands", "parts.csv", "--horizon", 1).out))
    expected = series_band(values, 1, season=12)
    np.testing.assert_allclose(ahead(table)["upper"], expected.upper[0], 1e-9)
    assert "--horizon 12" in cli("bands", "parts.csv").err
    refused = cli("new", "parts.xlsx", "--from", "parts.csv", "--horizon", 60)
    assert refused.status == 2 and "too many for a workbook" in refused.err


def test_the_report_judges_our_bands_and_finds_none_published():
    report = coverage_report(SAMPLE, by="all", horizon=12).set_index("band")
    frame = read_history(SAMPLE, horizon=12)
    rows = pacing_bands(frame).join(frame["actual"]).dropna(subset="actual").query("upper < inf")
    assert list(report.index) == ["auto", "textbook"] and report.judged["auto"] == len(rows)
    assert report.coverage["auto"] == pytest.approx(rows.eval("lower <= actual <= upper").mean())


@pytest.mark.parametrize("options", [{"method": "split"}, {"method": "aci"}, {"whole_path": True}])
def test_no_method_claims_a_guarantee(options):
    bands = pacing_bands(SAMPLE, horizon=2, **options).dropna(subset="forecast")
    assert np.isfinite(bands["upper"]).any() and bands["coverage"].isna().all()
    assert bands["status"].str.contains("backtested, so no guarantee").all()


def test_options_reach_the_band():
    usual, unfloored, recent = (
        ahead(pacing_bands(SAMPLE, horizon=1, **options), "Spare motors").iloc[0]
        for options in ({}, {"floor": "none"}, {"since": "2025-07-01"})
    )
    assert unfloored["lower"] < usual["lower"] == 0
    # June to December 2025 closed on or after that date.
    assert (usual["n"], recent["n"]) == (32, 7)


def test_a_corrected_value_corrects_the_forecasts_that_rest_on_it():
    frame = read_history(SAMPLE, horizon=2)
    frame.loc[(frame["series"] == "Bolts") & (frame["edition"] == "2025-11"), "actual"] = 1500
    bands = pacing_bands(frame, horizon=2)
    values = WIDE["Bolts"].mask(WIDE.index == "Nov-25", 1500)
    assert_as_function(ahead(bands.join(frame[["series", "as_of"]]), "Bolts"), values, season=12)
    assert "as they now stand: 4 forecasts" in bands.attrs["notes"][-1]


def changed(column, value):
    frame = read_history(SAMPLE, horizon=2)
    frame.loc[4, column] = value
    return frame


DAYS = pd.date_range("2025-01-01", periods=8)


@pytest.mark.parametrize(
    ("frame", "horizon", "mention"),
    [
        (lambda: LONG, 0, "horizon: found 0"),
        (lambda: LONG, 1.5, "horizon: found 1.5"),
        (lambda: LONG, 401, "from 1 to 400"),
        (lambda: dated(range(2001, 2026)), 150, "too far ahead"),
        (lambda: LONG.assign(Forecast=1), 2, '--column "forecast="'),
        (lambda: LONG.assign(Price=1.5), 2, '--column "actual=Units"'),
        (lambda: LONG[["Product", "Units"]], 2, "needs its dates"),
        (lambda: LONG[["Product", "Month"]], 2, "No column for actual"),
        (
            lambda: LONG.assign(Units=LONG["Units"].astype(object).mask(LONG.index == 5, "x")),
            2,
            "5",
        ),
        (lambda: LONG.assign(Month=LONG["Month"].mask(LONG.index == 5)), 2, "5.*it is blank"),
        (lambda: LONG.assign(Product=LONG["Product"].mask(LONG.index == 5)), 2, "5.*it is blank"),
        (lambda: pd.concat([LONG, LONG[3:4]]), 2, '"Bolts" already has a value for this month'),
        (lambda: dated([*DAYS, pd.Timestamp("2052-01-09")]), 2, "index 8.*no steady beat"),
        (lambda: dated(DAYS.strftime("%Y-%m-%d")).to_numpy().tolist(), 2, "Add a header row"),
        (lambda: dated(DAYS, 1e200), 2, "larger unit"),
        (lambda: read_history(SAMPLE, horizon=2), 3, "already a backtest, 2 months ahead"),
        (lambda: changed("backtested_ahead", ""), None, "cannot share a history"),
        (lambda: changed("as_of", pd.Timestamp("2023-02-17")), None, "no month of this backtest"),
        (lambda: changed("as_of", pd.Timestamp("2022-02-01")), None, "not from 1 to 2 months"),
        (lambda: changed("actual", 1).assign(actual=1, backtested_ahead="soon"), None, '"soon"'),
    ],
)
def test_refusals(frame, horizon, mention):
    with pytest.raises(InputError, match=mention):
        pacing_bands(frame(), horizon=horizon)
