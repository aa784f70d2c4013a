"""Reading files, against pandas' own read_csv on the same file."""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from timing import line, peak_memory, seconds, shown, table

from portfolios import portfolio  # isort: skip

import xl_conformal as xc

ROWS = 1_000_000


def write_tidy(folder, seed):
    portfolio(ROWS // 20, 20, seed, shows=1_000, gap=0.14).to_csv(folder / "rows.csv", index=False)


def write_registrations(folder, seed, timed):
    """Five editions each of twenty shows. With `timed`, nearly every row has its own second."""
    chance = np.random.default_rng(seed)
    editions = pd.DataFrame(
        [
            (f"Show {s:c} {y}", f"{y}-{s % 12 + 1:02}-15")
            for s in range(65, 85)
            for y in range(2021, 2026)
        ],
        columns=["edition", "outcome_date"],
    )
    editions.to_csv(folder / "editions.csv", index=False)
    chosen = editions.iloc[chance.integers(len(editions), size=ROWS)]
    before = pd.to_timedelta(chance.integers(180 * 86_400, size=ROWS), "s")
    when = pd.DatetimeIndex(chosen["outcome_date"]) - before
    rows = {
        "Booking": [f"B{number}" for number in range(ROWS)],
        "Event": chosen["edition"].to_numpy(),
        "Registered on": when if timed else when.normalize(),
        "Status": chance.choice(["Attending", "Cancelled"], ROWS, p=[0.95, 0.05]),
    }
    pd.DataFrame(rows).to_csv(folder / "rows.csv", index=False)


def measure(folder):
    """Our time, our process's peak memory in GB, and then pandas' time."""
    editions = next(folder.glob("editions.csv"), None)
    ours = seconds(lambda: xc.read_history(folder / "rows.csv", editions=editions), 5)
    peak = peak_memory()
    return ours, peak, seconds(lambda: pd.read_csv(folder / "rows.csv"), 3)


def apart(job, *arguments):
    """In a new process, so that its peak memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(job, *arguments).result()


def run(seed):
    table("Reading a million rows", "File", "Ours", "read_csv", "Ours ÷ read_csv", "Peak memory")
    for name, write, *options in (
        ("a tidy history", write_tidy),
        ("registrations, with dates", write_registrations, False),
        ("registrations, with times", write_registrations, True),
    ):
        with tempfile.TemporaryDirectory() as folder:
            apart(write, Path(folder), seed, *options)
            ours, peak, theirs = apart(measure, Path(folder))
        line(name, shown(ours), shown(theirs), f"{ours / theirs:.1f}×", f"{peak:.2f} GB")
