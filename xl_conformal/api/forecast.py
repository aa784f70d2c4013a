"""Bands and chances straight from past forecasts and actuals."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..checks import inputs
from ..checks.errors import InputError
from ..core import bands, calibrate, ranks
from ..core.bands import Band
from ..core.ranks import Floats
from ..core.scores import Score, cqr_score
from .basic import require_ordered


def _past_errors(score: Score, past_forecasts: Any, past_actuals: Any) -> Floats:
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


def _both_or_neither(**pair: Any) -> bool:
    given = [value is not None for value in pair.values()]
    if any(given) and not all(given):
        raise InputError(f"{' and '.join(pair)} go together. Give both, or neither.")
    return all(given)


def _spreads(values: Any, name: str) -> Floats:
    spreads = inputs.numbers(values, name)
    inputs.refuse(spreads <= 0, spreads, name, "A spread divides an error: make it more than 0.")
    return spreads


def _weights(values: Any, errors: Floats) -> Floats:
    weights = inputs.columns(past_forecasts=errors, weights=inputs.numbers(values, "weights"))[1]
    bad = ~((weights >= 0) & (weights <= 1)) & ~np.isnan(errors)
    inputs.refuse(bad, weights, "weights", "Give each past row a weight from 0 to 1.")
    return weights


def forecast_band(
    forecast: Any,
    past_forecasts: Any,
    past_actuals: Any,
    alpha: float = 0.1,
    score: str = "relative",
    side: str = "both",
    spread: Any = None,
    past_spreads: Any = None,
    group: Any = None,
    past_groups: Any = None,
    weights: Any = None,
    seed: int | None = None,
) -> Band:
    """The band around a forecast, from past forecasts and their actuals.

    `side` is "both", "upper", "lower", or "tails" to rank the two tails apart. Errors may be
    divided by a spread, ranked within groups, and weighted (Barber et al., 2023), in any mix.
    A `seed` breaks ties at random, so that whole-number errors cover exactly k/(n + 1).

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
    members: list[Any] = [slice(None)]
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


def cqr_band(
    lower: Any,
    upper: Any,
    past_lowers: Any,
    past_uppers: Any,
    past_actuals: Any,
    alpha: float = 0.1,
) -> Band:
    """Widen or narrow a band by how past bands fared (Romano et al., 2019).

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


class Chance(NamedTuple):
    low: Any
    high: Any
    plan_on: Any


def conformal_prob(
    target: Any,
    forecast: Any,
    past_forecasts: Any,
    past_actuals: Any,
    risk: float = 0.1,
    score: str = "relative",
) -> Chance:
    """The chance of reaching `target`, as a range 1/(n + 1) wide, and a figure to plan on.

    The actual falls short of `plan_on` at most `risk` of the time.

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


def conformal_chance(
    target: ArrayLike,
    forecast: ArrayLike,
    past_forecasts: ArrayLike,
    past_actuals: ArrayLike,
    score: str = "relative",
) -> Any:
    """The chance of reaching `target`: (past signed errors that would reach it + 1/2)/(n + 1).

    It is the middle of `conformal_prob`'s range, and is right on average only.

    >>> conformal_chance(204, 200, [100] * 4, [95, 110, 103, 99])
    0.5
    """
    low, high, _ = conformal_prob(target, forecast, past_forecasts, past_actuals, score=score)
    if np.any(high - low == 1):
        raise InputError("past_actuals: found no closed edition. Give a forecast with its actual.")
    return (low + high) / 2


def yoy_spread(series: Any, actuals: Any) -> Any:
    """For each edition, the root mean square of its show's earlier year-on-year changes.

    Rows must be oldest first within each show. A row's own actual is never used. The spread is
    NaN until the show has two earlier editions that differ.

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
