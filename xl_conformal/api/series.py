"""A forecast and its band from a plain series, in numpy alone."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..checks import inputs, limits
from ..checks.errors import InputError
from ..core import bands, calibrate
from ..core.bands import Band
from ..core.ranks import Floats
from ..core.series import backtest


class SeriesBand(NamedTuple):
    """A row for each step ahead. With several series, a column for each."""

    forecast: Floats
    lower: Floats
    upper: Floats


def series_band(
    values: ArrayLike,
    horizon: int,
    alpha: float = 0.1,
    season: int | None = None,
    side: str = "both",
) -> SeriesBand:
    """Forecast the `horizon` periods after the last value, with bands from a backtest.

    `values` are evenly spaced and oldest first: one series, or a table with one to a column. A
    blank is a gap, not a zero. `season` is the periods in a cycle, such as 12 for months or 1 for
    none; left out, it is chosen from the values. `side` is as in `forecast_band`.

    The bands are backtested, and carry no guarantee. docs/series.md gives the method.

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


def _table(values: ArrayLike) -> Floats:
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
