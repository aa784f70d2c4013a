"""Apply arriving rows to one pacing workbook's input cells."""

from dataclasses import astuple, dataclass, field

from ..checks.errors import InputError
from ..checks.inputs import is_blank
from ..history.entries import Entries
from ..history.forecasters import series
from ..templates.pacing.rows import Rows
from . import finals
from .matching import matched, with_series
from .merge import Merge, merge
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
