"""The steps that all layouts by period share, from a table's cells to a history's rows."""

import numpy as np
import pandas as pd

from .. import wording
from ..checks.errors import InputError
from ..core.ranks import Floats
from ..history import columns, entries
from ..history.entries import Entries
from ..history.table import Table
from . import headings, series_names, surroundings
from .periods import Periods
from .request import Request


def tidy_up(request: Request) -> None:
    table = request.table
    series_names.choose_parts(table, request.hints, planning=True)
    surroundings.trim(table, "period" if request.has("period") else "version")
    merged = ("series", "edition", "version", "cutoff")
    surroundings.fill_merged(table, merged, table.series_parts, request.partial)
    series_names.join_parts(table)


def entries_for(request: Request, periods: Periods, as_of: Floats) -> Entries:
    """The period names the edition, and its end is the outcome date."""
    table = request.table
    cells = table.cells.drop(columns=[*columns.DATES, "days_out"], errors="ignore")
    dates = {"as_of": as_of, "outcome_date": periods.end}
    found = entries.typed(
        Table(cells, table.origin, table.found, table.usual_decimal, table.notes), request.hints
    )
    kept = table.cells.index.get_indexer(found.rows.index)
    rows = found.rows.assign(**{name: values[kept] for name, values in dates.items()})
    if "edition" not in rows:
        rows["edition"] = periods.names()[kept]
    found.rows, found.spare_actuals = rows, True
    named = table.origin.headings
    named["as_of"] = named.get("version") or named.get("cutoff") or named.get("period", "as_of")
    named["outcome_date"] = named.get("period", "outcome_date")
    figures = rows[[name for name in columns.NUMBERS if name in rows]].notna().any(axis=1)
    found.refuse(
        figures & rows["outcome_date"].isna(),
        "outcome_date",
        "it is blank. Give the period that was forecast.",
    )
    found.rows = rows[rows["outcome_date"].notna()].copy()
    series_names.tell_apart(found, table, request.hints)
    _keep_forecasts(found, request.partial)
    _note_totals(found)
    _note_last_zeros(found)
    return found


def _note_totals(found: Entries) -> None:
    """A total that has periods may be wanted, as the top of a hierarchy is."""
    names = found.rows["series"].unique().tolist() if "series" in found.rows else []
    totals = [name for name in names if any(map(surroundings.is_total, name.split(" / ")))]
    if 0 < len(totals) < len(names):
        found.notes.append(
            f"Read as series of their own, though named like totals: {headings.listed(totals[:6])}."
        )


def _keep_forecasts(found: Entries, partial: bool) -> None:
    """A row with no forecast, or with one made after its period, gives only what it knows."""
    rows = found.rows
    given = rows[[name for name in ("forecast", "to_date") if name in rows]].notna().any(axis=1)
    late = given & (rows["as_of"] >= rows["outcome_date"])
    live = given & ~late
    if late.any() and not (rows["as_of"] < _starts_by(rows))[live].any() and late.mean() > 0.5:
        raise _all_in_hindsight(found)
    if late.any():
        first = found.origin.row(rows.index[late][0])
        found.notes.append(
            f"Left out: {wording.count(int(late.sum()), 'figure')} dated after the period had "
            f"ended, and so not a forecast, as in {first}."
        )
    if live.all():
        return
    editions = rows.groupby([n for n in ("series", "edition") if n in rows], observed=True).ngroup()
    # The first such row speaks for an edition that has no forecast here, but may in the workbook.
    alone = ~live.groupby(editions).transform("any")
    if "actual" in rows:
        _require_one_actual(found, editions)
    for name in ("actual", "target"):
        if name in rows:
            rows[name] = rows[name].fillna(rows[name].groupby(editions).transform("first"))
    spare = alone & ~editions.duplicated()
    if partial:
        rows.loc[spare, [n for n in ("as_of", "forecast", "to_date") if n in rows]] = np.nan
    elif spare.any():
        found.unforecast = rows[spare]
        found.notes.append(
            f"Left out: {wording.count(int(spare.sum()), 'period')} with no forecast."
        )
    found.rows = rows[live | (spare & partial)].copy()


def _starts_by(rows: pd.DataFrame) -> pd.Series:
    """No later than each period's start: the end of the one before it."""
    ends = np.unique(rows["outcome_date"])
    before = np.append(ends[0] - np.diff(ends).min(initial=np.inf), ends)
    return pd.Series(before[np.searchsorted(ends, rows["outcome_date"])] + 1e-6, rows.index)


def _require_one_actual(found: Entries, editions: pd.Series) -> None:
    """Before any row goes, so that its actual is not lost unseen."""
    actuals = found.rows["actual"]
    found.refuse(
        actuals.notna() & (actuals != actuals.groupby(editions).transform("first")),
        "actual",
        "an earlier row gives this series and period another actual. Make them agree, or name the "
        'series apart: --column "series=YOUR HEADER"',
    )


def _all_in_hindsight(found: Entries) -> InputError:
    made, period = (found.origin.headings[name] for name in ("as_of", "outcome_date"))
    return InputError(
        f'"{made}" is not before "{period}", so these would not be forecasts. If it is the other '
        f"way round, say: {headings.option('version', period)} {headings.option('period', made)}. "
        'If it is only when the file was made, take each as one period ahead: --column "version="'
    )


def _note_last_zeros(found: Entries) -> None:
    """SUMIFS and lookups give 0 for periods that have not happened yet."""
    if "actual" not in found.rows:
        return
    actuals, ends = found.rows["actual"], found.rows["outcome_date"]
    zeros = actuals == 0
    last = ends > ends[actuals.notna() & ~zeros].max()
    # Where zeros are common, as for slow sellers, a last few say nothing.
    if (zeros & last).any() and zeros[~last].mean() < 0.2:
        zeros &= last
        count = wording.count(ends[zeros].nunique(), "period")
        first = found.origin.row(ends.index[zeros][0])
        found.notes.append(
            f"Every actual is 0 in the last {count}, from {first}. "
            "If they are not known yet, clear them: a 0 counts as an outcome."
        )
