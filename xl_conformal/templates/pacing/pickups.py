"""The Forecast column of a counts-only workbook, which is ours and follows the counts."""

import numpy as np

from ... import wording
from ...checks.errors import InputError
from ...core.ranks import Floats
from ...xlsx.sheet import same
from .rows import Rows

# A spreadsheet program may save a number with only 15 digits.
KEPT_DIGITS = 1e-12


def refuse_typed(rows: Rows) -> None:
    """A refresh rewrites the column, and must not lose a forecast of the owner's.

    Ours are known by their values, as an owner may have sorted or copied the rows.
    """
    table = rows.table
    saved = table.values("ours", range(table.first, table.last_filled(["ours"]) + 1))
    ours = np.sort([value for value in saved if isinstance(value, float)])
    if not len(ours):
        return
    forecasts = rows.entries.rows["forecast"].dropna()
    slack = KEPT_DIGITS * forecasts.abs()
    matches = np.searchsorted(ours, forecasts + slack, "right")
    matches -= np.searchsorted(ours, forecasts - slack)
    for row in forecasts.index[matches == 0]:
        raise InputError(
            f'Sheet "{table.name}", cell {table.letters["forecast"]}{row}: this workbook\'s '
            "forecasts are our pickup forecasts, and this one has been typed in. Move it to a "
            "column of your own, or clear it."
        )


def rewrite(rows: Rows, forecasts: Floats) -> list[str]:
    """Returns a note if any forecast that had been written has changed."""
    column, changed = rows.entries.rows["forecast"], []
    for row, old, new in zip(column.index, column.tolist(), forecasts.tolist(), strict=True):
        if same(old, new) or (np.isnan(old) and np.isnan(new)):
            continue
        rows.write(row, "forecast", new)
        if not np.isnan(old):
            changed.append(row)
    if not changed:
        return []
    return [
        f"Our forecasts were made again from the counts as they stand, which changed "
        f"{wording.count(len(changed), 'row')} from row {min(changed)} on."
    ]
