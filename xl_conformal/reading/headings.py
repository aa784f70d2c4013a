"""What a heading means: one of a history's columns, or one that only some layouts have."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from ..checks.errors import InputError
from ..checks.inputs import is_blank
from ..history import columns, spellings
from ..history.columns import Column, squeezed

# These are used only where a layout asks for them, so they mean nothing in a plain history.
LAYOUT_COLUMNS = (
    Column(
        "period",
        "period",
        "target date, target period, target month, target week, target quarter, target year,"
        "target time, target end date, valid date, valid time, forecast for, for date; ds;"
        "week ending, week starting, week start, week commencing, week of, period end, month end;"
        "year month; week; month; quarter; fiscal period; fiscal year, financial year, fy;"
        "forecast period, forecast month, forecast week, forecast quarter, forecast year;"
        "step, time step, t",
    ),
    Column(
        "version",
        "period",
        "forecast version, plan version, vintage, cycle, forecast cycle, origin, forecast origin,"
        "made, issued, snapshot month, as of month; created, created at, run;"
        "reference date; forecast month, forecast period, forecast quarter, forecast year",
    ),
    Column("date", "date", "datetime, timestamp; time; day; fecha, datum, data"),
    Column("cutoff", "period", "cutoff date, train end, training end"),
    Column(
        "horizon",
        "number",
        "h, forecast horizon, steps ahead, periods ahead, months ahead,"
        "weeks ahead, quarters ahead, years ahead; lead, lead time",
    ),
    Column("lag", "number", "forecast lag"),
    Column("days_ahead", "number", "horizon days, lead time days, days horizon"),
    Column("model", "label", "model name, model id, method, algorithm, forecaster, scenario"),
    Column(
        "product",
        "label",
        "product name, product id, product code, item, item name, item id, item code, item number,"
        "sku, sku id, sku code, part, part number, material, article, unique id, series id,"
        "variable, indicator, metric, account, line item, ticker, symbol, commodity",
    ),
    Column(
        "place",
        "label",
        "region, location, country, state, city, market, territory, store, store id, branch, site,"
        "plant, warehouse, channel, customer, department, dept, business unit, category",
    ),
    Column(
        "registered_on",
        "date",
        "registration date, date registered, registered at, registered date, registration time,"
        "order date, booking date, booked on, date booked, purchase date, purchased on, rsvp date,"
        "rsvped on, signup date, signed up, date of registration;"
        "created, created at, created on, created date, date created, submitted, submitted at",
    ),
    Column("event_id", "label", "event title, event code"),
    Column("quantity", "number", "qty, ticket quantity, tickets, number of tickets, seats, places"),
    Column(
        "status",
        "label",
        "attendee status, registration status, order status, booking status, ticket status,"
        "invitee status, approval status, payment status, rsvp, rsvp status",
    ),
    Column("cancelled", "mark", "canceled, is cancelled, is canceled, refunded, void"),
    Column(
        "cancelled_on",
        "date",
        "canceled on, cancelled at, canceled at, cancellation date, cancel date, date cancelled,"
        "cancelled date, refund date",
    ),
)
# Mapping one of these names a period column, and says how long its periods are.
UNITS = ("hour", "day", "week", "month", "quarter", "year")
# A header with this many of a history's own columns is surely a history's.
CLEAR_LIKENESS = 4

# Words that tell what a longer heading is, as in "Predicted sales".
_TELLING_WORDS = {
    "forecast": "forecast forecasted forecasts fcst predicted prediction predictions pred yhat hat "
    "projected projection fc",
    "actual": "actual actuals observed observation true truth real realized realised outturn",
    "to_date": "cumulative cumsum cum",
    "version": "version vintage origin issue issued run made created generated baseline published "
    "publication release snapshot",
    "period": "target valid month week quarter year period",
    "date": "date datetime timestamp",
    "registered_on": "registration registered reg signup rsvp booked",
}
# Words that make it another figure, as in "Actual (prior year)" or "Forecast error".
_OTHER_TIME = set("prior previous prev last ly py ytd qtd".split())
_BESIDE = set("lower upper low high lo hi error".split())
_ABOUT_A_FIGURE = _BESIDE | set(
    "err errors diff difference delta variance var vs minus accuracy ape mape mae rmse bias change "
    "residual std sd id flag lag date horizon step version quantile".split()
)

_DECLARED = {column.name: column for column in (*columns.COLUMNS, *LAYOUT_COLUMNS)}
_TIERS = {
    name: [
        {squeezed(name)},
        *({squeezed(h) for h in tier.split(",")} for tier in column.headings.split(";")),
    ]
    for name, column in _DECLARED.items()
}
# A history's own columns come last, so that they win.
_MEANINGS = {h: name for name in reversed(_TIERS) for tier in _TIERS[name] for h in tier}
_LETTER = re.compile(r"[^\W\d]")
_OURS = {column.name for column in columns.COLUMNS}


@lru_cache(4_096)
def _words(heading: str) -> frozenset[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading)
    return frozenset(re.findall(r"[^\W\d_]+", spaced.lower()))


def words(heading: object) -> frozenset[str]:
    return _words(heading if isinstance(heading, str) else "")


@lru_cache(4_096)
def _key(heading: str) -> str:
    """Nothing, if what is in brackets makes it another figure."""
    bracketed = " ".join(re.findall(r"\(.*?\)", heading))
    key = squeezed(heading)
    return (
        ""
        if key[:3] not in ("low", "upp", "pub") and words(bracketed) & (_OTHER_TIME | _BESIDE)
        else key
    )


def meaning(heading: object) -> str | None:
    return _MEANINGS.get(_key(heading)) if isinstance(heading, str) else None


def kind_of(name: str | None) -> str | None:
    return _DECLARED[name].kind if name in _DECLARED else None


def heads_times(heading: object) -> bool:
    return kind_of(meaning(heading)) in ("date", "period")


def means(heading: str, name: str) -> bool:
    return any(_key(heading) in tier for tier in _TIERS[name])


def suggests(heading: object, name: str) -> bool:
    """Whether one of its words says so, and none says otherwise."""
    found = words(heading)
    if found.isdisjoint(_TELLING_WORDS.get(name, "").split()):
        return False
    return kind_of(name) != "number" or not (is_about_a_figure(heading) or found & _OTHER_TIME)


def subject(heading: str) -> frozenset[str]:
    """What it is a forecast or an actual of."""
    return words(heading).difference(*map(str.split, _TELLING_WORDS.values()))


def is_about_a_figure(heading: object) -> bool:
    return bool(words(heading) & _ABOUT_A_FIGURE)


def is_of_another_time(heading: object) -> bool:
    return bool(words(heading) & _OTHER_TIME)


def ranked(name: str, headings: Sequence[str]) -> list[list[int]]:
    """The positions of the headings that mean `name`, in tiers from the best down.

    Within a tier, a plain heading beats one with brackets. One with a year there comes last.
    """
    tiers: dict[tuple[bool, int, bool], list[int]] = {}
    for position, heading in enumerate(headings):
        for rank, tier in enumerate(_TIERS[name]):
            if _key(heading) in tier:
                dated = bool(re.search(r"\(.*(19|20)\d\d", heading))
                tiers.setdefault((dated, rank, "(" in heading), []).append(position)
                break
    return [tiers[key] for key in sorted(tiers)]


def recognised(cells: Sequence[object], mapping: Mapping[str, str]) -> tuple[int, int]:
    """How many of a history's own columns these cells would head, if clearly many; and of any."""
    mapped = {squeezed(heading): name for name, heading in mapping.items() if squeezed(heading)}
    texts = [cell for cell in cells if isinstance(cell, str) and _LETTER.search(cell)]
    texts += [cell for cell in cells if isinstance(cell, str) and cell in mapping.values()]
    names = {mapped.get(_key(text)) or meaning(text) for text in texts} - {None}
    own = len(names & _OURS - {"target"})
    names |= {name for name in ("forecast", "actual") if any(suggests(t, name) for t in texts)}
    return own if own >= CLEAR_LIKENESS else 0, len(names)


def known_positions(header: Sequence[object]) -> set[int]:
    return {position for position, heading in enumerate(header) if meaning(heading)}


def header_row(head: Sequence[Sequence[object]], mapping: Mapping[str, str]) -> int:
    """The first row with the most headings that we know or, failing that, the most words."""
    matches = [recognised(row, mapping) for row in head]
    if max(matches)[1] >= 2:
        return matches.index(max(matches))
    worded = [sum(isinstance(c, str) and not spellings.read_number(c) for c in row) for row in head]
    return worded.index(max(worded))


def listed(headings: Sequence[object]) -> str:
    names = [str(heading).strip()[:40] for heading in headings if not is_blank(heading)]
    return ", ".join(names[:40]) or "none"


def require_name(name: str) -> None:
    if name not in _DECLARED and name not in UNITS:
        raise InputError(
            f'There is no column "{name}" to map. Use: {", ".join([*_DECLARED, *UNITS])}.'
        )


def option(name: str, heading: str) -> str:
    """Ready to paste into a shell."""
    mark = "'" if re.search(r'["`!]|\$[\w({]', heading) else '"'
    return f"--column {mark}{name}={heading}{mark}"


def ask_which(name: str, rivals: Sequence[str]) -> InputError:
    quoted = [f'"{heading}"' for heading in rivals[:12]]
    return InputError(
        f"{', '.join(quoted[:-1])} and {quoted[-1]} could each be {name}. Say which: "
        f"{option(name, rivals[0])}"
    )
