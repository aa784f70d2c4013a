"""Bands from past forecasts: guarantees by enumeration, and answers against crepes."""

import math
from fractions import Fraction
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from crepes import ConformalPredictiveSystem, ConformalRegressor

from xl_conformal import (
    InputError,
    conformal_miss,
    conformal_prob,
    cqr_band,
    forecast_band,
    yoy_spread,
)

ACTUALS = [71.0, 88.0, 97.0, 104.0, 109.0, 125.0, 160.0, 100.5]


def each_left_out(values):
    return [(values[i], values[:i] + values[i + 1 :]) for i in range(len(values))]


@pytest.mark.parametrize("score", ["relative", "absolute", "ape", "sqrt"])
@pytest.mark.parametrize(
    ("side", "above", "below"), [("upper", 2, 0), ("lower", 0, 2), ("tails", 1, 1)]
)
def test_each_side_misses_exactly_its_share(score, side, above, below):
    bands = [
        (new, forecast_band(100, [100] * 7, past, 0.25, score, side))
        for new, past in each_left_out(ACTUALS)
    ]
    assert sum(new > band.upper for new, band in bands) == above
    assert sum(new < band.lower for new, band in bands) == below


@pytest.mark.parametrize("score", ["relative", "absolute", "ape", "sqrt"])
def test_spreads_keep_the_guarantee(score):
    rows = list(zip(ACTUALS, [1.0, 0.3, 2.0, 0.11, 1.7, 5.0, 0.9, 0.02], strict=True))
    misses = 0
    for (new, spread), past in each_left_out(rows):
        actuals, spreads = zip(*past, strict=True)
        misses += conformal_miss(
            new,
            *forecast_band(
                100, [100] * 7, actuals, 0.25, score, spread=spread, past_spreads=spreads
            ),
        )
    assert misses == 2


@pytest.fixture
def past():
    # At 302 scores, crepes' own rounding of the rank happens to be right.
    rng = np.random.default_rng(5)
    return rng.normal(size=302), rng.uniform(0.5, 2, 302), np.arange(302) % 2


def test_spreads_and_groups_equal_crepes(past):
    errors, spreads, groups = past
    forecasts, spread, group = np.array([10.0, 20.0]), np.array([1.5, 0.7]), np.array([1, 0])
    peer = (
        ConformalRegressor()
        .fit(errors, sigmas=spreads)
        .predict_int(forecasts, sigmas=spread, confidence=0.9)
    )
    ours = forecast_band(
        forecasts, np.zeros(302), errors, 0.1, "absolute", spread=spread, past_spreads=spreads
    )
    np.testing.assert_allclose(np.column_stack(ours), peer)
    peer = (
        ConformalRegressor()
        .fit(errors, bins=groups)
        .predict_int(forecasts, bins=group, confidence=0.9)
    )
    ours = forecast_band(
        forecasts, np.zeros(302), errors, 0.1, "absolute", group=group, past_groups=groups
    )
    np.testing.assert_allclose(np.column_stack(ours), peer)


def test_tails_and_chances_equal_crepes(past):
    system = ConformalPredictiveSystem().fit(past[0])
    ours = forecast_band(10, np.zeros(302), past[0], 0.1, "absolute", "tails")
    np.testing.assert_allclose(ours, system.predict_int(np.array([10.0]), confidence=0.9)[0])
    chance = conformal_prob(10.5, 10, np.zeros(302), past[0], score="absolute")
    assert (
        chance.low
        <= 1 - system.predict_p(np.array([10.0]), np.array([10.5]), seed=0)[0]
        <= chance.high
    )


def test_group_names_match_as_in_excel_and_a_new_group_is_unbounded():
    band = forecast_band(
        [100] * 3,
        [100] * 3,
        [110, 120, 150],
        0.5,
        group=[" big", 2024, "new"],
        past_groups=["BIG", "Big", 2024.0],
    )
    assert band.upper.tolist() == pytest.approx([120, 150, math.inf])


def test_dates_match_as_group_names():
    days = pd.Series(pd.to_datetime(["2024-01-01"]))
    assert forecast_band(
        100, [100], [110], 0.5, "absolute", group=days[0].date(), past_groups=days
    ) == (90, 110)


def test_weights_equal_the_definition_in_fractions():
    rng = np.random.default_rng(6)
    for _ in range(300):
        errors, tenths = rng.integers(0, 9, 12), rng.integers(0, 11, 12)
        total = 10 + tenths.sum()
        enough = [
            q
            for q in sorted(errors)
            if Fraction(int(tenths[errors <= q].sum()), int(total)) >= Fraction(4, 5)
        ]
        band = forecast_band(0, np.zeros(12), errors, 0.2, "absolute", weights=tenths / 10)
        assert band.upper == (enough[0] if enough else math.inf)


def test_every_option_at_once():
    # In group a, scaled errors 1, 2 and 3 have weights 1, 1 and 0.5: mass 2 of 3.5 lies up to 2.
    band = forecast_band(
        100,
        [100] * 5,
        [102, 104, 106, 150, None],
        0.5,
        "absolute",
        "upper",
        10,
        [2] * 5,
        "a",
        list("aaaba"),
        [1, 1, 0.5, 1, None],
    )
    assert band == (-math.inf, 120)


@pytest.mark.parametrize("side", ["both", "upper", "tails"])
def test_broken_ties_cover_exactly(side):
    counts = [100, 100, 100, 101, 101, 99, 99, 101, 100, 99]
    plain, broken = [], []
    for seed, (new, past) in enumerate(each_left_out(counts)):
        many = np.full(20_000, 100)
        plain.append(
            conformal_miss(new, *forecast_band(100, [100] * 9, past, 0.2, "absolute", side))
        )
        band = forecast_band(many, [100] * 9, past, 0.2, "absolute", side, seed=seed)
        broken.append(conformal_miss(new, *band).mean())
    assert np.mean(plain) == 0
    assert np.mean(broken) == pytest.approx(0.2, abs=0.004)
    assert (
        forecast_band(many, [100] * 9, past, 0.2, "absolute", side, seed=seed).upper == band.upper
    ).all()


def test_cqr_covers_exactly_and_can_narrow_to_nothing():
    orderings = list(permutations([(0, 10, 4), (5, 6, 9), (2, 8, 1.5), (0, 30, 12), (7, 9, 20)]))
    misses = sum(
        conformal_miss(new[2], *cqr_band(*new[:2], *zip(*past, strict=True), 0.4))
        for new, *past in orderings
    )
    assert misses / len(orderings) == 0.4
    assert cqr_band(10, 20, [0], [6], [3], 0.5) == (13, 17)
    assert cqr_band(10, 12, [0], [6], [3], 0.5) == (math.inf, -math.inf)


def test_chances_count_a_tie_as_reached_and_the_plan_holds():
    chance = conformal_prob([50, 110, 500], 100, [100] * 4, [95, 110, 103, 99], 0.2)
    assert (chance.low.tolist(), chance.high.tolist()) == ([0.8, 0.2, 0], [1, 0.4, 0.2])
    short = sum(
        new < conformal_prob(0, 100, [100] * 7, past, 0.25).plan_on
        for new, past in each_left_out(ACTUALS)
    )
    assert short == 2


def test_a_spread_uses_only_its_own_shows_earlier_editions():
    shows, actuals = list("ababaa"), [100, 7, 130, 9, 78, 1e6]
    np.testing.assert_allclose(
        yoy_spread(shows, actuals), [*[np.nan] * 4, 0.3, math.sqrt((0.3**2 + 0.4**2) / 2)]
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"past_actuals": [1, 2]}, "past_forecasts has 3, past_actuals has 2"),
        ({"past_forecasts": [1, 0, 1]}, "past_forecasts, position 2: found 0"),
        ({"past_actuals": [1, 1, 0], "score": "ape"}, "past_actuals, position 3: found 0"),
        ({"spread": 1}, "go together"),
        ({"spread": 1, "past_spreads": [1, 0, 1]}, "more than 0"),
        ({"weights": [1, 2, 1]}, "from 0 to 1"),
        ({"weights": [1, 1, 1], "seed": 1}, "without weights"),
        ({"group": "a", "past_groups": ["a", "#N/A", "a"]}, "position 2: found the error"),
        ({"side": "top"}, "both, upper, lower, tails"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        forecast_band(
            **{"forecast": 1, "past_forecasts": [1, 1, 1], "past_actuals": [1, 2, 3]} | options
        )
