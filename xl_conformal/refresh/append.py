"""Apply arriving rows to one pacing workbook's input cells."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ..checks.errors import InputError
from ..checks.inputs import is_blank
from ..history import entries, live
from ..history.checked import History
from ..history.entries import Entries
from ..templates.pacing.rows import Rows
from .matching import matched
from .merge import Merge, Replacement, agree, edition_codes, merge
from .recount import recount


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
        new = matched(rows.entries, self.new)
        merged = (recount if new.recounted else merge)(rows.entries, new, self.restate)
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
        if rows.picked_up and new.recounted:
            _remake_recounted(rows, new)
        elif rows.picked_up and merged.replaced:
            _remake_pickups(rows, merged)
        self.added = len(merged.added)
        self.actuals_filled = int(rows.entries.rows["actual"].loc[open_before].notna().sum())
        self.replaced, self.notes = list(map(str, merged.replaced)), merged.notes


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


def _picked_up_afresh(rows: Rows) -> History:
    blank = replace(rows.entries, rows=rows.entries.rows.assign(forecast=np.nan))
    return live.prepared(blank, rows.settings.since, True)


def _remake_recounted(rows: Rows, new: Entries) -> None:
    """Our forecasts for those series, so that they are as if the workbook were made today."""
    frame, history = rows.entries.rows, _picked_up_afresh(rows)
    old_codes, new_codes = edition_codes(rows.entries, new)
    recounted = np.isin(history.series, history.series[np.isin(old_codes, new_codes)])
    stale = recounted & frame["forecast"].notna().to_numpy()
    stale &= ~np.isclose(frame["forecast"], history.forecast, rtol=1e-12, atol=0)
    fresh = zip(frame.index[stale], history.forecast[stale].tolist(), strict=True)
    rows.change({(row, "forecast"): forecast for row, forecast in fresh})


def _remake_pickups(rows: Rows, merged: Merge) -> None:
    """Our forecasts that were made from a figure which has now been corrected."""
    frame, history = rows.entries.rows, _picked_up_afresh(rows)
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
