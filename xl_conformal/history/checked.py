"""A history whose rows agree with one another, as plain arrays."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..checks import limits
from ..core.bands import Band
from ..core.ranks import Flags, Floats, Ints
from . import horizon
from .entries import Entries, categories
from .spellings import date_text


class History:
    """One entry to a row. What belongs to an edition is on all its rows, wherever it was typed."""

    def __init__(self, entries: Entries) -> None:
        self.entries = entries
        rows = entries.rows
        self.size = len(rows)
        for name in ("series", "edition"):
            entries.refuse(rows[name] == "", name, "it is blank. Fill it in on every row.")
        self.as_of, self.forecast, self.to_date = map(
            self._column, ("as_of", "forecast", "to_date")
        )
        entries.refuse(np.isnan(self.as_of), "as_of", "it is blank. Give the date of the forecast.")
        self.series, self.edition = entries.codes("series"), entries.edition_codes()
        self.editions = int(self.edition.max(initial=-1)) + 1
        self.actual = self._shared("actual", self._column("actual"), "actuals")
        self.closes = self._shared("outcome_date", self._column("outcome_date"), "outcome dates")
        self.days = self._days()
        self.published = self._published()
        grouped = np.where(rows["group"] == "", np.nan, entries.codes("group"))
        self.group = np.nan_to_num(self._shared("group", grouped, "groups") + 1).astype(np.intp)
        self.excluded_at, self.break_at = self.last_filled("exclude"), self.last_filled("break")
        # Set where the forecasts are ours, from counts. A hindcast stands in for a forecast that
        # could not be made on its day. It is scored, never shown, and known from `scores_from`.
        self.picked_up, self.scores_from = False, 0.0
        self.hindcast, self.rough = np.full(self.size, np.nan), np.zeros(self.size, bool)
        # How many times the ranked error a band allows. It changes no score.
        self.widening = np.ones(self.size)
        self._refuse_repeats(self.edition, self.as_of, "as_of")
        self.superseded = self._superseded()
        # Set where the forecasts are ours, from a plain series.
        self.backtested = False

    def _column(self, name: str) -> Floats:
        return self.entries.rows[name].to_numpy(float)

    @cached_property
    def target(self) -> Floats:
        """On every row of an edition. It may be revised, so the latest row with one gives it."""
        given = self._column("target")
        return np.append(given, np.nan)[self.latest(~np.isnan(given))]

    @cached_property
    def closing_dates(self) -> tuple[Ints, Floats]:
        """Each row's place among the outcome dates, and those dates in order."""
        return pd.factorize(self.closes, sort=True)

    @cached_property
    def _edition_order(self) -> Ints:
        nearest_first = np.argsort(self.days, kind="stable")
        return nearest_first[np.argsort(self.edition[nearest_first], kind="stable")]

    def by_edition(self, chosen: Flags) -> Ints:
        """The chosen rows, edition by edition, each from its nearest checkpoint."""
        return self._edition_order.compress(chosen[self._edition_order])

    @property
    def scored_forecast(self) -> Floats:
        return np.where(np.isnan(self.forecast), self.hindcast, self.forecast)

    @property
    def before_scores(self) -> Flags:
        """Rows that can use no score: it would rest on an actual not yet known, or on their own."""
        early = (self.as_of < self.scores_from) | (self.closes <= self.scores_from)
        return early & self.picked_up

    def eligible(self, since: float | None) -> Flags:
        """Rows of closed editions that the user has not set aside."""
        closed = ~np.isnan(self.actual) & (self.closes >= (since or -np.inf))
        return closed & (self.excluded_at < 0) & ~self.superseded

    def name(self, row: Any) -> str:
        rows = self.entries.rows
        return edition_name(rows["series"].iloc[row], rows["edition"].iloc[row])

    def _other_row(self, row: Any) -> str:
        return self.entries.origin.row(self.entries.rows.index[row])

    def _shared(self, column: str, values: Floats, plural: str) -> Floats:
        given = np.flatnonzero(~np.isnan(values))[::-1]
        first = np.full(self.editions, -1)
        first[self.edition[given]] = given
        shared = np.append(values, np.nan)[first][self.edition]
        for row in given[values[given] != shared[given]][-1:]:
            other = first[self.edition[row]]
            here, there = (shown(column, self.entries.rows[column].iloc[i]) for i in (row, other))
            self.entries.fail(
                row,
                column,
                f"{self.name(row)} has two {plural}: {here} here and {there} in "
                f"{self._other_row(other)}. Make them agree, or name the editions apart.",
            )
        return shared

    def _days(self) -> Floats:
        refuse, undated = self.entries.refuse, np.isnan(self.closes)
        refuse(
            undated & ~np.isnan(self.actual),
            "outcome_date",
            "there is an actual but no outcome date. Give the date when the actual became known.",
        )
        between = np.floor(self.closes) - np.floor(self.as_of)
        refuse(
            between < 0,
            "as_of",
            "the forecast is dated after its outcome date. Correct the dates, or remove the row.",
        )
        given = self._column("days_out")
        self.grid = horizon.grid_of(self.series, self.edition, self.as_of, self.closes, given)
        days = self.grid.days(self.as_of, self.closes, given)
        refuse(np.isnan(days), "outcome_date", "it is blank. Give the expected date, or days_out.")
        refuse(np.abs(days) >= 40_000, "days_out", "that is over a century. Is it a date?")
        refuse(
            (days < 0) & (between > 0) & ((days < 0).sum() > (days > 0).sum()),
            "days_out",
            "it is negative before the event. Count days still to go as positive.",
        )
        limits.require(
            len(pd.unique(days)),
            limits.CHECKPOINTS,
            "different days_out",
            "Round them to whole days or weeks.",
        )
        return days

    def _published(self) -> Band:
        band = Band(self._column("published_lower"), self._column("published_upper"))
        lone = np.isnan(band.lower) != np.isnan(band.upper)
        for column, bound in zip(("published_lower", "published_upper"), band, strict=True):
            self.entries.refuse(
                lone & np.isnan(bound), column, "it is blank. Give both bounds, or neither."
            )
        self.entries.refuse(
            band.lower > band.upper,
            "published_lower",
            "it is above the upper bound. Are the two swapped?",
        )
        return band

    def last_filled(self, column: str) -> Ints:
        """For each row, its edition's latest row with something in `column`, or -1."""
        return self.latest(np.asarray(self.entries.rows[column] != ""))

    def latest(self, chosen: Flags) -> Ints:
        """For each row, its edition's latest row among those chosen, or -1."""
        filled = np.flatnonzero(chosen)
        filled = filled[np.argsort(self.as_of[filled])]
        latest = np.full(self.editions, -1)
        latest[self.edition[filled]] = filled
        return latest[self.edition]

    def edition_text(self, column: str) -> pd.Categorical:
        labels = self.entries.rows[column].astype("category").cat
        codes = np.append(labels.codes, -1)[self.last_filled(column)]
        return categories(codes, labels.categories.tolist())

    def _superseded(self) -> Flags:
        """A postponed edition passes a checkpoint twice. The later forecast speaks for it."""
        superseded = np.zeros(self.size, bool)
        checkpoints = _pairs(self.edition, self.days)
        if _has_repeats(checkpoints):
            self._refuse_repeats(_pairs(self.edition, np.floor(self.as_of)), self.days, "days_out")
            order = np.argsort(self.as_of)
            superseded[order] = pd.Index(checkpoints[order]).duplicated("last")
        return superseded

    def _refuse_repeats(self, within: Ints, values: Floats, column: str) -> None:
        pairs = _pairs(within, values)
        if _has_repeats(pairs):
            row = np.argmax(pd.Index(pairs).duplicated())
            self.entries.fail(
                row,
                column,
                f"duplicate row: {self.name(row)} already has a forecast at {column} "
                f"{shown(column, values[row])},"
                f" in {self._other_row(np.argmax(pairs == pairs[row]))}. Keep one.",
            )


def edition_name(series: str, edition: str) -> str:
    return f'"{edition}"' if series in edition else f'"{series} {edition}"'


def _pairs(codes: Ints, values: Floats) -> Ints:
    """A number for each row, equal where both the code and the value are."""
    positions, distinct = pd.factorize(values)
    return codes * len(distinct) + positions


def _has_repeats(values: Ints) -> bool:
    ordered = np.sort(values)
    return bool((ordered[1:] == ordered[:-1]).any())


def shown(column: str, value: Any) -> str:
    if isinstance(value, str):
        return f'"{value}"'
    return date_text(value) if column in ("as_of", "outcome_date") else f"{value:.15g}"
