"""The machine that Excel will call: its Python, its xlwings, and where Excel finds add-ins."""

import importlib.metadata
import importlib.util
import os
import sys
from pathlib import Path

from ...checks.errors import InputError

MODULE = "xl_conformal.udfs"
ELSEWHERE = "On a Mac or the web, use xlwings Lite, or LAMBDAs: xl-conformal new OUT.xlsx --lambdas"
NO_APPDATA = "APPDATA is not set, so Excel's folder is unknown. Set it to your AppData\\Roaming."
REINSTALL_XLWINGS = "Run: pip install --force-reinstall xlwings"


def is_windows() -> bool:
    return sys.platform == "win32"


def python() -> Path:
    """pythonw, where there is one, keeps a console from opening beside Excel."""
    quiet = Path(sys.executable).with_name("pythonw.exe")
    return quiet if quiet.exists() else Path(sys.executable)


def settings() -> dict[str, str]:
    """What xlwings must find on its configuration sheet, on either route."""
    return {
        "Interpreter_Win": str(python()),
        "UDF Modules": MODULE,
        # Left on, Python fails to start for a workbook opened from SharePoint or Teams.
        "ADD_WORKBOOK_TO_PYTHONPATH": "false",
    }


def xlwings_file(name: str) -> Path:
    """Found without importing xlwings, which is slow and on Windows loads COM."""
    spec = importlib.util.find_spec("xlwings")
    path = Path(spec.origin).with_name(name) if spec and spec.origin else None
    if path is None or not path.is_file():
        raise InputError(f"xlwings or its {name} is missing. {REINSTALL_XLWINGS}")
    return path


def xlwings_version() -> str:
    try:
        return importlib.metadata.version("xlwings")
    except importlib.metadata.PackageNotFoundError:
        raise InputError(f"xlwings is missing. {REINSTALL_XLWINGS}") from None


def has_dll(interpreter: Path, version: str) -> bool:
    """xlwings' VBA looks for its DLL beside the interpreter, and then one folder up."""
    return any(any(folder.glob(f"xlwings??-{version}.dll")) for folder in interpreter.parents[:2])


def startup_folder() -> Path | None:
    """Excel opens every file here as it starts, and by default trusts their macros."""
    roaming = os.environ.get("APPDATA")
    return Path(roaming, "Microsoft", "Excel", "XLSTART") if roaming else None


def vba_is_trusted() -> bool:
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
