"""Write our files to a folder or to Excel's, and take them out, never touching anyone else's."""

import os
from collections.abc import Iterator
from pathlib import Path

from ...checks.errors import InputError
from ...saving import write_atomically
from ...xlsx.archive import read_file
from ...xlsx.package import Package
from ..create import self_check_workbook
from ..landmarks import format_of
from . import host, manual, xlam

SELF_CHECK = "xl_conformal_check.xlsx"
_TEMPLATES = {manual.BOOK: "addin", SELF_CHECK: "self-check"}


def settings_in(book: Package, sheet_name: str) -> dict[str, str]:
    if sheet_name not in book.paths:
        return {}
    sheet = book[sheet_name]
    return {
        str(sheet.value("A", row)): str(sheet.value("B", row)) for row in sheet.filled_rows("A")
    }


def ours(path: Path) -> Package | None:
    """The file, if it is there and we made it. One that cannot be read is nobody's to replace."""
    if not path.is_file():
        return None
    try:
        book = Package(read_file(path))
        if path.name == xlam.NAME:
            is_ours = xlam.MARK.items() <= settings_in(book, xlam.CONFIG_SHEET).items()
        else:
            is_ours = format_of(book)[0] == _TEMPLATES[path.name]
    except InputError:
        return None
    return book if is_ours else None


def _require_ours_or_absent(path: Path) -> None:
    if os.path.lexists(path) and ours(path) is None:
        raise InputError(
            f"{path} was not made by xl-conformal, or cannot be read, so it is left alone. Move "
            "it away, and run this again."
        )


def _make_folder(folder: Path, remedy: str) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder} cannot be made a folder ({error.strerror}). {remedy}") from None


def write_folder(folder: Path, force: bool) -> Iterator[tuple[Path, str]]:
    """Each file as it is written, and what it is. Any refusal comes before the first."""
    paths = [folder / name for name in (xlam.NAME, SELF_CHECK, manual.BOOK)]
    for path in paths:
        _require_ours_or_absent(path)
    for path in paths:
        if path.exists() and not force:
            raise InputError(
                f"{path} already exists. Choose another folder, or overwrite it with --force."
            )
    by_hand = manual.workbook()
    contents = (
        (xlam.build(), "the add-in, with every function and its help"),
        (self_check_workbook().data, "open it in Excel to test the add-in"),
        (by_hand.data, by_hand.about),
    )
    _make_folder(folder, "Choose another.")
    for path, (data, about) in zip(paths, contents, strict=True):
        write_atomically(path, data)
        yield path, about


def replaceable_path() -> Path:
    """Where the add-in goes, unless something else is there."""
    if not host.is_windows():
        raise InputError(
            f"The add-in is for Excel on Windows, and this is not Windows. {host.ELSEWHERE}"
        )
    folder = host.startup_folder()
    if folder is None:
        raise InputError(host.NO_APPDATA)
    _require_ours_or_absent(folder / xlam.NAME)
    return folder / xlam.NAME


def install() -> Path:
    """Replaces an earlier add-in of ours, which is how one is brought up to date."""
    path = replaceable_path()
    data = xlam.build()
    _make_folder(path.parent, "Check that APPDATA names your own AppData\\Roaming folder.")
    try:
        write_atomically(path, data)
    except InputError as error:
        raise InputError(f"{path.parent}: {error} If Excel is running, close it.") from None
    return path


def uninstall() -> Path | None:
    """The file removed, if there was one."""
    path = replaceable_path()
    try:
        path.unlink()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(
            f"{path} cannot be removed ({error.strerror}). Close Excel, and run this again."
        ) from None
    return path
