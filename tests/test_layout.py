"""Imports point one way, so that each part can be read and loaded without those above it."""

import ast
import importlib.util
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import xl_conformal

PACKAGE = Path(xl_conformal.__file__).parent
# Each may import only those before it.
ORDER = """core wording progress collector checks saving xlsx history reading api sheet udfs
    templates refresh generate cli __main__ __init__""".split()


def imported_parts(path):
    package = ".".join(path.relative_to(PACKAGE.parent).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{name.name}".split(".")[1] for name in node.names)


def test_imports_point_toward_the_core():
    backward = {
        (path.relative_to(PACKAGE).as_posix(), part)
        for path in PACKAGE.rglob("*.py")
        for part in imported_parts(path)
        if ORDER.index(part) > ORDER.index(path.relative_to(PACKAGE).parts[0].removesuffix(".py"))
    }
    assert backward == set()


def loaded_after(program):
    listing = "; import sys; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", program + listing], capture_output=True, check=True)
    return run.stdout.decode().split()


def test_reading_a_workbook_loads_neither_templates_nor_refresh():
    book = Path(__file__).parent / "formats" / "pacing_1.xlsx"
    loaded = loaded_after(f"import xl_conformal; xl_conformal.read_history({str(book)!r})")
    assert "xl_conformal.xlsx.archive" in loaded
    assert not {"xl_conformal.templates", "xl_conformal.refresh", "openpyxl"} & set(loaded)


def test_the_subpackage_does_not_hide_the_function_refresh():
    program = "import xl_conformal.refresh.batch; assert callable(xl_conformal.refresh)"
    assert "xl_conformal.refresh.batch" in loaded_after(program)


def test_a_refresh_loads_neither_openpyxl_nor_scipy(tmp_path):
    book = str(tmp_path / "book.xlsx")
    made = loaded_after(f"from xl_conformal.cli import main; main(['new', {book!r}])")
    assert "openpyxl" in made and "scipy" not in made
    loaded = loaded_after(f"from xl_conformal.cli import main; main(['refresh', {book!r}])")
    assert "xl_conformal.xlsx.engine" in loaded
    assert not {"openpyxl", "scipy"} & set(loaded)


def test_a_command_does_not_load_pyarrow(tmp_path):
    assert "pyarrow.lib" in loaded_after("import pandas")
    command = [sys.executable, "-v", "-m", "xl_conformal", "new", tmp_path / "book.xlsx"]
    imports = subprocess.run(command, capture_output=True, check=True).stderr
    assert b"import 'pandas'" in imports and b"import 'pyarrow" not in imports


def test_the_worksheet_functions_need_no_library_that_lite_lacks():
    project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))
    desktop_only = {
        re.split("[<>=;]", need)[0].replace("-", "_")
        for need in project["project"]["dependencies"]
        if "emscripten" in need
    }
    history = [["series", "edition", "as_of", "outcome_date", "forecast", "actual"]]
    history += [["A", n, 45000 + 9 * n, 45005 + 9 * n, 10, 9 + n % 3] for n in range(12)]
    loaded = loaded_after(
        "import xl_conformal as xc, xl_conformal.sheet.catalogue, xl_conformal.sheet.cells; "
        f"[f({history}) for f in (xc.pacing_bands, xc.coverage_report, xc.total_band)]"
    )
    assert {"isal", "lxml"} < desktop_only and "xl_conformal.reading" in loaded
    assert desktop_only & set(loaded) == set()
