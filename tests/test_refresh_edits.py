"""After a user has rearranged a workbook, a refresh makes it whole or says what is wrong."""

import re
import shutil
from pathlib import Path

import libreoffice
import numpy as np
import openpyxl
import pandas as pd
import pytest
from books import HISTORY, column, edited, history, is_live, new_book, parts, repack, saved
from openpyxl.worksheet.table import Table
from portfolios import portfolio
from shows import shows

from xl_conformal import InputError, refresh
from xl_conformal.templates.pacing import large

FRAMES = {
    "forecasts": portfolio(14, 3, shows=2, open_editions=2),
    "counts": shows(np.random.default_rng(0), 6, weeks=4)[0].sort_values(
        "as_of", ignore_index=True
    ),
}


@pytest.fixture(scope="module", params=FRAMES)
def made(request, tmp_path_factory):
    frame = FRAMES[request.param]
    return frame, new_book(tmp_path_factory.mktemp("made"), frame)


@pytest.fixture
def book(made, tmp_path):
    """With each formula spelled out, so that openpyxl can move cells about."""
    return libreoffice.recalculated(Path(shutil.copy(made[1], tmp_path)))


def assert_as(path, whole):
    assert is_live(path) and not refresh(path).changed
    for name in ("headline", "sentence", "record", "warning"):
        assert saved(path, name) == saved(whole, name)
    assert libreoffice.disagreements(path) == []


def insert_column(book):
    book[HISTORY].insert_cols(column(book[HISTORY], "Miss"))


def insert_title(book):
    book[HISTORY].insert_rows(1, 2)
    book[HISTORY]["A1"] = "Our shows"


EDITS = {
    "a column": insert_column,
    "a title": insert_title,
    "an empty row": lambda book: book[HISTORY].insert_rows(9),
    "a spare row deleted": lambda book: book[HISTORY].delete_rows(90),
    "a column of Editions": lambda book: book["Editions"].insert_cols(3),
    "a copy of the Board": lambda book: book.copy_worksheet(book["Board"]),
}


@pytest.mark.parametrize("edit", EDITS)
def test_with_nothing_appended_it_is_as_before(edit, book, made):
    assert refresh(edited(book, EDITS[edit])).notes == []
    assert_as(book, made[1])


def test_a_deleted_row(book, made, tmp_path):
    refresh(edited(book, lambda book: book[HISTORY].delete_rows(8)))
    assert_as(book, new_book(tmp_path, made[0].drop(index=6), name="whole"))


def test_a_formula_that_reads_the_wrong_cell_is_not_current_by_its_result(made, tmp_path):
    """No row has a published band, so Miss is blank whichever empty column it reads."""
    path = Path(shutil.copy(made[1], tmp_path))
    contents, name = parts(path), "xl/worksheets/sheet3.xml"
    contents[name], count = re.subn(rb"ABS\([A-Z]+2\)&gt;1\+", b"ABS(G2)&gt;1+", contents[name])
    assert count == 1 and refresh(repack(path, contents)).changed
    assert parts(path)[name].count(b"ABS(G2)") == 0


def test_a_number_changed_in_one_of_our_formulas_is_not_lost(book):
    def widen(book):
        cell = book[HISTORY].cell(9, column(book[HISTORY], "Miss"))
        cell.value = cell.value.replace(">1+", ">2+")

    with pytest.raises(InputError, match=r'9: "Miss" is calculated'):
        refresh(edited(book, widen))


def test_a_formula_filled_down_over_ours_is_not_lost(book):
    def fill_down(book):
        sheet = book[HISTORY]
        for row in range(2, sheet.max_row + 1):
            sheet.cell(row, column(sheet, "Upper"), f"=N(E{row})*1.2")

    with pytest.raises(InputError, match=r'2: "Upper" is calculated'):
        refresh(edited(book, fill_down))


@pytest.mark.parametrize("sheet", ["Board", "Coverage", "Summary"])
def test_a_sheet_that_only_shows_results_may_be_deleted(sheet, made, tmp_path):
    frame, whole = made
    path = edited(new_book(tmp_path, frame[:-1]), lambda book: book.remove(book[sheet]))
    assert refresh(path, frame).notes == []
    pd.testing.assert_frame_equal(history(path), history(whole))
    assert sheet not in openpyxl.load_workbook(path).sheetnames and not refresh(path).changed
    assert libreoffice.disagreements(path) == []


@pytest.mark.parametrize("sheet", ["Outlook", "Editions", "Errors", "Stored", "Workings"])
def test_without_a_working_sheet_it_is_refused_and_can_be_rebuilt(sheet, made, cli, tmp_path):
    path = edited(shutil.copy(made[1], tmp_path), lambda book: book.remove(book[sheet]))
    with pytest.raises(InputError, match=r"are gone\. Undo that, or rebuild"):
        refresh(path)
    assert cli("new", "again.xlsx", "--from", path).status == 0
    pd.testing.assert_frame_equal(history(tmp_path / "again.xlsx"), history(made[1]))


def test_a_table_over_the_whole_history_takes_in_new_rows(made, tmp_path):
    frame, whole = made

    def add(book):
        sheet = book[HISTORY]
        sheet.auto_filter.ref = None
        sheet.add_table(Table(displayName="Mine", ref=f"A1:P{len(frame) - 1}"))
        book.create_sheet("Mine")["A1"] = "=SUM(Mine[Forecast])+COUNT(Mine[Lower])"

    path = edited(new_book(tmp_path, frame[:-2]), add)
    assert refresh(path, frame).rows_added == 2
    rows = history(whole)
    expected = rows.Forecast.sum() + pd.to_numeric(rows.Lower, "coerce").count()
    assert openpyxl.load_workbook(path, data_only=True)["Mine"]["A1"].value == pytest.approx(
        expected
    )
    assert_as(path, whole)


def test_a_users_formulas_on_our_results_follow_an_append(made, tmp_path):
    frame, whole = made

    def add(book):
        for formula in ("=SUM(o_forecast)", "=Outlook!E5", "=headline", "=SUM(h_forecast)"):
            book["Summary"].append([formula])

    path = libreoffice.recalculated(edited(new_book(tmp_path, frame[:-1]), add))
    done = refresh(path, frame)
    assert done.notes == [] and done.results_updated >= 4
    assert_as(path, whole)


def test_a_history_of_stored_values_is_refreshed_and_comes_back_to_life(
    made, tmp_path, monkeypatch
):
    frame, whole = made
    with monkeypatch.context() as patch:
        patch.setattr(large, "LIVE_ROWS", 5)
        path = libreoffice.recalculated(new_book(tmp_path, frame[:-2], live=False))
        assert not refresh(path).changed
        assert refresh(path, frame[:-1]).notes == [] and not is_live(path)
    refresh(path, frame)
    pd.testing.assert_frame_equal(history(path), history(whole))
    assert_as(path, whole)
