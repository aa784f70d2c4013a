"""Each window's seasonal pattern, by classical decomposition, shrunk as far as it may be noise."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..ranks import Flags, Floats
from .windows import ages, carried, ratio

# Each cycle counts for this share of the one after it.
CYCLE_FADE = 0.87
# The pattern's variance is discounted by this many times what noise alone would give it.
NOISE_DISCOUNT = 1.7
# The pattern comes in gradually, over this share of the second cycle, from this many repeats on.
PHASE_IN, FEWEST_REPEATS = 0.4, 3
# A harmonic is judged with its neighbours, each weighted by their frequencies' ratio to this power.
NEIGHBOUR_POWER = 5
# These seasons are a day of hours, half-hours or quarter-hours. Its weeks have a pattern too.
DAYS = (24, 48, 96)


class Pattern(NamedTuple):
    """A value is its adjusted value × `factor` + `shift`. Column 0 is for the next period."""

    factor: Floats
    shift: Floats
    # How many figures were in effect fitted.
    fitted: Floats

    def removed(self, values: Floats) -> Floats:
        cycles = values.reshape(len(values), -1, self.factor.shape[1])
        return ((cycles - self.shift[:, None]) / self.factor[:, None]).reshape(values.shape)


def longest_cycle(season: int, periods: float = np.inf) -> int:
    """A week, where the season is a day and there are more periods than one week holds."""
    return 7 * season if season in DAYS and periods > 7 * season else season


def pattern_of(values: Floats, seen: Flags, positive: Flags, season: int) -> Pattern:
    """Factors for a window that is all above 0, and otherwise shifts. Windows are whole cycles."""
    if season == 1:
        none = np.zeros((len(values), 1))
        return Pattern(none + 1, none, none)
    scaled = np.log(values, out=values.copy(), where=positive & seen)
    effects, fitted = _cycle(scaled, seen, season)
    longest = longest_cycle(season, values.shape[1])
    if longest > season:
        left = (scaled - np.tile(effects, values.shape[1] // season)) * seen
        weekly, more = _cycle(left, seen, longest)
        effects, fitted = np.tile(effects, longest // season) + weekly, fitted + more
    return Pattern(np.exp(effects * positive), effects * ~positive, fitted)


def _cycle(values: Floats, seen: Flags, season: int) -> tuple[Floats, Floats]:
    """The effect of each place, and how many figures were in effect fitted."""
    cycles = (len(values), -1, season)
    swings = _detrended(values, seen, season).reshape(cycles)
    effects, noise_share = _effects(swings, seen.reshape(cycles))

    # Noise spreads evenly over the harmonics, while a smooth pattern lies in the first few.
    harmonics = np.fft.rfft(effects)
    power = np.abs(harmonics[:, 1:]) ** 2
    noise = NOISE_DISCOUNT * noise_share * power.mean(axis=1, keepdims=True)
    trust = np.maximum(1 - ratio(noise, power @ _neighbours(power.shape[1])), 0)
    # If noise could explain the whole pattern, its strongest harmonic is there by chance.
    trust *= NOISE_DISCOUNT * noise_share < 1

    repeats = seen.sum(axis=1, keepdims=True) - season
    trust *= np.minimum(repeats / (PHASE_IN * season), 1) * (repeats >= FEWEST_REPEATS)
    harmonics[:, 1:] *= trust
    return np.fft.irfft(harmonics, season), trust.mean(axis=1, keepdims=True) * season


@lru_cache(maxsize=16)
def _neighbours(count: int) -> Floats:
    """The power of each harmonic, times this, is the mean power around each."""
    frequencies = np.arange(1.0, count + 1)
    apart = frequencies[:, None] / frequencies
    weights = np.minimum(apart, 1 / apart) ** NEIGHBOUR_POWER
    return weights / weights.sum(axis=0)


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
    """The mean swing at each place in the cycle, and the share of their variance that is noise."""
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
    return effects, noise_share[:, None]
