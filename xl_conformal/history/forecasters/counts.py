"""A forecast from counts to date: four rules for what is still to come, blended by their record.

docs/counts.md describes it.
"""

import copy
from typing import NamedTuple

import numpy as np

from ...core.ranks import Flags, Floats, Ints
from .. import dated
from ..checked import History
from .curves import Curves

# How many of the latest closed editions are looked at: the show's own, and those of all shows.
OWN_EDITIONS, ALL_EDITIONS = 8, 20
# In a show's recent figures, each edition counts for this share of the one after it.
FADE = 0.4
# This share of the usual final figure is added to both counts that a pace compares, so that a few
# early registrations are not multiplied up. Less is known of a first-time show, so it gets more.
CUSHION, FIRST_TIME_CUSHION = 0.05, 0.1
# With no record, the pace rules' weight is the share usually counted by now over this one.
TELLING_SHARE = 0.6
LEAST_TRUST, MOST_TRUST = 0.02, 0.9
# A rule's weight falls by exp(-SHARPNESS * its summed errors). The sum is scaled to count for at
# most EVIDENCE editions, so that rules which are nearly as good as the best stay in the blend.
SHARPNESS, EVIDENCE = 10, 10
# A rough forecast's band is this many times as wide. No band is widened more than MOST_WIDENING.
ROUGH_WIDENING, MOST_WIDENING = 1.5, 3
# A forecast made on its closing day is taken as made this many days before.
MOMENT = 1e-6
# Forecasts keep this many digits, so that one that is exactly right has an error of exactly 0.
DIGITS = 12
ROWS_AT_ONCE = 5_000


class Guesses(NamedTuple):
    """For each row: a column for what each rule expects to add, and for its first weight."""

    to_come: Floats
    priors: Floats
    # The show's final figure lately, and over all the editions looked at.
    usual_final: Floats
    mean_final: Floats
    first_time: Flags
    # A first-time show, or one that was never counted so early.
    rough: Flags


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
        guesses = _in_batches(curves, rows, known_by)
        weights = _weights(history, rows, guesses, closed & on_the_day, known_by)
        ours[rows] = _blended(history.to_date[rows], guesses, weights)
        rough[rows] = guesses.rough
        widening[rows] = _widening(ours[rows], guesses)

    history.picked_up = True
    history.forecast = np.where(on_the_day, ours, np.nan)
    history.hindcast = np.where(on_the_day, np.nan, ours)
    history.rough = rough | ~np.isnan(history.hindcast)
    history.widening = np.where(on_the_day, widening, 1)
    history.scores_from = float(second_close)


def _in_batches(curves: Curves, rows: Ints, known_by: Floats) -> Guesses:
    batches = np.split(rows, range(ROWS_AT_ONCE, len(rows), ROWS_AT_ONCE))
    parts = [_guesses(curves, batch, known_by[batch]) for batch in batches]
    return Guesses(*map(np.concatenate, zip(*parts, strict=True)))


def _guesses(curves: Curves, rows: Ints, day: Floats) -> Guesses:
    count = curves.history.to_date[rows]
    own = curves.of_own_show(rows, day, OWN_EDITIONS)
    everyone = curves.of_all_shows(rows, day, ALL_EDITIONS)
    first_time = np.isnan(own.finals).sum(axis=1) == OWN_EDITIONS

    # A first-time show is taken to be like the middle one of the others.
    common_share = _median(_share(everyone.counts, everyone.finals))
    common_final = _median(everyone.finals)
    common_count = np.nan_to_num(common_share) * common_final
    recent_count, recent_final = _mean(own.counts, FADE), _mean(own.finals, FADE)
    usual_count = np.where(first_time, common_count, recent_count)
    usual_final = np.where(first_time, common_final, recent_final)
    usual_share = _share(usual_count, usual_final)

    recent_pickup = usual_final - usual_count
    median_pickup = np.where(first_time, recent_pickup, _median(own.finals - own.counts))
    cushion = np.where(first_time, FIRST_TIME_CUSHION, CUSHION)

    def at_pace(share: Floats) -> Floats:
        """What is to come if `share` has been counted. There is no share of a final of 0."""
        size = (count + cushion * usual_final) / (share + cushion)
        return np.where(np.isnan(share), recent_pickup, size * (1 - share))

    to_come = [recent_pickup, median_pickup, at_pace(usual_share), at_pace(common_share)]
    trust = np.clip(np.nan_to_num(usual_share) / TELLING_SHARE, LEAST_TRUST, MOST_TRUST)
    trust[first_time] = MOST_TRUST
    priors = np.column_stack([1 - trust, 1 - trust, trust, trust])
    mean_final = np.where(first_time, common_final, _mean(own.finals))
    return Guesses(
        np.column_stack(to_come), priors, usual_final, mean_final, first_time, ~own.counted
    )


def _share(counts: Floats, finals: Floats) -> Floats:
    return np.maximum(counts, 0) / np.where(finals > 0, finals, np.nan)


def _median(values: Floats) -> Floats:
    """Of each row's numbers, or NaN. Unlike `nanmedian`, it is quick and does not warn."""
    present = (~np.isnan(values)).sum(axis=1)
    middle = np.column_stack([np.maximum(present - 1, 0) // 2, present // 2])
    return np.take_along_axis(np.sort(values, axis=1), middle, axis=1).mean(axis=1)


def _mean(values: Floats, fade: float = 1.0) -> Floats:
    """Of each row's numbers, or 0. Each counts for `fade` of the one to its left."""
    weights = np.where(np.isnan(values), 0, fade ** np.arange(values.shape[1]))
    total = weights.sum(axis=1)
    return np.nansum(weights * values, axis=1) / np.where(total > 0, total, 1)


def _blended(count: Floats, guesses: Guesses, weights: Floats) -> Floats:
    forecast = count + (weights * guesses.to_come).sum(axis=1)
    # Cancellations cannot take away more than there is.
    forecast = np.where((count >= 0) & (guesses.usual_final >= 0), forecast.clip(0), forecast)
    size = np.maximum(np.abs(count), np.abs(guesses.to_come).max(axis=1))
    unit = 10 ** (DIGITS - np.ceil(np.log10(np.where(size > 0, size, 1))))
    return np.round(forecast * unit) / unit


def _widening(forecast: Floats, guesses: Guesses) -> Floats:
    """Past errors understate those of a show that has shrunk: as a share of a count, chance grows
    with the square root of the fall. In tenths, so that a status can say it exactly.
    """
    smaller = (forecast > 0) & (forecast < guesses.mean_final)
    fall = np.where(smaller, guesses.mean_final, 1) / np.where(smaller, forecast, 1)
    widening = np.sqrt(fall) * np.where(guesses.rough, ROUGH_WIDENING, 1)
    return np.minimum(widening, MOST_WIDENING).round(1)


def _weights(
    history: History, rows: Ints, guesses: Guesses, judged: Flags, known_by: Floats
) -> Floats:
    """Each rule's share of the blend, from its errors in all shows under the dated rule.

    First-time shows keep a record apart: what suits them says little about the rest.
    """
    actual = history.actual[rows]
    # Against the usual figure too, lest one edition that came to nothing decide everything.
    size = np.fmax(np.abs(actual), np.where(guesses.first_time, 0, np.abs(guesses.usual_final)))
    misses = np.abs(guesses.to_come - (actual - history.to_date[rows])[:, None])
    errors = np.zeros((history.size, misses.shape[1]))
    errors[rows] = misses / np.where(size > 0, size, np.inf)[:, None]
    first_time = np.zeros(history.size, bool)
    first_time[rows] = guesses.first_time

    then = copy.copy(history)
    then.as_of = np.fmin(known_by, history.closes - MOMENT)
    record = np.zeros_like(errors)
    for at in dated.checkpoints(then, judged, np.zeros(history.size, np.intp)):
        for kind in (False, True):
            alike, asking = first_time[at.donors] == kind, first_time[at.rows] == kind
            totals = np.zeros((len(at.donors) + 1, errors.shape[1]))
            np.cumsum(np.where(alike[:, None], errors[at.donors], 0), axis=0, out=totals[1:])
            editions = at.count(alike)[asking, None]
            record[at.rows[asking]] = totals[at.stop[asking]] / (1 + editions / EVIDENCE)

    behind = record[rows] - record[rows].min(axis=1, keepdims=True)
    weights = guesses.priors * np.exp(-SHARPNESS * behind)
    return weights / weights.sum(axis=1, keepdims=True)
