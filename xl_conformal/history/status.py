"""What each row's band rests on, or why there is none, in words."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from .. import wording
from ..core.ranks import Floats, guaranteed_coverage, min_n
from ..core.scores import SCORES
from .checked import History
from .replay import Replay
from .rules import CQR, Rules

NO_FORECAST = "no band: no forecast"
NO_PICKUP = "no band: a pickup forecast needs a count to date and a closed edition of this show"
UNSCALABLE = "no band: the {} score cannot scale this forecast; use absolute"
AFTER_BREAK = "; follows a break, so the guarantee does not apply"
EXCLUDED = "; excluded from calibration: "
PICKUP = "; pickup forecast by xl_conformal"


def coverage(history: History, rules: Rules, replay: Replay) -> Floats:
    """k/(n + 1) for a band that has a guarantee of its own; otherwise NaN."""
    holds = np.isfinite(replay.q) & rules.usable(history) & (history.break_at < 0)
    return np.where(
        holds & (rules.method != "auto"), guaranteed_coverage(replay.n, replay.level), np.nan
    )


def statuses(history: History, rules: Rules, replay: Replay) -> Any:
    """An array of text. Each different sentence is composed once."""
    alpha, level = rules.alpha, wording.level(rules.alpha)
    kind = f"{level} whole-path band" if rules.whole_path else f"{level} band"
    if rules.method != "split":
        kind = f"{'adaptive' if rules.method == 'aci' else 'auto'} band, {level} in the long run,"
    fewest = min_n(alpha)

    def editions(n: int) -> str:
        return wording.count(n, "closed edition")

    spent = (
        "recent misses have sunk the level too low for"
        if rules.method != "split"
        else "too many errors are exactly 0 to scale a path from"
    )
    absent = NO_PICKUP if history.picked_up else NO_FORECAST
    cases: list[tuple[Any, Callable[[int], str]]] = [
        (~rules.usable(history) & (rules.score == CQR), lambda n: "no band: no published bounds"),
        (np.isnan(history.forecast) & (rules.score in SCORES), lambda n: absent),
        (~rules.usable(history), lambda n: UNSCALABLE.format(rules.score)),
        (replay.n < fewest, lambda n: f"unbounded: {wording.shortfall(n, alpha)}"),
        (replay.q == np.inf, lambda n: f"unbounded: {spent} {editions(n)}"),
        (replay.band.lower == np.inf, lambda n: f"empty: narrowed to nothing by {editions(n)}"),
        (replay.band.upper == np.inf, lambda n: f"{kind} from {editions(n)}; no upper bound"),
        (np.ones(history.size, bool), lambda n: f"{kind} from {editions(n)}"),
    ]
    case = np.select([applies for applies, _ in cases], range(len(cases)))
    codes, keys = pd.factorize(replay.n * len(cases) + case)
    texts = np.array(
        [cases[key % len(cases)][1](key // len(cases)) for key in keys.tolist()], object
    )
    status = texts[codes]
    if replay.shape is not None:
        shaped = case == len(cases) - 1
        status[shaped] += replay.shape[shaped]
    status[history.break_at >= 0] += AFTER_BREAK
    excluded = history.excluded_at >= 0
    status[excluded] += EXCLUDED + np.asarray(history.edition_text("exclude")[excluded], object)
    if history.picked_up:
        status[~np.isnan(history.forecast)] += PICKUP
    return status
