"""Replay a history day by day, giving each row the band that it could have had."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.adaptive import level_after
from ..core.bands import Band
from ..core.order_stats import SliceRanks
from ..core.ranks import Floats, Ints, min_n, rank
from . import dated
from .checked import History
from .dated import Checkpoint
from .feedback import Feedback
from .rules import CQR, Rules


@dataclass
class Replay:
    band: Band
    n: Ints
    level: Floats
    q: Floats
    # Only some methods fill these: the misses that moved the level, and the shape chosen.
    fed: Floats | None = None
    shape: Any = None


def ranked(history: History, rules: Rules) -> Replay:
    """The methods split and aci."""
    scores = rules.scores(history)
    n, q = np.zeros(history.size, np.intp), np.empty(history.size)
    level = np.full(history.size, rules.alpha)
    adaptive = _AdaptiveLevel(history, rules, scores) if rules.method == "aci" else None
    fewest = min_n(rules.alpha)
    for at in dated.checkpoints(history, ~np.isnan(scores), history.group):
        pool = SliceRanks(scores[at.donors])
        n[at.rows] = size = at.n
        if adaptive:
            level[at.rows] = adaptive.levels(at, pool)
        k = np.where(size < fewest, np.inf, rank(size, level[at.rows]))
        q[at.rows] = _kth_of_others(at, pool, scores, np.where(k > size, np.inf, k))
    return Replay(
        rules.band(history, q), n, level, q, adaptive.feedback.missed if adaptive else None
    )


def _kth_of_others(at: Checkpoint, pool: SliceRanks, scores: Floats, k: Floats) -> Floats:
    q = pool.kth(at.start, at.stop, k)
    closing_day = np.flatnonzero(at.own >= 0)
    counted = closing_day[scores[at.donors[at.own[closing_day]]] <= q[closing_day]]
    if len(counted):
        q[counted] = pool.kth(at.start[counted], at.stop[counted], k[counted] + 1)
    return q


class _AdaptiveLevel:
    """The state is the closing dates so far, and the sum of their miss shares."""

    def __init__(self, history: History, rules: Rules, scores: Floats) -> None:
        self.rules, self.scores = rules, scores
        self.feedback = Feedback(
            history, (0, 0.0), lambda sums, share, _: (sums[0] + 1, sums[1] + share)
        )
        # Forecasts made on one closing day would each wait for the other's band, so none count.
        self.counts = ~np.isnan(scores) & (history.as_of < history.closes)
        floor = rules.floors(history)
        centre = sum(history.published) / 2 if rules.score == CQR else history.forecast
        self.under_floor = history.actual < floor
        self.caught_by_floor = (history.actual == floor) & (centre <= floor)

    def levels(self, at: Checkpoint, pool: SliceRanks) -> Floats:
        alpha, gamma, rows = self.rules.alpha, self.rules.gamma, at.rows
        # A band misses when k scores lie below the row's own, so the walk needs no quantile.
        below = pool.count_below(at.start, at.stop, np.nan_to_num(self.scores[rows]))
        overruled = [self.under_floor[rows], self.caught_by_floor[rows]]
        lower, n = np.select(overruled, [at.n, 0], below).tolist(), at.n.tolist()

        def misses(i: int, sums: tuple[int, float]) -> bool:
            return bool(lower[i] >= rank(n[i], level_after(alpha, *sums, alpha, gamma)))

        states = self.feedback.states(at, self.counts[rows] & (at.n >= min_n(alpha)), misses)
        rounds, shares = np.array(states).T
        return level_after(alpha, rounds, shares, alpha, gamma)
