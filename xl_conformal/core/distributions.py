"""The two places that need a named distribution."""

from typing import Any

import numpy as np

from .ranks import Floats

# A tail is integrated at so many points, over so many deviations. Beyond them it is below 1e-17.
_NODES, _DEVIATIONS = 40, 9
_MOST_STEPS, _SETTLED = 60, 1e-10


def coverage_range(n: int, k: int) -> tuple[float, float]:
    """5th and 95th percentile of the coverage that one calibration set gives: Beta(k, n+1-k)."""
    from scipy.special import betaincinv

    low, high = betaincinv(k, n + 1 - k, [0.05, 0.95])
    return float(low), float(high)


def student_t(freedom: Floats, alpha: float) -> Floats:
    """The t that |T| exceeds with probability alpha, for each number of degrees of freedom.

    Every pacing workbook needs this, and scipy is slow to load. The angle atan(sqrt(freedom) / |T|)
    has a density in proportion to sin^(freedom - 1), so this finds the angle with alpha below it,
    by Newton's method on logarithms.
    """
    nodes, weights = np.polynomial.legendre.leggauss(_NODES)
    power = freedom - 1

    def tail_over_density(angle: Floats) -> Floats:
        half = np.minimum(angle, _DEVIATIONS / np.sqrt(freedom)) / 2
        heights = (np.sin(angle - np.outer(nodes + 1, half)) / np.sin(angle)) ** power
        return half * (weights @ heights)

    angle = np.full(len(freedom), np.pi / 2)
    wanted = np.log(alpha * tail_over_density(angle))
    for _ in range(_MOST_STEPS):
        ratio = tail_over_density(angle)
        excess = np.log(ratio) + power * np.log(np.sin(angle)) - wanted
        step = excess * ratio / angle
        angle *= np.exp(-step)
        if np.abs(step).max(initial=0) < _SETTLED:
            break
    return np.sqrt(freedom) / np.tan(angle)


def textbook_half_width(n: Any, deviation: Any, alpha: float) -> Any:
    """t * s * sqrt(1 + 1/n), which is right for normal errors only. Needs n of 2 or more."""
    sizes, size_of = np.unique(n, return_inverse=True)
    return (student_t(sizes - 1.0, alpha) * np.sqrt(1 + 1 / sizes))[size_of] * deviation
