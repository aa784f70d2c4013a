"""The published band as a rival: as it stands, or rescaled as far as its record demands."""

import numpy as np
import pandas as pd

from ....core.ranks import Flags, Floats
from ... import dated
from ...checked import History
from ...dated import Checkpoint
from ...rules import Rules, by_bound, tails
from .past import Pasts, ratio
from .rivals import JUDGED_AT, Rival, quantiles

# How far the log odds of a miss may stray from alpha's, times the root of the closing dates.
TOLERANCE = 3


def rivals(history: History, closed: Flags, pasts: Pasts, rules: Rules) -> list[Rival]:
    """One rival, or none if nothing was published."""
    lower, upper = history.published
    if not (upper > lower).any():
        return []
    centre = (lower + upper) / 2
    half = np.where(upper > lower, (upper - lower) / 2, np.nan)
    errors = ratio(history.actual - centre, half)
    unshared = errors - _shared_part(errors, pasts)
    ranked, ranked_unshared = (tails(rules.side, -each, each) for each in (errors, unshared))
    sizes, alpha = [np.abs(errors), np.abs(unshared)], rules.alpha / rules.tail_count

    judged, asked = np.empty(history.size), np.empty((rules.tail_count, history.size))
    for at in dated.batches(history, closed & ~np.isnan(errors), history.group):
        if rules.side == "both":
            judged[at.rows], asked[0, at.rows] = _multipliers(at, sizes, [JUDGED_AT, alpha])
            continue
        judged[at.rows] = _multipliers(at, sizes, [JUDGED_AT])[0]
        for limit, *pair in zip(asked, ranked, ranked_unshared, strict=True):
            limit[at.rows] = _multipliers(at, [tail.scores for tail in pair], [alpha])[0]
    reach = by_bound(ranked, list(asked * half))
    return [Rival("the published band", centre, judged * half, *reach, published=True)]


def _shared_part(errors: Floats, pasts: Pasts) -> Floats:
    """The median error of the rows that closed on the same date, at the same lead time."""
    past, shared = pasts.lead, np.zeros(len(errors))
    shared[past.rows] = pd.Series(errors[past.rows]).groupby(past.entry).transform("median")
    return shared


def _multipliers(at: Checkpoint, lists: list[Floats], alphas: list[float]) -> list[Floats]:
    """For each alpha, the multiple of the published width nearest to 1 that the record allows.

    Misses on a few dates may be one shock, so they are given room. But errors that differ within
    a date are no shock, and the band must at least cover those.
    """
    room = np.exp(TOLERANCE / np.sqrt(np.maximum(at.dates(), 1)))
    levels: list[Floats | float] = []
    for alpha in alphas:
        odds = alpha / (1 - alpha)
        levels += [odds * room / (1 + odds * room), odds / (room + odds), alpha]
    found = quantiles(at, lists, levels).reshape(len(alphas), 3, 2, -1)
    multipliers = []
    for (least, _), (most, _), (_, within_dates) in found:
        nearest = np.fmin(np.fmax(1, least), most)
        multipliers.append(np.fmax(nearest, within_dates))
    return multipliers
