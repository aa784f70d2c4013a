"""Apply arriving rows to one pacing workbook's input cells."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ..checks.errors import InputError
from ..checks.inputs import is_blank, label_key
from ..history import entries, live
from ..history.entries import ONE_SERIES, Entries
from ..templates.pacing.rows import Rows
from .merge import Merge, Replacement, agree, merge


@dataclass
class Append:
    """Call it with the workbook's rows. It then says what it did."""

    new: Entries
    restate: bool
    added: int = 0
    actuals_filled: int = 0
    replaced: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __call__(self, rows: Rows) -> None:
        merged = merge(rows.entries, _with_series(rows.entries, self.new), self.restate)
        restates_forecasts = any(change.column == "forecast" for change in merged.replaced)
        if rows.picked_up and (restates_forecasts or merged.added["forecast"].notna().any()):
            raise InputError(
                "The new rows have forecasts, but the workbook's are our pickup forecasts, whose "
                "errors say nothing of yours. Leave them out, or start a new workbook."
            )
        open_before = rows.entries.rows.index[rows.entries.rows["actual"].isna()]
        _refuse_moving_checkpoints(rows, merged)
        rows.change(merged.cells)
        rows.add(merged.added, self.new.origin)
        if self.new.closes_on_last_count:
            _close_past_events(rows)
        if rows.picked_up and merged.replaced:
            _remake_pickups(rows, merged)
        self.added = len(merged.added)
        self.actuals_filled = int(rows.entries.rows["actual"].loc[open_before].notna().sum())
        self.replaced, self.notes = list(map(str, merged.replaced)), merged.notes


def _with_series(old: Entries, new: Entries) -> Entries:
    """A file with no series column is for the workbook's one series, unless it hints otherwise."""
    if new.names_series:
        return new
    if len(set(old.codes("series"))) > 1:
        raise InputError(
            "The new rows have no series column, and the workbook has several series. Add one, or "
            'name it: --column "series=YOUR HEADER".'
        )
    name = old.rows["series"].iloc[0] if len(old.rows) else ONE_SERIES
    for heading, labels in new.unused_labels.items() if name != ONE_SERIES else ():
        others = [label for label in labels if label_key(label) != label_key(name)]
        if others := [label for label in others if name.isdigit() or re.search(r"[^\W\d]", label)]:
            raise InputError(
                f'The new rows have no series column, and "{heading}" could be one: it holds '
                f'"{others[0]}", where the workbook\'s series is "{name}". Name it with --column '
                f'"series={heading}", or add a series column.'
            )
    return replace(new, rows=new.rows.assign(series=name))


def _refuse_moving_checkpoints(rows: Rows, merged: Merge) -> None:
    """A formula that counts the days out would follow a new date, and change past bands with it."""
    restated = {row["label"] for change in merged.replaced for row in change.rows}
    for row, column in merged.cells:
        moves = column == "outcome_date" and not is_blank(rows.entries.rows.at[row, column])
        if (
            moves
            and row not in restated
            and rows.sheet.formula(rows.table.letters["days_out"], row)
        ):
            rows.entries.origin.fail(
                row,
                "days_out",
                "the edition's date has moved, and this formula would change a past band with it. "
                "Paste that edition's days out as values.",
            )


def _close_past_events(rows: Rows) -> None:
    """The new rows may show that an older edition's event has passed."""
    finals = entries.last_counts(rows.entries)
    closing = finals[rows.entries.rows["actual"].isna() & finals.notna()]
    rows.change({(row, "actual"): final for row, final in closing.items() if row in rows.on_sheet})


def _remake_pickups(rows: Rows, merged: Merge) -> None:
    """Our forecasts that were made from a figure which has now been corrected."""
    frame = rows.entries.rows
    history = live.prepared(
        replace(rows.entries, rows=frame.assign(forecast=np.nan)), rows.settings.since, True
    )
    resting = np.zeros(len(frame), bool)
    for change in merged.replaced:
        at = frame.index.get_indexer(pd.Index([row["label"] for row in change.rows]))
        resting[at] |= change.column in ("to_date", "days_out")
        same_series = history.series == history.series[at[0]]
        resting |= same_series & (history.as_of >= history.closes[at[0]])
    for position in np.flatnonzero(resting & frame["forecast"].notna()).tolist():
        row, fresh = dict(frame.iloc[position]), float(history.forecast[position])
        if is_blank(fresh) or not agree(row["forecast"], fresh):
            merged.replaced.append(Replacement("forecast", row["forecast"], fresh, [row], row))
            rows.change({(frame.index[position], "forecast"): fresh})
