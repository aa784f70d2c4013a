"""What a pacing workbook shows, and whether that is what Python gives."""

import numpy as np
import pandas as pd
import python_calamine as calamine
from books import HISTORY, column, history, parts

from xl_conformal import pacing_bands, pacing_outlook, total_band
from xl_conformal.templates.landmarks import named_value
from xl_conformal.xlsx.package import Package

FIGURES = "forecast lower upper level to_date last_time change target chance".split()


def cells(path):
    """A function that gives any named cell's saved result."""
    book = Package(path.read_bytes())
    return lambda name: named_value(book, name)


def numeric(values, unbounded=np.inf):
    words = {"unbounded": unbounded, "empty": -unbounded, "": np.nan, None: np.nan}
    return np.array([words.get(value, value) for value in values], float)


def table(path, sheet, first):
    lines = pd.read_excel(path, sheet, header=3, engine="calamine")
    return lines.dropna(subset=first)


def board(path):
    """Its rows, without their empty cells."""
    rows = calamine.CalamineWorkbook.from_path(path).get_sheet_by_name("Board").to_python()
    return [filled for row in rows if (filled := [c for c in row if str(c).strip()])]


def charts(path):
    return b"".join(data for name, data in parts(path).items() if "/charts/" in name).decode()


def type_rows(book, frame, first_row):
    """Under the headings that the frame's columns name."""
    sheet = book[HISTORY]
    for name, values in frame.astype(object).where(frame.notna(), None).items():
        place = column(sheet, name.replace("_", " ").capitalize())
        for row, value in enumerate(values, first_row):
            sheet.cell(row, place).value = value


def set_cell(title, row, value):
    def edit(book):
        book[HISTORY].cell(row, column(book[HISTORY], title)).value = value

    return edit


def assert_close(found, expected, name):
    unbounded = -np.inf if name.endswith("lower") else np.inf
    np.testing.assert_allclose(
        numeric(found, unbounded), np.asarray(expected, float), 1e-8, 1e-8, err_msg=name
    )


def assert_ranked_bands(path, frame, alpha=0.1, **options):
    sheet, bands = history(path), pacing_bands(frame, alpha, "split", **options)
    for key, title in {"lower": "Lower", "upper": "Upper", "n": "Closed editions"}.items():
        assert_close(sheet[title], bands[key], key)
    assert_close(sheet["Forecast"], bands.forecast, "forecast")


def assert_outlook(path, frame, alpha=0.1, **options):
    """The lines of Outlook, and the total. A changed workbook withholds two of the flags."""
    lines, expected = table(path, "Outlook", "Series"), pacing_outlook(frame, alpha, **options)
    assert lines.Edition.astype(str).str.removesuffix(".0").tolist() == expected.edition.tolist()
    for key in FIGURES:
        assert_close(lines[key.replace("_", " ").capitalize()], expected[key], key)
    saved, flags = cells(path), expected.flag
    if saved("stale"):
        flags = flags.str.replace("(; )?(behind its|recent errors) [a-z ]+", "", regex=True)
    assert lines.Flag.astype(object).fillna("").tolist() == flags.tolist()
    for total in total_band(frame, alpha, **options).to_dict("records"):
        keys = ("forecast", "level", "target", "chance")
        for key in keys + ("lower", "upper") * (not np.isnan(total["level"])):
            assert_close([saved(f"total_{key}")], [total[key]], f"total {key}")


def assert_chosen_forecast(path, frame, alpha=0.1, **options):
    """Its adaptive band, and the record of its ranked one."""
    saved = cells(path)
    row = history(path).index.get_loc(int(saved("chosen_row")) - 2)
    adaptive = pacing_bands(frame, alpha, "aci", **options).iloc[row]
    ranked = pacing_bands(frame, alpha, "split", **options).iloc[row]
    for key in ("lower", "upper"):
        assert_close([saved(f"adaptive_{key}")], [adaptive[key]], key)
    if not np.isnan(adaptive.upper):
        assert_close([saved("adaptive_level")], [adaptive.alpha_t], "level")
    if not saved("chosen_stored"):
        assert saved("record_held") == ranked.record_held
        assert saved("record_closed") == ranked.record_closed
