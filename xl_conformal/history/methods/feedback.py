"""Feed misses back into later bands: one step for each closing date, once it has passed."""

from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np

from ...core.ranks import Flags
from ..checked import History
from ..dated import Checkpoint

State = TypeVar("State")


class Feedback(Generic[State]):
    """`step` is given each closing date's share of misses."""

    def __init__(
        self, history: History, start: State, step: Callable[[State, float], State]
    ) -> None:
        self.history, self.start, self.step = history, start, step
        self.missed = np.full(history.size, np.nan)

    def states(
        self, at: Checkpoint, counted: Flags, misses: Callable[[int, State], bool]
    ) -> list[State]:
        """The state on the day of each of `at.rows`.

        `counted` marks the rows whose outcome is fed back, and `misses(i, state)` says whether
        row i's band would miss in that state.
        """
        history, rows = self.history, at.rows
        self.missed[rows[counted]] = 0
        changes = np.diff(at.closing) != 0
        date_at = np.concatenate([[0], np.cumsum(np.append(changes, True))])
        date_of = date_at[: len(at.donors)]
        earlier = self.missed[at.donors]
        bands = np.bincount(date_of, ~np.isnan(earlier)).tolist()
        missed = np.bincount(date_of, np.nan_to_num(earlier)).tolist()
        own_date = np.full(history.editions, -1)
        own_date[history.edition[at.donors]] = date_of
        feeds = np.where(counted, own_date[history.edition[rows]], -1)

        states, outcomes = [], []
        current_group, date, state, step = -1, 0, self.start, self.step
        walk = (history.group[rows], date_at[at.start], date_at[at.stop], feeds)
        for i, (group, first, last, own) in enumerate(
            zip(*(w.tolist() for w in walk), strict=True)
        ):
            if group != current_group:
                current_group, date, state = group, first, self.start
            while date < last:
                if bands[date]:
                    state = step(state, missed[date] / bands[date])
                date += 1
            states.append(state)
            if own >= 0:
                outcomes.append(miss := misses(i, state))
                missed[own] += miss
        self.missed[rows[counted]] = outcomes
        return states
