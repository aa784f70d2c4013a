"""The two places that need a named distribution. scipy loads only when one is called."""

from typing import Any

import numpy as np


def coverage_range(n: int, k: int) -> tuple[float, float]:
    """5th and 95th percentile of the coverage that one calibration set gives: Beta(k, n+1-k)."""
    from scipy.special import betaincinv

    low, high = betaincinv(k, n + 1 - k, [0.05, 0.95])
    return float(low), float(high)


def textbook_half_width(n: Any, deviation: Any, alpha: float) -> Any:
    """t * s * sqrt(1 + 1/n), which is right for normal errors only. Needs n of 2 or more."""
    from scipy.special import stdtrit

    sizes, size_of = np.unique(n, return_inverse=True)
    return (stdtrit(sizes - 1, 1 - alpha / 2) * np.sqrt(1 + 1 / sizes))[size_of] * deviation
