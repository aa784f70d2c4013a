"""Blend the rival bands by their record so far, then stretch the blend until it covers."""

import copy
import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...core import bands
from ...core.bands import Band
from ...core.ranks import Flags, Floats, Ints, min_n
from ..checked import History
from ..feedback import Feedback
from ..replay import Replay, ranked
from ..rules import Rules
from . import candidates
from .learning import BLOCK_ROWS, learned
from .recent import Known, known_sums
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


def _losses(rivals: Band, actual: Floats, floor: Floats, unit: Floats, alpha: float) -> Floats:
    """Interval scores, in widths of the middling band, and capped so that no one row decides."""
    offered = ~np.isnan(rivals.lower)
    middling = np.maximum(offered.sum(axis=1, keepdims=True), 1) // 2

    def filled(bound: Floats) -> tuple[Floats, Floats]:
        """A shape with no band is scored as the middling one, so it neither gains nor loses."""
        bound = np.where(bound < floor[:, None], floor[:, None], bound)
        middle = np.take_along_axis(np.sort(bound, axis=1), middling, 1)
        return np.where(offered, bound, middle), middle

    (lower, low), (upper, high) = filled(rivals.lower), filled(rivals.upper)
    loss = bands.interval_score(actual[:, None], Band(lower, upper), alpha)
    return np.minimum(loss / np.maximum(high - low, unit[:, None] / 10), 5 / alpha)


def _weights(
    history: History, known: Flags, rivals: Band, floor: Floats, unit: Floats, alpha: float
) -> Floats:
    """Favour the shapes with the best interval score, the more so the longer the record."""
    offered = ~np.isnan(rivals.lower)
    blocks = [slice(start, start + BLOCK_ROWS) for start in range(0, history.size, BLOCK_ROWS)]
    loss = np.empty(offered.shape)
    for rows in blocks:
        part = Band(rivals.lower[rows], rivals.upper[rows])
        loss[rows] = _losses(part, history.actual[rows], floor[rows], unit[rows], alpha)
    judged = known & offered.any(axis=1)
    pool, pooled = known_sums(history, loss, judged, history.closes, history.group, POOL_ROWS)
    own, owned = known_sums(history, loss, judged, history.closes, history.series, SERIES_ROWS)
    weights = np.empty(offered.shape)
    for rows in blocks:
        record = own[rows] + POOL_WEIGHT * (pool[rows] + 1) / (pooled[rows] + 1)
        behind = record / record.min(axis=1, keepdims=True) - 1
        evidence = np.sqrt(owned[rows] + np.minimum(pooled[rows], POOL_WEIGHT))
        favour = np.exp(-np.minimum(SHARPNESS * evidence * behind, 500)) * offered[rows]
        total = favour.sum(axis=1, keepdims=True)
        weights[rows] = favour / np.where(total > 0, total, np.nan)
    return weights


def _stretches(history: History, known: Known, needed: Floats, alpha: float) -> tuple[Floats, Ints]:
    """Quantile tracking (Angelopoulos, Candès and Tibshirani, 2023), on the log of the width."""
    least = math.log(LEAST_STRETCH)

    def step(log: float, share: float, closings: float) -> float:
        log += STEP * (closings if closings < MOST_CLOSINGS else MOST_CLOSINGS) * (share - alpha)
        return log if log > least else least

    feedback = Feedback(history, 0.0, step)
    logs, n = np.zeros(history.size), np.zeros(history.size, np.intp)
    needed_logs = np.log(np.maximum(needed, LEAST_STRETCH / 2))
    for at in known.by_group:
        n[at.rows] = at.n
        counted = known.rows[at.rows] & (at.n >= min_n(alpha))
        logs[at.rows] = feedback.states(at, counted, _short_of(needed_logs[at.rows].tolist()))
    return np.exp(logs), n


def _short_of(needed: list[float]) -> Callable[[int, float], bool]:
    return lambda i, log: log < needed[i]


def auto(history: History, rules: Rules) -> Replay:
    alpha, levels = rules.alpha, np.full(history.size, rules.alpha)
    closed = history.eligible(rules.since) & ~np.isnan(history.forecast)
    if not closed.any():
        return ranked(history, replace(rules, method="split", score="absolute"))
    # A forecast made on its closing day is taken as made just before, so it never sees its actual.
    history = copy.copy(history)
    history.as_of = np.fmin(history.as_of, history.closes - 1e-6)
    known = Known(history, closed)
    seen = signals(history, known)
    shapes, unit = candidates.shapes(history, seen, *learned(history, closed, seen)), seen.unit
    del seen
    rivals = candidates.bands(history, known, shapes, alpha)
    floor, floor_kind = _floors(history, closed, rules)
    weights = _weights(history, closed, rivals, floor, unit, alpha)
    lower, upper = (np.where(weights == 0, 0, weights * bound).sum(axis=1) for bound in rivals)
    middle, half = (lower + upper) / 2, np.maximum((upper - lower) / 2, unit * 1e-6)
    stretch, n = _stretches(history, known, np.abs(history.actual - middle) / half, alpha)
    banded = n >= min_n(alpha)
    middle = np.where(banded, middle, history.forecast)
    half = np.where(banded, half * stretch, np.inf)
    words = [f"; leans most on {shape.words}{end}" for shape in shapes for end in FLOOR_WORDS]
    chosen = np.array(words, object)[weights.argmax(axis=1) * len(FLOOR_WORDS) + floor_kind]
    band = bands.floored(Band(middle - half, middle + half), floor)
    return Replay(band, n, levels, half, shape=chosen)
