"""Files as people save them give the clean file's result, or a message that names the cause."""

import datetime as dt
import io
import random
import struct
import subprocess
import sys
from pathlib import Path

import libreoffice
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from books import history, parts, repack

from xl_conformal import InputError, pacing_bands, read_history, refresh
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
    "a units row": text().replace("\n", "\n,,date,date,(visitors),(visitors)\n", 1),
    "totals and notes": text() + "Total,,,,14534.75,12300\n\nSource: the box office, in May\n",
    "a subtotal": text().replace("\nCafé Expo,2025", "\nExpo total,,,,1,2\nCafé Expo,2025"),
    "a long note": text() + "Counts are of visitors, not of tickets" + ", or" * 6 + "\n",
    "merged names": text().replace("Café Expo", "").replace("\n", "\nCafé Expo", 1),
    "an index": "".join(f"{i or ''},{line}\n" for i, line in enumerate(text().splitlines())),
    "an accent as its own character": text().replace("é", "e\u0301", 1),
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
    # Between the pickup of 50 and twice last year's final.
    assert 20 + 50 < pacing_bands(frame).forecast[2] < 2 * 60


def test_a_wide_sheet_of_years_closes_on_its_last_count(read):
    frame = read(workbook([["Days out", 2023, 2024, 2025], [30, 10, 12, 20], [0, 40, 52, None]]))
    assert frame.actual.dropna().tolist() == [40, 40, 52, 52]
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
    near = {name: data.replace(b"XFD1048576", b"S1048576") for name, data in contents.items()}
    with pytest.raises(InputError, match="stray cells"):
        read_history(repack(path, near))
    with pytest.raises(InputError, match="rows; the limit is 2,000,000"):
        read(text() + ",\n" * 2_001_000)
    monkeypatch.setattr(limits, "FILE_BYTES", 100_000)
    with pytest.raises(InputError, match="bytes unpacked"):
        read_history(repack(path, {"xl/workbook.xml": bytes(200_000)}))


@pytest.mark.parametrize("ending", ["xls", "ods"])
def test_other_kinds_of_workbook(ending, tmp_path):
    (tmp_path / "book.xlsx").write_bytes(workbook([HEADER, *ROWS], offset=1))
    libreoffice.convert(tmp_path / "book.xlsx", tmp_path, ending)
    assert_clean(read_history(tmp_path / f"book.{ending}"))


def test_a_binary_workbook(tmp_path):
    """LibreOffice cannot write xlsb, so its records are spelled out, as in [MS-XLSB]."""

    def record(kind, data=b""):
        return (
            bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7])
            + bytes([len(data)])
            + data
        )

    def wide(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    sheet = record(0x81) + record(0x94, struct.pack("<4I", 0, 3, 0, 5)) + record(0x91)
    for r, row in enumerate([HEADER, *ROWS]):
        sheet += record(0, struct.pack("<I", r) + bytes(21))
        for c, value in enumerate(row):
            place = struct.pack("<II", c, 0)
            if isinstance(value, float):
                sheet += record(5, place + struct.pack("<d", value))
            elif value:
                sheet += record(6, place + wide(str(value)))
    listed = record(0x9C, struct.pack("<II", 0, 1) + wide("rId1") + wide("Data"))
    link = '<Relationships><Relationship Id="rId1" Type="{}" Target="{}"/></Relationships>'
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/"
    contents = {
        "_rels/.rels": link.format(kinds + "officeDocument", "xl/workbook.bin"),
        "xl/workbook.bin": record(0x83)
        + listed
        + record(0x90)
        + record(0x9D, bytes(26))
        + record(0x84),
        "xl/_rels/workbook.bin.rels": link.format(kinds + "worksheet", "worksheets/sheet1.bin"),
        "xl/worksheets/sheet1.bin": sheet + record(0x92) + record(0x82),
    }
    assert_clean(read_history(repack(tmp_path / "book.xlsb", contents)))


def test_a_wide_sheet_may_have_units_and_remarks(read):
    frame = read("Days out,2024,2025,Remarks\n,people,people,\n7,5,6,late mailing\n")
    assert frame.to_date.tolist() == [5, 6] and '"Remarks"' in frame.attrs["notes"][0]


def test_other_kinds_of_frame():
    data = dict(zip(HEADER, map(list, zip(*ROWS, strict=True)), strict=True))
    arrow = pa.table(data)
    for frame in (arrow, arrow.to_pandas(types_mapper=pd.ArrowDtype), pl.DataFrame(data)):
        assert_clean(read_history(frame))
        assert pacing_bands(frame).n.tolist() == [0, 1, 2]


def test_valid_utf8_is_always_read_as_utf8(read):
    chance = random.Random(8)
    letters = [chr(c) for c in (*range(0xA1, 0x180), 0x2122, 0x20AC, 0x416, 0x5C55, 0x1F600)]
    names = ["Expo™", "Ã©", *("".join(chance.choices(letters, k=2)) for _ in range(25))]
    for name in names:
        assert read(text().replace("Café Expo", name, 1)).series[0] == name
    late = text().replace("é", "e") + "\n" * 300_000 + text().splitlines()[1].replace("é", "™")
    assert read(late).series.iloc[-1] == "Caf™ Expo"


@pytest.mark.parametrize("title", ["€", "™ ©", "📅 Pacing", "charset=cp1252"])
def test_a_title_does_not_sway_the_encoding(read, title):
    assert_clean(read(f"{title}\n{text()}"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (text().encode("utf-16-le"), "no byte-order mark"),
        (text().replace("é", "e").encode("utf-16-be"), "no byte-order mark"),
        (b"\xef\xbb\xbf" + text().encode("cp1252"), "marked as UTF-8, and part of it is not"),
        (b"as_of,forecast\n2024-01-01,1\x002\n", "Line 2 has a NUL"),
    ],
)
def test_text_that_could_be_misread_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_last_years_figure_is_not_the_actual(read):
    assert_clean(read(text([*HEADER[:5], "Final", "Actual (prior year)"])))
    with pytest.raises(InputError, match="No column for actual"):
        read(text([*HEADER[:5], "Actual (prior year)"]))


def test_dates_that_excel_converted_by_half_are_refused(read):
    rows = [["as_of", *HEADER[3:]], [dt.date(2024, 4, 9), "2024-12-01", 1, 2]]
    with pytest.raises(InputError, match=r"row 3.*swapped their day and month"):
        read(workbook([*rows, ["18/09/2024", "2024-12-01", 1, 2]]))


def test_false_in_another_language_marks_nothing():
    marks = ["FALSCH", "FAUX", "WAHR"]
    rows = [[*HEADER, "exclude"], *([*row, m] for row, m in zip(ROWS, marks, strict=True))]
    assert read_history(rows).exclude.tolist() == ["", "", "WAHR"]


def test_a_target_is_kept_and_what_is_not_used_is_named():
    frame = read_history([[*HEADER, "Budget", "Owner"], *([*row, 1500, "Al"] for row in ROWS)])
    assert frame.target.tolist() == [1500] * 3
    assert frame.attrs["notes"][0].endswith('target from "Budget". Not used: "Owner".')
    assert_clean(read_history([[*HEADER, "Plan"], *([*row, "Gold"] for row in ROWS)]))
    wide = read_history([["Days out", 2024, 2025], [7, 5, 6], ["Goal", None, 9]])
    assert wide.target.fillna(0).tolist() == [0, 9]


def test_a_series_called_total_is_not_a_totals_row(read):
    assert read(text().replace("Café Expo", "Total")).series.tolist() == ["Total"] * 3


def test_a_running_count_under_any_heading_joins_the_editions_of_its_dates(cli, tmp_path):
    header = ["code", "event_date", "days_to_event", "yes_cumsum", "today_cumsum"]
    rows = [["X24", "2024-03-01", days, 50 - days, None] for days in (9, 8, 7)]
    rows[-1][-1] = 1
    pd.DataFrame(rows[:2], columns=header).to_csv(tmp_path / "old.csv", index=False)
    cli("new", "book.xlsx", "--from", "old.csv", "--column", "edition=code")
    refresh(tmp_path / "book.xlsx", [header, *rows])
    kept = history(tmp_path / "book.xlsx")
    assert kept[["Edition", "To date"]].values.tolist() == [["X24", n] for n in (41, 42, 43)]


def test_the_split_template_takes_any_name_and_no_totals_row(cli, tmp_path):
    (tmp_path / "in.csv").write_text("edition,forecast,actual\na\x01,10,11\nb,20,21\nTotal,30,32\n")
    run = cli("new", "book.xlsx", "--template", "split", "--from", "in.csv")
    assert "2 closed editions" in run.out and "row 4 (totals)" in run.err


def test_a_full_disk_is_a_refusal(tmp_path):
    (tmp_path / "in.csv").write_text(text(), "utf-8")
    program = (
        "import sys, xl_conformal.cli as cli\n"
        "def full(text): raise OSError(28, 'No space left on device')\n"
        "sys.stdout.write = full\n"
        "sys.exit(cli.main(['bands', 'in.csv']))"
    )
    run = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert run.returncode == 2 and b"cannot be written (No space left" in run.stderr


@pytest.mark.parametrize(
    "path", sorted((Path(__file__).parent / "inputs").iterdir()), ids=lambda p: p.name
)
def test_a_damaged_table_is_read_or_refused_but_never_crashes(path):
    chance = random.Random(path.name)
    lines = [line.split(",")[:9] for line in path.read_text().splitlines()]
    junk = ["", "Total", "Actual", "x", "7", "-1", "2024", "2024-01", "2024-01-31", "#N/A", "FY24"]
    refusals = []
    for _ in range(25):
        rows = [list(row) for row in lines[: chance.choice([1, 2, 8])] + lines[-3:]]
        for row in chance.choices(rows, k=chance.randrange(4)):
            row[chance.randrange(len(row))] = chance.choice(junk)
        try:
            pacing_bands(rows, method="split")
        except InputError as error:
            refusals.append(str(error))
    assert refusals and all(len(refusal) > 30 for refusal in refusals)


def test_a_column_of_plain_numbers_settles_the_decimal_mark_for_the_others(tmp_path):
    path = tmp_path / "history.csv"
    path.write_text(
        "edition;as_of;outcome_date;forecast;actual\n"
        "a;2024-01-01;2024-02-01;1.250;\nb;2025-01-01;2025-02-01;2.500;7\n"
        "c;2026-01-01;2026-02-01;3.750;8.5\n"
    )
    found = read_history(path)
    assert found.forecast.tolist() == [1.25, 2.5, 3.75]
    assert found.actual.tolist() == pytest.approx([float("nan"), 7, 8.5], nan_ok=True)
    path.write_text(path.read_text().replace("1.250", "1,5"))
    with pytest.raises(InputError, match=r'(?i)row 4.*"8\.5" does not have a decimal comma'):
        read_history(path)


@pytest.mark.parametrize("day", ["2024-01-05", 45296.0, 20240105.0, "20240105", " 2024-1-5"])
def test_a_date_in_a_range_may_be_text_a_serial_or_eight_digits(day):
    header = ["edition", "as_of", "outcome_date", "forecast", "actual"]
    history = read_history([header, ["A", day, "2024-02-01", 10.0, 11.0]])
    assert history.as_of.tolist() == [pd.Timestamp("2024-01-05")]
