"""The outlook: one row for each open edition."""

import numpy as np
import pandas as pd

from ...core.ranks import Floats, Ints
from .. import status
from ..record import Record, record_of
from . import flags, pace
from .chance import chances
from .current import Current

COLUMNS = (
    "series edition forecast lower upper level to_date last_time change target chance flag status"
).split()


def outlook_frame(now: Current) -> pd.DataFrame:
    """COLUMNS; then `row` and `count_row`, the positions in the history of the forecast and of the
    count (or -1); `ranked`; and whether each of `flags.WORDS` is raised.
    """
    history, rows = now.history, now.rows
    earlier = np.isnan(history.actual) & ~np.isnan(history.forecast)
    earlier[rows] = False
    before = history.latest(earlier)[rows]
    count_row = history.latest(np.isnan(history.actual) & ~np.isnan(history.to_date))[rows]
    forecast, forecast_before = history.forecast[rows], _at(history.forecast, before)
    count = _at(history.to_date, count_row)

    counted = count_row >= 0
    last_time, behind = np.full(len(rows), np.nan), np.zeros(len(rows), bool)
    if counted.any():
        compared = pace.against_earlier(history, now.rules.since, count_row[counted])
        last_time[counted], behind[counted] = compared
    raised = {
        "below_count": flags.below_count(forecast, count, history.picked_up),
        "forecast_jump": flags.forecast_jump(forecast, forecast_before),
        "count_jump": flags.count_jump(count, _at(history.to_date, before), forecast_before),
        "behind": behind,
        "break": flags.broken(history, now.rules.since, rows),
    }
    names = history.entries.rows.iloc[rows]
    return pd.DataFrame(
        {
            "series": pd.Series(names["series"].to_numpy(), dtype=object),
            "edition": pd.Series(names["edition"].to_numpy(), dtype=object),
            "forecast": forecast,
            "lower": now.band.lower,
            "upper": now.band.upper,
            "level": now.level,
            "to_date": count,
            "last_time": last_time,
            "change": forecast - forecast_before,
            "target": history.target[rows],
            "chance": chances(now),
            "flag": pd.Series(flags.joined(raised), dtype=object),
            "status": pd.Series(_statuses(now), dtype=object),
            "row": rows,
            "count_row": count_row,
            "ranked": now.ranked,
            **raised,
        }
    )


def _at(values: Floats, rows: Ints) -> Floats:
    return np.where(rows >= 0, values[rows], np.nan)


def _statuses(now: Current) -> status.Texts:
    history, rules, replay = now.history, now.rules, now.replay
    # The record is of bands at the level asked for, so it says nothing of a lesser one.
    short = (replay.n < rules.fewest) & (replay.values is None)
    of_open = record_of(history, rules, replay, now.rows)
    record = Record(*(np.where(short, -1, part) for part in of_open))
    return status.statuses(history, rules, replay, record)[now.rows]
