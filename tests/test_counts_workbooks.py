"""Workbooks made from counts alone, against Python's bands and LibreOffice's recalculation."""

import shutil
from pathlib import Path

import libreoffice
import numpy as np
import openpyxl
import pandas as pd
import pytest
from books import edited, history, new_book
from pages import assert_outlook, assert_ranked_bands, cells, set_cell
from portfolios import messy
from shows import shows

from xl_conformal import InputError, pacing_bands, refresh

ALPHA = 0.2
# Six closed editions of two shrinking shows, and an open one.
FRAME, _ = shows(np.random.default_rng(4), 6, weeks=4, trend="shrinking")
NEWCOMER = FRAME[-4:].assign(series="New", to_date=[20, 30, 45, 60])
WHOLE = pd.concat([FRAME, NEWCOMER]).sort_values("as_of", kind="stable", ignore_index=True)
WHOLE["edition"] = WHOLE.edition.astype(str)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return new_book(tmp_path_factory.mktemp("counts"), WHOLE, "--alpha", ALPHA)


@pytest.fixture
def book(original, tmp_path):
    return Path(shutil.copy(original, tmp_path))


def test_the_board_shows_pythons_band_from_every_closed_edition(book):
    assert_ranked_bands(book, WHOLE, ALPHA)
    assert_outlook(book, WHOLE, ALPHA)
    assert history(book)["Closed editions"].iloc[-1] == 6
    assert "Forecasts are made from the counts." in cells(book)("record")


def test_an_untidy_history_with_learned_bands(tmp_path):
    frame = messy(5, 70).drop(columns="forecast")
    frame = frame[
        frame.edition == frame.groupby(["series", "outcome_date"]).edition.transform("first")
    ]
    path = new_book(tmp_path, frame, "--alpha", 0.5)
    assert cells(path)("s_any_learned")
    assert_outlook(path, frame, 0.5)
    assert libreoffice.disagreements(path) == []


def test_a_count_corrected_on_the_sheet_corrects_our_forecasts_at_once(book, original):
    right = float(history(book)["To date"][6])
    refresh(edited(book, set_cell("To date", 8, 10 * right)))
    assert not history(book).Forecast.equals(history(original).Forecast)
    edited(book, set_cell("To date", 8, right))
    assert_ranked_bands(libreoffice.recalculated(book), WHOLE, ALPHA)
    refresh(book)
    pd.testing.assert_frame_equal(history(book), history(original))
    assert not refresh(book).changed


def test_a_backfill_and_an_append_equal_a_whole_build(original, tmp_path):
    path = new_book(tmp_path, WHOLE[8:-2], "--alpha", ALPHA)
    refresh(path, WHOLE)
    pd.testing.assert_frame_equal(history(path), history(original))


def test_the_workbook_is_read_back_as_counts(original):
    columns = ["forecast", "lower", "upper", "n"]
    expected = pacing_bands(WHOLE, ALPHA)
    np.testing.assert_allclose(pacing_bands(original, ALPHA)[columns], expected[columns])


def test_a_typed_forecast_is_not_overwritten(book):
    with pytest.raises(InputError, match=r"cell E20: .* typed over"):
        refresh(edited(book, set_cell("Forecast", 20, 500)))


def test_it_is_current_once_another_program_has_saved_it(book):
    assert not refresh(libreoffice.recalculated(book), check=True).changed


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
