"""Forecast from each window: a smoothed level, a slope and a season; and how far off it may be."""

from typing import NamedTuple

import numpy as np

from ..ranks import Flags, Floats, Ints
from . import seasons, smoothing, spreads
from .windows import ages, faded_mean

# A window holds whole cycles: enough for this many periods, and at least this many.
WINDOW_PERIODS, WINDOW_CYCLES = 120, 4
# With no season given, the least error picks from none and those of quarters, days, months, hours
# and weeks.
USUAL_SEASONS = (4, 7, 12, 24, 52)
# A season is tried from this many cycles on, and must beat the best so far by this factor.
CYCLES_TO_TRY, MARGIN = 1.5, 1.05
# Slopes of years, quarters and months last. Those of shorter periods die away at this rate, or
# at the share of the window that a line explains, to this power: so an exact line goes on.
LASTING_SEASONS, DAMPING, STRAIGHTNESS = (1, 4, 12), 0.9, 10
# The level of those shorter periods also returns toward its mean: by this share at most, half of
# it in this many steps. The mean is of values that fade with this half-life.
RETURN_SHARE, RETURN_STEPS, MEAN_HALF_LIFE = 0.7, 5, 24
# The half-life, in periods, of the values behind the recent slope: by season, and for the rest.
SLOPE_HALF_LIVES, SLOPE_HALF_LIFE = {1: 1.2, 4: 2.3}, 4.0
# The whole window's slope is believed for years and quarters, and otherwise only if it fits well.
SLOPE_DOUBTS, SLOPE_DOUBT = {1: 0.05, 4: 0.05}, 14


class Fit(NamedTuple):
    """A row for each window and a column for each step. Spreads are mean errors to be expected."""

    forecast: Floats
    spread_below: Floats
    spread_above: Floats
    # One column each: the mean one-step error, and 0 where nothing seen is negative, or else NaN.
    error: Floats
    floor: Floats


def window_width(season: int | None) -> int:
    if season is None:
        return max(map(window_width, USUAL_SEASONS))
    cycle = seasons.longest_cycle(season)
    return cycle * max(-(-WINDOW_PERIODS // cycle), WINDOW_CYCLES)


def fit(windows: Floats, season: int | None, horizon: int) -> Fit:
    """Each window ends on a value, and has NaN for gaps. No window's answer depends on another."""
    if season is not None:
        return _with_season(windows, season, horizon)
    best = _with_season(windows, 1, horizon)
    counts = (~np.isnan(windows)).sum(axis=1)
    for usual in USUAL_SEASONS:
        rows = np.flatnonzero(counts >= CYCLES_TO_TRY * usual)
        if len(rows):
            rival = _with_season(windows[rows], usual, horizon)
            wins = (MARGIN * rival.error < best.error[rows])[:, 0]
            for kept, better in zip(best, rival, strict=True):
                kept[rows[wins]] = better[wins]
    return best


def _whole_cycles(windows: Floats, season: int) -> Floats:
    """Cut or padded at the old end. Cycles that no window reaches would only cost time."""
    used = windows.shape[1] - int(np.isnan(windows).all(axis=0).argmin())
    cycle = seasons.longest_cycle(season, used)
    width = min(window_width(season), cycle * -(-max(used, 2) // cycle))
    cycles = np.full((len(windows), width), np.nan)
    cycles[:, -windows.shape[1] :] = windows[:, -width:]
    return cycles


def _with_season(windows: Floats, season: int, horizon: int) -> Fit:
    windows = _whole_cycles(windows, season)
    seen = ~np.isnan(windows)
    count = seen.sum(axis=1, keepdims=True)
    lowest = np.fmin.reduce(windows, axis=1, keepdims=True)
    highest = np.fmax.reduce(windows, axis=1, keepdims=True)
    # In units of the largest value, so that no square overflows.
    unit = np.maximum(np.maximum(highest, -lowest), np.finfo(float).tiny)
    values = np.where(seen, windows / unit, 0)
    positive, never_negative = lowest / unit > smoothing.EXACT, lowest >= 0

    pattern = seasons.pattern_of(values, seen, positive, season)
    adjusted = pattern.removed(values) * seen
    steps = np.arange(1, horizon + 1)
    path, spread, size, error = _ahead(adjusted, seen, positive, pattern.fitted, season, steps)

    places = (steps - 1) % pattern.factor.shape[1]
    path *= pattern.factor[:, places]
    floor = np.where(never_negative, 0, np.nan)
    forecast = np.fmax(path + pattern.shift[:, places], floor)

    spread *= np.where(never_negative, spreads.by_level(path, size, error), 1)
    below, above = spreads.skewed(spread, forecast, count, positive, never_negative)
    return Fit(forecast * unit, below * unit, above * unit, error * unit, floor)


def _ahead(
    adjusted: Floats, seen: Flags, positive: Flags, fitted: Floats, season: int, steps: Ints
) -> tuple[Floats, Floats, Floats, Floats]:
    """The path and spread of values without their season; their usual size and one-step error."""
    counted, count = seen.astype(float), seen.sum(axis=1, keepdims=True)
    half_life = SLOPE_HALF_LIVES.get(season, SLOPE_HALF_LIFE)
    doubt = SLOPE_DOUBTS.get(season, SLOPE_DOUBT)
    slope, explained = smoothing.slope_of(adjusted, seen, half_life, doubt)
    level = smoothing.level_of(adjusted + slope * ages(seen.shape[1]), seen)

    error, long_error = spreads.one_step(level, fitted, count)
    size = faded_mean(np.abs(adjusted), counted, spreads.LONG_HALF_LIFE)
    if season in LASTING_SEASONS:
        path = level.latest + slope * steps
        drift = positive * spreads.drift_of(error, size, season, count)
        spread = spreads.grown(error, level, slope, count, steps, drift)
    else:
        mean = faded_mean(adjusted, counted, MEAN_HALF_LIFE)
        returned = RETURN_SHARE * (1 - explained) * steps / (steps + RETURN_STEPS)
        travel = np.cumsum(np.maximum(DAMPING, explained**STRAIGHTNESS) ** steps, axis=1)
        path = level.latest + slope * travel + (mean - level.latest) * returned
        scatter = faded_mean(np.abs(adjusted - mean) * counted, counted, spreads.LONG_HALF_LIFE)
        spread = spreads.grown(error, level, slope, count, steps)
        spread = spreads.settled(spread, scatter, returned)

    spread *= spreads.by_place(level, season)[:, (steps - 1) % season] * spreads.by_shortness(count)
    return path, spread, size, long_error
