"""Bands for those who cannot spare a calibration set: every past row both fits and calibrates."""

from typing import Any

import numpy as np

from ..checks import inputs
from ..checks.errors import InputError
from ..core import resampling
from ..core.bands import Band
from ..core.ranks import Floats
from .types import Figures, Numbers, Regressor


class _Cases:
    """Predictors as tables with one row to a case, and the past rows that can be fitted."""

    def __init__(
        self, new_x: Any, past_x: Any, past_actuals: Numbers, model: Regressor | None
    ) -> None:
        if model is not None and not (hasattr(model, "fit") and hasattr(model, "predict")):
            raise InputError(f"model: found a {type(model).__name__}. It needs fit and predict.")
        inputs.same_index(past_x=past_x, past_actuals=past_actuals)
        if hasattr(new_x, "columns") and hasattr(past_x, "columns"):
            if set(new_x.columns) != set(past_x.columns):
                raise InputError("new_x and past_x have different columns. Give both the same.")
            new_x = new_x[past_x.columns]
        elif hasattr(new_x, "iloc") and set(new_x.index) == set(getattr(past_x, "columns", ())):
            new_x = new_x.loc[past_x.columns].tolist()
        actuals = inputs.numbers(past_actuals, "past_actuals").ravel()
        past = inputs.numbers(past_x, "past_x", inputs.TRUTH)
        new = inputs.numbers(new_x, "new_x", inputs.TRUTH)
        past = past if past.ndim == 2 else past.reshape(-1, 1)
        if len(past) != len(actuals):
            raise InputError(
                f"past_x has {len(past)} rows and past_actuals has {len(actuals)}. "
                "Give one row of predictors for each actual."
            )
        width = past.shape[1]
        if (new.ndim == 2 or width > 1) and (new.shape or (1,))[-1] != width:
            raise InputError(f"new_x needs the same {width} columns as past_x, in the same order.")
        closed = ~np.isnan(actuals)
        gaps = np.isnan(past) & closed[:, None]
        inputs.refuse(gaps, past, "past_x", "It is blank. Fill it in, or clear that row's actual.")
        if closed.sum() < (needed := width + 2 if model is None else 2):
            raise InputError(f"past_actuals: found {closed.sum()}. A fit needs at least {needed}.")
        self.past, self.actuals = past[closed], actuals[closed]
        self.shape = () if new.ndim == 0 or (new.ndim == 1 and width > 1) else (len(new),)
        new = new.reshape(-1, width)
        self.complete: Any = ~np.isnan(new).any(axis=1)
        self.new = new[self.complete]

    def with_blanks(self, band: Band) -> Band:
        bounds: Floats = np.full((2, len(self.complete)), np.nan)
        bounds[:, self.complete] = band
        return Band(*bounds.reshape(2, *self.shape))


def enbpi_band(
    new_x: Numbers,
    past_x: Numbers,
    past_actuals: Numbers,
    alpha: float = 0.1,
    new_actuals: Numbers = None,
    gamma: float = 0.0,
    models: int = 50,
    seed: int = 0,
    model: Regressor | None = None,
) -> Band[Figures]:
    """EnbPI (Xu and Xie, 2021): the mean of bootstrap models, plus quantiles of their residuals.

    Each past row's residual is from the models that did not see it. Coverage is approximate, and
    needs stationary errors.

    new_x, past_x, past_actuals, alpha, model: As in `jackknife_band`. Past rows go oldest first.
    new_actuals: The new cases' actuals so far. Each slides the window of residuals for later cases.
    gamma: Above 0, `new_actuals` also adapt the level, as in `aci_step`.
    models: How many models to fit, from 10 to 1,000.
    seed: The same seed gives the same band.

    Returns a `Band`, shaped as in `jackknife_band`.

    >>> band = enbpi_band(21, range(20), [2 * x + x % 3 for x in range(20)], 0.2)
    >>> band.lower < 43 < band.upper
    True
    """
    alpha, gamma = inputs.target_alpha(alpha), inputs.step_size(gamma)
    cases = _Cases(new_x, past_x, past_actuals, model)
    arrived = np.full(len(cases.complete), np.nan)
    if new_actuals is not None:
        given = inputs.numbers(new_actuals, "new_actuals")
        arrived = inputs.columns(new_x=arrived, new_actuals=given)[1]
    elif gamma:
        raise InputError("gamma adapts to outcomes as they arrive. Give new_actuals too.")
    models, seed = inputs.whole(models, "models", 10, 1000), inputs.whole(seed, "seed", 0)
    forecast, residuals = resampling.bootstrap(
        cases.new, cases.past, cases.actuals, models, seed, model
    )
    band = resampling.enbpi(forecast, residuals, arrived[cases.complete], alpha, gamma)
    return inputs.band_like(new_x, cases.with_blanks(band))


def jackknife_band(
    new_x: Numbers,
    past_x: Numbers,
    past_actuals: Numbers,
    alpha: float = 0.1,
    model: Regressor | None = None,
) -> Band[Figures]:
    """Jackknife+ (Barber et al., 2021). It guarantees 1 - 2 alpha, and usually covers 1 - alpha.

    Each past row is left out of one fit, which gives a forecast f and that row's error R. The band
    runs from the k-th largest f - R to the k-th smallest f + R, with k as in `conformal_q`.

    new_x: The predictors of the cases to forecast, one case to a row. A flat list is many cases
        if there is one predictor, and otherwise one case.
    past_x, past_actuals: The same predictors for past cases, and their actuals.
    alpha: The miss rate.
    model: Anything with fit and predict. Left out, least squares with an intercept.

    Returns a `Band`: of floats for one case, and otherwise with an entry for each.

    >>> band = jackknife_band(21, range(20), [2 * x + x % 3 for x in range(20)], 0.2)
    >>> band.lower < 43 < band.upper
    True
    """
    alpha = inputs.target_alpha(alpha)
    cases = _Cases(new_x, past_x, past_actuals, model)
    band = resampling.jackknife_plus(cases.new, cases.past, cases.actuals, alpha, model)
    return inputs.band_like(new_x, cases.with_blanks(band))
