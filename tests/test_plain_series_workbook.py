"""A workbook made from a plain series, and its refreshes, held to a whole build."""

import libreoffice
import numpy as np
import openpyxl
import pandas as pd
import pytest
from books import is_live, named
from test_plain_series import LONG, SAMPLE, WIDE, dated

from xl_conformal import InputError, pacing_bands, read_history, refresh, series_band
from xl_conformal.checks import limits

RECENT = LONG[LONG.index % 36 >= 24]
KEY = ["series", "as_of", "edition"]


@pytest.fixture
def made(cli, tmp_path):
    def make(frame, *options, horizon=2):
        frame.to_csv(tmp_path / "values.csv", index=False)
        run = cli("new", "book.xlsx", "--from", "values.csv", "--horizon", horizon, *options)
        assert run.status == 0 and is_live(tmp_path / "book.xlsx"), run.err
        return tmp_path / "book.xlsx"

    return make


def in_order(frame):
    return frame.sort_values(KEY).reset_index(drop=True)


def assert_as_whole_build(book, frame, **options):
    pd.testing.assert_frame_equal(
        in_order(read_history(book)), in_order(read_history(frame, horizon=2, **options)), rtol=1e-9
    )


def without(frame, *months):
    return frame[~frame["Month"].isin(months)]


def test_the_board_shows_the_band_of_series_band_and_libreoffice_agrees(made):
    book = made(RECENT, horizon=3)
    saved = libreoffice.saved_values(book)
    forecast, lower, upper = series_band(WIDE["Bolts"][24:], 3, season=12)
    opened = openpyxl.load_workbook(book, data_only=True)
    assert "Bolts 2026-01" in named(opened, "sentence").value
    assert "trials on the past" in named(opened, "record").value
    header, *lines = opened["Board"].iter_rows(min_row=4, values_only=True)
    shown = [header.index(title) for title in ("Forecast", "Low", "High")]
    bolts = [[line[i] for i in shown] for line in lines if str(line[0]).startswith("Bolts 2026-0")]
    np.testing.assert_allclose(bolts[:3], np.transpose([forecast, lower, upper]))
    charted = named(opened, "w_period")
    np.testing.assert_allclose([cell.value for [cell] in charted[-3:]], forecast)

    history = pd.read_excel(book, "Pacing history", engine="openpyxl").dropna(subset="Series")
    assert history["Miss"].isna().all()
    outlook = pd.read_excel(book, "Outlook", header=3, engine="calamine").dropna(subset="Series")
    assert len(outlook) == 9 and outlook["Status"].str.contains("no guarantee").all()
    theirs = libreoffice.saved_values(libreoffice.recalculated(book))
    assert [at for at in saved if not libreoffice.agree(saved[at], theirs.get(at, ""))] == []
    assert not refresh(book).changed


@pytest.mark.parametrize(
    "arriving",
    [
        RECENT,
        RECENT[RECENT["Month"].isin(["Oct-25", "Nov-25", "Dec-25"])],
        WIDE[-3:].reset_index(),
        WIDE[-3:].T.reset_index(),
    ],
)
def test_an_append_equals_a_whole_build_and_rewrites_no_forecast(made, arriving):
    book = made(without(RECENT, "Oct-25", "Nov-25", "Dec-25"))
    before = read_history(book)
    done = refresh(book, arriving)
    assert (done.rows_added, done.actuals_filled) == (3 * 3 * 2, 3 * 3)
    assert_as_whole_build(book, RECENT)
    kept = before.merge(read_history(book), on=KEY)
    assert kept["forecast_x"].equals(kept["forecast_y"]) and len(kept) == len(before)
    assert not refresh(book, arriving).changed


@pytest.mark.parametrize(
    ("dates", "options"),
    [
        (
            pd.date_range("2025-01-01", periods=8, freq="MS").strftime("%d/%m/%Y"),
            ["--dates", "dmy"],
        ),
        (pd.date_range("2024-03-31", periods=8, freq="QE"), []),
        (pd.date_range("2025-01-05", periods=8, freq="7D"), []),
        (pd.bdate_range(end="2026-01-05", periods=14), []),
        (pd.date_range("2025-01-05", periods=8, freq="h"), []),
        ([f"2025-W{week}" for week in range(45, 53)], []),
        ([f"FY{year}" for year in range(18, 26)], ["--year-end", 3]),
        (range(1, 9), ["--column", "period=Period ending"]),
    ],
)
def test_one_new_row_needs_no_options(made, cli, tmp_path, dates, options):
    frame = dated(list(dates)).rename(columns={"Date": "Period ending"}).assign(Price=9.5)
    book = made(frame[:-1], "--column", "actual=Sales", *options)
    frame[-1:].to_csv(tmp_path / "new.csv", index=False)
    run = cli("refresh", book, "--append", "new.csv")
    assert run.status == 0 and "2 new rows" in run.out, run.out + run.err
    named = {"--dates": "dates", "--year-end": "year_end"}
    given = {named[options[0]]: options[1]} if options and options[0] in named else {}
    assert_as_whole_build(
        book, frame, columns={"actual": "Sales", "period": "Period ending"}, **given
    )


def test_a_correction_needs_replace_and_then_corrects_our_forecasts(made):
    book = made(RECENT)
    corrected = RECENT.assign(Units=RECENT["Units"].mask(RECENT.index == 33, 900))
    with pytest.raises(InputError, match=r"gives actual 900, but .* has 670.*--replace"):
        refresh(book, corrected)
    done = refresh(book, corrected, replace=True)
    assert len(done.replaced) == 1 and "6 forecasts" in done.notes[-1]
    assert_as_whole_build(book, corrected)


def test_a_new_series_a_filled_gap_and_earlier_values(made):
    book = made(without(RECENT, "Jan-25", "Jun-25").query("Product != 'Hinges'"))
    assert 'New series: 1, such as "Hinges".' in refresh(book, RECENT).notes
    assert_as_whole_build(book, RECENT)


def test_a_value_typed_into_the_sheet_is_forecast_from(made):
    book = made(without(RECENT, "Dec-25").query("Product == 'Bolts'"))
    opened = openpyxl.load_workbook(book)
    for row in opened["Pacing history"].iter_rows(max_col=6):
        if row[1].value == "2025-12":
            row[5].value = 776
    opened.save(book)
    assert refresh(book).rows_added == 2
    assert_as_whole_build(book, RECENT.query("Product == 'Bolts'"))


def test_a_workbook_that_keeps_fewer_origins_still_refreshes(made, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(limits, "WORKBOOK_ROWS", 90)
        book = made(without(RECENT, "Dec-25"))
    held = len(read_history(book))
    assert held < 3 * (11 * 2 + 1) and refresh(book, RECENT).rows_added == 6
    np.testing.assert_allclose(
        pacing_bands(book)["upper"][-6:].to_numpy().reshape(3, 2),
        series_band(WIDE[24:], 2, season=12).upper.T,
    )


def test_workbooks_of_different_horizons_share_a_file(made, cli, tmp_path):
    for name, horizon in (("Bolts", 1), ("Hinges", 3)):
        book = made(without(RECENT[RECENT["Product"] == name], "Dec-25"), horizon=horizon)
        book.rename(tmp_path / f"{name}.xlsx")
    RECENT.query("Product != 'Spare motors'").to_csv(tmp_path / "new.csv", index=False)
    run = cli("refresh", tmp_path, "--append", "new.csv")
    assert run.status == 0 and "1 new row," in run.out and "3 new rows," in run.out


def test_rows_that_do_not_belong_are_refused(made, cli):
    book = made(RECENT)
    before = book.read_bytes()
    row = {"Product": "Bolts", "Month": "Jan-26", "Units": 5}
    for rows, options, mention in [
        ([row], {"horizon": 5}, "It forecasts 2 months ahead"),
        ([row | {"Month": "2026-Q1"}], {}, "not one of the workbook's months"),
        ([row | {"Month": f"2026-01-{day}"} for day in (13, 20)], {}, "already has a value"),
        ([row | {"Month": "Jan-2062"}], {}, "no steady beat"),
        ([row | {"Product": "Bolt"}], {}, "none of the new rows' series"),
        ([row | {"Forecast": 6}], {}, "are our own"),
    ]:
        with pytest.raises(InputError, match=mention):
            refresh(book, pd.DataFrame(rows), **options)
    assert book.read_bytes() == before
    cli("new", "other.xlsx")
    assert "not ours" in cli("refresh", "other.xlsx", "--append", SAMPLE, "--horizon", 2).out
