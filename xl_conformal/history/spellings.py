"""Numbers and dates as people spell them. One file keeps to one convention, or is refused.

Dates become Excel serial numbers, which is how they are held from here on.
"""

import datetime as dt
import math
import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ..checks.inputs import is_blank, is_error_text, not_a_number
from ..core.ranks import Floats

EPOCH = pd.Timestamp("1899-12-30").as_unit("s")
DAY = pd.Timedelta(days=1)
SERIALS = (10_000, 110_000)
# A period may be as early as 1700. Elsewhere a date before 1927 is a number in the wrong column.
EARLIEST_PERIOD = -73_047
_EPOCH_DAY = EPOCH.toordinal()
BLANKS = {"", "na", "n/a", "nan", "nat", "null", "none", "-", "–", "—", "tbd", "tbc"}

# A reading gives what the text means under each convention in which it makes sense.
Reading = dict[str, float]
# None for a day that does not exist.
MaybeReading = dict[str, float | None]
ANY = "any"

# Most cells are like this, and cannot be read two ways, as 1.234 can.
_PLAIN_NUMBER = re.compile(r"-?[0-9]{1,20}(?:\.(?:[0-9]{1,2}|[0-9]{4,}))?")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{others}]\d{{2,3}})*[{others}]\d{{3}}|\d+)"
        rf"(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[+-]?\d+)?"
    )
    for mark, others in ((".", ", '’"), (",", ". '’"))
}
MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
MONTH = rf"(?P<month>(?:{'|'.join(MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?)\.?"
_WEEKDAY = re.compile(
    r"\(?\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?\)?"
)
_CLOCK, _DAY, _GAP = (
    r"(?:[ t,]+(?P<clock>\d\d?:\d\d.*))?",
    r"(?P<day>\d\d?)(?:st|nd|rd|th)?",
    "[-/., ]",
)
_ISO_DATE = re.compile(r"([0-9]{4})-([0-9]{2})-([0-9]{2})")
_NUMERIC_DATE = re.compile(rf"(\d{{1,4}})([-/. ]) ?(\d\d?)\2 ?(\d{{1,4}})\.?{_CLOCK}")
# Spelled out, because a general parser makes a date of anything: "4-6 March 2026" is 2004 to one.
_NAMED_MONTH_DATES = [
    re.compile(form + _CLOCK)
    for form in (
        rf"{_DAY}{_GAP}*{MONTH}{_GAP}*'?(?P<year>\d{{4}}|\d\d)",
        rf"{MONTH}{_GAP}*{_DAY}{_GAP}+'?(?P<year>\d{{4}}|\d\d)",
        rf"(?P<year>\d{{4}}){_GAP}*{MONTH}{_GAP}*{_DAY}",
    )
]


def tidied(text: str) -> str:
    return " ".join(text.split()).lower().removeprefix("'").replace("−", "-")


def read_number(value: Any) -> Reading:
    if isinstance(value, str) and _PLAIN_NUMBER.fullmatch(value):
        return {"." if "." in value else ANY: float(value)}
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        return {} if math.isinf(value) else {ANY: float(value)}
    if not isinstance(value, str):
        return {ANY: math.nan} if is_blank(value) else {}
    text = re.sub(r" ?[$€£¥] ?", "", tidied(value))
    if text in BLANKS:
        return {ANY: math.nan}
    text = f"-{text[1:-1]}" if text[0] + text[-1] == "()" else text
    scale = 100 if text.endswith("%") else 1
    text = text.removesuffix("%").strip()
    readings = {
        mark: float(re.sub(rf"[^\d{mark}e+-]", "", text).replace(",", ".")) / scale
        for mark, pattern in _NUMBER.items()
        if pattern.fullmatch(text)
    }
    return {mark: number for mark, number in readings.items() if math.isfinite(number)}


def _serial(moment: Any) -> float:
    """Times with a zone are put in UTC, so that they compare. Midnight is a plain date."""
    moment = pd.Timestamp(moment)
    if moment.tz is not None and moment != moment.normalize():
        moment = moment.tz_convert("UTC")
    return (moment.tz_localize(None).as_unit("us") - EPOCH) / DAY


def full_year(year: str) -> int:
    return int(year) if len(year) > 2 else int(year) + (2000 if int(year) < 70 else 1900)


def _calendar(year: str, month: str, day: str, clock: str | None) -> float | None:
    try:
        date = dt.date(full_year(year), int(month), int(day))
        return _serial(f"{date} {clock.upper()}") if clock else date.toordinal() - _EPOCH_DAY
    except ValueError:
        return None


def read_date(value: Any, earliest: int = SERIALS[0]) -> Reading:
    # Most are spelled in one of these two ways.
    if type(value) is float and SERIALS[0] <= value <= SERIALS[1]:
        readings: MaybeReading = {ANY: value}
    elif type(value) is str and (match := _ISO_DATE.fullmatch(value)):
        readings = {ANY: _calendar(match[1], match[2], match[3], None)}
    elif is_blank(value) or tidied(str(value)) in BLANKS:
        return {ANY: math.nan}
    else:
        readings = _as_dates(value)
    return {k: v for k, v in readings.items() if v is not None and earliest <= v <= SERIALS[1]}


def _as_dates(value: Any) -> MaybeReading:
    readings: MaybeReading = {}
    text = _WEEKDAY.sub("", tidied(str(value))).strip(" ,")
    if isinstance(value, dt.date | np.datetime64):
        readings[ANY] = _serial(value)
    elif re.fullmatch(r"\d{8}(\.0)?", text):
        readings[ANY] = _calendar(text[:4], text[4:6], text[6:8], None)
    elif re.fullmatch(r"\d{5,6}([.,]\d+)?", text):
        readings[ANY] = float(text.replace(",", "."))
    elif match := _NUMERIC_DATE.fullmatch(text):
        first, mark, middle, last, clock = match.groups()
        if len(first) == 4:
            readings[ANY] = _calendar(first, middle, last, clock)
        elif len(last) in (2, 4):
            readings["dmy"] = _calendar(last, middle, first, clock)
            if mark != "." or readings["dmy"] is None:
                readings["mdy"] = _calendar(last, first, middle, clock)
    elif match := next(filter(None, (form.fullmatch(text) for form in _NAMED_MONTH_DATES)), None):
        month = str(MONTHS.index(match["month"][:3]) + 1)
        readings[ANY] = _calendar(match["year"], month, match["day"], match["clock"])
    return readings


def not_a_date(found: Any) -> str:
    if is_error_text(found):
        return not_a_number(found)
    return f'found "{str(found)[:60]}", not a date. Write it like 2026-03-14.'


class Spelling:
    """Reads columns of one kind, and settles their convention from all of them together."""

    def __init__(
        self,
        read: Callable[[Any], Reading],
        complaint: Callable[[Any], str],
        meanings: dict[str, str],
        remedy: str,
    ) -> None:
        self.read, self.complaint, self.meanings, self.remedy = read, complaint, meanings, remedy

    def parse(
        self,
        cells: pd.DataFrame,
        fail: Callable[[Any, str, str], Any],
        stated: str | None,
        usual: str | None = None,
    ) -> dict[str, Floats]:
        done: dict[str, Floats] = {}
        pending = {}
        for name in cells:
            column = cells[name]
            if (ready := self._already_typed(column)) is not None:
                done[str(name)] = ready
            else:
                codes, distinct = distinct_values(column)
                if (plain := self._all_plain(distinct)) is not None:
                    done[str(name)] = np.append(plain, np.nan)[codes]
                    codes, distinct = _first_with_point(codes, distinct)
                readings = [self.read(value) for value in distinct]
                pending[str(name)] = codes, distinct, readings
                if (code := self._unconverted(distinct, readings)) is not None:
                    fail(cells.index[codes == code][0], str(name), _half_converted(distinct[code]))

        def each() -> Iterable[tuple[str, int, Any, Reading]]:
            for name, (_, distinct, readings) in pending.items():
                for code, (value, reading) in enumerate(zip(distinct, readings, strict=True)):
                    if ANY not in reading:
                        yield name, code, value, reading

        telling = (next(iter(reading)) for *_, reading in each() if len(reading) == 1)
        convention = stated or next(telling, usual)
        for name, code, value, reading in each():
            if not reading:
                problem = self.complaint(value)
            elif convention is None and len(set(reading.values())) > 1:
                ways = " or ".join(self.meanings.values())
                problem = f'"{value}" could have {ways}, and no other row settles it. {self.remedy}'
            elif convention is not None and convention not in reading:
                problem = (
                    f'"{value}" does not have {self.meanings[convention]}, as the rest do. Write '
                    "them all one way."
                )
            else:
                reading[ANY] = reading[convention or next(iter(reading))]
                continue
            fail(cells.index[pending[name][0] == code][0], name, problem)
        for name, (codes, _, readings) in pending.items():
            if name not in done:
                done[name] = np.array([*(reading[ANY] for reading in readings), np.nan])[codes]
        return done

    def _unconverted(self, values: list[Any], readings: list[Reading]) -> int | None:
        return None

    def _all_plain(self, values: list[Any]) -> Floats | None:
        """The values at once, if each is empty or a plain number."""
        if set(map(type, values)) != {str}:
            return None
        if not all(map(_PLAIN_NUMBER.fullmatch, filter(None, values))):
            return None
        return np.array([value or "nan" for value in values], object).astype(float)

    def _already_typed(self, column: Any) -> Floats | None:
        if column.dtype.kind == "m" and column.name == "days_out":
            return (column / DAY).to_numpy(float, na_value=np.nan)
        if column.dtype.kind not in "fiu":
            return None
        values = column.to_numpy(float, na_value=np.nan)
        return None if np.isinf(values).any() else values


class DateSpelling(Spelling):
    def __init__(self, earliest: int) -> None:
        super().__init__(
            partial(read_date, earliest=earliest),
            not_a_date,
            {"dmy": "the day first", "mdy": "the month first"},
            "Write dates like 2026-03-14, or say which: --dates dmy or --dates mdy",
        )

    def _unconverted(self, values: list[Any], readings: list[Reading]) -> int | None:
        """An Excel that expects the other order swaps the dates that it can, and leaves the rest.

        Returns one of the rest, if the column looks like that.
        """
        texts = [code for code, reading in enumerate(readings) if reading and ANY not in reading]
        if not texts or any(len(set(readings[code].values())) > 1 for code in texts):
            return None
        pairs = zip(values, readings, strict=True)
        real = as_datetimes([r[ANY] for value, r in pairs if r and not isinstance(value, str)])
        return texts[0] if (real.day <= 12).all() and (real.day != real.month).any() else None

    def _all_plain(self, values: list[Any]) -> None:
        return None

    def _already_typed(self, column: Any) -> Floats | None:
        if not isinstance(column.dtype, np.dtype) or column.dtype.kind != "M":
            return None
        return ((column - EPOCH) / DAY).to_numpy(float, na_value=np.nan)


def _first_with_point(codes: Any, plain: list[str]) -> tuple[Any, list[Any]]:
    """Of a column of plain numbers, the one that speaks for all in settling the convention."""
    first = next((code for code, value in enumerate(plain) if "." in value), None)
    return np.where(codes == first, 0, -1), [] if first is None else [plain[first]]


def _half_converted(text: str) -> str:
    return (
        f'"{text}" is text, while other cells are real dates, none later than the 12th. Excel has '
        "probably swapped their day and month. Use the original file, or retype them all like "
        "2026-03-14."
    )


def distinct_values(column: pd.Series) -> tuple[Any, list[Any]]:
    """A code for each cell, -1 for blanks, so that each spelling is worked out once."""
    codes, distinct = pd.factorize(column)
    return codes, distinct.to_numpy(object).tolist()


NUMBERS = Spelling(
    read_number,
    not_a_number,
    {".": "a decimal point", ",": "a decimal comma"},
    "Remove the thousands separators, or say which: --decimal . or --decimal ,",
)
DATES = DateSpelling(SERIALS[0])
PERIOD_DATES = DateSpelling(EARLIEST_PERIOD)


def as_datetimes(serials: Any) -> pd.DatetimeIndex:
    seconds = np.round(np.asarray(serials, float) * 86_400)
    blank = np.isnan(seconds)
    moments = EPOCH.to_datetime64() + np.where(blank, 0, seconds).astype("timedelta64[s]")
    return pd.DatetimeIndex(np.where(blank, np.datetime64("NaT", "s"), moments))


def date_text(serial: float) -> str:
    """With its time of day, if it has one."""
    moment = dt.datetime(1899, 12, 30) + dt.timedelta(seconds=round(serial * 86_400))
    return str(moment).removesuffix(" 00:00:00")
