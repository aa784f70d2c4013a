"""Bands that hold at all of an edition's checkpoints at once."""

import numpy as np

from .. import limits
from ..core.ranks import Flags, Floats, Ints, min_n, quantile
from . import dated
from .checked import History
from .replay import Replay
from .rules import Rules

LATEST_EDITIONS = 200


def whole_path(history: History, rules: Rules) -> Replay:
    """An edition's score is its worst error, each scaled by the other editions' mean there.

    One multiplier must serve the whole path, so it comes from the editions that had closed by the
    edition's first forecast.
    """
    scores = rules.scores(history)
    scorable = ~np.isnan(scores)
    days, column = np.unique(history.days, return_inverse=True)
    limits.require(
        history.editions * len(days),
        limits.SHEET_CELLS,
        "editions times checkpoints",
        "Round days_out to weeks.",
    )
    spoken = np.full((history.editions, len(days)), np.nan)
    for at in dated.checkpoints(history, scorable, history.group):
        spoken[history.edition[at.donors], column[at.rows[0]]] = scores[at.donors]
    own = np.zeros(spoken.shape, bool)
    own[history.edition[scorable], column[scorable]] = True

    opens, closes = np.full(history.editions, np.inf), np.full(history.editions, np.inf)
    np.minimum.at(opens, history.edition, history.as_of)
    closes[history.edition[scorable]] = history.closes[scorable]
    group = np.zeros(history.editions, np.intp)
    group[history.edition] = history.group

    n, q = np.zeros(spoken.shape, np.int32), np.full(spoken.shape, np.inf)
    order = np.lexsort((closes, group))
    for peers in np.split(order, np.flatnonzero(np.diff(group[order])) + 1):
        known = np.searchsorted(closes[peers], opens[peers], "right")
        for edition, count in zip(peers, known, strict=True):
            past = peers[max(count - LATEST_EDITIONS, 0) : count]
            past = past[past != edition]
            q[edition], n[edition] = _reach(spoken[past], own[past], rules.alpha)
    by_row = history.edition, column
    level = np.full(history.size, rules.alpha)
    return Replay(rules.band(history, q[by_row]), n[by_row].astype(np.intp), level, q[by_row])


def _reach(spoken: Floats, own: Flags, alpha: float) -> tuple[Floats, Ints]:
    """The score allowed at each checkpoint, and the editions that it rests on."""
    speakers, totals = (~np.isnan(spoken)).sum(axis=0), np.nansum(spoken, axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        scaled = spoken * (speakers - 1) / np.maximum(totals - spoken, 0)
        worst = np.where(own & ~np.isnan(scaled), scaled, 0).max(axis=1, initial=0)
        multiplier = quantile(worst, alpha)
        reach = np.where(np.isinf(multiplier), np.inf, multiplier * totals / speakers)
    # A checkpoint that too few editions reached has no trustworthy scale.
    return np.where(speakers >= min_n(alpha), reach, np.inf), speakers
