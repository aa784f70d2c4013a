"""Seeded experiments on coverage, for the lab. Every band in them comes from the core."""

from collections import Counter
from collections.abc import Callable
from itertools import permutations
from typing import NamedTuple

import numpy as np

from . import adaptive, calibrate, distributions, ranks
from .ranks import Floats

ALPHA, N, DRAWS, TESTS = 0.05, 200, 3_000, 100
RUNS, ROUNDS, GAMMA = 200, 1_000, 0.01
Draw = Callable[[np.random.Generator, tuple[int, ...]], Floats]

NOISES: dict[str, Draw] = {
    "Normal": lambda rng, size: rng.normal(size=size),
    "Student t, 3 df": lambda rng, size: rng.standard_t(3, size),
    "Lognormal": lambda rng, size: rng.lognormal(size=size),
    "Exponential": lambda rng, size: rng.exponential(size=size),
    "Contaminated normal": lambda rng, size: (
        rng.normal(size=size) * np.where(rng.random(size) < 0.05, 10, 1)
    ),
    "Cauchy": lambda rng, size: rng.standard_cauchy(size),
}


def _generator(experiment: int) -> np.random.Generator:
    return np.random.default_rng([2021, experiment])


def rank_counts(n: int = 7, alpha: float = 0.25) -> tuple[list[int], float]:
    """Over every ordering of n + 1 values: how often the last takes each rank, and is covered."""
    orderings = np.array(list(permutations(range(n + 1))), float)
    counts = Counter((orderings[:, :-1] < orderings[:, -1:]).sum(axis=1).tolist())
    covered = [ordering[-1] <= ranks.quantile(ordering[:-1], alpha) for ordering in orderings]
    return [counts[rank] for rank in range(n + 1)], float(np.mean(covered))


class Fared(NamedTuple):
    coverage: float
    above: float
    below: float
    median_width: float


def _fared(new: Floats, centre: Floats, half_width: Floats) -> Fared:
    errors, reach = new - centre[:, None], half_width[:, None]
    above, below = float(np.mean(errors > reach)), float(np.mean(errors < -reach))
    return Fared(1 - above - below, above, below, float(np.median(2 * half_width)))


def noise_shapes() -> dict[str, tuple[Fared, Fared]]:
    """Conformal, then the textbook. Conformal's centre comes from a sample of its own."""
    results = {}
    for number, (name, draw) in enumerate(NOISES.items()):
        rng = _generator(number)
        fit, past, new = (draw(rng, (DRAWS, size)) for size in (N, N, TESTS))
        centre = np.median(fit, axis=1)
        q = np.array([ranks.quantile(scores, ALPHA) for scores in np.abs(past - centre[:, None])])
        textbook = distributions.textbook_half_width(
            np.full(DRAWS, N), past.std(axis=1, ddof=1), ALPHA
        )
        results[name] = _fared(new, centre, q), _fared(new, past.mean(axis=1), textbook)
    return results


def unlike_groups() -> Floats:
    """Coverage and mean width, by band (one for all, one for each) and group (calm, noisy)."""
    rng, noise = _generator(10), np.array([1.0, 3.0])
    groups = np.arange(N) % 2
    cuts = ([np.arange(N)] * 2, calibrate.members(groups, 2))
    totals = np.zeros((2, 2, 2))
    for _ in range(DRAWS):
        errors, new = rng.normal(size=N) * noise[groups], rng.normal(size=(TESTS, 2)) * noise
        for band, members in enumerate(cuts):
            q = calibrate.reach(errors, members, None, "both", ALPHA, False)[0][1]
            totals[band] += np.column_stack([(np.abs(new) <= q).mean(axis=0), 2 * q])
    return totals / DRAWS


def _serial(rng: np.random.Generator, memory: float = 0.98) -> Floats:
    errors = rng.normal(size=(RUNS, N + ROUNDS))
    for t in range(1, N + ROUNDS):
        errors[:, t] = memory * errors[:, t - 1] + np.sqrt(1 - memory**2) * errors[:, t]
    return errors


def breaks() -> dict[str, tuple[float, float, float]]:
    """Coverage of a fixed band, coverage under ACI, and the share of ACI's bands unbounded."""
    rng = _generator(20)
    since = np.maximum(np.arange(N + ROUNDS) - N + 1, 0)
    calm = rng.normal(size=(RUNS, N + ROUNDS))
    worlds = {
        "Nothing changes": calm,
        "Scale drifts to double": calm * (1 + since / ROUNDS),
        "Mean shifts by one s.d.": calm + (since > 0),
        "Serial correlation 0.98": _serial(rng),
    }
    results = {}
    for name, errors in worlds.items():
        fixed, adapted, unbounded = [], [], []
        for scores in np.abs(errors):
            fixed.append(np.mean(scores[N:] <= ranks.quantile(scores[:N], ALPHA)))
            run = adaptive.run(scores[N:], scores[:N], ALPHA, GAMMA, ALPHA, True, N)
            adapted.append(1 - run.missed.mean())
            unbounded.append(np.isinf(run.q).mean())
        results[name] = float(np.mean(fixed)), float(np.mean(adapted)), float(np.mean(unbounded))
    return results
