"""How pacing_bands grows with its input. No peer has the dated rule."""

import resource
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from timing import line, seconds, shown, table

from portfolios import portfolio  # isort: skip

import xl_conformal as xc

SIZES = (1_000, 10_000, 100_000, 1_000_000)
OPTIONS = {
    "split": {},
    "aci": {"method": "aci"},
    "auto": {"method": "auto"},
    "whole path": {"whole_path": True},
}


def measure(rows, options, seed):
    editions = rows // 20
    frame = portfolio(
        editions, 20, seed, shows=max(9, editions // 50), gap=min(40, 7_000 / editions)
    )
    duration = seconds(lambda: xc.pacing_bands(frame, **options))
    return duration, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def run(seed):
    table(
        "pacing_bands",
        "Method",
        *(f"{rows:,} rows" for rows in SIZES),
        "Last ÷ previous",
        "Peak memory",
    )
    for name, options in OPTIONS.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            times, peaks = zip(
                *(process.submit(measure, rows, options, seed).result() for rows in SIZES),
                strict=True,
            )
        line(name, *map(shown, times), f"{times[-1] / times[-2]:.1f}×", f"{peaks[-1]:.2f} GB")
