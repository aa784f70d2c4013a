"""Adaptive runs, against the loop in exact fractions."""

import math
from bisect import insort
from fractions import Fraction

import numpy as np
import pytest

from xl_conformal import InputError, aci_bound, aci_run, aci_step, conformal_q


def exact_run(scores, calibration, alpha, gamma, grow, window):
    level, past, rounds = alpha, list(calibration), []
    for score in scores:
        ordered = sorted(past[-window:] if window else past)
        k = math.ceil((len(ordered) + 1) * (1 - level))
        q = math.inf if k > len(ordered) else -math.inf if k < 1 else ordered[k - 1]
        missed = math.nan if math.isnan(score) else int(score > q)
        after = level if math.isnan(score) else level + gamma * (alpha - missed)
        rounds.append((float(level), q, missed, float(after)))
        level = after
        past += [score] * (grow and not math.isnan(score))
    return np.array(rounds).T


@pytest.mark.parametrize("gamma", ["0.005", "0.05", "0.7"])
@pytest.mark.parametrize(("grow", "window"), [(True, None), (False, None), (True, 39)])
def test_a_run_equals_the_exact_loop(gamma, grow, window):
    rng = np.random.default_rng(3)
    scores = rng.poisson(np.linspace(20, 5, 2_500) + 30 * (np.arange(2_500) % 700 > 600)).astype(
        float
    )
    scores[rng.random(2_500) < 0.05] = np.nan
    calibration = rng.poisson(20, 19).tolist()
    expected = exact_run(scores, calibration, Fraction("0.1"), Fraction(gamma), grow, window)
    np.testing.assert_allclose(
        aci_run(scores, calibration, 0.1, float(gamma), grow, window), expected, atol=1e-11
    )


def test_with_no_step_a_round_misses_just_past_the_kth_score():
    """Of the scores 1 to 9, the 8th sets an 80% band."""
    assert aci_run([8, 8.5], range(1, 10), 0.2, 0, grow=False).missed.tolist() == [0, 1]


def test_a_resumed_run_is_the_same_run():
    scores = np.random.default_rng(4).exponential(size=300)
    first = aci_run(scores[50:150], scores[:50])
    rest = aci_run(scores[150:], scores[:150], alpha_t=first.next_alpha[-1])
    assert rest.q.tolist() == aci_run(scores[50:], scores[:50]).q[100:].tolist()


@pytest.mark.parametrize(("gamma", "misses"), [(0.01, 12), (0.04, 3), (0.1, 2)])
def test_misses_that_exhaust_the_level(gamma, misses):
    levels = [0.1]
    while levels[-1] > 0:
        levels.append(aci_step(levels[-1], 1, 0.1, gamma))
    assert len(levels) - 1 == misses


def test_the_bounds_values():
    assert [round(aci_bound(rounds), 3) for rounds in (20, 168, 1_200)] == [0.95, 0.113, 0.016]
    with pytest.raises(InputError, match="never adapts"):
        aci_bound(10, gamma=0)


@pytest.mark.parametrize("pending", [1, 5, 40])
@pytest.mark.parametrize("adversary", ["always miss", "always hit", "in bursts"])
def test_the_bound_holds_against_an_adversary(pending, adversary):
    calibration, level, outcomes = [], 0.1, []
    for score in range(30):
        insort(calibration, score)
    for t in range(800):
        if t >= pending:
            level = aci_step(level, outcomes[t - pending])
        q = conformal_q(calibration, level)
        wants_miss = adversary == "always miss" or (adversary == "in bursts" and t % 250 > 200)
        outcomes.append(int((1e9 if wants_miss else -1e9) > q))
        assert abs(np.mean(outcomes) - 0.1) <= aci_bound(t + 1, pending=pending) + 1e-12
