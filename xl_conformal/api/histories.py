"""Functions of a whole forecast history. pandas loads when one is first called."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

from ..checks import inputs
from .types import Date, Floor, HistoryScore, MethodName, ReportBy, Side, Source

if TYPE_CHECKING:
    import pandas as pd

    from ..history.checked import History
    from ..history.entries import Entries


def read_history(
    path: Source,
    columns: Mapping[str, str] | None = None,
    dates: Literal["dmy", "mdy"] | None = None,
    decimal: Literal[".", ","] | None = None,
    sheet: str | None = None,
    editions: Source | None = None,
    year_end: int | None = None,
    horizon: int | None = None,
) -> "pd.DataFrame":
    """Read a history of any layout as the commands do. docs/files.md describes the layouts.

    path: A file; a pandas, polars or Arrow frame; a list of dicts; or rows under a header.
    columns: Our names mapped to its headings, such as {"actual": "Final"}.
    dates, decimal: The order of day and month, and the decimal mark, where it cannot settle them.
    sheet: Which of a workbook's sheets to read.
    editions: A file or frame with each edition's series, date and target.
    year_end: The month, from 1 to 12, in which a fiscal year ends.
    horizon: Read it as a plain series, and make our own forecasts of so many periods ahead.

    Returns one row for each forecast. What was understood is in `frame.attrs["notes"]`.
    """
    from .. import reading
    from ..history.table import Hints

    hints = Hints(
        columns or {},
        dates and inputs.choice(dates, "dates", ("dmy", "mdy")),
        decimal and inputs.choice(decimal, "decimal", (".", ",")),
        sheet,
        editions,
        year_end,
        horizon,
    )
    return reading.read(path, hints).frame()


def prepared(
    source: Source,
    columns: Mapping[str, str] | None,
    editions: Source | None,
    year_end: int | None,
    horizon: int | None,
    since: float | None,
) -> "History":
    from .. import reading
    from ..history import live
    from ..history.table import Hints

    hints = Hints(columns or {}, editions=editions, year_end=year_end, horizon=horizon)
    found = reading.read(source, hints)
    with reading.about(source):
        return live.prepared(found, since)


def _beside_rows(result: "pd.DataFrame", found: "Entries", is_file: bool) -> "pd.DataFrame":
    """One answer for each row given or, where a row is not one forecast, each forecast's name."""
    if found.source_rows is None:
        return found.frame()[["series", "edition", "as_of"]].join(result)
    if not is_file and len(result) < len(found.source_rows):
        result = result.reindex(found.source_rows)
        result.loc[result["status"].isna(), "status"] = ""
    return result if found.origin.index is None else result.set_axis(found.origin.index)


def pacing_bands(
    frame: Source,
    alpha: float = 0.1,
    method: MethodName | None = None,
    score: HistoryScore | None = None,
    gamma: float = 0.01,
    floor: Floor = "auto",
    since: Date | None = None,
    whole_path: bool = False,
    columns: Mapping[str, str] | None = None,
    side: Side = "both",
    editions: Source | None = None,
    year_end: int | None = None,
    horizon: int | None = None,
) -> "pd.DataFrame":
    """A band for every row of a history, from only what was known on that row's day.

    Each other edition that had closed by then gives one score: that of its nearest forecast made at
    least as far out.

    frame, columns, editions, year_end, horizon: The history and how to read it, as in
        `read_history`.
    alpha, side: See `help(xl_conformal)`.
    method: "split" ranks the scores, "aci" also adapts the level, and "auto" is split until the
        record favours a learned band. Left out, it is "auto", unless `score` or `whole_path` is
        given, which means "split".
    score: As in `help(xl_conformal)`, or "cqr" to repair the published bounds as `cqr_band` does.
        Left out, it is "relative".
    gamma: For "aci", how far one closing date moves the level.
    floor: The least that a bound may be: "auto" (0 while no actual has been negative), "none",
        "zero" or "to_date" (the row's count).
    since: Ignore editions that closed before this date.
    whole_path: Give bands that hold at all of an edition's checkpoints at once.

    Returns, in the input's row order: lower, upper, n (closed editions), coverage, alpha_t (the
    working level), forecast, status, closing_dates (of those editions), and the record of such
    bands: record_closed, record_held and record_dates. docs/methods.md describes them. For a
    grid, a list of registrations or a plain series, series, edition and as_of come first.

    >>> rows = [["edition", "as_of", "outcome_date", "forecast", "actual"],
    ...         [2024, "2024-02-01", "2024-03-02", 100, 110],
    ...         [2025, "2025-02-01", "2025-03-03", 200, None]]
    >>> pacing_bands(rows, 0.5).upper.tolist()
    [inf, 220.0]
    """
    from ..history import live
    from ..history.rules import Rules

    rules = Rules.checked(alpha, method, score, gamma, floor, since, whole_path, side)
    history = prepared(frame, columns, editions, year_end, horizon, rules.since)
    is_file = isinstance(frame, str | os.PathLike)
    result = _beside_rows(live.bands_frame(history, rules), history.entries, is_file)
    result.attrs["notes"] = history.entries.notes
    return result


def coverage_report(
    frame: Source,
    alpha: float = 0.1,
    method: MethodName | None = None,
    score: HistoryScore | None = None,
    by: ReportBy | None = None,
    plus_minus: float | None = None,
    gamma: float = 0.01,
    floor: Floor = "auto",
    since: Date | None = None,
    whole_path: bool = False,
    columns: Mapping[str, str] | None = None,
    editions: Source | None = None,
    year_end: int | None = None,
    horizon: int | None = None,
) -> "pd.DataFrame":
    """How the published bands, ours and the textbook's fared on the closed rows of a history.

    by: How to divide the rows. Left out, each way in turn.
    plus_minus: The ± share, such as 0.08, that stands in for missing published bounds.
    The rest are as in `pacing_bands`.

    Returns a row for each by, key and band, with: judged and unbounded (counts of rows; the latter
    are judged nowhere), coverage, above and below (counts of misses), the mean width,
    interval_score (width + 2/alpha times the distance missed; Gneiting and Raftery, 2007), and
    like_for_like (that score on the rows where every band is finite).
    """
    from ..history import live, report
    from ..history.rules import Rules

    rules = Rules.checked(alpha, method, score, gamma, floor, since, whole_path)
    cut = None if by is None else inputs.choice(by, "by", report.CUTS)
    quoted = None if plus_minus is None else inputs.share(plus_minus, "plus_minus")
    history = prepared(frame, columns, editions, year_end, horizon, rules.since)
    rivals = {
        "published": report.published_band(history, quoted),
        rules.method: live.replayed(history, rules).band,
        "textbook": report.textbook_band(history, rules),
    }
    result = report.report(history, rivals, rules.alpha, cut)
    result.attrs["notes"] = history.entries.notes
    return result
