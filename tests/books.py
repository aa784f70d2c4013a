"""Making, editing and reading workbooks in tests."""

import zipfile

import openpyxl
import pandas as pd

from xl_conformal.cli import main
from xl_conformal.templates.landmarks import named_value
from xl_conformal.xlsx.package import Package

HISTORY = "Pacing history"


def new_book(folder, frame, *options, name="book", live=True):
    source, path = folder / f"{name}.csv", folder / f"{name}.xlsx"
    frame.to_csv(source, index=False)
    assert main(["new", str(path), "--from", str(source), *map(str, options)]) == 0
    # Stored values would hide a formula that disagrees with the core.
    assert "--template" in options or is_live(path) is live
    return path


def is_live(path):
    return named_value(Package(path.read_bytes()), "live")


def edited(path, edit):
    """As a user's script would: openpyxl drops every saved result."""
    book = openpyxl.load_workbook(path)
    edit(book)
    book.save(path)
    return path


def named(book, name):
    [(sheet, cell)] = book.defined_names[name].destinations
    return book[sheet][cell]


def saved(path, name):
    return named(openpyxl.load_workbook(path, data_only=True), name).value


def history(path):
    return pd.read_excel(path, HISTORY, engine="calamine").dropna(subset="Series")


def column(sheet, title):
    return next(cell.column for cell in sheet[1] if cell.value == title)


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def repack(path, contents):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
    return path
