"""A synthetic pacing history: nine invented shows, weekly checkpoints, and one venue move."""

import datetime as dt
import random
from collections.abc import Callable, Iterator
from typing import Any

# Each show's month and day, first size, yearly growth, and budget as a share of its trend.
SHOWS = {
    "Bakery Expo": ((2, 12), 5_200, 1.04, 1.0),
    "Boat Show": ((4, 9), 18_500, 1.02, 0.97),
    "Dental Congress": ((6, 19), 3_100, 0.95, 1.0),
    "Garden Fair": ((7, 3), 24_000, 1.09, 1.0),
    "Logistics Forum": ((7, 10), 2_400, 1.12, 0.95),
    "Packaging Week": ((7, 13), 9_800, 0.97, 1.04),
    "Robotics Summit": ((8, 7), 6_700, 1.15, 0.9),
    "Textile Market": ((11, 6), 12_400, 1.0, 1.0),
    "Water Tech": ((8, 21), 4_300, 1.06, 1.08),
}
YEARS = (2023, 2024, 2025, 2026)
WEEKS = 12
QUOTED = 0.08
TODAY = dt.date(2026, 6, 15)
MOVED = ("Robotics Summit", 2025)
# Its registrations stall for this many weeks before today, and its forecaster has not noticed.
STALLED, STALLED_WEEKS = ("Packaging Week", 2026), 3
HEADER = "series edition as_of outcome_date forecast actual to_date break target".split()


def _edition_rows(show: str, year: int, noise: Callable[[], float]) -> Iterator[list[Any]]:
    day, size, growth, ambition = SHOWS[show]
    closes = dt.date(year, *day)
    trend = size * growth ** (year - YEARS[0])
    expected = trend * (1 + 0.03 * noise())
    moved = "venue move" if (show, year) == MOVED else None
    actual = round(expected * (0.72 if moved else 1))
    final, budget = actual if closes <= TODAY else None, round(trend * ambition, -2)
    error = 0.0
    for week in range(1, WEEKS + 1):
        error += 0.03 * noise()
        as_of, ahead = closes - dt.timedelta(weeks=week), week / WEEKS
        surprise = (expected / actual - 1) * ahead**0.5
        forecast = round(actual * (1 + error + surprise), -1)
        if (show, year) == STALLED:
            stalled_at = (closes - TODAY).days / 7 / WEEKS + STALLED_WEEKS / WEEKS
            ahead += 0.7 * max(stalled_at - ahead, 0)
        so_far = round(actual * (1 - 0.8 * ahead**0.7))
        if as_of <= TODAY:
            yield [show, year, as_of, closes, forecast, final, so_far, moved, budget]


def sample_rows() -> list[list[Any]]:
    # Python promises the same stream from random() in every version, so the templates stay put.
    chance = random.Random(11)

    def noise() -> float:
        return (sum(chance.random() for _ in range(3)) - 1.5) * 2

    rows = (row for show in SHOWS for year in YEARS for row in _edition_rows(show, year, noise))
    return [HEADER, *sorted(rows, key=lambda row: row[2])]
