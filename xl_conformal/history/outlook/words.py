"""The outlook in sentences, for the command line."""

import math
from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from ... import wording
from ..checked import edition_name

Line = Mapping[Hashable, Any]


def first_lines(outlook: pd.DataFrame, total: pd.DataFrame, most: int = 5) -> list[str]:
    """The total and the next `most` editions, from `outlook_frame` and `totals_frame`."""
    if outlook.empty:
        return ["No edition is open, so there is nothing to forecast yet."]
    lines = [_edition_line(line) for line in outlook.head(most).to_dict("records")]
    if len(outlook) > most:
        lines.append(
            f"And {len(outlook) - most:,} more. For all of them, run: xl-conformal outlook"
        )
    if len(outlook) == 1:
        return lines
    whole = total.to_dict("records")[0]
    return [f"Total of {whole['open']:,} open: {_figures(whole)}.", *lines]


def total_lines(totals: pd.DataFrame, by: str | None, most: int = 10) -> list[str]:
    """Each total with its status."""
    lines = []
    for line in totals.head(most).to_dict("records"):
        name = f" for {line[by] or f'no {by}'}" if by else ""
        lines.append(f"Total{name}: {_figures(line)} ({line['status']}).")
    if len(totals) > most:
        lines.append(f"And {len(totals) - most:,} more. For all of them as CSV, add --totals.")
    return lines


def _edition_line(line: Line) -> str:
    name = edition_name(line["series"], line["edition"])[1:-1]
    text = f"{name}: {_figures(line)}"
    if not math.isnan(line["to_date"]):
        text += f"; {_number(line['to_date'])} so far"
    if not math.isnan(line["last_time"]):
        text += f", against {_number(line['last_time'])} last time"
    return f"{text}. Note: {line['flag']}." if line["flag"] else f"{text}."


def _figures(line: Line) -> str:
    if math.isnan(line["forecast"]):
        return "no forecast"
    text, lower, upper = _number(line["forecast"]), line["lower"], line["upper"]
    if math.isnan(line["level"]):
        return text if line.get("open") == 0 else f"{text}, with no range yet"
    level = wording.percent(line["level"])
    if math.isfinite(lower) and math.isfinite(upper):
        text += f", {level} range {_number(lower)} to {_number(upper)}"
    elif math.isfinite(lower):
        text += f", at least {_number(lower)} at {level}"
    else:
        text += f", at most {_number(upper)} at {level}"
    if not math.isnan(line["chance"]):
        text += f"; {line['chance']:.0%} chance of reaching {_number(line['target'])}"
    return text


def _number(value: float) -> str:
    """Whole from 10 up, and otherwise to two figures."""
    return f"{value:,.0f}" if abs(value) >= 10 else f"{value + 0:.2g}"
