"""Bands and chances straight from past forecasts and actuals."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Generic, NamedTuple, overload

import numpy as np

from ..checks import inputs
from ..checks.errors import InputError
from ..core import bands, calibrate, ranks
from ..core.bands import Band, Figure
from ..core.ranks import Floats, Ints
from ..core.scores import Score, cqr_score
from .basic import require_ordered
from .types import Figures, Label, Labels, Number, Numbers, ScoreName, Side

if TYPE_CHECKING:
    import pandas as pd


def _past_errors(score: Score, past_forecasts: Numbers, past_actuals: Numbers) -> Floats:
    """Signed errors, with NaN for an open edition."""
    inputs.same_index(past_forecasts=past_forecasts, past_actuals=past_actuals)
    forecasts, actuals = inputs.columns(
        past_forecasts=inputs.numbers(past_forecasts, "past_forecasts"),
        past_actuals=inputs.numbers(past_actuals, "past_actuals"),
    )
    errors = score.signed(forecasts, actuals)
    unscored = np.isnan(errors)
    if unscored.any():
        unscored &= ~np.isnan(forecasts + actuals)
        remedy = inputs.unscorable(score)
        inputs.refuse(unscored & ~score.usable(forecasts), forecasts, "past_forecasts", remedy)
        inputs.refuse(unscored, actuals, "past_actuals", remedy)
    return errors


def _both_or_neither(**pair: object) -> bool:
    given = [value is not None for value in pair.values()]
    if any(given) and not all(given):
        raise InputError(f"{' and '.join(pair)} go together. Give both, or neither.")
    return all(given)


def _spreads(values: Numbers, name: str) -> Floats:
    spreads = inputs.numbers(values, name)
    inputs.refuse(spreads <= 0, spreads, name, "A spread divides an error: make it more than 0.")
    return spreads


def _weights(values: Numbers, errors: Floats) -> Floats:
    weights = inputs.columns(past_forecasts=errors, weights=inputs.numbers(values, "weights"))[1]
    bad = ~((weights >= 0) & (weights <= 1)) & ~np.isnan(errors)
    inputs.refuse(bad, weights, "weights", "Give each past row a weight from 0 to 1.")
    return weights


@overload
def forecast_band(
    forecast: Number,
    past_forecasts: Numbers,
    past_actuals: Numbers,
    alpha: float = ...,
    score: ScoreName = ...,
    side: Side = ...,
    spread: Number = ...,
    past_spreads: Numbers = ...,
    group: Label = ...,
    past_groups: Labels = ...,
    weights: Numbers = ...,
    seed: int | None = ...,
) -> Band[float]: ...
@overload
def forecast_band(
    forecast: "pd.Series",
    past_forecasts: Numbers,
    past_actuals: Numbers,
    alpha: float = ...,
    score: ScoreName = ...,
    side: Side = ...,
    spread: Numbers = ...,
    past_spreads: Numbers = ...,
    group: Labels = ...,
    past_groups: Labels = ...,
    weights: Numbers = ...,
    seed: int | None = ...,
) -> "Band[pd.Series[float]]": ...
@overload
def forecast_band(
    forecast: Numbers,
    past_forecasts: Numbers,
    past_actuals: Numbers,
    alpha: float = ...,
    score: ScoreName = ...,
    side: Side = ...,
    spread: Numbers = ...,
    past_spreads: Numbers = ...,
    group: Labels = ...,
    past_groups: Labels = ...,
    weights: Numbers = ...,
    seed: int | None = ...,
) -> Band[Floats]: ...
def forecast_band(
    forecast: Numbers,
    past_forecasts: Numbers,
    past_actuals: Numbers,
    alpha: float = 0.1,
    score: ScoreName = "relative",
    side: Side = "both",
    spread: Numbers = None,
    past_spreads: Numbers = None,
    group: Labels = None,
    past_groups: Labels = None,
    weights: Numbers = None,
    seed: int | None = None,
) -> Band[Figures]:
    """The band around a forecast, from past forecasts and their actuals (Lei et al., 2018).

    It allows the k-th smallest of the n past errors, where k = ceil((n + 1)(1 - alpha)).

    forecast: The figure or figures to put a band around.
    past_forecasts, past_actuals, alpha, score, side: See `help(xl_conformal)`.
    spread, past_spreads: How variable each forecast was known to be, such as from `yoy_spread`.
        Past errors are divided by theirs, and the ranked one is multiplied by the new forecast's.
    group, past_groups: A name for each forecast. Only errors of the same group are ranked.
    weights: One from 0 to 1 for each past row, fixed beforehand. An error then has the mass
        w/(1 + sum(w)), and infinity has the rest (Barber et al., 2023).
    seed: Breaks ties at random, so that whole-number errors cover exactly k/(n + 1).

    Spreads, groups and weights go in any mix. Returns a `Band` shaped like `forecast`.

    >>> forecast_band(200, [100] * 4, [95, 110, 103, 99], 0.2)
    Band(lower=180.0, upper=220.0)
    """
    kind, alpha = inputs.score_named(score), inputs.target_alpha(alpha)
    side = inputs.choice(side, "side", calibrate.SIDES)
    if seed is not None and weights is not None:
        raise InputError("seed makes coverage exact only without weights. Leave one of them out.")
    inputs.same_index(forecast=forecast, spread=spread, group=group)
    inputs.same_index(
        past_actuals=past_actuals,
        past_spreads=past_spreads,
        past_groups=past_groups,
        weights=weights,
    )
    centre = inputs.numbers(forecast, "forecast")
    inputs.require_usable(kind, centre, "forecast")
    errors = _past_errors(kind, past_forecasts, past_actuals)
    scale, code = np.ones(()), np.zeros((), np.intp)
    if _both_or_neither(spread=spread, past_spreads=past_spreads):
        scale, past_scale = _spreads(spread, "spread"), _spreads(past_spreads, "past_spreads")
        errors = errors / inputs.columns(past_forecasts=errors, past_spreads=past_scale)[1]
    known = ~np.isnan(errors) if np.isnan(errors.min(initial=0)) else slice(None)
    members: Sequence[Ints | slice] = [slice(None)]
    if _both_or_neither(group=group, past_groups=past_groups):
        labels: dict[str, int] = {}
        past_codes = inputs.label_codes(past_groups, "past_groups", labels)
        past_codes = inputs.columns(past_forecasts=errors, past_groups=past_codes)[1]
        code = np.asarray(inputs.label_codes(group, "group", labels))
        members = calibrate.members(past_codes[known], len(labels))
    centre, scale, code = inputs.aligned(forecast=centre, spread=scale, group=code)
    mass = None if weights is None else _weights(weights, errors)[known]
    (below, above), shares = calibrate.reach(
        errors[known], members, mass, side, alpha, seed is not None
    )
    limits = np.stack([-below, above]).take(code, axis=1)
    if spread is not None:
        limits *= scale
    band = Band(*kind.bound(centre, limits))
    if kind.name == "ape":
        # A lower bound past every actual leaves nothing, whatever the upper bound.
        band = Band(band.lower, np.where(band.lower == np.inf, -np.inf, band.upper))
    if seed is not None:
        draws = np.random.default_rng(inputs.whole(seed, "seed", 0)).random(centre.shape)
        # One draw serves both tails, as one tie-break would: low in one order is high in the other.
        lower_draws = draws if side == "both" else 1 - draws
        band = calibrate.without_edges(band, lower_draws > shares[0][code], draws > shares[1][code])
    return inputs.band_like(forecast, band)


@overload
def cqr_band(
    lower: Number,
    upper: Number,
    past_lowers: Numbers,
    past_uppers: Numbers,
    past_actuals: Numbers,
    alpha: float = ...,
) -> Band[float]: ...
@overload
def cqr_band(
    lower: "pd.Series",
    upper: Numbers,
    past_lowers: Numbers,
    past_uppers: Numbers,
    past_actuals: Numbers,
    alpha: float = ...,
) -> "Band[pd.Series[float]]": ...
@overload
def cqr_band(
    lower: Numbers,
    upper: Numbers,
    past_lowers: Numbers,
    past_uppers: Numbers,
    past_actuals: Numbers,
    alpha: float = ...,
) -> Band[Floats]: ...
def cqr_band(
    lower: Numbers,
    upper: Numbers,
    past_lowers: Numbers,
    past_uppers: Numbers,
    past_actuals: Numbers,
    alpha: float = 0.1,
) -> Band[Figures]:
    """Widen or narrow a band by how past bands fared (Romano et al., 2019).

    lower, upper: The band or bands to repair.
    past_lowers, past_uppers, past_actuals: Each past edition's band, and its actual.
    alpha: The miss rate.

    Returns the `Band` from lower - q to upper + q, where q is `conformal_q` of the past scores
    max(lower - actual, actual - upper). A negative q narrows it, and may leave it empty.

    >>> cqr_band(10, 20, [0] * 4, [10] * 4, [5, 12, 9, 11], 0.2)
    Band(lower=8.0, upper=22.0)
    """
    inputs.same_index(lower=lower, upper=upper)
    inputs.same_index(past_lowers=past_lowers, past_uppers=past_uppers, past_actuals=past_actuals)
    band = Band(
        *inputs.aligned(lower=inputs.numbers(lower, "lower"), upper=inputs.numbers(upper, "upper"))
    )
    lows, highs, actuals = inputs.columns(
        past_lowers=inputs.numbers(past_lowers, "past_lowers"),
        past_uppers=inputs.numbers(past_uppers, "past_uppers"),
        past_actuals=inputs.numbers(past_actuals, "past_actuals"),
    )
    require_ordered(*band, "lower")
    require_ordered(lows, highs, "past_lowers")
    q = ranks.quantile(inputs.present(cqr_score(lows, highs, actuals)), inputs.target_alpha(alpha))
    return inputs.band_like(lower, bands.widened(band, q))


class Chance(NamedTuple, Generic[Figure]):
    """The chance of reaching a target, and what to plan on instead.

    low, high: r/(n + 1) and (r + 1)/(n + 1), where r of the n past errors would reach the target.
        This is not a confidence interval.
    plan_on: The actual falls short of this at most `risk` of the time. -inf with too few errors.
    """

    low: Figure
    high: Figure
    plan_on: Figure


@overload
def conformal_prob(
    target: Number,
    forecast: Number,
    past_forecasts: Numbers,
    past_actuals: Numbers,
    risk: float = ...,
    score: ScoreName = ...,
) -> Chance[float]: ...
@overload
def conformal_prob(
    target: Numbers,
    forecast: "pd.Series",
    past_forecasts: Numbers,
    past_actuals: Numbers,
    risk: float = ...,
    score: ScoreName = ...,
) -> "Chance[pd.Series[float]]": ...
@overload
def conformal_prob(
    target: Numbers,
    forecast: Numbers,
    past_forecasts: Numbers,
    past_actuals: Numbers,
    risk: float = ...,
    score: ScoreName = ...,
) -> Chance[Floats]: ...
def conformal_prob(
    target: Numbers,
    forecast: Numbers,
    past_forecasts: Numbers,
    past_actuals: Numbers,
    risk: float = 0.1,
    score: ScoreName = "relative",
) -> Chance[Figures]:
    """The chance of reaching a target, as a range 1/(n + 1) wide, and a figure to plan on.

    target, forecast: The figure to reach or pass, and the forecast of it. Either may be many.
    past_forecasts, past_actuals, score: See `help(xl_conformal)`.
    risk: How often the actual may fall short of the figure to plan on. At most 0.5.

    Returns a `Chance`: low, high and plan_on.

    >>> conformal_prob(204, 200, [100] * 4, [95, 110, 103, 99], 0.2)
    Chance(low=0.4, high=0.6, plan_on=190.0)
    """
    kind, risk = inputs.score_named(score), inputs.target_alpha(risk, "risk")
    inputs.same_index(target=target, forecast=forecast)
    goal, centre = inputs.aligned(
        target=inputs.numbers(target, "target"), forecast=inputs.numbers(forecast, "forecast")
    )
    inputs.require_usable(kind, centre, "forecast")
    errors = np.sort(inputs.present(_past_errors(kind, past_forecasts, past_actuals)))
    blank = np.isnan(goal + centre)
    # A target with no score lies below anything that the score allows, so it is always reached.
    needed = np.nan_to_num(kind.signed(centre, goal), nan=-np.inf)
    reached = len(errors) - np.searchsorted(errors, needed - bands.ROUNDING * np.abs(needed))
    low, high = (np.where(blank, np.nan, (reached + add) / (len(errors) + 1)) for add in (0, 1))
    plan_on = np.asarray(kind.bound(centre, -ranks.quantile(-errors, risk)))
    return Chance(*(inputs.like(forecast, values) for values in (low, high, plan_on)))


@overload
def conformal_chance(
    target: Number,
    forecast: Number,
    past_forecasts: Numbers,
    past_actuals: Numbers,
    score: ScoreName = ...,
) -> float: ...
@overload
def conformal_chance(
    target: Numbers,
    forecast: "pd.Series",
    past_forecasts: Numbers,
    past_actuals: Numbers,
    score: ScoreName = ...,
) -> "pd.Series[float]": ...
@overload
def conformal_chance(
    target: Numbers,
    forecast: Numbers,
    past_forecasts: Numbers,
    past_actuals: Numbers,
    score: ScoreName = ...,
) -> Floats: ...
def conformal_chance(
    target: Numbers,
    forecast: Numbers,
    past_forecasts: Numbers,
    past_actuals: Numbers,
    score: ScoreName = "relative",
) -> Figures:
    """The chance of reaching `target`: (past signed errors that would reach it + 1/2)/(n + 1).

    It is the middle of the range from `conformal_prob`. It is never 0 or 1, and is right on
    average only, so round it.

    target, forecast, past_forecasts, past_actuals, score: As in `conformal_prob`.

    >>> conformal_chance(204, 200, [100] * 4, [95, 110, 103, 99])
    0.5
    """
    low, high, _ = conformal_prob(target, forecast, past_forecasts, past_actuals, score=score)
    if np.any(high - low == 1):
        raise InputError("past_actuals: found no closed edition. Give a forecast with its actual.")
    return (low + high) / 2


@overload
def yoy_spread(series: Labels, actuals: "pd.Series") -> "pd.Series[float]": ...
@overload
def yoy_spread(series: Labels, actuals: Numbers) -> Floats: ...
def yoy_spread(series: Labels, actuals: Numbers) -> Figures:
    """For each edition, the root mean square of its show's earlier year-on-year changes.

    series: The show of each edition. Rows must be oldest first within each show.
    actuals: Each edition's actual, above 0, or a blank for an open one.

    Returns a spread for each row, for `forecast_band`. A row's own actual is never used, so the
    spread is NaN until the show has two earlier editions that differ.

    >>> yoy_spread(["a"] * 3, [100, 125, None]).tolist()
    [nan, nan, 0.25]
    """
    inputs.same_index(series=series, actuals=actuals)
    labels: dict[str, int] = {}
    codes, outcomes = inputs.columns(
        series=inputs.label_codes(series, "series", labels),
        actuals=inputs.numbers(actuals, "actuals"),
    )
    inputs.refuse(outcomes <= 0, outcomes, "actuals", "Year-on-year change needs actuals above 0.")
    spreads = np.full(len(outcomes), np.nan)
    for rows in calibrate.members(codes, len(labels)):
        closed = ~np.isnan(outcomes[rows])
        known = outcomes[rows][closed]
        squares = np.cumsum((known[1:] / known[:-1] - 1) ** 2)
        by_editions = np.concatenate([[0, 0], np.sqrt(squares / np.arange(1, len(squares) + 1))])
        spreads[rows] = by_editions[np.cumsum(closed) - closed]
    return inputs.like(actuals, np.where(spreads > 0, spreads, np.nan))
