"""Refreshing a pacing workbook: appends, edits by people and scripts, and safe writing."""

import runpy
import shutil
import sys
from pathlib import Path

import libreoffice
import openpyxl
import pandas as pd
import pytest
from books import HISTORY, column, edited, history, named, new_book, parts, repack, saved
from openpyxl.comments import Comment
from portfolios import portfolio

from xl_conformal import InputError, pacing_bands, refresh

ROOT = Path(__file__).parent.parent
WHOLE = portfolio(24, 4, open_editions=1, gap=17)
CUT = WHOLE.as_of[70]
SO_FAR = WHOLE[WHOLE.as_of <= CUT].assign(actual=WHOLE.actual.mask(WHOLE.outcome_date > CUT))
LATER = WHOLE[WHOLE.as_of > CUT]


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    return new_book(folder, SO_FAR), new_book(folder, WHOLE, name="whole")


@pytest.fixture
def book(originals, tmp_path):
    return Path(shutil.copy(originals[0], tmp_path))


def assert_whole(path, originals):
    expected = history(originals[1])
    pd.testing.assert_frame_equal(history(path)[expected.columns], expected)
    assert saved(path, "evidence") == saved(originals[1], "evidence")
    assert not refresh(path, check=True).changed


@pytest.mark.parametrize("rows", [LATER, WHOLE], ids=["new rows only", "the whole history again"])
def test_appending_equals_building_from_the_whole_history(rows, book, originals):
    actuals = WHOLE[["series", "edition", "actual"]].drop_duplicates()
    assert refresh(book, rows).rows_added == len(LATER)
    refresh(book, actuals)
    assert_whole(book, originals)
    others = [
        difference
        for difference in libreoffice.differences(book, originals[1])
        if difference[0][0] in ("Summary", "Coverage", "Outlook")
    ]
    assert others == libreoffice.disagreements(book) == []
    before = book.read_bytes()
    assert not refresh(book, rows).changed and book.read_bytes() == before


def test_a_late_row_takes_its_place_in_date_order(originals, tmp_path):
    path = new_book(tmp_path, WHOLE.drop(index=10))
    assert "date order" in refresh(path, WHOLE.loc[[10]]).notes[0]
    assert_whole(path, originals)


def test_rows_with_a_users_notes_are_never_moved(tmp_path):
    def annotate(book):
        book[HISTORY]["E30"].comment = Comment("Check this", "planning")

    path = edited(new_book(tmp_path, WHOLE.drop(index=10)), annotate)
    assert "were not moved" in refresh(path, WHOLE.loc[[10]]).notes[0]
    assert history(path).Check.iloc[-1] == "out of date order"
    assert libreoffice.disagreements(path) == []


@pytest.mark.parametrize("changed", ["forecast", "actual"])
def test_the_past_is_never_rewritten(changed, book):
    before = book.read_bytes()
    with pytest.raises(InputError, match=f"Conflict: row with index 3 gives {changed} 1, but row"):
        refresh(book, WHOLE.assign(**{changed: WHOLE[changed].mask(WHOLE.index == 3, 1)}))
    assert book.read_bytes() == before


def test_an_open_editions_date_may_move_without_changing_its_past_bands(book):
    before, last = history(book), SO_FAR[-1:]
    late = last.assign(outcome_date=last.outcome_date + pd.Timedelta(days=9), actual=5)
    refresh(book, late[["series", "edition", "outcome_date", "actual"]])
    assert history(book).Upper.tolist() == before.Upper.tolist()
    assert history(book)["Outcome date"].iloc[-1] == late.outcome_date.iloc[0]


def test_an_actual_for_an_unknown_edition_is_refused(book):
    with pytest.raises(InputError, match='no edition "Shoe 1 1"'):
        refresh(book, pd.DataFrame({"series": ["Shoe 1"], "edition": [1], "actual": [5]}))


def test_counts_alone_close_an_edition_once_its_event_has_passed(tmp_path):
    events = pd.to_datetime(["2023-03-01", "2024-03-01", "2025-03-01"]).repeat(2)
    counts = pd.DataFrame(
        {"event_date": events, "days_out": [30, 1] * 3, "to_date": [5, 20, 8, 30, 9, 40]}
    )
    path = new_book(tmp_path, counts[:4], "--alpha", 0.5)
    refresh(path, counts[4:])
    pd.testing.assert_frame_equal(
        history(path), history(new_book(tmp_path, counts, "--alpha", 0.5, name="whole"))
    )
    with pytest.raises(InputError, match="pickup forecasts"):
        refresh(path, counts[-1:].assign(days_out=0, forecast=999))


def insert_column(book):
    book[HISTORY].insert_cols(4)
    book[HISTORY]["D1"], book[HISTORY]["D9"] = "Owner", "Sales"


def insert_title(book):
    book[HISTORY].insert_rows(1, 2)
    book[HISTORY]["A1"] = "Our shows"


def test_after_an_inserted_column(book, originals):
    refresh(edited(book, insert_column), WHOLE)
    assert_whole(book, originals)
    assert history(book).Owner[7] == "Sales"
    assert libreoffice.disagreements(book) == []


def test_after_inserted_title_rows(book, originals):
    refresh(edited(book, insert_title), WHOLE)
    assert saved(book, "evidence") == saved(originals[1], "evidence")
    assert libreoffice.disagreements(book) == []


def test_after_libreoffice_has_saved_it(book, originals):
    path = libreoffice.recalculated(book)
    assert not refresh(path, check=True).changed
    refresh(path, WHOLE)
    assert_whole(path, originals)
    assert libreoffice.disagreements(path) == []


def test_inputs_that_are_formulas_work_refresh_after_refresh(book, originals):
    def link(book):
        book.create_sheet("Mine")["A1"] = WHOLE.forecast[3] / 2
        book[HISTORY]["E5"] = "=Mine!A1*2"
        named(book, "alpha").value = "=1-0.9"

    refresh(edited(book, link), WHOLE[:80])
    refresh(book, WHOLE)
    assert_whole(book, originals)
    assert openpyxl.load_workbook(book)[HISTORY]["E5"].value == "=Mine!A1*2"


def test_dates_and_numbers_typed_as_text_become_real_ones(book, originals):
    def retype(book):
        book[HISTORY]["C5"], book[HISTORY]["E5"] = (
            str(WHOLE.as_of[3].date()),
            str(WHOLE.forecast[3]),
        )

    refresh(edited(book, retype), WHOLE)
    assert_whole(book, originals)


@pytest.mark.parametrize("value", [5, "=E9*1.2"])
def test_a_calculated_cell_that_was_typed_over_is_not_lost(value, book):
    edited(book, lambda book: book[HISTORY].cell(9, column(book[HISTORY], "Upper"), value))
    with pytest.raises(InputError, match=r'cell P9: "Upper" is calculated.*typed over'):
        refresh(book)


def test_the_script_in_the_docs(cli, tmp_path, monkeypatch):
    path = str(tmp_path / "pacing.xlsx")
    assert cli("new", path).status == 0
    before = history(path)
    monkeypatch.setattr(sys, "argv", ["add_rows.py", path])
    runpy.run_path(str(ROOT / "docs" / "examples" / "add_rows.py"))
    after = history(path)
    assert after.index.tolist() == list(range(len(before) + 1)) and after.Forecast.iloc[-1] == 9_510
    assert after.Upper.iloc[-1] == pytest.approx(pacing_bands(after.iloc[:, :14]).upper.iloc[-1])
    charts = [data for name, data in parts(path).items() if "/charts/chart" in name]
    assert len(charts) == 3 and b"dateAx" in charts[0] and b"areaChart" in charts[0]
    assert libreoffice.disagreements(path) == []


def test_a_newer_format_is_refused(book):
    contents = parts(book)
    contents["xl/workbook.xml"] = contents["xl/workbook.xml"].replace(b"pacing 3", b"pacing 99")
    with pytest.raises(InputError, match="Upgrade"):
        refresh(repack(book, contents))


def test_a_folder_goes_on_past_what_it_must_skip(book, originals, cli, tmp_path):
    for name in ("b.xlsx", "open.xlsx"):
        shutil.copy(book, tmp_path / name)
    (tmp_path / "~$open.xlsx").touch()
    (tmp_path / "locked.xlsx").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(600))
    (tmp_path / "torn.xlsx").write_bytes(book.read_bytes()[:5_000])
    openpyxl.Workbook().save(tmp_path / "other.xlsx")
    WHOLE.to_csv(tmp_path / "new.csv", index=False)
    assert cli("refresh", "book.xlsx", "--check").status == 0
    assert cli("refresh", "book.xlsx", "--check", "--append", "new.csv").status == 1
    assert book.read_bytes() == originals[0].read_bytes()
    run = cli("refresh", ".", "--append", "new.csv")
    lines = {line.split()[0]: line for line in run.out.splitlines()}
    assert run.status == 2 and "2 refreshed, 3 skipped, 1 current" in run.out
    assert (
        "open in Excel" in lines["open.xlsx"]
        and "password" in lines["locked.xlsx"]
        and "damaged" in lines["torn.xlsx"]
    )
    assert_whole(tmp_path / "b.xlsx", originals)
