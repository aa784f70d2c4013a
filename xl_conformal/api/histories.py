"""Functions of a whole forecast history. pandas loads when one is first called."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..checks import inputs
from ..checks.errors import InputError, naming

if TYPE_CHECKING:
    import pandas as pd

    from ..history.checked import History


def read_history(
    path: "str | os.PathLike[str]",
    columns: Mapping[str, str] | None = None,
    dates: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> "pd.DataFrame":
    """Read a CSV, TSV or workbook as the commands do, into a frame indexed by the file's rows.

    `columns` maps our names to the file's headings. `dates` ("dmy" or "mdy") and `decimal`
    ("." or ",") settle what the file cannot. What was assumed is in `frame.attrs["notes"]`.
    """
    from ..history import files, table

    hints = table.Hints(
        columns or {},
        dates and inputs.choice(dates, "dates", ("dmy", "mdy")),
        decimal and inputs.choice(decimal, "decimal", (".", ",")),
        sheet,
    )
    return files.read(Path(path), hints).frame()


def _history(
    source: Any, columns: Mapping[str, str] | None, since: float | None
) -> "tuple[History, pd.Index]":
    """The checked history, and the labels of all the rows given, blank ones too."""
    from ..history import entries, live, table

    hints = table.Hints(columns or {})
    if isinstance(source, str | os.PathLike):
        from ..history import files

        read = files.read(Path(source), hints)
        with naming(source):
            return live.prepared(read, since), read.rows.index
    found = table.from_memory(source, hints)
    if list(found.cells) == ["days_out"]:
        raise InputError(
            "This looks like a wide sheet. For one row to each forecast, run: xl-conformal bands "
            "FILE"
        )
    return live.prepared(entries.parse(found, hints), since), found.cells.index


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
) -> "pd.DataFrame":
    """A band for every row of a history, from only what was known on that row's day.

    `method` is "auto" unless a `score` or `whole_path` is given, which means "split". `side` is
    as in `forecast_band`.

    Returns, in the input's row order: lower, upper, n (closed editions), coverage, alpha_t (the
    working level), forecast, status, closing_dates (of those editions), and the record of such
    bands: record_closed, record_held and record_dates. docs/methods.md describes them.

    >>> rows = [["edition", "as_of", "outcome_date", "forecast", "actual"],
    ...         [2024, "2024-02-01", "2024-03-02", 100, 110],
    ...         [2025, "2025-02-01", "2025-03-03", 200, None]]
    >>> pacing_bands(rows, 0.5).upper.tolist()
    [inf, 220.0]
    """
    from ..history import live
    from ..history.rules import Rules

    rules = Rules.checked(alpha, method, score, gamma, floor, since, whole_path, side)
    history, rows = _history(frame, columns, rules.since)
    result = live.bands_frame(history, rules)
    if len(result) < len(rows):
        result = result.reindex(rows)
        result.loc[result["status"].isna(), "status"] = ""
    labels = history.entries.origin.index
    result = result if labels is None else result.set_axis(labels)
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
    history, _ = _history(frame, columns, rules.since)
    rivals = {
        "published": report.published_band(history, quoted),
        rules.method: live.replayed(history, rules).band,
        "textbook": report.textbook_band(history, rules),
    }
    return report.report(history, rivals, rules.alpha, by)
