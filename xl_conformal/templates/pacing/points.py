"""The points of the charts, and where the Board draws each range.

A chart would plot a blank as 0, so a point with nothing of its own repeats its neighbour.
"""

from .. import formats
from ..tables import QUANTITY, Column, Layout
from . import lines, summary
from . import terms as t
from .kind import MOST_CURVES
from .terms import at, working

LEVEL_POINTS, POINTS, PERIODS = 200, 40, 36
CURVES = range(MOST_CURVES + 1)


def _level() -> tuple[Column, ...]:
    """Every row if they fit, and else an even sample."""
    sampled = f"ROUND(1+({{#}}-1)*(last_row-2)/{LEVEL_POINTS - 1},0)"
    level = at("h_next_alpha", "{audit_row}+1")
    columns = {
        "audit_row": (
            "Forecast no.",
            f"MAX(1,IF(last_row<={LEVEL_POINTS},MIN({{#}},last_row-1),{sampled}))",
        ),
        "level": ("Level", f"IF(ISNUMBER({level}),{level},IF({{#}}=1,N(audit_alpha),{{<}}))"),
        "aim": ("Aim", "N(audit_alpha)"),
    }
    return tuple(working(key, *column, size=LEVEL_POINTS) for key, column in columns.items())


def _sampled_row(curve: int, needs: str, otherwise: str) -> str:
    """Rows of one edition at even steps from its first checkpoint to its last, of those that have
    a number in `needs`. Another takes the row of the next point, and the last one `otherwise`.
    """
    far, near = f"curve{curve}_from", f"curve{curve}_to"
    # The last two points share a row, so that one of them can be given to the final figure.
    code = f"{far}+({near}-{far})*MIN(({{#}}-1)/{POINTS - 2},1)"
    row = f'MATCH(_xlfn.MINIFS(h_code,h_code,">"&{code}-1E-5),h_code,0)'
    fallback = f"IF({{#}}={POINTS},{otherwise},{{>}})"
    return f"IF({far}=0,0,IF(ISNUMBER(INDEX({needs},{row})),{row},{fallback}))"


def _at_row(row: str, formula: str, otherwise: str = "0") -> str:
    return f"IF({{{row}}}=0,{otherwise},{formula})"


def _published(key: str, sign: str) -> str:
    own = at(f"h_published_{key}", "{fan_row}")
    quoted = f"{{fan}}{sign}N(plus_minus)*ABS({{fan}})"
    return _at_row("fan_row", f"IF(ISNUMBER({own}),{own},{quoted})")


def _fan() -> tuple[Column, ...]:
    banded = "COUNT({fan_lower},{fan_upper})=2"
    sampled = _sampled_row(0, "h_forecast", "0")
    # An area needs two dates, so a lone forecast is drawn from the day before.
    lone = "IF(AND({#}=1,{fan_row}=chosen_row),1,0)"
    columns = {
        "fan_row": (
            "Fan's row",
            f"IF(chosen_row=0,0,IF({{#}}={POINTS},chosen_row,{sampled}))",
            None,
        ),
        "fan_date": (
            "Date",
            _at_row("fan_row", f"{at('h_as_of', '{fan_row}')}-{lone}", "{#}"),
            formats.DATE,
        ),
        "fan": ("Forecast", _at_row("fan_row", at("h_forecast", "{fan_row}")), QUANTITY),
        "fan_lower": (
            "Lower",
            _at_row("fan_row", t.shown_bound(False, "{fan_row}"), '""'),
            QUANTITY,
        ),
        "fan_upper": (
            "Upper",
            _at_row("fan_row", t.shown_bound(True, "{fan_row}"), '""'),
            QUANTITY,
        ),
        "fan_base": ("Below the range", f"IF({banded},{{fan_lower}},{{fan}})", QUANTITY),
        "fan_band": ("Range", f"IF({banded},{{fan_upper}}-{{fan_lower}},0)", QUANTITY),
        "fan_top": ("Top of the range", "{fan_base}+{fan_band}", QUANTITY),
        "fan_target": ("Budget", 'IF(chosen_target="",{fan},chosen_target)', QUANTITY),
        "quoted_lower": ("Published lower", _published("lower", "-"), QUANTITY),
        "quoted_upper": ("Published upper", _published("upper", "+"), QUANTITY),
    }
    return tuple(working(key, *column, size=POINTS) for key, column in columns.items())


def _pace(curve: int) -> tuple[Column, ...]:
    """Days to go are negative, so time runs to the right. A past edition ends on its final."""
    row, no = f"pace{curve}_row", f"curve{curve}_no"
    final = f"N({at('e_actual', no)})" if curve else "0"
    ends = f"AND({{#}}={POINTS},{no}>0)" if curve else "FALSE"
    # A curve that is missing shrinks to the first point of this edition's.
    missing = (f"INDEX(w_pace0_{axis},1)" if curve else "0" for axis in ("days", "count"))
    days, count = (
        f"IF({ends},{end},{_at_row(row, value, none)})" if curve else _at_row(row, value, none)
        for end, value, none in zip(
            (f"MAX(0,{{pace{curve}_days<}})", final),
            (f"-{at('h_days', f'{{{row}}}')}", at("h_to_date", f"{{{row}}}")),
            missing,
            strict=True,
        )
    )
    name = f"Edition {curve} back" if curve else "This edition"
    return (
        working(
            row,
            f"{name}: row",
            f"IF(uses_to_date,{_sampled_row(curve, 'h_to_date', f'curve{curve}_last')},0)",
            size=POINTS,
        ),
        working(f"pace{curve}_days", f"{name}: days", days, size=POINTS),
        working(f"pace{curve}_count", f"{name}: count", count, QUANTITY, size=POINTS),
    )


def _timeline() -> tuple[Column, ...]:
    """The chosen series' latest editions, found from the last point up."""
    series = f"chosen_series*{t.BLOCK}"
    limit = f"IF({{#}}={PERIODS},timeline_end,INDEX(e_timeline,MAX({{>}},1))-{t.MOMENT})"
    found = f'_xlfn.MAXIFS(e_timeline,e_timeline,"<"&{limit})'
    edition = f"IF(timeline_end=0,0,IF({found}<{series},N({{>}}),MATCH({found},e_timeline,0)))"
    lower, upper = (at(f"o_{key}", "{period_line}") for key in ("lower", "upper"))
    banded = f"IF({{period_line}}=0,FALSE,COUNT({lower},{upper})=2)"
    value = "N(IF({period_line}=0,INDEX(e_actual,{period_no}),INDEX(o_forecast,{period_line})))"
    # A period's actual is known at its end, which is the first moment of the next.
    date = f"{at('e_closes', '{period_no}')}-IF(periods,MIN(1,grid_step),0)"
    columns = {
        "period_no": ("Timeline's edition", edition, None),
        "period_line": ("Its line", "IFERROR(MATCH({period_no},o_no,0),0)", None),
        "period_date": ("Its date", _at_row("period_no", date, "{#}"), formats.DATE),
        "period": ("Actual, then forecast", _at_row("period_no", value), QUANTITY),
        "period_base": ("Below its range", f"IF({banded},{lower},{{period}})", QUANTITY),
        "period_top": ("Top of its range", f"IF({banded},{upper},{{period}})", QUANTITY),
    }
    return tuple(working(key, *column, size=PERIODS) for key, column in columns.items())


LAYOUT = Layout(
    "Workings",
    "xlc_points",
    "w",
    (
        *_level(),
        *_fan(),
        *(column for curve in CURVES for column in _pace(curve)),
        *_timeline(),
        *lines.COLUMNS,
        *summary.STRETCH_COLUMNS,
        working(
            "series", "Series to pick from", 'IFERROR(INDEX(e_series,MATCH({#},e_listed,0)),"")'
        ),
    ),
)


def _curve_cells(curve: int) -> dict[str, tuple[str, str]]:
    no, later = f"curve{curve}_no", f"curve{curve - 1}_no"
    earlier = f'_xlfn.MAXIFS(e_past,e_past,"<"&INDEX(e_timeline,{later})-{t.MOMENT})'
    found = f"IF({earlier}<chosen_series*{t.BLOCK},0,MATCH({earlier},e_past,0))"
    edition = f"IF({later}=0,0,IFERROR({found},0))" if curve else "IF(withheld,0,chosen_no)"
    name = f"Edition {curve} back" if curve else "Edition charted"
    short = f'TRIM(SUBSTITUTE({at("e_edition", no)},{at("e_series", no)},""))'
    return {
        no: (name, edition),
        f"curve{curve}_name": (
            "Its name",
            f'IF({no}=0," ",IF({short}="",{at("e_edition", no)}&"",{short}))',
        ),
        f"curve{curve}_last": (
            "Its last count's row",
            t.latest_row(t.Where("no", "=", no), t.has("to_date")),
        ),
        f"curve{curve}_from": ("Its first checkpoint", f"_xlfn.MAXIFS(h_code,h_no,{no})"),
        f"curve{curve}_to": ("Its last", f"_xlfn.MINIFS(h_code,h_no,{no})"),
    }


_OPEN_OF_SERIES = "COUNTIF(o_series_no,chosen_series)"
# The timeline stops where the Board's lines do, so that there is room for the past.
_LAST_LINE = "INDEX(e_timeline,INDEX(o_no,MAX(w_line)))"
CELLS = {
    "chosen_target": (
        "Its target or, once closed, its final",
        f"IF(chosen_line=0,{t.blank_or('e_actual', 'chosen_no')},"
        f"{t.blank_or('o_target', 'chosen_line')})",
    ),
    "one_series": (
        "The Board lists that series alone",
        f"AND(periods,open_count>lines_shown,{_OPEN_OF_SERIES}>1)",
    ),
    "timeline_end": (
        "The timeline's end",
        f"IF(withheld,0,IFERROR(IF(one_series,{_LAST_LINE}+{t.MOMENT},NA()),(chosen_series+1)*{t.BLOCK}))",
    ),
} | {name: cell for curve in CURVES for name, cell in _curve_cells(curve).items()}
