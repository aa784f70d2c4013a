"""Print the tables of docs/counts.md: the error, coverage and cost of forecasts from counts.

python benchmarks/counts.py FOLDER [errors] [coverage] [speed] [--runs N]

FOLDER holds the files that FILES and CONFERENCES name. docs/counts.md says where they are from.
"""

import argparse
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from timing import line, seconds, shown, table

# isort: split
from shows import TRENDS, coverage_gaps, shows

import xl_conformal as xc

SECTIONS = ("errors", "coverage", "speed")
FILES = {
    "Chess": "chess_entries.csv",
    "Hotel": "hotel_weekly_arrivals.csv",
    "RSVPs": "analytics_forward_rsvp_pacing.csv",
}
CONFERENCES, WEEKS = "combined_bookings.csv", 12
# Each conference's audience, and its date.
EVENTS = {
    "D19": ("IT", "2019-11-19"),
    "MSE21": ("Education property", "2021-03-24"),
    "GP21": ("Property", "2021-04-22"),
    "NP21": ("Property", "2021-11-09"),
    "D21": ("IT", "2021-12-09"),
    "SRM22": ("Education", "2022-06-15"),
    "SRM23": ("Education", "2023-06-08"),
}
SEED = 2027


def counts_only(path):
    frame = xc.read_history(path).reset_index(drop=True)
    return frame.drop(columns=["forecast", "published_lower", "published_upper"], errors="ignore")


def conferences(path):
    weekly = pd.read_csv(path, index_col="Weeks Until Event")
    rows = []
    for edition, (series, date) in EVENTS.items():
        counts, closes = weekly[f"Cumulative {edition} Bookings"], pd.Timestamp(date)
        for week in range(1, WEEKS + 1):
            as_of = closes - pd.Timedelta(weeks=week)
            rows.append((series, edition, as_of, closes, 7 * week, counts[week], counts[0]))
    names = ["series", "edition", "as_of", "outcome_date", "days_out", "to_date", "actual"]
    return pd.DataFrame(rows, columns=names)


def plain_pickup(frame):
    """The count, plus the mean that the show's last eight editions added from that far out."""
    forecast = pd.Series(np.nan, frame.index)
    for _, show in frame.groupby("series"):
        closed = show.dropna(subset="actual").sort_values(["outcome_date", "days_out"])
        for days, rows in show.groupby("days_out"):
            past = closed[closed.days_out >= days].drop_duplicates("edition")
            added = past.actual - past.to_date
            for row in rows.itertuples():
                known = (past.outcome_date <= row.as_of) & (past.edition != row.edition)
                forecast[row.Index] = row.to_date + added[known][-8:].mean()
    return forecast


def mean_errors(frame, forecast, rows):
    """As a share of the actual, as a share of the show's mean actual, and in units."""
    error = (forecast - frame.actual).abs()[rows]
    of_actual = error / frame.actual.where(frame.actual > 0)
    of_usual = error / frame.actual.groupby(frame.series).transform("mean")
    return of_actual.mean(), of_usual.mean(), error.mean()


def error_line(name, frame, rows=True):
    bands, plain = xc.pacing_bands(frame, 0.2), plain_pickup(frame)
    rows = rows & frame.actual.notna()
    both, only_ours = rows & plain.notna(), rows & plain.isna() & bands.forecast.notna()
    theirs, ours = (mean_errors(frame, forecast, both) for forecast in (plain, bands.forecast))
    judged = rows & np.isfinite(bands.upper)
    held = (bands.lower <= frame.actual) & (frame.actual <= bands.upper)
    line(
        name,
        f"{plain[rows].notna().mean():.0%} → {bands.forecast[rows].notna().mean():.0%}",
        *(f"{old:.1%} → {new:.1%}" for old, new in zip(theirs[:2], ours[:2], strict=True)),
        f"{theirs[2]:.1f} → {ours[2]:.1f}",
        f"{mean_errors(frame, bands.forecast, only_ours)[0]:.0%}" if only_ours.any() else "",
        *(
            f"{held[part].mean():.0%} of {part.sum():,}" if part.any() else ""
            for part in (judged & both, judged & only_ours)
        ),
    )


def errors(folder, runs):
    table(
        "Mean error, plain pickup → ours",
        *("History", "Rows forecast", "Of the actual", "Of the show's mean", "In units"),
        *("Other rows", "80% bands held", "On other rows"),
    )
    for name, file in FILES.items():
        error_line(name, counts_only(folder / file))
    frame = conferences(folder / CONFERENCES)
    error_line("Conferences", frame)
    error_line("Those, four weeks out", frame, frame.days_out == 28)


def coverage(folder, runs):
    rng, sizes = np.random.default_rng(SEED), range(4, 9)
    table("Coverage", "Shows", "Trend", *(f"{n}: {n / (n + 1):.1%}" for n in sizes))
    designs = {
        "One": {"series": 1},
        "One, uneven days": {"series": 1, "uneven": True},
        "Three": {"series": 3},
        "A first-time one after two": {"series": 2, "newcomer": True},
    }
    largest_error = 0.0
    for name, design in designs.items():
        for trend in TRENDS:
            gaps = [coverage_gaps(rng, runs, n, trend=trend, **design) for n in sizes]
            held = (gap.mean() + n / (n + 1) for gap, n in zip(gaps, sizes, strict=True))
            line(name, trend, *(f"{share:.1%}" for share in held))
            largest_error = max(largest_error, np.std(gaps, axis=1).max() / np.sqrt(runs))
    print(f"\n{runs:,} runs to a cell. The largest standard error is {largest_error:.1%}.")


def speed(folder, runs):
    table("Time and memory", "Editions", "Rows", "pacing_bands", "Given forecasts", "Peak memory")
    for editions in (500, 5_000, 50_000):
        frame, _ = shows(np.random.default_rng(SEED), editions - 1, editions // 10, uneven=False)
        given = frame.assign(forecast=frame.to_date)
        times = [seconds(lambda rows=rows: xc.pacing_bands(rows)) for rows in (frame, given)]
        tracemalloc.start()
        xc.pacing_bands(frame)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        line(f"{editions:,}", f"{len(frame):,}", *map(shown, times), f"{peak / 1e6:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("sections", nargs="*", default=SECTIONS)
    parser.add_argument("--runs", type=int, default=400)
    args = parser.parse_args()
    for section in args.sections:
        {"errors": errors, "coverage": coverage, "speed": speed}[section](args.folder, args.runs)
