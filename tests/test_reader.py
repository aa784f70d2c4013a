"""Files as people save them give the clean file's result, or a message that names the cause."""

import datetime as dt
import io

import openpyxl
import pandas as pd
import pytest
from books import parts, repack

from xl_conformal import InputError, pacing_bands, read_history
from xl_conformal.checks import limits

HEADER = ["series", "edition", "as_of", "outcome_date", "forecast", "actual"]
ROWS = [
    ["Café Expo", "2023", dt.date(2023, 1, 5), dt.date(2023, 2, 4), 1234.5, 1300.0],
    ["Café Expo", "2024", dt.date(2024, 1, 15), dt.date(2024, 2, 14), 12400.25, 11000.0],
    ["Café Expo", "2025", dt.date(2025, 1, 5), dt.date(2025, 2, 4), 900.0, None],
]


def text(header=HEADER, separator=",", date="%Y-%m-%d", number="{}".format, rows=ROWS):
    def field(value):
        spelled = (
            value.strftime(date)
            if isinstance(value, dt.date)
            else number(value)
            if isinstance(value, float)
            else value or ""
        )
        return f'"{spelled}"' if separator in spelled else spelled

    return "".join(separator.join(map(field, row)) + "\n" for row in [header, *rows])


def european(value):
    return f"{value:,}".translate(str.maketrans(",.", ".,"))


@pytest.fixture
def read(tmp_path):
    def from_content(content, **options):
        path = tmp_path / "history.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_history(path, **options).reset_index(drop=True)

    return from_content


def assert_clean(frame):
    assert list(frame.columns) == HEADER
    dated = frame.assign(as_of=frame.as_of.dt.date, outcome_date=frame.outcome_date.dt.date)
    assert dated.astype(object).where(dated.notna(), None).to_numpy().tolist() == ROWS


VARIANTS = {
    "clean": text(),
    "tabs": text(separator="\t"),
    "semicolons and decimal commas": text(separator=";", number=european, date="%d.%m.%Y"),
    "thousands": text(number="{:,}".format),
    "spaces in numbers": text(number=lambda v: f"{v:,}".replace(",", "\u202f")),
    "currency": text(number="${:,.2f}".format),
    "percent": text(number=lambda v: f"{v * 100}%"),
    "scientific": text(number="{:.6E}".format),
    "BOM and CRLF": text().replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": text().replace("\n", "\r"),
    "UTF-16": text(separator="\t").encode("utf-16"),
    "Windows-1252": text().encode("cp1252"),
    **{
        date: text(date=date)
        for date in (
            "%d/%m/%Y",
            "%m/%d/%Y",
            "%m/%d/%y",
            "%d-%b-%y",
            "%B %d, %Y",
            "%a %d %b %Y",
            "%a %m/%d/%Y",
            "%Y-%m-%d (%a)",
            "%A, %B %dth, %Y",
            "%Y/%m/%d",
            "%Y%m%d",
            "%Y-%m-%dT00:00:00Z",
            "%m/%d/%Y 12:00 AM",
        )
    },
    "other headers": text(
        [" Show", "YEAR", "As Of", "Outcome-Date", "Forecast (visitors)", "Final"]
    ),
    "title and blank rows": "Pacing; by show\n\n" + text().replace("\n", "\n,,,,,\n\n"),
    "not at A1": "".join(f",,{line},\n" for line in ["", *text().splitlines()]),
    "a separator line": "sep=;\n" + text(separator=";"),
    "spaces after commas": text(separator=", "),
    "NA for blank": text().replace(",\n", ",NA\n"),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_text_variants(name, read):
    assert_clean(read(VARIANTS[name]))


def workbook(rows, offset=0):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = "Notes come first"
    sheet = book.create_sheet("Data")
    for r, row in enumerate(rows, 1 + offset):
        for c, value in enumerate(row, 1 + offset):
            sheet.cell(r, c, value)
    book.save(buffer)
    return buffer.getvalue()


def test_workbooks(read):
    assert_clean(read(workbook([HEADER, *ROWS], offset=3)))
    typed = [
        [
            row[0],
            int(row[1]),
            (row[2] - dt.date(1899, 12, 30)).days,
            str(row[3]),
            f"={row[4]}*1",
            row[5],
        ]
        for row in ROWS
    ]
    assert_clean(read(workbook([HEADER, *typed])))


@pytest.mark.parametrize(
    ("content", "message", "options"),
    [
        (
            text(date="%d/%m/%Y", rows=ROWS[::2]),
            'row 2, column "as_of": "05/01/2023" could have the day first or the month first',
            {"dates": "dmy"},
        ),
        (
            text(separator=";", number=lambda v: "1.234"),
            "could have a decimal point or a decimal comma",
            {"decimal": ","},
        ),
        (
            text([*HEADER[:4], "guess", "actual"]),
            "No column for forecast. The headers found are: series, edition, as_of, outcome_date, "
            "guess, actual",
            {"columns": {"forecast": "Guess"}},
        ),
        (
            text([*HEADER[:5], "Registrations"]),
            "final count or the count so far",
            {"columns": {"actual": "Registrations"}},
        ),
    ],
)
def test_what_is_ambiguous_is_refused_until_an_option_settles_it(content, message, options, read):
    with pytest.raises(InputError, match=message):
        read(content)
    assert read(content, **options).as_of[0] == pd.Timestamp("2023-01-05")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (text().replace("900.0", "#DIV/0!"), 'row 4, column "forecast": found the error #DIV/0!'),
        (
            workbook([HEADER, [*ROWS[0][:5], "#N/A"]]),
            'row 2, column "actual": found the error #N/A',
        ),
        (workbook([HEADER, [*ROWS[0][:5], "=MYSTERY(1)"]]), 'column "actual": found the error'),
        (text().replace("900.0", "about 900"), 'found the text "about 900"'),
        (text().replace("900.0", '"900,5"'), "does not have a decimal point"),
        (text().replace("12400.25", "12,400.25"), "row 3 has more fields"),
        (text().replace("2025-01-05", "2025-02-30"), "not a date"),
        (text().replace("2025-01-05", "5 January"), "not a date"),
        (text().replace("2025-01-05", "4-6 January 2025"), "not a date"),
        (text().replace("2025-01-05", '"January 4-6, 2025"'), "not a date"),
        ("Days out,2024,,2026\n7,1,2,3\n", "under a blank heading"),
        (text(date="%d/%m/%Y").replace("04/02/2025", "02/24/2025"), "does not have the day first"),
        (text([*HEADER[:5], "Forecast"]), "could each be forecast"),
        (text().replace("900.0", '"900'), "stray quote"),
        (text(rows=[]), "no rows"),
        ("", "nothing in it"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\x81\x8d\x90", "neither text nor a workbook"),
        (workbook([HEADER, *ROWS])[:900], "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "password"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_refusals(content, message, read):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_wide_sheet_with_dates_and_finals(read):
    frame = read(
        "Registrations\nEvent date,2024-03-01,2025-03-01\nWeeks out,Expo 2024,Expo "
        "2025\n4,10,20\n1,50,\nFinal,60,\n"
    )
    assert frame[["series", "edition", "days_out", "to_date"]].to_numpy().tolist() == [
        ["Expo", "Expo 2024", 28, 10],
        ["Expo", "Expo 2024", 7, 50],
        ["Expo", "Expo 2025", 28, 20],
    ]
    assert frame.as_of[2] == pd.Timestamp("2025-02-01")
    assert pacing_bands(frame).forecast[2] == 70


def test_a_wide_sheet_of_years_closes_on_its_last_count(read):
    frame = read(workbook([["Days out", 2023, 2024, 2025], [30, 10, 12, 20], [0, 40, 52, None]]))
    assert pacing_bands(frame).forecast.iloc[-1] == 20 + (30 + 40) / 2
    assert "31 December" in frame.attrs["notes"][1]
    with pytest.raises(InputError, match="Event date"):
        read("Days out,Expo 2024,Fair 2024\n7,1,2\n")


@pytest.mark.parametrize(
    ("headings", "shows"),
    [
        ("Boat '24,Car '24,Boat '25", ["Boat", "Car", "Boat"]),
        ("2022/23,2023/24,2024/25", ["All"] * 3),
        ("March 2023,April 2024,May 2025", ["All"] * 3),
        ("AF15,AF16,2017 Summit", ["AF", "AF", "Summit"]),
        ("Expo,,\nYear,2023,2024,2025", ["Expo"] * 3),
    ],
)
def test_the_shows_of_a_wide_sheet(headings, shows, read):
    frame = read(f"Days out,{headings}\nEvent date,2023-03-01,2024-03-01,2025-03-01\n7,1,2,3\n")
    assert frame.series.tolist() == shows


def test_a_wide_sheet_that_counts_up_to_the_event_and_past_it(read):
    frame = read("Days out,2024,2025\n-28,410,455\n0,990,\n1,1000,\n")
    assert frame.days_out.tolist() == [28, 0, -1, 28]
    assert frame.actual.fillna(0).tolist() == [1_000, 1_000, 1_000, 0]


def test_time_zones_are_compared_and_blank_words_mark_nothing(read):
    frame = read(
        "edition,as_of,outcome_date,forecast,actual,exclude\n"
        "a,2024-02-01,2024-03-01T18:00:00-08:00,100,150,NA\n"
        "b,2024-03-01T20:00:00+09:00,2024-03-09,100,,0.0\n"
        "c,2024-03-02T20:00:00+09:00,2024-03-09,100,,-\n"
    )
    assert pacing_bands(frame, 0.5).n.tolist() == [0, 0, 1]


def test_an_event_date_on_one_row_serves_all_and_bounds_them(read):
    frame = read(
        "edition,days_out,event_date,forecast,actual\n1,30,,100,\n1,7,2024-03-01,100,110\n"
    )
    assert frame.as_of[0] == pd.Timestamp("2024-01-31")
    with pytest.raises(InputError, match="after its outcome"):
        pacing_bands(read("date,event_date,forecast,actual\n2025-02-01,2024-03-01,1,2\n"))


def test_our_own_output_reads_back(cli, tmp_path):
    (tmp_path / "in.csv").write_text(text([*HEADER, "Forecast (low)"]))
    cli("bands", "in.csv", "-o", "out.xlsx")
    assert cli("bands", "out.xlsx").out == cli("bands", "in.csv").out != ""


def test_counts_that_stop_well_before_the_event_are_not_a_final_figure(read):
    frame = read(
        "event_date,date,registrations\n2023-03-01,2023-02-01,5\n2024-03-01,2024-02-29,9\n2025-03-01,2025-02-28,7\n"
    )
    assert frame.actual.fillna(-1).tolist() == [-1, 9, -1]


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_name_that_looks_like_a_formula_stays_text(ending, cli, tmp_path):
    (tmp_path / "in.csv").write_text(
        text().replace("Café Expo", "=1+1", 2).replace("Café Expo", "'=1+1")
    )
    assert cli("bands", "in.csv", "-o", f"out.{ending}").status == 0
    if ending == "csv":
        assert (tmp_path / "out.csv").read_text().count("\n'=1+1,") == 3
    else:
        assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"].data_type == "s"


def test_limits(read, tmp_path, monkeypatch):
    path = tmp_path / "far.xlsx"
    path.write_bytes(workbook([HEADER, *ROWS]))
    contents = parts(path)
    far_off = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>'
    contents["xl/worksheets/sheet2.xml"] = contents["xl/worksheets/sheet2.xml"].replace(
        b"</sheetData>", far_off
    )
    with pytest.raises(InputError, match="stray cells"):
        read_history(repack(path, contents))
    with pytest.raises(InputError, match="rows; the limit is 2,000,000"):
        read(text() + ",\n" * 2_001_000)
    monkeypatch.setattr(limits, "FILE_BYTES", 100_000)
    with pytest.raises(InputError, match="bytes unpacked"):
        read_history(repack(path, {"xl/workbook.xml": bytes(200_000)}))
