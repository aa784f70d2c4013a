"""The method "aci": rank as split does, at a level that earlier misses have moved."""

from dataclasses import replace

import numpy as np

from ...core.adaptive import level_after
from ...core.order_stats import SliceRanks
from ...core.ranks import Floats, Ints, rank
from ..checked import History
from ..dated import Checkpoint
from ..rules import CQR, Rules, Tail, tails
from . import split
from .feedback import Feedback
from .replay import Replay


def replay(history: History, rules: Rules) -> Replay:
    errors = tails(rules.side, *rules.errors(history))
    adaptive = _AdaptiveLevel(history, rules, errors)
    bands = split.ranked(history, rules, errors, adaptive.levels)
    return replace(bands, fed=adaptive.feedback.missed)


class _AdaptiveLevel:
    """The state is the closing dates so far, and the sum of their miss shares."""

    def __init__(self, history: History, rules: Rules, errors: list[Tail]) -> None:
        self.rules, self.errors = rules, errors
        self.feedback = Feedback(
            history, (0, 0.0), lambda sums, share: (sums[0] + 1, sums[1] + share)
        )
        # Forecasts made on one closing day would each wait for the other's band, so none do.
        self.feeds_back = ~np.isnan(errors[0].scores) & (history.as_of < history.closes)
        self.widening = rules.widening(history)
        floor = rules.floors(history)
        centre = sum(history.published) / 2 if rules.score == CQR else history.forecast
        self.under_floor = history.actual < floor
        self.on_floor = history.actual == floor
        self.centre_floored = centre <= floor

    def _beaten(self, at: Checkpoint, tail: Tail, pool: SliceRanks) -> Ints:
        """How many scores lie below each row's own. A bound misses when k of them do.

        The floor overrules: an actual under it misses a lower bound that is finite, and one that
        does not pass it cannot miss a finite upper bound.
        """
        rows = at.rows
        own = np.nan_to_num(tail.scores[rows])
        own = np.where(own > 0, own / self.widening[rows], own)
        beaten = pool.count_below(at.start, at.stop, own)
        under, on = self.under_floor[rows], self.on_floor[rows]
        if not tail.sets_lower:
            return np.where(under | on, 0, beaten)
        caught = on & self.centre_floored[rows] & tail.sets_upper
        return np.select([under, caught], [at.n, 0], beaten)

    def levels(self, at: Checkpoint, pools: list[SliceRanks]) -> Floats:
        alpha, gamma, tail_count = self.rules.alpha, self.rules.gamma, self.rules.tail_count
        in_each_tail = [self._beaten(at, *pair) for pair in zip(self.errors, pools, strict=True)]
        beaten, n = np.max(in_each_tail, axis=0).tolist(), at.n.tolist()

        def would_miss(i: int, sums: tuple[int, float]) -> bool:
            level = level_after(alpha, *sums, alpha, gamma)
            return bool(beaten[i] >= rank(n[i], level / tail_count))

        counted = self.feeds_back[at.rows] & (at.n >= self.rules.fewest)
        rounds, shares = np.array(self.feedback.states(at, counted, would_miss)).T
        return level_after(alpha, rounds, shares, alpha, gamma)
