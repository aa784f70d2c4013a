"""Refresh against openpyxl, recalculation in LibreOffice, and the commands from a cold start."""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import openpyxl
import pandas as pd
from timing import line, seconds, shown, table, versus, versus_table

import libreoffice  # isort: skip
from portfolios import portfolio  # isort: skip

import xl_conformal as xc
from xl_conformal.xlsx.engine import kept

FIRST_RELEASE = "4b3dc2f"
AS_THE_COMMAND = (
    "import gc, os, sys; gc.disable(); os.environ['OPENBLAS_NUM_THREADS'] = '1'; "
    "sys.modules['pyarrow'] = None"
)
LIBRARIES = "import pandas, openpyxl, charset_normalizer"
ALL_SHEETS = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1"


def command(*arguments, home=None):
    """Run from `home`, so that any copy of the package there is the one used."""
    subprocess.run(
        [sys.executable, "-m", "xl_conformal", *map(str, arguments)],
        check=True,
        capture_output=True,
        cwd=home,
    )


def prepared(folder, rows, seed):
    """A workbook of so many rows, its history, and the week that comes next."""
    frame = portfolio(rows // 20 + 12, 20, seed, gap=min(40, 100_000 / rows))
    today = frame.as_of[rows - 1]
    source, book, week = (
        folder / name for name in (f"{rows}.csv", f"{rows}.xlsx", f"{rows} week.csv")
    )
    frame[:rows].assign(actual=frame.actual.mask(frame.outcome_date > today)).to_csv(
        source, index=False
    )
    later = frame[rows:]
    later[later.as_of.sub(today).dt.days <= 7].to_csv(week, index=False)
    command("new", book, "--from", source)
    return source, book, week


def refreshing(folder, books):
    versus_table("Refresh")
    work, peer = folder / "work.xlsx", "openpyxl load and save"
    bare = {}
    for rows in (1_200, 12_000):
        _, book, week = books[rows]
        ours = seconds(
            lambda week=week: xc.refresh(work, week), 5, lambda book=book: shutil.copy(book, work)
        )
        bare[rows] = seconds(lambda book=book: openpyxl.load_workbook(book).save(work), 5)
        versus(f"Append a week to {rows:,} rows", ours, peer, bare[rows])
    (many := folder / "many").mkdir()
    copies = [shutil.copy(books[1_200][1], many / f"{number}.xlsx") for number in range(20)]
    theirs = seconds(lambda: [openpyxl.load_workbook(copy).save(work) for copy in copies])
    ours = seconds(lambda: command("refresh", many, "--append", books[1_200][2]))
    versus("The command, on 20 workbooks of 1,200 rows", ours, f"{peer}, each in turn", theirs)
    whole, bounded = (filled_down(work, scores) for scores in ("$A:$A", "$A$2:$A$51"))
    versus("2,000 calls on a whole column", whole, "the same on 50 cells", bounded)


def filled_down(path, scores):
    book = openpyxl.Workbook()
    for row in range(1, 2_002):
        error = "Error" if row == 1 else row / 300 if row <= 51 else None
        book.active.append([error, 100 + row, f"=CONFORMAL_BAND(B{row},{scores})"])
    return seconds(lambda: xc.refresh(path), 3, lambda: book.save(path))


def cpu_seconds(job):
    """Of the programs that `job` starts: the least of three runs."""

    def once():
        before = sum(os.times()[2:4])
        job()
        return sum(os.times()[2:4]) - before

    return min(once() for _ in range(3))


def recalculating(folder, books):
    def load(path, kind):
        bare = libreoffice.strip_results(path, folder / "bare.xlsx")
        return cpu_seconds(lambda: libreoffice.convert(bare, folder / "out", kind))

    openpyxl.Workbook().save(folder / "blank.xlsx")
    blank = {kind: load(folder / "blank.xlsx", kind) for kind in (ALL_SHEETS, "xlsx")}
    title = "LibreOffice: CPU time to start, load, recalculate and export"
    table(title, "Pacing workbook", "As CSV", "÷ a blank file", "As xlsx", "÷ a blank file")
    for rows, (_, book, _) in books.items():
        times = {kind: load(book, kind) for kind in blank}
        pairs = ((shown(times[kind]), f"{times[kind] / blank[kind]:.1f}×") for kind in blank)
        line(f"{rows:,} rows", *(cell for pair in pairs for cell in pair))


def first_release(folder):
    """Its source, from this repository's history."""
    archive = subprocess.run(
        ["git", "-C", Path(__file__).parent.parent, "archive", FIRST_RELEASE, "xl_conformal"],
        check=True,
        capture_output=True,
    )
    subprocess.run(["tar", "-xC", folder], input=archive.stdout, check=True)
    return folder


def commands(folder, books):
    (old := folder / "old").mkdir()
    # As pip leaves them. Otherwise each run would compile the source again.
    for home in (first_release(old), Path(xc.__file__).parent):
        compileall.compile_dir(home, quiet=1)
    versus_table("Commands, from a cold start")
    for rows in (1_200, 12_000):
        source, _, week = books[rows]
        counts = counts_of(source, folder / "counts.csv")
        other = ("new", "other.xlsx", "--force", "--from")
        jobs = {
            "`new`": ("new", "book.xlsx", "--force", "--from", source),
            "`refresh --append`": ("refresh", "work.xlsx", "--append", week),
            "`refresh --check`": ("refresh", "work.xlsx", "--check"),
            "`new` from counts": (*other, counts),
            "`new --template split`": (*other, source, "--template", "split"),
            "`bands`": ("bands", source),
        }
        for name, job in jobs.items():
            theirs, ours = in_turn(job, old, folder)
            versus(f"{name}, {rows:,} rows", ours, "0.1.0", theirs)
        theirs, ours_at_first = in_turn(jobs["`new`"], old, folder, first_run=True)
        versus(f"`new`, first run after installing, {rows:,} rows", ours_at_first, "0.1.0", theirs)
        [outlook] = in_turn(("outlook", source), folder)
        versus(f"`outlook`, {rows:,} rows", outlook, "our `bands`", ours)
    libraries = [sys.executable, "-c", f"{AS_THE_COMMAND}; {LIBRARIES}; os._exit(0)"]
    line(
        "Only loading the libraries",
        shown(seconds(partial(subprocess.run, libraries, check=True), 4)),
        "",
        "",
        "",
    )


def counts_of(source, path):
    """The same history, as an organiser with no forecasts would have it."""
    frame = pd.read_csv(source, parse_dates=["as_of", "outcome_date"])
    sold = 1 - (frame.outcome_date - frame.as_of).dt.days / 150
    frame.assign(to_date=(frame.pop("forecast") * sold).round()).to_csv(path, index=False)
    return path


def in_turn(job, *homes, runs=9, first_run=False):
    """The best time from each home. They take turns, so that a busy spell slows them all."""
    times = {home: [] for home in homes}
    for home in homes * runs:
        if first_run:
            kept.FILE.unlink(missing_ok=True)
        if "work.xlsx" in job:
            shutil.copy(home / "book.xlsx", home / "work.xlsx")
        times[home].append(seconds(partial(command, *job, home=home), 0))
    return [min(each) for each in times.values()]


def run(seed):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        books = {rows: prepared(folder, rows, seed) for rows in (1_200, 2_000, 12_000, 20_000)}
        for section in (refreshing, recalculating, commands):
            section(folder, books)
