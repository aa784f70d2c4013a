"""The pacing workbook's formulas against the core, LibreOffice and formulon."""

import datetime as dt
import re
from fractions import Fraction

import formulon_engine
import libreoffice
import numpy as np
import openpyxl
import pandas as pd
import pytest
from books import HISTORY, edited, history, named, new_book
from pages import (
    assert_chosen_forecast,
    assert_outlook,
    assert_ranked_bands,
    cells,
    set_cell,
    type_rows,
)
from portfolios import messy, planner, portfolio
from shows import shows

from xl_conformal import InputError, refresh
from xl_conformal.history.horizon import MONTH, Grid
from xl_conformal.templates.pacing import fill, history_columns
from xl_conformal.templates.tables import Table
from xl_conformal.xlsx.package import Package

SETTINGS = [
    ("relative", "auto", 0.01),
    ("absolute", "to_date", 0.9),
    ("ape", "zero", 0.2),
    ("sqrt", "none", 0.05),
]


@pytest.fixture
def few_spare(monkeypatch):
    """Spare rows only slow these tests down."""
    monkeypatch.setattr(fill, "SPARE_ROWS", 5)
    monkeypatch.setattr(fill, "SPARE_EDITIONS", (2, 2))
    monkeypatch.setattr(fill, "SPARE_CHECKPOINTS", (2, 2))


def untidy(seed, editions=60):
    """With targets, more editions open, and one that closed below 0."""
    frame, rng = messy(seed, editions), np.random.default_rng(seed)
    frame["target"] = np.where(
        rng.random(len(frame)) < 0.9, rng.integers(0, 16, len(frame)), np.nan
    )
    frame.loc[frame.edition == frame.edition[len(frame) // 2], "actual"] = -2
    frame.loc[frame.outcome_date > frame.outcome_date.quantile(0.9), "actual"] = np.nan
    # Editions of one series that close together could come in either order.
    shared = frame.groupby(["series", "outcome_date"]).edition.transform("first")
    return frame[frame.edition == shared].reset_index(drop=True)


@pytest.mark.parametrize("seed", range(12))
def test_untidy_histories_get_pythons_figures(seed, tmp_path, few_spare):
    (score, floor, gamma), alpha = SETTINGS[seed % 4], (0.1, 0.3, 0.5)[seed % 3]
    frame = untidy(seed).drop(columns=["group"] * (seed % 2) + ["forecast"] * (seed > 7))
    path = new_book(tmp_path, frame, "--alpha", alpha, "--score", score, "--floor", floor)
    refresh(edited(path, lambda book: setattr(named(book, "live_gamma"), "value", gamma)))
    options = {"score": score, "floor": floor}
    assert cells(path)("live")
    assert_ranked_bands(path, frame, alpha, **options)
    assert_outlook(path, frame, alpha, **options)
    if cells(path)("chosen_row"):
        assert_chosen_forecast(path, frame, alpha, gamma=gamma, **options)


@pytest.mark.parametrize(("score", "floor", "gamma"), SETTINGS)
def test_settings_changed_on_the_sheet_act_at_once(
    score, floor, gamma, tmp_path, few_spare, no_past_totals
):
    names = {"S0": "=1+1", "S1": "What?", "S2": "Wh*", "S3": "<&> ~|"}
    frame = untidy(len(score), 70).replace(names)
    settings = {"alpha": 0.3, "score": score, "floor_at": floor, "since": dt.date(2001, 2, 1)}

    def change(book):
        for name, value in (settings | {"live_gamma": gamma}).items():
            named(book, name).value = value

    path = edited(new_book(tmp_path, frame), change)
    live, options = libreoffice.recalculated(path), {"score": score, "floor": floor}
    assert cells(live)("stale") is True
    assert_ranked_bands(live, frame, 0.3, since="2001-02-01", **options)
    assert_outlook(live, frame, 0.3, since="2001-02-01", **options)
    refresh(path)
    assert libreoffice.disagreements(path) == []
    assert history(path).Series.tolist() == frame.series.tolist()


def small(kind):
    if kind == "counts":
        frame = shows(np.random.default_rng(4), 5, weeks=3, trend="shrinking")[0]
        return pd.concat([frame, frame[-3:].assign(series="New")]).assign(target=300)
    return planner(2, 11, 2) if kind == "months" else untidy(1, 24)


@pytest.mark.parametrize("kind", ["untidy", "counts", "months"])
def test_libreoffice_and_formulon_agree_from_scratch(kind, tmp_path, few_spare):
    path = new_book(tmp_path, small(kind), "--alpha", 0.3)
    assert libreoffice.disagreements(path) == []
    assert formulon_engine.disagreements(path) == []
    assert not [v for v in libreoffice.saved_values(path).values() if str(v).startswith("#")]


@pytest.mark.parametrize("kind", ["untidy", "counts"])
def test_german_excel_differs_only_in_how_it_spells_numbers(kind, tmp_path, few_spare):
    frame = small(kind)
    path = new_book(tmp_path, frame, "--alpha", 0.3)
    unmarked = int(np.flatnonzero(history(path).Exclude.isna())[0]) + 2
    refresh(edited(path, set_cell("Exclude", unmarked, False)))
    swapped = str.maketrans(".,", ",,")
    for at, english, german in formulon_engine.disagreements(path, formulon_engine.GERMAN):
        assert isinstance(english, str), at
        assert english.translate(swapped) == german.translate(swapped), at


@pytest.mark.parametrize("picked_up", [False, True])
@pytest.mark.parametrize("grid", [Grid(), Grid(MONTH), Grid(1 / 24)])
def test_a_row_has_few_formulas_and_short_ones(picked_up, grid, tmp_path, few_spare):
    path = new_book(tmp_path, small("counts" if picked_up else "untidy"))
    row = openpyxl.load_workbook(path)[HISTORY][3]
    assert sum(cell.data_type == "f" for cell in row) <= 20
    table = Table(Package(path.read_bytes()), history_columns.layout(picked_up, grid))
    lengths = {
        key: len(f"={table.formula_at(column.formula, key, 20_500)}")
        for key, column in table.columns.items()
        if column.formula
    }
    assert {key: length for key, length in lengths.items() if length > 250} == {}


def test_the_audit_runs_the_recursion_and_skips_open_editions(tmp_path):
    frame = portfolio(12, 5, open_editions=2)
    sheet = history(new_book(tmp_path, frame, "--alpha", 0.2, "--plus-minus", "4%"))
    level, levels = Fraction("0.2"), []
    for forecast, actual in zip(frame.forecast, frame.actual, strict=True):
        if not np.isnan(actual):
            missed = abs(actual - forecast) > 0.04 * forecast
            level += Fraction("0.05") * (Fraction("0.2") - int(missed))
        levels.append(float(level))
    assert sheet["Next alpha"].tolist() == pytest.approx(levels)
    assert sheet["Alpha"].tolist() == pytest.approx([0.2, *levels[:-1]])
    assert sheet["Miss"].isna().tolist() == frame.actual.isna().tolist()


def test_typed_rows_work_after_a_gap_with_each_fact_typed_once(tmp_path):
    frame = portfolio(30, 4, open_editions=2).assign(target=9_000, group="all")
    later = frame[60:]
    once = later.duplicated(["series", "edition"], keep="last")
    facts = {key: later[key].mask(once) for key in ("outcome_date", "actual", "target", "group")}
    typed = later.assign(**facts, series=later.series.str.upper() + " ")
    start = new_book(tmp_path, frame[:60], "--plus-minus", "4%", "--method", "split")
    path = libreoffice.recalculated(edited(start, lambda book: type_rows(book, typed, 64)))
    whole = new_book(tmp_path, frame, "--plus-minus", "4%", name="whole")
    assert_ranked_bands(path, frame)
    assert_outlook(path, frame, method="split")
    assert_chosen_forecast(path, frame)
    assert history(path)["Next alpha"].tolist() == pytest.approx(
        history(whole)["Next alpha"].tolist()
    )
    assert (cells(path)("evidence"), cells(path)("warning")) == (cells(whole)("evidence"), "")


def test_a_typed_count_gets_a_forecast_a_band_and_a_chance(tmp_path):
    frame = shows(np.random.default_rng(4), 6, weeks=4, trend="shrinking")[0].assign(target=150)
    start = new_book(tmp_path, frame[:-1])
    typed = frame[-1:][["series", "edition", "as_of", "to_date"]]
    path = libreoffice.recalculated(edited(start, lambda b: type_rows(b, typed, len(frame) + 1)))
    assert_ranked_bands(path, frame)
    assert_outlook(path, frame)
    assert re.search(r"The 86% range is \d+ to \d+\. The chance of", cells(path)("sentence"))


def test_a_postponed_edition_speaks_by_its_later_forecast(tmp_path):
    frame = portfolio(14, 2, open_editions=1).assign(days_out=[14, 7] * 14)
    again = frame[:1].assign(as_of=frame.as_of[0] + pd.Timedelta(days=3), forecast=1.0)
    frame = pd.concat([frame, again]).sort_values("as_of", ignore_index=True)
    path = new_book(tmp_path, frame, "--alpha", 0.4)
    assert cells(path)("live") and not cells(path)("warning")
    assert_ranked_bands(path, frame, 0.4)


def test_bad_rows_are_flagged_and_teach_nothing(tmp_path):
    frame = portfolio(14, 2)
    day, closes = dt.date(2009, 1, 1), dt.date(2009, 2, 1)
    later = day + dt.timedelta(days=1)
    rows = [
        ("out of date order", "Early", 1, dt.date(2001, 1, 1), closes, 5, None),
        ("duplicate row", "New", 1, day, closes, 5, None),
        ("", "New", 1, day, closes, 5, None),
        ("edition has two actuals", "New", 2, day, closes, 5, 7),
        ("edition has two actuals", "New", 2, later, closes, 5, 8),
        ("edition has text for a number", "New", 3, later, closes, "five", 6),
        ("needs names and dates", "New", 4, later, None, 5, 6),
        ("needs names and dates", "New", None, later, closes, 5, 6),
        ("needs names and dates", "New", 5, closes, day, 5, 6),
        ("", "New", 6, closes, dt.date(2009, 2, 8), 5, None),
    ]
    typed = pd.DataFrame([row[1:] for row in rows], columns=frame.columns)
    path = edited(new_book(tmp_path, frame), lambda book: type_rows(book, typed, 30))
    path = libreoffice.recalculated(path)
    sheet = history(path)[28:]
    assert sheet.Check.fillna("").tolist() == [row[0] for row in rows]
    assert sheet["Closed editions"].iloc[-1] == 14
    assert "cannot be fully used" in cells(path)("warning")


@pytest.mark.parametrize(
    ("edit", "warning", "withheld"),
    [
        (lambda book: setattr(named(book, "alpha"), "value", None), "Settings sheet", True),
        (set_cell("Forecast", 5, "#N/A"), "is an error", True),
        (lambda book: type_rows(book, portfolio(1, 1), 900), "no formulas", False),
        (lambda book: type_rows(book, portfolio(9, 1, shows=1), 30), "no room", False),
    ],
)
def test_the_board_says_what_the_formulas_cannot_follow(
    edit, warning, withheld, tmp_path, monkeypatch
):
    monkeypatch.setattr(fill, "SPARE_EDITIONS", (2, 2))
    path = new_book(tmp_path, portfolio(14, 2, open_editions=1))
    path = libreoffice.recalculated(edited(path, edit))
    assert warning in cells(path)("warning")
    assert cells(path)("headline").startswith("No figures") == withheld
    assert history(path).Upper.isna().all() == withheld
    on_board = (v for (sheet, *_), v in libreoffice.saved_values(path).items() if sheet == "Board")
    assert not [value for value in on_board if str(value).startswith("#")]


@pytest.mark.parametrize(
    ("sheet", "cell"),
    [(HISTORY, "O5"), ("Outlook", "F5"), ("Editions", "E6"), ("Errors", "G6"), ("Coverage", "F5")],
)
@pytest.mark.parametrize("typed", ["ask Finance", "=1+1"])
def test_nothing_typed_over_a_formula_is_overwritten(sheet, cell, typed, tmp_path, few_spare):
    path = new_book(tmp_path, portfolio(14, 2, open_editions=1))
    before = edited(path, lambda book: book[sheet].__setitem__(cell, typed)).read_bytes()
    with pytest.raises(InputError, match=f'"{sheet}", cell {cell}: .* typed over'):
        refresh(path)
    assert path.read_bytes() == before
