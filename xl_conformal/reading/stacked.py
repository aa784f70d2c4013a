"""Forecasts and actuals in one column of figures, with another column to say which is which."""

import numpy as np
import pandas as pd

from ..checks.errors import InputError
from ..history import entries, spellings
from ..history.table import Table
from . import content, headings, telling


def says_actual(label: object) -> bool:
    """A row named "Actual" or "Actual sales", but not "Actual v forecast"."""
    if not isinstance(label, str) or headings.suggests(label, "forecast"):
        return False
    told = headings.words(label) & {"actual", "actuals", "outturn"} and headings.suggests(
        label, "actual"
    )
    return bool(told) or (headings.meaning(label) == "actual" and "final" not in label.lower())


def _labels(table: Table) -> dict[str, pd.Series]:
    own = {table.origin.headings["as_of"]: table.cells["as_of"]} if "as_of" in table.cells else {}
    return own | table.unused


def _kind_column(table: Table) -> str | None:
    for title, cells in _labels(table).items():
        if not content.mostly(cells, content.is_number) or headings.meaning(title) == "version":
            labels = spellings.distinct_values(cells)[1]
            if len(labels) <= 2_000 and any(map(says_actual, labels)):
                return title
    return None


def fits(table: Table) -> bool:
    return "actual" not in table.cells and _kind_column(table) is not None


def unstack(table: Table) -> None:
    title = str(_kind_column(table))
    if "forecast" not in table.cells:
        figures = [t for t in telling.likely(table, "forecast") if t in table.unused and t != title]
        if len(figures) != 1:
            raise telling.no_column(table, ["forecast"])
        table.take("forecast", figures[0])
    if title not in table.unused:
        table.give_up("as_of")
    split(table, table.unused.pop(title), title)


def split(table: Table, labels: pd.Series, title: str) -> None:
    """Move the actuals out of `forecast`. Labels that are times become the versions."""
    codes, values = spellings.distinct_values(labels)

    def where(test: content.Test) -> np.ndarray:
        return np.array([*map(test, values), False])[codes]

    actual, timed = where(says_actual), where(content.is_time)
    others = [
        v for v in values if not (content.is_empty(v) or says_actual(v) or content.is_time(v))
    ]
    named = [
        v for v in others if headings.suggests(v, "forecast") or headings.meaning(v) == "forecast"
    ]
    if timed.any() and named:
        raise InputError(
            f'"{title}" holds "{named[0]}", which does not say when it was made. Name each version '
            "for its date or month, like 2026-03, or remove it."
        )
    if not timed.any() and len(named or others) > 1:
        raise InputError(
            f'"{title}" holds {headings.listed(named or others)}, which do not say when they were '
            'made. Name each for its date or month, like 2026-03, or name just one "Forecast".'
        )
    forecast = timed if timed.any() else where(lambda v: v in (named or others))
    target = where(lambda v: headings.meaning(v) == "target") & ~forecast
    figures = table.cells["forecast"].astype(object)
    moved = {"forecast": figures.where(forecast), "actual": figures.where(actual)}
    moved |= {"target": figures.where(target)} if target.any() else {}
    if timed.any():
        moved["version"] = labels.astype(object).where(timed)
        table.origin.headings["version"] = title
    for name in moved.keys() - {"version"}:
        table.origin.headings[name] = table.origin.headings.get("forecast", name)
    table.cells = table.cells.assign(**moved)
    dropped = ~(actual | forecast | target)
    if names := [entries.as_text(v) for v in labels[dropped].unique() if not content.is_empty(v)]:
        table.notes.append(f"Left out: the figures for {headings.listed(names[:6])}.")
    unlabelled = dropped & where(content.is_empty) | (codes < 0)
    table.leave_out(dropped & ~unlabelled)
    table.cells = table.cells.assign(forecast=table.cells["forecast"].fillna(figures[unlabelled]))
