"""What each calculated column of the history comes to, from the core and not from an engine.

The formulas that scan every row are quadratic. The tests hold these values to LibreOffice's.
"""

from typing import Any

import numpy as np
import pandas as pd

from ...core import adaptive, bands
from ...core.bands import Band
from ...core.ranks import Flags, Floats, Ints, rank
from ...core.scores import SCORES
from ...history import dated, live, report, status
from ...history.checked import History
from ...history.record import Record, record_of
from ...sheet.cells import column_cells
from .history_columns import GROUP_STRIDE, NEEDS_ORDER, OUT_OF_ORDER, WILDCARDS
from .settings import Settings


def _where(shown: Any, values: Any) -> Floats:
    return np.where(shown, values, np.nan)


def _firsts(values: Any) -> Flags:
    return ~pd.Index(values).duplicated()


class Results:
    """`numbers` says where each row sits in the table, counting from 1, as rows may be empty."""

    def __init__(
        self, history: History, settings: Settings, numbers: Ints, with_auto: bool
    ) -> None:
        self.history, self.settings, self.numbers = history, settings, numbers
        self.out_of_order = history.as_of < np.maximum.accumulate(history.as_of)
        self.rivals = {"published": report.published_band(history, settings.plus_minus)}
        self.arrays: dict[str, Any] = {}
        self._audit()
        self._editions()
        self._bands()
        self._pickups()
        if with_auto:
            rules = settings.rules("auto")
            replay = live.replayed(history, rules)
            self._keep("auto", "auto_", replay.band)
            self.arrays["auto_status"] = status.statuses(history, rules, replay)
        self.rivals["textbook"] = report.textbook_band(history, settings.rules("split"))

    def _keep(self, name: str, prefix: str, band: Band) -> None:
        self.rivals[name] = band
        self.arrays |= {f"{prefix}lower": band.lower, f"{prefix}upper": band.upper}

    def _audit(self) -> None:
        band, settings = self.rivals["published"], self.settings
        claimed = settings.published_alpha or settings.alpha
        side = bands.side_missed(self.history.actual, band)
        before, after = adaptive.levels(np.abs(side), claimed, claimed, settings.gamma)
        width = _where(band.upper > band.lower, band.upper - band.lower)
        lean = np.clip((2 * self.history.actual - band.lower - band.upper) / width, -1, 1)
        self._keep("published", "audit_", band)
        self.arrays |= {
            "check": np.where(self.out_of_order, OUT_OF_ORDER, ""),
            "result": np.select(
                [np.isnan(band.lower), np.isnan(side), side > 0, side < 0],
                ["no band", "open", "above", "below"],
                "inside",
            ),
            "miss": np.abs(side),
            "lean": _where(~np.isnan(side), np.nan_to_num(lean)),
            "alpha": before,
            "next_alpha": after,
        }

    def _editions(self) -> None:
        history, numbers, miss = self.history, self.numbers, self.arrays["miss"]
        rows, edition = history.entries.rows, history.edition
        first, new_show = _firsts(edition), _firsts(history.series)
        grouped = (rows["group"] != "").to_numpy()
        last_in_group = np.zeros(history.group.max(initial=0) + 1)
        last_in_group[history.group[grouped]] = numbers[grouped]
        judged = np.bincount(edition, ~np.isnan(miss))
        opens = first & np.isnan(history.actual)
        audited = first & (judged[edition] > 0)
        plain = str.maketrans(WILDCARDS)
        self.arrays |= {
            "key": np.array(
                [
                    f"{s.replace('|', '¦')}|{e}".translate(plain)
                    for s, e in zip(rows["series"].tolist(), rows["edition"].tolist(), strict=True)
                ],
                object,
            ),
            "show": np.asarray(rows["series"], object),
            "show_no": _where(new_show, np.cumsum(new_show)),
            "closing": _where(_firsts(history.closes), history.closes),
            "id": numbers[np.unique(edition, return_index=True)[1]][edition],
            "final": history.actual,
            "closes": history.closes,
            "days": history.days,
            "group_no": _where(first, last_in_group[history.group]),
            "excluded_at": _where(first, np.append(numbers, 0)[history.excluded_at]),
            "break_at": _where(first, np.append(numbers, 0)[history.break_at]),
            "miss_share": _where(
                first, (np.bincount(edition, miss == 1) / _where(judged, judged))[edition]
            ),
            "judged_date": _where(audited, _firsts(_where(audited, history.closes))),
            "open_no": _where(opens, np.cumsum(opens)),
            "place": (last_in_group[history.group] + 1) * GROUP_STRIDE + history.days,
        }

    def _bands(self) -> None:
        history, rules = self.history, self.settings.rules("split")
        split, aci = (
            live.replayed(history, self.settings.rules(method)) for method in ("split", "aci")
        )
        scores, score, scored = rules.scores(history), SCORES[rules.score], history.scored_forecast
        base = self.arrays["place"] - history.days
        after = base + np.maximum(
            dated.next_checkpoint(history, ~np.isnan(scores)), -GROUP_STRIDE / 2
        )
        banded = status.has_band(history, rules, split)
        latest = pd.Series(history.as_of).groupby(history.edition).transform("max").to_numpy()
        recorded = banded & (history.as_of == latest)
        record = Record(*(np.where(recorded, n, -1) for n in record_of(history, rules, split)))
        self.arrays |= {f"record_{k}": _where(recorded, n) for k, n in record._asdict().items()}
        self._keep("split", "", split.band)
        self._keep("aci", "aci_", aci.band)
        self.arrays |= {
            "n": split.n,
            "coverage": status.coverage(history, rules, split),
            "level": aci.level,
            "status": status.statuses(history, rules, split, record),
            "dates": _where(banded, split.dates),
            "scale": _where(score.usable(scored), score.scale(scored)),
            "least": rules.floors(history),
            "error": scores,
            "after": _where(~np.isnan(scores), after),
            "k": rank(split.n, rules.alpha),
            "q": split.q,
            "allowed": split.q * history.widening,
            "aci_k": np.maximum(rank(aci.n, aci.level), 0),
            "aci_q": aci.q,
            "aci_allowed": aci.q * history.widening,
            "fed": aci.fed,
        }
        if self.out_of_order.any():
            unsorted = np.full(history.size, NEEDS_ORDER)
            self.arrays |= dict.fromkeys(("level", "aci_k", "aci_q", "aci_allowed"), unsorted)
            self.arrays |= dict.fromkeys(
                ("aci_lower", "aci_upper"), np.where(rules.usable(history), unsorted, "")
            )
            self.arrays["fed"] = np.full(history.size, np.nan)

    def _pickups(self) -> None:
        history = self.history
        self.arrays |= {
            "scored": history.scored_forecast,
            "ours": _where(history.picked_up, history.scored_forecast),
            "widening": _where(history.widening > 1, history.widening),
            "rough": _where(history.rough, 1.0),
        }

    def columns(self) -> dict[str, list[Any]]:
        """Cell values from the table's first row to its last, with "" in the empty rows."""
        size = int(self.numbers.max(initial=1))
        columns = {}
        for key, values in self.arrays.items():
            cells = np.full(size, "", object)
            cells[self.numbers - 1] = column_cells(values, key.rpartition("_")[2])
            columns[key] = cells.tolist()
        return columns | {
            "row": list(range(1, size + 1)),
            "size": [error or 0 for error in columns["error"]],
        }
