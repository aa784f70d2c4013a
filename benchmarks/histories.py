"""How pacing_bands grows with its input. No peer has the dated rule."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from timing import line, peak_memory, seconds, shown, table

from portfolios import portfolio  # isort: skip

import xl_conformal as xc

SIZES = (1_000, 10_000, 100_000, 1_000_000)
OPTIONS = {
    "split": {"method": "split"},
    "aci": {"method": "aci"},
    "auto": {"method": "auto"},
    "whole path": {"whole_path": True},
}


def measure(rows, options, seed):
    """The time, the time of split just after it, and the peak memory in GB."""
    editions = rows // 20
    frame = portfolio(
        editions, 20, seed, shows=max(9, editions // 50), gap=min(40, 7_000 / editions)
    )
    times = (
        seconds(lambda o=o: xc.pacing_bands(frame, **o), 4) for o in (options, OPTIONS["split"])
    )
    return *times, peak_memory()


def run(seed):
    sizes = (f"{rows:,} rows" for rows in SIZES)
    table("pacing_bands", "Method", *sizes, "Last ÷ previous", "Worst ÷ split", "Peak memory")
    for name, options in OPTIONS.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            runs = [process.submit(measure, rows, options, seed).result() for rows in SIZES]
        times, worst = [run[0] for run in runs], max(run[0] / run[1] for run in runs)
        ratios = f"{times[-1] / times[-2]:.1f}×", f"{worst:.1f}×" if name != "split" else ""
        line(name, *map(shown, times), *ratios, f"{runs[-1][2]:.2f} GB")
