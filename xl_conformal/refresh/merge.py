"""Work out what arriving rows add to a history, fill in, move or restate."""

from dataclasses import dataclass, field
from math import floor
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..checks.errors import InputError
from ..checks.inputs import is_blank, label_key
from ..history import horizon
from ..history.checked import edition_name, shown
from ..history.columns import MARKS
from ..history.entries import FIELDS, TEXT, Entries, joined

FIGURES = ("forecast", "to_date", "published_lower", "published_upper")
SHOWN_CONFLICTS = 5

# A row's fields by name, with its label in the file or on the sheet under "label".
Row = dict[str, Any]


class Replacement(NamedTuple):
    """`rows` are the kept rows that change, and `source` is the arriving one that says so."""

    column: str
    old: Any
    new: Any
    rows: list[Row]
    source: Row

    def __str__(self) -> str:
        row = self.rows[0]
        dated = self.column in (*FIGURES, "days_out")
        day = f", as of {shown('as_of', row['as_of'])}" if dated else ""
        old, new = ("blank" if is_blank(v) else shown(self.column, v) for v in (self.old, self.new))
        return f"{_name(row)}{day}: {self.column} was {old}, now {new}"


@dataclass
class Merge:
    """`cells` gives new values for cells of the old rows, by row label and column."""

    added: pd.DataFrame
    cells: dict[tuple[Any, str], Any] = field(default_factory=dict)
    replaced: list[Replacement] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    new_editions: list[str] = field(default_factory=list)


def _name(row: Row) -> str:
    return edition_name(row["series"], row["edition"])


def agree(old: Any, new: Any) -> bool:
    if isinstance(new, str):
        return label_key(old) == label_key(new)
    return bool(abs(old - new) <= 1e-9 * abs(old))


def _giving(rows: list[Row], column: str) -> list[Row]:
    return [row for row in rows if not is_blank(row[column])]


def _among(row: Row, rows: list[Row]) -> bool:
    return any(row is other for other in rows)


def _in_date_order(row: Row) -> float:
    return np.inf if is_blank(row["as_of"]) else float(row["as_of"])


class _Edition:
    """One edition's rows in the workbook, and what the arriving ones say of it."""

    def __init__(
        self, kept: list[Row], new: Entries, merged: Merge, replace: bool, grid: horizon.Grid
    ) -> None:
        self.grid = grid
        self.kept, self.new, self.merged, self.replace = kept, new, merged, replace
        self.by_date = {row["as_of"]: row for row in kept}
        self.was_open = not _giving(kept, "actual")

    def take(self, arriving: list[Row]) -> list[Row]:
        """Returns the rows that are new."""
        self._settle_date(arriving)
        for column in ("actual", "group"):
            self._settle_fact(column, _giving(arriving, column))
        for row in arriving:
            if twin := self.by_date.get(row["as_of"]):
                for column in FIGURES:
                    self._settle([twin], column, row)
                self._settle_days(twin, row)
        fresh = [
            row
            for row in arriving
            if row["as_of"] not in self.by_date and any(not is_blank(row[c]) for c in FIGURES)
        ]
        for column in MARKS:
            self._settle_mark(column, arriving, fresh)
        self.take_targets(arriving, fresh)
        return fresh

    def take_targets(self, arriving: list[Row], fresh: list[Row]) -> None:
        """A target is kept only on the row where it changes. One with no date is the latest."""
        held = _giving(self.kept, "target")
        for row in sorted(_giving(arriving, "target"), key=_in_date_order):
            earlier = [other for other in held if _in_date_order(other) <= _in_date_order(row)]
            in_force = max(earlier, key=_in_date_order, default=None)
            if in_force and agree(in_force["target"], row["target"]):
                row["target"] = np.nan
                continue
            holder = row
            if not _among(row, fresh):
                holder = self.by_date.get(row["as_of"]) or in_force or self.kept[0]
                if _among(holder, fresh):
                    self._require_one([holder, row], "target")
                self._settle([holder], "target", row)
            if not _among(holder, held):
                held.append(holder)
                if in_force and self.kept:
                    target = shown("target", row["target"])
                    self.merged.notes.append(f"{_name(row)} has a new target, {target}.")

    def _settle_fact(self, column: str, giving: list[Row]) -> None:
        known = _giving(self.kept, column)
        news = [row for row in giving if known and not agree(known[0][column], row[column])]
        if self.replace or not news:
            self._require_one(giving, column)
        if giving:
            self._settle(self.kept, column, (news or giving)[0])

    def _require_one(self, giving: list[Row], column: str) -> None:
        for row in giving:
            if not agree(giving[0][column], row[column]):
                self.new.origin.fail(
                    row["label"],
                    column,
                    f"{_name(row)} has {shown(column, row[column])} here and "
                    f"{shown(column, giving[0][column])} in "
                    f"{self.new.origin.row(giving[0]['label'])}. Make them agree.",
                )

    def _days_until(self, date: float, row: Row) -> float:
        """As counted from the dates, before any rounding to months."""
        grid = self.grid if self.grid.step < 1 else horizon.Grid()
        return float(grid.days(*np.array([[row["as_of"]], [date], [np.nan]]))[0])

    def _set(self, rows: list[Row], column: str, value: Any) -> None:
        for row in rows:
            row[column] = self.merged.cells[row["label"], column] = value

    def _settle(self, rows: list[Row], column: str, source: Row) -> None:
        """Fill in the cells that are blank, and restate any that differ."""
        value = source[column]
        if is_blank(value):
            return
        if differing := [row for row in _giving(rows, column) if not agree(row[column], value)]:
            self._restate(differing, column, value, source)
        self._set([row for row in rows if is_blank(row[column])], column, value)

    def _restate(self, rows: list[Row], column: str, value: Any, source: Row) -> None:
        self.merged.replaced.append(Replacement(column, rows[0][column], value, rows, source))
        self._set(rows, column, value)

    def _settle_date(self, arriving: list[Row]) -> None:
        """The latest arriving row gives the date, and one with no `as_of` counts as the latest."""
        giving = sorted(_giving(arriving, "outcome_date"), key=_in_date_order)
        if not giving:
            return
        latest, dated = giving[-1], _giving(self.kept, "outcome_date")
        date = current = (dated or [latest])[0]["outcome_date"]
        # The dates that past rows counted down to.
        former = {floor(r["as_of"]) + r["days_out"] for r in _giving(self.kept, "days_out")}
        earlier = [r for r in giving if r["outcome_date"] in former | {current}]
        self._require_one([latest, *(r for r in giving if r not in earlier)], "outcome_date")
        is_old_news = latest in earlier and latest["as_of"] <= max(self.by_date)
        if is_old_news and latest["outcome_date"] != current:
            self.merged.notes.append(
                f"{_name(latest)} keeps the outcome date {shown('outcome_date', current)}: the "
                "file's rows are from before it moved. To move it back, give the date alone."
            )
        elif (date := latest["outcome_date"]) != current and self.was_open:
            self._postpone(current, date)
        self._settle(self.kept, "outcome_date", latest | {"outcome_date": date})
        for row in giving:
            if row["outcome_date"] != date and is_blank(row["days_out"]):
                row["days_out"] = self._days_until(row["outcome_date"], row)
            row["outcome_date"] = date

    def _postpone(self, old: float, new: float) -> None:
        # The checkpoint decides the band that a row was given, so it must not move.
        for row in self.kept:
            if is_blank(row["days_out"]):
                self._set([row], "days_out", self._days_until(old, row))
        self._set(self.kept, "outcome_date", new)
        before, after = (shown("outcome_date", date) for date in (old, new))
        self.merged.notes.append(f"{_name(self.kept[0])} moved from {before} to {after}.")

    def _settle_days(self, twin: Row, row: Row) -> None:
        """After a postponement, an export may count every row down to the new date."""
        dated = not is_blank(twin["outcome_date"]) and not is_blank(twin["days_out"])
        recounted = dated and row["days_out"] == self._days_until(twin["outcome_date"], twin)
        if self.replace or not recounted:
            self._settle([twin], "days_out", row)

    def _settle_mark(self, column: str, arriving: list[Row], fresh: list[Row]) -> None:
        marked, marking = _giving(self.kept, column), _giving(arriving, column)
        denying = [row for row in arriving if row["label"] in self.new.denied.get(column, ())]
        if marked and denying and not marking:
            if self.replace:
                self._restate(marked, column, "", denying[0])
            else:
                # No conflict: an export knows nothing of a mark that was made by hand.
                kept = f"{_name(marked[0])} keeps its {column} mark. --replace would remove it."
                self.merged.notes.append(kept)
        if marking and not marked:
            self.merged.notes.append(f"{_name(marking[0])} is now marked {column}.")
        for row in (row for row in marking if row not in fresh):
            twin = self.by_date.get(row["as_of"])
            if twin or not any(agree(kept[column], row[column]) for kept in marked):
                self._settle([twin] if twin else marked or self.kept[-1:], column, row)


def edition_codes(old: Entries, new: Entries) -> list[np.ndarray]:
    """For the old rows and the new: numbers that are equal where the edition is the same."""
    names = (rows[["series", "edition"]].astype(object) for rows in (old.rows, new.rows))
    return np.split(Entries(joined(*names), old.origin).edition_codes(), [len(old.rows)])


def merge(old: Entries, new: Entries, replace: bool, freely: tuple[str, ...] = ()) -> Merge:
    """Without `replace`, raises if the new rows contradict the old, other than in `freely`."""
    arriving = new.rows.astype(dict.fromkeys(TEXT, object))
    old_codes, new_codes = edition_codes(old, new)
    touched = np.isin(old_codes, new_codes)
    kept = _by_edition(old.rows[touched], old_codes[touched])
    dates = (old.rows[name].to_numpy(float) for name in ("as_of", "outcome_date", "days_out"))
    grid = horizon.grid_of(old.codes("series"), old_codes, *dates)
    merged, added = Merge(arriving[:0]), []
    for code, rows in _by_edition(arriving, new_codes).items():
        _refuse_strays(new, rows, code in kept)
        edition = _Edition(kept.get(code, []), new, merged, replace, grid)
        if code in kept:
            rows = edition.take(rows)
        else:
            edition.take_targets(rows, rows)
        added += rows
    merged.new_editions = list(
        dict.fromkeys(_name(row) for row in added if row["code"] not in kept)
    )
    conflicts = [change for change in merged.replaced if change.column not in freely]
    if conflicts and not replace:
        raise InputError(_conflicts(conflicts, old, new))
    if added:
        frame = pd.DataFrame(added).set_index("label")
        in_order = arriving.index[arriving.index.isin(frame.index)]
        merged.added = frame.loc[in_order, list(FIELDS)].astype(dict.fromkeys(TEXT, object))
    return merged


def _by_edition(rows: pd.DataFrame, codes: np.ndarray) -> dict[int, list[Row]]:
    columns = [rows.index.tolist(), *(rows[name].tolist() for name in FIELDS)]
    editions: dict[int, list[Row]] = {}
    for code, values in zip(codes.tolist(), zip(*columns, strict=True), strict=True):
        row = dict(zip(("label", *FIELDS), values, strict=True), code=code)
        editions.setdefault(code, []).append(row)
    return editions


def _refuse_strays(new: Entries, rows: list[Row], known: bool) -> None:
    dates = set()
    for row in rows:
        if not known and is_blank(row["as_of"]) and all(is_blank(row[c]) for c in FIGURES):
            problem = f"the workbook has no edition {_name(row)}. Check the spelling."
            new.origin.fail(row["label"], "edition", problem)
        if row["as_of"] in dates:
            problem = "duplicate row: the file has this edition and date twice. Keep one."
            new.origin.fail(row["label"], "as_of", problem)
        dates.add(row["as_of"])


def _conflicts(replaced: list[Replacement], old: Entries, new: Entries) -> str:
    listed = [
        f"{new.origin.row(change.source['label'])} gives {change.column} "
        f"{shown(change.column, change.new)}, but {old.origin.row(change.rows[0]['label'])} of the "
        f"workbook has {shown(change.column, change.old)}"
        for change in replaced[:SHOWN_CONFLICTS]
    ]
    if len(replaced) > SHOWN_CONFLICTS:
        listed.append(f"and {len(replaced) - SHOWN_CONFLICTS} more")
    return (
        f"Conflict: {'; '.join(listed)}. Nothing was written. If the new figures are right, add "
        "--replace (in Python, replace=True); with --check too, it only lists them."
    )
