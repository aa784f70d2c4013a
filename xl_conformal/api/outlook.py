"""Where the open editions stand, and what they add up to. pandas loads on the first call."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from ..checks import inputs
from .histories import prepared
from .types import Date, Floor, HistoryScore, MethodName, Source, TotalBy, TotalSide

if TYPE_CHECKING:
    import pandas as pd

    from ..history.outlook import Current


def pacing_outlook(
    history: Source,
    alpha: float = 0.1,
    method: MethodName | None = None,
    score: HistoryScore | None = None,
    gamma: float = 0.01,
    floor: Floor = "auto",
    since: Date | None = None,
    horizon: int | None = None,
    columns: Mapping[str, str] | None = None,
    editions: Source | None = None,
    year_end: int | None = None,
) -> "pd.DataFrame":
    """One row for each open edition, soonest to close first.

    history, horizon, columns, editions, year_end: The history and how to read it, as in
        `read_history`.
    alpha, method, score, gamma, floor, since: These choose the band, as in `pacing_bands`.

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
    history: Source,
    alpha: float = 0.1,
    by: TotalBy | None = None,
    during: str | int | None = None,
    ahead: int | None = None,
    side: TotalSide = "both",
    target: float | None = None,
    method: MethodName | None = None,
    score: HistoryScore | None = None,
    gamma: float = 0.01,
    floor: Floor = "auto",
    since: Date | None = None,
    horizon: int | None = None,
    columns: Mapping[str, str] | None = None,
    editions: Source | None = None,
    year_end: int | None = None,
) -> "pd.DataFrame":
    """A band and a chance for the sum of the open editions. Its coverage is approximate.

    From the editions' half-widths s, the total's is sqrt((1 - rho) sum(s^2) + rho sum(s)^2), where
    rho is how far past errors moved together.

    by: Give a total for each series or group.
    during: Add up a period such as 2026, "2026-Q3" or "2026-04 to 2026-09", with closed editions at
        their actuals.
    ahead: Add up each series' next so many periods.
    side: "upper" or "lower" gives one bound, such as a stock level for a lead time.
    target: The total's own target, in place of the sum of the editions'.
    The rest are as in `pacing_outlook`.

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
