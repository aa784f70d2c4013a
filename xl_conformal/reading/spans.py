"""A stretch of time as people write it, such as 2026 or "2026-04 to 2026-09", and what is in it."""

import re

import numpy as np
import pandas as pd

from ..checks.errors import InputError
from ..history import spellings
from ..history.checked import History
from ..history.entries import as_text
from ..history.outlook import Span
from . import period_names
from .period_names import STEPS, Form
from .periods import Periods, start_of_period

EXAMPLES = '2026, 2026-Q3, FY2026 or "2026-04 to 2026-09"'
# A name is its edition's period only if the actual is known within so many days of its end.
LONGEST_WAIT = 120

Stretch = tuple[float, float]


def span_of(history: History, during: object, year_end: int | None) -> Span:
    """An edition named for a period lies where that period does. Any other lies at its close."""
    text = as_text(during)
    ends = [_asked(part, year_end) for part in re.split(r"(?i) to ", text, maxsplit=1)]
    start, stop = ends[0][0], ends[-1][1]
    if stop <= start:
        raise InputError(f'during: "{text}" ends before it starts. Put the earlier one first.')
    names = history.entries.rows["edition"]
    if "fy" in text.lower() and not year_end and not any(n[:2] == "FY" for n in names.unique()):
        raise InputError(
            f'during: "{text}" depends on when the fiscal year ends. Give year_end (--year-end 3 '
            'for March), or its months, as in "2025-04 to 2026-03".'
        )
    near = np.flatnonzero((history.closes >= start - 1) & (history.closes <= stop + LONGEST_WAIT))
    which, distinct = pd.MultiIndex.from_arrays(
        [names.iloc[near], history.closes[near]]
    ).factorize()
    lies = np.array([_lies(name, closes, year_end) for name, closes in distinct]).reshape(-1, 2)
    first, last = np.full((2, history.size), np.nan)
    first[near], last[near] = lies[which].T
    # A week that straddles the edge goes with most of its days.
    middle, share = (first + last) / 2, (last - first) / (stop - start)
    inside = (middle >= start) & (middle < stop) & (share <= 1)
    if not inside.any():
        closes = history.closes[~np.isnan(history.closes)]
        dates = [spellings.date_text(end(closes)) for end in (np.min, np.max) if len(closes)]
        raise InputError(
            f'during: no edition falls in "{text}". The outcome dates are '
            f"{' to '.join(dates) or 'blank'}. Name a period that has some, such as {EXAMPLES}."
        )
    return Span(text, inside, np.where(share > 0, share, np.nan))


def _asked(text: str, year_end: int | None) -> Stretch:
    readings = period_names.readings(text)
    # Four digits are a year, and five are the date that a cell holds.
    if (day := _day(text)) is not None and not readings.keys() - {STEPS}:
        return day, day + 1
    for form, place in readings.items():
        return _stretch(form, place, year_end)
    raise InputError(f'during: found "{text[:60]}", not a period. Write it like {EXAMPLES}.')


def _day(text: str) -> float | None:
    days = set(spellings.read_date(text).values())
    return days.pop() if len(days) == 1 and text.strip() else None


def _stretch(form: Form, place: period_names.Place, year_end: int | None) -> Stretch:
    start = start_of_period(form, place, (year_end or 12) if form.fiscal else 12)
    period = Periods(np.array([start], float), form.months, 1 if form == STEPS else 7)
    return start, float(period.end[0])


def _lies(name: str, closes: float, year_end: int | None) -> Stretch:
    """An event, or a period named by a date, is an instant."""
    for form, place in period_names.readings(name).items():
        start, end = _stretch(form, place, year_end)
        # An annual show is named for its year too, but closes before that ends.
        if -1 <= closes - end <= LONGEST_WAIT:
            return start, end
    day = _day(name)
    instant = day if day is not None and 0 <= closes - day <= LONGEST_WAIT else closes
    return instant, instant
