"""The open editions, each with its latest forecast and the best band that it can have."""

from dataclasses import dataclass, replace

import numpy as np

from ... import wording
from ...core.bands import Band
from ...core.order_stats import SliceRanks
from ...core.ranks import Flags, Floats, Ints
from .. import dated, live
from ..checked import History
from ..methods.replay import Replay
from ..rules import CQR, Rules, by_bound, tails


@dataclass
class Current:
    """`rows` has one row of the history for each open edition: its latest with a forecast, or else
    its latest. In `replay`, those rows have the best band available.
    """

    history: History
    rules: Rules
    replay: Replay
    rows: Ints
    notes: list[str]

    @property
    def band(self) -> Band:
        return Band(*(bound[self.rows] for bound in self.replay.band))

    @property
    def level(self) -> Floats:
        """The coverage of each band, or NaN where it is unbounded, empty or missing."""
        n = self.replay.n[self.rows]
        short = (n < self.rules.fewest) & (self.replay.values is None)
        level = np.where(short, n / (n + 1), np.round(1 - self.rules.alpha, 12))
        banded = np.isfinite(self.replay.q) & self.rules.usable(self.history)
        lower, upper = self.band
        return np.where(banded[self.rows] & (lower <= upper), level, np.nan)

    @property
    def ranked(self) -> Flags:
        """Whether each band is the plain ranking of errors that a workbook's formulas give."""
        plain = self.rules.method != "aci" and self.rules.score != CQR
        return (self.replay.caveat[self.rows] == 0) & plain & (self.replay.values is None)

    def centres(self, rows: Ints) -> Floats:
        """The likeliest figure within each of these rows' bands."""
        centre, (lower, upper) = self.history.forecast[rows], self.replay.band
        if self.replay.corrected is not None:
            centre = np.where(self.replay.caveat[rows] > 0, self.replay.corrected[rows], centre)
        lower, upper = lower[rows], upper[rows]
        return np.where(lower <= upper, np.clip(centre, lower, upper), centre)


def current(history: History, rules: Rules, replay: Replay | None = None) -> Current:
    """`replay`, if there is one already, must be `live.replayed(history, rules)`."""
    rows = _open_rows(history)
    replay = _best_available(history, rules, replay or live.replayed(history, rules), rows)
    return Current(history, rules, replay, rows, _notes(history, rows))


def first_rows(history: History) -> Ints:
    """Where each edition first appears."""
    first = np.full(history.editions, history.size)
    np.minimum.at(first, history.edition, np.arange(history.size))
    return first


def _open_rows(history: History) -> Ints:
    first = first_rows(history)
    first = first[np.isnan(history.actual[first]) & (history.excluded_at[first] < 0)]
    first = first[np.lexsort((first, history.closes[first]))]
    no_actual = np.isnan(history.actual)
    forecast = history.latest(no_actual & ~np.isnan(history.forecast))[first]
    return np.where(forecast >= 0, forecast, history.latest(no_actual)[first])


def _notes(history: History, rows: Ints) -> list[str]:
    notes = []
    cancelled = np.isnan(history.actual) & (history.excluded_at >= 0)
    if left_out := len(np.unique(history.edition[cancelled])):
        notes.append(f"Left out, as excluded with no actual: {wording.count(left_out, 'edition')}.")
    overdue = rows[history.closes[rows] < history.as_of.max(initial=-np.inf)]
    if len(overdue):
        more = f" and {len(overdue) - 1} more" if len(overdue) > 1 else ""
        notes.append(
            f"Still open after the outcome date: {history.name(overdue[0])}{more}. Give the "
            "actual, or a reason under exclude."
        )
    return (
        notes if len(rows) else [*notes, "No edition is open: each has an actual or is excluded."]
    )


def _best_available(history: History, rules: Rules, replay: Replay, rows: Ints) -> Replay:
    """With too few editions for the level, the largest of their n errors covers n/(n + 1)."""
    short = rows[(replay.n[rows] > 0) & (replay.n[rows] < rules.fewest)]
    if not len(short) or replay.values is not None:
        return replay
    learned = replay.caveat[short] > 0
    lower, upper, q = replay.band.lower.copy(), replay.band.upper.copy(), replay.q.copy()

    def fill(where: Ints, band: Band, allowed: Floats | float) -> None:
        lower[where], upper[where], q[where] = band.lower[where], band.upper[where], allowed

    band, largest = _from_largest_error(history, rules._replace(method="split"), short[~learned])
    fill(short[~learned], band, largest[short[~learned]])
    if replay.best is not None:
        fill(short[learned], replay.best, 0.0)
    return replace(replay, band=Band(lower, upper), q=q)


def _from_largest_error(history: History, rules: Rules, rows: Ints) -> tuple[Band, Floats]:
    ranked = tails(rules.side, *rules.errors(history))
    limits = [np.full(history.size, np.inf) for _ in ranked]
    for at in dated.batches(history, ~np.isnan(ranked[0].scores), history.group, rows):
        for tail, limit in zip(ranked, limits, strict=True):
            pool = SliceRanks(tail.scores[at.donors])
            limit[at.rows] = pool.kth(at.start, at.stop, at.n.astype(float))
    return rules.band(history, *by_bound(ranked, limits)), np.max(limits, axis=0)
