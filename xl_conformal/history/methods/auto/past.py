"""Sums over the rows that had closed by each row's day."""

import math

import numpy as np
import pandas as pd

from ....core.ranks import Flags, Floats, Ints
from ...checked import History

# Lead times within a factor of √2 count as one, down to an hour.
LEADS_PER_DOUBLING, SHORTEST_LEAD = 2, 1 / 24
WEEK = 7


class Past:
    """The closed rows that share a row's key. Memory fades by closing date, not by row."""

    def __init__(self, key: Ints, rows: Ints, closing: Ints, known: Ints) -> None:
        """`rows` closed on the dates numbered `closing`. A row knows the first `known` dates."""
        self.rows = rows
        stride = int(closing.max()) + 2
        base = key * stride
        # One entry for each key and closing date, in that order.
        entry, entries = pd.factorize(base[rows] + closing, sort=True)
        first = np.searchsorted(entries, entries - entries % stride)
        question, asked = pd.factorize(base + known, sort=True)
        latest = np.searchsorted(entries, asked) - 1
        same_key = entries[latest] // stride == asked // stride
        # Five of these are held at once, so their indexes are kept narrow.
        self.entry = entry.astype(np.int32)
        self.place = (np.arange(len(entries)) - first).astype(np.int32)
        self.latest = np.where(same_key, latest, -1).astype(np.int32)[question]

    @property
    def dates(self) -> Ints:
        return np.append(self.place + 1, 0).astype(np.intp).take(self.latest)

    def _running(self, values: Floats | Flags, half_life: float) -> Floats:
        """Each pass doubles the dates summed. Unlike differences of one cumulative sum, this lets
        no other key and no later date into a total, even by rounding.
        """
        totals = np.bincount(self.entry, values).astype(float, copy=False)
        span, longest = 1, self.place.max()
        while span <= longest:
            fading = 0.5 ** (span / half_life)
            totals[span:] += np.where(self.place[span:] >= span, fading * totals[:-span], 0)
            span *= 2
        return np.append(totals, 0)

    def total(self, values: Floats, half_life: float = math.inf) -> Floats:
        """NaN counts as 0."""
        values = values[self.rows]
        return self._running(np.where(np.isnan(values), 0, values), half_life).take(self.latest)

    def count(self, values: Floats, half_life: float = math.inf) -> Floats:
        """The weight behind `total`."""
        return self._running(~np.isnan(values[self.rows]), half_life).take(self.latest)

    def _means(self, values: Floats, half_life: float) -> Floats:
        values = values[self.rows]
        present = ~np.isnan(values)
        totals = self._running(np.where(present, values, 0), half_life)
        return ratio(totals, self._running(present, half_life))

    def mean(self, values: Floats, half_life: float = math.inf) -> Floats:
        return self._means(values, half_life).take(self.latest)

    def mean_at_close(self, values: Floats) -> Floats:
        """The mean on each row's own closing date. Only for judging rows once they have closed."""
        means = np.full(len(values), np.nan)
        means[self.rows] = self._means(values, math.inf)[self.entry]
        return means


class Pasts:
    """The ways in which auto divides a history. No group learns from another."""

    def __init__(self, history: History, closed: Flags) -> None:
        rows = np.flatnonzero(closed)
        # In a fixed order, so that not even rounding depends on the order of the input.
        rows = rows[np.lexsort((history.days[rows], history.edition[rows]))]
        dates, closing = np.unique(history.closes[rows], return_inverse=True)
        known = np.searchsorted(dates, history.as_of, "right")
        lead = np.floor(LEADS_PER_DOUBLING * np.log2(np.maximum(history.days, SHORTEST_LEAD)))
        series = _pairs(history.group, history.series)
        cell = _pairs(series, lead)
        weekday = np.floor(np.nan_to_num(history.closes)) % WEEK

        self.group = Past(history.group, rows, closing, known)
        self.lead = Past(_pairs(history.group, lead), rows, closing, known)
        self.series = Past(series, rows, closing, known)
        self.series_at_lead = Past(cell, rows, closing, known)
        self.same_weekday = Past(_pairs(cell, weekday), rows, closing, known)


def _pairs(first: Ints, second: Ints | Floats) -> Ints:
    """A code for each different pair of whole numbers."""
    second = (second - second.min()).astype(np.intp)
    return pd.factorize(first * (second.max() + 1) + second)[0]


def ratio(top: Floats, bottom: Floats) -> Floats:
    """NaN where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.nan)
