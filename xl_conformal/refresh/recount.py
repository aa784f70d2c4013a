"""A fresh list of registrations counts every day again, and cancellations lower the old counts."""

from dataclasses import replace

import numpy as np
import pandas as pd

from .. import wording
from ..checks.errors import InputError
from ..history.checked import edition_name
from ..history.entries import Entries
from ..history.spellings import date_text
from .merge import Merge, agree, edition_codes, merge

# A count that falls by more than both of these has lost more than its cancellations.
FALL_SHARE, FALL_COUNT = 0.25, 5


def recount(old: Entries, new: Entries, restate: bool) -> Merge:
    """Counts, and the final figures that were counted, change without asking."""
    old_codes, new_codes = edition_codes(old, new)
    counted = old.rows["to_date"].notna().to_numpy()
    last = old.rows.assign(code=old_codes)[counted].sort_values("as_of").groupby("code").tail(1)
    last = last[last["code"].isin(new_codes)]
    if not restate:
        _require_whole_list(last, new.rows.assign(code=new_codes))
        # A final figure that is not the last count was typed in, and stays.
        finals = old.rows["actual"].groupby(old_codes).max()
        typed = [
            code
            for code, count in zip(last["code"], last["to_date"], strict=True)
            if not np.isnan(finals[code]) and not agree(finals[code], count)
        ]
        actuals = new.rows["actual"].mask(np.isin(new_codes, typed))
        new = replace(new, rows=new.rows.assign(actual=actuals))
    merged = merge(old, new, restate, freely=("to_date", "actual"))
    counts = [change for change in merged.replaced if change.column == "to_date"]
    merged.replaced = [change for change in merged.replaced if change.column != "to_date"]
    if counts:
        merged.notes.append(f"{wording.count(len(counts), 'earlier day')} counted again.")
    return merged


def _require_whole_list(last: pd.DataFrame, new: pd.DataFrame) -> None:
    """An older export, or one of the latest week alone, would pass for a wave of cancellations."""
    by_edition = dict(list(new.groupby("code")))
    for kept in last.to_dict("records"):
        rows = by_edition[kept["code"]]
        so_far = rows["to_date"][rows["as_of"] <= kept["as_of"]]
        was, now = kept["to_date"], so_far.iloc[-1] if len(so_far) else 0.0
        stops_short = rows["as_of"].max() < min(kept["as_of"], rows["outcome_date"].max())
        if was - now > max(FALL_SHARE * was, FALL_COUNT) or (stops_short and now != was):
            raise InputError(
                f"{edition_name(kept['series'], kept['edition'])} had {was:,.0f} by "
                f"{date_text(kept['as_of'])}, but this list has {now:,.0f}. Is it an older export, "
                "or only a part? Export every registration or, if the list is right, add --replace."
            )
