"""What a reader should look into: slips in the latest figures, and errors that have grown."""

import numpy as np

from ...core.order_stats import SliceRanks
from ...core.ranks import Flags, Floats, Ints
from ..checked import History
from .pace import closed_by, in_closing_order

WORDS = {
    "below_count": "forecast below the count",
    "forecast_jump": "forecast moved fivefold",
    "count_jump": "count moved fivefold",
    "behind": "behind its usual pace",
    "break": "recent errors unusually large",
}
# A slipped digit is tenfold, and the true figure may have moved the other way.
JUMP = 5
# Counts under this multiply many times over in the ordinary way.
SMALL_COUNT = 10
# The evidence of a break is gathered over this many closings, and must reach this level.
CLOSINGS, ALARM = 12, 100
POWER = 0.6


def below_count(forecast: Floats, count: Floats, ours: bool) -> Flags:
    """A forecast of ours is below the count only where it expects cancellations."""
    return (forecast < count) & (not ours)


def forecast_jump(forecast: Floats, before: Floats) -> Flags:
    low, high = np.minimum(forecast, before), np.maximum(forecast, before)
    return (low > 0) & (high >= JUMP * low)


def count_jump(count: Floats, count_before: Floats, forecast_before: Floats) -> Flags:
    """Early counts rise fast, so a rise must also pass the whole of the earlier forecast."""
    rose = (count >= JUMP * count_before) & (count > forecast_before)
    return (count_before >= SMALL_COUNT) & (rose | (JUMP * count <= count_before))


def broken(history: History, since: float | None, rows: Ints) -> Flags:
    """Whether the latest errors of each row's series rank too high among its earlier ones.

    This is the Shiryaev-Roberts statistic on conformal p-values.
    """
    judged = history.eligible(since) & (history.as_of < history.closes)
    last = history.latest(judged & ~np.isnan(history.forecast))
    past, keys = in_closing_order(history, np.flatnonzero(last == np.arange(history.size)))
    if not len(past):
        return np.zeros(len(rows), bool)
    actual, forecast = history.actual[past], history.forecast[past]
    # Against both figures, so that zeros have an error and growth is no break.
    size = np.abs(actual) + np.abs(forecast)
    error = np.abs(actual - forecast) / np.where(size > 0, size, 1)
    first, place = np.searchsorted(keys.real, keys.real), np.arange(len(past))
    p = 1 - SliceRanks(error).count_below(first, place, error) / (place - first + 1)
    bet = (1 - POWER) * p**-POWER

    start, stop = closed_by(history, keys, rows)
    evidence = np.zeros(len(rows))
    for back in range(CLOSINGS, 0, -1):
        closing = stop - back
        evidence = np.where(closing >= start, (evidence + 1) * bet[closing.clip(0)], 0)
    return evidence >= ALARM


def joined(raised: dict[str, Flags]) -> np.ndarray:
    """Each row's flags in words."""
    text = np.full(len(raised["break"]), "", object)
    for name, words in WORDS.items():
        text[raised[name] & (text != "")] += "; "
        text[raised[name]] += words
    return text
