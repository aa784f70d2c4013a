"""Print the table of docs/auto.md: how narrow each method's bands are on real histories.

python benchmarks/width.py HISTORY.csv=ALPHA ...
"""

import sys
from pathlib import Path

import numpy as np
from timing import line, table

import xl_conformal as xc
from xl_conformal.core.bands import Band, interval_score

ENOUGH_KNOWN = 19


def one_band_for_all(frame, alpha):
    """What MAPIE and crepes give by default: one quantile of all the absolute errors known."""
    errors = (frame.actual - frame.forecast).abs()
    by_day = {
        day: xc.conformal_q(errors[frame.outcome_date <= day], alpha) for day in set(frame.as_of)
    }
    return Band(frame.forecast - frame.as_of.map(by_day), frame.forecast + frame.as_of.map(by_day))


def compare(path, alpha):
    frame = xc.read_history(path)
    judged = xc.pacing_bands(frame, alpha, score="absolute").n >= ENOUGH_KNOWN
    size = frame.actual.abs().groupby(frame.series).transform("mean")

    def score(band):
        if not np.isfinite(band.upper[judged]).all():
            return np.inf
        return (interval_score(frame.actual, band, alpha) / size)[judged].mean()

    cells, baseline = [], score(one_band_for_all(frame, alpha))
    for method in ("split", "aci", "auto"):
        bands = xc.pacing_bands(frame, alpha, method)
        covered = 1 - xc.conformal_miss(frame.actual, bands.lower, bands.upper)[judged].mean()
        gain = baseline / score(bands)
        cells.append(f"{gain:.2f} at {covered:.1%}" if gain else "some rows have no band")
    line(Path(path).stem, f"{1 - alpha:.0%}", *cells)


if __name__ == "__main__":
    table("Gain, and coverage", "History", "Target", "split", "aci", "auto")
    for argument in sys.argv[1:]:
        name, _, level = argument.rpartition("=")
        compare(name, float(level))
