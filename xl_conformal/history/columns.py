"""The columns of a forecast history, each declared once with the headings that people give it."""

import re
from typing import Literal, NamedTuple

Kind = Literal["label", "date", "number", "mark", "period"]


class Column(NamedTuple):
    """Its own name is its best heading. After that, earlier `headings` (by ";") beat later ones."""

    name: str
    kind: Kind
    headings: str = ""
    of_edition: bool = False
    always_shown: bool = False


COLUMNS = (
    Column(
        "series",
        "label",
        "show, show name, series name; event, event name, conference, tournament, segment",
        always_shown=True,
    ),
    Column(
        "edition",
        "label",
        "edition name, edition id; year, event year, show year, season",
        always_shown=True,
    ),
    Column(
        "as_of",
        "date",
        "as of date, as at, forecast date, snapshot date, snapshot, report date, made on,"
        "checkpoint date; date",
        always_shown=True,
    ),
    Column(
        "outcome_date",
        "date",
        "close date, closing date, closes, closed on, final date, actual date; end date",
        of_edition=True,
        always_shown=True,
    ),
    Column(
        "forecast",
        "number",
        "forecasts, prediction, predicted, projection, projected, forecast final, final forecast,"
        "point forecast, fcst; estimate",
        always_shown=True,
    ),
    Column(
        "actual",
        "number",
        "actuals, final, final count, final actual, actual final, final registrations,"
        "final attendance; outcome, observed",
        of_edition=True,
        always_shown=True,
    ),
    Column("published_lower", "number", "published low; lower, low, lower bound"),
    Column("published_upper", "number", "published high; upper, high, upper bound"),
    Column(
        "days_out",
        "number",
        "days before, days to event, days to go, days prior, days before event, lead days",
    ),
    Column(
        "to_date",
        "number",
        "count to date, registrations to date, registered to date, on the books, so far,"
        "cumulative, cumulative registrations; registrations, registered, bookings",
    ),
    Column("group", "label", "groups, peer group", of_edition=True),
    Column("exclude", "mark", "excluded, exclude reason, exclusion", of_edition=True),
    Column("break", "mark", "structural break, venue move", of_edition=True),
    Column(
        "target",
        "number",
        "goal; budget; plan; budgeted, attendance goal, attendance target, registration goal,"
        "registration target, sales target, sales budget, sales plan",
        of_edition=True,
    ),
    # Written by xl_conformal, on its own forecasts of a plain series: "12 months".
    Column("backtested_ahead", "label"),
    Column("event_date", "date", "show date; start date", of_edition=True),
)


def _of_kind(kind: Kind) -> tuple[str, ...]:
    return tuple(column.name for column in COLUMNS if column.kind == kind)


LABELS, MARKS = _of_kind("label"), _of_kind("mark")
DATES, NUMBERS = _of_kind("date"), _of_kind("number")
ALWAYS_SHOWN = {column.name for column in COLUMNS if column.always_shown}
# Headings of working columns that only a counts-only workbook fills: in this format, and format 2.
OUR_FORECASTS_ERROR, OUR_PICKUPS = "Our forecast's error", "Our forecast or hindcast"
# Headings of working columns that every pacing workbook has. The first runs on down the spare rows.
OUR_ROW_NUMBERS, OUR_CODES = "Row", "Checkpoint code"
EDITION_FACTS = {column.name for column in COLUMNS if column.of_edition}
_SQUEEZED_OUT = re.compile(r"\(.*?\)|[\W_]")


def squeezed(heading: object) -> str:
    """A heading without case, spacing, punctuation or a unit in brackets."""
    return _SQUEEZED_OUT.sub("", heading).lower() if isinstance(heading, str) else ""
