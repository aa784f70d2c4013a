"""Rival shapes for a band. Each is a conformal band in its own right."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ...core.bands import Band
from ...core.order_stats import SliceRanks
from ...core.ranks import Floats, min_n, rank
from .. import dated
from ..checked import History
from .recent import Known
from .signals import Signals

SHORT_LIST = 2_000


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


def bands(history: History, known: Known, rivals: list[Shape], alpha: float) -> Band:
    """A column for each shape, with NaN where it has no finite band."""
    errors = [(history.actual - shape.centre) / shape.scale for shape in rivals]
    lower, upper = np.full((2, len(rivals), history.size), np.nan)
    complete = [not np.isnan(values[known.rows]).any() for values in errors]
    walks: list[tuple[Iterable[dated.Checkpoint], bool, list[int]]] = [
        (walk, own, [i for i, shape in enumerate(rivals) if shape.own == own and complete[i]])
        for walk, own in ((known.by_group, False), (known.by_series, True))
    ]
    # Only some rows may have a published band.
    for i in np.flatnonzero(np.logical_not(complete)).tolist():
        if (scorable := known.rows & ~np.isnan(errors[i])).any():
            walks.append((dated.checkpoints(history, scorable, history.group), False, [i]))
    for walk, own, members in walks:
        level = alpha / 2 if own else alpha
        for at in (at for at in walk if at.n.max() >= min_n(level)):
            # Short lists are ranked end to end in one pass; long ones go faster apart.
            for batch in np.array_split(
                members, min(len(members), 1 + len(at.donors) // SHORT_LIST)
            ):
                pool = np.concatenate([errors[i][at.donors] for i in batch])
                offsets = len(at.donors) * np.arange(len(batch))[:, None]
                windows = np.array([[max(rivals[i].window, 2 * min_n(level))] for i in batch])
                start, stop = np.maximum(at.start, at.stop - windows) + offsets, at.stop + offsets
                k, ranks = rank(stop - start, level), SliceRanks(pool if own else np.abs(pool))
                cells = np.ix_(batch, at.rows)
                upper[cells] = reach = ranks.kth(start, stop, k)
                lower[cells] = ranks.kth(start, stop, stop - start + 1 - k) if own else -reach
    for bound in (lower, upper):
        for reach, shape in zip(bound, rivals, strict=True):
            reach[:] = shape.centre + shape.scale * np.where(np.isinf(reach), np.nan, reach)
    return Band(lower.T, upper.T)
