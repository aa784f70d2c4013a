"""However a file names or dates an edition, it is the same edition in the workbook."""

import pandas as pd
import pytest
from books import history, new_book

from xl_conformal import InputError, refresh

DAY = pd.Timedelta(days=1)
EVENT = pd.Timestamp("2026-06-01")


def expo(days_out=(28, 21, 1)):
    """Counts for four years. The last is open, and has none yet for the eve."""
    rows = [
        ("Expo", year, pd.Timestamp(year, 6, 1), days, 30 * (year - 2000) - 10 * days)
        for year in range(2023, 2027)
        for days in days_out
    ]
    frame = pd.DataFrame(rows[:-1], columns="series edition outcome_date days to_date".split())
    return frame.assign(as_of=frame.outcome_date - frame.pop("days") * DAY)


COUNTS = expo()
WHOLE = COUNTS.assign(forecast=900, actual=(COUNTS.edition - 1_100).where(COUNTS.edition < 2026))
NEXT = WHOLE[-1:].assign(as_of=EVENT - 14 * DAY, to_date=640)


def wide(folder, *lines):
    (folder / "wide.csv").write_text("\n".join(lines))
    return folder / "wide.csv"


def test_a_file_without_editions_or_with_longer_names_adds_none(tmp_path):
    path = new_book(tmp_path, WHOLE)
    assert not refresh(path, WHOLE.drop(columns="edition")).changed
    assert refresh(path, NEXT.assign(edition="Expo 2026")).rows_added == 1
    assert history(path).Edition.nunique() == 4
    assert refresh(path, NEXT.assign(edition="Gala")).new_editions == ['"Expo Gala"']


@pytest.mark.parametrize("told_by", ["the date alone", "the whole history"])
def test_an_edition_that_goes_by_its_date_can_be_postponed(told_by, tmp_path):
    nameless, date = WHOLE.drop(columns="edition"), EVENT + 7 * DAY
    path = new_book(tmp_path, nameless)
    row = NEXT.drop(columns="edition").assign(outcome_date=date)
    with pytest.raises(InputError, match="first append just the series and the new"):
        refresh(path, row)
    moved = nameless.replace({"outcome_date": {EVENT: date}})
    refresh(path, row[["series", "outcome_date"]] if told_by == "the date alone" else moved)
    refresh(path, row)
    after = history(path)
    assert after.Edition.nunique() == 4 and after["Days out"][-3:-1].tolist() == [28, 21]
    refresh(path, row.assign(outcome_date=date + 365 * DAY))
    assert history(path).Edition.nunique() == 5


@pytest.mark.parametrize("days", [7, 10])
def test_a_new_date_on_a_wide_sheet_invents_no_rows(days, tmp_path):
    path = new_book(tmp_path, COUNTS)
    date = EVENT + days * DAY
    sheet = wide(tmp_path, "Days out,Expo 2026", f"Event date,{date.date()}", "28,500", "21,570")
    before = history(path)
    assert refresh(path, sheet).rows_added == 0 and not refresh(path, sheet).changed
    after = history(path)
    assert after["As of"].equals(before["As of"]) and after["Outcome date"].iloc[-1] == date


def test_a_wide_sheet_with_no_dates_or_show_takes_the_workbooks(cli, tmp_path):
    path = new_book(tmp_path, COUNTS)
    other = new_book(tmp_path, COUNTS.drop(columns="series"), name="other")
    sheet = wide(tmp_path, "Days out,2026", "28,500", "21,570", "14,640")
    assert cli("refresh", ".", "--append", sheet).status == 2 and len(history(other)) == 11
    assert refresh(path, sheet).rows_added == 1
    last = history(path).iloc[-1]
    assert (last.Series, last["As of"], last["Outcome date"]) == ("Expo", EVENT - 14 * DAY, EVENT)
    with pytest.raises(InputError, match="needs its date"):
        refresh(path, wide(tmp_path, "Days out,2027", "28,500"))


def test_an_unmoved_event_date_leaves_a_later_outcome_date(tmp_path):
    days = (WHOLE.outcome_date - WHOLE.as_of).dt.days
    path = new_book(
        tmp_path, WHOLE.assign(days_out=days, outcome_date=WHOLE.outcome_date + 3 * DAY)
    )
    assert not refresh(path, WHOLE.rename(columns={"outcome_date": "event_date"})).changed


@pytest.mark.parametrize("replace", [False, True])
def test_counts_never_stand_in_for_real_actuals(replace, tmp_path):
    path = new_book(tmp_path, WHOLE)
    before = history(path).Actual.dropna().tolist()
    eve = COUNTS[-1:].assign(as_of=EVENT - DAY, to_date=770)
    next_year = eve.assign(edition=2027, as_of=EVENT + 300 * DAY, outcome_date=EVENT + 365 * DAY)
    done = refresh(path, pd.concat([COUNTS, eve, next_year]), replace=replace)
    assert done.rows_added == 2 and history(path).Actual.dropna().tolist() == before


def test_a_counted_final_follows_its_last_count(tmp_path):
    counts = COUNTS.rename(columns={"outcome_date": "event_date"})
    path = new_book(tmp_path, counts)
    for day, count in enumerate([800, 810, 815]):
        done = refresh(path, counts[-1:].assign(as_of=EVENT + day * DAY, to_date=count))
        assert set(history(path).query("Edition == 2026").Actual) == {count}
        assert ('last count: "Expo 2026".' in " ".join(done.notes)) == (day == 0)
    refresh(path, counts[8:9].assign(to_date=999), replace=True)
    assert set(history(path).query("Edition == 2025").Actual) == {999}


@pytest.mark.parametrize("extra", [{"Analyst": "Jo"}, {"Client no": 1042}])
def test_a_column_that_could_name_a_series_is_asked_about(extra, tmp_path):
    path, row = new_book(tmp_path, WHOLE), NEXT.drop(columns="series").assign(**extra)
    with pytest.raises(InputError, match='--column "series="'):
        refresh(path, row)
    assert refresh(path, row, columns={"series": ""}).rows_added == 1
