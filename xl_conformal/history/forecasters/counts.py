"""A forecast from counts to date: two rules for what is still to come, blended by their record.

docs/counts.md describes it. templates/pacing/pickup.py has the same steps as formulas.
"""

from typing import NamedTuple

import numpy as np

from ...core.ranks import Flags, Floats, Ints
from ..checked import History
from .curves import GRACE, Curves

# A show's usual figures come from this many of its editions, each counting for FADE of the next.
OWN_EDITIONS, FADE = 8, 0.5
# This share of the usual final figure is added to both counts that a pace compares, so that a few
# early registrations are not multiplied up. Less is known of a first-time show, so it gets more.
CUSHION, FIRST_TIME_CUSHION = 0.05, 0.1
# With no record, the pace's weight is the share usually counted by now over this one.
TELLING_SHARE = 0.6
LEAST_TRUST, MOST_TRUST = 0.02, 0.9
# The odds on the pace rise by exp(SHARPNESS * its summed lead). The sum is scaled to count for at
# most EVIDENCE editions, so that a rule which is nearly as good stays in the blend.
SHARPNESS, EVIDENCE = 10, 10
# A rough forecast's band is this many times as wide. No band is widened more than MOST_WIDENING.
ROUGH_WIDENING, MOST_WIDENING = 1.5, 3
# A forecast made on its closing day is taken as made this many days before.
MOMENT = 1e-6
# Forecasts keep this many decimals, so that one that is exactly right has an error of exactly 0.
DECIMALS = 9
ROWS_AT_ONCE = 20_000


class Usual(NamedTuple):
    """For each row, what the past editions had counted by then, and what they closed at."""

    by_now: Floats
    final: Floats
    # The plain mean of those finals, by which a show is judged to have shrunk.
    mean_final: Floats
    # Whether any of them had really been counted so early.
    counted: Flags


def fill_forecasts(history: History, since: float | None, always: bool) -> None:
    """A history with any forecast of its own is left alone: its errors and ours would not be alike.
    With `always`, its forecasts are earlier ones of ours, and are replaced.

    A closed edition's rows from before anything had closed get a hindcast, so that it has a score.
    """
    counted = ~np.isnan(history.to_date)
    if not always and not (counted.any() and np.isnan(history.forecast).all()):
        return
    closed = history.eligible(since)
    curves = Curves(history, closed)
    first_close, second_close = np.append(curves.closes, [np.inf, np.inf])[:2]
    day = np.fmin(history.as_of, history.closes - MOMENT)
    on_the_day = counted & (day >= first_close)
    # The very first to close has nothing before it, so it waits for the second.
    hindsight = np.where(history.closes > first_close, history.closes - MOMENT, second_close)
    known_by = np.where(on_the_day, day, hindsight)

    ours, rough = np.full(history.size, np.nan), np.zeros(history.size, bool)
    widening = np.ones(history.size)
    rows = np.flatnonzero(on_the_day | (counted & closed & np.isfinite(hindsight)))
    if len(rows):
        usual, first_time = _usual(curves, rows, known_by[rows])
        judged = (closed & on_the_day)[rows] & ~first_time
        ours[rows] = _blended(history, rows, usual, first_time, judged, known_by[rows])
        rough[rows] = first_time | ~usual.counted
        widening[rows] = _widening(ours[rows], usual.mean_final, rough[rows])

    history.picked_up = True
    history.forecast = np.where(on_the_day, ours, np.nan)
    history.hindcast = np.where(on_the_day, np.nan, ours)
    history.rough = rough | ~np.isnan(history.hindcast)
    history.widening = np.where(on_the_day, widening, 1)
    history.scores_from = float(second_close)


def _usual(curves: Curves, rows: Ints, day: Floats) -> tuple[Usual, Flags]:
    """By the row's own show or, where that has no past, by all the others."""
    # The very first edition is hindcast from a later day, and must not meet itself there.
    before_own = np.fmin(day, curves.history.closes[rows] - MOMENT)
    batches = np.split(np.arange(len(rows)), range(ROWS_AT_ONCE, len(rows), ROWS_AT_ONCE))
    parts = [_of_own_show(curves, rows[batch], before_own[batch]) for batch in batches]
    usual = Usual(*map(np.concatenate, zip(*parts, strict=True)))
    first_time = np.isnan(usual.final)
    borrowed = _of_all_shows(curves, rows[first_time], day[first_time])
    for own, others in zip(usual, borrowed, strict=True):
        own[first_time] = others
    return usual, first_time


def _of_own_show(curves: Curves, rows: Ints, day: Floats) -> Usual:
    """An edition that was not counted so early serves only if none was."""
    latest = curves.of_own_show(rows, day, OWN_EDITIONS)
    known, latest = latest >= 0, np.maximum(latest, 0)
    days = curves.history.days[rows, None]
    in_time = known & (days <= curves.earliest[latest] + GRACE)
    counted = in_time.any(axis=1)
    weights = np.where(counted[:, None], in_time, known) * FADE ** np.arange(OWN_EDITIONS)
    counts, finals = curves.count_at(latest, days), curves.final[latest]
    return Usual(_mean(counts, weights), _mean(finals, weights), _mean(finals, known), counted)


def _mean(values: Floats, weights: Floats | Flags) -> Floats:
    total = weights.sum(axis=1)
    return (weights * values).sum(axis=1) / np.where(total > 0, total, np.nan)


def _of_all_shows(curves: Curves, rows: Ints, day: Floats) -> Usual:
    """The mean share and the geometric mean final of the other closed editions above 0."""
    history = curves.history
    known = np.searchsorted(curves.closes, day, "right")
    own = curves.number[history.edition[rows]]
    own = np.where(own < known, own, -1)
    sums, counted = np.zeros((len(rows), 3)), np.zeros(len(rows), bool)
    order = np.argsort(history.days[rows], kind="stable")
    for at in np.split(order, np.flatnonzero(np.diff(history.days[rows][order])) + 1):
        if not len(at):
            continue
        days, past = history.days[rows[at[0]]], np.arange(known[at].max())
        positive = curves.final[past] > 0
        finals = np.where(positive, curves.final[past], 1)
        shares = curves.count_at(past, np.full(len(past), days)) / finals
        figures = np.column_stack([positive, positive * shares, np.log(finals)])
        in_time = days <= curves.earliest[past, None] + GRACE
        timely, every = (_sums(part, known[at], own[at]) for part in (figures * in_time, figures))
        counted[at] = timely[:, 0] > 0
        sums[at] = np.where(counted[at, None], timely, every)
    editions, shares, logs = sums.T
    final = np.where(editions > 0, np.exp(logs / np.maximum(editions, 1)), 0)
    return Usual(final * shares / np.maximum(editions, 1), final, final, counted)


def _sums(figures: Floats, known: Ints, own: Ints) -> Floats:
    """Of the first `known` rows of figures, without row `own`."""
    sums = np.cumsum(np.vstack([np.zeros(3), figures]), axis=0)[known]
    for place in np.flatnonzero(own >= 0):
        sums[place] = np.delete(figures[: known[place]], own[place], axis=0).sum(axis=0)
    return sums


def _blended(
    history: History, rows: Ints, usual: Usual, first_time: Flags, judged: Flags, day: Floats
) -> Floats:
    count, actual = history.to_date[rows], history.actual[rows]
    by_pickup = count + usual.final - usual.by_now
    # There is no share of a final of 0.
    has_share = usual.final > 0
    share = np.maximum(usual.by_now, 0) / np.where(has_share, usual.final, np.inf)
    cushion = np.where(first_time, FIRST_TIME_CUSHION, CUSHION)
    size_at_pace = (count + cushion * usual.final) / (share + cushion)
    by_pace = np.where(has_share, count + (1 - share) * size_at_pace, by_pickup)

    # Against the usual figure too, lest an edition that came to nothing decide everything.
    size = np.maximum(np.abs(actual), np.abs(usual.final))
    closer_by = np.abs(by_pickup - actual) - np.abs(by_pace - actual)
    judged = judged & (size > 0)
    lead = np.clip(closer_by[judged] / size[judged], -1, 1)
    record = _record(history, rows[judged], lead, day)

    trust = np.clip(share / TELLING_SHARE, LEAST_TRUST, MOST_TRUST)
    odds = trust / (1 - trust) * np.exp(SHARPNESS * record)
    weight = np.where(first_time, 1, odds / (1 + odds))
    forecast = by_pickup + weight * (by_pace - by_pickup)
    # Cancellations cannot take away more than there is.
    forecast = np.where((count >= 0) & (usual.final >= 0), forecast.clip(0), forecast)
    return forecast.round(DECIMALS)


def _record(history: History, rows: Ints, lead: Floats, day: Floats) -> Floats:
    """The pace's mean lead in each edition of any show, summed over those closed by each `day`."""
    order = np.lexsort((history.days[rows], history.edition[rows], history.closes[rows]))
    rows, lead = rows[order], lead[order]
    starts = np.flatnonzero(np.diff(history.edition[rows], prepend=-1))
    means = np.add.reduceat(lead, starts) / np.diff(starts, append=len(rows))
    editions = np.searchsorted(history.closes[rows[starts]], day, "right")
    return np.append(0, np.cumsum(means))[editions] / (1 + editions / EVIDENCE)


def _widening(forecast: Floats, mean_final: Floats, rough: Flags) -> Floats:
    """Past errors understate those of a show that has shrunk: as a share of a count, chance grows
    with the square root of the fall. In tenths, so that a status can say it exactly.
    """
    smaller = (forecast > 0) & (forecast < mean_final)
    fall = np.where(smaller, mean_final, 1) / np.where(smaller, forecast, 1)
    widening = np.minimum(np.sqrt(fall) * np.where(rough, ROUGH_WIDENING, 1), MOST_WIDENING)
    return np.floor(10 * widening + 0.5) / 10
