"""Take new values into a workbook made from a plain series, and forecast on from them."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ..checks.errors import InputError, naming
from ..checks.inputs import label_key
from ..core.ranks import Ints
from ..history import entries
from ..history.checked import History
from ..history.entries import Entries
from ..history.forecasters import series
from ..history.forecasters.calendar import MOMENT, Calendar
from ..history.forecasters.series import Backtest, Values
from ..history.table import Origin
from ..reading import backtest_rows
from ..reading.backtest_rows import Plain, places
from ..reading.layouts import plain as layout
from ..templates.pacing.rows import Rows
from .merge import FIGURES, edition_codes, merge

# A named period may be this share longer or shorter than the workbook's usual one.
LENGTH_LEEWAY = 0.15


@dataclass
class Rolled:
    added: int = 0
    actuals_filled: int = 0
    replaced: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def roll_forward(rows: Rows, new: Entries | None, restate: bool) -> Rolled:
    """With no new rows, it forecasts on from any values that were typed in."""
    done = Rolled()
    with naming(f'Sheet "{rows.table.name}"'):
        history = History(rows.entries)
        found = series.backtest_of(history)
        plain = _plain(history, found)
    if new is not None:
        _take_values(rows, plain, found, new, restate, done)
    _forecast_on(rows, plain, found, done)
    if new is not None:
        _take_targets(rows, plain, new, restate, done)
    if done.added:
        done.notes += layout.irregularities(plain)
    return done


def _once_each(values: Values) -> Values:
    """The last that is given for a period stands."""
    return values.only(~pd.MultiIndex.from_arrays(values[:2]).duplicated("last"))


def _plain(history: History, found: Backtest) -> Plain:
    frame = history.entries.rows
    periods, at = np.unique(found.rows.period, return_index=True)
    way = backtest_rows.naming_of(found.calendar, periods, frame["edition"].iloc[at].tolist())
    if way is None:
        raise InputError("Its editions are no longer named for their periods. Put the names back.")
    firsts = frame.iloc[np.unique(history.series, return_index=True)[1]]
    names, groups = firsts["series"].tolist(), firsts["group"].tolist()
    return Plain(_once_each(found.values), names, groups, found.calendar, way, found.horizon)


def _periods(new: Entries, calendar: Calendar) -> Ints:
    starts, ends = (new.rows[name].to_numpy(float) for name in ("as_of", "outcome_date"))
    new.refuse(np.isnan(ends), "outcome_date", "it is blank. Give the date of this value.")
    period = calendar.containing(ends - MOMENT)
    unlike = np.abs(ends - starts - calendar.length) > LENGTH_LEEWAY * calendar.length
    # A date that falls on a skipped day would count with the next.
    unlike |= ends - MOMENT < calendar.starts(period)
    kind = f"{calendar.unit}s" + f" ({calendar.weekdays})" * bool(calendar.weekdays)
    new.refuse(unlike, "outcome_date", f"it is not one of the workbook's {kind}. Correct it.")
    return period


def _series_codes(plain: Plain, new: Entries, done: Rolled) -> Ints:
    """Series that the workbook lacks are added to `plain`."""
    codes = {label_key(name): code for code, name in enumerate(plain.names)}
    arriving, names = pd.factorize(new.rows["series"].astype(object))
    if codes.keys().isdisjoint(map(label_key, names)):
        raise InputError(
            f'The workbook has none of the new rows\' series, such as "{names[0]}". Its own '
            f'include "{plain.names[0]}". Name them alike or, to add a series, append it together '
            "with one that is there."
        )
    held = len(plain.names)
    groups = new.rows["group"].iloc[np.unique(arriving, return_index=True)[1]]
    for name, group in zip(names, groups, strict=True):
        if codes.setdefault(label_key(name), len(codes)) == len(plain.names):
            plain.names.append(name)
            plain.groups.append(group)
    if fresh := plain.names[held:]:
        done.notes.append(f'New series: {len(fresh):,}, such as "{fresh[0]}".')
    return np.array([codes[label_key(name)] for name in names], np.intp)[arriving]


def _take_values(
    rows: Rows, plain: Plain, found: Backtest, new: Entries, restate: bool, done: Rolled
) -> None:
    """Into `plain`, and onto the rows that were waiting for them."""
    if new.rows[list(FIGURES)].notna().to_numpy().any():
        raise InputError(
            "The new rows have forecasts, but the workbook's are our own, from a plain series. "
            "Give dates and values alone, or start a new workbook."
        )
    if new.horizon not in (None, found.horizon):
        raise InputError(
            f"It forecasts {found.calendar.words(found.horizon)} ahead. Leave out --horizon, or "
            "start a new workbook."
        )
    new = replace(new, rows=new.rows[new.rows["actual"].notna()])
    if new.rows.empty:
        return
    period, codes = _periods(new, found.calendar), _series_codes(plain, new, done)
    layout.refuse_repeats(new, codes, period, found.calendar)
    every_period = np.concatenate([plain.values.period, period])
    layout.require_beat(new, found.calendar, every_period, found.horizon)

    editions = pd.MultiIndex.from_arrays([found.rows.series, found.rows.period])
    waiting = pd.MultiIndex.from_arrays([codes, period]).isin(editions)
    actuals = _by_edition(new, plain, period).assign(target=np.nan)
    merged = merge(rows.entries, replace(new, rows=actuals[waiting]), restate)
    still_open = rows.entries.rows["actual"].isna()
    rows.change(merged.cells)
    done.actuals_filled = int(rows.entries.rows["actual"][still_open].notna().sum())
    done.replaced = list(map(str, merged.replaced))
    every_series = np.append(plain.values.series, codes)
    every_value = np.append(plain.values.value, new.rows["actual"].to_numpy(float))
    plain.values = _once_each(Values(every_series, every_period, every_value))


def _by_edition(new: Entries, plain: Plain, period: Ints) -> pd.DataFrame:
    return new.rows.assign(edition=plain.editions(period), as_of=np.nan, outcome_date=np.nan)


def _take_targets(rows: Rows, plain: Plain, new: Entries, restate: bool, done: Rolled) -> None:
    """Last, so that the periods which have only now been forecast get theirs."""
    new = replace(new, rows=new.rows[new.rows["target"].notna()].assign(actual=np.nan))
    if new.rows.empty:
        return
    if new.plain:
        new = replace(new, rows=_by_edition(new, plain, _periods(new, plain.calendar)))
        held, arriving = edition_codes(rows.entries, new)
        new = replace(new, rows=new.rows[np.isin(arriving, held)])
    merged = merge(rows.entries, new, restate)
    rows.change(merged.cells)
    done.replaced += map(str, merged.replaced)
    done.notes += merged.notes


def _forecast_on(rows: Rows, plain: Plain, found: Backtest, done: Rolled) -> None:
    """Add the rows that a whole build would have, and correct those whose values have changed."""
    frame, count = rows.entries.rows, len(plain.names)
    stored = frame["forecast"].to_numpy(float)
    made = found.rows.only(~np.isnan(stored))
    # Where older forecasts were left out to save rows, they stay out.
    first_origins, _ = series.extremes(made.series, made.origin, count)
    held_from, _ = series.extremes(found.values.series, found.values.period, count)
    first, _ = plain.extremes()
    wanted, has_forecast = backtest_rows.planned(
        plain, np.where(first_origins > held_from, first_origins, first)
    )

    due = ~np.isnan(stored) | (places(found.rows, wanted.only(has_forecast)) >= 0)
    fresh = np.full(len(frame), np.nan)
    asked = found.rows.only(due)
    fresh[due] = series.forecasts(plain.values, asked, plain.calendar.season, plain.horizon)
    stale = series.differing(stored, fresh, found.rows.series, plain.values)
    changes = zip(frame.index[stale], fresh[stale].tolist(), strict=True)
    rows.change({(row, "forecast"): forecast for row, forecast in changes})
    if stale.any():
        done.notes.append(series.remade(int(stale.sum())))

    missing = ~pd.MultiIndex.from_arrays(wanted).isin(pd.MultiIndex.from_arrays(found.rows))
    if missing.any():
        added = Entries(
            backtest_rows.frame(plain, wanted.only(missing), has_forecast[missing]), Origin()
        )
        entries.complete(added, partial=False)
        rows.add(added.rows, added.origin)
        done.added = len(added.rows)
