"""How a method's earlier bands had fared by each row's day."""

from typing import NamedTuple

import numpy as np

from ..core import bands
from ..core.ranks import Ints
from . import dated
from .checked import History
from .methods.replay import Replay
from .rules import Rules


class Record(NamedTuple):
    """How many such bands had closed, how many held, and on how many dates they closed."""

    closed: Ints
    held: Ints
    dates: Ints


def record_of(history: History, rules: Rules, replay: Replay, wanted: Ints | None = None) -> Record:
    """The bands of the forecasts that speak for a row under the dated rule, unless unbounded.

    Given `wanted` rows, the record of any other is left at 0.
    """
    banded = replay.scored & (replay.q < np.inf)
    missed = banded & (bands.side_missed(history.actual, replay.band) != 0)
    if rules.whole_path:
        missed = np.bincount(history.edition, missed)[history.edition] > 0
    held = banded & ~missed
    record = Record(*np.zeros((3, history.size), np.intp))
    for at in dated.batches(history, replay.scored, history.group, wanted):
        record.closed[at.rows] = at.count(banded[at.donors])
        record.held[at.rows] = at.count(held[at.donors])
        record.dates[at.rows] = at.dates(banded[at.donors])
    return record
