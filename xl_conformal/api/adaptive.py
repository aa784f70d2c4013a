"""Adaptive conformal inference (Gibbs and Candès, 2021): one step, a whole run, and its bound."""

from typing import TYPE_CHECKING, overload

import numpy as np

from ..checks import inputs
from ..checks.errors import InputError
from ..core import adaptive
from ..core.adaptive import AciRun
from ..core.ranks import Floats
from .types import Figures, Number, Numbers

if TYPE_CHECKING:
    import pandas as pd


@overload
def aci_step(alpha_t: Number, missed: Number, alpha: float = ..., gamma: float = ...) -> float: ...
@overload
def aci_step(
    alpha_t: Numbers, missed: "pd.Series", alpha: float = ..., gamma: float = ...
) -> "pd.Series[float]": ...
@overload
def aci_step(
    alpha_t: Numbers, missed: Numbers, alpha: float = ..., gamma: float = ...
) -> Floats: ...
def aci_step(alpha_t: Numbers, missed: Numbers, alpha: float = 0.1, gamma: float = 0.05) -> Figures:
    """The next working level: alpha_t + gamma * (alpha - missed) (Gibbs and Candès, 2021).

    alpha_t: The level that the last band used. It is never clipped, so it may be 0 or less.
    missed: 1 if that band missed, 0 if it held, or a share between. A blank leaves the level alone.
    alpha: The miss rate to aim for.
    gamma: How far one outcome moves the level, from 0 to 1.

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
    scores: Numbers,
    calibration: Numbers,
    alpha: float = 0.1,
    gamma: float = 0.05,
    grow: bool = True,
    window: int | None = None,
    alpha_t: float | None = None,
) -> AciRun:
    """Repeat `aci_step` over a run in which each outcome is known before the next band is set.

    scores: The size of each round's error, in order. A blank leaves the level alone.
    calibration: The sizes of errors from before the first round.
    alpha, gamma: As in `aci_step`.
    grow: Whether each score joins the calibration after its round.
    window: Rank only this many of the latest scores.
    alpha_t: The level to start from, if not `alpha`, such as to resume an earlier run.

    Returns an `AciRun`, with each round's alpha_t, q, missed and next_alpha.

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

    It is (max(alpha_t, 1 - alpha_t) + pending * gamma) / (rounds * gamma). Gibbs and Candès (2021)
    give the case of one band pending.

    rounds: How many outcomes the run has had.
    alpha, gamma, alpha_t: As in `aci_run`, but `gamma` must be above 0.
    pending: The most bands awaiting an outcome at once, counting the newest.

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
