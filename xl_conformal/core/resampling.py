"""Bands from models refitted on parts of the data: EnbPI and jackknife+."""

import copy
from bisect import bisect_left
from collections import deque
from typing import Any

import numpy as np

from .adaptive import level_after
from .bands import Band, side_missed
from .ranks import Floats, Ints, rank

BLOCK_CELLS = 250_000


def _design(past_x: Floats, new_x: Floats) -> tuple[Floats, Floats]:
    """An intercept and the columns, in a basis where the past columns are orthonormal."""
    centre, size = past_x.mean(axis=0), past_x.std(axis=0)
    size[size <= 1e-12 * np.abs(centre)] = np.inf
    past, new = (np.column_stack([np.ones(len(x)), (x - centre) / size]) for x in (past_x, new_x))
    basis, lengths, turn = np.linalg.svd(past, full_matrices=False)
    kept = lengths > 1e-10 * lengths[0]
    return basis[:, kept], new @ turn[kept].T / lengths[kept]


def _refit(model: Any, x: Floats, y: Floats, at: Floats) -> Floats:
    fitted = copy.deepcopy(model)
    fitted.fit(x, y)
    return np.asarray(fitted.predict(at), float).reshape(len(at))


def bootstrap(
    new_x: Floats, past_x: Floats, actuals: Floats, models: int, seed: int, model: Any
) -> tuple[Floats, Floats]:
    """The ensemble's forecasts, and each past point's residual from models that did not see it."""
    n = len(actuals)
    draws: Ints = np.random.default_rng(seed).integers(n, size=(models, n))
    # Drawn as 64-bit everywhere, so that a seed gives one band; Pyodide counts only 32-bit.
    counts = np.stack([np.bincount(draw, minlength=n) for draw in draws.astype(np.intp)])
    if model is None:
        past, new = _design(past_x, new_x)
        grams = np.stack([(past.T * count) @ past for count in counts])
        slopes = (
            np.linalg.pinv(grams, 1e-10, hermitian=True) @ ((counts * actuals) @ past)[..., None]
        )
        predictions = slopes[..., 0] @ np.vstack([past, new]).T
    else:
        everywhere = np.vstack([past_x, new_x])
        predictions = np.stack([_refit(model, past_x[d], actuals[d], everywhere) for d in draws])
    unseen = counts == 0
    judged = unseen.any(axis=0)
    votes = unseen[:, judged] / unseen[:, judged].sum(axis=0)
    residuals = actuals[judged] - (votes * predictions[:, :n][:, judged]).sum(axis=0)
    return predictions[:, n:].mean(axis=0), residuals


def _narrowest(ordered: Floats, alpha: float) -> tuple[float, float]:
    """The shortest stretch that spans k of the n + 1 gaps between sorted residuals."""
    k = int(rank(len(ordered), alpha))
    if k >= len(ordered):
        return -np.inf, np.inf
    if k < 1:
        return np.inf, -np.inf
    start = int(np.argmin(ordered[k:] - ordered[:-k]))
    return ordered[start], ordered[start + k]


def enbpi(forecast: Floats, residuals: Floats, actuals: Floats, alpha: float, gamma: float) -> Band:
    """Xu and Xie (2021). Each known actual slides the window, after its own band is set."""
    window, ordered = deque(residuals.tolist()), np.sort(residuals)
    offsets = np.empty((len(forecast), 2))
    done = misses = 0
    known = np.flatnonzero(~np.isnan(actuals + forecast)).tolist()
    for rounds, row in enumerate(known):
        offsets[done : row + 1] = _narrowest(
            ordered, level_after(alpha, rounds, misses, alpha, gamma)
        )
        done = row + 1
        if gamma:
            misses += bool(side_missed(actuals[row], Band(*(forecast[row] + offsets[row]))))
        window.append(actuals[row] - forecast[row])
        _replace(ordered, window.popleft(), window[-1])
    offsets[done:] = _narrowest(ordered, level_after(alpha, len(known), misses, alpha, gamma))
    return Band(forecast + offsets[:, 0], forecast + offsets[:, 1])


def _replace(ordered: Any, old: float, new: float) -> None:
    leaves, enters = bisect_left(ordered, old), bisect_left(ordered, new)
    if enters > leaves:
        enters -= 1
        ordered[leaves:enters] = ordered[leaves + 1 : enters + 1]
    else:
        ordered[enters + 1 : leaves + 1] = ordered[enters:leaves]
    ordered[enters] = new


def _leave_one_out(past: Floats, actuals: Floats) -> tuple[Floats, Floats]:
    """Least-squares slopes without each row in turn, from one fit, and that row's residual."""
    slopes = past.T @ actuals
    room = 1 - (past**2).sum(axis=1)
    alone = room < 1e-8
    each = slopes - past * ((actuals - past @ slopes) / np.where(alone, 1, room))[:, None]
    for row in np.flatnonzero(alone):
        each[row] = np.linalg.lstsq(np.delete(past, row, 0), np.delete(actuals, row), 1e-6)[0]
    return each, actuals - (each * past).sum(axis=1)


def jackknife_plus(
    new_x: Floats, past_x: Floats, actuals: Floats, alpha: float, model: Any
) -> Band:
    """Barber et al. (2021)."""
    n = len(actuals)
    k = int(rank(n, alpha))
    lower, upper = np.full(len(new_x), -np.inf), np.full(len(new_x), np.inf)
    if k > n:
        return Band(lower, upper)
    if model is None:
        past, new = _design(past_x, new_x)
        slopes, residuals = _leave_one_out(past, actuals)
    else:
        refits = np.stack(
            [
                _refit(
                    model,
                    np.delete(past_x, i, 0),
                    np.delete(actuals, i),
                    np.vstack([past_x[i], new_x]),
                )
                for i in range(n)
            ]
        )
        residuals = actuals - refits[:, 0]
    size, step = np.abs(residuals), max(1, BLOCK_CELLS // n)
    for start in range(0, len(new_x), step):
        block = slice(start, start + step)
        forecasts = new[block] @ slopes.T if model is None else refits[:, 1:][:, block].T
        lower[block] = np.partition(forecasts - size, n - k, axis=1)[:, n - k]
        upper[block] = np.partition(forecasts + size, k - 1, axis=1)[:, k - 1]
    return Band(lower, upper)
