"""A budget arrives with the rows or alone, and is kept only on the row where it changes."""

import shutil
from pathlib import Path

import libreoffice
import numpy as np
import pandas as pd
import pytest
from books import history, new_book, saved
from portfolios import portfolio

from xl_conformal import InputError, refresh

PLAIN = portfolio(14, 4, shows=2, open_editions=1)
BUDGETED = PLAIN.assign(target=1_000 * PLAIN.edition)
# The open edition is rows 52 to 55, and has a budget of 7,000.
REVISED = BUDGETED.assign(target=BUDGETED.target.mask(BUDGETED.index >= 54, 7_500))
EDITION = PLAIN[-1:][["series", "edition"]]


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    frames = {"plain": PLAIN, "budgeted": BUDGETED, "revised": REVISED}
    return {name: new_book(folder, frame, name=name) for name, frame in frames.items()}


@pytest.fixture
def copy(originals, tmp_path):
    return lambda name: Path(shutil.copy(originals[name], tmp_path))


def open_targets(path):
    return history(path).Target[52:].dropna().to_dict()


def assert_as(path, whole):
    pd.testing.assert_frame_equal(history(path), history(whole))
    assert saved(path, "headline") == saved(whole, "headline")


def test_a_whole_build_keeps_each_budget_once(originals):
    assert history(originals["budgeted"]).Target.count() == 14
    assert open_targets(originals["revised"]) == {52: 7_000, 54: 7_500}
    assert "budget of 7,500" in saved(originals["revised"], "headline")


@pytest.mark.parametrize("cut", [30, 53, 54, 55])
@pytest.mark.parametrize("again", [False, True], ids=["new rows only", "the whole history again"])
def test_an_append_equals_a_whole_build(again, cut, originals, tmp_path):
    path, rows = new_book(tmp_path, REVISED[:cut]), REVISED if again else REVISED[cut:]
    notes = refresh(path, rows.rename(columns={"target": "Budget"})).notes
    assert_as(path, originals["revised"])
    assert ('"Show 1 7" has a new target, 7500.' in notes) == (cut in (53, 54))
    assert not refresh(path, rows).changed and not refresh(path, REVISED).changed


@pytest.mark.parametrize("name", ["budgeted", "revised"])
def test_a_budget_column_fills_a_workbook_that_had_none(name, copy, originals):
    path = copy("plain")
    refresh(path, {"budgeted": BUDGETED, "revised": REVISED}[name])
    assert_as(path, originals[name])
    assert libreoffice.disagreements(path) == []


def test_a_file_of_only_series_edition_and_target(copy, cli):
    path = copy("plain")
    EDITION.assign(Budget=7_000).to_csv("budgets.csv", index=False)
    assert "refreshed" in cli("refresh", path, "--append", "budgets.csv").out
    assert open_targets(path) == {52: 7_000} and "budget of 7,000" in saved(path, "headline")
    assert "current" in cli("refresh", path, "--append", "budgets.csv").out
    with pytest.raises(InputError, match='no edition "Show 1 70"'):
        refresh(path, EDITION.assign(edition=70, target=5))


def test_a_budget_with_no_date_replaces_the_latest_only_when_asked(copy):
    path = copy("revised")
    with pytest.raises(InputError, match=r"gives target 8000, but row 56 .* has 7500.*--replace"):
        refresh(path, EDITION.assign(target=8_000))
    done = refresh(path, EDITION.assign(target=8_000), replace=True)
    assert done.replaced == ['"Show 1 7": target was 7500, now 8000']
    assert open_targets(path) == {52: 7_000, 54: 8_000}
    assert "budget of 8,000" in saved(path, "headline")


@pytest.mark.parametrize(
    ("targets", "kept"),
    [([8_000] * 4, {52: 8_000}), ([6_000, 7_000, 7_000, 7_000], {52: 6_000, 53: 7_000})],
)
def test_a_budget_in_a_cell_is_restated_only_when_asked(targets, kept, copy):
    path, rows = copy("budgeted"), PLAIN[52:].assign(target=targets)
    with pytest.raises(InputError, match=r"Conflict.*gives target"):
        refresh(path, rows)
    assert len(refresh(path, rows, replace=True).replaced) == 1
    assert open_targets(path) == kept and not refresh(path, rows).changed


def test_a_revision_on_rows_that_are_there_is_told(copy, originals):
    path = copy("budgeted")
    assert refresh(path, REVISED).notes == ['"Show 1 7" has a new target, 7500.']
    assert_as(path, originals["revised"])


def test_a_late_row_does_not_change_the_budget_that_later_rows_give(tmp_path):
    path = new_book(tmp_path, BUDGETED.drop(index=53))
    refresh(path, BUDGETED.assign(target=BUDGETED.target.mask(BUDGETED.index == 53, 6_000)))
    assert open_targets(path) == {52: 7_000, 53: 6_000, 54: 7_000}


def test_replace_does_not_choose_between_a_new_rows_budget_and_one_with_no_date(tmp_path):
    path = new_book(tmp_path, PLAIN[:-1])
    rows = pd.concat([BUDGETED[-1:], EDITION.assign(target=8_000)]).set_axis([2, 3])
    with pytest.raises(InputError, match="Make them agree"):
        refresh(path, rows, replace=True)


def test_a_late_first_row_takes_the_budget_with_it(originals, tmp_path):
    path = new_book(tmp_path, BUDGETED.drop(index=52))
    refresh(path, BUDGETED.loc[[52]])
    assert open_targets(path)[52] == 7_000
    assert saved(path, "headline") == saved(originals["budgeted"], "headline")


def test_a_budget_dated_between_rows_or_after_them(copy):
    path, day = copy("budgeted"), PLAIN.as_of.iloc[-1] + pd.Timedelta(days=1)
    rows = EDITION.assign(as_of=day, target=8_000)
    with pytest.raises(InputError, match="--replace"):
        refresh(path, rows)
    refresh(path, rows, replace=True)
    assert "budget of 8,000" in saved(path, "headline") and not refresh(path, rows).changed


def test_a_list_of_editions_gives_and_revises_budgets(copy):
    path = copy("plain")
    listed = EDITION.assign(outcome_date=PLAIN.outcome_date.iloc[-1], target=7_000)
    refresh(path, PLAIN[-1:], editions=listed)
    assert "budget of 7,000" in saved(path, "headline")
    refresh(path, PLAIN, editions=listed.assign(target=8_000), replace=True)
    assert "budget of 8,000" in saved(path, "headline")


MONTHS = pd.period_range("2024-01", periods=24, freq="M")
SALES = pd.DataFrame({"Sales": 100.0 + np.arange(24) % 7, "Budget": 200 + np.arange(24)})


@pytest.mark.parametrize(
    "months", [MONTHS.astype(str), MONTHS.to_timestamp()], ids=["named", "dated"]
)
@pytest.mark.parametrize("products", [["Bolts"], ["Bolts", "Nuts"]])
def test_the_periods_that_a_plain_series_moves_on_to_get_their_budgets(products, months, tmp_path):
    def until(count):
        known = SALES.assign(Month=months, Sales=SALES.Sales[:count])
        return pd.concat([known.assign(Product=name) for name in products], ignore_index=True)

    path = new_book(tmp_path, until(18), "--horizon", 2)
    refresh(path, until(20))
    # September and October 2025.
    assert f"budget of {(220 + 221) * len(products)} " in saved(path, "headline")
    whole = new_book(tmp_path, until(20), "--horizon", 2, name="whole")
    ours, theirs = (history(p).set_index(["Series", "Edition", "As of"]) for p in (path, whole))
    pd.testing.assert_frame_equal(*(rows.sort_index().iloc[:, :14] for rows in (ours, theirs)))
    assert not refresh(path, until(20)).changed
    with pytest.raises(InputError, match="--replace"):
        refresh(path, until(20).replace({"Budget": {221: 300}}))


@pytest.mark.parametrize("named", [{}, {"Product": "Bolts"}])
@pytest.mark.parametrize("heading", ["edition", "Month"])
def test_a_budget_alone_is_never_taken_for_a_plain_series_value(heading, named, tmp_path):
    sales = SALES[["Sales"]].assign(Month=MONTHS.astype(str), **named)
    path = new_book(tmp_path, sales, "--horizon", 1)
    done = refresh(path, pd.DataFrame({heading: ["2026-01"], "Budget": [104], **named}))
    assert (done.rows_added, done.actuals_filled) == (0, 0)
    assert "budget of 104" in saved(path, "headline")


def test_unless_that_is_the_column_that_the_workbook_forecasts(tmp_path):
    plans = SALES[["Budget"]].assign(Month=MONTHS.astype(str))
    path = new_book(tmp_path, plans[:-1], "--horizon", 1)
    assert refresh(path, plans[-1:]).actuals_filled == 1
