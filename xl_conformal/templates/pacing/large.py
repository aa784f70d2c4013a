"""A history too large for live formulas: the few columns that the Board needs, from the core."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...checks import limits
from ...checks.errors import InputError
from ...core.ranks import Flags, Ints
from ...core.scores import SCORES
from ...history.checked import History
from ...history.outlook import COLUMNS
from ...history.outlook.current import first_rows
from ...sheet.cells import column_cells
from . import terms
from .points import PERIODS
from .stored import Stored

# Past these, a spreadsheet program takes many seconds over each edit. The products are the rows
# that it must search for all the cells of a sheet.
LIVE_ROWS, LIVE_CELLS = 20_000, 100_000
LIVE_SEARCHES, LIVE_OUTLOOK_SEARCHES = 1_000_000_000, 30_000_000
# Of a history that no workbook can hold, this many rows are kept.
KEPT_ROWS = 5_000


def errors_fit(history: History, cells: int) -> bool:
    searches = max(cells, 10 * history.editions) * history.size
    return history.size <= LIVE_ROWS and cells <= LIVE_CELLS and searches <= LIVE_SEARCHES


def outlook_fits(stored: Stored) -> bool:
    return len(stored.lines) * stored.history.size <= LIVE_OUTLOOK_SEARCHES


class Excerpt(NamedTuple):
    """A history that no workbook can hold, and which of its rows go in."""

    history: History
    kept: Flags


def excerpt_of(history: History) -> Excerpt | None:
    """Whole series, the largest first; or the latest rows, if even one series is too many."""
    if history.size <= limits.WORKBOOK_ROWS:
        return None
    still_open = len(np.unique(history.edition[np.isnan(history.actual)]))
    if still_open > limits.WORKBOOK_ROWS:
        raise InputError(
            f"{still_open:,} editions are open, which is too many for a workbook. Split the "
            "history, or use: xl-conformal outlook"
        )
    sizes = np.bincount(history.series, np.nan_to_num(np.abs(history.actual)))
    largest = np.argsort(-sizes, kind="stable")
    fits = np.cumsum(np.bincount(history.series)[largest]) <= KEPT_ROWS
    kept = np.flatnonzero(np.isin(history.series, largest[: max(fits.sum(), 1)]))
    latest = kept[np.argsort(history.as_of[kept], kind="stable")[-KEPT_ROWS:]]
    return Excerpt(history, np.isin(np.arange(history.size), latest))


class Large:
    """`rows` has each history row's place in the sheet's columns, or 0 if it is left out."""

    def __init__(self, stored: Stored, rows: Ints) -> None:
        self.stored, self.history, self.rows = stored, stored.history, rows
        self.firsts = self._listed()
        numbers = np.zeros(self.history.editions, np.intp)
        numbers[self.history.edition[self.firsts]] = np.arange(1, len(self.firsts) + 1)
        self.no = numbers[self.history.edition]
        series = np.full(self.history.series.max() + 1, len(self.firsts))
        np.minimum.at(series, self.history.series[self.firsts], self.no[self.firsts])
        self.series_no = series[self.history.series]

    def _listed(self) -> Ints:
        """The first row of each edition that is on the sheet, is open, or could be charted."""
        history = self.history
        firsts = np.sort(first_rows(history))
        on_sheet = np.bincount(history.edition, self.rows > 0)[history.edition[firsts]] > 0
        by_series = pd.Series(history.closes[firsts]).groupby(history.series[firsts])
        recent = by_series.rank(ascending=False).to_numpy() <= PERIODS
        return firsts[on_sheet | recent | np.isnan(history.actual[firsts])]

    def history_columns(self) -> dict[str, Any]:
        history, split = self.history, self.stored.replays["split"]
        ranked = self.stored.now.replay if self.stored.method == "split" else split
        score, rules = SCORES[self.stored.chosen.score], self.stored.chosen.rules("split")
        unit = 1 if score.name == "ape" else score.scale(history.forecast)
        margin = np.where(np.isinf(ranked.q), np.inf, ranked.q * history.widening)
        margin = np.where(np.isinf(margin), margin, np.nan_to_num(margin, posinf=0) * unit)
        columns = {
            "no": self.no,
            "days": history.days,
            "code": np.where(
                history.superseded, np.nan, self.no * float(terms.EDITION) + history.days
            ),
            "n": split.n,
            "margin": np.where(rules.usable(history), margin, np.nan),
        }
        return columns | ({"forecast": history.forecast} if history.picked_up else {})

    def editions(self) -> dict[str, list[Any]]:
        history, at = self.history, self.firsts
        names, excluded = history.entries.rows.iloc[at], history.excluded_at[at] >= 0
        on_sheet = pd.Series(self.rows).where(self.rows > 0).groupby(self.no)
        numbers, new_series = self.no[at], self.series_no[at] == self.no[at]
        timeline = np.where(
            excluded, np.nan, self.series_no[at] * float(terms.BLOCK) + history.closes[at]
        )
        first_row = on_sheet.min()[numbers]
        columns = {
            "no": numbers,
            "series": names["series"],
            "edition": names["edition"],
            "closes": history.closes[at],
            "actual": history.actual[at],
            "excluded": np.where(excluded, 1, np.nan),
            "breaks": np.where(history.break_at[at] >= 0, 1, np.nan),
            "first": first_row,
            "last": on_sheet.max()[numbers],
            "series_no": self.series_no[at],
            "listed": np.where(new_series, np.cumsum(new_series), np.nan),
            "timeline": timeline,
            "past": np.where(np.isnan(history.actual[at]) | first_row.isna(), np.nan, timeline),
            "recent": np.where(
                np.isnan(history.actual[at] + timeline), np.nan, history.closes[at] + numbers / 1e6
            ),
            "floor_ends": self._floor_ends(),
        }
        return {key: column_cells(np.asarray(values)) for key, values in columns.items()}

    def _floor_ends(self) -> np.ndarray:
        """For the editions on the sheet, the first day on which a row has no floor of 0."""
        history = self.history
        floors = self.stored.chosen.rules("split").floors(history)
        lifted = np.isnan(floors) & ~(history.forecast < 0)
        ends = np.full(len(self.firsts) + 1, float(terms.NEVER))
        np.minimum.at(ends, self.no[lifted], history.as_of[lifted])
        return np.where(self.stored.chosen.floor_at == "none", 0, ends[1:])

    def outlook(self) -> dict[str, list[Any]]:
        lines, history, at = self.stored.lines, self.history, self.stored.now.rows
        has_forecast = ~np.isnan(history.forecast[at])
        columns = {
            **{key: lines[key] for key in COLUMNS},
            "closes": history.closes[at],
            "as_of": history.as_of[at],
            "no": self.no[at],
            "series_no": self.series_no[at],
            "forecast_row": self.rows[at] * has_forecast,
        }
        return {key: column_cells(np.asarray(values), key) for key, values in columns.items()}
