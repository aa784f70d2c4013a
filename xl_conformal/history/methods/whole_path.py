"""Bands that hold at all of an edition's checkpoints at once. docs/methods.md has the proof."""

from collections.abc import Iterator

import numpy as np

from ...checks import limits
from ...core.ranks import Flags, Floats, Ints, quantile
from .. import dated
from ..checked import History
from ..rules import Rules, by_bound, tails
from .replay import Replay

LATEST_EDITIONS = 200
LONGER_PATH = "; no guarantee: none of them had this many checkpoints"


def replay(history: History, rules: Rules) -> Replay:
    """An edition's score is its worst error, each as a multiple of the mean error there."""
    signed = rules.errors(history)[1]
    scored = ~np.isnan(signed)
    days, column = np.unique(history.days, return_inverse=True)
    limits.require(
        history.editions * len(days),
        limits.SHEET_CELLS,
        "editions times checkpoints",
        "Round days_out to weeks.",
    )
    # By edition and checkpoint: the error that speaks for it, and whether it was forecast there.
    spoken = np.full((history.editions, len(days)), np.nan)
    for at in dated.checkpoints(history, scored, history.group):
        spoken[history.edition[at.donors], column[at.rows[0]]] = signed[at.donors]
    forecast_at = np.zeros(spoken.shape, bool)
    forecast_at[history.edition[scored], column[scored]] = True
    closes = np.full(history.editions, np.inf)
    closes[history.edition[scored]] = history.closes[scored]
    lengths = forecast_at.sum(axis=1)

    reach = np.full((2, *spoken.shape), np.inf)
    n = np.zeros(spoken.shape, np.int32)
    dates, longest = np.zeros((2, history.editions), np.intp)
    for editions, past in _pools(history, closes):
        speakers = (~np.isnan(spoken[past])).sum(axis=0)
        # A checkpoint that too few editions reached has no trustworthy scale.
        enough = speakers >= rules.fewest
        allowed = _reach(spoken[past], forecast_at[past], speakers, rules)
        reach[:, editions] = np.where(enough, allowed, np.inf)[:, None]
        n[editions] = np.where(enough, len(past), speakers)
        dates[editions] = len(set(closes[past].tolist()))
        longest[editions] = lengths[past].max(initial=0)

    below, above = reach[:, history.edition, column]
    q = np.minimum(below, above) if rules.tail_count == 1 else np.maximum(below, above)
    longer = _checkpoints_so_far(history, rules.usable(history)) > longest[history.edition]
    return Replay(
        rules.band(history, below, above),
        n[history.edition, column].astype(np.intp),
        dates[history.edition],
        np.full(history.size, rules.alpha),
        q,
        scored,
        longer.astype(np.intp),
        ("", LONGER_PATH),
    )


def _pools(history: History, closes: Floats) -> Iterator[tuple[Ints, Ints]]:
    """Editions, and the past ones that they share.

    One multiplier must serve a whole path, so it comes from the editions that had closed by the
    path's first forecast.
    """
    opens = np.full(history.editions, np.inf)
    np.minimum.at(opens, history.edition, np.where(history.before_scores, -np.inf, history.as_of))
    group = np.zeros(history.editions, np.intp)
    group[history.edition] = history.group
    order = np.lexsort((closes, group))
    for peers in np.split(order, np.flatnonzero(np.diff(group[order])) + 1):
        known = np.searchsorted(closes[peers], opens[peers], "right")
        by_known = np.argsort(known)
        counts, starts = np.unique(known[by_known], return_index=True)
        for count, editions in zip(counts, np.split(peers[by_known], starts)[1:], strict=True):
            past = peers[max(count - LATEST_EDITIONS, 0) : count]
            yield editions, past
            # An edition first forecast on its closing day must not be ranked against itself.
            for edition in editions[closes[editions] <= opens[editions]]:
                yield edition[None], past[past != edition]


def _reach(
    errors: Floats, forecast_at: Flags, speakers: Ints, rules: Rules
) -> tuple[Floats, Floats]:
    """The error allowed below and above at each checkpoint.

    The new edition's error will join each mean. Counting it as 0 overstates the past multiples,
    and the last step solves for the error whose own multiple would be the ranked one.
    """
    totals, places = np.nansum(np.abs(errors), axis=0), speakers + 1
    multiples = np.where(forecast_at, errors, 0) / np.where(totals > 0, totals, 1) * places
    ranked, allowed = tails(rules.side, -multiples, multiples), []
    for tail in ranked:
        worst = quantile(tail.scores.max(axis=1, initial=0), rules.alpha / rules.tail_count)
        finite = worst < places
        share = np.where(finite, worst, 0)
        allowed.append(np.where(finite, totals * share / (places - share), np.inf))
    return by_bound(ranked, allowed)


def _checkpoints_so_far(history: History, usable: Flags) -> Ints:
    """How many forecasts each row's edition had had, counting the row."""
    rows = np.flatnonzero(usable)
    rows = rows[np.lexsort((history.as_of[rows], history.edition[rows]))]
    edition = history.edition[rows]
    count = np.zeros(history.size, np.intp)
    count[rows] = np.arange(1, len(rows) + 1) - np.searchsorted(edition, edition)
    return count
