"""A synthetic pacing history: nine invented shows, weekly checkpoints, and one venue move."""

import datetime as dt
import random
from typing import Any

SHOWS = {
    "Bakery Expo": 5_200,
    "Boat Show": 18_500,
    "Dental Congress": 3_100,
    "Garden Fair": 24_000,
    "Logistics Forum": 2_400,
    "Packaging Week": 9_800,
    "Robotics Summit": 6_700,
    "Textile Market": 12_400,
    "Water Tech": 4_300,
}
YEARS = (2023, 2024, 2025, 2026)
WEEKS = 12
QUOTED = 0.08
TODAY = dt.date(2026, 6, 15)
MOVED = ("Robotics Summit", 2025)
HEADER = ["series", "edition", "as_of", "outcome_date", "forecast", "actual", "to_date", "break"]


def sample_rows() -> list[list[Any]]:
    # Python promises the same stream from random() in every version, so the templates stay put.
    chance = random.Random(11)

    def noise() -> float:
        return (sum(chance.random() for _ in range(3)) - 1.5) * 2

    rows: list[list[Any]] = []
    for place, (show, size) in enumerate(SHOWS.items()):
        for age, year in enumerate(YEARS):
            closes = dt.date(year, 3, 6) + dt.timedelta(days=27 * place)
            moved = (show, year) == MOVED
            expected = size * (1.04**age + 0.03 * noise())
            actual = round(expected * (0.72 if moved else 1))
            error = 0.0
            for week in range(1, WEEKS + 1):
                error += 0.03 * noise()
                as_of, ahead = closes - dt.timedelta(weeks=week), week / WEEKS
                surprise = (expected / actual - 1) * ahead**0.5
                forecast = round(actual * (1 + error + surprise), -1)
                so_far = round(actual * (1 - 0.8 * ahead**0.7))
                if as_of <= TODAY:
                    final = actual if closes <= TODAY else None
                    rows.append(
                        [
                            show,
                            year,
                            as_of,
                            closes,
                            forecast,
                            final,
                            so_far,
                            "venue move" if moved else None,
                        ]
                    )
    return [HEADER, *sorted(rows, key=lambda row: row[2])]
