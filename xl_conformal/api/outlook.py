"""Where the open editions stand, and what they add up to. pandas loads on the first call."""

import datetime as dt
from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

from ..checks import inputs
from .histories import prepared

if TYPE_CHECKING:
    import pandas as pd

    from ..history.outlook import Current

Method = Literal["auto", "split", "aci"]
ScoreName = Literal["relative", "absolute", "ape", "sqrt", "cqr"]
Floor = Literal["auto", "none", "zero", "to_date"]


def pacing_outlook(
    history: object,
    alpha: float = 0.1,
    method: Method | None = None,
    score: ScoreName | None = None,
    gamma: float = 0.01,
    floor: Floor = "auto",
    since: str | dt.date | None = None,
    horizon: int | None = None,
    columns: Mapping[str, str] | None = None,
    editions: object = None,
    year_end: int | None = None,
) -> "pd.DataFrame":
    """One row for each open edition, soonest to close first.

    `history` is a file, a frame, or rows with a header. `alpha` is the miss rate. `method`,
    `score`, `gamma`, `floor` and `since` choose the band, as in `pacing_bands`. `horizon`,
    `columns`, `editions` and `year_end` say how to read the history, as in `read_history`.

    Returns series, edition, the latest forecast, lower, upper, level (the band's coverage, which is
    less than was asked if too few editions have closed), to_date, last_time (the last edition's
    count at the same distance from its close), change (since the forecast before), target, chance
    (of reaching it), flag and status. docs/outlook.md describes them.

    >>> rows = [["edition", "as_of", "outcome_date", "forecast", "actual", "budget"],
    ...         [2024, "2024-02-01", "2024-03-02", 100, 110, None],
    ...         [2025, "2025-02-01", "2025-03-03", 200, None, 220]]
    >>> pacing_outlook(rows)[["lower", "upper", "level", "chance"]].values.tolist()
    [[180.0, 220.0, 0.5, 0.25]]
    """
    from ..history import outlook
    from ..history.rules import Rules

    rules = Rules.checked(alpha, method, score, gamma, floor, since, False)
    found = prepared(history, columns, editions, year_end, horizon, rules.since)
    now = outlook.current(found, rules)
    return _noted(outlook.outlook_frame(now)[outlook.COLUMNS], now)


def total_band(
    history: object,
    alpha: float = 0.1,
    by: Literal["series", "group"] | None = None,
    during: str | int | None = None,
    ahead: int | None = None,
    side: Literal["both", "upper", "lower"] = "both",
    target: float | None = None,
    method: Method | None = None,
    score: ScoreName | None = None,
    gamma: float = 0.01,
    floor: Floor = "auto",
    since: str | dt.date | None = None,
    horizon: int | None = None,
    columns: Mapping[str, str] | None = None,
    editions: object = None,
    year_end: int | None = None,
) -> "pd.DataFrame":
    """A band and a chance for the sum of the open editions. Its coverage is approximate.

    From the editions' half-widths s, the total's is sqrt((1 - rho) sum(s^2) + rho sum(s)^2), where
    rho is how far past errors moved together.

    `by` gives a total for each series or group. `during` adds up a period such as 2026, "2026-Q3"
    or "2026-04 to 2026-09", with closed editions at their actuals. `ahead` adds up each series'
    next so many periods. `side="upper"` gives one bound, such as a stock level for that lead time.
    `target` replaces the sum of the editions' own. The rest are as in `pacing_outlook`.

    Returns the series or group if `by` is given, then forecast, lower, upper, level, status,
    target, chance, and how many open and closed editions are in the sum.

    >>> rows = [["series", "as_of", "outcome_date", "forecast", "actual"],
    ...         ["Expo", "2024-02-01", "2024-03-02", 100, 110],
    ...         ["Expo", "2025-02-01", "2025-03-03", 300, None],
    ...         ["Fair", "2025-02-01", "2025-03-03", 500, None]]
    >>> total_band(rows, 0.5)[["forecast", "lower", "upper"]].round().values.tolist()
    [[800.0, 730.0, 870.0]]
    """
    from ..history import outlook
    from ..history.rules import Rules

    one_of = inputs.choice(side, "side", outlook.SIDES)
    rules = Rules.checked(alpha, method, score, gamma, floor, since, False, one_of)
    found = prepared(history, columns, editions, year_end, horizon, rules.since)
    now = outlook.current(found, rules)
    return _noted(totals_of(now, by, during, ahead, target, year_end), now)


def totals_of(
    now: "Current", by: object, during: object, ahead: object, target: object, year_end: int | None
) -> "pd.DataFrame":
    """`total_band`'s table, from its arguments as the user gave them."""
    from ..history import outlook
    from ..reading.spans import span_of

    totals = outlook.totals_frame(
        now,
        None if inputs.is_blank(by) else inputs.choice(by, "by", outlook.BY),
        None if inputs.is_blank(during) else span_of(now.history, during, year_end),
        None if inputs.is_blank(ahead) else inputs.whole(ahead, "ahead", 1),
        None if inputs.is_blank(target) else inputs.number(target, "target"),
    )
    return totals.drop(columns=["rho", "ranked"])


def _noted(frame: "pd.DataFrame", now: "Current") -> "pd.DataFrame":
    frame.attrs["notes"] = now.history.entries.notes + now.notes
    return frame
