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
    feedback = _Feedback(history, rules, scores) if rules.method == "aci" else None
    fewest = min_n(rules.alpha)
    for at in dated.checkpoints(history, ~np.isnan(scores), history.group):
        pool = SliceRanks(scores[at.donors])
        n[at.rows] = size = at.n
        if feedback:
            level[at.rows] = feedback.levels(at, pool)
        k = np.where(size < fewest, np.inf, rank(size, level[at.rows]))
        q[at.rows] = _kth_of_others(at, pool, scores, np.where(k > size, np.inf, k))
    return Replay(rules.band(history, q), n, level, q, feedback.missed if feedback else None)


def _kth_of_others(at: Checkpoint, pool: SliceRanks, scores: Floats, k: Floats) -> Floats:
    q = pool.kth(at.start, at.stop, k)
    closing_day = np.flatnonzero(at.own >= 0)
    counted = closing_day[scores[at.donors[at.own[closing_day]]] <= q[closing_day]]
    if len(counted):
        q[counted] = pool.kth(at.start[counted], at.stop[counted], k[counted] + 1)
    return q


class _Feedback:
    """The adaptive level: one step for each closing date, by the share of its bands that missed."""

    def __init__(self, history: History, rules: Rules, scores: Floats) -> None:
        self.history, self.rules, self.scores = history, rules, scores
        self.missed = np.full(history.size, np.nan)
        # Forecasts made on one closing day would each wait for the other's band, so none count.
        self.counts = ~np.isnan(scores) & (history.as_of < history.closes)
        floor = rules.floors(history)
        centre = sum(history.published) / 2 if rules.score == CQR else history.forecast
        self.under_floor = history.actual < floor
        self.caught_by_floor = (history.actual == floor) & (centre <= floor)

    def levels(self, at: Checkpoint, pool: SliceRanks) -> Floats:
        history, alpha, gamma, rows = self.history, self.rules.alpha, self.rules.gamma, at.rows
        counted = self.counts[rows] & (at.n >= min_n(alpha))
        self.missed[rows[counted]] = 0
        # A band misses when k scores lie below the row's own, so the loop needs no quantile.
        below = pool.count_below(at.start, at.stop, np.nan_to_num(self.scores[rows]))
        below = np.select([self.under_floor[rows], self.caught_by_floor[rows]], [at.n, 0], below)

        changes = (np.diff(history.closes[at.donors]) != 0) | (
            np.diff(history.group[at.donors]) != 0
        )
        date_at = np.concatenate([[0], np.cumsum(np.append(changes, True))])
        date_of = date_at[: len(at.donors)]
        earlier = self.missed[at.donors]
        bands = np.bincount(date_of, ~np.isnan(earlier)).tolist()
        misses = np.bincount(date_of, np.nan_to_num(earlier)).tolist()
        own_date = np.full(history.editions, -1)
        own_date[history.edition[at.donors]] = date_of
        feeds = np.where(counted, own_date[history.edition[rows]], -1)

        levels, outcomes = [], []
        group_start, date, rounds, shares = -1, 0, 0, 0.0
        walk = (history.group[rows], date_at[at.start], date_at[at.stop], at.n, below, feeds)
        for group, first, last, n, lower, own in zip(
            *(column.tolist() for column in walk), strict=True
        ):
            if group != group_start:
                group_start, date, rounds, shares = group, first, 0, 0.0
            while date < last:
                if bands[date]:
                    rounds += 1
                    shares += misses[date] / bands[date]
                date += 1
            levels.append(level := level_after(alpha, rounds, shares, alpha, gamma))
            if own >= 0:
                outcomes.append(miss := lower >= rank(n, level))
                misses[own] += miss
        self.missed[rows[counted]] = outcomes
        return np.array(levels)
