"""Seeded synthetic shows that keep counts and no forecasts."""

import numpy as np
import pandas as pd

from xl_conformal import pacing_bands

START = pd.Timestamp("2001-01-01")
# The range of the shows' yearly growth.
TRENDS = {
    "steady": (1.0, 1.0),
    "growing": (1.1, 1.5),
    "shrinking": (0.6, 0.9),
    "mixed": (0.6, 1.5),
}
LONGEST_SALE = 140


def registered_by(rng, size, steepness):
    """The count at each number of days out. Registrations arrive at random, faster near the end."""
    due = (1 - np.arange(LONGEST_SALE + 1) / LONGEST_SALE) ** steepness
    arrivals = rng.poisson(size * -np.diff(due, append=0))
    return arrivals[::-1].cumsum()[::-1]


def shows(rng, editions, series=2, trend="mixed", weeks=12, newcomer=False, uneven=True):
    """Annual shows, counted weekly, and each row's true final figure. The last edition is open.

    Each show has its own size, growth and pace, and each edition strays from them. With `newcomer`,
    the open edition is a show's first. With `uneven`, editions close on different weekdays.
    """
    sizes = np.exp(rng.uniform(np.log(150), np.log(3_000), series + 1))
    growth = rng.uniform(*TRENDS[trend], series + 1)
    steepness = 1.5 * np.exp(rng.normal(0, 0.25, series + 1))
    parts = []
    for edition in range(editions + 1):
        year, show = divmod(edition, series)
        closes = 365 * year + 365 * show // series + int(rng.integers(7))
        closes -= 0 if uneven else closes % 7
        if newcomer and edition == editions:
            show = series
        size = sizes[show] * growth[show] ** year * np.exp(rng.normal(0, 0.1))
        counts = registered_by(rng, size, steepness[show] * np.exp(rng.normal(0, 0.1)))
        days = 7 * np.arange(weeks, 0, -1) - (-closes) % 7
        parts.append((show, year, closes, days, counts[days], counts[0]))
    show, year, closes, days, to_date, final = map(np.array, zip(*parts, strict=True))
    frame = pd.DataFrame(
        {
            "series": [f"Show {number}" for number in show.repeat(weeks)],
            "edition": 2001 + year.repeat(weeks),
            "as_of": START + pd.to_timedelta((closes[:, None] - days).ravel(), "D"),
            "outcome_date": START + pd.to_timedelta(closes.repeat(weeks), "D"),
            "to_date": to_date.ravel().astype(float),
            "actual": np.append(final[:-1], np.nan).repeat(weeks),
        }
    )
    return frame, final.repeat(weeks).astype(float)


def coverage_gaps(rng, runs, editions, series, trend, newcomer=False, uneven=False):
    """For each run, the share of the open edition's bands that held, less the level asked for.

    That is the best level that so many closed editions allow.
    """
    alpha, gaps = 1 / (editions + 1), []
    for _ in range(runs):
        frame, final = shows(rng, editions, series, trend, 6, newcomer, uneven)
        bands = pacing_bands(frame, alpha)
        judged = frame.actual.isna() & np.isfinite(bands.upper)
        held = (bands.lower <= final) & (final <= bands.upper)
        gaps.append(held[judged].mean() - (1 - alpha))
    return np.array(gaps)
