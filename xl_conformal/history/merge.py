"""Add new rows and arrived actuals to a history, without rewriting anything that was published."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..api.inputs import is_blank, label_key
from ..errors import InputError
from .checked import shown
from .entries import FIELDS, ONE_SERIES, TEXT, Entries

# Of these, only the outcome date may change, and only while the edition is open.
EDITION_FACTS = ("actual", "outcome_date", "group")
ROW_FACTS = (
    "forecast",
    "published_lower",
    "published_upper",
    "days_out",
    "to_date",
    "exclude",
    "break",
)
SHOWN_CONFLICTS = 5


@dataclass
class Merge:
    """`filled` gives new values for blank cells of old rows, by row label and column."""

    added: pd.DataFrame
    filled: dict[tuple[Any, str], Any] = field(default_factory=dict)


def _agree(old: Any, new: Any) -> bool:
    if isinstance(new, str):
        return label_key(old) == label_key(new)
    return bool(abs(old - new) <= 1e-9 * abs(old))


def _with_series(old: Entries, new: Entries) -> pd.DataFrame:
    """A file with no series column belongs to the workbook's one series."""
    rows = new.rows.astype(dict.fromkeys(TEXT, object))
    if "series" not in new.origin.headings and (rows["series"] == "").all():
        if len(set(old.codes("series"))) > 1:
            raise InputError(
                "The new rows have no series column, and the workbook has several series. Add one."
            )
        rows["series"] = old.rows["series"].iloc[0] if len(old.rows) else ONE_SERIES
    return rows


def joined(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """pandas 2 warns when either is empty."""
    return pd.concat([old, new]) if len(old) and len(new) else old if len(old) else new


def merge(old: Entries, new: Entries) -> Merge:
    """Raises if the new rows contradict the old, listing the first few conflicts."""
    arriving = _with_series(old, new)
    both = Entries(joined(old.rows.astype(dict.fromkeys(TEXT, object)), arriving), old.origin)
    codes = both.edition_codes()
    old_codes, new_codes = codes[: len(old.rows)], codes[len(old.rows) :]
    touched = np.isin(old_codes, new_codes)
    editions: dict[int, list[dict[str, Any]]] = {}
    for code, label, row in zip(
        old_codes[touched], old.rows.index[touched], _records(old.rows[touched]), strict=True
    ):
        editions.setdefault(code, []).append(row | {"label": label})
    filled: dict[tuple[Any, str], Any] = {}
    conflicts, added, seen = [], [], set()

    def settle(
        label: Any, kept: dict[str, Any], column: str, value: Any, movable: bool = False
    ) -> None:
        if is_blank(value) or (not is_blank(kept[column]) and _agree(kept[column], value)):
            return
        if is_blank(kept[column]) or movable:
            kept[column] = filled[kept["label"], column] = value
        else:
            conflicts.append(
                f"{new.origin.row(label)} gives {column} {shown(column, value)}, but "
                f"{old.origin.row(kept['label'])} has {shown(column, kept[column])}"
            )

    for position, (label, code, row) in enumerate(
        zip(arriving.index, new_codes, _records(arriving), strict=True)
    ):
        rows = editions.get(code, [])
        twin = next((kept for kept in rows if kept["as_of"] == row["as_of"]), None)
        only_facts = all(is_blank(row[column]) for column in ("forecast", "to_date"))
        if not rows and only_facts and is_blank(row["as_of"]):
            new.fail(
                position,
                "edition",
                f'the workbook has no edition "{row["series"]} {row["edition"]}". Check the '
                "spelling.",
            )
        if (code, row["as_of"]) in seen:
            new.fail(
                position,
                "as_of",
                "duplicate row: the file has this edition and date twice. Keep one.",
            )
        seen.add((code, row["as_of"]))
        was_open = all(
            is_blank(kept["actual"]) or (kept["label"], "actual") in filled for kept in rows
        )
        for column in EDITION_FACTS:
            for kept in rows:
                moves = (
                    column == "outcome_date" and was_open and (kept["label"], column) not in filled
                )
                before = kept[column]
                settle(label, kept, column, row[column], moves)
                if moves and kept[column] != before and not is_blank(before):
                    # The checkpoint decides the band that the row was given, so it must not move.
                    kept_days = float(np.floor(before) - np.floor(kept["as_of"]))
                    settle(
                        label, kept, "days_out", kept_days if is_blank(kept["days_out"]) else None
                    )
        if twin:
            for column in ROW_FACTS:
                settle(label, twin, column, row[column])
        elif rows and only_facts:
            for column in ("exclude", "break"):
                settle(label, rows[-1], column, row[column])
        else:
            added.append(position)
    if conflicts:
        distinct = list(dict.fromkeys(conflicts))
        more = (
            f"; and {len(distinct) - SHOWN_CONFLICTS} more"
            if len(distinct) > SHOWN_CONFLICTS
            else ""
        )
        raise InputError(
            f"Conflict: {'; '.join(distinct[:SHOWN_CONFLICTS])}{more}. What was published is never "
            "rewritten. Correct the new rows, or change the workbook by hand."
        )
    return Merge(arriving.iloc[added], filled)


def _records(rows: pd.DataFrame) -> list[dict[str, Any]]:
    columns = [rows[name].tolist() for name in FIELDS]
    return [dict(zip(FIELDS, values, strict=True)) for values in zip(*columns, strict=True)]
