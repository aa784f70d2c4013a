"""The add-in file: xlwings' empty one, given our VBA and pointed at this Python."""

import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from pyopenvba import ExcelFile
from pyopenvba.exceptions import PyOpenVBAError

from ...xlsx import markup
from ...xlsx.package import INDEX, Package
from . import host, vba

NAME, CONFIG_SHEET = f"{vba.PROJECT}.xlam", f"{vba.PROJECT}.conf"
# A line of the configuration sheet that xlwings ignores, by which we know our own file.
MARK = {"Made by": "xl-conformal addin"}


def _crlf(source: str) -> str:
    return re.sub(r"\r?\n", "\r\n", source)


def _our_modules() -> dict[str, str]:
    return {"ConformalFunctions": _crlf(vba.wrappers()), "ConformalHelp": _crlf(vba.wizard_help())}


def _with_our_vba(template: Path) -> bytes:
    with ExcelFile(template) as addin, tempfile.TemporaryDirectory() as folder:
        project = addin.vba_project()
        if "Module1" in addin.module_names():  # xlwings' sample macro
            project.delete_module("Module1")
        addin.set_module("xlwings", _crlf(vba.fitted(addin.get_module("xlwings"))))
        addin.set_module("ThisWorkbook", _crlf(vba.ON_OPEN))
        for name, source in _our_modules().items():
            project.add_module(name, source)
        addin.save(Path(folder, NAME))
        return Path(folder, NAME).read_bytes()


def _configure(book: Package) -> None:
    """xlwings reads the sheet that bears the project's name, down to its first blank row."""
    sheet = book[book.tabs[0]]
    rows = {sheet.value("A", row): row for row in sheet.filled_rows("A")}
    for key, value in (host.settings() | MARK).items():
        row = rows.setdefault(key, len(rows) + 1)
        sheet.write("A", row, key)
        sheet.write("B", row, value)
    book.index.findall("{*}sheets/{*}sheet")[0].set("name", CONFIG_SHEET)
    book.parts[INDEX] = markup.serialised(book.index)


def build() -> bytes:
    book = Package(_with_our_vba(host.xlwings_file("quickstart_addin.xlam")))
    _configure(book)
    return book.to_bytes()


class Code(NamedTuple):
    xlwings_version: str
    has_todays_functions: bool


def code_in(path: Path) -> Code:
    try:
        with ExcelFile(path) as addin:
            modules = addin.vba_modules()
    except PyOpenVBAError:
        modules = {}
    return Code(
        vba.xlwings_version(modules.get("xlwings", "")),
        all(source in modules.get(name, "") for name, source in _our_modules().items()),
    )
