"""The method "split": rank the errors of the closed editions."""

from collections.abc import Callable

import numpy as np

from ...core.order_stats import SliceRanks
from ...core.ranks import Floats, rank
from .. import dated
from ..checked import History
from ..dated import Checkpoint
from ..rules import Rules, Tail, by_bound, tails
from .replay import Replay

# The working alpha of a checkpoint's rows, given the donors' scores in each tail.
Levels = Callable[[Checkpoint, list[SliceRanks]], Floats]


def replay(history: History, rules: Rules) -> Replay:
    return ranked(history, rules, tails(rules.side, *rules.errors(history)))


def ranked(
    history: History, rules: Rules, errors: list[Tail], levels: Levels | None = None
) -> Replay:
    scored = ~np.isnan(errors[0].scores)
    n, dates, no_caveat = np.zeros((3, history.size), np.intp)
    level = np.full(history.size, rules.alpha)
    limits = [np.empty(history.size) for _ in errors]
    fewest = rules.fewest
    # A moving level rests on the bands of the checkpoints further out.
    in_turn = dated.checkpoints if levels else dated.batches
    for at in in_turn(history, scored, history.group):
        pools = [SliceRanks(tail.scores[at.donors]) for tail in errors]
        n[at.rows] = size = at.n
        dates[at.rows] = at.dates()
        if levels:
            level[at.rows] = levels(at, pools)
        k = rank(size, level[at.rows] / rules.tail_count)
        k = np.where((size < fewest) | (k > size), np.inf, k)
        for tail, pool, limit in zip(errors, pools, limits, strict=True):
            limit[at.rows] = _kth_of_others(at, pool, tail.scores, k)
    band = rules.band(history, *by_bound(errors, limits))
    return Replay(band, n, dates, level, np.max(limits, axis=0), scored, no_caveat)


def _kth_of_others(at: Checkpoint, pool: SliceRanks, scores: Floats, k: Floats) -> Floats:
    """A row made on its closing day has its own edition in the pool. Where that score is among
    the k smallest, the k-th of the others is one place further up.
    """
    q = pool.kth(at.start, at.stop, k)
    closing_day = np.flatnonzero(at.own >= 0)
    displaced = closing_day[scores[at.donors[at.own[closing_day]]] <= q[closing_day]]
    if len(displaced):
        q[displaced] = pool.kth(at.start[displaced], at.stop[displaced], k[displaced] + 1)
    return q
