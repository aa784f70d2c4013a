"""Rows go where they belong; dates move; figures are restated; nothing of a user's shifts."""

import random
import shutil

import libreoffice
import numpy as np
import openpyxl
import pandas as pd
import pytest
from books import HISTORY, edited, history, new_book
from openpyxl.chart import LineChart, Reference
from openpyxl.formatting.rule import FormulaRule
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.filters import CustomFilter, CustomFilters, FilterColumn
from openpyxl.worksheet.hyperlink import Hyperlink
from portfolios import portfolio

from xl_conformal import InputError, pacing_bands, refresh

FRAME = portfolio(14, 4, shows=2, open_editions=1)
SO_FAR, NEXT = FRAME[:-1], FRAME[-1:]
EDITION = NEXT[["series", "edition"]]


def client(name, seed):
    return portfolio(4, 2, seed, shows=1, open_editions=1).assign(series=name)


def forecasts(path):
    return history(path).Forecast.tolist()


@pytest.fixture
def append(cli, tmp_path):
    def run(rows, *arguments):
        rows.to_csv(tmp_path / "week.csv", index=False)
        return cli("refresh", *arguments, "--append", "week.csv")

    return run


@pytest.mark.parametrize("seed", [1, 2])
def test_no_row_lands_outside_its_own_workbook(seed, append, tmp_path):
    """Some workbooks are copies, one of which lags. Some clients share a series' name."""
    chance = random.Random(seed)
    names = [chance.sample(["Expo", "Fair", "Gala", f"A{i}", f"B{i}"], 2) for i in range(4)]
    clients = [
        pd.concat([client(name, 100 * seed + 2 * i + j) for j, name in enumerate(pair)])
        for i, pair in enumerate(names)
    ]
    books = {f"c{i}": (rows, rows.drop(index=7)) for i, rows in enumerate(clients)}
    books["copy"] = clients[0], clients[0].drop(index=[6, 7])
    for name, (_, so_far) in books.items():
        new_book(tmp_path, so_far, name=name)
    week = pd.concat([rows.loc[[7]] for rows in [*clients, client("Nobody", 0)]])
    week["series"] = [chance.choice([name, name.upper()]) for name in week.series]
    run = append(week, ".")
    shared = {name for pair in names for name in pair if sum(name in p for p in names) > 1}
    for name, (rows, so_far) in books.items():
        own = rows.loc[[7]].query("series not in @shared")
        assert sorted(forecasts(tmp_path / f"{name}.xlsx")) == sorted(
            [*so_far.forecast, *own.forecast]
        )
    assert shared and run.out.count("different histories") == len(shared)
    assert run.status == 2 and '"nobody" (row 10): none of the workbooks' in run.out.lower()


def test_one_file_closes_editions_in_many(append, tmp_path):
    paths = [new_book(tmp_path, client(name, 1), name=name) for name in ("Acme", "Beta", "Idle")]
    idle = paths[2].read_bytes()
    run = append(pd.DataFrame({"series": ["Acme", "Beta"], "edition": 4, "actual": [7, 8]}), ".")
    assert run.status == 0 and paths[2].read_bytes() == idle
    assert [history(path).Actual.iloc[-1] for path in paths[:2]] == [7, 8]


def test_a_new_series_enters_only_a_workbook_named_alone(append, tmp_path):
    path = new_book(tmp_path, client("Acme", 1))
    assert append(client("Beta", 2), ".").status == 2 and len(history(path)) == 8
    assert append(client("Beta", 2), path).status == 0 and len(history(path)) == 16


@pytest.mark.parametrize("row", [1, 3], ids=["a heading", "a date"])
def test_a_namesake_that_cannot_be_read_still_counts(row, append, tmp_path):
    path = new_book(tmp_path, client("Expo", 1)[:-1])
    other = new_book(tmp_path, client("Expo", 2)[:-1], name="other")
    edited(other, lambda book: book[HISTORY].cell(row, 3, "soon"))
    assert append(client("Expo", 2)[-1:], ".").status == 2 and len(history(path)) == 7


@pytest.mark.parametrize("target", [".", "book.xlsx"])
@pytest.mark.parametrize("heading", ["Client", "Kunde"])
def test_no_row_is_given_another_series_name(heading, target, append, tmp_path):
    path = new_book(tmp_path, client("Acme", 1)[:-1])
    week = client("Beta", 2)[-1:].rename(columns={"series": heading})
    run = append(week, target)
    assert run.status == 2 and f'--column "series={heading}"' in run.out
    assert len(history(path)) == 7
    append(week.assign(**{heading: "ACME"}, notes="late", budget=5), "book.xlsx")
    assert history(path).Series.tolist() == ["Acme"] * 8


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return new_book(tmp_path_factory.mktemp("original"), SO_FAR, "--alpha", 0.2)


@pytest.fixture
def book(original, tmp_path):
    return tmp_path / shutil.copy(original, tmp_path)


@pytest.mark.parametrize("days", [7, 14, 1, 100, -3])
@pytest.mark.parametrize("told_by", ["a row", "the date alone", "the whole history", "a log"])
def test_a_postponement(days, told_by, book):
    before, date = history(book), NEXT.outcome_date.iloc[0] + pd.Timedelta(days=days)
    row = NEXT.assign(outcome_date=date)
    if told_by == "the date alone":
        assert "moved from" in refresh(book, EDITION.assign(outcome_date=date)).notes[0]
    moved = FRAME.assign(outcome_date=FRAME.outcome_date.mask(FRAME.actual.isna(), date))
    moved["days_out"] = (moved.outcome_date - moved.as_of).dt.days
    refresh(book, {"the whole history": moved, "a log": pd.concat([SO_FAR, row])}.get(told_by, row))
    after = history(book)
    assert after.Upper[:-1].tolist() == before.Upper.tolist()
    assert set(after["Outcome date"][-4:]) == {date} and after["Days used"].iloc[-1] == 7 + days
    assert not refresh(book, SO_FAR).changed


def test_a_postponement_cannot_change_past_bands_through_a_formula(book):
    edited(book, lambda book: book[HISTORY].cell(56, 9, "=D56-C56"))
    with pytest.raises(InputError, match=r'row 56, column "Days out".*as values'):
        refresh(book, EDITION.assign(outcome_date="2003-01-01"))


def test_an_edition_that_passed_a_checkpoint_twice_gives_one_score(book):
    date = NEXT.outcome_date.iloc[0] + pd.Timedelta(days=7)
    refresh(book, NEXT.assign(outcome_date=date, forecast=1_000, actual=9_000))
    later = NEXT.assign(edition=99, as_of=date, outcome_date=date + pd.Timedelta(days=14))
    refresh(book, later)
    assert history(book)["Closed editions"].iloc[-1] == 14
    rows = history(book).iloc[:, :14]
    # Only the later of its two forecasts is out by 800%.
    assert pacing_bands(rows, 1 / 15, "split").upper.iloc[-1] == 9 * later.forecast.iloc[0]
    assert libreoffice.disagreements(book) == []


def test_replace_applies_and_lists_each_restatement(append, tmp_path):
    first = FRAME.assign(to_date=100, exclude=np.where(FRAME.index == 0, "strike", ""))
    second = first.assign(
        exclude=np.select([FRAME.index == 0, FRAME.index == 9], ["no", "fog"], "")
    )
    second.loc[20, "to_date"], second.loc[21, "forecast"] = 103, 5_000
    second.loc[second.outcome_date == second.outcome_date[4], "actual"] = 4_321
    path = new_book(tmp_path, first)
    before = path.read_bytes()
    refused, listed = append(second, path), append(second, path, "--replace", "--check")
    assert refused.status == 2 and "--replace" in refused.out
    assert listed.status == 1 and path.read_bytes() == before
    done = append(second, path, "--replace")
    for change in (
        "to_date was 100, now 103",
        f"forecast was {FRAME.forecast[21]}, now 5000",
        f'"Show 1 1": actual was {FRAME.actual[4]}, now 4321',
        'exclude was "strike", now blank',
    ):
        assert listed.out.count(change) == done.out.count(change) == 1
    pd.testing.assert_frame_equal(history(path), history(new_book(tmp_path, second, name="whole")))
    assert append(second, path, "--replace", "--check").status == 0


def test_an_edition_is_marked_by_name_alone(book):
    refresh(book, EDITION.assign(exclude="cancelled"))
    with pytest.raises(InputError, match="--replace"):
        refresh(book, EDITION.assign(exclude="merged"))
    refresh(book, EDITION.assign(exclude="merged"), replace=True)
    assert history(book).Exclude.dropna().tolist() == ["merged"]


def test_replace_does_not_choose_between_two_figures_in_one_file(book):
    with pytest.raises(InputError, match="Make them agree"):
        refresh(book, FRAME[:2].assign(actual=[1, 2]), replace=True)


def test_a_corrected_count_or_actual_remakes_our_forecasts_from_it(tmp_path):
    right = FRAME.assign(to_date=(FRAME.forecast / 2).round()).drop(columns="forecast")
    slipped = right.copy()
    slipped.loc[55, "to_date"] *= 10
    slipped.loc[slipped.outcome_date == slipped.outcome_date[30], "actual"] *= 10
    path = new_book(tmp_path, slipped)
    assert any("made again" in note for note in refresh(path, right, replace=True).notes)
    pd.testing.assert_frame_equal(history(path), history(new_book(tmp_path, right, name="whole")))


def chart_of(book, ref, sheet=None):
    chart = LineChart()
    chart.add_data(Reference(book[HISTORY], range_string=ref))
    (sheet or book["Summary"]).add_chart(chart)


POINTERS = {
    "a name": lambda book, ref: book.defined_names.add(DefinedName("mine", attr_text=ref)),
    "a sum": lambda book, ref: book["Summary"].cell(1, 8, f"=SUM({ref})"),
    "the same sheet": lambda book, ref: book[HISTORY].cell(1, 70, f"=SUM({ref.split('!')[1]})"),
    "a chart": chart_of,
    "a chart sheet": lambda book, ref: chart_of(book, ref, book.create_chartsheet()),
    "a link": lambda book, ref: setattr(book["Summary"]["H1"], "hyperlink", Hyperlink("", ref)),
    "a rule": lambda book, ref: book[HISTORY].conditional_formatting.add(
        "E2:E900", FormulaRule([f"E2>MAX({ref.split('!')[1]})"])
    ),
}


@pytest.mark.parametrize("pointer", POINTERS)
@pytest.mark.parametrize(("rows", "stays"), [((20, 30), True), ((2, 5), False), ((2, 900), False)])
def test_a_late_row_never_changes_what_a_reference_holds(pointer, rows, stays, tmp_path):
    ref = "'{}'!$E${}:$E${}".format(HISTORY, *rows)
    path = edited(new_book(tmp_path, FRAME.drop(index=10)), lambda b: POINTERS[pointer](b, ref))
    refresh(path, FRAME)
    in_place = [*FRAME.forecast.drop(index=10), FRAME.forecast[10]]
    assert forecasts(path) == (in_place if stays else FRAME.forecast.tolist())


@pytest.mark.parametrize(
    "formula",
    [
        "INDEX({}E:E,40)",
        "OFFSET({}E1,39,0)",
        'INDIRECT("{}E40")',
        "INDEX(h_forecast,39)",
        'INDEX({}A:F,40,MATCH("e",{{"a","b","c","d","e"}},0))',
        "SUMPRODUCT((ROW(h_as_of)=40)*h_forecast)",
    ],
)
def test_nor_what_a_formula_counts_down_to(formula, tmp_path):
    text = "=" + formula.format(f"'{HISTORY}'!")
    path = edited(new_book(tmp_path, FRAME.drop(index=10)), lambda b: b["Summary"].cell(1, 8, text))
    refresh(path, FRAME)
    assert forecasts(path)[38] == FRAME.forecast[39]


def by_series(sheet):
    sheet.auto_filter.add_filter_column(0, ["Show 1"])
    return lambda row: row[0].value == "Show 1"


def by_size(sheet):
    rule = CustomFilters(customFilter=[CustomFilter("greaterThan", str(FRAME.forecast.median()))])
    sheet.auto_filter.filterColumn.append(FilterColumn(4, customFilters=rule))
    return lambda row: (row[4].value or 0) > FRAME.forecast.median()


def still_open(sheet):
    sheet.auto_filter.add_filter_column(5, [], blank=True)
    return lambda row: row[5].value is None


@pytest.mark.parametrize("set_filter", [by_series, by_size, still_open])
def test_under_a_filter_the_rows_that_match_show(set_filter, tmp_path):
    so_far = FRAME[:46].drop(index=10)
    path = new_book(tmp_path, so_far.assign(actual=so_far.actual.mask(so_far.index > 43)))
    book = openpyxl.load_workbook(path)
    sheet = book[HISTORY]
    sheet.auto_filter.ref, sheet.print_area = "A1:F246", "B1:E9"
    matches = set_filter(sheet)
    for row in sheet["A2:F246"]:
        sheet.row_dimensions[row[0].row].hidden = not matches(row)
    book.save(path)
    assert "moved into date order" in refresh(path, FRAME).notes[0]
    sheet = openpyxl.load_workbook(path)[HISTORY]
    shown = [not sheet.row_dimensions[row].hidden for row in range(2, 58)]
    assert shown == [matches(row) for row in sheet["A2:F57"]]
    assert sheet.auto_filter.ref == "A1:F257" and sheet.print_area.endswith("$B$1:$E$9")
