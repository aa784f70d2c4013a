"""How closed editions filled up: each one's count at any distance from its close."""

import numpy as np

from ...core.ranks import Flags, Floats, Ints
from ..checked import History

# A count estimated up to this many days before an edition's first is as good as one taken.
GRACE = 7


class Curves:
    """Straight lines through each edition's counts, and on to its final figure at the close.

    Curves are numbered in order of closing. An edition counted only at its close has none.
    """

    def __init__(self, history: History, closed: Flags) -> None:
        self.history = history
        rows = history.by_edition(closed & ~np.isnan(history.to_date))
        rows = rows[np.argsort(history.closes[rows], kind="stable")]
        last = rows[np.diff(history.edition[rows], prepend=-1) != 0]
        first = rows[np.diff(history.edition[rows], append=-1) != 0]
        # Days out may count down to an event whose final figure comes some days later.
        wait = np.maximum(history.closes[last] - history.as_of[last], 0)
        end = history.days[last] - wait
        drawn = history.days[first] > end
        last, first, wait, end = last[drawn], first[drawn], wait[drawn], end[drawn]

        self.edition, self.series = history.edition[last], history.series[last]
        self.closes, self.final = history.closes[last], history.actual[last]
        self.earliest = history.days[first]
        self.daily = (self.final - history.to_date[first]) / (self.earliest - end)

        # Each edition's curve, or -1.
        self.number = number = np.full(history.editions, -1)
        number[self.edition] = np.arange(len(last))
        rows = rows[number[history.edition[rows]] >= 0]
        curve = np.concatenate([number[history.edition[rows]], np.flatnonzero(wait > 0)])
        days = np.concatenate([history.days[rows], end[wait > 0]])
        counts = np.concatenate([history.to_date[rows], self.final[wait > 0]])
        self._distances = np.unique(np.concatenate([history.days, end]))
        keys = self._keys(curve, days)
        order = np.argsort(keys)
        self._points, self._days, self._counts = keys[order], days[order], counts[order]
        self._starts = np.searchsorted(curve[order], np.arange(len(last) + 1))

        self._by_series = np.argsort(self.series, kind="stable")
        self._series_keys = self.series[self._by_series] * len(last) + self._by_series

    def _keys(self, curve: Ints, days: Floats) -> Ints:
        return curve * len(self._distances) + np.searchsorted(self._distances, days)

    def count_at(self, curve: Ints, days: Floats) -> Floats:
        """Before its first count, a curve runs back at its mean daily pace, as far as 0."""
        start, stop = self._starts[curve], self._starts[curve + 1]
        place = np.searchsorted(self._points, self._keys(curve, days))
        further, nearer = np.minimum(place, stop - 1), np.maximum(place - 1, start)
        if (self._days[further] == days).all():
            return self._counts[further]
        count, gap = self._counts[further], self._days[further] - days
        span = self._days[further] - self._days[nearer]
        between = count + (self._counts[nearer] - count) * gap / np.where(span > 0, span, 1)
        before = np.maximum(count + gap * np.maximum(self.daily[curve], 0), np.minimum(count, 0))
        return np.select([gap < 0, gap == 0, span > 0], [before, count, between], self.final[curve])

    def of_own_show(self, rows: Ints, day: Floats, most: int) -> Ints:
        """The latest curves of each row's show that had closed by its `day`, padded with -1."""
        known = np.searchsorted(self.closes, day, "right")
        base = self.history.series[rows] * len(self.closes)
        start, stop = np.searchsorted(self._series_keys, [base, base + known])
        places = stop[:, None] - 1 - np.arange(most)
        inside = places >= start[:, None]
        return np.where(inside, self._by_series[places * inside], -1)
