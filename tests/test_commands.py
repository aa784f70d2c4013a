"""What the commands print, and what they leave behind."""

import io
import os
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from portfolios import messy

from xl_conformal import pacing_bands, progress
from xl_conformal.cli import arguments as command_line
from xl_conformal.core.scores import SCORES
from xl_conformal.sheet.lambdas import BODIES


def test_new_prints_the_verdict_and_never_overwrites_unasked(cli, tmp_path):
    run = cli("new", "book.xlsx")
    assert "9 shows (synthetic)" in run.out and "too narrow" in run.out
    (tmp_path / "book.xlsx").write_text("mine")
    run = cli("new", "book.xlsx")
    assert (run.status, (tmp_path / "book.xlsx").read_text()) == (
        2,
        "mine",
    ) and "--force" in run.err
    run = cli("new", "book.xlsx", "--force", "--template", "split", "--floor", "zero")
    assert run.status == 0 and run.err == "Note: The split template does not use --floor.\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("new out.xlsx --from bad.csv", 'bad.csv: row 2, column "forecast": found the text "lots"'),
        ("new out.xlsx --from missing.csv", "cannot be read"),
        ("new out.xlsx --alpha 0.9", "for 90% coverage use 0.1"),
        ("new out.csv", "must end in .xlsx"),
        ("new nowhere/out.xlsx --template split", "cannot be written"),
        ("bands bad.csv -o out.csv", "row 2"),
        ("bands bad.csv -o bad.csv --force", "is the history being read"),
        ("bands bad.csv --since soon", "like 2026-03-14"),
        ("bands bad.csv --method aci --whole-path", "whole_path works with"),
        ("refresh .", "no .xlsx or .xlsm workbook"),
        ("addin bad.csv", "cannot be made a folder"),
        ("addin", "Say what to do"),
        ("addin out --uninstall", "Name no FOLDER"),
    ],
)
def test_bad_input_leaves_nothing_behind(arguments, message, cli, tmp_path):
    (tmp_path / "bad.csv").write_text(
        "as_of,outcome_date,forecast,actual\n2026-01-01,2026-02-01,lots,5\n"
    )
    run = cli(*arguments.split())
    assert run.status == 2 and message in run.err and not run.out
    assert [path.name for path in tmp_path.iterdir()] == ["bad.csv"]


@pytest.mark.parametrize("method", ["split", "aci", "auto"])
def test_bands_prints_pythons_answers_in_the_files_order(method, cli, tmp_path):
    frame = messy(0, 60).sample(frac=1, random_state=0).replace({"S0": 'Expo, "West"'})
    frame.to_csv(tmp_path / "in.csv", index=False)
    printed = pd.read_csv(
        io.StringIO(cli("bands", "in.csv", "--alpha", "30%", "--method", method).out)
    )
    expected = pacing_bands(frame, 0.3, method)
    figures = expected.drop(columns="status")
    np.testing.assert_allclose(printed[figures.columns], figures, atol=1e-12)
    assert (
        printed.status.tolist() == expected.status.tolist()
        and printed.series.tolist() == frame.series.tolist()
    )


def test_bands_takes_the_same_defaults_and_sides(cli, tmp_path):
    frame = messy(1, 90)
    frame.to_csv(tmp_path / "in.csv", index=False)
    for options, expected in {
        "": pacing_bands(frame, method="auto"),
        "--score sqrt": pacing_bands(frame, method="split", score="sqrt"),
        "--side upper --floor none": pacing_bands(frame, side="upper", floor="none"),
    }.items():
        printed = pd.read_csv(io.StringIO(cli("bands", "in.csv", *options.split()).out))
        np.testing.assert_allclose(printed[["lower", "upper"]], expected[["lower", "upper"]])


def test_the_command_line_offers_every_score():
    assert list(SCORES) == command_line.SCORES


def test_lambdas_prints_what_name_manager_takes(cli):
    printed = dict(re.findall(r"^(\w+)\n(=LAMBDA.*)", cli("lambdas").out, re.M))
    assert list(printed) == list(BODIES) and "_xl" not in "".join(printed.values())
    # The most that its Refers to box is reported to hold.
    assert max(map(len, printed.values())) <= 2_084
    assert printed["CONFORMAL_BAND"].startswith("=LAMBDA(forecast,scores,[alpha],[score],")


@pytest.mark.parametrize("terminal", [True, False])
def test_a_slow_command_says_what_it_is_doing_on_a_terminal(terminal, cli, monkeypatch):
    monkeypatch.setattr(progress, "PATIENCE", 0)
    monkeypatch.setattr(progress, "TICK", 0.005)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    assert ("Working out the formulas... " in cli("new", "book.xlsx").err) is terminal


def test_the_program_ends_after_its_output_and_the_libraries_tidying():
    program = (
        "import atexit, xl_conformal.cli as cli\n"
        "def main():\n"
        "    atexit.register(print, 'tidied', end='')\n"
        "    print('said', end=' ')\n"
        "    return 1\n"
        "cli.main = main\n"
        "cli.run()"
    )
    quiet = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, env=quiet)
    assert (run.returncode, run.stdout, run.stderr) == (1, b"said tidied", b"")


@pytest.mark.parametrize("command", ["new other.xlsx", "refresh book.xlsx", "lambdas"])
def test_a_report_to_a_full_disk_is_a_plain_refusal(command, cli, tmp_path):
    assert cli("new", "book.xlsx").status == 0
    with open("/dev/full", "w") as full:
        program = [sys.executable, "-m", "xl_conformal", *command.split()]
        run = subprocess.run(program, stdout=full, stderr=subprocess.PIPE, text=True, cwd=tmp_path)
    assert run.returncode == 2
    assert run.stderr.startswith("xl-conformal: The output cannot be written")
    assert run.stderr.count("\n") == 1
