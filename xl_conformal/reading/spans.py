"""A stretch of time as people write it, such as 2026 or "2026-04 to 2026-09", and what is in it."""

import re
from functools import cache

import numpy as np
import pandas as pd

from ..checks.errors import InputError
from ..checks.inputs import label_key
from ..history import spellings
from ..history.checked import History
from ..history.entries import ONE_SERIES, as_text, joined
from ..history.outlook import Span
from ..history.outlook.current import first_rows
from . import period_names
from .period_names import STEPS, Form
from .periods import Periods, start_of_period

EXAMPLES = '2026, 2026-Q3, FY2026 or "2026-04 to 2026-09"'
# A name is its edition's period only if the actual is known within so many days of its end.
LONGEST_WAIT = 120
# Editions that are never more than this many days apart are periods, and not events.
LONGEST_BEAT = 35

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
    editions = _editions(history)
    editions = editions.join(_placed(editions, start, stop, year_end))
    if editions.share.isna().all():
        closes = editions.closes.dropna()
        dates = [spellings.date_text(end(closes)) for end in (min, max) if len(closes)]
        raise InputError(
            f'during: no edition falls in "{text}". The outcome dates are '
            f"{' to '.join(dates) or 'blank'}. Name a period that has some."
        )
    editions["partial"] = _partial(editions, start, stop)
    return Span(text, editions[editions.share.notna()])


def _editions(history: History) -> pd.DataFrame:
    """Those of the history that are not cancelled, and the periods that have only an actual."""
    rows, names = first_rows(history), history.entries.rows
    rows = rows[~np.isnan(history.actual[rows]) | (history.excluded_at[rows] < 0)]
    editions = pd.DataFrame(
        {
            "row": rows,
            "name": names["edition"].to_numpy()[rows],
            "closes": history.closes[rows],
            "actual": history.actual[rows],
            "target": history.target[rows],
        }
    )
    spare = history.entries.unforecast
    if spare is not None and "actual" in spare and history.size:
        spare = spare[spare["actual"].notna()]
        # Any row of its series will do to place it. A series with none has no total.
        firsts = np.unique(history.series, return_index=True)[1].tolist()
        row_of = dict(zip(map(label_key, names["series"].iloc[firsts]), firsts, strict=True))
        shows = spare.get("series", [ONE_SERIES] * len(spare))
        more = spare.rename(columns={"edition": "name", "outcome_date": "closes"})
        more = more.reindex(columns=editions.columns).astype({"name": object})
        more["row"] = np.array([row_of.get(label_key(show), -1) for show in shows], np.intp)
        editions = joined(editions, more[more.row >= 0]).reset_index(drop=True)
    return editions.assign(series=history.series[editions.row.to_numpy()])


def _placed(
    editions: pd.DataFrame, start: float, stop: float, year_end: int | None
) -> pd.DataFrame:
    """For those in the span: the middle of each, and the share that it fills, 0 for an instant."""
    near = editions[editions.closes.between(start - 1, stop + LONGEST_WAIT)]
    lies = cache(lambda name, closes: _lies(name, closes, year_end))
    first, last = np.array(list(map(lies, near.name, near.closes))).reshape(-1, 2).T
    # A week that straddles the edge goes with most of its days.
    middle, share = (first + last) / 2, (last - first) / (stop - start)
    inside = (middle >= start) & (middle < stop) & (share <= 1)
    return pd.DataFrame({"middle": middle, "share": share}, near.index)[inside]


def _partial(editions: pd.DataFrame, start: float, stop: float) -> pd.Series:
    """Whether each edition's series lacks some of the span's periods."""
    series = editions.groupby("series")
    # Periods with names have lengths, and nearly a whole one must be missing.
    usual = series.share.transform("mean")
    missing = 1 - series.share.transform("sum") > 0.85 * usual
    # Those that have only dates can be seen to start late or stop early.
    gaps = editions.sort_values("closes").groupby("series").closes.diff().sort_index()
    beat = gaps.groupby(editions.series).transform("max")
    late, early = series.middle.transform("min") - start, stop - series.middle.transform("max")
    return missing.where(usual > 0, (beat <= LONGEST_BEAT) & ((late >= beat) | (early > beat)))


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
