"""The Outlook sheet: pacing_outlook's row for each open edition, and total_band's sum of them."""

from ...history.outlook import flags
from ...sheet import formulas as f
from .. import formats
from ..tables import QUANTITY, Column, Layout
from . import terms as t
from .terms import Where, at, given, working


def _latest_with(key: str, *tests: Where) -> str:
    return t.latest_row(Where("no", "=", "{no}"), t.has("days"), t.has(key), *tests)


def _from_row(name: str, key: str) -> str:
    return f'IF(N({{{key}}})=0,"",{t.number_at(name, f"{{{key}}}")})'


def _stored(key: str) -> str:
    return t.kept(f"s_open_{key}", "{line}+1")


def _ranked_or_stored(key: str, ranked: str) -> str:
    return given("row", f"IF({{learned}}=1,{_stored(key)},{ranked})")


# Last time's count, on the line between its two counts either side of this one's days out.
_DAYS = at("h_days", "{count_row}")
_SERIES = f"{{series_no}}*{t.BLOCK}"
_LATEST_PAST = (
    f'_xlfn.MAXIFS(e_past,e_past,"<"&{_SERIES}+{at("h_as_of", "{count_row}")}+{t.MOMENT})'
)
_PAST = f'IF(N({{count_row}})=0,"",IF({_LATEST_PAST}<{_SERIES},"",MATCH({_LATEST_PAST},e_past,0)))'
_COUNTED = Where("no", "=", "{past}"), t.has("to_date")
_FURTHER, _NEARER = (
    f'IFERROR({t.nearest_row(end, *_COUNTED, Where("days", side, _DAYS))},"")'
    for end, side in (("MIN", ">="), ("MAX", "<"))
)
_FAR_DAYS, _FAR_COUNT = at("h_days", "{further}"), at("h_to_date", "{further}")
_CLOSING = f"{_FAR_DAYS}-MAX({at('e_closes', '{past}')}-{at('h_as_of', '{further}')},0)"
_ALONG = (
    f"IF({_FAR_DAYS}={_DAYS},0,MIN(({_FAR_DAYS}-{_DAYS})/MAX({_FAR_DAYS}-{{near_days}},1E-9),1))"
)

_ERRORS = t.errors_for("{row}")
_NEEDED = f"ABS({{target}}-{{forecast}})/IF(ape,MAX({{target}},1E-99),{t.unit('{forecast}')})"
# An error of just the size needed counts for a half.
_AS_LARGE = "+".join(f'COUNTIF({_ERRORS},">="&{{needs}}{sign}1E-9)' for sign in "-+")
_CHANCE = (
    f"IF({{target}}<={t.floor_for('{row}')},1,IF({{target}}>{{forecast}},{{tail}},1-{{tail}}))"
)
_RANKED_CHANCE = given("tail", t.rounded_chance(_CHANCE))


def _along_curve(target: str, centre: str, lower: str, upper: str, level: str) -> str:
    """The chance of a target, on a logistic curve through a band. Blank if any of it is missing."""
    reach = f"MAX(IF({target}>{centre},{upper}-{centre},{centre}-{lower}),1E-99)"
    off = f"({target}-{centre})/{reach}*{t.log_odds(level)}"
    # A band of no width is sure to reach its own figure.
    odds = f"IF(AND({target}={centre},{centre}={lower}),0,EXP(MEDIAN(-700,{off},700)))"
    return f'IFERROR({t.rounded_chance(f"1/(1+{odds})")},"")'


# A stored chance is for the stored target. Until a refresh, another is read off the band.
_LEARNED_CHANCE = (
    f'IF({{target}}&""={at("s_open_target", "{line}+1")}&"",{_stored("chance")},'
    f"{_along_curve('{target}', '{centre}', '{lower}', '{upper}', '{level}')})"
)

_LOW, _HIGH = (f"{end}({{forecast}},{{forecast_before}})" for end in ("MIN", "MAX"))
_ROSE = f"AND({{to_date}}>={flags.JUMP}*{{count_before}},{{to_date}}>{{forecast_before}})"
_SLIPS = {
    "below_count": ("{forecast},{to_date}", "AND({forecast}<{to_date},NOT(picked_up))"),
    "forecast_jump": (
        "{forecast},{forecast_before}",
        f"AND({_LOW}>0,{_HIGH}>={flags.JUMP}*{_LOW})",
    ),
    "count_jump": (
        "{to_date},{count_before}",
        f"AND({{count_before}}>={flags.SMALL_COUNT},"
        f"OR({_ROSE},{flags.JUMP}*{{to_date}}<={{count_before}}))",
    ),
}
STORED_FLAGS = tuple(name for name in flags.WORDS if name not in _SLIPS)
_SLIP_WORDS = "&".join(
    f'IF(COUNT({needs})<2,"",IF({test},"; {flags.WORDS[name]}",""))'
    for name, (needs, test) in _SLIPS.items()
)
_EDITIONS = f.count(at("h_n", "{row}"), "closed edition")
_LIVE_STATUS = f.first_of(
    ('{forecast}=""', '"no band: no forecast"'),
    ('{lower}=""', '"no band: this kind of error cannot scale the forecast"'),
    ('{level}=""', '"unbounded: no edition has closed with a forecast this far out"'),
    otherwise=f'{f.percent("{level}")}&" band from "&{_EDITIONS}'
    f'&IF({at("e_breaks", "{no}")}>0,"; follows a break","")'
    f'&IF(picked_up,IF({at("p_rough", "{row}")}=1,"; rough",""),"")',
)


def _reach(side: str) -> str:
    """A band at a higher level than the total's is drawn in, along a logistic curve."""
    scaled = f"ABS({{{side}}}-{{centre}})*{t.log_odds('ranked_level')}/{t.log_odds('{level}')}"
    return f'IF(COUNT({{level}},{{{side}}})<2,"",{scaled})'


def _figure(key: str, title: str, formula: str, shown: str = QUANTITY, width: float = 11) -> Column:
    return Column(key, title, width, shown, formula=formula)


LAYOUT = Layout(
    "Outlook",
    "xlc_outlook",
    "o",
    (
        Column("series", "Series", 24, None, "label", given("no", at("e_series", "{no}"))),
        Column("edition", "Edition", 14, None, "label", given("no", at("e_edition", "{no}"))),
        _figure("closes", "Outcome date", given("no", at("e_closes", "{no}")), formats.DATE, 12),
        _figure("as_of", "As of", given("row", at("h_as_of", "{row}")), formats.DATE, 12),
        _figure("forecast", "Forecast", _from_row("h_forecast", "forecast_row")),
        _figure("lower", "Lower", _ranked_or_stored("lower", t.best_bound(False, "{row}"))),
        _figure("upper", "Upper", _ranked_or_stored("upper", t.best_bound(True, "{row}"))),
        _figure(
            "level", "Level", _ranked_or_stored("level", t.best_level("{row}")), formats.PERCENT, 8
        ),
        _figure("to_date", "To date", _from_row("h_to_date", "count_row")),
        _figure(
            "last_time",
            "Last time",
            given("further", f"{_FAR_COUNT}+({{near_count}}-{_FAR_COUNT})*{_ALONG}"),
        ),
        _figure("change", "Change", given("forecast_before", "{forecast}-{forecast_before}")),
        _figure("target", "Target", _from_row("h_target", "target_row")),
        _figure(
            "chance",
            "Chance",
            given("row", f"IF({{learned}}=1,{_LEARNED_CHANCE},{_RANKED_CHANCE})"),
            "0%",
            8,
        ),
        Column(
            "flag",
            "Flag",
            28,
            None,
            "aside",
            given("no", f"MID({{slips}}&{_stored('flags')},3,200)"),
        ),
        Column(
            "status",
            "Status",
            110,
            None,
            "remark",
            given("row", f"IF(stale,{_LIVE_STATUS},{_stored('status')})"),
        ),
        working("line", "Line", t.counted_to("COUNT(e_due)")),
        working("no", "Edition no.", given("line", "MATCH({line},e_line,0)")),
        working("series_no", "Series no.", given("no", at("e_series_no", "{no}"))),
        working(
            "new_series",
            "Its first line",
            given("no", "IF(MATCH({series_no},o_series_no,0)={line},1,0)"),
        ),
        working(
            "forecast_row",
            "Latest forecast's row",
            given("no", _latest_with("forecast")),
            array=True,
        ),
        working(
            "row",
            "Row shown",
            given("no", f"IF({{forecast_row}}>0,{{forecast_row}},{at('e_last', '{no}')})"),
        ),
        working("learned", "Band is stored", given("row", f"IF({t.is_learned('{row}')},1,0)")),
        working(
            "before_row",
            "Row of the forecast before",
            given("forecast", _latest_with("forecast", Where("row", "<>", "{row}"))),
            array=True,
        ),
        working(
            "forecast_before", "That forecast", _from_row("h_forecast", "before_row"), QUANTITY
        ),
        working("count_before", "That row's count", _from_row("h_to_date", "before_row"), QUANTITY),
        working("slips", "Slips", given("no", _SLIP_WORDS)),
        working(
            "count_row", "Latest count's row", given("no", _latest_with("to_date")), array=True
        ),
        working(
            "target_row", "Latest target's row", given("no", _latest_with("target")), array=True
        ),
        working("past", "Last time's edition no.", _PAST),
        working("further", "Its count before, row", given("past", _FURTHER), array=True),
        working("nearer", "Its count after, row", given("further", _NEARER), array=True),
        working(
            "near_days",
            "Days out then",
            given("further", f'IF({{nearer}}="",{_CLOSING},{at("h_days", "{nearer}")})'),
        ),
        working(
            "near_count",
            "Count then",
            given(
                "further",
                f'IF({{nearer}}="",{at("e_actual", "{past}")},{at("h_to_date", "{nearer}")})',
            ),
            QUANTITY,
        ),
        working(
            "needs",
            "Error that meets the target",
            f'IF(OR({{target}}="",{{level}}="",{{learned}}=1),"",{_NEEDED}/{t.widening("{row}")})',
            formats.LEVEL,
        ),
        working(
            "tail",
            "Chance of one so large, one way",
            given("needs", f"({_AS_LARGE}+1)/(4*({at('h_n', '{row}')}+1))"),
            formats.LEVEL,
        ),
        working(
            "centre",
            "Forecast, within its band",
            f'IF({{level}}="",{{forecast}},IF({{learned}}=1,{_stored("centre")},'
            "MAX({forecast},N({lower}))))",
            QUANTITY,
        ),
        working("below", "Reach below, for the total", _reach("lower"), QUANTITY),
        working("above", "Reach above, for the total", _reach("upper"), QUANTITY),
    ),
    "Every open edition, in order of outcome date. With too few closed editions for the level on "
    "Settings, a line has the best band available, and its own level. The grey columns are steps.",
)


def _joined(reaches: str) -> str:
    return f"SQRT((1-rho)*SUMSQ({reaches})+rho*SUM({reaches})^2)"


def _total(key: str, ranked: str, is_stored: str = "total_is_stored") -> str:
    stored = f'IF(s_total_{key}="","",s_total_{key})'
    return f'IF(withheld,"",IF({is_stored},{stored},{ranked}))'


_PAIRS = "SUMPRODUCT(e_tilt,e_tilt,e_others)"
_DATES = "SUM(e_shared_date)"
_CORRELATION = f"MEDIAN(0,SUMPRODUCT(e_tilt,e_theirs)/{_PAIRS},1)"
_TOTAL_CHANCE = f.first_of(
    ("COUNT(total_level,total_target)<2", '""'),
    ("members=1", "MAX(o_chance)"),
    otherwise=_along_curve(*(f"total_{key}" for key in "target centre lower upper level".split())),
)
CELLS = {
    "open_count": ("Open editions", "COUNT(o_no)"),
    "members": ("Those with a forecast", "COUNT(o_forecast)"),
    "latest_day": ("Latest forecast of any", "MAX(o_as_of)"),
    "rho": (
        "How far errors move together",
        f"IF({_PAIRS}=0,0.5,({_DATES}*{_CORRELATION}+1.5)/({_DATES}+3))",
    ),
    "total_is_stored": ("The total is stored", "OR(NOT(live),AND(NOT(stale),s_any_learned=1))"),
    "ranked_level": ("Least level of the bands", "MIN(o_level)"),
    "total_centre": ("Sum of the forecasts, within their bands", "SUM(o_centre)"),
    "total_forecast": ("Total forecast", _total("forecast", 'IF(members=0,"",SUM(o_forecast))')),
    "total_level": (
        "Its level",
        _total(
            "level", f'IF(OR(COUNT(o_level)=0,COUNTIF(o_lower,{f.UNBOUNDED})>0),"",ranked_level)'
        ),
    ),
    "total_lower": (
        "Its lower bound",
        _total("lower", f'IF(total_level="","",total_centre-{_joined("o_below")})'),
    ),
    "total_upper": (
        "Its upper bound",
        _total(
            "upper",
            f'IF(total_level="","",IF(COUNTIF(o_upper,{f.UNBOUNDED})>0,{f.UNBOUNDED},'
            f"total_centre+{_joined('o_above')}))",
        ),
    ),
    "budgeted": (
        "Forecasts with a target",
        'SUMPRODUCT((o_forecast<1E+99)*(o_target<1E+99)*(o_target<>""))',
    ),
    "total_target": (
        "Its target",
        _total(
            "target",
            f'IF(AND(members>0,budgeted=members),SUMIFS(o_target,o_forecast,{t.ANY_NUMBER}),"")',
            "NOT(live)",
        ),
    ),
    "total_chance": ("Its chance", _total("chance", _TOTAL_CHANCE, "NOT(live)")),
}
