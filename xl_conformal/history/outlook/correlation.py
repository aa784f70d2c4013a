"""How far the errors in a sum move together: 0 is root-sum-square, and 1 is summed bounds."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from ... import wording
from ...core.ranks import Flags, Floats, Ints, rank
from ...core.scores import SCORES
from ..rules import CQR
from .current import Current

# With no evidence the correlation is PRIOR, which counts for this many dates.
PRIOR, PRIOR_DATES = 0.5, 3
# Past totals are taken on at most this many days, and it takes this many totals to go by them.
MOST_DAYS, FEWEST_TOTALS = 200, 9


class Correlation(NamedTuple):
    value: float
    source: str


ASSUMED = Correlation(PRIOR, "assumed")


def combined(total: Floats, squares: Floats, rho: float) -> Floats:
    """A sum's reach, from the total of its members' reaches and the total of their squares."""
    return np.sqrt((1 - rho) * squares + rho * total**2)


def _shrunk(found: float, dates: int) -> float:
    return (dates * min(max(found, 0), 1) + PRIOR_DATES * PRIOR) / (dates + PRIOR_DATES)


def _known(now: Current) -> Flags:
    """Rows of the editions that had closed by the latest open forecast."""
    history = now.history
    today = history.as_of[now.rows].max(initial=-np.inf)
    return history.eligible(now.rules.since) & (history.closes <= today)


def of_editions(now: Current) -> Correlation:
    """From whether editions that were open together erred the same way. A workbook does this too.

    No mean is taken out, since a bias that all share adds up just as a shared shock does.
    """
    history, score = now.history, now.rules.score
    actual = np.where(_known(now), history.actual, np.nan)
    signed = SCORES["relative" if score == CQR else score].signed(history.scored_forecast, actual)
    scored = ~np.isnan(signed)
    net, gross, errors = (
        np.bincount(history.edition[scored], values[scored], history.editions)
        for values in (signed, np.abs(signed), scored)
    )
    opens, closes = np.full((2, history.editions), np.inf)
    np.minimum.at(opens, history.edition, history.as_of)
    closes[history.edition] = history.closes
    used = (errors > 0) & (opens < closes)
    # From -1 to 1, so that no one edition's error can outweigh the rest.
    lean = (net / np.where(gross > 0, gross, 1))[used]
    opens, closes = opens[used], closes[used]

    def of_others(values: Floats) -> Floats:
        opened = _total_before(opens, values, closes, "left")
        return opened - _total_before(closes, values, opens, "right") - values

    others = of_others(np.ones(len(lean)))
    squares = float((lean**2 * others).sum())
    if squares == 0:
        return ASSUMED
    dates = len(np.unique(closes[others > 0]))
    found = float((lean * of_others(lean)).sum()) / squares
    source = f"from {wording.count(dates, 'closing date')}"
    return Correlation(_shrunk(found, dates), source)


def _total_before(
    dates: Floats, values: Floats, limits: Floats, side: Literal["left", "right"]
) -> Floats:
    order = np.argsort(dates)
    return np.append(0, np.cumsum(values[order]))[np.searchsorted(dates[order], limits, side)]


def of_past_totals(now: Current, key: Ints, places: range | None) -> Correlation | None:
    """Rank the correlation that each past total would have needed for its band to hold.

    A past total is of the editions that shared a `key`, were open on one day, and have closed.
    With `places`, it has only each series' editions at those places in the order of closing.
    """
    rows, day = _standing(now)
    if places is not None:
        place = pd.Series(day).groupby([day, now.history.series[rows]]).cumcount().to_numpy()
        inside = (place >= places.start) & (place < places.stop)
        rows, day = rows[inside], day[inside]
    total = pd.factorize(key[rows].astype(np.int64) * MOST_DAYS + day)[0]
    centre, (lower, upper) = now.centres(rows), now.replay.band
    error = np.bincount(total, now.history.actual[rows] - centre)
    side = now.rules.side
    above = error > 0 if side == "both" else np.full(len(error), side == "upper")
    reach = np.where(above[total], upper[rows] - centre, centre - lower[rows])
    squares = np.bincount(total, reach**2)
    room = np.bincount(total, reach) ** 2 - squares
    # A total of one edition is the same at any correlation.
    telling = room > 1e-9 * squares
    n = int(telling.sum())
    if n < FEWEST_TOTALS:
        return None
    outward = np.where(above, error, -error).clip(0)
    needed = np.sort((outward**2 - squares)[telling] / room[telling])
    found = float(needed[min(int(rank(n, now.rules.alpha)), n) - 1])
    days = len(np.unique(day[telling[total]]))
    return Correlation(_shrunk(found, days), f"from {wording.count(n, 'past total')}")


def _standing(now: Current) -> tuple[Ints, Ints]:
    """Pairs of a past day and a banded row that was then its edition's latest, in closing order."""
    history = now.history
    rows = np.flatnonzero(_known(now) & ~np.isnan(history.forecast))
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
