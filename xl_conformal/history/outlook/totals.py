"""A band and a chance for a sum of editions."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...checks.errors import InputError
from ...core.ranks import Floats, Ints
from ..checked import History
from ..entries import joined
from ..methods.auto import FEWEST_EDITIONS
from ..rules import Rules
from . import chance, correlation
from .correlation import Correlation
from .current import Current, current
from .past_totals import PastTotals, size_of
from .total_status import statuses

TOTAL_COLUMNS = "forecast lower upper level status target chance open closed".split()
BY = ("series", "group")
SIDES = ("both", "upper", "lower")


class Span(NamedTuple):
    """A stretch of time, and its editions.

    They have the columns row (any of the edition's in the history, or else of its series'), name,
    closes, actual, target, and partial (whether its series lacks some of the span's periods).
    """

    name: str
    editions: pd.DataFrame


def totals_frame(
    now: Current,
    by: str | None = None,
    span: Span | None = None,
    ahead: int | None = None,
    target: float | None = None,
) -> pd.DataFrame:
    """`by` if it is given, then TOTAL_COLUMNS; then `rho`, and `ranked`, which says that a
    workbook's formulas give this total. `ahead` keeps each series' next so many open editions.
    """
    if span and ahead:
        raise InputError("during and ahead each choose the editions to add up. Give one of them.")
    history, key = now.history, _key(now.history, by)
    members, places = _chosen(now, key, span, ahead)
    if target is not None and members.total.nunique() > 1:
        raise InputError(
            f"target is one figure, but there is a total for each {by}. Leave one of them out, and "
            "give each edition's target in the history."
        )
    ranked = by is None and places is None and _by_formulas(now)
    rho, shares = _from_the_past(now, ranked, by, key, places)
    totals = _summed(members, rho.value, shares, now.rules)
    if target is not None:
        totals["target"] = target

    if now.rules.side == "both":
        totals["chance"] = _chances(now, members, totals)
    elif totals.target.notna().any():
        # One bound says too little of the errors on its other side.
        both = current(history, now.rules._replace(side="both"))
        totals["chance"] = totals_frame(both, by, span, ahead, target).chance.to_numpy()
    else:
        totals["chance"] = np.nan
    said = statuses(now, totals, rho, span.name if span else "")
    totals["status"] = pd.Series(said, totals.index, object)
    frame = totals[TOTAL_COLUMNS].assign(rho=rho.value, ranked=ranked).reset_index(drop=True)
    if by:
        labels = history.edition_text(by)[totals.first_row.to_numpy()]
        frame.insert(0, by, pd.Series(np.asarray(labels), dtype=object))
    return frame


def _key(history: History, by: str | None) -> Ints:
    """A number for each row, equal for those in one total."""
    if by == "group" and not history.group.any():
        raise InputError('by is "group", but the history has none. Add a group column.')
    keys = {None: np.zeros(history.size, np.intp), "series": history.series, "group": history.group}
    return keys[by]


def _chosen(
    now: Current, key: Ints, span: Span | None, ahead: int | None
) -> tuple[pd.DataFrame, range | None]:
    """The editions to add up; and, unless that is all the open ones, how far ahead they lie."""
    history, rows = now.history, now.rows
    lower, upper = now.band
    members = pd.DataFrame(
        {
            "row": rows,
            "name": history.entries.rows["edition"].to_numpy()[rows],
            "closes": history.closes[rows],
            "target": history.target[rows],
            "partial": False,
            "open": True,
            "forecast": history.forecast[rows],
            "centre": now.centres(rows),
            "lower": lower,
            "upper": upper,
            "level": np.where(np.isnan(history.forecast[rows]), np.nan, now.level),
        }
    )
    place = _places(history, rows)
    if span:
        still_open = span.editions[span.editions.actual.isna()]
        partial = pd.Series(still_open.partial.to_numpy(), history.edition[still_open.row])
        kept = np.isin(history.edition[rows], partial.index)
        members = members[kept].assign(partial=partial[history.edition[rows[kept]]].to_numpy())
        closed = span.editions[span.editions.actual.notna()]
        figures = dict.fromkeys(("forecast", "centre", "lower", "upper"), closed.actual)
        members = joined(members, closed.assign(open=False, level=np.nan, **figures))
    elif ahead:
        kept = (place >= 0) & (place < ahead)
        found = pd.Series(kept).groupby(history.series[rows]).transform("sum")
        members = members.assign(partial=found < ahead)[kept]
    members = members.assign(total=key[members.row.to_numpy()])
    members = members.sort_values("closes", kind="stable", ignore_index=True)
    if not span and not ahead:
        return members, None
    place = place[kept & (place >= 0)]
    return members, range(place.min(initial=len(rows)), place.max(initial=0) + 1)


def _places(history: History, rows: Ints) -> Ints:
    """0 for each series' next open edition, and so on. -1 for one that was skipped in its past."""
    closed = ~np.isnan(history.actual)
    latest = np.full(history.series.max(initial=0) + 1, -np.inf)
    np.maximum.at(latest, history.series[closed], history.closes[closed])
    to_come = ~(history.closes[rows] < latest[history.series[rows]])
    return np.where(to_come, pd.Series(to_come).groupby(history.series[rows]).cumsum() - 1, -1)


def _by_formulas(now: Current) -> bool:
    """Whether the total of all open editions is the one that a workbook's formulas can give.

    Those understate how one series' periods move together, so past totals serve once they can.
    """
    series = now.history.series[now.rows]
    periods = len(np.unique(series)) < len(series)
    enough = now.replay.n[now.rows].max(initial=0) >= FEWEST_EDITIONS
    return bool(now.ranked.all()) and not (periods and enough)


def _from_the_past(
    now: Current, ranked: bool, by: str | None, key: Ints, places: range | None
) -> tuple[Correlation, pd.Series]:
    """The correlation, and `PastTotals.shares`."""
    past, no_shares = None if ranked else PastTotals(now, key, places), pd.Series(dtype=float)
    if past and (found := past.correlation()):
        # One series' totals overlap too much, and a backtest's first had little to go by.
        misleading = by == "series" or now.history.backtested
        return found, no_shares if misleading else past.shares()
    # One series' periods move together far more than editions at large do.
    return correlation.ASSUMED if by == "series" else correlation.of_editions(now), no_shares


def _summed(members: pd.DataFrame, rho: float, shares: pd.Series, rules: Rules) -> pd.DataFrame:
    """One row for each total, with the counts that its status needs."""
    total, keys = pd.factorize(members.total.to_numpy(), sort=True)
    totals = _sums(members, total, rules.side)
    size = totals["open"] + totals["closed"]
    totals["forecast"] = np.where(size > 0, totals["forecast"], np.nan)
    totals["target"] = np.where((totals["targets"] == size) & (size > 0), totals["target"], np.nan)
    no_band = (totals["banded"] + totals["unbounded"] == 0) & ((totals["open"] > 0) | (size == 0))
    by_own_errors = _by_own_errors(totals, shares.reindex(keys).to_numpy(float), rules.alpha)
    totals["averaged"] = averaged = ~np.isnan(by_own_errors)
    for bound, reach, sign in (("lower", "below", -1), ("upper", "above", 1)):
        end = np.full(len(keys), sign * np.inf)
        if rules.side in ("both", bound):
            plain = totals[reach]
            spread = correlation.combined(plain, totals[f"{reach}_squared"], rho)
            # Never past the summed bounds, which keep to the editions' floors.
            spread = np.where(averaged, np.minimum((spread + by_own_errors) / 2, plain), spread)
            end = np.where(totals["unbounded"] > 0, end, totals["centre"] + sign * spread)
        totals[bound] = np.where(no_band, np.nan, end)
    return pd.DataFrame(totals, keys)


def _sums(members: pd.DataFrame, total: Ints, side: str) -> dict[str, Any]:
    """Of the members of each total, which are numbered from 0 by `total`."""
    figures = members[["forecast", "centre", "lower", "upper", "level", "target"]]
    forecast, centre, lower, upper, own_level, target = figures.to_numpy(float).T
    is_open, partial = members[["open", "partial"]].to_numpy(bool).T
    banded, counted = ~np.isnan(own_level), ~np.isnan(forecast)
    level = np.full(total.max(initial=-1) + 1, np.nan)
    np.fmin.at(level, total, own_level)
    # A band at a higher level than the total's is drawn in, along a logistic curve.
    to_level = chance.log_odds(level[total]) / chance.log_odds(own_level) if side == "both" else 1
    centre = np.where(banded, centre, forecast)
    below = np.where(banded, (centre - lower) * to_level, 0)
    above = np.where(banded, (upper - centre) * to_level, 0)
    magnitude = np.where(banded, np.abs(forecast), 0)
    unbounded = counted & ~banded & is_open & ~np.isnan(lower)
    amounts = {
        "forecast": forecast,
        "centre": centre,
        "below": below,
        "above": above,
        "below_squared": below**2,
        "above_squared": above**2,
        "magnitude": magnitude,
        "magnitude_squared": magnitude**2,
        "target": np.where(counted, target, np.nan),
    }
    marks = {
        "open": counted & is_open,
        "closed": ~is_open,
        "banded": banded,
        "unbounded": unbounded,
        "no_forecast": ~counted,
        "targets": counted & ~np.isnan(target),
        "partial": partial,
    }
    sums: dict[str, Any] = {
        name: np.bincount(total, np.where(np.isnan(values), 0, values))
        for name, values in amounts.items()
    }
    sums |= {name: np.bincount(total[mark], minlength=len(level)) for name, mark in marks.items()}
    in_total = members.groupby("total")
    return sums | {
        "level": np.where(sums["unbounded"] == 0, level, np.nan),
        "first_row": in_total["row"].first(),
        "first": in_total["name"].first(),
        "last": in_total["name"].last(),
        "unbounded_row": members.row.where(unbounded).groupby(members.total).first(),
    }


def _by_own_errors(totals: dict[str, Any], shares: Floats, alpha: float) -> Floats:
    """Each total's reach, going by its own past errors alone. NaN where they cannot say."""
    size = size_of(totals["magnitude"], totals["magnitude_squared"])
    usable = (totals["banded"] > 1) & (size > 0) & (totals["level"] > 1 - alpha - 1e-9)
    return np.where(usable, shares * size, np.nan)


def _chances(now: Current, members: pd.DataFrame, totals: pd.DataFrame) -> Floats:
    figures = totals[["target", "centre", "lower", "upper", "level"]].to_numpy(float).T
    found = chance.rounded(chance.through_band(*figures))
    # A total of one edition is that edition, and must not show another chance.
    alone = members[members.forecast.notna()].drop_duplicates("total").set_index("total")
    alone = alone.reindex(totals.index)
    same = (totals.open == 1) & (totals.closed == 0) & (totals.target == alone.target)
    if same.any():
        found[same.to_numpy()] = pd.Series(chance.chances(now), now.rows)[alone.row[same]]
    return found
