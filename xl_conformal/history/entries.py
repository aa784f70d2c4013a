"""Typed rows from a table's cells: every column present, nothing yet checked across rows."""

import datetime as dt
import unicodedata
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..checks.inputs import is_blank, is_error_text, label_key, not_a_number
from ..core.ranks import Ints
from . import columns, spellings
from .table import Hints, Origin, Table

TEXT = (*columns.LABELS, *columns.MARKS)
# An event's date only helps to work out the others, and is not kept.
FIELDS = tuple(column.name for column in columns.COLUMNS if column.name != "event_date")
# Excel writes FALSE in its own language.
FALSE_ABROAD = "falsch faux falso onwaar falskt falsk usann epätosi fałsz nepravda hamis ложь"
DENIALS = ("0", "0.0", "0.00", "no", "n", "false", "nein", "non", *FALSE_ABROAD.split())
REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks")
UNMARKED = ("", *DENIALS, "na", "n/a", "nan", "none", "null", "-")
FORMULA_STARTS = ("=", "+", "-", "@")
ONE_SERIES = "All"
# Counts may run on through an event. A row later than this is a slip, and is refused.
LONGEST_EVENT = 21


@dataclass
class Entries:
    """Text columns are categories with "" for blank. Numbers and dates are floats with NaN."""

    rows: pd.DataFrame
    origin: Origin
    notes: list[str] = field(default_factory=list)
    closes_on_last_count: bool = False
    # For rows that will join a history. Those that say "no" under each mark, by their labels:
    denied: dict[str, set[Any]] = field(default_factory=dict)
    # And, where no column gives the series, what is in each column that we did not use.
    unused_labels: dict[str, list[str]] = field(default_factory=dict)
    # The headings that we took to name the series, where none of them says that it does.
    inferred_series: str = ""
    # What the table left to be worked out: the editions' names, each row's date from its days out,
    # the outcome date from the event's, and even the event's from a year.
    named_by_date: bool = False
    counted_back: bool = False
    closes_with_event: bool = False
    dated_by_year: bool = False
    # Counted from a list of registrations, whose later cancellations change past counts.
    recounted: bool = False
    # The actuals may go back further than the forecasts.
    spare_actuals: bool = False
    # The periods left out for having no forecast. Their actuals still count toward a year's total.
    unforecast: pd.DataFrame | None = None
    # Every row under the header, unless the layout has other than one row to a forecast.
    source_rows: pd.Index | None = None
    # Read as a plain series, and how far ahead the user has asked for, if they have.
    plain: bool = False
    horizon: int | None = None

    @property
    def names_series(self) -> bool:
        return "series" in self.origin.headings or bool((self.rows["series"] != "").any())

    def fail(self, position: Any, column: str, problem: str) -> None:
        self.origin.fail(self.rows.index[int(position)], column, problem)

    def refuse(self, bad: Any, column: str, problem: str) -> None:
        if bad.any():
            self.fail(np.argmax(bad), column, problem)

    def frame(self) -> pd.DataFrame:
        """The rows for a user: real dates, plain text, and no optional column that is empty."""
        frame = self.rows.astype(dict.fromkeys(TEXT, object))
        for name in ("as_of", "outcome_date"):
            frame[name] = spellings.as_datetimes(frame[name])
        used = (frame.notna() & (frame != "")).any()
        frame = frame[[name for name in FIELDS if name in columns.ALWAYS_SHOWN or used[name]]]
        frame.attrs["notes"] = self.notes
        return frame

    def codes(self, column: str) -> Ints:
        """Numbers that are equal where names match, in an order that ignores the rows' own."""
        codes, labels = spellings.distinct_values(self.rows[column])
        keys = np.array([label_key(label) for label in labels], object)
        return pd.factorize(keys, sort=True)[0][codes]

    def edition_codes(self) -> Ints:
        edition = self.codes("edition")
        pairs = self.codes("series").astype(np.int64) * (edition.max(initial=0) + 1) + edition
        return pd.factorize(pairs, sort=True)[0]


def joined(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """pandas 2 warns when either is empty."""
    return pd.concat([old, new]) if len(old) and len(new) else old if len(old) else new


def as_text(value: Any) -> str:
    if is_blank(value):
        return ""
    if isinstance(value, dt.date):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = unicodedata.normalize("NFC", " ".join(str(value).split()))
    # Our CSV output guards a name that looks like a formula with an apostrophe.
    return text[1:] if text[:1] == "'" and text[1:2] in FORMULA_STARTS else text


def labels(table: Table, name: str) -> pd.Categorical:
    codes, distinct = spellings.distinct_values(table.cells[name])
    texts = [as_text(value) for value in distinct]
    for code, text in enumerate(texts):
        if text[:1] == "#" and is_error_text(text):
            table.origin.fail(table.cells.index[codes == code][0], name, not_a_number(text))
    if name in columns.MARKS:
        texts = ["" if text.lower() in UNMARKED else text for text in texts]
    return categories(codes, texts)


def categories(codes: Any, texts: list[str]) -> pd.Categorical:
    """`texts[code]` for each code, and "" for -1."""
    merged, names = pd.factorize(np.array([*texts, ""], object))
    return pd.Categorical.from_codes(merged[codes], pd.Index(names, dtype=object))


def parse(table: Table, hints: Hints) -> Entries:
    """For a table whose columns are already ours."""
    entries = typed(table, hints)
    complete(entries, partial=False)
    return entries


def typed(table: Table, hints: Hints) -> Entries:
    """Only the columns that the table has, and without its blank rows."""
    cells, fail = table.cells, table.origin.fail
    numbers, dates = (
        cells[[c for c in kind if c in cells]] for kind in (columns.NUMBERS, columns.DATES)
    )
    values: dict[str, Any] = {
        **spellings.NUMBERS.parse(numbers, fail, hints.decimal, table.usual_decimal),
        **spellings.DATES.parse(dates, fail, hints.dates),
        **{name: labels(table, name) for name in TEXT if name in cells},
    }
    filled = np.zeros(len(cells), bool)
    for name, column in values.items():
        filled |= column != "" if name in TEXT else ~np.isnan(column)
    rows = pd.DataFrame(values, cells.index, copy=False)
    return Entries(rows if filled.all() else rows[filled].copy(), table.origin, table.notes)


def prepare_to_join(entries: Entries, table: Table) -> None:
    """Note what else a history that takes these rows needs to know."""
    cells = table.cells
    entries.denied = {name: _denying(cells[name]) for name in columns.MARKS if name in cells}
    entries.unused_labels = {} if entries.names_series else _unused_labels(table)


def _denying(marks: pd.Series) -> set[Any]:
    return {label for label, mark in marks.items() if as_text(mark).lower() in DENIALS}


def _unused_labels(table: Table) -> dict[str, list[str]]:
    found = {
        heading: list(filter(None, map(as_text, spellings.distinct_values(cells)[1])))
        for heading, cells in table.unused.items()
        if columns.squeezed(heading) not in REMARKS
    }
    return {heading: texts for heading, texts in found.items() if texts}


def complete(entries: Entries, partial: bool) -> None:
    """Fill in the columns that the table left to be understood.

    `partial` is for rows that will join a history, which may bring actuals and nothing else.
    """
    rows = entries.rows
    given = set(rows.columns)
    event = "event_date" if "event_date" in given else "outcome_date"
    if "edition" not in given:
        entries.refuse(
            rows[event].isna(),
            event,
            "it is blank, and nothing else names the edition. Fill it in.",
        )
        codes, dates = pd.factorize(rows[event])
        rows["edition"] = categories(codes, [spellings.date_text(date) for date in dates])
        entries.named_by_date = True
    for name in FIELDS:
        if name not in rows:
            blank = ONE_SERIES if name == "series" and not partial else ""
            rows[name] = categories(np.zeros(len(rows), int), [blank]) if name in TEXT else np.nan
    if "as_of" not in given or "outcome_date" not in given:
        rows[event] = rows[event].fillna(
            rows[event].groupby(entries.edition_codes()).transform("max")
        )
    if "as_of" not in given:
        rows["as_of"], entries.counted_back = rows[event] - rows["days_out"], "days_out" in given
    if "outcome_date" not in given and "event_date" in given:
        rows["days_out"] = rows["days_out"].fillna(np.floor(rows[event]) - np.floor(rows["as_of"]))
        during = rows["as_of"].where(rows["as_of"] <= rows[event] + LONGEST_EVENT)
        last_row = during.groupby(entries.edition_codes()).transform("max")
        rows["outcome_date"] = np.maximum(rows[event], last_row.fillna(0))
        entries.closes_with_event = True
        entries.origin.headings["outcome_date"] = entries.origin.headings.get(event, event)
        entries.notes.append(
            "With no outcome_date column, each actual is taken as known on its event date."
        )
    if "to_date" in given and not given & {"actual", "forecast"} and len(rows):
        # Rows that will join a history leave it to that history, which may have real actuals.
        entries.closes_on_last_count = True
        if not partial:
            _close_on_last_count(entries)
    entries.rows = rows[list(FIELDS)]


def last_counts(entries: Entries) -> pd.Series:
    """Each row's edition's last count, if that is late enough and the event is past."""
    rows, editions = entries.rows, entries.edition_codes()
    last = rows["as_of"] == rows["as_of"].groupby(editions).transform("max")
    days = rows["days_out"].fillna(rows["outcome_date"] - rows["as_of"])
    final = last & (days <= 1) & (rows["outcome_date"] <= rows["as_of"].max())
    return rows["to_date"].where(final).groupby(editions).transform("max")


def _close_on_last_count(entries: Entries) -> None:
    entries.rows["actual"] = last_counts(entries)
    closed = entries.rows["actual"].groupby(entries.edition_codes()).count() > 0
    entries.notes.append(
        "With no actual column, a past edition's last count is its final figure, if that count is "
        f"from the eve of the event or later. That closes {closed.sum()} of {len(closed)} editions."
    )
