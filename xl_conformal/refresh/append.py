"""Apply arriving rows to one pacing workbook's input cells."""

from dataclasses import astuple, dataclass, field, replace

import numpy as np
import pandas as pd

from ..checks.errors import InputError
from ..checks.inputs import is_blank
from ..history import live
from ..history.checked import History
from ..history.entries import Entries
from ..history.forecasters import series
from ..templates.pacing.rows import Rows
from . import finals
from .matching import matched, with_series
from .merge import Merge, Replacement, agree, edition_codes, merge
from .recount import recount
from .series import roll_forward


@dataclass
class Append:
    """Call it with the workbook's rows. It then says what it did."""

    # None for a workbook made from a plain series, which may have had values typed in.
    new: Entries | None
    restate: bool
    added: int = 0
    actuals_filled: int = 0
    replaced: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    new_editions: list[str] = field(default_factory=list)

    def __call__(self, rows: Rows) -> None:
        if series.is_ours(rows.entries):
            new = self.new and with_series(rows.entries, self.new)
            self.added, self.actuals_filled, self.replaced, self.notes = astuple(
                roll_forward(rows, new, self.restate)
            )
            return
        if self.new is None:
            return
        if self.new.plain or series.is_ours(self.new):
            raise InputError(
                "Its forecasts are not ours, so it cannot take a plain series or its backtest. "
                "Refresh it alone and without --horizon, or start a new workbook."
            )
        new = matched(rows.entries, self.new)
        counted = finals.counted_finals(rows.entries) if new.closes_on_last_count else None
        old = rows.entries if counted is None else finals.reopened(rows.entries, counted)
        merged = (recount if new.recounted else merge)(old, new, self.restate)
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
        if counted is not None:
            finals.close_on_last_counts(rows, counted, merged)
        if rows.picked_up and new.recounted:
            _remake_recounted(rows, new)
        elif rows.picked_up and merged.replaced:
            _remake_pickups(rows, merged)
        self.added, self.new_editions = len(merged.added), merged.new_editions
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
