"""The method "auto": split's ranked band, until the history's record favours a learned one.

Nothing that is learned depends on alpha. Only the ranks do, so bands at different levels nest.
"""

import copy

import numpy as np

from ....core import bands
from ....core.bands import Band
from ....core.ranks import Flags
from ...checked import History
from ...rules import Rules
from .. import split
from ..replay import Replay
from . import blend, published, rivals, shapes
from .past import Pasts

# The ranked band stays until this many editions have closed, which is what 95% needs.
FEWEST_EDITIONS = 19
# A rival must then be ahead by this share of its score, over the square root of the editions.
MARGIN = 0.75
# A share of a forecast that is under this share of its series' usual actual means nothing.
TINY = 0.1
# Rough forecasts from counts err far more than others. This share of the other kind is too much.
UNLIKE = 0.1
# A forecast made on its closing day is taken as made this many days before.
MOMENT = 1e-6
LEARNED = "; learned, so no guarantee: leans most on "


def replay(history: History, rules: Rules) -> Replay:
    closed = history.eligible(rules.since) & ~np.isnan(history.scored_forecast)
    if not closed.any():
        return split.replay(history, rules._replace(method="split", score="absolute"))
    learned, preferred = _learned(history, closed, rules)
    exact = split.replay(history, rules._replace(method="split"))
    return Replay(
        Band(*(np.where(preferred, *pair) for pair in zip(learned.band, exact.band, strict=True))),
        np.where(preferred, learned.n, exact.n),
        np.where(preferred, learned.dates, exact.dates),
        exact.level,
        np.where(preferred, learned.q, exact.q),
        closed,
        np.where(preferred, learned.caveat, 0),
        learned.caveats,
        corrected=learned.corrected,
        best=learned.best,
    )


def _learned(history: History, closed: Flags, rules: Rules) -> tuple[Replay, Flags]:
    """A learned band for every row, and the rows on which it replaces the ranked one."""
    floor = rules.floors(history)
    history = copy.copy(history)
    history.as_of = np.fmin(history.as_of, history.closes - MOMENT)
    history.forecast = history.scored_forecast
    pasts = Pasts(history, closed)
    usual = shapes.usual_actual(history, pasts)
    tiny = (history.forecast == 0) | (np.abs(history.forecast) < TINY * usual)
    split_band, split_is_short = _split_as_judged(history, tiny, rules)

    field, n, dates = rivals.ranked(history, closed, shapes.shapes(history, pasts, usual), rules)
    field += published.rivals(history, closed, pasts, rules)
    standing = blend.standing(history, pasts, field, split_band, floor)
    preferred = tiny | _outscored(history, closed, pasts, standing)
    # Past forecasts of 0 give the ranked band no score, and can leave it with too few.
    preferred |= split_is_short & (n >= FEWEST_EDITIONS)
    if history.picked_up:
        preferred |= (n >= FEWEST_EDITIONS) & _among_unlike(history, pasts)
        preferred &= np.isnan(history.hindcast)

    bounded = n >= rules.fewest
    blended, corrected = blend.band(history, pasts, field, standing.weights)
    band = bands.floored(_opened(history, blended, bounded, rules), floor)
    # A blend allows no one score, so its q only tells a finite band from an unbounded one.
    q = np.where(bounded, 0.0, np.inf)
    level = np.full(history.size, rules.alpha)
    caveat = 1 + standing.weights.argmax(axis=0)
    caveats = ("", *(LEARNED + rival.words for rival in field))
    learned = Replay(band, n, dates, level, q, closed, caveat, caveats)
    learned.corrected = corrected
    learned.best = bands.floored(_opened(history, blended, n > 0, rules), floor)
    return learned, preferred


def _split_as_judged(history: History, tiny: Flags, rules: Rules) -> tuple[Band, Flags]:
    """The ranked band at the rivals' level, and where it has fewer than FEWEST_EDITIONS."""
    ranked = split.replay(
        history, Rules(rivals.JUDGED_AT, "split", floor="none", since=rules.since)
    )
    band = Band(*(np.where(tiny, np.nan, bound) for bound in ranked.band))
    return band, ranked.n < FEWEST_EDITIONS


def _among_unlike(history: History, pasts: Pasts) -> Flags:
    """Rows whose ranked band would be set by the errors of our other kind of forecast."""
    share_rough = pasts.group.mean(history.rough.astype(float))
    return np.where(history.rough, 1 - share_rough, share_rough) > UNLIKE


def _outscored(history: History, closed: Flags, pasts: Pasts, standing: blend.Standing) -> Flags:
    """Rows made since a rival first had a clearly better record than the ranked band."""
    one_row_each = np.zeros(history.editions, np.intp)
    one_row_each[history.edition[closed]] = np.flatnonzero(closed)
    counted = (one_row_each[history.edition] == np.arange(history.size)).astype(float)
    editions = pasts.group.total(counted)
    margin = 1 + MARGIN / np.sqrt(np.maximum(editions, 1))
    behind = (editions >= FEWEST_EDITIONS) & (standing.of_split > standing.of_best * margin)
    first_behind = np.full(history.group.max() + 1, np.inf)
    np.minimum.at(first_behind, history.group[behind], history.as_of[behind])
    return history.as_of >= first_behind[history.group]


def _opened(history: History, band: Band, bounded: Flags, rules: Rules) -> Band:
    """Infinite on a side that is open or has too few editions, and NaN without a forecast."""
    lower = np.where(bounded & (rules.side != "upper"), band.lower, -np.inf)
    upper = np.where(bounded & (rules.side != "lower"), band.upper, np.inf)
    return Band(*(np.where(np.isnan(history.forecast), np.nan, bound) for bound in (lower, upper)))
