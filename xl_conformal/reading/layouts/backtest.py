"""A cross-validation table, as Nixtla's libraries and Prophet write it.

`cutoff` labels the last period that the model had seen, so the forecast was made at that period's
end.
"""

import re

from ... import wording
from ...checks.errors import InputError
from ...history.entries import Entries
from ...history.table import Table
from .. import content, headings, locating, period_rows, telling
from ..periods import Clock
from ..request import Request

NAME = "a backtest, whose cutoff is the last period that the model had seen"
_BOUND = re.compile(r"(?P<model>.+?)[-_](?P<side>lo|hi|lower|upper)(?:[-_](?P<level>[\d.]+))?")
_SIDES = {"lo": "published_lower", "hi": "published_upper"}
_SIDES |= {"lower": "published_lower", "upper": "published_upper"}


def fits(request: Request) -> bool:
    table = request.table
    if request.has("outcome_date", "event_date") or request.hints.columns.get("as_of"):
        return False
    labelled = locating.has(table, "period", content.is_time) or (
        headings.means(request.heading("as_of"), "date")
    )
    return labelled and locating.has(table, "cutoff", content.is_time)


def read(request: Request) -> Entries:
    table = request.table
    source_rows = table.cells.index
    locating.claim(table, "cutoff", content.is_time)
    if request.has("as_of"):
        title = table.give_up("as_of")
        if not locating.has(table, "period", content.is_time):
            table.take("period", title)
    locating.claim(table, "period", content.is_time)
    if not request.has("actual") and not request.partial:
        raise telling.no_column(table, ["actual"])
    choose_model(table)
    period_rows.tidy_up(request)
    clock = Clock(table, request.hints, ["period", "cutoff"])
    cutoffs = clock.starts("cutoff")
    periods = clock.periods("period", also=cutoffs)
    clock.settle()
    table.notes.append(f"Each {periods.unit}'s actual is known at its end.")
    as_of = periods.shifted(1 - periods.steps_after(cutoffs)).start
    found = period_rows.entries_for(request, periods, as_of)
    found.source_rows = source_rows
    _drop_repeated_fits(found, table)
    return found


def choose_model(table: Table) -> None:
    if "forecast" not in table.cells:
        models = [t for t in telling.likely(table, "forecast") if t in table.unused]
        models = [title for title in models if title.lower() not in ("index", "fold", "window")]
        if not models:
            raise telling.no_column(table, ["forecast"])
        if len(models) > 1:
            raise InputError(
                f"It has several models: {headings.listed(models)}. Say which: "
                f"{headings.option('forecast', models[0])}"
            )
        table.take("forecast", models[0])
    take_bounds(table)


def take_bounds(table: Table) -> None:
    """The model's own interval, as in yhat_lower or AutoETS-lo-90, if it has just one."""
    model = table.origin.headings.get("forecast")
    matches = [m for title in table.unused if (m := _BOUND.fullmatch(title))]
    bounds = [match for match in matches if match["model"] == model]
    if "published_lower" in table.cells or "published_upper" in table.cells or not bounds:
        return
    levels = {match["level"] for match in bounds}
    pair = {_SIDES[m["side"]]: m.string for m in bounds if m["level"] == bounds[0]["level"]}
    if len(levels) > 1:
        options = " ".join(headings.option(name, title) for name, title in pair.items())
        table.notes.append(f"It has intervals at several levels. To judge one, add: {options}")
    elif len(pair) == 2:
        for name, title in pair.items():
            table.take(name, title)


def _drop_repeated_fits(found: Entries, table: Table) -> None:
    """Prophet's cutoffs need not fall on the data's dates, so two may have seen the same data."""
    same = [name for name in ("series", "edition", "as_of") if name in found.rows]
    rows = found.rows[same].assign(cutoff=table.cells["cutoff"])
    repeats = rows.duplicated(same)
    if repeats.any() and not rows.duplicated().any():
        found.rows = found.rows[~repeats].copy()
        count = wording.count(int(repeats.sum()), "row")
        found.notes.append(f"Left out: {count} whose cutoff had seen no more than another's.")
