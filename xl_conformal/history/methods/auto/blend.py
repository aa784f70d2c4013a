"""Judge the rivals by their record, and average their bounds in favour of the best."""

from typing import NamedTuple

import numpy as np

from ....core import bands
from ....core.bands import Band
from ....core.ranks import Floats
from ...checked import History
from .past import Pasts, ratio
from .rivals import JUDGED_AT, Rival

# The half-life of a record, in closing dates.
RECORD_MEMORY = 100
# In a series' record, its group's counts for this many of its own rows.
GROUP_ROWS = 60
# A rival's weight is exp(-SHARPNESS * the share by which its score is behind the best).
SHARPNESS = 7
# The published band's score is cut by exp(-HEAD_START), which fades with this half-life.
HEAD_START, HEAD_START_MEMORY = 1.5, 5
# Widths are multiplied by exp(STRETCH * the blend's excess miss rate). That rate starts from so
# many rows of none, and is never taken as less than LEAST_EXCESS.
STRETCH, CALM_ROWS, LEAST_EXCESS = 2.5, 20, -0.05


class Standing(NamedTuple):
    """A row of weights for each rival, and the group's mean interval scores so far."""

    weights: Floats
    of_split: Floats
    of_best: Floats


def standing(
    history: History, pasts: Pasts, field: list[Rival], split_band: Band, floor: Floats
) -> Standing:
    size = pasts.series.mean_at_close(np.abs(history.actual))

    def loss(band: Band) -> Floats:
        score = bands.interval_score(history.actual, bands.floored(band, floor), JUDGED_AT)
        return ratio(np.where(np.isfinite(score), score, np.nan), size)

    records = np.empty((len(field), history.size))
    for record, rival in zip(records, field, strict=True):
        record[:] = loss(rival.judged_band)
    # Where a rival had no band it is given the mean loss, so that it neither gains nor loses.
    middling = ratio(np.nansum(records, axis=0), (~np.isnan(records)).sum(axis=0))

    def filled(losses: Floats) -> Floats:
        return np.where(np.isnan(losses), middling, losses)

    # Where the ranked band had none, it takes the loss of the first shape, which is most like it.
    split_loss = loss(split_band)
    split_loss = filled(np.where(np.isnan(split_loss), records[0], split_loss))
    of_split = pasts.group.mean(split_loss, RECORD_MEMORY)
    of_best = np.full(history.size, np.nan)
    for record, rival in zip(records, field, strict=True):
        losses, credit = filled(record), _credit(rival, pasts)
        of_group = pasts.group.mean(losses, RECORD_MEMORY)
        record[:] = (pasts.series.total(losses, RECORD_MEMORY) + GROUP_ROWS * of_group) * credit
        record[np.isnan(rival.judged)] = np.nan
        of_best = np.fmin(of_best, np.where(np.isnan(record), np.nan, of_group * credit))
    return Standing(_weights(records), of_split, of_best)


def _credit(rival: Rival, pasts: Pasts) -> Floats | float:
    """A few closing dates say little, and the publisher may know what the history does not."""
    if not rival.published:
        return 1.0
    return np.exp(-HEAD_START * 0.5 ** (pasts.group.dates / HEAD_START_MEMORY))


def _weights(records: Floats) -> Floats:
    """Overwrites the records, which are the largest array held."""
    best = np.fmin.reduce(records, axis=0)
    for record in records:
        behind = np.where(record == best, 0, ratio(record, best) - 1)
        record[:] = np.nan_to_num(np.exp(-SHARPNESS * behind))
    records[0, np.isnan(best)] = 1
    records /= records.sum(axis=0)
    return records


def band(
    history: History, pasts: Pasts, field: list[Rival], weights: Floats
) -> tuple[Band, Floats]:
    """The band, and the forecast as corrected. The bound of an open side is infinite or NaN."""

    def average(values: list[Floats], stretch: Floats | float = 1.0) -> Floats:
        total = np.zeros(history.size)
        for rival, weight, value in zip(field, weights, values, strict=True):
            # The published band has been rescaled already.
            scaled = weight if rival.published else weight * stretch
            total += scaled * np.where(weight > 0, value, 0)
        return total

    centre = average([rival.centre for rival in field])
    judged = average([rival.judged for rival in field])
    missed = np.abs(bands.side_missed(history.actual, Band(centre - judged, centre + judged)))
    stretch = _stretch(pasts, np.where(np.isnan(field[0].judged), np.nan, missed))
    below = average([rival.below for rival in field], stretch)
    above = average([rival.above for rival in field], stretch)
    # A published band may be lopsided, so its middle is no correction of the forecast.
    corrected = average([history.forecast if rival.published else rival.centre for rival in field])
    return Band(centre - below, centre + above), corrected


def _stretch(pasts: Pasts, missed: Floats) -> Floats:
    """Wider if the blend has been missing too often, and narrower if too seldom."""
    surplus = pasts.group.total(missed - JUDGED_AT, RECORD_MEMORY)
    excess = surplus / (pasts.group.count(missed, RECORD_MEMORY) + CALM_ROWS)
    return np.exp(STRETCH * np.maximum(excess, LEAST_EXCESS))
