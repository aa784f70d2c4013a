"""The settings of a replay, and what they make of each row."""

from typing import NamedTuple

import numpy as np

from ..checks import inputs
from ..checks.errors import InputError
from ..core import bands
from ..core.bands import Band
from ..core.calibrate import SIDES
from ..core.ranks import Flags, Floats, min_n
from ..core.scores import SCORES
from . import spellings
from .checked import History

FLOORS = ("none", "zero", "to_date", "auto")
CQR = "cqr"


class Tail(NamedTuple):
    """Scores that are ranked together, and which of the bounds they set."""

    scores: Floats
    sets_lower: bool
    sets_upper: bool


def tails(side: str, below: Floats, above: Floats) -> list[Tail]:
    """`below` and `above` say how far under and over its forecast each actual fell."""
    if side == "both":
        return [Tail(np.maximum(below, above), True, True)]
    lower, upper = Tail(below, True, False), Tail(above, False, True)
    return {"lower": [lower], "upper": [upper], "tails": [lower, upper]}[side]


def by_bound(ranked: list[Tail], limits: list[Floats]) -> tuple[Floats, Floats]:
    """From a limit for each tail, the error allowed below and above. An open side allows any."""
    below = above = np.full_like(limits[0], np.inf)
    for tail, limit in zip(ranked, limits, strict=True):
        below = limit if tail.sets_lower else below
        above = limit if tail.sets_upper else above
    return below, above


class Rules(NamedTuple):
    alpha: float = 0.1
    method: str = "auto"
    score: str = "relative"
    gamma: float = 0.01
    floor: str = "auto"
    since: float | None = None
    whole_path: bool = False
    side: str = "both"

    @classmethod
    def checked(
        cls,
        alpha: object,
        method: object,
        score: object,
        gamma: object,
        floor: object,
        since: object,
        whole_path: object,
        side: object = "both",
    ) -> "Rules":
        """A method, score or floor of None was left out. The registry checks the method's name."""
        whole = inputs.switch(whole_path, "whole_path")
        if method is None:
            method = "auto" if score is None and not whole else "split"
        rules = cls(
            inputs.target_alpha(alpha),
            str(method).strip().lower(),
            inputs.choice("relative" if score is None else score, "score", (*SCORES, CQR)),
            inputs.step_size(gamma),
            inputs.choice("auto" if floor is None else floor, "floor", FLOORS),
            None if inputs.is_blank(since) else _date(since),
            whole,
            inputs.choice(side, "side", SIDES),
        )
        if rules.whole_path and (rules.method != "split" or rules.score == CQR):
            raise InputError('whole_path works with the method "split", and any score but "cqr".')
        if rules.method == "auto" and rules.score != "relative":
            raise InputError('The method "auto" chooses its own score. Leave score out.')
        return rules

    @property
    def tail_count(self) -> int:
        """How many rankings share alpha."""
        return 2 if self.side == "tails" else 1

    @property
    def fewest(self) -> int:
        """The editions that a finite band needs, and the closing dates that a guarantee needs."""
        return min_n(self.alpha / self.tail_count)

    def errors(self, history: History) -> tuple[Floats, Floats]:
        """How far below and above each actual fell. NaN for a row that cannot calibrate."""
        actual = np.where(history.eligible(self.since), history.actual, np.nan)
        if self.score != CQR:
            signed = SCORES[self.score].signed(history.scored_forecast, actual)
            # Unlike -signed, this never gives -0.
            return 0 - signed, signed
        if history.size and np.isnan(history.published.lower).all():
            raise InputError(
                'The score "cqr" repairs published bands, and there are none. Add '
                "published_lower and published_upper."
            )
        return history.published.lower - actual, actual - history.published.upper

    def scores(self, history: History) -> Floats:
        """The size of each error, whichever side it fell."""
        return np.maximum(*self.errors(history))

    def usable(self, history: History) -> Flags:
        """Rows that can be given a band."""
        if self.score == CQR:
            return ~np.isnan(history.published.lower)
        return SCORES["absolute" if self.method == "auto" else self.score].usable(history.forecast)

    def floors(self, history: History) -> Floats:
        """The least that each row's bounds may be, or NaN."""
        if self.floor == "auto":
            return np.where(_negative_seen(history) | (history.forecast < 0), np.nan, 0.0)
        if self.floor != "to_date":
            return np.full(history.size, 0.0 if self.floor == "zero" else np.nan)
        if history.size and np.isnan(history.to_date).all():
            raise InputError(
                'The floor "to_date" needs counts in a to_date column, and there are none.'
            )
        return history.to_date

    def widening(self, history: History) -> Floats:
        """It belongs to our forecast, which a repaired published band does not use."""
        return np.ones(history.size) if self.score == CQR else history.widening

    def band(self, history: History, below: Floats, above: Floats) -> Band:
        """The band that allows these errors."""
        if self.score == CQR:
            band = Band(history.published.lower - below, history.published.upper + above)
        else:
            score = SCORES[self.score]
            forecast = np.where(self.usable(history), history.forecast, np.nan)
            widening = self.widening(history)
            below, above = (np.where(q > 0, q * widening, q) for q in (below, above))
            band = Band(score.bound(forecast, -below), score.bound(forecast, above))
        if self.score == CQR and self.side == "both":
            band = bands.emptied_if_crossed(band)
        band = bands.floored(band, self.floors(history))
        if self.side == "both":
            return band
        # An adaptive level can close one side altogether, or take the two tails past each other.
        closed = (band.lower == np.inf) | (band.upper == -np.inf)
        band = Band(np.where(closed, np.inf, band.lower), np.where(closed, -np.inf, band.upper))
        return bands.emptied_if_crossed(band)


def _negative_seen(history: History) -> Flags:
    """Whether another edition had closed below 0 by each row's day."""
    negative = history.actual < 0
    closes = np.full(history.editions, np.inf)
    closes[history.edition[negative]] = history.closes[negative]
    seen = np.searchsorted(np.sort(closes), history.as_of, "right")
    return seen > (closes[history.edition] <= history.as_of)


def _date(value: object) -> float:
    readings = set(spellings.read_date(value).values())
    if len(readings) != 1:
        raise InputError(f'since: found "{value}". Write the date like 2026-03-14.')
    return readings.pop()
