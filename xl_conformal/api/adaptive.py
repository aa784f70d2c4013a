"""Adaptive conformal inference (Gibbs and Candès, 2021): one step, a whole run, and its bound."""

from typing import Any

import numpy as np

from ..checks import inputs
from ..checks.errors import InputError
from ..core import adaptive
from ..core.adaptive import AciRun


def aci_step(alpha_t: Any, missed: Any, alpha: float = 0.1, gamma: float = 0.05) -> Any:
    """The next working level: alpha_t + gamma * (alpha - missed). A blank leaves it alone.

    >>> aci_step(0.1, 1)
    0.055
    """
    inputs.same_index(alpha_t=alpha_t, missed=missed)
    level, miss = inputs.aligned(
        alpha_t=inputs.numbers(alpha_t, "alpha_t"),
        missed=inputs.numbers(missed, "missed", inputs.TRUTH),
    )
    inputs.refuse(np.isnan(level), level, "alpha_t", "It is blank. Start from the target alpha.")
    inputs.refuse((miss < 0) | (miss > 1), miss, "missed", "Give 1 for a miss and 0 for a hit.")
    stepped = adaptive.level_after(
        level, 1, miss, inputs.target_alpha(alpha), inputs.step_size(gamma)
    )
    # Rounding keeps a long chain of steps on the decimals that it would have by hand.
    return inputs.like(missed, np.where(np.isnan(miss), level, np.round(stepped, 15)))


def aci_run(
    scores: Any,
    calibration: Any,
    alpha: float = 0.1,
    gamma: float = 0.05,
    grow: bool = True,
    window: int | None = None,
    alpha_t: float | None = None,
) -> AciRun:
    """Run the loop over `scores` in order. Each must be known before the next band is set.

    Each score joins the calibration after its round, unless `grow` is false. `window` ranks only
    the latest so many. `alpha_t` resumes an earlier run.

    >>> aci_run([10, 1], range(1, 10)).next_alpha.tolist()
    [0.055, 0.06]
    """
    alpha = inputs.target_alpha(alpha)
    rounds = inputs.numbers(scores, "scores")
    if rounds.ndim > 1 and min(rounds.shape) > 1:
        raise InputError("scores: found a block, which has no order. Give one row or one column.")
    return adaptive.run(
        rounds.ravel(),
        inputs.present(inputs.numbers(calibration, "calibration")),
        alpha,
        inputs.step_size(gamma),
        alpha if alpha_t is None else inputs.number(alpha_t, "alpha_t"),
        inputs.switch(grow, "grow"),
        None if window is None else inputs.whole(window, "window", 1),
    )


def aci_bound(
    rounds: int,
    alpha: float = 0.1,
    gamma: float = 0.05,
    pending: int = 1,
    alpha_t: float | None = None,
) -> float:
    """The furthest that a live run's miss rate can be from alpha, whatever the data.

    (max(a, 1 - a) + pending * gamma) / (rounds * gamma), where a is the starting level.
    `pending` is the most bands awaiting an outcome at once, counting the newest.

    >>> round(aci_bound(168), 3)
    0.113
    """
    alpha, gamma = inputs.target_alpha(alpha), inputs.step_size(gamma)
    if gamma == 0:
        raise InputError("gamma: found 0, so the level never adapts. Give a step above 0.")
    return adaptive.miss_rate_bound(
        inputs.whole(rounds, "rounds", 1),
        alpha if alpha_t is None else inputs.number(alpha_t, "alpha_t"),
        gamma,
        max(inputs.whole(pending, "pending", 0), 1),
    )
