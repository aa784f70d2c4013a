"""The shapes that a learned band can take: where it is centred, and how its width varies."""

from typing import NamedTuple

import numpy as np

from ....core.ranks import Floats
from ...checked import History
from .past import Pasts, ratio

# Half-lives, in closing dates.
ERROR_MEMORY, LEVEL_MEMORY, WEEKDAY_MEMORY = 5, 4, 8
# A series' errors are compared over time, and with other series', at this power of their size.
OWN_POWER = 0.75
# The other series count for this many of a series' own errors, and fade with this half-life.
BORROWED, BORROWED_MEMORY = 2, 2
# A run of perfect forecasts shrinks a series' scale to no less than this share of the others'.
LEAST_SCALE = 1e-4
# In fitting a correction, nothing counts for more than this many usual errors.
FURTHEST = 3
# The evidence that it takes to move all series' slope from 0, and one series' slope from theirs.
COMMON_PULL, OWN_PULL = 30, 10


class Shape(NamedTuple):
    """`errors` are signed, and in units of `scale`."""

    words: str
    centre: Floats
    scale: Floats
    errors: Floats


def usual_actual(history: History, pasts: Pasts) -> Floats:
    """The mean size of the series' actuals, or NaN before it has any."""
    return pasts.series.mean(np.abs(history.actual))


def shapes(history: History, pasts: Pasts, usual: Floats) -> list[Shape]:
    """The first is the one to use while none has a record."""
    forecast, actual = history.forecast, history.actual
    size = np.fmax(np.abs(forecast), usual)
    size = np.where(size > 0, size, np.nan_to_num(pasts.group.mean(np.abs(actual))))

    kind = _error_of_kind(history, pasts, size) if history.picked_up else 1.0

    def shape(words: str, centre: Floats, power: float, factor: Floats | float = 1.0) -> Shape:
        scale = size**power * factor * kind
        # A forecast of 0, made when no actual had been more, can be sized only by its own actual.
        unit = np.where(scale > 0, scale, np.abs(actual) ** power)
        return Shape(words, centre, scale, np.nan_to_num(ratio(actual - centre, unit)))

    own_size = size**OWN_POWER * kind
    own, _ = _recent_error(pasts, actual - forecast, own_size)
    corrected = _corrected(history, pasts, own * own_size)
    own, common = _recent_error(pasts, actual - corrected, own_size)
    factor = np.maximum(np.nan_to_num(ratio(own, common), nan=1.0), LEAST_SCALE)
    return [
        shape("errors in proportion to size", forecast, 1),
        shape("errors that grow as the square root of size", forecast, 0.5),
        shape("errors of a fixed size", forecast, 0),
        shape("a corrected forecast", corrected, 0.5),
        shape("a corrected forecast and this series' recent errors", corrected, OWN_POWER, factor),
    ]


def _error_of_kind(history: History, pasts: Pasts, size: Floats) -> Floats:
    """The mean error so far of our rough forecasts, or else of our others, as a share of size.

    Unscaled, the errors of every show's first edition would set the width of its later bands.
    """
    rough, past = history.rough, pasts.lead
    share = ratio(np.abs(history.actual - history.forecast), size)
    of_rough, of_others = (past.mean(np.where(kind, share, np.nan)) for kind in (rough, ~rough))
    usual = np.where(rough, of_rough, of_others)
    # The first of a kind go by all errors. A hindcast has no band, so it may go by its own.
    at_close = np.where(np.isnan(history.hindcast), np.nan, past.mean_at_close(share))
    for fallback in (past.mean(share), pasts.group.mean(share), at_close, 1.0):
        usual = np.where(np.isnan(usual), fallback, usual)
    return np.maximum(usual, LEAST_SCALE)


def _recent_error(pasts: Pasts, errors: Floats, size: Floats) -> tuple[Floats, Floats]:
    """The series' recent error at this lead time, and all series' mean, as shares of `size`."""
    share, past = ratio(np.abs(errors), size), pasts.series_at_lead
    common = pasts.lead.mean(share)
    borrowed = BORROWED * 0.5 ** (past.dates / BORROWED_MEMORY)
    total = past.total(share, ERROR_MEMORY) + borrowed * common
    return ratio(total, past.count(share, ERROR_MEMORY) + borrowed), common


def _corrected(history: History, pasts: Pasts, unit: Floats) -> Floats:
    """Move the forecast toward the series' recent actuals, then by its errors on that weekday."""
    actual, forecast = history.actual, history.forecast
    to_level = pasts.series.mean(actual, LEVEL_MEMORY) - forecast
    centre = forecast + _fitted(pasts, to_level, actual - forecast, unit)
    errors, past = actual - centre, pasts.same_weekday
    on_weekday = past.total(errors, WEEKDAY_MEMORY) / (past.count(errors, WEEKDAY_MEMORY) + 1)
    return centre + _fitted(pasts, on_weekday, errors, unit)


def _fitted(pasts: Pasts, signal: Floats, errors: Floats, unit: Floats) -> Floats:
    """As much of the signal as has shown up in past errors: a ridge regression with one slope."""
    x, y = (ratio(values, unit).clip(-FURTHEST, FURTHEST) for values in (signal, errors))
    products, squares, own = x * y, x * x, pasts.series_at_lead
    common = pasts.lead.total(products) / (pasts.lead.total(squares) + COMMON_PULL)
    slope = (own.total(products) + OWN_PULL * common) / (own.total(squares) + OWN_PULL)
    return np.nan_to_num(slope * x * unit)
