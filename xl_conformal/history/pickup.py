"""A forecast for histories that have only counts to date."""

import numpy as np

from . import dated
from .checked import History

RECENT_EDITIONS = 8


def fill_forecasts(history: History, since: float | None, always: bool) -> None:
    """The count so far, plus what the show's latest closed editions went on to add from there.

    Unless `always`, a history with any forecast of its own is left alone: its errors and ours
    would not be alike.
    """
    missing = np.isnan(history.forecast)
    if not always and (not missing.all() or np.isnan(history.to_date).all()):
        return
    added = history.actual - history.to_date
    pickup = np.full(history.size, np.nan)
    for at in dated.checkpoints(
        history, ~np.isnan(added) & history.eligible(since), history.series
    ):
        total = np.nansum(at.latest(added, RECENT_EDITIONS), axis=1)
        pickup[at.rows] = total / np.where(at.n > 0, np.minimum(at.n, RECENT_EDITIONS), np.nan)
    history.forecast = np.where(missing, history.to_date + pickup, history.forecast)
    history.picked_up = True
