"""Rival shapes for a band. Each is a conformal band in its own right."""

from typing import Any, NamedTuple

import numpy as np

from ...core.bands import Band
from ...core.order_stats import SliceRanks
from ...core.ranks import Flags, Floats, min_n, rank
from .. import dated
from ..checked import History
from .signals import Signals


class Shape(NamedTuple):
    """With `own`, only the series' own errors are ranked, and each tail apart."""

    words: str
    centre: Floats
    scale: Any
    own: bool = False
    window: int = 1_000


def shapes(history: History, signals: Signals, centre: Floats, scale: Floats) -> list[Shape]:
    forecast, size, (lower, upper) = history.forecast, signals.size, history.published
    corrected = "the forecast corrected for bias, with"
    return [
        Shape("errors that grow as the square root of the forecast", forecast, size**0.5),
        Shape("errors of a fixed size", forecast, 1.0),
        Shape("errors that grow a little slower than the forecast", forecast, size**0.75),
        Shape("errors in proportion to the forecast", forecast, size),
        Shape("errors scaled by this series' recent ones", forecast, signals.unit),
        Shape(
            "the published band, rescaled",
            (lower + upper) / 2,
            np.where(upper > lower, upper - lower, np.nan),
        ),
        Shape(f"{corrected} errors that grow a little slower than it", centre, size**0.75),
        Shape(f"{corrected} a learned width", centre, scale),
        Shape(f"{corrected} a width partly learned", centre, np.sqrt(scale * size**0.5)),
        Shape(f"{corrected} a learned width and this series' own tails", centre, scale, True),
        Shape(f"{corrected} this series' latest errors", centre, 1.0, True, 100),
    ]


def bands(history: History, known: Flags, rivals: list[Shape], alpha: float) -> Band:
    """A column for each shape, with NaN where it has no finite band."""
    errors = [(history.actual - shape.centre) / shape.scale for shape in rivals]
    lower, upper = np.full((2, len(rivals), history.size), np.nan)
    sharing: dict[tuple[bool, bytes], list[int]] = {}
    for i, shape in enumerate(rivals):
        sharing.setdefault((shape.own, (known & ~np.isnan(errors[i])).tobytes()), []).append(i)
    for (own, scorable), members in sharing.items():
        level = alpha / 2 if own else alpha
        for at in dated.checkpoints(
            history, np.frombuffer(scorable, bool), history.series if own else history.group
        ):
            if at.n.max() < min_n(level):
                continue
            # The shapes' errors lie end to end, so that one pass ranks them all.
            pool = np.concatenate([errors[i][at.donors] for i in members])
            offsets = len(at.donors) * np.arange(len(members))[:, None]
            windows = np.array([[max(rivals[i].window, 2 * min_n(level))] for i in members])
            start, stop = np.maximum(at.start, at.stop - windows) + offsets, at.stop + offsets
            k, ranks = rank(stop - start, level), SliceRanks(pool if own else np.abs(pool))
            cells = np.ix_(np.array(members), at.rows)
            upper[cells] = reach = ranks.kth(start, stop, k)
            lower[cells] = ranks.kth(start, stop, stop - start + 1 - k) if own else -reach
    for bound in (lower, upper):
        for reach, shape in zip(bound, rivals, strict=True):
            reach[:] = shape.centre + shape.scale * np.where(np.isinf(reach), np.nan, reach)
    return Band(lower.T, upper.T)
