"""What formulas cannot work out, from the core: learned bands, the coverage report, two flags."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...core.bands import Band
from ...core.ranks import Flags
from ...history import live, outlook, report
from ...history.checked import History
from ...history.outlook import flags
from ...history.record import record_of
from ...sheet.cells import column_cells
from .outlook import STORED_FLAGS
from .settings import Settings

TOTAL = ("forecast", "lower", "upper", "level", "target", "chance")


class Stored:
    """Each array has an entry for every row of the history, or for every open edition."""

    def __init__(self, history: History, chosen: Settings, with_auto: bool) -> None:
        self.history, self.chosen = history, chosen
        methods = ("split", "aci", "auto")[: 2 + with_auto]
        self.replays = {name: live.replayed(history, chosen.rules(name)) for name in methods}
        # Auto chooses its own kind of error, so it gives way to one that the user has chosen.
        self.method = "auto" if with_auto and chosen.score == "relative" else "split"
        rules, shown = chosen.rules(self.method), self.replays[self.method]
        self.learned = (shown.caveat > 0) | (shown.values is not None)
        self.now = outlook.current(history, rules, shown)
        self.lines = outlook.outlook_frame(self.now)
        self.total = outlook.totals_frame(self.now)

    def by_row(self) -> dict[str, Any]:
        auto, latest = self.replays.get("auto"), self._latest_rows()
        shown = self.replays[self.method]
        record = record_of(self.history, self.now.rules, shown, np.flatnonzero(latest))
        band = auto.band if auto else Band(*np.full((2, self.history.size), np.nan))
        return {
            "auto_lower": band.lower,
            "auto_upper": band.upper,
            "learned": np.where(self.learned, 1.0, np.nan),
            "record_closed": np.where(latest, record.closed, np.nan),
            "record_held": np.where(latest, record.held, np.nan),
            "adaptive_miss": self.replays["aci"].fed,
        }

    def _latest_rows(self) -> Flags:
        """The Board shows the record of no other."""
        history = self.history
        made = ~np.isnan(history.forecast) & (history.days > 0) & (history.as_of < history.closes)
        latest = history.latest(made) == np.arange(history.size)
        latest[self.now.rows] = True
        return latest

    def by_line(self) -> dict[str, list[Any]]:
        lines = self.lines.assign(centre=self.now.centres(self.now.rows))
        learned = {
            f"open_{key}": column_cells(lines[key].where(~lines["ranked"]), key)
            for key in ("lower", "upper", "level", "centre", "target", "chance")
        }
        words = [np.where(lines[name], f"; {flags.WORDS[name]}", "") for name in STORED_FLAGS]
        return {
            **learned,
            "open_flags": ["".join(flag) for flag in zip(*words, strict=True)],
            "open_status": lines["status"].tolist(),
            **self._series_totals(),
        }

    def _series_totals(self) -> dict[str, list[Any]]:
        """On each line of a series that has several open."""
        keys, series = ("forecast", "lower", "upper"), pd.Series(self.history.series[self.now.rows])
        several = series.duplicated(keep=False).to_numpy()
        if not several.any():
            return {f"series_{key}": [] for key in keys}
        totals = outlook.totals_frame(self.now, by="series")
        place = np.searchsorted(np.unique(series), series)
        return {
            f"series_{key}": column_cells(
                np.where(several, totals[key].to_numpy()[place], np.nan), key
            )
            for key in keys
        }

    def singly(self) -> dict[str, Any]:
        total = {f"total_{key}": [*column_cells(self.total[key], key), ""][0] for key in TOTAL}
        return total | {
            "any_learned": float(not self.total["ranked"].all()),
            "open_series_count": float(len(np.unique(self.history.series[self.now.rows]))),
        }

    @cached_property
    def coverage(self) -> pd.DataFrame:
        history, chosen = self.history, self.chosen
        rivals = {
            "published": report.published_band(history, chosen.plus_minus),
            **{name: replay.band for name, replay in self.replays.items()},
            "textbook": report.textbook_band(history, chosen.rules("split")),
        }
        return report.report(history, rivals, chosen.alpha, None)
