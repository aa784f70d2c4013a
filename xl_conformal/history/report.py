"""How bands fared: the published ones, ours, and the textbook's."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..core import bands
from ..core.bands import Band
from ..core.distributions import textbook_half_width
from ..core.scores import SCORES
from . import dated
from .checked import History
from .rules import Rules

CUTS = ("all", "checkpoint", "series", "group")
COLUMNS = (
    "by",
    "key",
    "band",
    "judged",
    "unbounded",
    "coverage",
    "above",
    "below",
    "width",
    "interval_score",
    "like_for_like",
)


def published_band(history: History, plus_minus: float | None) -> Band:
    """A row's own bounds or, failing those, the one "± %" that was quoted on everything."""
    if plus_minus is None:
        return history.published
    quoted = bands.symmetric(SCORES["relative"], history.forecast, plus_minus)
    own = ~np.isnan(history.published.lower)
    return Band(*(np.where(own, *pair) for pair in zip(history.published, quoted, strict=True)))


def textbook_band(history: History, rules: Rules) -> Band:
    """Mean error ± t·s·sqrt(1 + 1/n), from the same past errors that our band may use."""
    score = SCORES.get(rules.score, SCORES["absolute"])
    errors = np.where(
        history.eligible(rules.since), score.signed(history.scored_forecast, history.actual), np.nan
    )
    moments = np.column_stack([errors, errors**2])
    n, sums = np.zeros(history.size, np.intp), np.zeros((history.size, 2))
    for at in dated.batches(history, ~np.isnan(errors), history.group):
        past = np.vstack([moments[at.donors], [0, 0]])
        # Each sum starts afresh where a row's donors do.
        stretch = np.bincount(at.start, minlength=len(past)).cumsum()
        running = pd.DataFrame(past).groupby(stretch).cumsum()
        n[at.rows], sums[at.rows] = at.n, running.to_numpy()[at.stop - 1] - past[at.own]
    enough = np.maximum(n, 2)
    mean = sums[:, 0] / enough
    deviation = np.sqrt(np.maximum(sums[:, 1] - enough * mean**2, 0) / (enough - 1))
    half = np.where(n < 2, np.inf, textbook_half_width(enough, deviation, rules.alpha))
    forecast = np.where(score.usable(history.forecast), history.forecast, np.nan)
    band = Band(score.bound(forecast, mean - half), score.bound(forecast, mean + half))
    return bands.floored(band, rules.floors(history))


def _cut(history: History, by: str) -> tuple[Any, list[Any]]:
    """A code for each row, and the label of each code."""
    if by == "all":
        return np.zeros(history.size, np.intp), ["all"]
    if by == "checkpoint":
        days, codes = np.unique(-history.days, return_inverse=True)
        return codes, [int(-day) if day % 1 == 0 else -day for day in days.tolist()]
    values = history.series if by == "series" else history.group
    _, first, codes = np.unique(values, return_index=True, return_inverse=True)
    return codes, [label or "(none)" for label in history.edition_text(by)[first]]


def report(
    history: History, rivals: Mapping[str, Band], alpha: float, by: str | None
) -> pd.DataFrame:
    """Only finite bands are judged. `like_for_like` scores the rows where every band is finite."""
    rivals = {name: band for name, band in rivals.items() if not np.isnan(band.lower).all()}
    closed = ~np.isnan(history.actual)
    unbounded = {
        name: closed & ((b.lower == -np.inf) | (b.upper == np.inf)) for name, b in rivals.items()
    }
    judged = {name: closed & ~np.isnan(b.lower) & ~unbounded[name] for name, b in rivals.items()}
    finite = {name: judged[name] & np.isfinite(b.lower) for name, b in rivals.items()}
    shared = np.all([closed, *finite.values()], axis=0)
    measures = {}
    for name, band in rivals.items():
        side = bands.side_missed(history.actual, band)
        sized = Band(*(np.where(finite[name], bound, np.nan) for bound in band))
        score = bands.interval_score(history.actual, sized, alpha)
        measures[name] = {
            "judged": judged[name],
            "unbounded": unbounded[name],
            "coverage": np.where(judged[name], side == 0, np.nan),
            "above": judged[name] & (side == 1),
            "below": judged[name] & (side == -1),
            "width": sized.upper - sized.lower,
            "interval_score": score,
            "like_for_like": np.where(shared, score, np.nan),
        }
    parts = []
    for cut in [by] if by else CUTS[: 3 + bool(history.group.any())]:
        codes, labels = _cut(history, cut)
        part = {
            "by": cut,
            "key": np.repeat(np.array(labels, object), len(rivals)),
            "band": list(rivals) * len(labels),
        }
        for column in COLUMNS[3:] if rivals else ():
            summaries = [
                _summary(values[column], codes, len(labels)) for values in measures.values()
            ]
            part[column] = np.column_stack(summaries).ravel()
        parts.append(pd.DataFrame(part, columns=COLUMNS))
    return pd.concat(parts, ignore_index=True)


def _summary(values: Any, codes: Any, size: int) -> Any:
    """A count of flags, or a mean of the numbers that are present."""
    if values.dtype == bool:
        return np.bincount(codes[values], minlength=size)
    present = ~np.isnan(values)
    counts = np.bincount(codes[present], minlength=size)
    return np.bincount(codes[present], values[present], size) / np.where(counts, counts, np.nan)
