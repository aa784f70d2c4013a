"""The Board's words, lines and charts, and what it shows once stored values are out of date."""

import re
from pathlib import Path

import libreoffice
import numpy as np
import openpyxl
import pandas as pd
import pytest
from books import HISTORY, edited, history, named, new_book, parts
from pages import (
    assert_close,
    assert_outlook,
    assert_ranked_bands,
    board,
    cells,
    charts,
    set_cell,
    table,
)
from portfolios import planner, portfolio
from shows import shows

from xl_conformal import InputError, pacing_bands, pacing_outlook, refresh, total_band
from xl_conformal.checks import limits
from xl_conformal.templates.pacing import large

INPUTS = Path(__file__).parent / "inputs"
NINE_ERRORS = [0.018, 0.024, 0.031, 0.039, 0.046, 0.055, 0.072, 0.098, 0.141]


def expo(closed=9):
    """Past editions of 1,000 with the nine errors, and one open that is forecast at 12,400."""
    closes = pd.date_range("2015-06-01", periods=closed + 1, freq="365D")
    frame = pd.DataFrame(
        {
            "series": "Expo",
            "edition": closes.year,
            "outcome_date": closes,
            "days_out": 30,
            "forecast": [1_000] * closed + [12_400],
            "actual": [round(1_000 * (1 + e)) for e in NINE_ERRORS[:closed]] + [None],
            "to_date": [500] * closed + [600],
            "target": [None] * closed + [13_615.2],
        }
    )
    return frame.assign(as_of=closes - pd.Timedelta(days=30))


def test_the_words_and_the_line(tmp_path):
    path = new_book(tmp_path, expo(), "--alpha", 0.2)
    said = (
        "Expo 2024 is heading for 12,400. The 80% range is 11,185 to 13,615. The chance of "
        "reaching the budget of 13,615 is about 10%."
    )
    rows = board(path)
    assert rows[2] == [said]
    assert [said + " It has 600 so far, 20% ahead of last time."] in rows
    # Each error is the largest so far, so none of the five earlier ranges held.
    assert rows[-1][0].startswith("So far, 0 of 5 such ranges have held (0%). This one comes from")
    name, _, *figures = rows[4]
    assert name == "Expo 2024"
    assert figures == pytest.approx(
        [600, 500, 12_400, "–", 11_184.8, 13_615.2, 0.8, "●", "▲", 13_615.2, 0.1]
    )


def test_few_editions_get_the_best_range_under_its_own_level(tmp_path):
    saved = cells(new_book(tmp_path, expo(closed=6)))
    assert "The 86% range is 11,718 to 13,082." in saved("headline")
    assert "With only 6 past events" in saved("record") and "6 times in 7" in saved("record")


def test_slips_are_flagged_and_a_cancelled_edition_is_off_the_board(tmp_path):
    now = expo()[-1:]
    others = {
        "Low": now.assign(forecast=1_050, to_date=5_000),
        "Off": now.assign(exclude="cancelled"),
        "Slip": pd.concat(
            [now, now.assign(as_of=now.as_of + pd.Timedelta(days=7), days_out=23, forecast=124_000)]
        ),
    }
    frame = pd.concat([expo(), *(rows.assign(series=name) for name, rows in others.items())])
    rows = board(new_book(tmp_path, frame))
    lines = {row[0]: row[-1] for row in rows}
    assert lines["Low 2024"] == "forecast below the count"
    assert lines["Slip 2024"] == "forecast moved fivefold"
    assert "Off 2024" not in lines and "Left out, as excluded: 1 event." in rows[1][0]


def test_with_nothing_open_it_looks_back(tmp_path):
    frame = portfolio(30, 3)
    path, bands = (
        new_book(tmp_path, frame, "--method", "split"),
        pacing_bands(frame, method="split"),
    )
    last = frame.join(bands[["lower", "upper"]]).groupby("outcome_date").tail(1)[::-1][:12]
    held = (last.lower <= last.actual) & (last.actual <= last.upper)
    assert cells(path)("headline").endswith(
        f"Of the 12 with a range, {held.sum()} ended inside it."
    )
    lines = board(path)[3:15]
    assert [line[0] for line in lines] == (last.series + " " + last.edition.astype(str)).tolist()
    assert [line[-2] for line in lines] == last.actual.tolist()


def test_picking_another_show(tmp_path):
    frame = portfolio(30, 6, gap=7, open_editions=3)
    path = edited(new_book(tmp_path, frame), lambda b: setattr(named(b, "show"), "value", "show 1"))
    assert cells(libreoffice.recalculated(path))("sentence").startswith("Show 1 4 is ")


def test_a_planner_reads_of_products_and_sees_one_products_periods(tmp_path):
    frame = planner(3, 24, 6)
    path = new_book(tmp_path, frame)
    text = " ".join(str(cell) for row in board(path) for cell in row)
    assert "the 3 products come to" in text and not re.search(r"\b(show|event)s?\b", text)
    assert "6 of 18 are shown" in text
    assert_outlook(path, frame)
    show = cells(path)("show")
    total = total_band(frame, by="series").set_index("series").loc[show]
    assert f"range of {total.lower:,.0f} to {total.upper:,.0f}." in cells(path)("sentence")


def test_one_landscape_page_with_charts_that_carry_their_values(cli, tmp_path):
    cli("new", "book.xlsx")
    path = tmp_path / "book.xlsx"
    sheet = openpyxl.load_workbook(path)["Board"]
    assert (sheet.page_setup.orientation, sheet.page_setup.fitToHeight) == ("landscape", 1)
    xml = charts(path)
    assert xml.count("<numRef>") == xml.count("<numCache>") > 10
    legends = re.findall(r"<legend>.*?</legend>", xml)
    assert len(legends) == 2 and all('<overlay val="0"' in legend for legend in legends)
    assert any(row[-1] == "behind its usual pace" for row in board(path))
    assert "Quoted" in xml and "Quoted" not in charts(new_book(tmp_path, expo(), name="plain"))


def test_the_charts_plot_the_chosen_editions_own_figures(tmp_path):
    frame = shows(np.random.default_rng(1), 6, 1, weeks=5, uneven=False)[0]
    path = new_book(tmp_path, frame, "--alpha", 0.2)
    points = pd.read_excel(path, "Workings", header=3, engine="calamine")[:40]
    now = frame.join(pacing_bands(frame, 0.2)[["forecast", "lower", "upper"]])[-5:]
    fan = points.drop_duplicates("Date", keep="last").tail(5)
    assert_close(fan["Below the range"], now.lower, "lower")
    assert_close(fan["Top of the range"], now.upper, "upper")
    assert points["This edition: count"].unique().tolist() == now.to_date.tolist()
    last_time = frame[-10:-5]
    counts = [*last_time.to_date, last_time.actual.iloc[0]]
    assert points["Edition 1 back: count"].unique().tolist() == counts


def swap_forecasts(book):
    cells = book[HISTORY]["E5"], book[HISTORY]["E6"]
    cells[0].value, cells[1].value = cells[1].value, cells[0].value


EDITS = {
    "two forecasts swapped": swap_forecasts,
    "a group changed": set_cell("Group", 5, "B"),
    "a blank made 0": set_cell("To date", 5, 0),
    "a name respelled": set_cell("Series", 5, "Qroduct 0"),
    "a setting": lambda book: setattr(named(book, "floor_at"), "value", "none"),
}


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    """A forecaster who is always low, whom a learned band corrects."""
    frame = planner(2, 40, 2).sort_values("as_of", kind="stable", ignore_index=True)
    frame = frame.assign(forecast=frame.forecast * 0.8)
    return frame, new_book(tmp_path_factory.mktemp("learned"), frame)


def test_a_learned_band_is_shown_while_it_is_current(learned):
    frame, path = learned
    assert pacing_outlook(frame).status.str.contains("learned").all()
    assert_outlook(path, frame)
    assert_close(history(path)["Auto upper"], pacing_bands(frame).upper, "upper")
    assert "not guaranteed" in cells(path)("record")
    assert "Earlier forecasts ran low, so the range lies above" in cells(path)("headline")
    assert libreoffice.disagreements(path) == []


@pytest.mark.parametrize("edit", EDITS)
def test_any_edit_withholds_it_and_the_board_falls_back(edit, learned, tmp_path):
    copy = tmp_path / "copy.xlsx"
    copy.write_bytes(learned[1].read_bytes())
    path = libreoffice.recalculated(edited(copy, EDITS[edit]))
    sheet = history(path)
    assert sheet["Auto upper"].isna().all() and table(path, "Coverage", "By").empty
    assert "these are plainer ranges" in cells(path)("warning")
    assert set(table(path, "Outlook", "Series").Upper) <= set(sheet.Upper)


def test_a_typed_budget_keeps_the_learned_band_and_gets_a_chance(learned, tmp_path):
    frame, original = learned
    line = pacing_outlook(frame).iloc[0]
    own = frame[(frame.series == line.series) & (frame.edition == line.edition)]
    copy = tmp_path / "copy.xlsx"
    copy.write_bytes(original.read_bytes())
    path = libreoffice.recalculated(edited(copy, set_cell("Target", own.index[-1] + 2, line.upper)))
    shown = table(path, "Outlook", "Series").iloc[0]
    assert [shown.Lower, shown.Upper, shown.Chance] == pytest.approx([line.lower, line.upper, 0.05])
    frame = frame.assign(target=frame.target.mask(frame.index == own.index[-1], line.upper))
    assert cells(path)("total_chance") == total_band(frame).chance[0]
    assert not cells(path)("warning")


def test_a_range_is_still_drawn_right_once_libreoffice_has_saved_it(learned):
    def areas(path):
        return re.findall(r'areaChart><(?:c:)?grouping val="(\w+)"', charts(path))

    assert areas(libreoffice.recalculated(learned[1])) == areas(learned[1]) == ["standard"]


def test_a_restated_value_withholds_a_backtest_but_a_new_one_does_not(cli, tmp_path):
    cli("new", "book.xlsx", "--from", INPUTS / "plain_series.csv", "--horizon", 2)
    path = tmp_path / "book.xlsx"
    assert_outlook(path, INPUTS / "plain_series.csv", horizon=2)
    waiting = int(np.flatnonzero(history(path).Actual.isna())[0]) + 2
    saved = cells(libreoffice.recalculated(edited(path, set_cell("Actual", waiting, 800))))
    assert "come to" in saved("headline") and "plainer ranges" in saved("warning")
    saved = cells(libreoffice.recalculated(edited(path, set_cell("Actual", 2, 1))))
    assert saved("headline").startswith("No figures") and "past value" in saved("warning")


@pytest.mark.parametrize("counts", [False, True])
def test_a_history_too_large_to_be_live_is_stored_and_then_withheld(counts, tmp_path, monkeypatch):
    frame = portfolio(24, 3, gap=9, open_editions=2).assign(target=9_000)
    frame = frame.rename(columns={"forecast": "to_date"} if counts else {})
    live = new_book(tmp_path, frame[:-1], "--plus-minus", "4%")
    refresh(live, frame)
    shown, evidence = board(live), cells(live)("evidence")
    monkeypatch.setattr(large, "LIVE_ROWS", 40)
    refresh(live)
    assert not cells(live)("live") and not refresh(live).changed
    assert_ranked_bands(live, frame)
    assert_outlook(live, frame)
    assert cells(live)("evidence") == evidence
    for row, before in zip(board(live)[2:], shown[2:], strict=True):
        assert row == pytest.approx(before)
    assert libreoffice.disagreements(live) == []

    changed = libreoffice.recalculated(edited(live, set_cell("Group", 5, "B")))
    assert history(changed).Upper.isna().all() and table(changed, "Outlook", "Series").empty
    assert cells(changed)("headline").startswith("No figures")
    with pytest.raises(InputError, match=r"cell P9: .* typed over"):
        refresh(edited(live, set_cell("Upper", 9, "a note")))


def test_many_open_editions_keep_the_ranked_band_live(tmp_path, monkeypatch):
    monkeypatch.setattr(large, "LIVE_OUTLOOK_SEARCHES", 1)
    frame = portfolio(24, 3, gap=9, open_editions=2).assign(target=9_000)
    path = new_book(tmp_path, frame, live=False)
    assert_outlook(path, frame)
    assert libreoffice.disagreements(path) == []
    changed = libreoffice.recalculated(edited(path, set_cell("Forecast", 5, 1)))
    assert_ranked_bands(changed, frame.assign(forecast=frame.forecast.mask(frame.index == 3, 1)))
    assert cells(changed)("headline").startswith("No figures")


def test_a_history_that_no_workbook_can_hold_still_gets_its_outlook(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_ROWS", 300)
    monkeypatch.setattr(large, "KEPT_ROWS", 150)
    frame = planner(8, 20, 3).drop(columns="target")
    frame.to_csv("plan.csv", index=False)
    assert "too large for a workbook" in cli("new", "book.xlsx", "--from", "plan.csv").out
    path = tmp_path / "book.xlsx"
    assert_outlook(path, frame)
    assert len(history(path)) == 126 and libreoffice.disagreements(path) == []
    before = parts(path)
    assert "only part of a large history" in cli("refresh", path).out and parts(path) == before

    absent = sorted(set(frame.series) - set(history(path).Series))[0]
    picked = libreoffice.recalculated(
        edited(path, lambda b: setattr(named(b, "show"), "value", absent))
    )
    line = pacing_outlook(frame).set_index("series").loc[absent].iloc[0]
    assert f"range is {line.lower:,.0f} to {line.upper:,.0f}" in cells(picked)("sentence")
    charted = pd.read_excel(picked, "Workings", header=3, engine="calamine")[
        "Actual, then forecast"
    ]
    assert set(frame.actual[frame.series == absent].dropna()) <= set(charted)
