"""The columns of a forecast history, and the headings that people give them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ..checks.errors import InputError

LABELS = ("series", "edition", "group")
DATES = ("as_of", "outcome_date", "event_date")
NUMBERS = ("forecast", "actual", "to_date", "published_lower", "published_upper", "days_out")
MARKS = ("exclude", "break")

# A column's own name always wins. After it, earlier tiers (split by ";") beat later ones.
_HEADINGS = {
    "series": "show, show name, series name; event, event name, conference, tournament, segment",
    "edition": "edition name, edition id; year, event year, show year, season; id name",
    "as_of": "as of date, as at, forecast date, snapshot date, snapshot, report date, made on,"
    "checkpoint date; date, dates yes",
    "outcome_date": (
        "close date, closing date, closes, closed on, final date, actual date; end date"
    ),
    "event_date": "show date; start date",
    "forecast": "forecasts, prediction, predicted, projection, projected, forecast final,"
    "final forecast, point forecast, fcst; estimate",
    "actual": "actuals, final, final count, final actual, actual final, final registrations,"
    "final attendance; outcome, observed",
    "to_date": "count to date, registrations to date, registered to date, on the books, so far,"
    "cumulative, cumulative registrations; registrations, registered, bookings, dates yes cumsum",
    "published_lower": "published low; lower, low, lower bound",
    "published_upper": "published high; upper, high, upper bound",
    "days_out": "days before, days to event, days to go, days prior, days before event, lead days",
    "group": "groups, peer group",
    "exclude": "excluded, exclude reason, exclusion",
    "break": "structural break, venue move",
}


def squeezed(heading: Any) -> str:
    """A heading without case, spacing, punctuation or a unit in brackets."""
    return re.sub(r"\(.*?\)|[\W_]", "", heading).lower() if isinstance(heading, str) else ""


_TIERS = {
    name: [{squeezed(name)}, *({squeezed(h) for h in t.split(",")} for t in tiers.split(";"))]
    for name, tiers in _HEADINGS.items()
}
_MEANINGS = {heading: name for name, tiers in _TIERS.items() for t in tiers for heading in t}


def meaning(heading: Any) -> str | None:
    return _MEANINGS.get(squeezed(heading))


def recognised(cells: Sequence[Any], mapping: Mapping[str, str]) -> int:
    """How many different columns of a history these cells would head."""
    mapped = {squeezed(heading): name for name, heading in mapping.items()}
    return len(
        {mapped.get(squeezed(cell)) or meaning(cell) for cell in cells if cell is not None} - {None}
    )


def listed(headings: Sequence[Any]) -> str:
    names = [str(h).strip()[:40] for h in headings if h is not None and str(h).strip()]
    return ", ".join(names[:40]) or "none"


def locate(headings: Sequence[Any], mapping: Mapping[str, str]) -> dict[str, int]:
    """The position of each column that is present. `mapping` names headings that we cannot know."""
    found: dict[str, int] = {}
    for name, heading in mapping.items():
        if name not in _TIERS:
            raise InputError(f'There is no column "{name}" to map. Use: {", ".join(_TIERS)}.')
        exact = [i for i, h in enumerate(headings) if str(h).strip() == heading]
        alike = [i for i, h in enumerate(headings) if squeezed(str(h)) == squeezed(heading)]
        if not alike:
            raise InputError(f'No column is headed "{heading}". Found: {listed(headings)}.')
        found[name] = _only(name, exact or alike, headings)
    free = {i: squeezed(h) for i, h in enumerate(headings) if i not in found.values()}
    if "alphat" in free.values():
        # Our own output: its bounds were never published.
        free = {i: heading for i, heading in free.items() if heading not in ("lower", "upper")}
    for name, tiers in _TIERS.items():
        matches = ([i for i, heading in free.items() if heading in tier] for tier in tiers)
        if name not in found and (best := next(filter(None, matches), None)):
            found[name] = _only(name, best, headings)
    # Beside forecasts and nothing else to judge them by, "registrations" could be either count.
    if "to_date" in found and "forecast" in found and "actual" not in found:
        heading = headings[found["to_date"]]
        if "to_date" not in mapping and squeezed(heading) in _TIERS["to_date"][-1]:
            raise InputError(
                f'"{heading}" could be the final count or the count so far. Head it "actual" or '
                f'"to_date", or map it: --column "actual={heading}".'
            )
    return found


def _only(name: str, positions: list[int], headings: Sequence[Any]) -> int:
    plain = [i for i in positions if "(" not in str(headings[i])]
    positions = plain or positions
    if len(positions) > 1:
        rivals = " and ".join(f'"{headings[i]}" (column {i + 1})' for i in positions)
        raise InputError(f"{rivals} could each be {name}. Rename or remove all but one.")
    return positions[0]
