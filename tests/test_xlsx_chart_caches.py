"""A chart's saved values follow its cells, and a chart whose cells have not changed is let be."""

import io
from pathlib import Path

import libreoffice
import openpyxl
import pytest
from books import parts
from openpyxl.chart import LineChart, Reference
from savers import SAVERS, checked, packaged, texts, users_book

from xl_conformal.xlsx.cell import CellError
from xl_conformal.xlsx.chart_caches import save_chart_values
from xl_conformal.xlsx.drawings import charts_on
from xl_conformal.xlsx.package import Package
from xl_conformal.xlsx.tabs import copy_sheet

TEMPLATES = Path(__file__).parent.parent / "workbook_templates"


def points(cache):
    return {point.idx: point.v for point in cache.pt}


def changed_charts(data, path):
    before, after = parts(io.BytesIO(data)), parts(path)
    return [name for name in before if "/charts/" in name and before[name] != after[name]]


@pytest.mark.parametrize("saver", SAVERS)
def test_only_the_chart_of_a_changed_cell_changes(saver, tmp_path):
    data = users_book(saver)
    book = Package(data)
    book["Data"].write("B", 3, 0.1 + 0.2)
    book["Data"].write("A", 4, "Oak & <elm>")
    book["Data"].write("C", 5, 1.0)
    save_chart_values(book)
    path = checked(book, tmp_path, data)
    assert changed_charts(data, path) == [charts_on(book, "Mine")[0].part]
    old, new = (
        openpyxl.load_workbook(file)["Mine"]._charts[0].series[0]
        for file in (io.BytesIO(data), path)
    )
    cache = new.val.numRef.numCache
    assert {at: float(v) for at, v in points(cache).items()} == {0: 10, 1: 0.1 + 0.2, 2: 30}
    assert cache.formatCode == old.val.numRef.numCache.formatCode
    assert points(new.cat.strRef.strCache) == {0: "Ash", 1: "Birch", 2: "Oak & <elm>"}


def test_a_chart_that_has_the_new_value_already_stays_byte_for_byte(tmp_path):
    book = Package(users_book("XlsxWriter"))
    book["Data"].write("B", 3, 21.0)
    stale = book.to_bytes()
    book = Package(stale)
    book["Data"].write("B", 3, 20.0)
    save_chart_values(book)
    assert changed_charts(stale, checked(book, tmp_path)) == []


def without_caches():
    book = openpyxl.Workbook()
    sheet = book.active
    for row in (["Day", "Sold"], *([day, 1] for day in "abcdef")):
        sheet.append(row)
    sheet["B2"].number_format = "0.0%"
    chart = LineChart()
    chart.add_data(Reference(sheet, 2, 1, 2, 7), titles_from_data=True)
    chart.set_categories(Reference(sheet, 1, 2, 1, 7))
    for ref in ("[1]Sheet!$B$2:$B$7", "[0]!named", "Gone!$B$2:$B$7", "Sheet!$A$2:$B$7"):
        chart.add_data(Reference(sheet, 2, 2, 2, 7))
        chart.series[-1].val.numRef.f = ref
    sheet.add_chart(chart)
    return packaged(book)


def test_a_chart_with_no_values_gets_them_all_once_any_of_its_cells_changes(tmp_path):
    book = without_caches()
    data = book.to_bytes()
    book["Sheet"].write("Z", 1, 1.0)
    save_chart_values(book)
    assert changed_charts(data, checked(book, tmp_path, data)) == []
    for row, value in enumerate([None, CellError("#N/A"), "text", CellError("#DIV/0!")], 3):
        book["Sheet"].write("B", row, value)
    save_chart_values(book)
    path = checked(book, tmp_path, data)
    plain, *others = openpyxl.load_workbook(path)["Sheet"]._charts[0].series
    assert texts(path, "v", "xl/charts/") == ["Sold", *"abcdef", "1", "#N/A", "0", "0", "1"]
    cache = plain.val.numRef.numCache
    assert (list(points(cache)), cache.ptCount, cache.formatCode) == ([0, 2, 3, 4, 5], 6, "0.0%")
    assert plain.cat.numRef is None and plain.cat.strRef.f == "'Sheet'!$A$2:$A$7"
    assert [series.val.numRef.numCache for series in others] == [None] * 4


def test_a_copied_sheets_chart_gets_its_values(tmp_path):
    source, book = without_caches(), Package(users_book("XlsxWriter"))
    copy_sheet(source, "Sheet", book, 0)
    save_chart_values(book)
    chart = openpyxl.load_workbook(checked(book, tmp_path, source.to_bytes()))["Sheet"]._charts[0]
    assert len(chart.series[0].val.numRef.numCache.pt) == 6


@pytest.mark.parametrize("name", ["pacing", "split", "lab"])
def test_our_charts_hold_their_cells_values_and_keep_legends_off_the_plot(name):
    path = TEMPLATES / f"{name}.xlsx"
    values, book = libreoffice.saved_values(path), openpyxl.load_workbook(path)
    charts = [chart for sheet in book for chart in sheet._charts]
    assert charts
    for chart in charts:
        assert chart.legend is None or chart.legend.overlay is False
        for series in chart.series:
            plotted = (series.val or series.yVal).numRef
            cells = Reference(range_string=plotted.f)
            rows = enumerate(range(cells.min_row, cells.max_row + 1))
            saved = {
                at: values.get((cells.sheetname[1:-1], row, cells.min_col)) for at, row in rows
            }
            cached = points(plotted.numCache)
            numbers = {at: value for at, value in saved.items() if isinstance(value, float | int)}
            assert numbers and {at: float(cached[at]) for at in numbers} == numbers
