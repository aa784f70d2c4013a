"""The Windows route: a macro workbook set up for this Python, and a check of what is missing."""

import importlib.util
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import openpyxl

from ..sheet.catalogue import FUNCTIONS
from ..xlsx.archive import read_file
from ..xlsx.package import Package
from . import self_check, style
from .create import Made, finish

BOOK, MODULE, CONFIG_SHEET = "xl_conformal.xlsm", "xl_conformal.udfs", "xlwings.conf"
INSTALL = "Close Excel, and run: xlwings addin install"
TRUST = (
    "In Excel: File > Options > Trust Center > Trust Center Settings > Macro Settings, and tick "
    '"Trust access to the VBA project object model".'
)
IMPORT = f"Open {BOOK}, enable macros, press Import Functions on the xlwings ribbon, and save."


def _windowless_python() -> str:
    """pythonw, where there is one, keeps a console from opening beside Excel."""
    quiet = Path(sys.executable).with_name("pythonw.exe")
    return str(quiet) if quiet.exists() else sys.executable


def workbook() -> Made:
    spec = importlib.util.find_spec("xlwings")
    assert spec is not None and spec.origin is not None
    book = openpyxl.load_workbook(Path(spec.origin).with_name("quickstart.xlsm"), keep_vba=True)
    book.properties.creator = book.properties.lastModifiedBy = "xl_conformal"
    style.stamp(book, "addin")
    config = book[f"_{CONFIG_SHEET}"]
    config.title = CONFIG_SHEET
    wanted = {"Interpreter_Win": _windowless_python(), "UDF Modules": MODULE}
    for key, value in config.iter_rows(max_col=2):
        if key.value in wanted:
            style.put(config, value.coordinate, wanted[str(key.value)])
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
    book.move_sheet(config, len(book.sheetnames))
    return finish(book, "a macro workbook with a worked example of every function")


class Step(NamedTuple):
    done: bool
    what: str
    remedy: str


def _vba_is_trusted() -> bool:
    if sys.platform != "win32":
        return False
    import winreg

    try:
        with winreg.OpenKey(
            winreg.HKEY_CURRENT_USER, r"Software\Microsoft\Office\16.0\Excel\Security"
        ) as key:
            return bool(winreg.QueryValueEx(key, "AccessVBOM")[0])
    except OSError:
        return False


def steps(folder: Path) -> Iterator[Step]:
    """Each thing that the Windows route needs, and whether this machine has it."""
    yield Step(
        sys.platform == "win32",
        "This is Windows",
        "Elsewhere, use xlwings Lite or the LAMBDAs: xl-conformal new OUT.xlsx --lambdas",
    )
    path, remake = folder / BOOK, f'Run: xl-conformal addin "{folder}" --force'
    yield Step(path.exists(), f"{BOOK} exists", remake)
    imported = False
    if path.exists():
        book = Package(read_file(path))
        config = {}
        if CONFIG_SHEET in book.paths:
            sheet = book[CONFIG_SHEET]
            config = {
                sheet.value("A", row): str(sheet.value("B", row)) for row in sheet.filled_rows("A")
            }
        yield Step(Path(config.get("Interpreter_Win", "?")).is_file(), "Its Python exists", remake)
        yield Step(MODULE in config.get("UDF Modules", "").split(";"), f"It lists {MODULE}", remake)
        imported = b"xlwings_udfs" in book.parts.get("xl/vbaProject.bin", b"")
    startup = Path(os.environ.get("APPDATA", "")) / "Microsoft" / "Excel" / "XLSTART"
    yield Step((startup / "xlwings.xlam").exists(), "The xlwings add-in is installed", INSTALL)
    yield Step(imported or _vba_is_trusted(), "Excel lets xlwings write the wrappers", TRUST)
    yield Step(imported, "The functions are imported", IMPORT)
