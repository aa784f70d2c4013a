"""The guides, followed from top to bottom. The expected values are those that they print.

In a console block, a line after `$` is run, and the others are lines of its output. A quotation is
on the Board as it then stands. A table straight after a block is in the file that `-o` wrote.
"""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from pages import board

DOCS = Path(__file__).parent.parent / "docs"
EXAMPLES = DOCS / "examples"
GUIDES = ["organiser", "planner"]
STEP = re.compile(
    r"^```console\n(?P<console>(?s:.*?))^```\n(?:\n(?P<table>(?:\|.*\n)+))?"
    r"|^> (?P<quotation>.*)"
    r"|`(?P<inline>xl-conformal [^`]*)`",
    re.MULTILINE,
)


def text(guide):
    return (DOCS / f"{guide}.md").read_text(encoding="utf-8")


def run(cli, command, quoted=()):
    program, *arguments = shlex.split(command)
    assert program == "xl-conformal"
    result = cli(*arguments)
    assert result.status == 0, result.err + result.out
    for line in quoted:
        assert line in (result.err + result.out).splitlines()
    return arguments


def check_table(table, path):
    headings, _, *rows = (line.strip("| ").split(" | ") for line in table.splitlines())
    saved = pd.read_excel(path, engine="calamine")[headings].head(len(rows))
    assert [[name, *(f"{x:,.0f}" for x in figures)] for name, *figures in saved.values] == rows


@pytest.mark.parametrize("guide", GUIDES)
def test_commands_give_what_is_quoted(guide, cli, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "docs" / "examples")
    book, ran = None, 0
    for step in STEP.finditer(text(guide)):
        if step["quotation"]:
            cells = [str(cell) for row in board(book) for cell in row]
            assert any(step["quotation"] in cell for cell in cells), cells
            continue
        for command in re.split(r"^\$ ", step["console"] or f"$ {step['inline']}", flags=re.M)[1:]:
            line, *quoted = command.splitlines()
            arguments = run(cli, line, quoted)
            book = book or tmp_path / arguments[1]
            ran += 1
        if step["table"]:
            check_table(step["table"], arguments[arguments.index("-o") + 1])
    assert ran == text(guide).count("xl-conformal ") > 0


@pytest.mark.parametrize("guide", GUIDES)
def test_links_lead_somewhere(guide):
    for name, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", text(guide)):
        assert (DOCS / name).is_file()
        if anchor:
            headings = re.findall(r"^#+ (.*)", (DOCS / name).read_text(encoding="utf-8"), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("guide", GUIDES)
def test_the_picture_is_small_and_of_the_guides_own_workbook(guide):
    options = runpy.run_path(str(EXAMPLES / "pictures.py"))["PICTURES"][guide]
    typed = [f"docs/examples/{x.name}" if isinstance(x, Path) else x for x in options]
    assert f".xlsx {' '.join(typed)}\n" in text(guide)
    assert (DOCS / f"{guide}.png").stat().st_size < 120_000


def test_example_files_say_that_they_are_synthetic():
    for path in EXAMPLES.glob("*.csv"):
        assert path.read_text(encoding="utf-8").startswith("Synthetic"), path
