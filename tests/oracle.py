"""The dated rule, spelled out slowly and in exact fractions."""

import math
from collections import defaultdict
from fractions import Fraction

import pandas as pd


def score_of(row, score):
    if score == "cqr":
        return (
            None
            if pd.isna(row.published_lower)
            else Fraction(max(row.published_lower - row.actual, row.actual - row.published_upper))
        )
    if pd.isna(row.forecast):
        return None
    divisor = {
        "absolute": 1,
        "relative": abs(row.forecast),
        "ape": row.actual * (row.forecast > 0),
    }[score]
    return (
        abs(Fraction(row.actual) - Fraction(row.forecast)) / Fraction(divisor)
        if divisor > 0
        else None
    )


def band_of(row, score, q, floor):
    centre = row.published_lower if score == "cqr" else row.forecast
    if pd.isna(centre) or (score in ("relative", "ape") and centre == 0):
        return math.nan, math.nan
    if math.isinf(q):
        return -q, q
    f = Fraction(centre)
    if score == "cqr":
        lower, upper = f - q, Fraction(row.published_upper) + q
    elif score == "ape":
        lower, upper = f / (1 + q), f / (1 - q) if q < 1 else math.inf
    else:
        reach = q * (abs(f) if score == "relative" else 1)
        lower, upper = f - reach, f + reach
    least = {"none": -math.inf, "zero": 0, "to_date": row.to_date}[floor]
    return (math.inf, -math.inf) if lower > upper else (max(lower, least), max(upper, least))


def donors(rows, row, score, since):
    chosen = {}
    for other in rows:
        closed = (
            not pd.isna(other.actual)
            and since <= other.outcome_date <= row.as_of
            and not other.exclude
        )
        early_enough = other.outcome_date - other.as_of >= row.outcome_date - row.as_of
        if (
            closed
            and early_enough
            and other.group == row.group
            and score_of(other, score) is not None
        ):
            chosen[other.edition] = other
    return list(chosen.values())


def replay(frame, alpha, score, gamma=0, floor="none", since="1990-01-01"):
    """Lower, upper, n and the level, for a frame in date order."""
    rows, results = list(frame.itertuples()), {}
    fewest = math.ceil(1 / alpha) - 1
    for row in rows:
        past = donors(rows, row, score, pd.Timestamp(since))
        shares = defaultdict(list)
        for other in past:
            if other.as_of < other.outcome_date and results[other.Index][2] >= fewest:
                lower, upper = results[other.Index][:2]
                shares[other.outcome_date].append(not lower <= other.actual <= upper)
        level = alpha + gamma * sum(
            alpha - Fraction(sum(misses), len(misses)) for misses in shares.values()
        )
        scores = sorted(score_of(other, score) for other in past if other.edition != row.edition)
        k = math.ceil((len(scores) + 1) * (1 - level))
        q = (
            math.inf
            if k > len(scores) or len(scores) < fewest
            else -math.inf
            if k < 1
            else scores[k - 1]
        )
        results[row.Index] = (*band_of(row, score, q, floor), len(scores), level)
    return pd.DataFrame(
        list(results.values()), list(results), ["lower", "upper", "n", "alpha_t"]
    ).astype(float)
