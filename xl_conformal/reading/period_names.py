"""Periods as people spell them: 2024-01, Jan-24, 2024Q1, 2024-W05, FY24, 2024-25, or just 7."""

import datetime as dt
import re
from functools import lru_cache
from typing import NamedTuple

from ..history import spellings
from ..history.entries import as_text
from ..history.spellings import MONTH, MONTHS, full_year

YEARS = range(1700, 2200)
LAST_STEP = 70_000


class Form(NamedTuple):
    """A way to divide time. `months` is 0 for weeks and steps."""

    unit: str
    months: int
    fiscal: bool = False


MONTHLY, WEEKLY, YEARLY = Form("month", 1), Form("week", 0), Form("year", 12)
QUARTERLY, HALF_YEARLY, STEPS = Form("quarter", 3), Form("half-year", 6), Form("step", 0)
FISCAL_YEARS = YEARLY._replace(fiscal=True)
# Where a whole column fits several, the first is meant.
FORMS = (MONTHLY, QUARTERLY, HALF_YEARLY, WEEKLY, YEARLY, FISCAL_YEARS, STEPS)

# The year, and which of its periods. A fiscal year goes by the year in which it ends.
Place = tuple[int, int]

_GAP = r"[-/.:_ ,]*"
_YEAR = r"(?:cy ?)?['’]?(?P<year>\d{4}|\d\d)"
_FISCAL = r"(?:(?P<fy>fy) ?['’]?)?(?P<first>\d{4}|\d\d)(?:[-/–](?P<second>\d{4}|\d\d))?"
_PARTS = {
    MONTHLY: r"(?:m|p|month |period )(?P<part>\d\d?)",
    QUARTERLY: r"(?:(?:q|qtr ?|quarter )(?P<part>[1-4])|(?P<before>[1-4])q)",
    HALF_YEARLY: r"(?:h(?P<part>[12])|(?P<before>[12])h)",
    WEEKLY: r"(?:w|wk ?|cw ?|kw ?|week ?)(?P<part>\d\d?)",
}
# Compiled only if a period is ever read.
_WITH_PART = [
    (form, pattern)
    for form, part in _PARTS.items()
    for year in (_YEAR, _FISCAL)
    for pattern in (year + _GAP + part, part + _GAP + year)
]
_NAMED_MONTH = [re.compile(MONTH + _GAP + _YEAR), re.compile(_YEAR + _GAP + MONTH)]
# German Excel saves a month as "Mrz 24". Its other eight are spelled as in English.
_GERMAN = {"mrz": "mar", "mär": "mar", "mai": "may", "okt": "oct", "dez": "dec"}
_NUMBERED = [
    re.compile(r"(?P<year>\d{4})(?:[-/_ ]|\.(?=\d\d)|(?=\d\d))(?P<part>\d\d?)"),
    re.compile(r"(?P<part>\d\d?)[-/. ](?P<year>\d{4})"),
]
_STEP = re.compile(r"(?:(?:t|p|m|w|wk|step|period|month|week|day)[ _]?)?(\d{1,5})")
_FILLER = re.compile(
    r"(?<![a-z])(?:(?:re)?forecasts?|fcst|fcast|fc|version|ver|v|vintage|cycle|plan|budget|"
    r"outlook|projections?|baseline|estimate|snapshot|rolling|made|issued|as[ _]of|as[ _]at|in|on)"
    r"(?![a-z])",
    re.I,
)


def without_filler(label: object) -> object:
    """The period in the name of a version, such as Jan 2023 in "Jan 2023 forecast"."""
    return _FILLER.sub("", label).strip(" _-:.()") or label if isinstance(label, str) else label


def readings(value: object) -> dict[Form, Place]:
    """What it would be under each form that it fits."""
    text = spellings.tidied(as_text(value))
    return _readings(text) if len(text) < 30 else {}


@lru_cache(4_096)
def _readings(text: str) -> dict[Form, Place]:
    found: dict[Form, Place] = {}
    english = re.sub(r"[^\W\d]+", lambda word: _GERMAN.get(word[0], word[0]), text)
    for pattern in _NAMED_MONTH:
        if match := pattern.fullmatch(english):
            found[MONTHLY] = full_year(match["year"]), MONTHS.index(match["month"][:3]) + 1
    for pattern in _NUMBERED:
        if match := pattern.fullmatch(text):
            found[MONTHLY] = found[WEEKLY] = int(match["year"]), int(match["part"])
    for form, spelling in _WITH_PART:
        if match := re.fullmatch(spelling, text):
            part = int(match["part"] or match["before"])
            if "year" in match.re.groupindex:
                found[form] = full_year(match["year"]), part
            elif form.months and (year := _fiscal_year(match)):
                found[form._replace(fiscal=True)] = year, part
    if match := re.fullmatch(r"(?:cy ?)?(\d{4})[aef]?", text):
        found[YEARLY] = int(match[1]), 1
    if (match := re.fullmatch(_FISCAL, text)) and (year := _fiscal_year(match)):
        found[FISCAL_YEARS] = year, 1
    found = {form: place for form, place in found.items() if _exists(form, *place)}
    if (match := _STEP.fullmatch(text)) and int(match[1]) <= LAST_STEP:
        found[STEPS] = 0, int(match[1])
    return found


def _fiscal_year(match: re.Match[str]) -> int | None:
    first = full_year(match["first"])
    if match["second"]:
        return first + 1 if str(first + 1).endswith(match["second"]) else None
    return first if match["fy"] else None


def _exists(form: Form, year: int, part: int) -> bool:
    if year not in YEARS:
        return False
    last = 12 // form.months if form.months else dt.date(year, 12, 28).isocalendar().week
    return 1 <= part <= last


def name(form: Form, year: int, part: int) -> str:
    """One spelling for each period, so that files that spell it differently still agree."""
    if form == STEPS:
        return str(part)
    suffix = {
        "year": "",
        "half-year": f"-H{part}",
        "quarter": f"-Q{part}",
        "month": f"-P{part:02}" if form.fiscal else f"-{part:02}",
        "week": f"-W{part:02}",
    }
    return f"{'FY' * form.fiscal}{year}{suffix[form.unit]}"
