"""Pieces of formula that several sheets of the pacing workbook share.

A name such as h_actual is a column of "Pacing history", and a place in it is a row of that sheet.
Likewise e_ is Editions, r_ Errors, a_ Adaptive, o_ Outlook, c_ Counts, p_ Pickup and s_ Stored.

They keep to what Excel 2019, LibreOffice, formualizer and formulon agree on. So no function is
applied to each cell of a range, a stretch of a column starts and ends with INDEX, and it goes
through INDEX(..., 0) before it is compared.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from ...history.entries import ONE_SERIES, UNMARKED
from ...sheet import formulas as f
from ..tables import Column

# A checkpoint's code is its days out plus this much for each edition, so one lookup finds both.
EDITION = "1E+5"
# Likewise a date plus this much for each series or group sorts by the one, then the other.
BLOCK = "1E+6"
# A criterion is text with 15 digits, so a date in one needs this much room.
SLACK = "1E-7"
# A few seconds, in days: less than any gap between dates, and more than rounding can lose.
MOMENT = "1E-4"
NEVER, NO_FLOOR = "1E+9", "-1E+99"
ANY_NUMBER = '">-1E+99"'
_WILDCARDS = {"~": "¦t", "*": "¦s", "?": "¦q"}
_UNMARKED = "{" + ",".join(map(f.text, UNMARKED)) + "}"


def working(
    key: str,
    title: str,
    formula: str | None,
    shown: str | None = None,
    array: bool = False,
    cheap: bool = False,
    size: int | None = None,
) -> Column:
    return Column(key, title, 11, shown or "0", "working", formula, array, cheap=cheap, size=size)


def given(key: str, formula: str) -> str:
    """Blank on the rows where that column is."""
    return f'IF({{{key}}}="","",{formula})'


def counted_to(count: str) -> str:
    """1, 2, 3 down a table, and blank past `count`."""
    return f'IF({{#}}>{count},"",{{#}})'


def at(name: str, place: str) -> str:
    return f"INDEX({name},{place})"


def blank_or(name: str, place: str) -> str:
    """Blank where the cell is, rather than 0."""
    return f'IF({at(name, place)}="","",{at(name, place)})'


def number_at(name: str, place: str) -> str:
    return f'IF(ISNUMBER({at(name, place)}),{at(name, place)},"")'


def stretch(name: str, first: str, last: str) -> str:
    return f"{at(name, first)}:{at(name, last)}"


def each(name: str, first: str, last: str) -> str:
    """A stretch that can be compared cell by cell."""
    return f"INDEX({stretch(name, first, last)},0)"


def searchable(text: str) -> str:
    """The text with nothing that MATCH would take for a wildcard."""
    for wildcard, stand_in in _WILDCARDS.items():
        text = f'SUBSTITUTE({text},"{wildcard}","{stand_in}")'
    return text


def marked_rows(name: str, edition: str, first: str, last: str) -> str:
    """How many of an edition's rows have a mark in that column, other than "no" and its like."""
    own = f"({each('h_no', first, last)}={edition})"
    return f'SUMPRODUCT({own}*1)-SUMPRODUCT({own}*({each(name, first, last)}&""={_UNMARKED}))'


def place_among(key: str, name: str) -> str:
    """Of this row's `key` in its own column, from the least. Ties keep their order."""
    ties = f"SUMPRODUCT(--({{{key}^}}={{{key}}}))"
    first_of_them = f"MATCH({{{key}}},{name},0)={{#}}"
    return given(key, f"RANK({{{key}}},{name},1)+IF({first_of_them},0,{ties})")


def row_of(edition: str, days: str) -> str:
    """An edition's row at a checkpoint, or #N/A."""
    return f"MATCH({edition}*{EDITION}+{days},h_code,0)"


class Where(NamedTuple):
    """A test on a column of the history, such as h_days >= 7."""

    key: str
    test: str
    value: str

    def as_criterion(self) -> str:
        return f"h_{self.key}," + (f'"{self.test}"&' if self.test != "=" else "") + self.value

    def as_array(self) -> str:
        """Text and blanks pass some comparisons with a number, and no criterion."""
        name = f"h_{self.key}"
        passes = f"({name}{self.test}{self.value})"
        return passes if self.test in ("=", "<>") else f"{passes}*ISNUMBER({name})"


def has(key: str) -> Where:
    return Where(key, ">", NO_FLOOR)


def _most(end: str, key: str, tests: Sequence[Where], as_array: bool) -> str:
    if as_array:
        return f"{end}(IF({'*'.join(test.as_array() for test in tests)},h_{key}))"
    return f"_xlfn.{end}IFS(h_{key},{','.join(test.as_criterion() for test in tests)})"


def _either_way(spelled: Callable[[bool], str]) -> str:
    """Some programs take only one criterion. They fail, and work it out as a slower array."""
    return f"IFERROR({spelled(False)},{spelled(True)})"


def latest_row(*tests: Where) -> str:
    """Of the history's rows that pass, the one with the latest date, or 0. An array formula."""

    def spelled(as_array: bool) -> str:
        on_the_day = Where("as_of", "=", _most("MAX", "as_of", tests, as_array))
        return _most("MAX", "row", [*tests, on_the_day], as_array)

    return _either_way(spelled)


def nearest_row(end: str, *tests: Where) -> str:
    """The one with the MIN or MAX days out, or #N/A. An array formula."""
    return f"MATCH({_either_way(partial(_most, end, 'code', tests))},h_code,0)"


def known_errors(edition: str, known: str, checkpoint: str) -> str:
    """The dated rule: the errors at a checkpoint, of the editions of a group closed by a day."""
    return f"INDEX(errors,{at('e_from', edition)},{checkpoint}):INDEX(errors,{known},{checkpoint})"


def errors_for(row: str) -> str:
    return known_errors(at("h_no", row), at("h_known", row), at("h_checkpoint", row))


def from_top(n: str, alpha: str) -> str:
    """The k-th smallest of n errors is this far from the largest. Under 1, there is none."""
    return f"INT(({n}+1)*{alpha}+1E-9)"


def scorable(forecast: str) -> str:
    return f"INDEX(scorable,SIGN({forecast})+2)"


def unit(forecast: str) -> str:
    """What an error of 1 comes to. A speck is added since Excel refuses 0^0."""
    return f"(ABS({forecast})+1E-99)^exponent"


def error(forecast: str, actual: str) -> str:
    """Signed. It fails where the actual is blank, or is a divisor and not above 0."""
    return f"({actual}-{forecast})/IF(ape,MAX({actual},0),{unit(forecast)})"


def widening(row: str) -> str:
    return f"IF(picked_up,{at('p_widening', row)},1)"


def floor(forecast: str, as_of: str, count: str, edition: str) -> str:
    lifted = f"OR({as_of}>={at('e_floor_ends', edition)},{forecast}<floor_from)"
    return f'IF(by_count,IF({count}="",{NO_FLOOR},{count}),IF({lifted},{NO_FLOOR},0))'


def floor_for(row: str) -> str:
    return floor(*(at(f"h_{key}", row) for key in ("forecast", "as_of", "to_date", "no")))


def bound(upper: bool, forecast: str, margin: str, least: str, too_few: str = "") -> str:
    """One end of a band. Under ape, `margin` is a share of the actual; otherwise it is in units."""
    sign, inverse = "+-" if upper else "-+"
    value = f"MAX({least},IF(ape,{forecast}/(1{inverse}{margin}),{forecast}{sign}{margin}))"
    tests = [too_few] * bool(too_few) + [f"ape*N({margin})>=1"] * upper
    if not tests:
        return value
    test = tests[0] if len(tests) == 1 else f"OR({','.join(tests)})"
    return f"IF({test},{f.UNBOUNDED},{value})"


def best_bound(upper: bool, row: str) -> str:
    """A row's ranked band or, with too few editions for the level, the best that it can have."""
    margin = at("h_margin", row)
    band = bound(upper, at("h_forecast", row), margin, floor_for(row))
    return f"IF(ISNUMBER({margin}),{band},{margin})"


def best_level(row: str) -> str:
    n = at("h_n", row)
    return f'IF(ISNUMBER({at("h_margin", row)}),IF({n}<needed,{n}/({n}+1),1-alpha),"")'


def is_learned(row: str) -> str:
    """Whether a stored band stands in for the row's ranked one."""
    return f"IF(stale,FALSE,{at('s_learned', row)}=1)"


def shown_bound(upper: bool, row: str) -> str:
    stored = at("s_auto_upper" if upper else "s_auto_lower", row)
    return f"IF({is_learned(row)},{stored},{best_bound(upper, row)})"


def last_before_close(edition: str) -> str:
    """The row of a closed edition's last forecast, or 0. An array."""
    early = Where("days", ">", "0"), Where("as_of", "<", at("e_closes", edition))
    return latest_row(Where("no", "=", edition), has("forecast"), *early)


def name_of(edition: str) -> str:
    """With its series, unless that goes without saying."""
    series, name = at("e_series", edition), at("e_edition", edition)
    is_said = f'OR({series}="{ONE_SERIES}",ISNUMBER(FIND({series},{name})))'
    return f'IF({is_said},"",{series}&" ")&{name}'


def kept(name: str, place: str) -> str:
    """A stored value, withheld once any input has changed."""
    return f'IF(stale,"",{blank_or(name, place)})'


def rounded_chance(chance: str) -> str:
    return f"MEDIAN(0.01,ROUND({chance},2),0.99)"


def log_odds(level: str) -> str:
    return f"LN((1+{level})/(1-{level}))"
