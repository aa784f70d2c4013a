"""One past forecast for each edition, for the split template."""

from typing import Any

import numpy as np

from ..checks.errors import InputError
from . import dated, entries, live, spellings
from .table import Hints, Table

Past = list[tuple[Any, float, float]]


def held_out(table: Table, hints: Hints, since: float | None) -> tuple[Past, float | None, str]:
    """The past editions, any forecast that needs a band, and how they were chosen."""
    cells = table.cells
    if {"as_of", "days_out"} & set(cells) and {"outcome_date", "event_date"} & set(cells):
        return _at_latest_checkpoint(table, hints, since)
    if not {"forecast", "actual"} <= set(cells):
        raise InputError(
            f"It needs columns headed forecast and actual. The headers found are: {table.found}."
        )
    figures = spellings.NUMBERS.parse(
        cells[["forecast", "actual"]], table.origin.fail, hints.decimal, table.usual_decimal
    )
    parts = [entries.labels(table, name) for name in ("series", "edition") if name in cells]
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
    return [row for row in rows if not np.isnan(row[2])], opens[-1] if opens else None, ""


def _at_latest_checkpoint(
    table: Table, hints: Hints, since: float | None
) -> tuple[Past, float | None, str]:
    """The editions that the dated rule gives the latest forecast, of an open edition if any is."""
    history = live.prepared(entries.parse(table, hints), since)
    forecast = ~np.isnan(history.forecast)
    if not forecast.any():
        raise InputError(
            "It has no forecasts, and too little history to make one. Add a forecast column."
        )
    row = np.lexsort((history.as_of, np.isnan(history.actual), forecast))[-1]
    closed = forecast & history.eligible(since)
    at = next(at for at in dated.checkpoints(history, closed, history.group) if row in at.rows)
    i = np.argmax(at.rows == row)
    donors = [
        j for j in at.donors[at.start[i] : at.stop[i]] if history.edition[j] != history.edition[row]
    ]
    past = [
        (history.name(j).strip('"'), float(history.forecast[j]), float(history.actual[j]))
        for j in donors
    ]
    return (
        past,
        float(history.forecast[row]),
        f"Set up for {history.name(row)} at {history.days[row]:g} days out.",
    )
