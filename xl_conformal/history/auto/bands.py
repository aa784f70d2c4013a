"""Blend the rival bands by their record so far, then stretch the blend until it covers."""

import copy
import math

import numpy as np

from ...core import bands
from ...core.bands import Band
from ...core.ranks import Flags, Floats, Ints, min_n
from .. import dated
from ..checked import History
from ..feedback import Feedback
from ..replay import Replay
from ..rules import Rules
from . import candidates
from .learning import learned
from .recent import known_sums
from .signals import signals

# The rows over which a shape's record is taken, and how many of a series' own match the pool's.
POOL_ROWS, SERIES_ROWS, POOL_WEIGHT = 2_000, 100, 100
SHARPNESS = 1.5
# Each outcome moves the log of the stretch by STEP * (miss - alpha). Outcomes of one day tend to
# miss together, so only so many of them count.
STEP, MOST_CLOSINGS, LEAST_STRETCH = 0.02, 5, 0.5
FLOOR_WORDS = ("", ", floored at zero", ", floored at the count to date")


def _floors(history: History, known: Flags, rules: Rules) -> tuple[Floats, Ints]:
    """The user's floor, raised to any that the closed editions have all but never broken."""
    broken = np.column_stack([history.actual < 0, history.actual < history.to_date]).astype(float)
    everyone = np.zeros(history.size, np.intp)
    times, rows = known_sums(history, broken, known, history.closes, everyone, history.size)
    zero = (times[:, 0] == 0) & (history.forecast >= 0)
    to_date = (times[:, 1] < rules.alpha / 10 * rows[:, 0]) & (history.to_date > 0)
    floor = np.select([to_date, zero], [history.to_date, 0], np.nan)
    return np.fmax(floor, rules.floors(history)), np.select([to_date, zero], [2, 1], 0)


def _weights(
    history: History, known: Flags, rivals: Band, floor: Floats, unit: Floats, alpha: float
) -> Floats:
    """Favour the shapes with the best interval score, the more so the longer the record."""
    offered = ~np.isnan(rivals.lower)
    any_offered = offered.any(axis=1)

    def filled(bound: Floats) -> tuple[Floats, Floats]:
        """A shape with no band is scored as the middling one, so it neither gains nor loses."""
        bound = np.fmax(bound, np.where(offered, floor[:, None], np.nan))
        middle = np.take_along_axis(
            np.sort(bound, axis=1),
            offered.sum(axis=1, keepdims=True) // 2 - ~any_offered[:, None],
            1,
        )
        return np.where(offered, bound, middle), middle

    (lower, low), (upper, high) = filled(rivals.lower), filled(rivals.upper)
    loss = bands.interval_score(history.actual[:, None], Band(lower, upper), alpha)
    loss = np.minimum(loss / np.maximum(high - low, unit[:, None] / 10), 5 / alpha)
    judged = known & any_offered
    pool, pooled = known_sums(history, loss, judged, history.closes, history.group, POOL_ROWS)
    own, owned = known_sums(history, loss, judged, history.closes, history.series, SERIES_ROWS)
    record = own + POOL_WEIGHT * (pool + 1) / (pooled + 1)
    behind = record / record.min(axis=1, keepdims=True) - 1
    evidence = np.sqrt(owned + np.minimum(pooled, POOL_WEIGHT))
    weights = np.exp(-np.minimum(SHARPNESS * evidence * behind, 500)) * offered
    return weights / np.where(any_offered, weights.sum(axis=1), np.nan)[:, None]


def _stretches(history: History, known: Flags, needed: Floats, alpha: float) -> tuple[Floats, Ints]:
    """Quantile tracking (Angelopoulos, Candès and Tibshirani, 2023), on the log of the width."""
    least = math.log(LEAST_STRETCH)

    def step(log: float, share: float, closings: float) -> float:
        return max(least, log + STEP * min(closings, MOST_CLOSINGS) * (share - alpha))

    feedback = Feedback(history, 0.0, step)
    logs, n = np.zeros(history.size), np.zeros(history.size, np.intp)
    for at in dated.checkpoints(history, known, history.group):
        n[at.rows], wanted = at.n, needed[at.rows].tolist()
        counted = known[at.rows] & (at.n >= min_n(alpha))
        logs[at.rows] = feedback.states(at, counted, lambda i, log, w=wanted: w[i] > math.exp(log))  # type: ignore[misc]
    return np.exp(logs), n


def auto(history: History, rules: Rules) -> Replay:
    alpha = rules.alpha
    known = history.eligible(rules.since) & ~np.isnan(history.forecast)
    if not known.any():
        unbounded = np.full(history.size, np.inf)
        return Replay(
            Band(history.forecast - unbounded, history.forecast + unbounded),
            np.zeros(history.size, np.intp),
            np.full(history.size, alpha),
            unbounded,
        )
    # A forecast made on its closing day is taken as made just before, so it never sees its actual.
    history = copy.copy(history)
    history.as_of = np.fmin(history.as_of, history.closes - 1e-6)
    seen = signals(history, known)
    shapes = candidates.shapes(history, seen, *learned(history, known, seen))
    unit = seen.unit
    del seen
    rivals = candidates.bands(history, known, shapes, alpha)
    floor, floor_kind = _floors(history, known, rules)
    weights = _weights(history, known, rivals, floor, unit, alpha)
    lower, upper = ((weights * np.nan_to_num(bound)).sum(axis=1) for bound in rivals)
    middle, half = (lower + upper) / 2, np.maximum((upper - lower) / 2, unit * 1e-6)
    stretch, n = _stretches(history, known, np.abs(history.actual - middle) / half, alpha)
    banded = n >= min_n(alpha)
    middle, half = (
        np.where(banded, middle, history.forecast),
        np.where(banded, half * stretch, np.inf),
    )
    words = np.array(
        [
            [f"; leans most on {shape.words}{floored}" for floored in FLOOR_WORDS]
            for shape in shapes
        ],
        object,
    )
    chosen = words[np.nan_to_num(weights).argmax(axis=1), floor_kind]
    band = bands.floored(Band(middle - half, middle + half), floor)
    return Replay(band, n, np.full(history.size, alpha), half, shape=chosen)
