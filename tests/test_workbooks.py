"""The templates' formulas, worked out from scratch by LibreOffice, against the saved results."""

import libreoffice
import openpyxl
import pytest
from books import edited, new_book, saved
from portfolios import portfolio

from xl_conformal import InputError, pacing_bands, refresh


@pytest.mark.parametrize("template", ["pacing", "split", "lab"])
def test_the_samples(template, cli, tmp_path):
    assert cli("new", "book.xlsx", "--template", template).status == 0
    assert libreoffice.disagreements(tmp_path / "book.xlsx") == []
    assert not [
        v
        for v in libreoffice.saved_values(tmp_path / "book.xlsx").values()
        if str(v).startswith("#")
    ]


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
