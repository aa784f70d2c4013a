"""Refit at every origin, and turn the errors known by each into its bands."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..ranks import Flags, Floats, Ints, min_n
from . import forecaster, multipliers
from .forecaster import Fit
from .windows import trailing

# A band rests on the errors of this many of the latest periods.
REMEMBERED = 120
FEWEST_VALUES = 5
# Forecasts from fewer values than this say little about later ones, and are not scored.
FEWEST_SCORED = 4
# Work is done in pieces of about this many numbers, which stay in the processor's cache.
PIECE = 60_000
# The backtests of so many series are held at once as have about this many forecasts.
BATCH = 1_000_000


class Bands(NamedTuple):
    """Arrays by series, origin and step. An origin is the last period that a forecast saw.

    Bounds are not yet held to `floor`, which is 0 or NaN. An origin with no value has NaN bounds.
    """

    forecast: Floats
    lower: Floats
    upper: Floats
    floor: Floats
    # The past errors at this step that the band rests on, and the values that its forecast saw.
    errors: Ints
    values: Ints


def values_needed(alpha: float) -> int:
    """A backtest of n values has n(n − 1)/2 errors over all its steps, and a level needs enough."""
    pairs = min_n(alpha)
    return max(FEWEST_VALUES, int(np.ceil((1 + np.sqrt(1 + 8 * pairs)) / 2)))


def _pieces(count: int, each: int, together: int = PIECE) -> Iterator[slice]:
    size = max(together // each, 1)
    return (slice(start, start + size) for start in range(0, count, size))


def fits(values: Floats, season: int | None, horizon: int, origins: int) -> Fit:
    """From each of the last `origins` periods. `values` has a row for each series."""
    width = min(forecaster.window_width(season), values.shape[1])
    windows = trailing(values, width, origins)
    # In order of origin, so that the short windows of early origins are fitted together.
    origin, series = np.nonzero(~np.isnan(windows[:, :, -1].T))
    columns = (horizon, horizon, horizon, 1, 1)
    result = Fit(*(np.full((len(values), origins, size), np.nan) for size in columns))
    for piece in _pieces(len(series), width):
        at = series[piece], origin[piece]
        for whole, part in zip(result, forecaster.fit(windows[at], season, horizon), strict=True):
            whole[at] = part
    return result


def _scores(fit: Fit, actuals: Floats, counts: Ints) -> Floats:
    """Signed errors over their spreads, by series, the period forecast, and step."""
    _, periods, horizon = fit.forecast.shape
    made = np.arange(periods)[:, None] - np.arange(1, horizon + 1)
    at = (slice(None), np.maximum(made, 0), np.arange(horizon))
    errors = actuals[:, :, None] - fit.forecast[at]
    spreads = np.where(errors > 0, fit.spread_above[at], fit.spread_below[at])
    scored = (made >= 0) & (counts[at[:2]] >= FEWEST_SCORED) & (spreads > 0)
    return errors / np.where(scored, spreads, np.nan)


def bands(
    values: Floats,
    season: int | None,
    horizon: int,
    alpha: float,
    side: str = "both",
    origins: int = 1,
    unscored: Flags | None = None,
) -> Bands:
    """The bands from each of the last `origins` periods, each from the values up to it alone.

    `values` has a row for each series, with NaN for gaps. `unscored` marks those whose errors are
    set aside.
    """
    periods = min(origins + REMEMBERED + horizon - 1, values.shape[1])
    actuals = values if unscored is None else np.where(unscored, np.nan, values)
    batches = []
    for rows in _pieces(len(values), periods * horizon, BATCH):
        fit = fits(values[rows], season, horizon, periods)
        counts = _counts(values[rows], season)[:, -periods:]
        batches.append(_banded(fit, actuals[rows, -periods:], counts, alpha, side, origins))
    return Bands(*map(np.concatenate, zip(*batches, strict=True)))


def _counts(values: Floats, season: int | None) -> Ints:
    """How many values the window of each origin holds."""
    width = forecaster.window_width(season or 1)
    seen = np.cumsum(~np.isnan(values), axis=1, dtype=np.intp)
    seen[:, width:] -= seen[:, :-width].copy()
    return seen


def _banded(
    fit: Fit, actuals: Floats, counts: Ints, alpha: float, side: str, origins: int
) -> Bands:
    series, periods, horizon = fit.forecast.shape
    below, above = np.empty((2, series, origins, horizon))
    errors = np.empty(below.shape, np.intp)
    remembered = min(REMEMBERED, periods)
    for rows in _pieces(series, max(origins * remembered, periods) * horizon):
        scores = _scores(Fit(*(part[rows] for part in fit)), actuals[rows], counts[rows])
        known = trailing(scores, remembered, origins)
        for span in _pieces(origins, len(scores) * remembered * horizon):
            at = rows, span
            below[at], above[at], errors[at] = multipliers.of(known[:, span], alpha, side)

    forecast, spread_below, spread_above, _, floor = (part[:, -origins:].copy() for part in fit)
    counts = np.broadcast_to(counts[:, -origins:, None], forecast.shape)
    enough = counts >= values_needed(alpha / 2 if side == "tails" else alpha)
    lower = forecast - np.where(enough & (side != "upper"), below * spread_below, np.inf)
    upper = forecast + np.where(enough & (side != "lower"), above * spread_above, np.inf)
    return Bands(forecast, lower, upper, np.broadcast_to(floor, forecast.shape), errors, counts)
