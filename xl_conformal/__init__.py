"""Conformal prediction bands for forecasts in Excel, with a stated guarantee."""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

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


def __getattr__(name: str) -> Any:
    for home in _HOMES if name in __all__ else ():
        if found := getattr(import_module(f".{home}", __name__), name, None):
            globals()[name] = found
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
