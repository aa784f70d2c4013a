"""Which columns name the series, where none is headed so, or several do it together."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..checks.errors import InputError
from ..history import entries, spellings
from ..history.columns import squeezed
from ..history.entries import ONE_SERIES, Entries
from ..history.table import Hints, Origin, Table
from . import content, headings, locating

# The part of a name that says which edition, not which show: 2024, '24, 2023/24, March 2024.
WHEN = re.compile(
    rf"(?:\b{spellings.MONTH} )?['’]?(?<!\d)(?:(?:19|20)\d\d|\d\d?$)(?:[-/]\d+)?", re.I
)
MOST_TRIED = 30


def show_of(edition: str) -> str:
    return " ".join(WHEN.sub("", edition).split()).strip(" -_/,()") or ONE_SERIES


def choose_parts(table: Table, hints: Hints, planning: bool) -> None:
    """By heading alone, so that next month's file names its series as this month's did.

    Outside `planning`, a column such as "Show" stands alone, and a place is only where it is held.
    """
    if "series" in hints.columns:
        return
    own = table.origin.headings.get("series")
    if own and (not planning or squeezed(own) == "series"):
        return
    products, places = (
        [
            t
            for t, cells in table.unused.items()
            if headings.means(t, name) and content.sample(cells)
        ]
        for name in ("product", "place")
    )
    if products or (planning and places):
        first = [table.give_up("series")] if own else []
        table.series_parts = first + products + places


def join_parts(table: Table) -> None:
    if table.series_parts:
        names = _joined([table.unused.pop(title) for title in table.series_parts], table.origin)
        table.cells = table.cells.assign(series=names)
        table.origin.headings["series"] = locating.JOIN.join(table.series_parts)


def _joined(parts: Sequence[pd.Series], origin: Origin) -> pd.Categorical:
    labels = [
        entries.labels(Table(part.to_frame("series"), origin, ""), "series") for part in parts
    ]
    codes = combined([part.codes for part in labels])
    firsts = np.unique(codes, return_index=True)[1]
    names = zip(*(part[firsts].tolist() for part in labels), strict=True)
    return entries.categories(codes, [" / ".join(filter(None, name)) for name in names])


def combined(codes: Sequence[np.ndarray]) -> np.ndarray:
    """Equal where all of them are."""
    together = np.zeros(len(codes[0]), np.int64)
    for part in codes:
        together = pd.factorize(together * (int(part.max(initial=0)) + 2) + part + 1)[0]
    return together


def tell_apart(found: Entries, table: Table, hints: Hints) -> None:
    """Where rows repeat an edition and date, look for the columns that they differ in."""
    if not table.unused or "forecast" not in table.cells or not len(found.rows):
        return
    dated = found.rows[["as_of", "forecast"]].notna().all(axis=1).to_numpy()
    names = [found.codes(name) for name in ("series", "edition") if name in found.rows]
    key = combined([*names, pd.factorize(found.rows["as_of"])[0]])[dated]
    if len(pd.unique(key)) == len(key):
        return
    tried = {
        title: cells.loc[found.rows.index]
        for title, cells in list(table.unused.items())[:MOST_TRIED]
        if not locating.is_nameless(title)
        and (content.holds_names(cells) or headings.meaning(title) == "version")
    }
    needed = _separating(key, {t: pd.factorize(cells)[0][dated] for t, cells in tried.items()})
    for title in needed:
        _refuse_versions(title, tried[title])
    heading = found.origin.headings.get("series")
    worded = not any(content.mostly(tried[title], content.is_number) for title in needed)
    if len(needed) == 1 and worded and not heading and "series" not in hints.columns:
        found.rows["series"] = _joined([tried[needed[0]]], found.origin)
        found.origin.headings["series"] = found.inferred_series = needed[0]
        del table.unused[needed[0]]
    elif needed:
        parts = locating.JOIN.join([*filter(None, [heading]), *needed])
        quoted = " and ".join(f'"{title}"' for title in needed)
        raise InputError(
            f"Several rows forecast the same thing on the same date, and differ in {quoted}. If "
            f"each is a series of its own, say so: {headings.option('series', parts)}"
        )


def _separating(key: np.ndarray, codes: dict[str, np.ndarray]) -> list[str]:
    """Columns that together leave no repeats. An ID or a figure would, but says nothing."""
    sizes = {title: len(pd.unique(part)) for title, part in codes.items()}
    most = max(2 * np.bincount(key).max(), len(key) // 4)
    needed: list[str] = []
    while (distinct := len(pd.unique(key))) < len(key):
        splits = {t: combined([key, codes[t]]) for t in codes if 1 < sizes[t] <= most}
        gains = {title: int(split.max()) + 1 - distinct for title, split in splits.items()}
        if not any(gains.values()):
            return []
        # The fewest names for the repeats that it removes.
        best = max(gains, key=lambda title: gains[title] / sizes[title])
        needed.append(best)
        key = splits[best]
    return [title for title in codes if title in needed]


def _refuse_versions(title: str, cells: pd.Series) -> None:
    names = [entries.as_text(name) for name in spellings.distinct_values(cells)[1]]
    if headings.means(title, "model"):
        raise InputError(
            f'"{title}" holds several forecasts of each outcome: {headings.listed(names)}. Say '
            f"which: {headings.option('forecast', names[0])}"
        )
    if squeezed(title) in ("day", "week", "month", "quarter", "fiscalyear", "financialyear", "fy"):
        raise InputError(
            f'Rows for the same period differ in "{title}". Give the whole period in one column, '
            "like 2026-03-14, 2026-W05 or 2026-03."
        )
    if headings.means(title, "version"):
        raise InputError(
            f'"{title}" holds "{names[0]}", which does not say when the forecast was made. Name '
            "each version for its date or month, like 2026-03, or add an as_of column."
        )
