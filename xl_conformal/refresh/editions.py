"""Find the workbook's edition for rows that name it another way, or date it only roughly."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..checks.errors import InputError
from ..checks.inputs import label_key
from ..history.checked import edition_name
from ..history.entries import LONGEST_EVENT, Entries
from ..history.spellings import date_text
from .merge import FIGURES, edition_codes

_ROW = ["as_of", "forecast", "to_date"]


def _events(rows: pd.DataFrame) -> pd.Series:
    """The date that each row counts down to."""
    return (np.floor(rows["as_of"]) + rows["days_out"]).fillna(rows["outcome_date"])


def _by_code(rows: pd.DataFrame, codes: np.ndarray) -> dict[int, pd.DataFrame]:
    return {
        int(codes[at[0]]): rows.iloc[at] for at in pd.Series(codes).groupby(codes).indices.values()
    }


def with_known_names(old: Entries, new: Entries) -> Entries:
    """Otherwise one edition would enter twice, and count twice."""
    old_codes, new_codes = edition_codes(old, new)
    unknown = ~np.isin(new_codes, old_codes)
    if not unknown.any():
        return new
    known = old.rows.assign(
        code=old_codes, event=_events(old.rows), in_file=np.isin(old_codes, new_codes)
    )
    by_series = dict(list(known.groupby(known["series"].map(label_key))))
    editions = new.rows["edition"].to_numpy(object, copy=True)
    own_name = _name_by_date if new.named_by_date else _name_without_series
    for code, rows in _by_code(new.rows[unknown], new_codes[unknown]).items():
        kept = by_series.get(label_key(rows["series"].iloc[0]))
        if kept is not None and (name := own_name(kept, rows)):
            editions[new_codes == code] = name
    return replace(new, rows=new.rows.assign(edition=editions))


def _name_without_series(kept: pd.DataFrame, rows: pd.DataFrame) -> str | None:
    """`kept` is a series in the workbook, and `rows` an edition: "Expo 2026" is Expo's "2026"."""
    series = label_key(rows["series"].iloc[0])

    def bare(edition: str) -> str:
        return label_key(edition).replace(series, "").strip(" -_/,")

    others = kept["edition"][~kept["in_file"]].unique()
    return next((name for name in others if bare(name) == bare(rows["edition"].iloc[0])), None)


def _name_by_date(kept: pd.DataFrame, rows: pd.DataFrame) -> str | None:
    same_day = kept["event"].isin(_events(rows).dropna())
    same_day |= kept["outcome_date"].isin(rows["outcome_date"].dropna())
    names = list(kept["edition"][same_day & ~kept["in_file"]].unique())
    return names[0] if len(names) == 1 else None if names else _postponed(kept, rows)


def _postponed(kept: pd.DataFrame, rows: pd.DataFrame) -> str | None:
    """An edition that goes by its date has no name to be known by once that date has moved."""
    still_open = kept[~kept["code"].isin(kept["code"][kept["actual"].notna() | kept["in_file"]])]
    names = list(still_open["edition"].unique())
    if len(names) != 1:
        return None
    repeats_rows = len(still_open.merge(rows[_ROW], on=_ROW)) == len(still_open)
    date, closings = rows["outcome_date"].max(), np.unique(kept["outcome_date"].dropna())
    moved_by = abs(date - still_open["outcome_date"].max())
    too_soon = len(closings) > 1 and moved_by < np.diff(closings).min() / 2
    if rows[list(FIGURES)].isna().all(axis=None) and rows["actual"].isna().all():
        return str(names[0])
    if too_soon and not repeats_rows:
        name = edition_name(kept["series"].iloc[0], names[0])
        raise InputError(
            f"The new rows have no edition column, so {date_text(date)} could be a new edition or "
            f"a new date for {name}. To move it, first append just the series and the new "
            "outcome_date. Otherwise add an edition column."
        )
    return str(names[0]) if too_soon else None


def with_known_dates(old: Entries, new: Entries) -> Entries:
    """Dates that the reader worked out, or made up, give way to those that the workbook has."""
    if not (new.counted_back or new.closes_with_event):
        return new
    old_codes, new_codes = edition_codes(old, new)
    touched = np.isin(old_codes, new_codes)
    kept = _by_code(old.rows[touched], old_codes[touched])
    editions = [
        _redated(kept[code].sort_values("as_of"), rows.copy(), new) if code in kept else rows
        for code, rows in _by_code(new.rows, new_codes).items()
    ]
    made_up = new.dated_by_year and not set(new_codes) <= set(kept)
    if made_up and not all(
        date_text(date).endswith("12-31") for date in _events(old.rows).dropna()
    ):
        raise InputError('A new edition needs its date. Add a row labelled "Event date".')
    return replace(new, rows=pd.concat(editions).loc[new.rows.index]) if editions else new


def _redated(kept: pd.DataFrame, rows: pd.DataFrame, new: Entries) -> pd.DataFrame:
    closes = kept["outcome_date"].max()
    event = _events(kept.assign(outcome_date=closes)).iloc[-1]
    if new.dated_by_year:
        rows["as_of"] = event - rows["days_out"]
        rows["outcome_date"] = max(closes, rows["as_of"].max())
    unmoved = new.closes_with_event and event in _events(rows).to_numpy()
    if unmoved and 0 <= closes - event <= LONGEST_EVENT:
        # Nor, then, has the day when its actual is known.
        rows["outcome_date"] = rows["outcome_date"].clip(lower=closes)
    if new.counted_back:
        # After a postponement, the same figure at the same days out is still the same row.
        days = kept["days_out"].fillna(np.floor(closes) - np.floor(kept["as_of"]))
        figure = "to_date" if rows["to_date"].notna().any() else "forecast"
        dates = dict(zip(zip(days, kept[figure], strict=True), kept["as_of"], strict=True))
        each = zip(rows["days_out"], rows[figure], rows["as_of"], strict=True)
        rows["as_of"] = [dates.get((days_out, value), as_of) for days_out, value, as_of in each]
    return rows
