"""Workbooks made from counts alone, against Python's bands and LibreOffice's recalculation."""

import re
import shutil
from pathlib import Path

import libreoffice
import numpy as np
import openpyxl
import pandas as pd
import pytest
from books import HISTORY, column, edited, history, named, new_book, saved
from portfolios import messy
from shows import shows

from xl_conformal import InputError, pacing_bands, refresh
from xl_conformal.templates.pacing import board

ALPHA = 0.2
# Six closed editions of two shrinking shows, and an open one.
FRAME, _ = shows(np.random.default_rng(4), 6, weeks=4, trend="shrinking")
NEWCOMER = FRAME[-4:].assign(series="New", to_date=[20, 30, 45, 60])
WHOLE = pd.concat([FRAME, NEWCOMER], ignore_index=True)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return new_book(tmp_path_factory.mktemp("counts"), WHOLE, "--alpha", ALPHA)


@pytest.fixture
def book(original, tmp_path):
    return Path(shutil.copy(original, tmp_path))


def set_cell(title, row, value):
    return lambda book: book[HISTORY].cell(row, column(book[HISTORY], title), value)


def assert_board_is_pythons(path, frame, alpha=ALPHA):
    lines = pd.read_excel(path, "Board", header=board.TABLE_TOP - 1, engine="calamine")
    lines = lines.dropna(subset="Show").sort_values(["Show", "Edition"])
    rows = frame.join(pacing_bands(frame, alpha))[frame.actual.isna()]
    latest = rows.sort_values("as_of").groupby(["series", "edition"]).tail(1)
    latest = latest.sort_values(["series", "edition"])
    shown = lines[["Forecast", "Lower", "Upper"]].apply(pd.to_numeric, errors="coerce")
    expected = latest[["forecast", "lower", "upper"]]
    np.testing.assert_allclose(shown, expected.where(np.isfinite(expected)))
    for words, status in zip(lines["In words"], latest.status, strict=True):
        assert words.endswith(re.sub(r"^(.* band from|unbounded:|no band:)", "", status))


def test_the_board_shows_pythons_band_from_every_closed_edition(book):
    assert_board_is_pythons(book, WHOLE)
    assert history(book)["Closed editions"].iloc[-1] == 6
    assert "rough, so no guarantee" in saved(book, "headline")
    assert libreoffice.disagreements(book) == []


def test_the_board_follows_alpha_without_a_refresh(book):
    edited(book, lambda book: setattr(named(book, "alpha"), "value", 0.45))
    live = libreoffice.recalculated(book)
    assert_board_is_pythons(live, WHOLE, 0.45)
    assert not saved(live, "warning")


def test_an_untidy_history_with_learned_bands(tmp_path):
    frame = messy(5, 70).drop(columns="forecast")
    path = new_book(tmp_path, frame, "--alpha", 0.5)
    assert saved(path, "learned_rows") > 0
    assert_board_is_pythons(path, frame, 0.5)
    assert libreoffice.disagreements(path) == []


def test_a_count_corrected_on_the_sheet_is_flagged_and_then_corrects_our_forecasts(book, original):
    right = float(history(book)["To date"][6])
    refresh(edited(book, set_cell("To date", 8, 10 * right)))
    assert not history(book).Forecast.equals(history(original).Forecast)
    edited(book, set_cell("To date", 8, right))
    assert saved(libreoffice.recalculated(book), "warning").startswith("The counts have changed")
    assert "made again" in refresh(book).notes[0]
    pd.testing.assert_frame_equal(history(book), history(original))
    assert not refresh(book).changed


def test_a_backfill_and_an_append_equal_a_whole_build(original, tmp_path):
    path = new_book(tmp_path, WHOLE[8:-4], "--alpha", ALPHA)
    refresh(path, WHOLE)
    pd.testing.assert_frame_equal(history(path), history(original))


def test_the_workbook_is_read_back_as_counts(original):
    columns = ["forecast", "lower", "upper", "n"]
    expected = pacing_bands(WHOLE.sort_values("as_of", kind="stable"), ALPHA)
    np.testing.assert_allclose(pacing_bands(original, ALPHA)[columns], expected[columns])


def test_a_typed_forecast_is_not_overwritten(book):
    with pytest.raises(InputError, match=r"cell E20: .* typed in"):
        refresh(edited(book, set_cell("Forecast", 20, 500)))


def test_our_forecasts_are_still_ours_once_another_program_has_saved_them(book):
    resaved = libreoffice.recalculated(book)
    assert refresh(resaved).notes == []
    assert_board_is_pythons(resaved, WHOLE)


@pytest.mark.parametrize("frame", [FRAME, WHOLE], ids=["shrunk", "first time"])
def test_the_split_template_gives_the_same_band(frame, tmp_path):
    path = new_book(tmp_path, frame, "--template", "split", "--alpha", ALPHA)
    sheet = openpyxl.load_workbook(path, data_only=True)["Bands"]
    last = pacing_bands(frame, ALPHA).iloc[-1]
    assert "widened" in last.status
    shown = [sheet[cell].value for cell in ("B3", "C10", "C14", "C15")]
    np.testing.assert_allclose(shown, [last.forecast, 6, last.lower, last.upper])
    assert (sheet["C16"].value == "none") == np.isnan(last.coverage)
    assert libreoffice.disagreements(path) == []
