"""The settings of a replay, and what they make of each row."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..api import inputs
from ..core import bands
from ..core.bands import Band
from ..core.ranks import Flags, Floats
from ..core.scores import SCORES, cqr_score
from ..errors import InputError
from . import spellings
from .checked import History

METHODS = ("split", "aci", "auto")
FLOORS = ("none", "zero", "to_date")
CQR = "cqr"


@dataclass(frozen=True)
class Rules:
    alpha: float = 0.1
    method: str = "split"
    score: str = "relative"
    gamma: float = 0.01
    floor: str = "none"
    since: float | None = None
    whole_path: bool = False

    @classmethod
    def checked(
        cls,
        alpha: Any,
        method: Any,
        score: Any,
        gamma: Any,
        floor: Any,
        since: Any,
        whole_path: Any,
    ) -> "Rules":
        rules = cls(
            inputs.target_alpha(alpha),
            inputs.choice(method, "method", METHODS),
            inputs.choice(score, "score", (*SCORES, CQR)),
            inputs.step_size(gamma),
            inputs.choice("none" if floor is None else floor, "floor", FLOORS),
            None if inputs.is_blank(since) else _date(since),
            inputs.switch(whole_path, "whole_path"),
        )
        if rules.whole_path and (rules.method != "split" or rules.score == CQR):
            raise InputError('whole_path works with the method "split", and any score but "cqr".')
        if rules.method == "auto" and rules.score != "relative":
            raise InputError('The method "auto" chooses its own score. Leave score out.')
        return rules

    def scores(self, history: History) -> Floats:
        """NaN for a row that cannot calibrate."""
        if self.score == CQR:
            if history.size and np.isnan(history.published.lower).all():
                raise InputError(
                    'The score "cqr" repairs published bands, and there are none. Add '
                    "published_lower and published_upper."
                )
            scores = cqr_score(*history.published, history.actual)
        else:
            scores = np.abs(SCORES[self.score].signed(history.forecast, history.actual))
        return np.where(history.eligible(self.since), scores, np.nan)

    def usable(self, history: History) -> Flags:
        """Rows that can be given a band."""
        if self.score == CQR:
            return ~np.isnan(history.published.lower)
        return SCORES["absolute" if self.method == "auto" else self.score].usable(history.forecast)

    def floors(self, history: History) -> Floats:
        if self.floor != "to_date":
            return np.full(history.size, 0.0 if self.floor == "zero" else np.nan)
        if history.size and np.isnan(history.to_date).all():
            raise InputError(
                'The floor "to_date" needs counts in a to_date column, and there are none.'
            )
        return history.to_date

    def band(self, history: History, q: Floats) -> Band:
        if self.score == CQR:
            band = bands.widened(history.published, q)
        else:
            forecast = np.where(self.usable(history), history.forecast, np.nan)
            band = bands.symmetric(SCORES[self.score], forecast, q)
        return bands.floored(band, self.floors(history))


def _date(value: Any) -> float:
    readings = set(spellings.read_date(value).values())
    if len(readings) != 1:
        raise InputError(f'since: found "{value}". Write the date like 2026-03-14.')
    return readings.pop()
