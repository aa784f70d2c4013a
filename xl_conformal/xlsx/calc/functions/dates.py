"""Dates, in whichever system the workbook counts them."""

import calendar
import datetime as dt

from ..values import is_nearly_whole, require
from .declaring import Here, allow

# Excel has a 29 February 1900, so it and LibreOffice agree only from the day after.
FIRST_DAY = dt.date(1900, 3, 1)


def _date(here: Here, serial: float) -> dt.date:
    require(serial >= 1 and not is_nearly_whole(serial) and serial % 1 < 0.9999)
    date = dt.date.fromordinal(here.epoch + int(serial))
    require(date >= FIRST_DAY)
    return date


def _serial(here: Here, date: dt.date) -> float:
    require(date >= FIRST_DAY and date.toordinal() > here.epoch)
    return date.toordinal() - here.epoch


def _month_start(year: int, month: int) -> dt.date:
    years, month = divmod(month - 1, 12)
    return dt.date(year + years, month + 1, 1)


def _month_end(here: Here, serial: float, months: int) -> dt.date:
    date = _date(here, serial)
    start = _month_start(date.year, date.month + months)
    return start.replace(day=calendar.monthrange(start.year, start.month)[1])


@allow("DATE")
def from_parts(here: Here, year: int, month: int, day: int) -> float:
    require(year >= 1904 and abs(month) < 10_000 and abs(day) < 30_000)
    return _serial(here, _month_start(year, month) + dt.timedelta(day - 1))


@allow("TODAY")
def today(here: Here) -> float:
    return _serial(here, dt.date.today())


@allow("YEAR")
def year_of(here: Here, serial: float) -> float:
    return _date(here, serial).year


@allow("MONTH")
def month_of(here: Here, serial: float) -> float:
    return _date(here, serial).month


@allow("DAY")
def day_of(here: Here, serial: float) -> float:
    return _date(here, serial).day


@allow("WEEKDAY")
def weekday(here: Here, serial: float, numbering: int = 1) -> float:
    require(numbering in (1, 2, 3))
    from_monday = _date(here, serial).weekday()
    return {1: (from_monday + 1) % 7 + 1, 2: from_monday + 1, 3: from_monday}[numbering]


@allow("EOMONTH", lifts=False)
def end_of_month(here: Here, serial: float, months: int) -> float:
    return _serial(here, _month_end(here, serial, months))


@allow("EDATE", lifts=False)
def months_later(here: Here, serial: float, months: int) -> float:
    end = _month_end(here, serial, months)
    return _serial(here, end.replace(day=min(end.day, _date(here, serial).day)))


@allow("DAYS")
def days_between(end: float, start: float) -> float:
    require(end % 1 == 0 == start % 1 and min(end, start) >= 0)
    return end - start
