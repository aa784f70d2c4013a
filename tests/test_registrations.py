"""Lists of registrations, and the list of editions. Expected counts come from plain loops."""

import datetime as dt
import random
from pathlib import Path

import pandas as pd
import pytest
from books import HISTORY, edited, history

from xl_conformal import InputError, pacing_bands, read_history, refresh

INPUTS = Path(__file__).parent / "inputs"
DAY = dt.timedelta(1)
EVENTS = {
    "Expo 2023": dt.date(2023, 3, 1),
    "Expo 2024": dt.date(2024, 3, 1),
    "Expo 2025": dt.date(2025, 3, 1),
    "Fair 2024": dt.date(2024, 3, 12),
    "Fair 2025": dt.date(2025, 3, 20),
}
EDITIONS = [["edition", "outcome_date"], *map(list, EVENTS.items())]


def people(seed):
    """Each one's event, the day of registering, and the day of cancelling if they did."""
    chance = random.Random(seed)
    for name, date in EVENTS.items():
        for _ in range(60):
            day = date - chance.randrange(35) * DAY
            cancels = chance.random() < 0.15
            yield name, day, min(day + chance.randrange(20) * DAY, date) if cancels else None


def export(seed, today):
    rows = [
        (name, f"{day} 14:05:00", "Cancelled" if left and left <= today else "Attending")
        for name, day, left in people(seed)
        if day <= today
    ]
    return pd.DataFrame(rows, columns=["Event", "Order Date", "Attendee Status"])


@pytest.mark.parametrize("dated", [False, True], ids=["a status", "a date of cancelling"])
@pytest.mark.parametrize("seed", range(3))
def test_every_day_has_its_count(seed, dated):
    today = dt.date(2025, 2, 25)
    known = [(n, d, c if c and c <= today else None) for n, d, c in people(seed) if d <= today]
    listing = [["Event", "Registered on", "Cancelled on"], *known] if dated else export(seed, today)
    last = max(max(day, left if dated and left else day) for _, day, left in known)
    expected = []
    for name, date in EVENTS.items():
        own = [(day, left) for event, day, left in known if event == name]
        final = sum(not left for _, left in own) if date < last else -1
        for day in pd.date_range(min(day for day, _ in own), min(date, last)).date:
            count = sum(d <= day and (not left or (dated and left > day)) for d, left in own)
            expected.append([name[:4], name, day, count, final])
    frame = read_history(listing, editions=EDITIONS)
    frame = frame.assign(as_of=frame.as_of.dt.date, actual=frame.actual.fillna(-1))
    assert frame[["series", "edition", "as_of", "to_date", "actual"]].values.tolist() == expected


def test_the_example(cli, tmp_path):
    listing, editions = INPUTS / "registrations.csv", INPUTS / "registrations_editions.csv"
    refusal = cli("bands", listing).err
    assert "--editions editions.csv" in refusal and "\nSolar Day 2026,Solar Day,YYYY" in refusal
    last = read_history(listing, editions=editions).groupby("edition").last()
    attending = pd.read_csv(listing).query("Status == 'Attending'").Event.value_counts()
    assert last.to_date.to_dict() == attending.to_dict()
    assert last.target.dropna().tolist() == [130, 100, 170]
    assert set(last.as_of[last.actual.isna()].astype(str)) == {"2026-02-19"}
    run = cli("new", "book.xlsx", "--from", listing, "--editions", editions)
    assert "Left out 55 of 1,099 (Cancelled)" in run.err
    assert sorted(history(tmp_path / "book.xlsx").Target.dropna()) == [100, 130, 170]


def test_an_edition_closes_only_once_its_date_has_passed():
    rows = [["Event", "Registered"], ["Expo 2025", "2025-02-20"], ["Expo 2025", "2025-03-01"]]
    assert read_history(rows, editions=EDITIONS).actual.isna().all()
    later = read_history([*rows, ["Fair 2025", "2025-03-02"]], editions=EDITIONS)
    assert later.groupby("edition").actual.max().fillna(0).tolist() == [2, 0]


@pytest.mark.parametrize(
    ("text", "editions", "counts"),
    [
        (
            "Order #,Order Date,Event Name,Event Date,Ticket Quantity,Attendee Status;"
            "1,2/27/2025 9:15 PM,Expo,3/1/2025,2,Attending;2,2/28/2025 8:00 AM,Expo,3/1/2025,4,"
            "Refunded;3,2/28/2025 9:00 AM,Expo,3/1/2025,3,Checked In",
            None,
            [2, 5],
        ),
        (
            "Name,RSVP,RSVPed on;A,Yes,27 Feb 2025 at 23:30;B,No,;C,Waiting List,28 Feb 2025",
            [["Event", "Date"], ["Expo 2025", "2025-03-01"]],
            [1, 1],
        ),
        (
            "Event,created,cancelled;Expo 2025,2025-02-27T23:30:00-08:00,FALSE;"
            "Expo 2025,2025-02-28T01:00:00Z,TRUE;Total,,;;Exported by Al,,",
            EDITIONS,
            [1, 1],
        ),
    ],
    ids=["orders", "one event's RSVPs", "timestamps"],
)
def test_exports_of_other_shapes(text, editions, counts):
    frame = read_history([line.split(",") for line in text.split(";")], editions=editions)
    assert frame.to_date.tolist() == counts and set(frame.series) == {"Expo"}
    assert frame.as_of.astype(str).tolist() == ["2025-02-27", "2025-02-28"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["Event", "Date", "Tickets"], ["Expo 2025", "2025-02-01", 5]], "to_date=Tickets"),
        ([["Event", "Order date"], ["Expo 2025", "2015-02-01"]], "row 2.*before its event"),
        ([["Event", "Order date"], ["Expo 2024", "2025-02-01"]], "row 2.*after its event"),
        ([["Event", "Order date"], ["Gala", "2025-02-01"]], "names none of its editions"),
        ([["Name", "Order date"], ["Al", "2025-02-01"]], "for which event"),
    ],
)
def test_refusals(rows, message):
    with pytest.raises(InputError, match=message):
        read_history(rows, editions=EDITIONS)


def test_editions_serve_any_layout():
    editions = [
        ["Edition", "Show", "Event date", "Budget"],
        ["Spring", "Expo", "2024-03-01", None],
        ["Autumn", "Expo", "2024-09-01", 90],
    ]
    wide = [["Days out", "Spring", "Autumn"], [7, 50, 60], ["Final", 80, None]]
    long = [["Event", "Date", "So far", "Final"], ["Spring", "2024-02-23", 50, 80]]
    for rows in (wide, [*long, ["Autumn", "2024-08-25", 60, None]]):
        # A tenth of the pickup of 30, and nine tenths of the pace: 0.375 * 64 / 0.675.
        assert pacing_bands(rows, editions=editions).forecast.iloc[1] == 60 + 3 + 32
        frame = read_history(rows, editions=editions)
        assert frame[["series", "target"]].iloc[1].tolist() == ["Expo", 90]
    months = [["Month", "Forecast", "Actual"], ["2024-01", 4, 5], ["2024-02", 4, 5]]
    reported_late = [["edition", "outcome_date"], ["Jan-24", "2024-02-10"]]
    assert pacing_bands(months, editions=reported_late).n.tolist() == [0, 0]


@pytest.fixture
def week(cli, tmp_path):
    pd.DataFrame(EDITIONS).to_csv(tmp_path / "editions.csv", header=False, index=False)

    def run(rows, *command):
        rows.to_csv(tmp_path / "export.csv", index=False)
        source = "--from" if command[0] == "new" else "--append"
        return cli(*command, source, "export.csv", "--editions", "editions.csv")

    return run


def test_week_after_week_a_workbook_is_as_if_made_from_the_last_export(week, tmp_path):
    """Cancellations lower past counts, Fair 2025 opens, and Expo 2025 closes."""
    days = [dt.date(2025, 2, 8) + 7 * n * DAY for n in range(5)]
    assert week(export(1, days[0]), "new", "kept.xlsx", "--alpha", 0.5).status == 0
    runs = [week(export(1, day), "refresh", "kept.xlsx") for day in days[1:]]
    assert [run.status for run in runs] == [0] * 4 and "counted again" in runs[-1].out
    week(export(1, days[-1]), "new", "fresh.xlsx", "--alpha", 0.5)
    kept, fresh = (
        history(tmp_path / f"{name}.xlsx").set_index(["Edition", "As of"]).sort_index()
        for name in ("kept", "fresh")
    )
    compared = ["Forecast", "Actual", "To date", "Lower", "Upper"]
    pd.testing.assert_frame_equal(kept[compared], fresh[compared])
    assert kept.Actual["Expo 2025"].notna().all() and kept.Upper["Fair 2025"].iloc[-1] > 0
    assert "current" in week(export(1, days[-1]), "refresh", "kept.xlsx").out


def test_a_part_or_an_older_export_is_not_taken_for_cancellations(week, tmp_path):
    today = dt.date(2025, 2, 25)
    whole, path = export(2, today), tmp_path / "book.xlsx"
    week(whole, "new", "book.xlsx")
    for rows in (whole[whole["Order Date"] > "2025-02-22"], export(2, today - 4 * DAY)):
        run = week(rows, "refresh", "book.xlsx")
        assert run.status == 2 and "older export, or only a part" in run.out

    def type_attendance(book):
        for row in book[HISTORY].iter_rows():
            if row[1].value == "Expo 2023":
                row[5].value = 41

    edited(path, type_attendance)
    assert "registrations" in refresh(path, whole, editions=EDITIONS).reading[0]
    assert set(history(path).query("Edition == 'Expo 2023'").Actual) == {41}


@pytest.mark.parametrize(
    ("status", "counts"),
    [
        *((status, False) for status in ("not_attending", "NOT_GOING", "no-response", "wait_list")),
        *(
            (s, True)
            for s in ("Not cancelled", "No refund", "partially_refunded", "Non-refundable")
        ),
    ],
)
def test_a_status_is_read_whole(status, counts):
    rows = [["Expo 2025", "2025-02-27", "Attending"], ["Expo 2025", "2025-02-27", status]]
    frame = read_history([["Event", "Order date", "Status"], *rows], editions=EDITIONS)
    assert frame.to_date.tolist() == [1 + counts]


def test_events_of_one_name_are_not_counted_as_one():
    header = ["Order Date", "Event Name", "Event ID"]
    rows = [header, ["2024-03-01", "Gala", "11"], ["2025-03-01", "Gala", "12"]]
    as_one = [["edition", "outcome_date"], ["Gala", "2025-03-01"]]
    with pytest.raises(InputError, match='--column "edition=Event ID"'):
        read_history(rows, editions=as_one)
    assert read_history(rows, {"edition": ""}, editions=as_one).to_date.max() == 2
    by_id = [as_one[0], ["11", "2024-03-01"], ["12", "2025-03-01"]]
    assert read_history(rows, {"edition": "Event ID"}, editions=by_id).to_date.tolist() == [1, 1]
    dated = [[*header, "Event start date"], *([*row, row[0]] for row in rows[1:])]
    assert read_history(dated).edition.tolist() == ["2024-03-01", "2025-03-01"]
