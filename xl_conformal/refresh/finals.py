"""Final figures in a history that has only counts: each is its edition's last count."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .. import wording
from ..history.checked import edition_name
from ..history.entries import Entries, last_counts
from ..templates.pacing.rows import Rows
from .merge import Merge, Replacement, agree


def counted_finals(entries: Entries) -> pd.Series | None:
    """The rows whose actual is just the last count. None if most actuals are real ones."""
    rows, editions = entries.rows, entries.edition_codes()
    actual = rows["actual"].groupby(editions).transform("max")
    counted = np.isclose(actual, last_counts(entries), rtol=1e-9)
    closed = len(set(editions[actual.notna()]))
    return actual[counted] if 2 * len(set(editions[counted])) >= closed else None


def reopened(entries: Entries, counted: pd.Series) -> Entries:
    """A later count or a corrected one may change those finals, so they are not yet facts."""
    actual = entries.rows["actual"].mask(entries.rows.index.isin(counted.index))
    return replace(entries, rows=entries.rows.assign(actual=actual))


def close_on_last_counts(rows: Rows, counted: pd.Series, merged: Merge) -> None:
    """`counted` is from before the append. A final that anyone typed stays."""
    frame, editions = rows.entries.rows, rows.entries.edition_codes()
    finals = last_counts(rows.entries)
    cells: dict[tuple[object, str], float] = {}
    closed = []
    for _, edition in frame.assign(final=finals).groupby(editions):
        final, before = edition["final"].iloc[0], counted.reindex(edition.index).max()
        typed = np.isnan(before) and edition["actual"].notna().any()
        if typed or (np.isnan(final) and np.isnan(before)):
            continue
        changed = [row for row, actual in edition["actual"].items() if not agree(actual, final)]
        cells |= {(row, "actual"): final for row in changed}
        first = dict(edition.iloc[0], label=edition.index[0])
        if np.isnan(before):
            closed.append(edition_name(first["series"], first["edition"]))
        elif not agree(before, final):
            merged.replaced.append(Replacement("actual", before, final, [first], first))
    rows.change(cells)
    if closed:
        merged.notes.append(f"Closed on the last count: {wording.some_of(closed)}.")
