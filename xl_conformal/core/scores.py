"""The kinds of error that can be ranked, each with its inverse."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .ranks import Flags, Floats


def _one(forecast: Floats) -> float:
    return 1.0


@dataclass(frozen=True)
class Score:
    """An error divided by a scale that is known when the forecast is made."""

    name: str
    scale: Callable[[Floats], Any]
    needs: str = ""

    def usable(self, forecast: Floats) -> Flags:
        return ~np.isnan(forecast) & (self.scale(forecast) > 0)

    def signed(self, forecast: Floats, actual: Floats) -> Floats:
        """Positive where the actual came in above the forecast; NaN where there is no score."""
        if self.scale is _one:
            return actual - forecast
        scale = self.scale(forecast)
        return (actual - forecast) / np.where(scale > 0, scale, np.nan)

    def bound(self, forecast: Floats, error: Any) -> Floats:
        """The actual that would have this signed error."""
        return forecast + (error if self.scale is _one else error * self.scale(forecast))

    def around(self, forecast: Floats, q: Any) -> Any:
        """`bound` at -q and at q. Fresh memory is most of the cost, so both share one block."""
        bounds = np.empty((2, *np.shape(forecast)))
        lower, upper = bounds[0, ...], bounds[1, ...]
        reach = q if self.scale is _one else np.multiply(self.scale(forecast), q, out=upper)
        return np.subtract(forecast, reach, out=lower), np.add(forecast, reach, out=upper)


class ShareOfActual(Score):
    """An error divided by the actual, so that its band is lopsided."""

    def signed(self, forecast: Floats, actual: Floats) -> Floats:
        return (actual - forecast) / np.where(self.usable(forecast) & (actual > 0), actual, np.nan)

    def bound(self, forecast: Floats, error: Any) -> Floats:
        with np.errstate(divide="ignore"):
            actual = forecast / np.maximum(1 - error, 0)
        return np.where(error == -np.inf, forecast - np.inf, actual)

    def around(self, forecast: Floats, q: Any) -> Any:
        return self.bound(forecast, -q), self.bound(forecast, q)


SCORES = {
    score.name: score
    for score in (
        Score("relative", np.abs, "a forecast other than 0"),
        Score("absolute", _one),
        ShareOfActual("ape", lambda forecast: forecast, "a forecast and an actual above 0"),
        Score("sqrt", lambda forecast: np.sqrt(np.abs(forecast)), "a forecast other than 0"),
    )
}


def cqr_score(lower: Floats, upper: Floats, actual: Floats) -> Floats:
    """How far outside its band the actual fell; negative inside (Romano et al., 2019)."""
    return np.maximum(lower - actual, actual - upper)
