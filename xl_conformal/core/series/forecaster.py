"""Forecast from each window: a smoothed level, a slope and a season; and how far off it may be."""

from typing import NamedTuple

import numpy as np

from ..ranks import Floats, Ints
from . import seasons, smoothing
from .smoothing import Level
from .windows import ages, ratio

# A window holds whole cycles: enough for this many periods, and at least this many.
WINDOW_PERIODS, WINDOW_CYCLES = 120, 4
# With no season given, the least error picks from none and those of quarters, days, months, hours
# and weeks.
USUAL_SEASONS = (4, 7, 12, 24, 52)
# Slopes of years, quarters and months last. Those of shorter periods die away at this rate.
LASTING_SEASONS, DAMPING = (1, 4, 12), 0.9
# The half-life, in periods, of the values behind the recent slope: by season, and for the rest.
SLOPE_HALF_LIVES, SLOPE_HALF_LIFE = {1: 1.2, 4: 2.3}, 4.0

# The one-step error is this share of a recent mean and the rest of a long one, by half-life.
RECENT_ERROR, RECENT_HALF_LIFE, LONG_HALF_LIFE = 0.65, 4, 48
# A fit to few values flatters itself, so its spread grows by SHORTNESS / (values + HEAD_START).
SHORTNESS, HEAD_START = 6, 8
# Each step adds this share of the one-step variance, for a level that follows every change.
WANDERING = 0.48
# Such a level may also be turning: the more so, the faster it moves, the more its errors run in
# streaks, and the fewer values have shown otherwise.
TURNING_BY_RATE, TURNING_BY_STREAKS, TURNING_BY_SHORTNESS = 0.02, 0.18, 2.5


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
    return season * max(-(-WINDOW_PERIODS // season), WINDOW_CYCLES)


def fit(windows: Floats, season: int | None, horizon: int) -> Fit:
    """Each window ends on a value, and has NaN for gaps. No window's answer depends on another."""
    if season is not None:
        return _with_season(windows, season, horizon)
    best = _with_season(windows, 1, horizon)
    counts = (~np.isnan(windows)).sum(axis=1)
    for usual in USUAL_SEASONS:
        rows = np.flatnonzero(counts >= 2 * usual)
        if len(rows):
            rival = _with_season(windows[rows], usual, horizon)
            wins = (rival.error < best.error[rows])[:, 0]
            for kept, better in zip(best, rival, strict=True):
                kept[rows[wins]] = better[wins]
    return best


def _whole_cycles(windows: Floats, season: int) -> Floats:
    """Cut or padded at the old end. Cycles that no window reaches would only cost time."""
    used = windows.shape[1] - int(np.isnan(windows).all(axis=0).argmin())
    width = min(window_width(season), season * -(-max(used, 2) // season))
    cycles = np.full((len(windows), width), np.nan)
    cycles[:, -windows.shape[1] :] = windows[:, -width:]
    return cycles


def _with_season(windows: Floats, season: int, horizon: int) -> Fit:
    windows = _whole_cycles(windows, season)
    seen = ~np.isnan(windows)
    count = seen.sum(axis=1, keepdims=True)
    lowest, highest = np.fmin.reduce(windows, axis=1), np.fmax.reduce(windows, axis=1)
    # In units of the largest value, so that no square overflows.
    unit = np.maximum(np.maximum(highest, -lowest), np.finfo(float).tiny)[:, None]
    values = np.where(seen, windows / unit, 0)
    positive = lowest / unit[:, 0] > smoothing.EXACT

    pattern = seasons.pattern_of(values, seen, positive, season)
    adjusted = pattern.removed(values)
    half_life = SLOPE_HALF_LIVES.get(season, SLOPE_HALF_LIFE)
    slope = smoothing.slope_of(adjusted, seen, half_life)[:, None]
    level = smoothing.level_of(adjusted + slope * ages(values.shape[1]), seen)

    steps = np.arange(1, horizon + 1)
    factor, shift = (part[:, (steps - 1) % season] for part in (pattern.factor, pattern.shift))
    travel = steps if season in LASTING_SEASONS else np.cumsum(DAMPING**steps)
    floor = np.where(lowest >= 0, 0, np.nan)[:, None]
    forecast = np.fmax((level.latest[:, None] + slope * travel) * factor + shift, floor)

    # Errors are measured on the very values that the pattern was fitted to.
    flattery = 1 + pattern.fitted[:, None] / count
    long_error = level.mean_error(LONG_HALF_LIFE)[:, None] * flattery
    recent_error = level.mean_error(RECENT_HALF_LIFE)[:, None] * flattery
    error = (RECENT_ERROR * recent_error + (1 - RECENT_ERROR) * long_error) * np.sqrt(factor)
    above = _grown(error, level, slope, count, steps) * (1 + SHORTNESS / (count + HEAD_START))
    # Values above 0 have less room to fall, as the spread nears the forecast.
    below = above / (1 + positive[:, None] * ratio(above, forecast + above))
    return Fit(forecast * unit, below * unit, above * unit, long_error * unit, floor)


def _grown(error: Floats, level: Level, slope: Floats, count: Ints, steps: Ints) -> Floats:
    """The one-step error at each step. Wandering adds to its variance, and turning to its size."""
    rate, streaks = level.rate[:, None], level.streaks()[:, None]
    turning = TURNING_BY_RATE * rate + TURNING_BY_STREAKS * streaks + TURNING_BY_SHORTNESS / count
    growth = 1 + rate * (WANDERING * (steps - 1) + turning * (steps - 1) ** 2)
    # The slope may be wholly wrong, unless it is steeper than the errors.
    slope_error = np.minimum(np.abs(slope), error)
    return np.sqrt(error**2 * growth + (slope_error * steps) ** 2)
