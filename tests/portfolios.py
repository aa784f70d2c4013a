"""Seeded synthetic histories."""

import numpy as np
import pandas as pd

START = pd.Timestamp("2001-01-01")


def portfolio(editions, checkpoints=21, seed=0, shows=9, gap=40.0, open_editions=0):
    """Weekly checkpoints of exchangeable editions, whose errors grow with the days out."""
    rng = np.random.default_rng(seed)
    edition = np.repeat(np.arange(editions), checkpoints)
    days = np.tile(7 * np.arange(1, checkpoints + 1), editions)
    closes = START + pd.to_timedelta((edition * gap).astype(int), "D")
    forecast = rng.uniform(500, 20_000, shows)[edition % shows]
    actual = forecast * np.exp(rng.normal(0, 0.05, editions))[edition]
    drift = rng.standard_t(5, (editions, checkpoints)).cumsum(axis=1).ravel() * 0.02
    frame = pd.DataFrame(
        {
            "series": np.array([f"Show {i}" for i in range(shows)], object)[edition % shows],
            "edition": 1 + edition // shows,
            "as_of": closes - pd.to_timedelta(days, "D"),
            "outcome_date": closes,
            "forecast": (actual * np.exp(drift)).round(2),
            "actual": np.where(edition < editions - open_editions, actual.round(2), np.nan),
        }
    )
    return frame.sort_values("as_of", kind="stable", ignore_index=True)


def messy(seed, editions=36):
    """Irregular days, shared closing dates, ties, zeros, gaps and every optional column."""
    rng = np.random.default_rng(seed)
    rows = []
    for edition in range(editions):
        closes = START + pd.Timedelta(days=int(rng.integers(0, 22)) * 15)
        actual = float(rng.integers(0, 14)) if rng.random() < 0.9 else np.nan
        group, mark = rng.choice(["big", "small", ""], p=[0.6, 0.3, 0.1]), rng.random()
        for days in rng.choice([0, 1, 3, 7, 10, 14, 30], rng.integers(1, 6), replace=False):
            forecast = float(rng.integers(0, 14)) if rng.random() < 0.93 else np.nan
            spread = rng.integers(1, 5) if rng.random() < 0.8 else np.nan
            rows.append(
                {
                    "series": f"S{edition % 4}",
                    "edition": f"e{edition}",
                    "as_of": closes - pd.Timedelta(days=int(days)),
                    "outcome_date": closes,
                    "forecast": forecast,
                    "actual": actual,
                    "published_lower": forecast - spread,
                    "published_upper": forecast + spread,
                    "to_date": float(rng.integers(0, 8)),
                    "group": str(group),
                    "exclude": "strike" if mark < 0.08 else "",
                    "break": "moved" if mark > 0.92 else "",
                }
            )
    return pd.DataFrame(rows).sort_values("as_of", kind="stable", ignore_index=True)


def planner(products, months, horizon, seed=0, shared=0.0):
    """Monthly versions up to January 2026, each forecasting the last value `horizon` months on.

    Each product wanders. `shared` is the share of each month's variance that all have in common.
    """
    rng = np.random.default_rng(seed)
    size = months + horizon + 1
    steps = np.sqrt(1 - shared) * rng.normal(size=(products, size))
    steps += np.sqrt(shared) * rng.normal(size=size)
    values = (rng.uniform(50, 5_000, (products, 1)) * np.exp(0.03 * steps.cumsum(axis=1))).round(1)
    product, origin, step = np.indices((products, months + 1, horizon)).reshape(3, -1)
    month = origin + step + 1
    starts = pd.date_range(end="2026-01-01", periods=months + 2, freq="MS")
    starts = pd.date_range(starts[0], periods=size + 1, freq="MS")
    frame = pd.DataFrame(
        {
            "series": np.array([f"Product {i}" for i in range(products)], object)[product],
            "edition": starts.strftime("%Y-%m")[month],
            "as_of": starts[origin + 1],
            "outcome_date": starts[month + 1],
            "forecast": values[product, origin],
            "actual": np.where(month <= months, values[product, month], np.nan),
            "target": values[product, 0],
        }
    )
    return frame
