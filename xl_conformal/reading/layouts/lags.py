"""A row for each period, with its actual and a column for each lag: "Lag 1", "Lag 2" and so on."""

import re

import numpy as np
import pandas as pd

from ...history.entries import Entries
from ...history.table import Origin, Table
from .. import period_rows
from ..request import Request
from . import by_period

NAME = "forecasts by period, with a column for each lag"
_LAG = re.compile(
    r"(?:(?:forecast|fcst)[ _-]*)?\(?lag[ _-]*(\d\d?)\)?(?:[ _-]*(?:forecast|fcst))?", re.I
)


def _lags(table: Table) -> dict[str, int]:
    return {title: int(match[1]) for title in table.unused if (match := _LAG.fullmatch(title))}


def fits(request: Request) -> bool:
    """Beside a forecast, such columns are a model's inputs."""
    if request.has("forecast", "to_date") or not (request.has("actual") or request.partial):
        return False
    return bool(_lags(request.table)) and by_period.has_time(request)


def read(request: Request) -> Entries:
    wide, lags = request.table, _lags(request.table)
    by_period.arrange_times(request)
    wide.cells = wide.cells.assign(forecast=wide.unused[next(iter(lags))])
    period_rows.tidy_up(request)
    forecasts = np.concatenate([wide.unused.pop(title).to_numpy(object) for title in lags])
    rows = np.tile(np.arange(len(wide.cells)), len(lags))
    where = [wide.origin.row(label) for label in wide.cells.index]
    index = pd.Index([f'{row} under "{title}"' for title in lags for row in where])
    cells = wide.cells.iloc[rows].set_axis(index)
    cells = cells.assign(forecast=forecasts, lag=np.repeat(list(lags.values()), len(where)))
    unused = {title: column.iloc[rows].set_axis(index) for title, column in wide.unused.items()}
    origin = Origin(wide.origin.headings | {"lag": ", ".join(lags)})
    request.table = Table(cells, origin, wide.found, wide.usual_decimal, wide.notes, unused)
    request.table.series_parts = wide.series_parts
    return by_period.from_times(request)
