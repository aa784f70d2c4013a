"""A history and its bands as one table, for the `bands` command."""

import csv
import io
from typing import Any

import numpy as np
import pandas as pd

from . import live, spellings
from .checked import History
from .entries import FORMULA_STARTS
from .rules import Rules


def bands_table(history: History, rules: Rules) -> pd.DataFrame:
    rows, bands = history.entries.rows, live.bands_frame(history, rules)
    table = rows[["series", "edition"]].assign(
        as_of=spellings.as_datetimes(history.as_of),
        outcome_date=spellings.as_datetimes(history.closes),
        days_out=history.days,
        forecast=bands.pop("forecast"),
        actual=history.actual,
    )
    targets = {} if np.isnan(history.target).all() else {"target": history.target}
    return pd.concat([table, bands], axis=1).assign(**targets)


def _field(value: Any) -> str:
    if isinstance(value, str) and value:
        # A spreadsheet would run this as a formula. The apostrophe keeps it text.
        guarded = f"'{value}" if value.startswith(FORMULA_STARTS) else value
        with io.StringIO() as buffer:
            csv.writer(buffer, lineterminator="").writerow([guarded])
            return buffer.getvalue()
    return str(value).removesuffix(" 00:00:00")


def as_csv(table: pd.DataFrame) -> str:
    """Each distinct value is spelled once, which is several times faster than `to_csv`."""
    columns = []
    for _, column in table.items():
        codes, distinct = pd.factorize(column)
        spelled = map("{:.15g}".format if column.dtype.kind in "fi" else _field, distinct.tolist())
        columns.append(np.array([*spelled, ""], object)[codes].tolist())
    return "\n".join([",".join(table.columns), *map(",".join, zip(*columns, strict=True)), ""])
