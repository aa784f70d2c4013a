"""What the method "auto" is for our own forecasts of a plain series: the band of SERIES_BAND."""

import numpy as np

from ... import wording
from ...core import bands
from ...core.bands import Band
from ...core.series.backtest import values_needed
from ..checked import History
from ..forecasters import series
from ..rules import Rules
from .replay import Replay


def replay(history: History, rules: Rules) -> Replay:
    found = series.backtest_of(history)
    eligible, forecast = history.eligible(rules.since), ~np.isnan(history.forecast)
    unscored = found.values.only(~eligible[~np.isnan(history.actual)])
    made = series.bands(found, forecast, unscored, rules.alpha, rules.side)

    floor = made.floor if rules.floor == "auto" else rules.floors(history)
    enough = made.values >= values_needed(rules.alpha / rules.tail_count)
    return Replay(
        bands.floored(Band(made.lower, made.upper), floor),
        n=made.errors,
        dates=made.errors,
        level=np.full(history.size, rules.alpha),
        # Its q only tells a finite band from an unbounded one.
        q=np.where(enough, 0.0, np.inf),
        scored=eligible & forecast,
        caveat=np.zeros(history.size, np.intp),
        values=made.values,
    )


def claim(kind: str, rules: Rules, values: int, errors: int, has_width: int) -> str:
    """A row's status, as far as its record. The Board knows a learned band by that word."""
    needed = values_needed(rules.alpha / rules.tail_count)
    if values < needed:
        level = wording.level(rules.alpha)
        return f"unbounded: {level} needs {needed} values of this series; you have {values}"
    seen = f"{wording.count(errors, 'past error')} this far ahead"
    exact = "; it has no width, as the series has never left its pattern" * (not has_width)
    return f"{kind} from {values} values; learned, with {seen}{exact}"
