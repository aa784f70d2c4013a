"""Conformal prediction bands for forecasts in Excel, with a stated guarantee.

These mean the same in every function. Their types are in `xl_conformal.api.types`.

numbers: One number, or a list, tuple, array or Series. None and NaN are blanks, never zeros: a
    past row with one is skipped, and a blank forecast gets NaN. Arguments pair up by position. A
    result is a float for one number, a Series for a Series, and otherwise an array.
past_forecasts, past_actuals: One pair for each edition, the forecast made before its actual was
    known. The guarantees assume that new errors are exchangeable with these.
alpha: The miss rate, above 0 and at most 0.5: 0.1 gives a 90% band.
score: The kind of error that is ranked, for an actual y and a forecast f. With q the ranked one:
    "relative"  |y - f| / |f|        gives f ± q|f|
    "absolute"  |y - f|              gives f ± q
    "ape"       |y - f| / y          gives f/(1 + q) to f/(1 - q), for y and f above 0
    "sqrt"      |y - f| / sqrt(|f|)  gives f ± q sqrt(|f|), and suits counts
side: "both" ranks the errors' sizes. "upper" or "lower" ranks signed errors for that one bound,
    and leaves the other infinite. "tails" ranks each tail apart, at alpha/2.

`read_history` explains how a history is read, and `pacing_bands` how its bands are chosen.
Bad input raises `InputError`, which says where it is and what to do.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from .checks.errors import InputError

if TYPE_CHECKING:
    from .api.adaptive import aci_bound, aci_run, aci_step
    from .api.basic import conformal_band, conformal_info, conformal_miss, conformal_q, min_calib_n
    from .api.forecast import conformal_chance, conformal_prob, cqr_band, forecast_band, yoy_spread
    from .api.histories import coverage_report, pacing_bands, read_history
    from .api.outlook import pacing_outlook, total_band
    from .api.regression import enbpi_band, jackknife_band
    from .api.series import series_band
    from .core.bands import Band
    from .refresh.workbook import refresh

__all__ = [
    "Band",
    "InputError",
    "aci_bound",
    "aci_run",
    "aci_step",
    "conformal_band",
    "conformal_chance",
    "conformal_info",
    "conformal_miss",
    "conformal_prob",
    "conformal_q",
    "coverage_report",
    "cqr_band",
    "enbpi_band",
    "forecast_band",
    "jackknife_band",
    "min_calib_n",
    "pacing_bands",
    "pacing_outlook",
    "read_history",
    "refresh",
    "series_band",
    "total_band",
    "yoy_spread",
]

# Searched in order on first use, so that only `refresh` pays for loading the workbook libraries.
_HOMES = (
    "api.basic",
    "api.adaptive",
    "api.forecast",
    "api.regression",
    "api.series",
    "api.histories",
    "api.outlook",
    "refresh.workbook",
)


class _Package(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        # Importing the subpackage `refresh` would otherwise hide the function of that name.
        if not (name in __all__ and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package


def _load(name: str) -> object:
    for home in _HOMES if name in __all__ else ():
        if found := getattr(import_module(f".{home}", __name__), name, None):
            globals()[name] = found
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


# Hidden from type checkers, which would otherwise accept any name, however it was spelt.
if not TYPE_CHECKING:
    __getattr__ = _load


def __dir__() -> list[str]:
    return __all__
