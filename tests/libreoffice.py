"""LibreOffice as the independent judge of native formulas."""

import math
import os
import re
import subprocess
import tempfile
import zipfile
from pathlib import Path

import python_calamine as calamine

# Two copies of LibreOffice cannot share a profile.
WORKER = os.environ.get("PYTEST_XDIST_WORKER", "")
PROFILE = Path(tempfile.gettempdir()) / f"xl_conformal_libreoffice{WORKER}"


def convert(path, folder, kind="xlsx"):
    command = ["soffice", f"-env:UserInstallation={PROFILE.as_uri()}", "--headless"]
    command += ["--convert-to", kind, "--outdir", folder, path]
    subprocess.run(command, check=True, capture_output=True, timeout=900)
    return Path(folder) / Path(path).name


def strip_results(path, target):
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(target, "w") as copy:
        for name in source.namelist():
            data = source.read(name)
            if name.startswith("xl/worksheets/"):
                data = re.sub(rb"(</f>|<f [^>]*/>)<v>[^<]*</v>", rb"\1", data)
                data = re.sub(rb' t="(?:str|b|e)"([^>]*><f)', rb"\1", data)
            copy.writestr(name, data)
    return target


def recalculated(path):
    """A copy that LibreOffice has worked out from scratch and saved."""
    folder = Path(tempfile.mkdtemp(dir=Path(path).parent))
    return convert(strip_results(path, folder / Path(path).name), folder / "out")


def saved_values(path):
    """Every saved value that is not blank, by sheet, row and column, counting from 1."""
    book = calamine.CalamineWorkbook.from_path(path)
    return {
        (name, r, c): value.value if isinstance(value, calamine.CellError) else value
        for name in book.sheet_names
        for r, row in enumerate(
            book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                False, preserve_errors=True
            ),
            1,
        )
        for c, value in enumerate(row, 1)
        if value != ""
    }


def agree(a, b):
    if isinstance(a, int | float) and isinstance(b, int | float):
        return math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9)
    return a == b


def differences(path, other):
    ours, theirs = saved_values(path), saved_values(other)
    cells = sorted(ours.keys() | theirs.keys())
    return [
        (at, ours.get(at), theirs.get(at))
        for at in cells
        if not agree(ours.get(at), theirs.get(at))
    ]


def disagreements(path):
    return differences(path, recalculated(path))
