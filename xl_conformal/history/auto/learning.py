"""Learn a correction to each forecast, and the likely size of its error, as outcomes arrive."""

import numpy as np

from ...core.calibrate import members
from ...core.pooled_ridge import PooledRidge
from ...core.ranks import Flags, Floats, Ints
from ..checked import History
from .signals import Signals

# Refitting only when the closed rows have grown by this much keeps the work in step with the rows.
GROWTH = 1.1
# How many editions it takes to move a fit: for all rows, a lead time, a series, and both.
CENTRE_PULLS, WIDTH_PULLS = (50, 100, 100, 50), (60, 200, 200, 200)
WORST_SURPRISE = 4
# Few enough rows that their products stay in the processor's cache.
BLOCK_ROWS = 4_000


def _refit_dates(closes: Floats) -> Floats:
    dates, counts = np.unique(closes, return_counts=True)
    closed, chosen = np.cumsum(counts), [0]
    while chosen[-1] < len(dates):
        chosen.append(
            max(chosen[-1] + 1, int(np.searchsorted(closed, closed[chosen[-1]] * GROWTH)))
        )
    return dates[chosen[:-1]]


def learned(history: History, known: Flags, signals: Signals) -> tuple[Floats, Floats]:
    """Each row's centre and scale, from fits to the editions that had closed by its day."""
    error = np.clip((history.actual - history.forecast) / signals.unit, -1e9, 1e9)
    lead = np.floor(2 * np.log2(np.maximum(history.days, 0) + 1)).astype(np.intp)
    centres = PooledRidge(history.series, lead, signals.of_centre.shape[1], CENTRE_PULLS)
    widths = PooledRidge(history.series, lead, signals.of_width.shape[1], WIDTH_PULLS)
    refits = _refit_dates(history.closes[known])
    by_cell = np.lexsort((history.days, history.edition, centres.cell))

    def batches(refit: Ints) -> list[Ints]:
        return [by_cell[rows] for rows in members(refit[by_cell], len(refits) + 1)]

    arrivals = batches(np.where(known, np.searchsorted(refits, history.closes), len(refits)))
    forecasts = batches(np.searchsorted(refits, history.as_of, "right"))
    # An edition's rows share one actual, so together they count once.
    weight = 1 / np.bincount(history.edition, known).clip(1)[history.edition]
    shift, log_width = np.zeros((2, history.size))
    for arrived, rows in zip(arrivals[:-1], forecasts[1:], strict=True):
        for new in np.array_split(arrived, 1 + len(arrived) // BLOCK_ROWS):
            width = np.exp(log_width[new])
            surprise = np.abs(error[new] - shift[new]) / width
            # Huber's weights for the centre, and one step of a gamma regression for the width.
            trust = np.minimum(1 / width, 3) / np.maximum(surprise, 1)
            centres.learn(new, signals.of_centre[new], error[new], weight[new] * trust)
            target = log_width[new] + np.minimum(surprise, WORST_SURPRISE) - 1
            widths.learn(new, signals.of_width[new], target, weight[new])
        if len(rows):
            shift[rows] = centres.predict(rows, signals.of_centre[rows])
            log_width[rows] = widths.predict(rows, signals.of_width[rows]).clip(-3, 3)
    return history.forecast + shift * signals.unit, signals.unit * np.exp(log_width)
