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
        self, at: Checkpoint, counted: Flags, would_miss: Callable[[int, State], bool]
    ) -> list[State]:
        """The state on the day of each of `at.rows`.

        `counted` marks the rows whose outcome is fed back, and `would_miss(i, state)` says
        whether row i's band would miss in that state.
        """
        history, rows = self.history, at.rows
        # These rows count as bands now, and their misses are added as the walk finds them.
        self.missed[rows[counted]] = 0
        # Closing dates are numbered along the donors, with one more for the end of the list.
        changes = np.diff(at.closing) != 0
        date_at = np.concatenate([[0], np.cumsum(np.append(changes, True))])
        donor_date = date_at[: len(at.donors)]
        donor_missed = self.missed[at.donors]
        bands_on = np.bincount(donor_date, ~np.isnan(donor_missed)).tolist()
        misses_on = np.bincount(donor_date, np.nan_to_num(donor_missed)).tolist()
        edition_date = np.full(history.editions, -1)
        edition_date[history.edition[at.donors]] = donor_date
        own_dates = np.where(counted, edition_date[history.edition[rows]], -1)

        states, outcomes = [], []
        current_group, date, state, step = -1, 0, self.start, self.step
        columns = (history.group[rows], date_at[at.start], date_at[at.stop], own_dates)
        walk = zip(*(column.tolist() for column in columns), strict=True)
        for i, (group, first_date, first_unknown, own_date) in enumerate(walk):
            if group != current_group:
                current_group, date, state = group, first_date, self.start
            while date < first_unknown:
                if bands_on[date]:
                    state = step(state, misses_on[date] / bands_on[date])
                date += 1
            states.append(state)
            if own_date >= 0:
                miss = would_miss(i, state)
                outcomes.append(miss)
                misses_on[own_date] += miss
        self.missed[rows[counted]] = outcomes
        return states
