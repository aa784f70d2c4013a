"""The templates' formulas, worked out from scratch by LibreOffice, against the saved results."""

import datetime as dt
from fractions import Fraction

import libreoffice
import numpy as np
import openpyxl
import pandas as pd
import pytest
from books import HISTORY, column, edited, history, named, new_book, saved
from portfolios import messy, portfolio

from xl_conformal import InputError, pacing_bands, refresh
from xl_conformal.templates.pacing import update


def numeric(values, unbounded):
    return pd.to_numeric(
        values.map(lambda v: {"unbounded": unbounded, "empty": -unbounded}.get(v, v))
    ).to_numpy(float)


def assert_python_bands(sheet, frame, *settings, **options):
    for method, prefix in (("split", ""), ("aci", "Adaptive ")):
        bands = pacing_bands(frame, *settings, method=method, **options)
        np.testing.assert_allclose(
            numeric(sheet[f"{prefix}lower".capitalize()], -np.inf), bands.lower, atol=1e-9
        )
        np.testing.assert_allclose(
            numeric(sheet[f"{prefix}upper".capitalize()], np.inf), bands.upper, atol=1e-9
        )


@pytest.mark.parametrize("template", ["pacing", "split", "lab"])
def test_the_samples(template, cli, tmp_path):
    assert cli("new", "book.xlsx", "--template", template).status == 0
    assert libreoffice.disagreements(tmp_path / "book.xlsx") == []
    assert not [
        v
        for v in libreoffice.saved_values(tmp_path / "book.xlsx").values()
        if str(v).startswith("#")
    ]


@pytest.mark.parametrize(
    ("score", "floor", "gamma"),
    [
        ("relative", "none", 0.01),
        ("absolute", "to_date", 0.9),
        ("ape", "zero", 0.2),
        ("sqrt", "auto", 0.05),
    ],
)
def test_settings_changed_on_the_sheet_give_pythons_bands(score, floor, gamma, tmp_path):
    frame = messy(len(score), 70).replace(
        {"S0": "=1+1", "S1": "What?", "S2": "Wh*", "S3": "<&> ~|"}
    )
    # The floor "auto" lifts once this edition has closed.
    frame.loc[frame.edition == frame.edition[120], "actual"] = -2
    settings = {
        "alpha": 0.3,
        "score": score,
        "floor_at": floor,
        "live_gamma": gamma,
        "since": dt.date(2001, 2, 1),
    }

    def change(book):
        for name, value in settings.items():
            named(book, name).value = value

    path = edited(new_book(tmp_path, frame), change)
    by_formulas = libreoffice.recalculated(path)
    assert_python_bands(
        history(by_formulas), frame, 0.3, score=score, floor=floor, gamma=gamma, since="2001-02-01"
    )
    assert saved(by_formulas, "stale") is True
    refresh(path)
    assert libreoffice.disagreements(path) == []
    assert history(path).Series.tolist() == frame.series.tolist()


def test_the_audit_runs_the_recursion_and_skips_open_editions(tmp_path):
    frame = portfolio(12, 5, open_editions=2)
    sheet = history(new_book(tmp_path, frame, "--alpha", 0.2, "--plus-minus", "4%"))
    level, levels = Fraction("0.2"), []
    for forecast, actual in zip(frame.forecast, frame.actual, strict=True):
        if not np.isnan(actual):
            level += Fraction("0.05") * (
                Fraction("0.2") - int(abs(actual - forecast) > 0.04 * forecast)
            )
        levels.append(float(level))
    assert sheet["Next alpha"].tolist() == pytest.approx(levels)
    assert sheet["Alpha"].tolist() == pytest.approx([0.2, *levels[:-1]])
    assert sheet["Miss"].isna().tolist() == frame.actual.isna().tolist()


def type_rows(book, frame, first_row):
    for r, row in enumerate(
        frame.astype(object).where(frame.notna(), None).to_numpy().tolist(), first_row
    ):
        for c, value in enumerate(row, 1):
            book[HISTORY].cell(r, c).value = value


def test_typed_rows_just_work_even_after_a_gap(tmp_path):
    frame = portfolio(30, 4, open_editions=1)
    typed = frame[60:].assign(
        actual=frame.actual.mask(frame.duplicated(["series", "edition"], keep="last")),
        series=frame.series.str.upper() + " ",
    )
    path = libreoffice.recalculated(
        edited(new_book(tmp_path, frame[:60]), lambda book: type_rows(book, typed, 64))
    )
    whole = new_book(tmp_path, frame, name="whole")
    assert_python_bands(history(path), frame)
    assert history(path)["Next alpha"].tolist() == pytest.approx(
        history(whole)["Next alpha"].tolist()
    )
    assert (saved(path, "evidence"), saved(path, "warning")) == (saved(whole, "evidence"), None)


def test_bad_rows_are_flagged_and_get_no_band(tmp_path):
    frame = portfolio(14, 2)
    day, closes = dt.date(2009, 1, 1), dt.date(2009, 2, 1)
    problems = {
        "out of date order": ["New", 1, dt.date(2001, 1, 1), closes, 5, 6],
        "duplicate row": list(frame.iloc[-1]),
        "edition has two actuals": ["New", 1, day, closes, 5, 7],
        "text in place of a number or date": ["New", 2, day, closes, "five", None],
        "an input is an error": ["New", 3, day, closes, "#N/A", None],
        "needs an Outcome date": ["New", 4, day, None, 5, 6],
        "needs Series, Edition and As of": ["New", None, day, closes, 5, 6],
        "dated after its outcome": ["New", 5, closes, day, 5, 6],
    }
    path = edited(
        new_book(tmp_path, frame), lambda book: type_rows(book, pd.DataFrame(problems.values()), 30)
    )
    path = libreoffice.recalculated(path)
    sheet = history(path)[28:]
    assert sheet.Check.tolist() == list(problems)
    assert sheet.Upper[1:].isna().all() and sheet["Adaptive upper"].iloc[0] == "sort by date"
    assert "8 rows of Pacing history cannot be used" in saved(path, "warning")


def test_a_cleared_setting_and_rows_without_formulas_are_flagged(tmp_path):
    def clear_alpha(book):
        named(book, "alpha").value = None

    frame = portfolio(14, 2)
    path = libreoffice.recalculated(edited(new_book(tmp_path, frame), clear_alpha))
    assert "Settings sheet" in saved(path, "warning") and history(path).Upper.isna().all()
    path = edited(
        new_book(tmp_path, frame, name="long"), lambda book: type_rows(book, frame[:1], 900)
    )
    assert "no formulas" in saved(libreoffice.recalculated(path), "warning")


def test_the_board(tmp_path):
    errors = [0.018, 0.024, 0.031, 0.039, 0.046, 0.055, 0.072, 0.098, 0.141]
    closes = pd.date_range("2015-06-01", periods=11, freq="365D")
    frame = pd.DataFrame(
        {
            "series": ["Expo"] * 10 + ["Fair"],
            "outcome_date": closes,
            "days_out": [30] * 10 + [90],
            "forecast": [1_000] * 9 + [12_400, 50],
            "actual": [1_000 * (1 + e) for e in errors] + [None] * 2,
        }
    )
    path = new_book(tmp_path, frame, "--alpha", 0.2)
    # Each error is the largest so far, so none of the five earlier bands held.
    sentence = (
        "12,400, and 80% of the time between 11,185 and 13,615, from 9 closed editions; 0 of 5 "
        "such bands held, on 5 closing dates"
    )
    assert saved(path, "headline") == "No band: 80% needs 4 closed editions; you have 0"
    lines = [
        row
        for row in openpyxl.load_workbook(path, data_only=True)["Board"].values
        if row[0] in ("Expo", "Fair")
    ]
    assert [line[8] for line in lines] == [sentence, saved(path, "headline")]

    def pick(book):
        named(book, "show").value = "expo"

    assert saved(libreoffice.recalculated(edited(path, pick)), "headline") == sentence


def test_pickup_and_auto_columns(tmp_path):
    frame = portfolio(30, 3, shows=2, gap=100).rename(columns={"forecast": "to_date"})
    path = new_book(tmp_path, frame, "--method", "auto")
    assert libreoffice.disagreements(path) == []
    np.testing.assert_allclose(
        numeric(history(path)["Auto upper"], np.inf), pacing_bands(frame, method="auto").upper
    )
    assert history(path).Status.iloc[-1].endswith("pickup forecast by xl_conformal")


def test_a_long_history_has_its_bands_as_values_and_says_when_they_are_stale(tmp_path, monkeypatch):
    monkeypatch.setattr(update, "LIVE_ROWS", 40)
    frame = portfolio(20, 3)
    path = new_book(tmp_path, frame)
    sheet = openpyxl.load_workbook(path)[HISTORY]
    assert [
        sheet.cell(61, column(sheet, title)).data_type for title in ("Upper", "Next alpha")
    ] == ["n", "f"]
    assert "stored as values" in saved(path, "warning")
    assert libreoffice.disagreements(path) == []
    edited(path, lambda book: book[HISTORY].cell(5, 5, 1))
    assert saved(libreoffice.recalculated(path), "headline").startswith("Out of date")
    refresh(path)
    assert_python_bands(
        history(path), frame.assign(forecast=frame.forecast.mask(frame.index == 3, 1))
    )


def test_the_split_template(cli, tmp_path):
    assert (
        "between 10,652 and 14,148, from 9 closed editions"
        in cli("new", "book.xlsx", "--template", "split").out
    )

    def add(book):
        for year in range(10):
            book["Past editions"].append([f"More {year}", 100, 101 + year % 2])

    path = edited(tmp_path / "book.xlsx", add)
    assert "cannot be counted" in saved(libreoffice.recalculated(path), "headline")
    refresh(path)
    assert libreoffice.disagreements(path) == []
    bands = openpyxl.load_workbook(path, data_only=True)["Bands"]
    assert [cell.value for cell in bands["D"][9:16]] == pytest.approx(
        [19, 19, 0.141, "Sample 2020", 10_651.6, 14_148.4, 0.95]
    )


def test_split_with_ties_and_a_row_that_has_no_formulas(cli, tmp_path):
    (tmp_path / "tied.csv").write_text("forecast,actual\n100,110\n3,3.3\n7,7.7\n50,51\n11,\n")
    cli("new", "tied.xlsx", "--template", "split", "--from", "tied.csv", "--alpha", 0.2)
    path = tmp_path / "tied.xlsx"
    assert libreoffice.disagreements(path) == []
    assert "#N/A" not in libreoffice.saved_values(path).values()

    def unfill(book):
        book["Past editions"]["D6"] = book["Past editions"]["E6"] = None

    refresh(edited(path, unfill))
    assert "cannot be counted" in saved(path, "headline")
    with pytest.raises(InputError, match="headings are not where"):
        refresh(edited(path, lambda book: book["Past editions"].insert_cols(2)))


def test_split_from_a_file(cli, tmp_path):
    (tmp_path / "few.csv").write_text(
        "Year;Forecast;Actual\n=1+1;100;110\n2024;100;95\n2025;200;\n"
    )
    assert (
        "90% needs 9 closed editions; you have 2; the best available is 66.7%"
        in cli("new", "a.xlsx", "--template", "split", "--from", "few.csv").out
    )
    frame = portfolio(20, 3, open_editions=1)
    path = new_book(tmp_path, frame, "--template", "split")
    assert f"and {pacing_bands(frame).upper.iloc[-1]:,.0f}, from 19 closed" in saved(
        path, "headline"
    )


def test_the_lab_matches_theory(cli, tmp_path):
    cli("new", "lab.xlsx", "--template", "lab")
    book = openpyxl.load_workbook(tmp_path / "lab.xlsx", data_only=True)

    def figures(sheet, letter):
        return [cell.value for cell in book[sheet][letter][4:] if cell.value is not None]

    assert [book["Sawtooth"][f"B{row}"].value for row in range(4, 8)] == [19, 182, 10, 0.5661]
    assert figures("Ranks", "B") == [5_040] * 8
    assert figures("Noise shapes", "B") == pytest.approx([191 / 201] * 6, abs=0.002)
    assert figures("Noise shapes", "F") == pytest.approx(figures("Noise shapes", "K"), abs=0.008)
    assert figures("Groups", "B") == pytest.approx([1, 0.9], abs=0.003)
    assert figures("Groups", "D") == pytest.approx([96 / 101] * 2, abs=0.003)
    assert max(figures("Breaks", "B")[1:]) < 0.92
    assert figures("Breaks", "C") == pytest.approx([0.95] * 4, abs=0.01)
