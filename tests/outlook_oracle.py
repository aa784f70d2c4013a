"""The outlook and its total for ranked bands, spelled out slowly from docs/outlook.md."""

import math
from fractions import Fraction
from statistics import median

import numpy as np
import pandas as pd
from oracle import score_of
from portfolios import messy

NAN = math.nan


def known_on(frame, day):
    past = frame[frame.as_of <= day]
    return past.assign(actual=past.actual.where(past.outcome_date <= day))


def midway(seed):
    """A messy history as it stood on one day, with a target for every edition."""
    frame, rng = messy(seed, 60), np.random.default_rng(seed)
    frame["target"] = rng.integers(0, 16, 60)[pd.factorize(frame.edition)[0]].astype(float)
    frame["to_date"] = (frame.to_date**2).where(rng.random(len(frame)) < 0.8)
    frame = frame if seed % 2 else frame.drop(columns="group").assign(group="")
    return known_on(frame, frame.as_of.quantile(rng.uniform(0.2, 0.9)))


def _editions(frame):
    """Each one's rows in order of date, in order of first appearance."""
    frame = frame.assign(days=(frame.outcome_date - frame.as_of).dt.days)
    groups = frame.groupby("edition", sort=False)
    return [sorted(rows.itertuples(), key=lambda row: row.as_of) for _, rows in groups]


def _closed_by(editions, day):
    return [
        rows
        for rows in editions
        if not (pd.isna(rows[0].actual) or rows[0].exclude) and rows[0].outcome_date <= day
    ]


def _scores(editions, row, score):
    found = []
    for rows in _closed_by(editions, row.as_of):
        early = [score_of(other, score) for other in rows if other.days >= row.days]
        early = [each for each in early if each is not None]
        found += early[-1:] if rows[0].group == row.group else []
    return sorted(found)


def _last_time(editions, row):
    own = [rows for rows in _closed_by(editions, row.as_of) if rows[0].series == row.series]
    rows = max(own, key=lambda rows: (rows[0].outcome_date, rows[0].edition), default=[])
    points = {other.days: other.to_date for other in rows if not pd.isna(other.to_date)}
    if not points or max(points) < max(row.days, 1):
        return NAN
    days, counts = zip(*sorted(({0: rows[0].actual} | points).items()), strict=True)
    return np.interp(row.days, days, counts)


def _percent(chance):
    return median([1, math.floor(100 * chance + Fraction(1, 2)), 99]) / 100


def _band(row, scores, alpha, score):
    """Lower, upper, level and chance."""
    n, f, target = len(scores), row.forecast, row.target
    scale = abs(f) if score == "relative" else 1
    if pd.isna(f) or scale == 0:
        return NAN, NAN, NAN, NAN
    if not n:
        return -math.inf, math.inf, NAN, NAN
    k = math.ceil((n + 1) * (1 - alpha))
    q, level = (scores[k - 1], 1 - alpha) if k <= n else (scores[-1], Fraction(n, n + 1))
    needed = Fraction(abs(target - f)) / Fraction(scale)
    larger = sum(1 if each > needed else Fraction(each == needed, 2) for each in scores)
    beyond = (larger + Fraction(1, 2)) / (2 * (n + 1))
    chance = 1 if target <= 0 else beyond if target > f else 1 - beyond
    return max(float(f - q * scale), 0), float(f + q * scale), float(level), _percent(chance)


def outlook(frame, alpha, score):
    editions, lines = _editions(frame), []
    still_open = [rows for rows in editions if pd.isna(rows[0].actual) and not rows[0].exclude]
    for rows in sorted(still_open, key=lambda rows: rows[0].outcome_date):
        forecasts = [row for row in rows if not pd.isna(row.forecast)]
        counts = [row for row in rows if not pd.isna(row.to_date)]
        row, before = (forecasts or rows)[-1], forecasts[-2:-1]
        f, c = row.forecast, counts[-1].to_date if counts else NAN
        f0, c0 = (before[0].forecast, before[0].to_date) if before else (NAN, NAN)
        band = _band(row, _scores(editions, row, score), alpha, score)
        lines.append(
            {
                "edition": row.edition,
                "as_of": row.as_of,
                "forecast": f,
                **dict(zip(("lower", "upper", "level", "chance"), band, strict=True)),
                "to_date": c,
                "last_time": _last_time(editions, counts[-1]) if counts else NAN,
                "change": f - f0,
                "target": row.target,
                "forecast below the count": f < c,
                "forecast moved fivefold": 0 < 5 * f <= f0 or 0 < 5 * f0 <= f,
                "count moved fivefold": c0 >= 10 and (5 * c <= c0 or (c >= 5 * c0 and c > f0)),
            }
        )
    return pd.DataFrame(lines)


def correlation(frame, today, score):
    used = []
    for rows in _closed_by(_editions(frame), today):
        sizes = [(score_of(row, score), row.actual > row.forecast) for row in rows]
        signed = [size if above else -size for size, above in sizes if size is not None]
        if signed and rows[0].as_of < rows[0].outcome_date:
            lean = sum(signed) / (sum(map(abs, signed)) or 1)
            used.append((lean, rows[0].as_of, rows[0].outcome_date))
    pairs = [(a, b) for a in used for b in used if a is not b and a[1] < b[2] and b[1] < a[2]]
    squares, dates = sum(a[0] ** 2 for a, _ in pairs), len({a[2] for a, _ in pairs})
    if not squares:
        return 0.5
    return (dates * median([0, sum(a[0] * b[0] for a, b in pairs) / squares, 1]) + 1.5) / (
        dates + 3
    )


def total(frame, alpha, score):
    """Forecast, lower, upper, level, target and chance, where two editions or more have bands."""
    each = outlook(frame, alpha, score)
    rho = correlation(frame, each.as_of.max(), score)
    each = each.dropna(subset="forecast")
    forecast, target = each.forecast.sum(), each.target.sum()
    if (each.upper == math.inf).any():
        return [forecast, -math.inf, math.inf, NAN, target, NAN]
    banded = each.dropna(subset="level")
    level = banded.level.min()

    def reach(sides):
        drawn_in = sides * math.atanh(level) / np.arctanh(banded.level)
        return math.sqrt(
            sum(
                a * b * (1 if i == j else rho)
                for i, a in drawn_in.items()
                for j, b in drawn_in.items()
            )
        )

    below, above = reach(banded.forecast - banded.lower), reach(banded.upper - banded.forecast)
    widths = (target - forecast) / (above if target > forecast else below)
    chance = 1 / (1 + ((1 + level) / (1 - level)) ** widths)
    return [forecast, forecast - below, forecast + above, level, target, _percent(chance)]


def reach_by_past_totals(banded, alpha, side):
    """How far above its forecast the total of what is open reaches, a day at a time.

    `banded` is a history with its ranked bands, in which every edition is forecast on every day.
    """

    def joined(parts, rho):
        return math.sqrt((1 - rho) * sum(p * p for p in parts) + rho * sum(parts) ** 2)

    today, needed, shares = banded.as_of.max(), [], []
    closed = banded[(banded.outcome_date <= today) & (banded.upper < math.inf)]
    for _, day in closed.groupby("as_of"):
        centre = np.minimum(day.forecast, day.upper)
        if (day.upper > centre).sum() > 1:
            error = (day.actual - centre).sum()
            error = abs(error) if side == "both" else max(error, 0)
            apart, together = (joined(day.upper - centre, rho) ** 2 for rho in (0, 1))
            needed.append((error**2 - apart) / (together - apart))
            shares.append(error / joined(day.forecast.abs(), 0.5))
    n = len(needed)
    k = math.ceil((n + 1) * (1 - alpha))
    rho = (n * min(max(sorted(needed)[k - 1], 0), 1) + 3 * 0.5) / (n + 3)
    now = banded[banded.actual.isna()].sort_values("as_of").groupby(["series", "edition"]).last()
    reaches = now.upper - now.forecast
    by_own_errors = sorted(shares)[k - 1] * joined(now.forecast.abs(), 0.5)
    return min((joined(reaches, rho) + by_own_errors) / 2, reaches.sum())
