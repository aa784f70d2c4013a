"""The steady beat of a plain series: from dates to numbered periods, and back."""

import re
from typing import NamedTuple

import numpy as np

from ... import wording
from ...core.ranks import Floats, Ints

SECOND = 1 / 86_400
# Far less than any period, and far more than a date's rounding error.
MOMENT = SECOND / 4
WEEKDAYS = "Mon Tue Wed Thu Fri Sat Sun".split()
# The months or days that each lasts. Numbered steps are dated a day apart.
UNITS = {
    "year": (12, 0.0),
    "half-year": (6, 0.0),
    "quarter": (3, 0.0),
    "month": (1, 0.0),
    "week": (0, 7.0),
    "day": (0, 1.0),
    "hour": (0, 1 / 24),
    "step": (0, 1.0),
}
WEEKS_IN_YEAR, MOST_IN_DAY = 52, 288
_DAY_0 = np.datetime64("1899-12-30")
_WORDS = re.compile(
    rf"(?P<horizon>[1-9]\d*) (?:(?P<unit>{'|'.join(UNITS)})|"
    r"(?P<size>[1-9]\d*(?:\.\d+)?|0\.\d*[1-9]\d*)-(?P<small>day|minute) period)s?"
    rf"(?:,(?P<weekdays>(?: (?:{'|'.join(WEEKDAYS)}))+))?"
)


def _dates(serials: Floats | float) -> np.ndarray:
    return _DAY_0 + np.floor(serials).astype("timedelta64[D]")


def _serials(dates: np.ndarray) -> Floats:
    return (dates.astype("datetime64[D]") - _DAY_0).astype(float)


def weekday_numbers(serials: Floats) -> Ints:
    """0 for a Monday."""
    return (np.floor(serials).astype(np.intp) - 2) % 7


class Calendar(NamedTuple):
    """Period 0 starts at `anchor`. Each lasts so many `months` or so many `days`."""

    anchor: float
    months: int = 0
    days: float = 0.0
    # For daily values that skip some days of the week, the others, as in "Mon Tue Wed Thu Fri".
    weekdays: str = ""
    numbered: bool = False

    @property
    def length(self) -> float:
        """In days, on average."""
        return self.days or self.months * 365.25 / 12

    @property
    def season(self) -> int | None:
        """The periods in a year, a week or a day. Numbered steps do not say."""
        if self.numbered:
            return None
        if self.months:
            return 12 // self.months
        if self.days == 1:
            return len(self.weekdays.split()) or 7
        cycle = WEEKS_IN_YEAR * 7 if self.days > 1 else 1
        periods = round(cycle / self.days)
        return (
            periods if abs(periods * self.days - cycle) < SECOND and periods <= MOST_IN_DAY else 1
        )

    @property
    def unit(self) -> str:
        if self.numbered:
            return "step"
        for unit, (months, days) in UNITS.items():
            if months == self.months and abs(days - self.days) < MOMENT:
                return unit
        size = f"{self.days:g}-day" if self.days > 1 else f"{self.days * 1440:.10g}-minute"
        return f"{size} period"

    def words(self, horizon: int) -> str:
        """As in "12 months". With any period's start, that is enough to make the calendar again."""
        return wording.count(horizon, self.unit) + f", {self.weekdays}" * bool(self.weekdays)

    @property
    def _first_month(self) -> tuple[np.ndarray, float]:
        """The anchor's month, and how far into its month a period starts."""
        month = _dates(self.anchor).astype("datetime64[M]")
        return month, self.anchor - float(_serials(month))

    def containing(self, instants: Floats) -> Ints:
        """The period that each falls in. A day that is skipped counts with the next."""
        if self.weekdays:
            return np.busday_count(_dates(self.anchor), _dates(instants), self.weekdays).astype(
                np.intp
            )
        if self.days:
            return np.floor((instants - self.anchor) / self.days).astype(np.intp)
        month, into = self._first_month
        apart = _dates(instants - into).astype("datetime64[M]") - month
        return apart.astype(np.intp) // self.months

    def starts(self, periods: Ints) -> Floats:
        if self.weekdays:
            return _serials(
                np.busday_offset(_dates(self.anchor), periods, "forward", self.weekdays)
            )
        if self.days:
            return np.round((self.anchor + periods * self.days) * 86_400) / 86_400
        month, into = self._first_month
        return _serials(month + periods * self.months) + into

    def ends(self, periods: Ints) -> Floats:
        return self.starts(periods) + 1 if self.weekdays else self.starts(periods + 1)


def from_words(words: str, anchor: float) -> tuple[Calendar, int] | None:
    """The calendar and the horizon that `Calendar.words` spelled, if it did."""
    found = _WORDS.fullmatch(words)
    if not found or (found["weekdays"] and found["unit"] != "day"):
        return None
    if found["unit"]:
        months, days = UNITS[found["unit"]]
    else:
        months, days = 0, float(found["size"]) / (1440 if found["small"] == "minute" else 1)
    weekdays = (found["weekdays"] or "").strip()
    calendar = Calendar(anchor, months, days, weekdays, found["unit"] == "step")
    if weekdays:
        # From a day that is skipped, counts back in time would be one out.
        calendar = Calendar(float(calendar.starts(np.zeros(1, np.intp))[0]), 0, 1.0, weekdays)
    return calendar, int(found["horizon"])
