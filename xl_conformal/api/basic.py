"""The basic band, from scores that the user has already worked out."""

import math
from typing import TYPE_CHECKING, NamedTuple, cast, overload

import numpy as np

from .. import wording
from ..checks import inputs
from ..checks.errors import InputError
from ..core import bands, distributions, ranks
from ..core.bands import Band
from ..core.ranks import Floats
from .types import Bounds, Figures, Number, Numbers, ScoreName

if TYPE_CHECKING:
    import pandas as pd


class _LeftOut(str):
    """A default that can be told apart from the same word typed."""


RELATIVE = cast(ScoreName, _LeftOut("relative"))


def conformal_q(scores: Numbers, alpha: float = 0.1) -> float:
    """The k-th smallest of n scores, where k = ceil((n + 1)(1 - alpha)) (Lei et al., 2018).

    `scores` are past errors, one for each closed edition. `alpha` is the miss rate, and may be any
    working level from `aci_step`. Returns inf when k > n, and -inf (an empty band) when k < 1.

    >>> conformal_q([1, 2, 3, 4, 5, 6, 7, 8, 9], 0.2)
    8.0
    """
    values = inputs.present(inputs.numbers(scores, "scores"))
    return ranks.quantile(values, min(max(inputs.number(alpha, "alpha"), 0), 1))


@overload
def conformal_band(
    forecast: Number, scores: Numbers, alpha: float = ..., score: ScoreName = ...
) -> Band[float]: ...
@overload
def conformal_band(
    forecast: "pd.Series", scores: Numbers, alpha: float = ..., score: ScoreName = ...
) -> "Band[pd.Series[float]]": ...
@overload
def conformal_band(
    forecast: Numbers, scores: Numbers, alpha: float = ..., score: ScoreName = ...
) -> Band[Floats]: ...
def conformal_band(
    forecast: Numbers, scores: Numbers, alpha: float = 0.1, score: ScoreName = RELATIVE
) -> Band[Figures]:
    """The band around one forecast or many, which allows an error of `conformal_q(scores, alpha)`.

    forecast: The figure or figures to put a band around.
    scores: The sizes of past errors, of the kind that `score` names.
    alpha: The miss rate. A working level of 0 or less gives an unbounded band.
    score: See `help(xl_conformal)`. Left out, it is "relative", and a q above 1 is refused, since
        such scores look like counts or whole percents.

    Returns a `Band` shaped like `forecast`, which covers at least k/(n + 1).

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
    """The fewest scores that give a finite band at the miss rate `alpha`: ceil(tails/alpha) - 1.

    `tails` is 1, or 2 if the tails are ranked apart.

    >>> min_calib_n(0.1), min_calib_n(0.1, 2)
    (9, 19)
    """
    return ranks.min_n(inputs.target_alpha(alpha) / inputs.whole(tails, "tails", 1, 2))


@overload
def conformal_miss(actual: Number, lower: Number, upper: Number) -> float: ...
@overload
def conformal_miss(actual: "pd.Series", lower: Bounds, upper: Bounds) -> "pd.Series[float]": ...
@overload
def conformal_miss(actual: Numbers, lower: Bounds, upper: Bounds) -> Floats: ...
def conformal_miss(actual: Numbers, lower: Bounds, upper: Bounds) -> Figures:
    """1 where `actual` is outside `lower` to `upper`, and 0 inside or on the edge.

    A bound may be infinite, or the text "unbounded" or "empty" as a cell shows it. Returns NaN
    where the actual or a bound is blank.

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


def require_ordered(lower: Floats, upper: Floats, name: str) -> None:
    swapped = np.isfinite(lower) & (
        lower > upper + bands.ROUNDING * bands.magnitude(Band(lower, upper))
    )
    inputs.refuse(swapped, lower, name, "It is above its upper bound. Are the two swapped?")


class Info(NamedTuple):
    """What a band can claim. The three coverages are NaN when there is no finite band.

    n, rank: How many scores there are, and k, the place of the one that sets the band.
    coverage: k/(n + 1), an average over calibration sets.
    coverage_low, coverage_high: Nine sets in ten give between these, by Beta(k, n + 1 - k).
    still_needed: How many more scores a finite band needs.
    status: The claim, or what is missing, as a sentence.
    """

    n: int
    rank: int
    coverage: float
    coverage_low: float
    coverage_high: float
    still_needed: int
    status: str


def conformal_info(scores: Numbers, alpha: float = 0.1) -> Info:
    """What a band from these `scores` can claim at the miss rate `alpha`, as an `Info`.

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
