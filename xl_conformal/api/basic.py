"""The basic band, from scores that the user has already worked out."""

import math
from typing import Any, NamedTuple

import numpy as np

from .. import wording
from ..checks import inputs
from ..checks.errors import InputError
from ..core import bands, distributions, ranks
from ..core.bands import Band


class _LeftOut(str):
    """A default that can be told apart from the same word typed."""


RELATIVE = _LeftOut("relative")


def conformal_q(scores: Any, alpha: float = 0.1) -> float:
    """The k-th smallest of n scores, where k = ceil((n + 1)(1 - alpha)) (Lei et al., 2018).

    Takes any working level: inf when k > n, and -inf (an empty band) at 1 or more.

    >>> conformal_q([1, 2, 3, 4, 5, 6, 7, 8, 9], 0.2)
    8.0
    """
    values = inputs.present(inputs.numbers(scores, "scores"))
    return ranks.quantile(values, min(max(inputs.number(alpha, "alpha"), 0), 1))


def conformal_band(forecast: Any, scores: Any, alpha: float = 0.1, score: str = RELATIVE) -> Band:
    """The band around one forecast or many, from past errors of the kind that `score` names.

    >>> conformal_band(200, [5, 10, 15, 20], 0.2, "absolute")
    Band(lower=180.0, upper=220.0)
    """
    kind = inputs.score_named(score)
    level = inputs.number(alpha, "alpha")
    level = inputs.target_alpha(level) if level > 0.5 else max(level, 0)
    centre, errors = inputs.numbers(forecast, "forecast"), inputs.numbers(scores, "scores")
    sizes = inputs.present(errors)
    if sizes.min(initial=0) < 0:
        inputs.refuse(
            errors < 0, errors, "scores", "Scores are sizes of errors: take ABS() of them."
        )
    inputs.require_usable(kind, centre, "forecast")
    q = ranks.quantile(sizes, level)
    if score is RELATIVE and 1 < q < math.inf:
        raise InputError(
            f"scores: the one that sets the band is {q:g}, which as a relative error is {q:.0%}. "
            'These look like counts or whole percents. Name the score: "absolute" for counts, '
            'or "relative" if you mean it. Whole percents need dividing by 100.'
        )
    return inputs.band_like(forecast, bands.symmetric(kind, centre, q))


def min_calib_n(alpha: float = 0.1, tails: int = 1) -> int:
    """The fewest scores that give a finite band; `tails=2` if the tails are ranked apart.

    >>> min_calib_n(0.1), min_calib_n(0.1, 2)
    (9, 19)
    """
    return ranks.min_n(inputs.target_alpha(alpha) / inputs.whole(tails, "tails", 1, 2))


def conformal_miss(actual: Any, lower: Any, upper: Any) -> Any:
    """1 outside the band, 0 inside or on its edge, and NaN where the actual or band is blank.

    >>> conformal_miss(111, 90, 110)
    1.0
    """
    inputs.same_index(actual=actual, lower=lower, upper=upper)
    outcome, low, high = inputs.aligned(
        actual=inputs.numbers(actual, "actual"),
        lower=inputs.numbers(lower, "lower", inputs.BOUND_WORDS["lower"]),
        upper=inputs.numbers(upper, "upper", inputs.BOUND_WORDS["upper"]),
    )
    require_ordered(low, high, "lower")
    return inputs.like(actual, np.abs(bands.side_missed(outcome, Band(low, high))))


def require_ordered(lower: ranks.Floats, upper: ranks.Floats, name: str) -> None:
    swapped = np.isfinite(lower) & (
        lower > upper + bands.ROUNDING * bands.magnitude(Band(lower, upper))
    )
    inputs.refuse(swapped, lower, name, "It is above its upper bound. Are the two swapped?")


class Info(NamedTuple):
    n: int
    rank: int
    coverage: float
    coverage_low: float
    coverage_high: float
    still_needed: int
    status: str


def conformal_info(scores: Any, alpha: float = 0.1) -> Info:
    """What a band from these scores can claim.

    `coverage` is k/(n + 1), an average over calibration sets. Nine sets in ten give between
    `coverage_low` and `coverage_high`. All three are NaN when there is no finite band.

    >>> conformal_info([1, 2, 3, 4, 5, 6]).status
    '90% needs 9 closed editions; you have 6; the best available is 85.7%'
    """
    n = len(inputs.present(inputs.numbers(scores, "scores")))
    alpha = inputs.target_alpha(alpha)
    k = int(ranks.rank(n, alpha))
    if k > n:
        needed = ranks.min_n(alpha) - n
        return Info(n, k, math.nan, math.nan, math.nan, needed, wording.shortfall(n, alpha))
    coverage = float(ranks.guaranteed_coverage(n, alpha))
    status = f"at least {wording.percent(coverage)}, from {wording.count(n, 'closed edition')}"
    return Info(n, k, coverage, *distributions.coverage_range(n, k), 0, status)
