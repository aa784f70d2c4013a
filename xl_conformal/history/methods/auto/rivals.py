"""Rank each shape's past errors under the dated rule, to give it a band of its own."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....core.bands import Band
from ....core.order_stats import SliceRanks
from ....core.ranks import Flags, Floats, Ints, min_n, rank
from ... import dated
from ...checked import History
from ...dated import Checkpoint
from ...rules import Rules, by_bound, tails
from .shapes import Shape

# Rivals are judged by their bands at this alpha, whatever alpha was asked for.
JUDGED_AT = 0.2
# Only the errors of this many of the latest closing dates are ranked, if they are enough.
LATEST_DATES = 100
# Lists shorter than this are ranked end to end, which saves the cost of starting on each.
SHORT_LIST = 2_000


class Rival(NamedTuple):
    """A band's reach from its centre: at JUDGED_AT, then below and above at the alpha asked for.

    All are NaN on a row for which the rival has no band.
    """

    words: str
    centre: Floats
    judged: Floats
    below: Floats
    above: Floats
    published: bool = False

    @property
    def judged_band(self) -> Band:
        return Band(self.centre - self.judged, self.centre + self.judged)


def quantiles(at: Checkpoint, lists: list[Floats], alphas: Sequence[Floats | float]) -> Floats:
    """By alpha, list and row: the ranked score, the largest if there are too few, NaN if none.

    A rival that went unbounded at one level would change the blend there, and break the nesting.
    """
    size, n = len(at.donors), at.stop - at.start
    if len(lists) > 1 and size > SHORT_LIST:
        return np.concatenate([quantiles(at, [scores], alphas) for scores in lists], axis=1)
    # Rows of one group and day ask the same question.
    new = np.append(True, (np.diff(at.start) != 0) | (np.diff(at.stop) != 0))
    k = np.array([np.clip(rank(n, alpha), 1, np.maximum(n, 1))[new] for alpha in alphas])
    offsets = size * np.arange(len(lists))[:, None]
    questions = np.broadcast_arrays(at.start[new] + offsets, at.stop[new] + offsets, k[:, None])
    found = SliceRanks(np.concatenate([scores[at.donors] for scores in lists])).kth(*questions)
    return np.where(np.isinf(found), np.nan, found)[:, :, np.cumsum(new) - 1]


def _latest(at: Checkpoint) -> Checkpoint:
    """The same rows, with only the donors of their latest closing dates."""
    firsts = np.append(np.flatnonzero(np.diff(at.closing, prepend=-1)), len(at.donors))
    earliest = np.maximum(np.searchsorted(firsts, at.stop) - LATEST_DATES, 0)
    return replace(at, start=np.maximum(at.start, firsts[earliest]))


def _reach(at: Checkpoint, lists: list[Floats], alphas: list[float]) -> Floats:
    """Quantiles of the latest errors, raised to those of all at a level that needs more."""
    latest = _latest(at)
    found = quantiles(latest, lists, alphas)
    for limits, alpha in zip(found, alphas, strict=True):
        too_few = (latest.n < min_n(alpha)) & (latest.n < at.n)
        if too_few.any():
            np.fmax(limits, quantiles(at, lists, [alpha])[0], out=limits, where=too_few)
    return found


def ranked(
    history: History, closed: Flags, shapes: list[Shape], rules: Rules
) -> tuple[list[Rival], Ints, Ints]:
    """A rival for each shape, the editions behind each row, and their closing dates."""
    alpha, two_sided = rules.alpha / rules.tail_count, rules.side == "both"
    sizes = [np.abs(shape.errors) for shape in shapes]
    signed = [] if two_sided else [tails(rules.side, -s.errors, s.errors) for s in shapes]
    judged = np.empty((len(shapes), history.size))
    asked = np.empty((len(shapes), rules.tail_count, history.size))
    n, dates = np.zeros((2, history.size), np.intp)
    for at in dated.batches(history, closed, history.group):
        n[at.rows], dates[at.rows] = at.n, at.dates()
        judged[:, at.rows], asked[:, 0, at.rows] = _reach(at, sizes, [JUDGED_AT, alpha])
        if signed:
            lists = [tail.scores for each in signed for tail in each]
            asked[:, :, at.rows] = _reach(at, lists, [alpha]).reshape(*asked.shape[:2], -1)
    field = []
    for i, shape in enumerate(shapes):
        judged[i] *= shape.scale
        asked[i] *= shape.scale
        reach = (asked[i, 0],) * 2 if two_sided else by_bound(signed[i], list(asked[i]))
        field.append(Rival(shape.words, shape.centre, judged[i], *reach))
    return field, n, dates
