"""Live bands for a whole history, by any method."""

import numpy as np
import pandas as pd

from .. import progress
from . import methods, status
from .checked import History
from .entries import Entries
from .forecasters import counts, series
from .methods import backtested
from .methods.replay import Replay
from .record import record_of
from .rules import Rules


def prepared(entries: Entries, since: float | None = None, always_pick_up: bool = False) -> History:
    progress.now("Working out the bands")
    history = History(entries)
    counts.fill_forecasts(history, since, always_pick_up)
    series.fill_forecasts(history)
    return history


def replayed(history: History, rules: Rules) -> Replay:
    if history.backtested and rules.method == "auto":
        return backtested.replay(history, rules)
    return methods.chosen(rules).replay(history, rules)


def bands_frame(history: History, rules: Rules) -> pd.DataFrame:
    replay = replayed(history, rules)
    record = record_of(history, rules, replay)
    index = history.entries.rows.index
    return pd.DataFrame(
        {
            "lower": replay.band.lower,
            "upper": replay.band.upper,
            "n": replay.n,
            "coverage": status.coverage(history, rules, replay),
            "alpha_t": np.round(replay.level, 12),
            "forecast": history.forecast,
            "status": pd.Series(status.statuses(history, rules, replay, record), index, object),
            "closing_dates": replay.dates,
            "record_closed": record.closed,
            "record_held": record.held,
            "record_dates": record.dates,
        },
        index,
    )
