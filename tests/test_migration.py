"""Released workbooks are upgraded whole.

Those in tests/formats were made by the released code. Never regenerate one: add a file for each new
format. Expected values are what that code saved, a fresh workbook's, or LibreOffice's.
"""

import errno
import os
import re
import shutil
from pathlib import Path

import libreoffice
import numpy as np
import openpyxl
import owners
import pandas as pd
import pytest
from books import HISTORY, column, edited, history, named, new_book, parts, repack, saved
from openpyxl.comments import Comment
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table
from owners import H
from test_files import assert_valid

from xl_conformal import InputError, pacing_bands, refresh
from xl_conformal.sheet.lambdas import BODIES
from xl_conformal.templates.pacing import large

FORMATS = Path(__file__).parent / "formats"
INPUTS = """Series,Edition,As of,Outcome date,Forecast,Actual,Published lower,Published upper,\
Days out,To date,Group,Exclude,Break""".split(",")
AUDIT = ["Lower", "Upper", "Closed editions", "Miss", "Alpha", "Next alpha"]
OWNED = ["1_owned", "1_to_2_owned", "2_owned"]
# One more forecast for the owned workbooks.
ROW = {"series": "Show 1", "edition": 2024, "as_of": "2024-09-18", "forecast": 800}


def released(name):
    return FORMATS / f"pacing_{name}.xlsx"


def copied(name, folder, edit=None):
    path = Path(shutil.copy(released(name), folder / "book.xlsx"))
    return edited(path, edit) if edit else path


def inputs(path):
    rows = history(path)[INPUTS].convert_dtypes()
    return rows.rename(columns=lambda title: title.lower().replace(" ", "_"))


def on_sheet(path, sheet):
    return {at[1:]: v for at, v in libreoffice.saved_values(path).items() if at[0] == sheet}


def assert_same(found, expected):
    assert found.keys() == expected.keys() and expected
    assert [at for at in expected if not libreoffice.agree(found[at], expected[at])] == []


def assert_whole(path):
    assert_valid(path)
    # This LibreOffice has no LAMBDA, and we leave some results to Excel.
    unsaved = {"Self-check"}
    found = libreoffice.disagreements(path)
    assert [it for it in found if it[0][0] not in unsaved and it[0] != ("Mine", 3, 2)] == []
    before = path.read_bytes()
    assert not refresh(path).changed and path.read_bytes() == before


def assert_like_new(path, source, *options):
    """`new` from the same rows, with the same show chosen."""
    fresh = new_book(path.parent, source, *options, name="fresh")
    if saved(fresh, "show") != (show := saved(path, "show")):
        refresh(edited(fresh, lambda book: setattr(named(book, "show"), "value", show)))
    shared = ["Forecast", *AUDIT, *history(fresh).filter(like="Auto")]
    pd.testing.assert_frame_equal(history(path)[shared], history(fresh)[shared])
    for sheet in ("Board", "Outlook"):
        assert_same(on_sheet(path, sheet), on_sheet(fresh, sheet))


def assert_refused(path, words):
    before = path.read_bytes()
    with pytest.raises(InputError, match=words):
        refresh(path)
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


def formulas_in_a_row(path):
    return sum(cell.data_type == "f" for cell in openpyxl.load_workbook(path)[HISTORY][2])


AS_FORMAT_1 = ("--plus-minus", 0.08, "--floor", "none")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("1", (*AS_FORMAT_1, "--alpha", 0.1, "--method", "split")),
        ("2", ("--plus-minus", 0.08, "--alpha", 0.1)),
        ("1_large", (*AS_FORMAT_1, "--alpha", 0.1, "--method", "split")),
    ],
)
def test_an_untouched_workbook_becomes_like_a_new_one(name, options, tmp_path):
    path = copied(name, tmp_path)
    refresh(path)
    ours = "Board Outlook Settings Summary Coverage Editions Errors Adaptive Stored Workings"
    assert set(openpyxl.load_workbook(path, read_only=True).sheetnames) == {HISTORY, *ours.split()}
    kept = [*INPUTS, *AUDIT]
    pd.testing.assert_frame_equal(history(path)[kept], history(released(name))[kept])
    assert formulas_in_a_row(path) <= 20
    assert_like_new(path, inputs(released(name)), *options)
    for sheet in ("Summary", "Coverage"):
        assert_same(on_sheet(path, sheet), on_sheet(tmp_path / "fresh.xlsx", sheet))
    assert_whole(path)


@pytest.mark.parametrize("name", ["1_counts", "2_counts", "2_series"])
def test_our_cells_and_charts_are_known_as_libreoffice_spells_them(name, tmp_path):
    path = libreoffice.recalculated(copied(name, tmp_path))
    assert not [note for note in refresh(path).notes if "of yours are on" in note]
    assert "xlc_old_" not in parts(path)["xl/workbook.xml"].decode()


@pytest.fixture(
    scope="module",
    params=[*OWNED, "1_owned by LibreOffice", "2_owned by LibreOffice", "1_owned by openpyxl"],
)
def owned(request, tmp_path_factory):
    """The workbook as released, and after its upgrade."""
    name, _, saver = request.param.partition(" by ")
    path = copied(name, tmp_path_factory.mktemp("owned"))
    if saver:
        path = libreoffice.recalculated(path) if saver == "LibreOffice" else edited(path, id)
    refresh(path)
    return released(name), path


def test_the_owners_formulas_mean_what_they_did(owned):
    before, after = (on_sheet(path, "Mine") for path in owned)
    by_libreoffice = on_sheet(libreoffice.recalculated(owned[1]), "Mine")
    assert by_libreoffice.pop((3, 2)) == pytest.approx(history(owned[0])["Next alpha"].iloc[-1])
    before.pop((3, 2), None), after.pop((3, 2), None)
    assert len(before) == 2 * len(owners.FORMULAS)
    assert_same(after, before)
    assert_same(by_libreoffice, before)


def test_all_else_that_the_owner_added_is_kept(owned):
    old, book = map(openpyxl.load_workbook, owned)
    sheet, before, after = book[HISTORY], *map(history, owned)
    kept = [
        *INPUTS,
        *AUDIT,
        "Owner",
        "Audited lower",
        "Actual fell",
        "Adaptive upper",
        "Guaranteed",
    ]
    pd.testing.assert_frame_equal(after[kept], before[kept])
    assert [column(sheet, title) for title in kept] == [column(old[HISTORY], t) for t in kept]
    assert not {"Status", "Adaptive lower", "Audited upper"} & set(after)
    assert sheet.cell(9, column(sheet, "Owner") + 1).value == "=V9"
    assert sheet["E5"].value == old[HISTORY]["E5"].value and sheet["E5"].data_type == "f"
    assert sheet["E6"].comment.text == "A guess" and sheet["V60"].font.b
    assert ["$F2>$V2"] in [r.formula for f in sheet.conditional_formatting for r in f.rules]
    assert book["Old Board"]["K2"].value == "Ask Ann before sending"
    assert [len(book[name]._charts) for name in ("Old Board", "Mine", "Summary")] == [1, 1, 1]
    assert book["Summary"]["B12"].value == "One in five"
    # The upgrade to format 2 wrote over this one.
    if "1_to_2" not in owned[0].name:
        assert book["Summary"]["B13"].value == "=ROUND(misses/7,2)"
    assert [book["Settings"][at].value for at in ("B5", "E4")] == ["=1/50", "Agreed in May"]
    assert book["Coverage"]["M5"].value == "Good enough"
    assert list(book["Editions"].tables) == ["Venues"] and "Editions 2" in book.sheetnames
    assert book.defined_names["my_event"].attr_text == "Mine!$D$1"
    assert named(book, "show").value == "Show 2" and book.active.title == "Board"
    assert "Old Workings" not in book.sheetnames


def test_an_owned_workbook_is_whole_and_like_a_new_one(owned):
    old, path = owned
    floor = saved(old, "floor_at")
    options = ("--alpha", 0.2, "--plus-minus", 0.08, "--gamma", 0.02, "--floor", floor)
    assert_like_new(path, inputs(old), *options)
    assert_whole(path)


def test_what_is_kept_follows_later_rows_and_is_withheld_until_then(tmp_path):
    path = copied("2_owned", tmp_path, lambda book: setattr(book["Board"]["B4"], "value", "Show 1"))
    assert refresh(path, pd.DataFrame([ROW])).rows_added == 1
    adaptive = pacing_bands(inputs(path), 0.2, method="aci").upper.iloc[-1]
    assert history(path)["Adaptive upper"].iloc[-1] == pytest.approx(adaptive)
    board = on_sheet(path, "Old Board")
    assert [board[9, 5], board[39, 5], board[10, 7]] == pytest.approx([800, 800, adaptive])
    edited(path, lambda book: setattr(book[HISTORY]["E7"], "value", 5))
    typed = history(libreoffice.recalculated(path))
    assert typed["Adaptive upper"].isna().all() and typed["Audited lower"][5] == pytest.approx(4.6)


@pytest.mark.parametrize("name", ["1", "2"])
def test_every_retired_column_can_stay(name, tmp_path):
    def read_all(book):
        book.create_sheet("Mine")["A1"] = f"=COUNTA({H}N:AB)"
        for row, title in enumerate(("Edition's actual", "Edition closes"), 4):
            book["Mine"].cell(
                row, 1, f"={H}{book[HISTORY].cell(9, column(book[HISTORY], title)).coordinate}"
            )
        if name == "2":
            book[HISTORY]["AE2"].comment = Comment("Auto status", "Ann")

    path = copied(name, tmp_path, read_all)
    refresh(path)
    before, after = history(released(name)), history(path)
    kept = [*before.loc[:, "Check":"Adaptive level"], "Edition's actual", "Edition closes"]
    kept += ["Auto status"] * (name == "2")
    pd.testing.assert_frame_equal(after[kept], before[kept])
    # Every row now has its record, which only the latest had.
    now, then = (
        rows.Status.str.replace(r"; [^;]*such band[^;]*", "", regex=True)
        for rows in (after, before)
    )
    assert now.tolist() == then.tolist()
    sheet = openpyxl.load_workbook(path)[HISTORY]
    assert not sheet.column_dimensions[sheet.cell(1, column(sheet, "Target")).column_letter].hidden
    assert_whole(path)


def test_a_column_that_is_filtered_by_stays(tmp_path):
    path = copied(
        "1_counts", tmp_path, lambda b: b[HISTORY].auto_filter.add_filter_column(16, ["open"])
    )
    refresh(path)
    sheet = openpyxl.load_workbook(path)[HISTORY]
    [chosen] = sheet.auto_filter.filterColumn
    assert (chosen.colId, chosen.filters.filter, sheet["Q1"].value) == (16, ["open"], "Actual fell")


def test_format_1_keeps_its_settings_and_gains_one(tmp_path):
    path = copied("1", tmp_path, lambda book: setattr(book["Settings"]["A11"], "value", "Mine"))
    refresh(path)
    names = ("plus_minus", "floor_at", "published_alpha", "with_auto")
    assert [saved(path, name) for name in names] == [0.08, "none", 0.1, False]
    assert on_sheet(path, "Settings")[11, 1] == "Mine"
    refresh(edited(path, lambda book: setattr(named(book, "published_alpha"), "value", 0.2)))
    assert [saved(path, name) for name in ("alpha", "target_rate")] == [0.1, 0.2]


@pytest.mark.parametrize(
    ("name", "options"), [("1_counts", (*AS_FORMAT_1, "--method", "split")), ("2_counts", ())]
)
def test_counts_get_live_forecasts_and_typed_ones_are_kept(name, options, tmp_path):
    old = history(released(name)).Forecast.dropna()
    cell = f"E{old.index[-1] + 2}"
    path = copied(name, tmp_path, lambda book: setattr(book[HISTORY][cell], "value", 777))
    refresh(path)
    kept = pd.read_excel(path, "Earlier forecasts", header=3, engine="calamine").Forecast.tolist()
    assert kept == pytest.approx([*old[:-1], 777] if name == "1_counts" else [777])
    assert openpyxl.load_workbook(path)[HISTORY][cell].data_type == "f"
    assert formulas_in_a_row(path) <= 20
    counts = inputs(released(name)).drop(columns="forecast")
    assert_like_new(path, counts, "--alpha", saved(path, "alpha"), *options)
    assert_whole(path)


def test_counts_with_nothing_typed_need_no_sheet_of_earlier_forecasts(tmp_path):
    refresh(path := copied("2_counts", tmp_path))
    assert "Earlier forecasts" not in openpyxl.load_workbook(path, read_only=True).sheetnames


def test_a_plain_series_keeps_its_horizon(tmp_path):
    values = pd.read_csv(FORMATS.parent / "inputs" / "plain_series.csv")
    refresh(path := copied("2_series", tmp_path))
    assert_like_new(path, values[values.Product == values.Product[0]], "--horizon", 3)
    assert_whole(path)


def test_the_lambdas_stay_and_hide_none_of_our_names(tmp_path):
    refresh(path := copied("1_owned", tmp_path))
    old, names = (openpyxl.load_workbook(p).defined_names for p in (released("1_owned"), path))
    lambdas = BODIES.keys() & old.keys()
    assert len(lambdas) == 5
    for name in lambdas:
        assert re.sub(r"_\b", "", names[name].attr_text) == re.sub(r"_\b", "", old[name].attr_text)
        assert not set(re.findall(r"_xlpm\.(\w+)", names[name].attr_text)) & set(names)


@pytest.mark.parametrize("deleted", [("Board",), ("Coverage", "Summary")])
def test_deleted_sheets(deleted, tmp_path):
    path = copied("2", tmp_path, lambda book: [book.remove(book[name]) for name in deleted])
    refresh(path)
    titles = openpyxl.load_workbook(path, read_only=True).sheetnames
    assert titles[0] == "Board" and ("Coverage" in titles) == ("Coverage" not in deleted)
    assert saved(path, "headline").startswith("The 3 open events")
    assert_whole(path)


def test_a_renamed_board_that_is_the_only_sheet_in_view_is_replaced(tmp_path):
    contents = parts(released("1_counts"))
    index = contents["xl/workbook.xml"].decode().replace('state="visible"', 'state="hidden"')
    index = index.replace('state="hidden"', 'state="visible"', 1)
    index = re.sub(r"""(?<=["'])Board(?=["'])""", "Front", index)
    dead = '<definedName name="dead">#REF!$A$1</definedName></definedNames>'
    contents["xl/workbook.xml"] = index.replace("</definedNames>", dead).encode()
    refresh(path := repack(tmp_path / "book.xlsx", contents))
    book = openpyxl.load_workbook(path)
    assert book.sheetnames[:3] == ["Front", "Outlook", "Summary"] and book.active.title == "Front"


def test_retired_columns_stay_in_a_history_too_large_to_be_live(tmp_path, monkeypatch):
    monkeypatch.setattr(large, "LIVE_ROWS", 10)
    refresh(path := copied("2_owned", tmp_path))
    assert not saved(path, "live")
    assert_same(on_sheet(path, "Mine"), on_sheet(released("2_owned"), "Mine"))


def test_an_owners_columns_among_ours_and_their_own_target(tmp_path):
    def insert(book):
        sheet = book[HISTORY]
        sheet.insert_cols(6, 2)
        sheet["F1"], sheet["F2"], sheet["G1"], sheet["G21"] = "Venue", "Hall", "Target", 900

    path = copied("2_counts", tmp_path, insert)
    assert 'Your column "Target" (G) now gives the Board its budgets.' in refresh(path).notes
    assert history(path).Venue[0] == "Hall" and saved(path, "total_target") == 900
    assert_whole(path)
    # A heading that we once used is now free.
    refresh(edited(path, lambda book: setattr(book[HISTORY]["F1"], "value", "Status")))
    assert history(path).Status[0] == "Hall"


def test_an_excel_table_over_the_history_has_the_new_headings(tmp_path):
    def add(book):
        book[HISTORY].auto_filter.ref = None
        book[HISTORY].add_table(Table(displayName="Rows", ref="A1:BA398"))
        book.create_sheet("Mine")["A1"] = '=COUNTIF(Rows[Actual fell],"above")'

    refresh(path := copied("1", tmp_path, add))
    sheet = openpyxl.load_workbook(path)[HISTORY]
    assert sheet.tables["Rows"].column_names == [cell.value for cell in sheet[1]]
    assert on_sheet(path, "Mine")[1, 1] == saved(released("1"), "misses_above")
    assert_whole(path)


def test_what_read_the_old_workings_gets_its_equivalent_or_an_error(tmp_path):
    def read(book):
        at = {name: named(book, name).coordinate for name in ("needed", "chosen_id")}
        texts = [*(f"=Workings!{cell}" for cell in at.values()), "=Workings!F204", "=Workings!K64"]
        sheet = book.create_sheet("Notes")
        for text in (*texts, "=chosen_rows", "=headline"):
            sheet.append([text])

    notes = refresh(path := copied("2", tmp_path, read)).notes
    old, found = on_sheet(released("2"), "Workings"), on_sheet(path, "Notes")
    expected = [9, "#N/A", old[204, 6], old[64, 11], "#N/A", saved(path, "sentence")]
    assert_same(found, {(row, 1): value for row, value in enumerate(expected, 1)})
    assert any('"chosen_rows" has gone' in note for note in notes)
    assert not any(b"Old Workings" in xml for name, xml in parts(path).items() if "chart" in name)
    assert_whole(path)


def test_a_show_chosen_by_a_formula_still_is(tmp_path):
    def choose(book):
        book["Board"]["B4"], book["Board"]["L1"] = "=L1", "Show 3"

    refresh(path := copied("2_owned", tmp_path, choose))
    assert saved(path, "sentence").startswith("Show 3")
    refresh(edited(path, lambda book: setattr(book["Old Board"]["L1"], "value", "Show 1")))
    assert saved(path, "sentence").startswith("Show 1")


def test_a_late_row_is_still_sorted_into_place(tmp_path):
    def add(book):
        book["Board"]["K1"], book.create_sheet("Mine")["A1"] = "A note", "=SUM(h_forecast)"

    path, first = copied("2", tmp_path, add), inputs(released("2")).iloc[[40], :5]
    refresh(path, first.assign(series="Late", forecast=10))
    assert history(path)["As of"].is_monotonic_increasing
    assert on_sheet(path, "Mine")[1, 1] == history(released("2")).Forecast.sum() + 10


def test_an_emptied_workbook_takes_its_rows_in_the_same_run(tmp_path):
    def empty(book):
        for cell in (cell for row in book[HISTORY]["A2:M500"] for cell in row):
            cell.value = None

    assert refresh(copied("1", tmp_path, empty), owners.small_history()).rows_added == 60


@pytest.mark.parametrize(
    ("name", "sheet", "cell", "typed", "words"),
    [
        ("1_large", HISTORY, "V900", "Ask Ann", 'V900: "Upper" is calculated'),
        ("1_large", HISTORY, "AB900", "Ask Ann", 'AB900: "Status" is calculated'),
        ("1_large", HISTORY, "V900", "=E900*2", 'V900: "Upper" is calculated'),
        ("2_owned", HISTORY, "Y9", 5, 'Y9: "Adaptive lower" is calculated'),
        ("2_owned", HISTORY, "AC9", "Ask Ann", 'AC9: "Auto lower" is calculated'),
        ("2_counts", HISTORY, "E20", "=J20*2", 'E20: "Forecast" is calculated'),
        ("2_counts", "Coverage", "F5", "Ask Ann", 'F5: "Coverage" is calculated'),
        ("1_counts", "Summary", "F1", f"={H}AT9", r'Summary!F1 reads column AT .*"Error"'),
        ("2_owned", "Mine", "D2", '=INDIRECT("event")', 'the name "event", and a macro'),
    ],
)
def test_what_would_be_lost_is_refused(name, sheet, cell, typed, words, tmp_path):
    path = copied(name, tmp_path, lambda book: setattr(book[sheet][cell], "value", typed))
    assert_refused(path, words)


def test_a_formula_filled_down_over_a_whole_column_is_refused(tmp_path):
    def fill(book):
        for row in range(2, book[HISTORY].max_row + 1):
            book[HISTORY][f"Y{row}"] = f"=E{row}*0.9"

    assert_refused(copied("1_counts", tmp_path, fill), 'Y2: "Adaptive lower" is calculated')


def test_a_table_with_a_name_that_we_need_is_refused(tmp_path):
    def add(book):
        book.create_sheet("Mine").append(["What"])
        book["Mine"].add_table(Table(displayName="Errors", ref="A1:A2"))

    assert_refused(copied("1_counts", tmp_path, add), '"Errors", which a table of yours has')


def test_macros_stay_and_so_does_the_board_that_they_may_use(tmp_path):
    contents = parts(released("1_counts")) | {"xl/vbaProject.bin": b"The owner's macros"}
    link = (
        b'<Relationship Id="vba" Target="vbaProject.bin" '
        b'Type="http://schemas.microsoft.com/office/2006/relationships/vbaProject"/>'
    )
    links = "xl/_rels/workbook.xml.rels"
    contents[links] = contents[links].replace(b"</Relationships>", link + b"</Relationships>")
    notes = refresh(path := repack(tmp_path / "book.xlsm", contents)).notes
    assert parts(path)["xl/vbaProject.bin"] == b"The owner's macros" and link in parts(path)[links]
    assert 'A macro or INDIRECT that spells "Board" must now spell "Old Board".' in notes
    assert (tmp_path / "book.format-1-copy.xlsm").exists()


def test_a_local_name_of_the_owners_cannot_hide_one_of_ours(tmp_path):
    def add(book):
        book[HISTORY].defined_names["Broken"] = DefinedName("Broken", attr_text="5")
        book[HISTORY]["CA1"] = "=broken+1"

    refresh(path := copied("1_counts", tmp_path, add))
    assert on_sheet(path, HISTORY)[1, 79] == 6
    assert_whole(path)


def test_the_copy_is_the_old_file_and_overwrites_nothing(cli, tmp_path):
    path, taken = copied("1_counts", tmp_path), tmp_path / "book.format-1-copy.xlsx"
    path.chmod(0o640), taken.write_bytes(b"Someone else's")
    checked = cli("refresh", path, "--check")
    assert checked.status == 1 and "would upgrade" in checked.out
    assert sorted(tmp_path.iterdir()) == [taken, path]
    assert "book.format-1-copy-2.xlsx" in cli("refresh", tmp_path).out
    copy = tmp_path / "book.format-1-copy-2.xlsx"
    for named_so in ([tmp_path], sorted(tmp_path.iterdir())):
        assert cli("refresh", *named_so).out.endswith("\n1 current.\n")
    assert copy.read_bytes() == released("1_counts").read_bytes()
    assert copy.stat().st_mode == path.stat().st_mode and taken.read_bytes() == b"Someone else's"
    assert cli("refresh", copy, "--check").status == 1


@pytest.mark.parametrize("failing", ["fsync", "replace"])
def test_a_failed_save_leaves_no_copy(failing, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = copied("1_counts", tmp_path)
    monkeypatch.setattr(os, failing, full)
    assert_refused(path, "No space left")


def test_a_folder_of_old_workbooks_takes_each_row_where_it_belongs(cli, tmp_path):
    for name in ("1_owned", "2"):
        shutil.copy(released(name), tmp_path)
    pd.DataFrame([ROW]).to_csv(tmp_path / "week.csv", index=False)
    assert cli("refresh", tmp_path, "--append", "week.csv").out.endswith("2 refreshed.\n")
    for name, added in (("1_owned", 1), ("2", 0)):
        rows = history(tmp_path / released(name).name)
        assert len(rows) == len(history(released(name))) + added
        assert np.isfinite(rows.Upper.iloc[-1])


def test_a_split_workbook_of_format_1_refreshes_whole(tmp_path):
    path = shutil.copy(FORMATS / "split_1.xlsx", tmp_path)
    refresh(edited(path, lambda book: book["Past editions"].append(["Worst", 100, 150])))
    assert "between 6,200 and 18,600, from 10" in saved(path, "headline")
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("name", ["pacing_3.xlsx", "pacing_3_counts.xlsx"])
def test_format_3_needs_no_upgrade(name):
    """It fails if one of its formulas has been reworded, which calls for a new format."""
    assert not refresh(FORMATS / name, check=True).changed
