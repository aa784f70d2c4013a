"""Live bands for a whole history, by any method."""

import numpy as np
import pandas as pd

from . import pickup, status
from .checked import History
from .entries import Entries
from .replay import Replay, ranked
from .rules import Rules
from .whole_path import whole_path


def prepared(entries: Entries, since: float | None = None, always_pick_up: bool = False) -> History:
    history = History(entries)
    pickup.fill_forecasts(history, since, always_pick_up)
    return history


def replayed(history: History, rules: Rules) -> Replay:
    if rules.method == "auto":
        from .auto.bands import auto

        return auto(history, rules)
    return whole_path(history, rules) if rules.whole_path else ranked(history, rules)


def bands_frame(history: History, rules: Rules) -> pd.DataFrame:
    replay = replayed(history, rules)
    index = history.entries.rows.index
    return pd.DataFrame(
        {
            "lower": replay.band.lower,
            "upper": replay.band.upper,
            "n": replay.n,
            "coverage": status.coverage(history, rules, replay),
            "alpha_t": np.round(replay.level, 12),
            "forecast": history.forecast,
            "status": pd.Series(status.statuses(history, rules, replay), index, object),
        },
        index,
    )
