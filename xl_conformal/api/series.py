"""A forecast and its band from a plain series, in numpy alone."""

from typing import NamedTuple

import numpy as np

from ..checks import inputs, limits
from ..checks.errors import InputError
from ..core import bands, calibrate
from ..core.bands import Band
from ..core.ranks import Floats
from ..core.series import backtest
from .types import Numbers, Side


class SeriesBand(NamedTuple):
    """Forecasts and their bounds: a row for each step ahead, and a column for each of several
    series. A bound is infinite on an open side, or where the values are too few for the level.
    """

    forecast: Floats
    lower: Floats
    upper: Floats


def series_band(
    values: Numbers,
    horizon: int,
    alpha: float = 0.1,
    season: int | None = None,
    side: Side = "both",
) -> SeriesBand:
    """Forecast the next periods of a plain series, with bands from a backtest.

    values: Evenly spaced and oldest first: one series, or a table with one to a column. A blank is
        a gap, not a zero.
    horizon: How many periods to forecast after the last value.
    alpha, side: See `help(xl_conformal)`.
    season: The periods in a cycle, such as 12 for months or 1 for none. Left out, it is chosen from
        the values.

    Returns a `SeriesBand`: forecast, lower and upper. The bands are backtested, and carry no
    guarantee. docs/series.md gives the method.

    >>> series_band([10, 20, 30, 40, 50, 60], 2).forecast.round(6).tolist()
    [70.0, 80.0]
    """
    horizon = inputs.whole(horizon, "horizon", 1, limits.HORIZON)
    alpha, side = inputs.target_alpha(alpha), inputs.choice(side, "side", calibrate.SIDES)
    season = None if season is None else inputs.whole(season, "season", 1, limits.SEASON)
    table = _table(values)
    limits.require(
        table.shape[1] * horizon, limits.SERIES_STEPS, "steps to forecast", "Ask for fewer at once."
    )
    found = backtest.bands(table.T, season, horizon, alpha, side)
    band = bands.floored(Band(found.lower, found.upper), found.floor)
    columns = (part[:, 0].T for part in (found.forecast, *band))
    return SeriesBand(*(column[:, 0] if table.shape[1] == 1 else column for column in columns))


def _table(values: Numbers) -> Floats:
    """A column for each series, down to the last period that has a value."""
    table = inputs.numbers(values, "values")
    if table.ndim > 2:
        raise InputError(f"values: found {table.ndim} dimensions. Give one series to a column.")
    inputs.refuse(np.abs(table) > limits.SERIES_VALUE, table, "values", "Use a larger unit.")
    if table.ndim < 2 or min(table.shape) <= 1:
        table = table.reshape(-1, 1)
    seen = ~np.isnan(table)
    most = int(seen.sum(axis=0).max())
    if most < backtest.FEWEST_VALUES:
        where = " in the longest column" * (table.shape[1] > 1)
        raise InputError(
            f"values: found {most}{where}, too few to backtest. Give at least "
            f"{backtest.FEWEST_VALUES}, oldest first."
        )
    last = np.flatnonzero(seen.any(axis=1))[-1]
    if not seen[last].all():
        place = inputs.where("values", table.shape, last * table.shape[1] + seen[last].argmin())
        raise InputError(
            f"{place}: it is blank, so this series ends before the others. Fill it in, or "
            "forecast that column alone."
        )
    return table[: last + 1]
