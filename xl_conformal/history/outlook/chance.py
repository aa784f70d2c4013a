"""The chance of reaching a target, from the same errors as the band."""

import numpy as np

from ...core.order_stats import count_below
from ...core.ranks import Floats, Ints
from ...core.scores import SCORES
from .. import dated
from .current import Current

# An error this near to the one that a target needs is a tie, and counts as half.
TIE = 1e-9
LEAST, MOST = 0.01, 0.99


def rounded(chance: Floats) -> Floats:
    """To a whole percent, with halves going up. No record is long enough to show a certainty."""
    return np.clip(np.floor(100 * chance + 0.5 + 1e-9) / 100, LEAST, MOST)


def log_odds(level: Floats) -> Floats:
    """How many of its scales a logistic curve needs on each side to cover `level`."""
    return np.log((1 + level) / (1 - level))


def through_band(
    target: Floats, centre: Floats, lower: Floats, upper: Floats, level: Floats
) -> Floats:
    """A logistic curve that gives a half at the centre, and agrees with the band at both ends."""
    with np.errstate(all="ignore"):
        reach = np.where(target > centre, upper - centre, centre - lower)
        widths = np.where(reach > 0, (target - centre) / reach, np.nan)
        chance = 1 / (1 + np.exp(widths * log_odds(level)))
    chance = np.where(reach > 0, chance, target <= centre)
    return np.where(np.isfinite(target + level + reach), chance, np.nan)


def chances(now: Current) -> Floats:
    """For each open edition, given two-sided bands. NaN without a target or a band."""
    rows, level = now.rows, now.level
    target = now.history.target[rows]
    asked = ~np.isnan(target + level)
    if not asked.any():
        return np.full(len(rows), np.nan)
    chance = through_band(target, now.centres(rows), *now.band, level)
    if (ranked := asked & now.ranked).any():
        chance[ranked] = _from_ranks(now, rows[ranked])
    chance[asked & (target <= now.rules.floors(now.history)[rows])] = 1
    return rounded(chance)


def _from_ranks(now: Current, rows: Ints) -> Floats:
    """Like the band, this takes each past error to be as likely above the forecast as below."""
    history, rules = now.history, now.rules
    needed = SCORES[rules.score].signed(history.forecast, history.target)
    # No error of the score "ape" reaches down to a target of 0.
    size = np.where(np.isnan(needed), 1e300, np.abs(needed) / rules.widening(history))
    scores, beyond = rules.scores(history), np.zeros(history.size)
    for at in dated.batches(history, ~np.isnan(scores), history.group, rows):
        # Both edges of a tie in one call, so that the errors are put in order once.
        edges = np.concatenate([size[at.rows] - TIE, size[at.rows] + TIE])
        below = count_below(scores[at.donors], np.tile(at.start, 2), np.tile(at.stop, 2), edges)
        larger = 2 * at.n - below.reshape(2, -1).sum(axis=0)
        beyond[at.rows] = (larger + 1) / (4 * (at.n + 1))
    return np.where(history.target[rows] > history.forecast[rows], beyond[rows], 1 - beyond[rows])
