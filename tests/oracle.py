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


def signed_scores(row, score):
    """How far below and how far above the actual fell."""
    if score == "cqr":
        return Fraction(row.published_lower - row.actual), Fraction(
            row.actual - row.published_upper
        )
    above = score_of(row, score) * (1 if row.actual > row.forecast else -1)
    return -above, above


def kth(scores, level):
    k = math.ceil((len(scores) + 1) * (1 - level))
    return math.inf if k > len(scores) else -math.inf if k < 1 else sorted(scores)[k - 1]


def least_of(rows, row, floor):
    if floor != "auto":
        return {"none": -math.inf, "zero": 0, "to_date": row.to_date}[floor]
    known = [o.actual for o in rows if o.outcome_date <= row.as_of and o.edition != row.edition]
    return -math.inf if any(value < 0 for value in [*known, row.forecast]) else 0


def band_of(row, score, below, above, least, side):
    centre = row.published_lower if score == "cqr" else row.forecast
    if pd.isna(centre) or (score == "relative" and centre == 0) or (score == "ape" and centre <= 0):
        return math.nan, math.nan
    if -math.inf in (below, above):
        return math.inf, -math.inf
    f = Fraction(centre)
    if score == "cqr":
        lower, upper = f - below, Fraction(row.published_upper) + above
    elif score == "ape":
        lower, upper = (
            f / (1 + below) if below < math.inf else -math.inf,
            f / (1 - above) if above < 1 else math.inf,
        )
    else:
        scale = abs(f) if score == "relative" else 1
        lower, upper = f - below * scale, f + above * scale
    raised = (lower if lower == -math.inf else max(lower, least)), max(upper, least)
    crossed = lower > upper if side == "both" else raised[0] > raised[1]
    return (math.inf, -math.inf) if crossed else raised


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


def replay(frame, alpha, score, gamma=0, floor="none", since="1990-01-01", side="both"):
    """The band, n, the level, the closing dates and the record, for a frame in date order."""
    rows, results, speakers, bounded = list(frame.itertuples()), {}, {}, {}
    share = Fraction(1, 2) if side == "tails" else 1
    fewest = math.ceil(1 / (alpha * share)) - 1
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
        others = [other for other in past if other.edition != row.edition]
        pairs = [signed_scores(other, score) for other in others]
        below = above = math.inf
        if len(others) >= fewest and side == "both":
            below = above = kth([max(pair) for pair in pairs], level)
        elif len(others) >= fewest:
            below = math.inf if side == "upper" else kth([p[0] for p in pairs], level * share)
            above = math.inf if side == "lower" else kth([p[1] for p in pairs], level * share)
        band = band_of(row, score, below, above, least_of(rows, row, floor), side)
        results[row.Index] = (*band, len(others), level, len({o.outcome_date for o in others}))
        speakers[row.Index], bounded[row.Index] = others, min(below, above) < math.inf
    for row in rows:
        closed = [other for other in speakers[row.Index] if bounded[other.Index]]
        held = [o for o in closed if results[o.Index][0] <= o.actual <= results[o.Index][1]]
        results[row.Index] += (len(closed), len(held), len({o.outcome_date for o in closed}))
    names = "lower upper n alpha_t closing_dates record_closed record_held record_dates"
    return pd.DataFrame(list(results.values()), list(results), names.split()).astype(float)
