"""The same sum as it stood on past days, and what its errors say of today's."""

import numpy as np
import pandas as pd

from ... import wording
from ...core.ranks import Floats, Ints, rank
from .correlation import PRIOR, Correlation, combined, known, shrunk
from .current import Current

# Past totals are taken on at most this many days, and it takes this many totals to go by them.
MOST_DAYS, FEWEST_TOTALS = 200, 9


def size_of(forecasts: Floats, squares: Floats) -> Floats:
    """What a total's error is measured against, from its forecasts' summed sizes and squares."""
    return combined(forecasts, squares, PRIOR)


class PastTotals:
    """Each is of the editions that shared a `key`, were open on one day, and have since closed.

    With `places`, it has only each series' editions at those places in the order of closing.
    """

    def __init__(self, now: Current, key: Ints, places: range | None) -> None:
        history, self.rules = now.history, now.rules
        rows, day = _standing(now)
        if places is not None:
            place = pd.Series(day).groupby([day, history.series[rows]]).cumcount().to_numpy()
            inside = (place >= places.start) & (place < places.stop)
            rows, day = rows[inside], day[inside]
        total, codes = pd.factorize(key[rows].astype(np.int64) * MOST_DAYS + day)

        def summed(values: Floats) -> Floats:
            return np.bincount(total, values).astype(float)

        centre, (lower, upper) = now.centres(rows), now.replay.band
        error, side = summed(history.actual[rows] - centre), now.rules.side
        above = error > 0 if side == "both" else np.full(len(error), side == "upper")
        reach = np.where(above[total], upper[rows] - centre, centre - lower[rows])
        forecast, squares = np.abs(history.forecast[rows]), summed(reach**2)
        totals = pd.DataFrame(
            {
                "key": codes // MOST_DAYS,
                "day": codes % MOST_DAYS,
                "outward": np.where(above, error, -error).clip(0),
                "squares": squares,
                "room": summed(reach) ** 2 - squares,
                "scale": size_of(summed(forecast), summed(forecast**2)),
            }
        )
        # A total of one edition is the same at any correlation.
        self.totals = totals[totals.room > 1e-9 * totals.squares]

    def correlation(self) -> Correlation | None:
        """Rank the correlation that each would have needed for its band to hold."""
        past, n = self.totals, len(self.totals)
        if n < FEWEST_TOTALS:
            return None
        needed = np.sort((past.outward**2 - past.squares) / past.room)
        found = float(needed[min(int(rank(n, self.rules.alpha)), n) - 1])
        source = f"from {wording.count(n, 'past total')}"
        return Correlation(shrunk(found, past.day.nunique()), source)

    def shares(self) -> pd.Series:
        """For each key that has enough totals, their ranked error as a share of their size."""
        past = self.totals[self.totals.scale > 0]
        past = past.assign(share=past.outward / past.scale).sort_values("share")
        by_key = past.groupby("key").share
        n = by_key.transform("size").to_numpy()
        ranked = (by_key.cumcount() + 1 == rank(n, self.rules.alpha)) & (n >= FEWEST_TOTALS)
        return past[ranked].set_index("key").share


def _standing(now: Current) -> tuple[Ints, Ints]:
    """Pairs of a past day and a banded row that was then its edition's latest, in closing order."""
    history = now.history
    rows = np.flatnonzero(known(now) & ~np.isnan(history.forecast))
    rows = rows[np.lexsort((history.as_of[rows], history.edition[rows], history.closes[rows]))]
    followed = np.diff(history.edition[rows], append=-1) == 0
    until = np.where(followed, np.roll(history.as_of[rows], -1), history.closes[rows])
    lower, upper = (bound[rows] for bound in now.replay.band)
    bounds = {"both": (lower, upper), "lower": (lower,), "upper": (upper,)}[now.rules.side]
    banded = np.isfinite(bounds).all(axis=0)
    rows, until = rows[banded], until[banded]

    days = np.unique(history.as_of[rows])
    if len(days) > MOST_DAYS:
        days = days[np.linspace(0, len(days) - 1, MOST_DAYS).round().astype(np.intp)]
    first = np.searchsorted(days, history.as_of[rows])
    lasts = np.maximum(np.searchsorted(days, until) - first, 0)
    offset = np.arange(lasts.sum()) - np.repeat(np.cumsum(lasts) - lasts, lasts)
    return np.repeat(rows, lasts), np.repeat(first, lasts) + offset
