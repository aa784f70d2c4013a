"""The dated rule: which past rows may speak for each forecast, given what was known that day."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..core.ranks import Flags, Floats, Ints
from .checked import History
from .horizon import REACH

# With fewer rows and donors than this, starting on a checkpoint costs more than the work on it.
SMALL_BATCH = 4_000


@dataclass
class Checkpoint:
    """The forecasts made at one number of days out, and the editions that can calibrate them.

    `rows` are in order of group and date. `donors` has one row for each closed edition, in order
    of group and closing date. Row i may use donors[start[i]:stop[i]], apart from donors[own[i]]:
    its own edition, when it was made on the closing day. Otherwise `own` is -1. Donors of one group
    that closed on one date have the same `closing`.
    """

    rows: Ints
    donors: Ints
    start: Ints
    stop: Ints
    own: Ints
    closing: Ints

    @property
    def n(self) -> Ints:
        return self.stop - self.start - (self.own >= 0)

    def count(self, marked: Flags) -> Ints:
        """For each row, how many of its donors are marked."""
        running = np.append(0, np.cumsum(marked))
        return running[self.stop] - running[self.start] - np.append(marked, False)[self.own]

    def dates(self, marked: Flags | None = None) -> Ints:
        """For each row, on how many dates its donors closed; or only the marked ones."""
        places = np.arange(len(self.donors)) if marked is None else np.flatnonzero(marked)
        changes = np.diff(self.closing[places], prepend=-1, append=-1) != 0
        first, alone = np.zeros((2, len(self.donors) + 1), bool)
        first[places] = changes[:-1]
        alone[places] = changes[:-1] & changes[1:]
        running = np.append(0, np.cumsum(first))
        return running[self.stop] - running[self.start] - alone[self.own]


def next_checkpoint(history: History, scorable: Flags) -> Floats:
    """A row speaks for the checkpoints down to this one: its edition's next scorable row's.

    The last speaks for all nearer ones, except on a grid of months or hours. There each horizon has
    forecasts of its own, which those from further out would swamp.
    """
    rows = history.by_edition(scorable)
    followed = history.edition[rows[1:]] == history.edition[rows[:-1]]
    days = np.full(history.size, -np.inf)
    if history.grid.step != 1:
        nearest = np.full(history.editions, np.inf)
        np.minimum.at(nearest, history.edition, history.days)
        days = nearest[history.edition] - REACH * history.grid.step
    days[rows[1:][followed]] = history.days[rows[:-1][followed]]
    return days


def checkpoints(
    history: History, scorable: Flags, groups: Ints, wanted: Ints | None = None
) -> Iterator[Checkpoint]:
    """For the `wanted` rows, or all. Furthest out first, so that a donor's own band is settled
    before it is used.
    """
    wanted = np.arange(history.size) if wanted is None else wanted
    if not len(wanted):
        return
    pool = np.flatnonzero(scorable)
    closing, group_key, known_key = _keys(history, pool, groups, wanted)
    pool = pool[np.argsort(closing[pool] * history.editions + history.edition[pool])]
    pool_days, pool_next = history.days[pool], next_checkpoint(history, scorable)[pool]
    for rows in _by_checkpoint(history, groups, wanted):
        days = history.days[rows[0]]
        # Of each edition, the nearest forecast that was made at least this far out.
        donors = pool.compress((pool_next < days) & (days <= pool_days))
        donor_keys = closing[donors]
        start = np.searchsorted(donor_keys, group_key[rows])
        stop = np.searchsorted(donor_keys, known_key[rows])
        place = np.full(history.editions, -1)
        place[history.edition[donors]] = np.arange(len(donors))
        own = place[history.edition[rows]]
        yield Checkpoint(rows, donors, start, stop, np.where(own < stop, own, -1), donor_keys)


def batches(
    history: History, scorable: Flags, groups: Ints, wanted: Ints | None = None
) -> Iterator[Checkpoint]:
    """As `checkpoints`, with small ones laid end to end: for work in which none reads another."""
    waiting: list[Checkpoint] = []
    size = 0
    for at in checkpoints(history, scorable, groups, wanted):
        size += len(at.rows) + len(at.donors)
        waiting.append(at)
        if size >= SMALL_BATCH:
            yield _end_to_end(waiting)
            waiting, size = [], 0
    if waiting:
        yield _end_to_end(waiting)


def _end_to_end(several: list[Checkpoint]) -> Checkpoint:
    """Each row keeps its own donors, as if each checkpoint were a further set of groups."""
    if len(several) == 1:
        return several[0]
    parts, before, next_key = [], 0, 0
    for at in several:
        own, closing = np.where(at.own < 0, -1, at.own + before), at.closing + next_key
        parts.append((at.rows, at.donors, at.start + before, at.stop + before, own, closing))
        before += len(at.donors)
        next_key = closing[-1] + 1 if len(closing) else next_key
    return Checkpoint(*map(np.concatenate, zip(*parts, strict=True)))


def _keys(history: History, pool: Ints, groups: Ints, wanted: Ints) -> tuple[Ints, Ints, Ints]:
    """Whole numbers that sort by group and then by closing date, so that a row's past is a slice.

    For each row of the pool, the key of its own closing date. For each wanted row, its group's
    first key, and the first key that had not closed by its day.
    """
    codes, dates = history.closing_dates
    group_key = groups.astype(np.int64) * (len(dates) + 1)
    closing, known_key = group_key.copy(), group_key.copy()
    closing[pool] += codes[pool]
    # "right", because an actual is known on its outcome date.
    dates_known = np.searchsorted(dates, history.as_of[wanted], "right")
    known_key[wanted] += np.where(history.before_scores[wanted], 0, dates_known)
    return closing, group_key, known_key


def _by_checkpoint(history: History, groups: Ints, rows: Ints) -> list[Ints]:
    """Furthest out first; within a checkpoint, in order of group and date."""
    rows = rows[np.lexsort((history.as_of[rows], groups[rows], -history.days[rows]))]
    return np.split(rows, np.flatnonzero(np.diff(history.days[rows])) + 1)
