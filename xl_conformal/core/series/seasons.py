"""Each window's seasonal pattern, by classical decomposition, shrunk as far as it may be noise."""

from typing import NamedTuple

import numpy as np

from ..ranks import Flags, Floats
from .windows import ages, carried, ratio

# Each cycle counts for this share of the one after it.
CYCLE_FADE = 0.9
# The pattern's variance is discounted by this many times what noise alone would give it.
NOISE_DISCOUNT = 1.4
# The pattern comes in gradually, over this share of the second cycle, from this many repeats on.
PHASE_IN, FEWEST_REPEATS = 0.6, 3


class Pattern(NamedTuple):
    """A value is its adjusted value × `factor` + `shift`. Column 0 is for the next period."""

    factor: Floats
    shift: Floats
    # How many figures were in effect fitted.
    fitted: Floats

    def removed(self, values: Floats) -> Floats:
        cycles = values.reshape(len(values), -1, self.factor.shape[1])
        return ((cycles - self.shift[:, None]) / self.factor[:, None]).reshape(values.shape)


def pattern_of(values: Floats, seen: Flags, positive: Flags, season: int) -> Pattern:
    """Factors for a window that is all above 0, and otherwise shifts. Windows are whole cycles."""
    if season == 1:
        return Pattern(np.ones((len(values), 1)), np.zeros((len(values), 1)), np.zeros(len(values)))
    positive = positive[:, None]
    scaled = np.log(values, out=values.copy(), where=positive & seen)
    cycles = (len(values), -1, season)
    swings = _detrended(scaled, seen, season).reshape(cycles)
    effects, trust = _effects(swings, seen.reshape(cycles))

    repeats = seen.sum(axis=1) - season
    trust *= np.minimum(repeats / (PHASE_IN * season), 1) * (repeats >= FEWEST_REPEATS)
    effects *= trust[:, None]
    return Pattern(np.exp(effects * positive), effects * ~positive, trust * season)


def _detrended(values: Floats, seen: Flags, season: int) -> Floats:
    """Less the mean of the cycle around each value, which a line extends to the window's ends."""
    width = values.shape[1]
    sums = np.zeros((len(values), width + 1))
    np.cumsum(carried(values, seen), axis=1, out=sums[:, 1:])
    means = (sums[:, season:] - sums[:, :-season]) / season

    # Each mean is numbered by the place where its cycle starts.
    rows, places, last = np.arange(len(values))[:, None], np.arange(width), width - season
    first = np.minimum(seen.argmax(axis=1), last)[:, None]
    slope = ratio(means[:, -1:] - means[rows, first], last - first)
    nearest = np.maximum(np.minimum(places - season // 2, last), first)
    off_centre = places - (season - 1) / 2 - nearest
    return values - means.take(nearest + rows * (last + 1)) - slope * off_centre


def _effects(swings: Floats, seen: Flags) -> tuple[Floats, Floats]:
    """The mean swing at each place in the cycle, and the share of it that is more than noise."""
    fade = CYCLE_FADE ** ages(swings.shape[1])
    counted = seen.astype(float)
    swings = swings * counted
    weight = fade @ counted
    effects = ratio(fade @ swings, weight)
    # The variance of each effect, for noise of variance 1.
    unsteadiness = ratio(fade**2 @ counted, weight**2)

    unexplained = (fade @ swings**2 - weight * effects**2).sum(axis=1)
    noise = ratio(unexplained, (weight * (1 - unsteadiness)).sum(axis=1))
    present = weight > 0
    effects -= present * (effects.sum(axis=1) / present.sum(axis=1))[:, None]
    noise_share = ratio(noise * unsteadiness.sum(axis=1), (effects**2).sum(axis=1))
    return effects, np.clip(1 - NOISE_DISCOUNT * noise_share, 0, 1)
