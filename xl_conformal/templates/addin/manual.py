"""The manual route: a macro workbook into which xlwings' own add-in imports the functions."""

import openpyxl

from ...sheet.catalogue import FUNCTIONS
from .. import self_check, style
from ..create import Made, finish
from . import host

BOOK, CONFIG_SHEET = "xl_conformal.xlsm", "xlwings.conf"
INSTALL = "Close Excel, and run: xlwings addin install"
TRUST = (
    "In Excel: File > Options > Trust Center > Trust Center Settings > Macro Settings, and tick "
    '"Trust access to the VBA project object model".'
)
IMPORT = f"Open {BOOK}, enable macros, press Import Functions on the xlwings ribbon, and save."


def _configure(book: openpyxl.Workbook) -> None:
    """xlwings reads the sheet down to its first blank row. Notes for the user follow that."""
    config = book[f"_{CONFIG_SHEET}"]
    config.title = CONFIG_SHEET
    keys = [cell.value for cell in config["A"]]
    for key, value in host.settings().items():
        position = keys.index(key if key in keys else None)
        keys[position] = key
        style.put(config, f"A{position + 1}", key)
        style.put(config, f"B{position + 1}", value)
    book.move_sheet(config, len(book.sheetnames))


def workbook() -> Made:
    book = openpyxl.load_workbook(host.xlwings_file("quickstart.xlsm"), keep_vba=True)
    book.properties.creator = book.properties.lastModifiedBy = "xl_conformal"
    style.stamp(book, "addin")
    # The VBA project knows the first sheet by its code name, so it stays, and holds the steps.
    start = book.worksheets[0]
    start.title, start.sheet_view.showGridLines = "Start here", False
    start.column_dimensions["A"].width = 100
    style.put(start, "A1", "Conformal bands in Excel for Windows", "title", height=30)
    steps = (
        INSTALL,
        TRUST,
        IMPORT,
        "Press Ctrl+Alt+F9. The Self-check sheet should say that all checks pass.",
    )
    for row, step in enumerate(steps, 2):
        style.put(start, f"A{row}", f"{row - 1}. {step}", "prose", height=34)
    style.fit_to_page(start)
    self_check.add_sheets(book, FUNCTIONS, "worksheet functions")
    self_check.add_recursion_sheet(book)
    _configure(book)
    return finish(book, "a macro workbook for the manual route, with an example of every function")
