"""Functions of a whole forecast history. pandas loads when one is first called."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ..checks import inputs

if TYPE_CHECKING:
    import pandas as pd

    from ..history.checked import History
    from ..history.entries import Entries


def read_history(
    path: object,
    columns: Mapping[str, str] | None = None,
    dates: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    editions: object = None,
    year_end: int | None = None,
    horizon: int | None = None,
) -> "pd.DataFrame":
    """Read a file or frame of any layout as the commands do, into one row for each forecast.

    `columns` maps our names to the file's headings. `dates` ("dmy" or "mdy") and `decimal`
    ("." or ",") settle what the file cannot. `editions` is a file or frame with each edition's
    series, date and target. `year_end` is the month, from 1 to 12, in which a fiscal year ends.
    With `horizon`, it is a plain series, and the rows are our own forecasts of so many periods.
    What was understood is in `frame.attrs["notes"]`. docs/files.md describes the layouts.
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
    source: object,
    columns: Mapping[str, str] | None,
    editions: object,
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
    frame: Any,
    alpha: float = 0.1,
    method: str | None = None,
    score: str | None = None,
    gamma: float = 0.01,
    floor: str = "auto",
    since: Any = None,
    whole_path: bool = False,
    columns: Mapping[str, str] | None = None,
    side: str = "both",
    editions: object = None,
    year_end: int | None = None,
    horizon: int | None = None,
) -> "pd.DataFrame":
    """A band for every row of a history, from only what was known on that row's day.

    `method` is "auto" unless a `score` or `whole_path` is given, which means "split". `side` is
    as in `forecast_band`, and `columns` and the last three are as in `read_history`.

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
    frame: Any,
    alpha: float = 0.1,
    method: str | None = None,
    score: str | None = None,
    by: str | None = None,
    plus_minus: float | None = None,
    gamma: float = 0.01,
    floor: str = "auto",
    since: Any = None,
    whole_path: bool = False,
    columns: Mapping[str, str] | None = None,
    editions: object = None,
    year_end: int | None = None,
    horizon: int | None = None,
) -> "pd.DataFrame":
    """How the published bands, ours and the textbook's fared on the closed rows of a history.

    `by` is "all", "checkpoint", "series" or "group"; left out, each in turn. `plus_minus` stands in
    for missing published bounds. Unbounded bands are counted apart and judged nowhere.
    """
    from ..history import live, report
    from ..history.rules import Rules

    rules = Rules.checked(alpha, method, score, gamma, floor, since, whole_path)
    by = None if by is None else inputs.choice(by, "by", report.CUTS)
    quoted = None if plus_minus is None else inputs.share(plus_minus, "plus_minus")
    history = prepared(frame, columns, editions, year_end, horizon, rules.since)
    rivals = {
        "published": report.published_band(history, quoted),
        rules.method: live.replayed(history, rules).band,
        "textbook": report.textbook_band(history, rules),
    }
    result = report.report(history, rivals, rules.alpha, by)
    result.attrs["notes"] = history.entries.notes
    return result
