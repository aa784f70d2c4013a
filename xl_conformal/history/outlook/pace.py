"""Counts against those of the same series' earlier editions."""

import numpy as np

from ...core.order_stats import count_below
from ...core.ranks import Flags, Floats, Ints
from .. import dated
from ..checked import History
from ..forecasters.curves import Curves
from .current import first_rows

# Pace is what has been added over at least this many days, against this many earlier editions.
WINDOW, EDITIONS = 14, 3
# Added to both figures, so that a handful of registrations decides nothing.
CUSHION = 20
# To be behind, a pace must be at most this share of the usual one, and this rare at its checkpoint.
SLOW, RARE = 0.7, 0.05


class Earlier:
    """The closed editions of each series, in order, with their curves."""

    def __init__(self, history: History, closed: Flags) -> None:
        self.history, self.curves = history, Curves(history, closed)
        has_closed = np.bincount(history.edition, closed, history.editions) > 0
        self.rows, self.keys = in_closing_order(history, first_rows(history)[has_closed])

    def curves_before(self, rows: Ints, most: int) -> Ints:
        """The curves of the latest editions closed by each row's day, newest first, or -1."""
        start, stop = closed_by(self.history, self.keys, rows)
        place = stop - 1 - np.arange(most)[:, None]
        curves = np.append(self.curves.number[self.history.edition[self.rows]], -1)
        return curves[np.where(place >= start, place, -1)]

    def count(self, curve: Ints, days: Floats) -> Floats:
        """NaN where there is no curve, or it was not counted so early."""
        counted = np.flatnonzero(days <= np.append(self.curves.earliest, -np.inf)[curve])
        counts = np.full(len(curve), np.nan)
        counts[counted] = self.curves.count_at(curve[counted], days[counted])
        return counts


def _keys(codes: Ints, dates: Floats) -> np.ndarray:
    """Complex numbers sort by their real part and then their imaginary one, with no rounding."""
    return codes + 1j * dates


def in_closing_order(history: History, rows: Ints) -> tuple[Ints, np.ndarray]:
    """These rows by series and outcome date, and the keys that `closed_by` searches."""
    rows = rows[np.lexsort((history.edition[rows], history.closes[rows], history.series[rows]))]
    return rows, _keys(history.series[rows], history.closes[rows])


def closed_by(history: History, keys: np.ndarray, rows: Ints) -> tuple[Ints, Ints]:
    """The slice of `keys` that is of each row's series, and had closed by its day."""
    series = history.series[rows]
    start = np.searchsorted(keys.real, np.arange(series.max(initial=0) + 1))[series]
    return start, np.searchsorted(keys, _keys(series, history.as_of[rows]), "right")


def against_earlier(history: History, since: float | None, rows: Ints) -> tuple[Floats, Flags]:
    """For rows that have counts: last time's count, and whether each is behind its usual pace."""
    earlier = Earlier(history, history.eligible(None))
    last_time = earlier.count(earlier.curves_before(rows, 1)[0], history.days[rows])
    closed = history.eligible(since)
    return last_time, _behind(Earlier(history, closed) if since else earlier, closed, rows)


def _behind(earlier: Earlier, closed: Flags, rows: Ints) -> Flags:
    """With under 19 past paces none can be as rare as RARE, so the slowest yet counts as rare."""
    history = earlier.history
    pace, start = np.full(history.size, np.nan), _window_starts(history)
    pace[rows] = _paces(earlier, rows, start[rows])
    slow, rare = rows[pace[rows] <= SLOW], np.zeros(history.size, bool)
    if len(slow):
        # A row made on its closing day would be compared with its own edition.
        past = np.flatnonzero(closed & (history.as_of < history.closes))
        pace[past] = _paces(earlier, past, start[past])
    for at in dated.batches(history, closed & ~np.isnan(pace), history.group, slow):
        faster = count_below(-pace[at.donors], at.start, at.stop, -pace[at.rows])
        rare[at.rows] = at.n - faster + 1 <= np.maximum(RARE * (at.n + 1), 1)
    return rare[rows]


def _window_starts(history: History) -> Ints:
    """For each row with a count, its edition's latest count from a WINDOW before it, or -1."""
    rows = np.flatnonzero(~np.isnan(history.to_date))
    rows = rows[np.lexsort((history.as_of[rows], history.edition[rows]))]
    edition, day = history.edition[rows], history.as_of[rows]
    place = np.searchsorted(_keys(edition, day), _keys(edition, day - WINDOW), "right") - 1
    start = np.full(history.size, -1)
    start[rows] = np.where((place >= 0) & (edition[place] == edition), rows[place], -1)
    return start


def _paces(earlier: Earlier, rows: Ints, start: Ints) -> Floats:
    """What was added since `start`, or since sales opened, as a share of the series' usual."""
    history = earlier.history
    added = history.to_date[rows] - np.where(start >= 0, history.to_date[start], 0)
    days, days_at_start = history.days[rows], history.days[start]
    total, editions = np.zeros((2, len(rows)))
    for curve in earlier.curves_before(rows, EDITIONS):
        usual = earlier.count(curve, days)
        usual -= np.where(start >= 0, earlier.count(curve, days_at_start), 0)
        known = ~np.isnan(usual)
        total += np.where(known, usual, 0)
        editions += known
    usual = total / np.where(editions > 0, editions, np.nan)
    return (added.clip(0) + CUSHION) / (usual.clip(0) + CUSHION)
