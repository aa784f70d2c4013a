"""A saved result is right, or it is empty and named."""

import datetime as dt
import random
import re

import generated_formulas
import libreoffice
import openpyxl
import pytest
import xlsxwriter
from books import HISTORY, edited, history, new_book, parts, repack, saved
from lxml import etree
from portfolios import portfolio

from xl_conformal import InputError, read_history, refresh

NINE = [0.018, 0.024, 0.031, 0.039, 0.046, 0.055, 0.072, 0.098, 0.141]
FRAME = portfolio(20, 3, open_editions=2)
LAST_ACTUAL = FRAME[-1:][["series", "edition"]].assign(actual=9_000)
# LibreOffice can work this out, and we cannot.
BEYOND_US = "GEOMEAN({})"


def own_book(folder, formulas, **options):
    """The nine errors in A, two forecasts in B, and formulas with their saved results."""
    path = folder / "own.xlsx"
    with xlsxwriter.Workbook(path, options) as book:
        sheet = book.add_worksheet("S")
        sheet.write_column("A1", NINE)
        sheet.write_column("B1", ["Forecast", 12_000, 12_400])
        for ref, (formula, value) in formulas.items():
            write = sheet.write_dynamic_array_formula if ":" in ref else sheet.write_formula
            write(ref, formula, value=value)
    return path


def values(path, *refs, sheet="S"):
    cells = openpyxl.load_workbook(path, data_only=True)[sheet]
    return [cells[ref].value for ref in refs]


@pytest.mark.parametrize(
    "forecast", ["IFERROR(INDEX(B:B,MATCH(9E+99,B:B)),B2)", "IFERROR(MYSTERY(B:B),B2)"]
)
def test_a_right_band_is_never_overwritten(forecast, tmp_path):
    band = ("CONFORMAL_BAND(D1,A1:A9)", 10_651.6)
    path = own_book(tmp_path, {"D1": (forecast, 12_400), "E1": band})
    assert not refresh(path).changed
    assert values(path, "D1", "E1") == [12_400, 10_651.6]


def test_a_result_that_we_cannot_check_feeds_nothing(tmp_path, cli):
    band = "CONFORMAL_BAND(D1,A1:A9)"
    formulas = {"D1": ("MYSTERY(B3)", 500), "E1": (band, ""), "E2": (band, 7), "E3": ("E2*2", 14)}
    path = own_book(tmp_path, formulas)
    assert cli("refresh", path, "--check").status == 1
    done = refresh(path)
    assert values(path, "D1", "E1", "E2", "E3") == [500, None, None, None]
    assert (done.cleared, done.unchecked) == (["S!E2", "S!E3"], ["S!D1", "S!E1"])
    again = cli("refresh", path, "--check")
    assert again.status == 0 and "current" not in again.out and "S!E1, S!E2, S!E3" in again.out


def test_ordinary_arithmetic_comes_back_after_openpyxl(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "S"
    for row, error in enumerate(NINE, 1):
        sheet.append([1_000, 1_000 * (1 - error), f'=IF(B{row}="","",ABS(B{row}-A{row})/A{row})'])
    sheet["E1"], sheet["E2"] = "=ROUND(AVERAGE(A:A)*12.4,0)", "=1-90%"
    sheet["E3"], sheet["E4"] = "=INDEX(CONFORMAL_BAND(E1,C:C,E2),1,2)", "=IF(1.1-1=0.1,1,0)"
    sheet["E5"], sheet["E6"] = '=COUNTIF(C:C,">=9%")', '=VALUE("1,234")'
    book.save(tmp_path / "own.xlsx")
    done = refresh(tmp_path / "own.xlsx")
    assert values(tmp_path / "own.xlsx", "E3", "E4") == [pytest.approx(14_148.4), 1]
    assert done.notes == ["Only Excel can work out S!E5, S!E6: left empty."]


def test_filled_down_calls_on_a_whole_column(tmp_path):
    formulas = {f"D{row}": (f"CONFORMAL_BAND({row},A:A)", 0) for row in range(1, 301)}
    path = own_book(tmp_path, formulas)
    refresh(path)
    assert values(path, *formulas) == pytest.approx([row * 0.859 for row in range(1, 301)])


def test_a_spill_grows_for_its_readers_and_never_over_a_users_cell(tmp_path):
    band = "CONFORMAL_BAND(B2:B3,A1:A9)"
    formulas = {"C1": ("E2", 0), "C2": ("SUM(ANCHORARRAY(D1))", 0), "D1:D1": (band, 1)}
    formulas |= {"G1:G1": (band, 1), "H2": ("5", 5), "C3": ("G2+1", 1)}
    path = own_book(tmp_path, formulas)
    assert refresh(path).cleared == ["S!C3", "S!G1"]
    assert values(path, "C1", "C2", "H2") == pytest.approx([14_148.4, 48_800, 5])
    assert not refresh(path).changed


@pytest.mark.parametrize("since", ["DATE(2021,1,1)", '"2021-01-01"'])
@pytest.mark.parametrize("from_1904", [False, True])
def test_either_date_system(since, from_1904, tmp_path):
    path = tmp_path / "dated.xlsx"
    options = {"date_1904": from_1904, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(path, options) as book:
        sheet = book.add_worksheet("S")
        sheet.write_row(0, 0, ["edition", "as_of", "outcome_date", "forecast", "actual"])
        for row, year in enumerate(range(2015, 2025), 1):
            sheet.write_row(
                row, 0, [year, dt.date(year, 2, 1), dt.date(year, 2, 9), 100, 100 + row]
            )
        sheet.write_formula("G1", f'INDEX(PACING_BANDS(A1:E11,0.5,"split",,,,{since}),11,3)')
    refresh(path)
    # 2021, 2022 and 2023.
    assert values(path, "G1") == [3]


def prefixed(xml):
    """As ClosedXML spells it."""
    return re.sub(rb"<(/?)(?![?/]|\w+:)", rb"<\1x:", xml).replace(b' xmlns="', b' xmlns:x="')


def indented(xml):
    return etree.tostring(etree.fromstring(xml), pretty_print=True).replace(b"<c ", b"<c\n")


def in_utf_16(xml):
    return etree.tostring(etree.fromstring(xml), encoding="utf-16")


@pytest.mark.parametrize("respell", [prefixed, indented, in_utf_16])
def test_xml_spelled_another_way(respell, tmp_path):
    def respelled(path):
        ours = re.compile(r"xl/(workbook|sharedStrings|worksheets/\w+)\.xml")
        contents = parts(path)
        return repack(
            path, {n: respell(x) if ours.fullmatch(n) else x for n, x in contents.items()}
        )

    own = respelled(own_book(tmp_path, {"D1": ("CONFORMAL_BAND(B3,A1:A9)+LEN(B1)", 0)}))
    refresh(own)
    assert values(own, "D1") == [pytest.approx(10_659.6)]
    pacing = respelled(new_book(tmp_path, FRAME[:50]))
    assert refresh(pacing, FRAME).rows_added == 10
    assert saved(pacing, "evidence") == saved(new_book(tmp_path, FRAME, name="whole"), "evidence")


def test_cells_with_no_address(tmp_path):
    path = own_book(tmp_path, {"C1": ("CONFORMAL_BAND(B3,A1:A9)", 0)})
    contents, name = parts(path), "xl/worksheets/sheet1.xml"
    contents[name] = re.sub(rb'(<c|<row) r="\w+"', rb"\1", contents[name])
    refresh(repack(path, contents))
    assert values(path, "C1") == [pytest.approx(10_651.6)]


def with_formulas(folder, formulas, frame=FRAME):
    """A pacing workbook with a user's formulas, as a spreadsheet program would save it."""

    def add(book):
        for name in ("Mine", "Last"):
            book.create_sheet(name)
        for ref, formula in formulas.items():
            sheet, cell = ref.split("!")
            book[sheet][cell] = f"={formula}"

    return libreoffice.recalculated(edited(new_book(folder, frame), add))


def test_what_depends_on_an_append_is_updated_or_cleared(tmp_path):
    column = f"'{HISTORY}'!F:F"
    path = with_formulas(
        tmp_path,
        {
            "Mine!A1": f"SUM({column})",
            "Last!A1": "5",
            "Summary!H1": "SUM(Mine:Last!A1)",
            "Mine!B1": f'SUMIFS({column},{column},">8,999")',
            "Mine!B2": "B1+1",
            "Mine!B3": f'SUM(INDIRECT("{column}"))',
            "Mine!B4": BEYOND_US.format("Last!A1,20"),
        },
    )
    assert not refresh(path, check=True).changed
    done = refresh(path, LAST_ACTUAL)
    assert values(path, "H1", sheet="Summary") == [pytest.approx(FRAME.actual.sum() + 27_005)]
    assert done.cleared == ["Mine!B1", "Mine!B2", "Mine!B3"]
    assert values(path, "B1", "B4", sheet="Mine") == [None, pytest.approx(10)]


def test_a_forecast_that_reads_the_actuals_moves_its_band_too(tmp_path):
    path = with_formulas(tmp_path, {f"{HISTORY}!E58": "AVERAGE(F50:F61)"})
    refresh(path, LAST_ACTUAL)
    assert history(path).Forecast[56] == pytest.approx(history(path).Actual[48:].mean())
    assert libreoffice.disagreements(path) == []
    assert not refresh(path, check=True).changed


def test_a_forecast_beyond_us_counts_until_what_it_reads_changes(tmp_path):
    path = with_formulas(tmp_path, {f"{HISTORY}!E58": BEYOND_US.format("F50:F61")})
    assert refresh(path, FRAME[-1:].assign(series="Other", actual=None)).cleared == []
    done = refresh(path, LAST_ACTUAL)
    assert f"{HISTORY}!E58" in done.cleared and "them, rest on an input" in done.notes[0]
    assert history(path).Upper.isna().all() and saved(path, "evidence") is None
    assert all(ours is None for _, ours, _ in libreoffice.disagreements(path))
    reopened = libreoffice.recalculated(path)
    refresh(reopened)
    assert history(reopened).Actual[59] == 9_000 and libreoffice.disagreements(reopened) == []


def test_reading_works_out_unsaved_formulas_or_refuses_them(tmp_path):
    path = edited(new_book(tmp_path, FRAME), lambda book: book[HISTORY].cell(61, 5, "=E60*2"))
    assert read_history(path).forecast.iloc[-1] == 2 * FRAME.forecast[58]
    edited(path, lambda book: book[HISTORY].cell(61, 6, "=MYSTERY(1)"))
    with pytest.raises(InputError, match=r'row 61, column "Actual".*no saved result'):
        read_history(path)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_no_saved_result_differs_from_libreoffices(seed, tmp_path):
    """Generated formulas read the history and one another, through two appends."""
    chance, frame = random.Random(seed), portfolio(8, 2, seed, shows=3, open_editions=1)
    columns = dict(zip("ABCDEFG", "BEAFJFC", strict=True))

    def formula(row):
        text = generated_formulas.formula(chance, "number", 3)
        text = re.sub(r"Data:More!A3", "Mine:Last!A1", text)
        text = re.sub(r"\berrors\b", "h_forecast", re.sub(r"\brate\b", "alpha", text))

        def moved(found):
            if row > 1 and ":" not in found[1] and chance.random() < 0.3:
                return f"Mine!A{chance.randrange(1, row)}"
            cells = re.sub("[A-G]", lambda letter: columns[letter[0]], found[1])
            return f"'{HISTORY}'!{cells}"

        return re.sub(r"Data!([$A-G\d]+(?::[$A-G\d]+)?)", moved, text) if row > 1 else "alpha"

    def add(book):
        mine, _ = book.create_sheet("Mine"), book.create_sheet("Last")
        for row in range(1, 601):
            mine.cell(row, 1, f"={formula(row)}").number_format = "0.00"

    so_far = frame[:9].drop(index=4)
    so_far = so_far.assign(actual=so_far.actual.mask(so_far.index > 5))
    path = libreoffice.recalculated(edited(new_book(tmp_path, so_far), add))
    restated = frame.assign(forecast=frame.forecast.mask(frame.index == 2, 12_020))
    for rows in (frame[:12], restated):
        assert refresh(path, rows, check=True, replace=True).changed
        done = refresh(path, rows, replace=True)
        named = {*done.cleared, *done.unchecked}
        for (sheet, row, _), ours, _ in libreoffice.disagreements(path):
            assert ours is None and f"{sheet}!A{row}" in named
        assert len(done.cleared) < 250 and done.results_updated > 100
        assert not refresh(path).changed
