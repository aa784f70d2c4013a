"""Real Pyodide under Node.js, standing in for xlwings Lite. Only numpy can be had for it."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import xlwings

TESTS = Path(__file__).parent
PYODIDE, NUMPY = "314.0.8", "2.6.0"
WHEELS = ["--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14", "--only-binary=:all:"]
HOME = TESTS.parent / "build" / f"pyodide-{PYODIDE}-numpy-{NUMPY}"

PROGRAM = """
import { readFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

const { folders, calls } = JSON.parse(readFileSync(0, "utf8"));
const pyodide = await loadPyodide({ env: { PYTHONDONTWRITEBYTECODE: "1" } });
for (const [inside, outside] of Object.entries(folders)) pyodide.mountNodeFS(inside, outside);
pyodide.runPython(`import sys; sys.path += ["/site", "/more", "/tests"]`);
console.log(pyodide.pyimport("inside_pyodide").answer(JSON.stringify(calls)));
"""


def _run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def _set_up():
    """Fetched once. The folder gets its name only when it is whole."""
    assert shutil.which("npm"), "These tests need Node.js and npm. tests/run.sh installs them."
    HOME.parent.mkdir(exist_ok=True)
    draft = Path(tempfile.mkdtemp(dir=HOME.parent))
    _run("npm", "install", "--prefix", draft, "--ignore-scripts", f"pyodide@{PYODIDE}")
    _run(sys.executable, "-m", "pip", "download", "--dest", draft, *WHEELS, f"numpy=={NUMPY}")
    shutil.unpack_archive(next(draft.glob("numpy-*.whl")), draft / "site", "zip")
    draft.rename(HOME)


def results(calls):
    """What each `(function, arguments)` gives. An argument is a list of rows, or None."""
    if not HOME.exists():
        _set_up()
    folders = {
        "/site": HOME / "site",
        "/tests": TESTS,
        "/more/xl_conformal": TESTS.parent / "xl_conformal",
        "/more/xlwings": Path(xlwings.__file__).parent,
    }
    request = json.dumps({"folders": folders, "calls": calls}, default=str)
    printed = _run("node", "--input-type=module", "-e", PROGRAM, input=request, cwd=HOME)
    return json.loads(printed.splitlines()[-1])
