"""One past forecast for each edition, for the split template."""

import re
from typing import NamedTuple

import numpy as np

from ..checks.errors import InputError
from ..history import dated, entries, live, spellings, status
from . import content, entries_of, layouts, locating, surroundings, telling
from .request import Request

Past = list[tuple[str, float, float]]
# A workbook cannot hold these.
_CONTROL = re.compile(r"[\x00-\x1f\ufffe\uffff]")


class HeldOut(NamedTuple):
    """The past editions, any forecast that needs a band, and how they were chosen."""

    past: Past
    forecast: float | None
    choice: str
    notes: list[str]
    # As in History, for a forecast of ours.
    widening: float = 1.0
    rough: bool = False


def held_out(request: Request, since: float | None) -> HeldOut:
    checkpoints = layouts.has_checkpoints(request)
    found = _at_latest_checkpoint(request, since) if checkpoints else _row_for_row(request)
    past = [(_CONTROL.sub("\ufffd", name), f, actual) for name, f, actual in found.past]
    return found._replace(past=past, choice=_CONTROL.sub("\ufffd", found.choice))


def _row_for_row(request: Request) -> HeldOut:
    table, hints = request.table, request.hints
    if missing := [name for name in ("forecast", "actual") if name not in table.cells]:
        raise telling.no_column(table, missing)
    if "edition" not in table.cells:
        locating.claim(table, "period", content.is_time)
    surroundings.trim(table, None)
    for name in set(map(str, table.cells)) - {"series", "edition", "period", "forecast", "actual"}:
        table.give_up(name)
    cells = table.cells
    figures = spellings.NUMBERS.parse(
        cells[["forecast", "actual"]], table.origin.fail, hints.decimal, table.usual_decimal
    )
    parts = [
        entries.labels(table, name) for name in ("series", "edition", "period") if name in cells
    ]
    names = [" ".join(words).strip() for words in zip(*parts, strict=True)] or [
        f"Row {row}" for row in cells.index
    ]
    rows = [
        row
        for row in zip(names, figures["forecast"].tolist(), figures["actual"].tolist(), strict=True)
        if not np.isnan(row[1])
    ]
    if "edition" in cells and len({name.lower() for name, *_ in rows}) < len(rows):
        raise InputError(
            "An edition has several rows, which share one actual. Keep one for each, or add as_of "
            "and outcome_date."
        )
    opens = [forecast for _, forecast, actual in rows if np.isnan(actual)]
    past = [row for row in rows if not np.isnan(row[2])]
    notes = [telling.understood("one row for each edition", table), *table.notes]
    return HeldOut(past, opens[-1] if opens else None, "", notes)


def _at_latest_checkpoint(request: Request, since: float | None) -> HeldOut:
    """The editions that the dated rule gives the latest forecast, of an open edition if any is."""
    history = live.prepared(entries_of(request), since)
    forecast = ~np.isnan(history.forecast)
    if not forecast.any():
        raise InputError(
            "It has no forecasts, and too little history to make one. Add a forecast column."
        )
    row = np.lexsort((history.as_of, np.isnan(history.actual), forecast))[-1]
    scored = history.scored_forecast
    closed = ~np.isnan(scored) & history.eligible(since)
    at = next(at for at in dated.checkpoints(history, closed, history.group) if row in at.rows)
    i = np.argmax(at.rows == row)
    donors = [
        j for j in at.donors[at.start[i] : at.stop[i]] if history.edition[j] != history.edition[row]
    ]
    past = [
        (history.name(j).strip('"'), float(scored[j]), float(history.actual[j])) for j in donors
    ]
    widening, rough = float(history.widening[row]), bool(history.rough[row])
    choice = f"Set up for {history.name(row)} at {history.days[row]:g} days out"
    choice += f"{status.ROUGH * rough}{status.PICKUP * history.picked_up}."
    return HeldOut(
        past, float(history.forecast[row]), choice, history.entries.notes, widening, rough
    )
