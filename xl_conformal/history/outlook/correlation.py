"""How far the errors in a sum move together: 0 is root-sum-square, and 1 is summed bounds."""

from typing import Literal, NamedTuple

import numpy as np

from ... import wording
from ...core.ranks import Flags, Floats
from ...core.scores import SCORES
from ..rules import CQR
from .current import Current

# With no evidence the correlation is PRIOR, which counts for this many dates.
PRIOR, PRIOR_DATES = 0.5, 3


class Correlation(NamedTuple):
    value: float
    source: str


ASSUMED = Correlation(PRIOR, "assumed")


def combined(total: Floats, squares: Floats, rho: float) -> Floats:
    """A sum's reach, from the total of its members' reaches and the total of their squares."""
    return np.sqrt((1 - rho) * squares + rho * total**2)


def shrunk(found: float, dates: int) -> float:
    return (dates * min(max(found, 0), 1) + PRIOR_DATES * PRIOR) / (dates + PRIOR_DATES)


def known(now: Current) -> Flags:
    """Rows of the editions that had closed by the latest open forecast."""
    history = now.history
    today = history.as_of[now.rows].max(initial=-np.inf)
    return history.eligible(now.rules.since) & (history.closes <= today)


def of_editions(now: Current) -> Correlation:
    """From whether editions that were open together erred the same way. A workbook does this too.

    No mean is taken out, since a bias that all share adds up just as a shared shock does.
    """
    history, score = now.history, now.rules.score
    actual = np.where(known(now), history.actual, np.nan)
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
    return Correlation(shrunk(found, dates), source)


def _total_before(
    dates: Floats, values: Floats, limits: Floats, side: Literal["left", "right"]
) -> Floats:
    order = np.argsort(dates)
    return np.append(0, np.cumsum(values[order]))[np.searchsorted(dates[order], limits, side)]
