"""Averages of what had become known by each row's day."""

import numpy as np
import pandas as pd

from ...core.ranks import Flags, Floats, Ints
from .. import dated
from ..checked import History


class Known:
    """The rows that can be learned from, and the dated rule's walks over them, made once."""

    def __init__(self, history: History, rows: Flags) -> None:
        self.rows = rows
        self.by_group = list(dated.checkpoints(history, rows, history.group))
        everyone = np.zeros_like(history.group)
        grouped = history.group.any()
        self.pooled = list(dated.checkpoints(history, rows, everyone)) if grouped else self.by_group
        self.by_series = list(dated.checkpoints(history, rows, history.series))


def faded(latest: Floats, *half_lives: float) -> tuple[Floats, Floats]:
    """For each half-life, row means that favour the first columns, and the weight behind them."""
    weights = 0.5 ** (np.arange(latest.shape[1]) / np.array(half_lives)[:, None])
    present = ~np.isnan(latest)
    mass = np.einsum("rc,hc->hr", present.astype(float), weights)
    total = np.einsum("rc,hc->hr", np.where(present, latest, 0), weights)
    return total / np.where(mass, mass, np.nan), mass


def known_sums(
    history: History, values: Floats, rows: Flags, known_on: Floats, groups: Ints, window: int
) -> tuple[Floats, Floats]:
    """Column sums and a count, over the latest of `rows` in each row's group, at any checkpoint."""
    used = np.flatnonzero(rows)
    dates = np.unique(known_on[used])
    base = groups.astype(np.int64) * (len(dates) + 1)
    keys = base[used] + np.searchsorted(dates, known_on[used])
    order = np.lexsort((-history.days[used], keys * history.editions + history.edition[used]))
    used, keys = used[order], keys[order]
    start = np.searchsorted(keys, base)
    stop = np.searchsorted(keys, base + np.searchsorted(dates, history.as_of, "right"))
    first = np.maximum(start, stop - window)
    # Each group is summed alone, so that not even rounding carries one's future into another.
    running = np.zeros((len(used) + 1, values.shape[1]))
    running[:-1] = pd.DataFrame(values[used], copy=False).groupby(groups[used]).cumsum()
    sums = running.take(np.where(stop > start, stop - 1, -1), axis=0)
    sums -= running.take(np.where(first > start, first - 1, -1), axis=0)
    return sums, (stop - first)[:, None].astype(float)
