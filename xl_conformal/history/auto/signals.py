"""What was known on each row's day that might say where its actual will fall, and how surely."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.ranks import Floats
from .. import dated
from ..checked import History
from .recent import Known, faded, known_sums

EDITIONS, ROWS = 32, 16
YEAR, FORTNIGHT = 364, 14
FURTHEST = 6


@dataclass
class Signals:
    """`size` is how big a row's figures are, never 0. `unit` is a first guess at its error.

    `of_centre` is measured in that unit, and `of_width` in logs of it. A missing signal is 0.
    """

    size: Floats
    unit: Floats
    of_centre: Floats
    of_width: Floats


def _usual_error(history: History, known: Known, size: Floats) -> Floats:
    """The error that a forecast of this size has had at this checkpoint, in any series."""
    share = np.minimum(np.abs(history.actual - history.forecast) / size, 2)
    usual = np.ones(history.size)
    for at in known.pooled:
        if len(at.donors):
            running = np.cumsum(share[at.donors]) / np.arange(1, len(at.donors) + 1)
            # The first editions get no band. Once closed, they are measured against one another.
            cohort = np.searchsorted(history.closes[at.donors], history.closes[at.rows], "right")
            usual[at.rows] = running[np.where(at.stop > 0, at.stop, np.maximum(cohort, 1)) - 1]
    return np.maximum(usual, 1e-6) * size


def _revision(history: History) -> Floats:
    """How far the forecast has moved since the edition's last one."""
    rows = np.flatnonzero(~np.isnan(history.forecast))
    rows = rows[np.lexsort((history.as_of[rows], history.edition[rows]))]
    follows = np.diff(history.edition[rows]) == 0
    moved = np.full(history.size, np.nan)
    moved[rows[1:][follows]] = np.diff(history.forecast[rows])[follows]
    return moved


def _so_far(history: History, values: Floats, window: int) -> Floats:
    """The mean of something known when a forecast is made, over the series' latest forecasts."""
    sums, count = known_sums(
        history, values[:, None], ~np.isnan(values), history.as_of, history.series, window
    )
    return (sums / np.where(count, count, np.nan))[:, 0]


def _year_before(history: History, at: dated.Checkpoint, values: Floats) -> Floats:
    """`values` for the series' edition that closed nearest to a year earlier."""
    if not len(at.donors):
        return np.full(len(at.rows), np.nan)
    stamps = history.series[at.donors] * 1e6 + history.closes[at.donors]
    wanted = history.series[at.rows] * 1e6 + history.closes[at.rows] - YEAR
    near = np.searchsorted(stamps, wanted) - np.array([[1], [0]])
    usable = (near >= at.start) & (near < at.stop)
    near = near.clip(0, len(stamps) - 1)
    gaps = np.where(usable, np.abs(stamps[near] - wanted), np.inf)
    nearest = np.where(gaps[0] < gaps[1], *near)
    return np.where(gaps.min(axis=0) <= FORTNIGHT, values[at.donors[nearest]], np.nan)


def signals(history: History, known: Known) -> Signals:
    forecast, error = history.forecast, history.actual - history.forecast
    # The series' own past at this checkpoint, from its last edition alone to a long memory.
    bias, level, spread, mass = (np.full((count, history.size), np.nan) for count in (2, 3, 4, 4))
    pace, last_year, same_weekday, typical = np.full((4, history.size), np.nan)
    for at in known.by_series:
        errors, actuals = at.latest(error, EDITIONS), at.latest(history.actual, EDITIONS)
        bias[:, at.rows] = faded(errors, 0.2, 12)[0]
        level[:, at.rows] = faded(actuals, 0.2, 2, 12)[0]
        spread[:, at.rows], mass[:, at.rows] = faded(np.abs(errors), 0.2, 1.5, 5, 16)
        typical[at.rows] = faded(np.abs(actuals), 4)[0][0]
        pace[at.rows] = history.to_date[at.rows] - faded(at.latest(history.to_date, 8), 4)[0][0]
        last_year[at.rows] = _year_before(history, at, error)
    weekday = np.nan_to_num(history.closes).astype(np.intp) % 7
    for at in dated.checkpoints(history, known.rows, history.series * 7 + weekday):
        same_weekday[at.rows] = faded(at.latest(error, 16), 8)[0][0]

    typical = np.where(np.isnan(typical), _so_far(history, np.abs(forecast), history.size), typical)
    size = np.fmax(np.abs(forecast), typical / 2)
    size = np.where(size > 0, size, 1.0)
    usual = _usual_error(history, known, size)
    # The other series count for two editions at first, and fade as this one builds a record.
    borrowed = 2 * 0.5 ** (mass[3] / 4)
    unit = (np.nan_to_num(spread[2] * mass[2]) + borrowed * usual) / (mass[2] + borrowed)
    unit = np.maximum(unit, usual / 1000)

    revision, (lower, upper) = _revision(history), history.published
    offsets = [*bias, *(level - forecast), same_weekday, last_year, revision, pace]
    offsets += [3 * _so_far(history, revision, ROWS), (lower + upper) / 2 - forecast]
    sizes = [
        *spread[[0, 1, 3]],
        usual,
        revision,
        level[1] - forecast,
        last_year,
        (upper - lower) / 3,
    ]
    sizes.append(unit * forecast / np.where(typical > 0, typical, np.nan))
    of_centre = _in_units(offsets, unit).clip(-FURTHEST, FURTHEST)
    ratios = np.abs(_in_units(sizes, unit))
    of_width = np.log(np.minimum(0.2 + 0.8 * ratios, 30))
    newness = (1 / (1 + mass[2])).astype(np.float32)
    of_width = np.vstack([np.ones_like(newness), newness, of_width])
    for values in (of_centre, of_width):
        values[np.isnan(values)] = 0
    return Signals(size, unit, of_centre.T.copy(), of_width.T.copy())


def _in_units(values: list[Floats], unit: Floats) -> Any:
    """Single precision is ample for a signal, and halves the memory and time of the fits."""
    return np.stack([np.clip(value / unit, -1e6, 1e6).astype(np.float32) for value in values])
