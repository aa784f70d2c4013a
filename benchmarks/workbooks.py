"""Refresh against openpyxl, recalculation in LibreOffice, and the commands from a cold start."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import openpyxl
from timing import line, seconds, shown, table, versus, versus_table

import libreoffice  # isort: skip
from portfolios import portfolio  # isort: skip

import xl_conformal as xc

ALL_SHEETS = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1"


def command(*arguments):
    subprocess.run(
        [sys.executable, "-m", "xl_conformal", *map(str, arguments)],
        check=True,
        capture_output=True,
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


def recalculating(folder, books):
    def load(path):
        bare = libreoffice.strip_results(path, folder / "bare.xlsx")
        return seconds(lambda: libreoffice.convert(bare, folder / "out", ALL_SHEETS), 12)

    openpyxl.Workbook().save(folder / "blank.xlsx")
    blank = load(folder / "blank.xlsx")
    title = "LibreOffice: start, load, recalculate and export"
    table(title, "Pacing workbook", "Time", "÷ one with a single row", "÷ a blank workbook")
    times = {rows: load(book) for rows, (_, book, _) in books.items()}
    for rows, duration in list(times.items())[1:]:
        line(
            f"{rows:,} rows",
            shown(duration),
            f"{duration / times[1]:.1f}×",
            f"{duration / blank:.1f}×",
        )


def commands(folder, books):
    sizes = (1_200, 12_000)
    table("Commands, from a cold start", "Command", *(f"{rows:,} rows" for rows in sizes))
    line("--help", shown(seconds(lambda: command("--help"))), "")
    jobs = {
        "bands": lambda source, book: ("bands", source),
        "new": lambda source, book: ("new", folder / "new.xlsx", "--from", source, "--force"),
        "refresh --check": lambda source, book: ("refresh", book, "--check"),
    }
    for name, job in jobs.items():
        line(name, *(shown(seconds(lambda a=job(*books[rows][:2]): command(*a))) for rows in sizes))  # noqa: B008


def run(seed):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        books = {rows: prepared(folder, rows, seed) for rows in (1, 1_200, 2_000, 12_000)}
        for section in (refreshing, recalculating, commands):
            section(folder, books)
