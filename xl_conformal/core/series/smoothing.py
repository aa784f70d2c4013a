"""The slope and the level of each window, once its season is removed."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..ranks import Flags, Floats
from .windows import ages, carried, faded_mean, fading, ratio

# The share of the slope that comes from recent values. The rest is from the whole window.
RECENT_SLOPE = 0.42
# Exponential smoothing is run at each of these rates, from the mean of the first few values.
RATES = np.array([0.03, 0.1, 0.2, 0.35, 0.55, 0.8, 1.0])
STARTING_VALUES = 3
# A rate is judged by this many of its latest one-step errors, which fade with this half-life.
JUDGED_ERRORS, JUDGING_HALF_LIFE = 72, 36
# Errors this small, beside values of size 1, are rounding.
EXACT = 1e-11


class Level(NamedTuple):
    """The level at the origin and the mean rate behind it, as columns, and its one-step errors."""

    latest: Floats
    rate: Floats
    errors: Floats
    # 1 for each place in `errors` that holds one, and otherwise 0.
    counted: Floats

    def mean_error(self, half_life: float) -> Floats:
        mean = faded_mean(np.abs(self.errors), self.counted, half_life)
        return np.where(mean > EXACT, mean, 0)

    def streaks(self) -> Floats:
        """The correlation of each error with the next, if it is above 0."""
        together = (self.errors[:, 1:] * self.errors[:, :-1]).sum(axis=1, keepdims=True)
        return np.maximum(ratio(together, (self.errors**2).sum(axis=1, keepdims=True)), 0)


def slope_of(values: Floats, seen: Flags, half_life: float, doubt: float) -> tuple[Floats, Floats]:
    """A blend of two least-squares slopes, and the share of the window that its line explains.

    Each is shrunk by what its line leaves unexplained, which for the long one counts `doubt` times.
    """
    width = values.shape[1]
    weights = np.column_stack([np.ones(width), fading(width, half_life)])
    time = -ages(width)[:, None]
    counted = seen.astype(float)
    # Measured from the latest value, so that a high level costs no precision.
    values = (values - values[:, -1:]) * counted

    mass, time_sum, value_sum = counted @ weights, counted @ (weights * time), values @ weights
    time_variation = counted @ (weights * time**2) - time_sum**2 / mass
    covariation = values @ (weights * time) - time_sum * value_sum / mass
    slopes = ratio(covariation, time_variation)
    explained = np.clip(
        ratio(slopes * covariation, values**2 @ weights - value_sum**2 / mass), 0, 1
    )
    slopes *= explained / (explained + (1 - explained) * np.array([doubt, 1]))
    return slopes @ np.array([[1 - RECENT_SLOPE], [RECENT_SLOPE]]), explained[:, :1]


@lru_cache(maxsize=16)
def _smoothers(width: int, kept: int) -> Floats:
    """A start and its window, times this, give each rate's level at the last `kept` places."""
    lag = np.arange(width - kept, width) - np.arange(width)[:, None, None]
    rates = RATES[:, None]
    remaining = np.where(lag >= 0, (1 - rates) ** np.maximum(lag, 0), 0)
    weights = rates * remaining
    weights[0] = remaining[0]
    return weights.reshape(width, -1)


def level_of(values: Floats, seen: Flags) -> Level:
    """The rates are averaged, each by the likelihood of its errors, were they Laplace's."""
    width = values.shape[1]
    so_far = np.cumsum(seen, axis=1)
    starting = seen & (so_far <= STARTING_VALUES)
    start = (values * starting).sum(axis=1) / starting.sum(axis=1)
    values = np.column_stack([start, np.where(so_far > 0, carried(values, seen), start[:, None])])

    judged = min(JUDGED_ERRORS, width - 1)
    levels = (values @ _smoothers(width + 1, judged + 1)).reshape(len(values), len(RATES), -1)
    errors = values[:, None, -judged:] - levels[:, :, :-1]
    counted = (seen & (so_far > 1))[:, -judged:].astype(float)
    weights = counted * fading(judged, JUDGING_HALF_LIFE)
    loss = (np.abs(errors) @ weights[:, :, None])[:, :, 0] + EXACT

    # Slow rates start ahead, since noise is more often mistaken for change than the reverse.
    odds = (loss.min(axis=1, keepdims=True) / loss) ** weights.sum(axis=1, keepdims=True)
    odds /= np.sqrt(RATES)
    shares = odds / odds.sum(axis=1, keepdims=True)
    blended = (shares[:, None] @ errors)[:, 0]
    latest = (shares * levels[:, :, -1]).sum(axis=1, keepdims=True)
    return Level(latest, shares @ RATES[:, None], blended * counted, counted)
