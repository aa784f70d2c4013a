"""How each total's band was made, what it can promise and what it leaves out, in words."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from ... import wording
from ..checked import edition_name
from ..rules import Rules
from ..status import NOUNS
from .correlation import Correlation
from .current import Current


def statuses(now: Current, totals: pd.DataFrame, rho: Correlation, span: str) -> list[str]:
    names = now.history.entries.rows
    series, edition = names["series"].to_numpy(), names["edition"].to_numpy()
    unbounded = totals.unbounded_row.fillna(0).to_numpy(np.intp)
    named = totals.assign(
        unbounded_name=list(map(edition_name, series[unbounded], edition[unbounded])),
    )
    return [_status(now.rules, total, rho, span) for total in named.to_dict("records")]


def _status(rules: Rules, total: dict[Hashable, Any], rho: Correlation, span: str) -> str:
    size = total["open"] + total["closed"]
    what = wording.count(total["open"], "open edition")
    if span:
        what = f"{span}: {what}" + f" and {total['closed']} closed" * bool(total["closed"])
    if not total["open"]:
        done = f"{span}: the actuals of {wording.count(size, 'closed edition')}"
        parts = [done if size else "no band: no forecast"]
    elif total["unbounded"]:
        more = f" and {total['unbounded'] - 1} more" if total["unbounded"] > 1 else ""
        parts = [f"unbounded: {total['unbounded_name']}{more} can have no finite band yet"]
    elif not total["banded"]:
        parts = ["no band: none of its editions has one"]
    else:
        asked, band = wording.level(rules.alpha), f"{NOUNS[rules.side]} for {what}"
        parts = [f"{asked} {band}"]
        if total["level"] < 1 - rules.alpha - 1e-9:
            best = wording.percent(total["level"])
            parts = [f"{best} {band}, as {asked} needs {rules.fewest} closed"]
        if total["banded"] > 1:
            parts.append(f"combined at correlation {rho.value:.2f}, {rho.source}")
            parts += ["averaged with its own past errors"] * total["averaged"]
            parts.append("approximate, so no guarantee")
        else:
            parts.append("that edition's own band")
        if bare := total["open"] - total["banded"]:
            parts.append(f"{bare} with no band, taken as exact")
    if total["partial"]:
        parts.append(f"incomplete: periods are missing ({total['first']} to {total['last']})")
    if size and total["no_forecast"]:
        parts.append(f"leaves out {total['no_forecast']} with no forecast")
    if total["targets"] and np.isnan(total["target"]):
        parts.append(f"no target: {size - total['targets']} of {size} have none")
    return "; ".join(parts)
