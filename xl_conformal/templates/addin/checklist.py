"""What each Windows route needs, and whether this machine has it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...xlsx.package import Package
from . import files, host, manual, xlam

INSTALL = "Close Excel, and run: xl-conformal addin --install"


class Step(NamedTuple):
    done: bool
    what: str
    remedy: str

    def __str__(self) -> str:
        return f"[x] {self.what}." if self.done else f"[ ] {self.what}. {self.remedy}"


def _windows() -> Step:
    return Step(host.is_windows(), "This is Windows", host.ELSEWHERE)


def _python_exists(python: Path, remedy: str) -> Step:
    return Step(python.is_file(), "Its Python exists", f"{python} is gone. {remedy}")


def _installed_steps(path: Path, book: Package, version: str) -> Iterator[Step]:
    python = Path(files.settings_in(book, xlam.CONFIG_SHEET).get("Interpreter_Win", "?"))
    yield _python_exists(python, INSTALL)
    if python.is_file():
        # The steps below judge by this Python's packages, which say nothing of another's.
        yield Step(
            python.parent.samefile(host.python().parent),
            "It uses this Python",
            f"It uses {python}. To use this one instead: {INSTALL}",
        )
    code = xlam.code_in(path)
    yield Step(
        code.xlwings_version == version,
        f"It was built for this xlwings, {version}",
        f"It was built for {code.xlwings_version}. {INSTALL}",
    )
    yield Step(code.has_todays_functions, "It has this xl-conformal's functions", INSTALL)


def _addin_steps() -> Iterator[Step]:
    startup = host.startup_folder()
    if startup is None:
        yield Step(False, "Excel's folder is known", host.NO_APPDATA)
        return
    path = startup / xlam.NAME
    book = files.ours(path)
    in_the_way = f"{path} is not ours, or cannot be read. Move it away. "
    remedy = in_the_way * os.path.lexists(path) + INSTALL
    yield Step(book is not None, "The add-in is installed", remedy)
    version = host.xlwings_version()
    if book is not None:
        yield from _installed_steps(path, book, version)
    yield Step(
        host.has_dll(host.python(), version),
        "xlwings' DLL is where Excel will look",
        f"It is not in {host.python().parent} or the folder above. Install xl-conformal in a "
        "virtual environment, without pip's --user.",
    )


def _manual_steps(folder: Path) -> Iterator[Step]:
    remake = f'Run: xl-conformal addin "{folder}" --force'
    book = files.ours(folder / manual.BOOK)
    yield Step(book is not None, f"{manual.BOOK} exists", remake)
    imported = False
    if book is not None:
        settings = files.settings_in(book, manual.CONFIG_SHEET)
        yield _python_exists(Path(settings.get("Interpreter_Win", "?")), remake)
        listed = host.MODULE in settings.get("UDF Modules", "").split(";")
        yield Step(listed, f"It lists {host.MODULE}", remake)
        imported = b"xlwings_udfs" in book.parts.get("xl/vbaProject.bin", b"")
    startup = host.startup_folder()
    has_xlwings = startup is not None and (startup / "xlwings.xlam").exists()
    yield Step(has_xlwings, "The xlwings add-in is installed", manual.INSTALL)
    trusted = imported or host.vba_is_trusted()
    yield Step(trusted, "Excel lets xlwings write the wrappers", manual.TRUST)
    yield Step(imported, "The functions are imported", manual.IMPORT)


def routes(folder: Path | None) -> dict[str, list[Step]]:
    """The steps of each route, of which one is enough. The manual route lives in a `folder`."""
    found = {"The add-in": list(_addin_steps()) if host.is_windows() else [_windows()]}
    if folder is not None:
        found["Or the manual route"] = [_windows(), *_manual_steps(folder)]
    return found
