"""How far off each forecast may be: the mean error to be expected below it, and above it."""

import numpy as np

from ..ranks import Flags, Floats, Ints
from .smoothing import EXACT, Level
from .windows import ratio

# The one-step error is this share of a recent mean and the rest of a long one, by half-life.
RECENT_ERROR, RECENT_HALF_LIFE, LONG_HALF_LIFE = 0.45, 4, 48
# A fit flatters itself. Its errors grow by FLATTERY × seasonal figures fitted / values, and its
# spreads by SHORTNESS / values.
FLATTERY, SHORTNESS = 1.5, 6
# Errors that run in streaks add up this much faster, for a correlation of 1.
STREAKS = 1.5
# A level that wanders may also turn, which doubles its variance by this many steps.
TURNING_STEPS = 60
# The slope may be wrong by this share of itself, or of the one-step error if that is less.
SLOPE_ERROR = 0.55
# A calm past does not keep a positive series still. It may drift by this share of its size in a
# cycle, over the root of its count of values; but by no more than this share of its error a step.
DRIFT, MOST_DRIFT = 0.15, 0.75
# Values to come scatter more about a mean than those that it was taken from.
SCATTER_MARGIN = 1.3
# Errors at one place in the cycle are pooled with this many usual ones, and taken to this power.
USUAL_ERRORS, PLACE_POWER = 4, 0.3
# As the spread nears the forecast, a series that stays above 0 has less room to fall, by up to this
# much. It has as much more room to rise, until well over this many values have shown how far.
SKEW, FEW_VALUES = 2, 10


def one_step(level: Level, fitted: Floats, count: Ints) -> tuple[Floats, Floats]:
    """The error to expect next, and the long mean that it rests on."""
    flattery = 1 + FLATTERY * fitted / count
    long = level.mean_error(LONG_HALF_LIFE) * flattery
    recent = level.mean_error(RECENT_HALF_LIFE) * flattery
    return RECENT_ERROR * recent + (1 - RECENT_ERROR) * long, long


def drift_of(error: Floats, size: Floats, season: int, count: Ints) -> Floats:
    """How far a positive series may move in a step, beyond what its errors show."""
    return np.minimum(DRIFT * size / np.sqrt(season * count), MOST_DRIFT * error)


def grown(
    error: Floats, level: Level, slope: Floats, count: Ints, steps: Ints, drift: Floats | int = 0
) -> Floats:
    """The one-step error at each step. Its variance grows with the rate squared, as in ETS."""
    wandering = level.rate * (level.rate + STREAKS * level.streaks()) * error**2 + drift**2
    travel = (steps - 1) * (1 + (steps - 1) / TURNING_STEPS)
    slope_error = SLOPE_ERROR * np.minimum(np.abs(slope), error * by_shortness(count))
    return np.sqrt(error**2 + wandering * travel + (slope_error * steps) ** 2)


def settled(spread: Floats, scatter: Floats, returned: Floats) -> Floats:
    """As far as the level returns to its mean, its error becomes the scatter about that mean."""
    return spread + returned * (SCATTER_MARGIN * np.where(scatter > EXACT, scatter, 0) - spread)


def by_shortness(count: Ints) -> Floats:
    return 1 + SHORTNESS / count


def by_level(path: Floats, size: Floats, error: Floats) -> Floats:
    """As with counts, errors grow with the root of the level. `error` keeps a level of 0 unsure."""
    return np.sqrt(ratio(np.abs(path) + error, size + error))


def by_place(level: Level, season: int) -> Floats:
    """A factor for each place in the cycle, as some err more. Column 0 is for the next period."""
    sizes = ratio(np.abs(level.errors), level.mean_error(np.inf))
    places = np.arange(-sizes.shape[1], 0)[:, None] % season == np.arange(season)
    shares = (sizes @ places + USUAL_ERRORS) / (level.counted @ places + USUAL_ERRORS)
    return shares**PLACE_POWER


def skewed(
    spread: Floats, forecast: Floats, count: Ints, positive: Flags, never_negative: Flags
) -> tuple[Floats, Floats]:
    """The spreads below and above."""
    skew = SKEW * ratio(spread, np.abs(forecast) + spread)
    below = spread / (1 + positive * skew)
    above = spread * (1 + never_negative * skew * FEW_VALUES / (count + FEW_VALUES))
    return below, above
