"""Our forecast from counts, as formulas: the steps of history/forecasters/counts.py."""

from ...history.forecasters import counts
from ...history.forecasters.curves import GRACE
from ...sheet import formulas as f
from .. import formats
from ..tables import QUANTITY, Column, Layout
from . import terms as t
from .errors import edition_columns
from .grids import Grid
from .terms import at, given, working


def _of_edition(key: str, title: str, name: str, shown: str | None = None) -> Column:
    return working(key, title, given("no", at(name, "{no}")), shown)


def _of_row(key: str, title: str, name: str, row: str, shown: str | None = None) -> Column:
    return working(key, title, given("no", at(name, at(row, "{no}"))), shown)


CURVES = Layout(
    "Counts",
    "xlc_counts",
    "c",
    (
        *edition_columns("COUNT(e_curve)", "e_curve_place"),
        _of_edition("final", "Final", "e_actual", QUANTITY),
        _of_edition("order", "Series and date", "e_curve"),
        _of_edition("series_no", "Series no.", "e_series_no"),
        _of_row("earliest", "First counted, days out", "h_days", "e_furthest"),
        _of_row("first_count", "First count", "h_to_date", "e_furthest", QUANTITY),
        _of_row("latest", "Last counted, days out", "h_days", "e_nearest"),
        _of_row("last_count", "Last count", "h_to_date", "e_nearest", QUANTITY),
        _of_edition("end", "Days out at the close", "e_end"),
        working(
            "daily",
            "Mean gain a day",
            given("no", "MAX(({final}-{first_count})/({earliest}-{end}),0)"),
            "0.00",
        ),
        working("inverse", "1 ÷ final", given("no", "IF({final}>0,1/{final},0)"), "0.0000"),
        working("log", "Log of final", given("no", "IF({final}>0,LN({final}),0)"), "0.00"),
    ),
    "What each closed edition had counted at each number of days to go, on straight lines through "
    "its counts and on to its final figure.",
)
_BEFORE_FIRST = "MAX({first_count}-({days}-{earliest})*{daily},MIN({first_count},0))"
_AFTER_LAST = "{last_count}+({final}-{last_count})*({latest}-{days})/({latest}-{end})"
_NEXT = f'MATCH(_xlfn.MAXIFS(p_code,p_code,"<"&{{no}}*{t.EDITION}+{{days}}-1E-5),p_code,0)'
_BETWEEN = (
    f"{{left}}+({at('h_to_date', _NEXT)}-{{left}})*({{left_days}}-{{days}})/"
    f"({{left_days}}-{at('h_days', _NEXT)})"
)
_EXACT = at("h_to_date", f"MATCH({{no}}*{t.EDITION}+{{days}},p_code,0)")
GRID = Grid(
    "counts",
    "count_days",
    f.first_of(
        ('OR({no}="",{days}="")', '""'),
        ("{days}>{earliest}", _BEFORE_FIRST),
        ("{days}<{latest}", f"IF({{days}}<={{end}},{{final}},{_AFTER_LAST})"),
        otherwise=f"IFERROR({_EXACT},{_BETWEEN})",
    ),
    QUANTITY,
)

_CLOSES, _DAYS = at("e_closes", "{no}"), at("h_days", "{row}")
_COUNT = at("h_to_date", "{row}")
_ACTUAL, _SERIES = at("e_taught", "{no}"), at("e_series_no", "{no}")
_EVE = f'IF({_CLOSES}="",{t.NEVER},{_CLOSES}-{t.MOMENT})'
_MADE = f"MIN({at('h_as_of', '{row}')},{_EVE})"
_CALIBRATES = f'AND({_ACTUAL}<>"",{at("h_code", "{row}")}<>"")'
# The very first to close has nothing before it, so it waits for the second.
_HINDSIGHT = f'IF({_CLOSES}>first_close,{_EVE},IF(scores_from<{t.NEVER},scores_from,""))'
_OWN_LATEST = f"IFERROR(MATCH({_SERIES}*{t.BLOCK}+MIN({{day}},{_EVE}),c_order,1),0)"
_OTHERS = f'c_closes,"<="&{{day}}+{t.SLACK},c_no,"<>"&{{no}},c_final,">0"'
_TIMELY_OTHERS = f'{_OTHERS},c_earliest,">="&{{reach}}'
_WEIGHTS = (
    f"({t.each('c_earliest', '{from}', '{to}')}>={{reach}})*"
    f"{counts.FADE}^({{to}}-{t.each('c_place', '{from}', '{to}')})"
)
_COLUMN = at("h_checkpoint", "{row}")
_OWN_COUNTS = f"INDEX(counts,{{from}},{_COLUMN}):INDEX(counts,{{to}},{_COLUMN})"
_OTHERS_SHARES = (
    "SUMPRODUCT((c_closes<={day})*(c_no<>{no})*(c_earliest>={reach}),c_inverse,"
    f"INDEX(counts,0,{_COLUMN}))"
)
_CUSHION = f'IF({{from}}="",{counts.FIRST_TIME_CUSHION},{counts.CUSHION})'
_JUDGED = f'AND({{shown}}=1,{{from}}<>"",{_CALIBRATES})'
_CLOSER_BY = f"(ABS({{by_pickup}}-{_ACTUAL})-ABS({{by_pace}}-{_ACTUAL}))"
_SIZE = f"MAX(ABS({_ACTUAL}),ABS({{final}}))"
_CLOSED_BY = f'e_closes,"<="&{{day}}+{t.SLACK},e_lead,">=-1"'
_TRUST = f"MEDIAN({counts.LEAST_TRUST},{{share}}/{counts.TELLING_SHARE},{counts.MOST_TRUST})"
_BLEND = "{by_pickup}+{weight}*({by_pace}-{by_pickup})"
_LEAST = f"IF(MIN({{count}},{{final}})<0,{t.NO_FLOOR},0)"
_MEAN_FINAL = f'IF({{from}}="",{{final}},AVERAGE({t.stretch("c_final", "{from}", "{to}")}))'
_FALL = f"IF({{forecast}}>0,MAX({_MEAN_FINAL}/{{forecast}},1),1)"
_WIDENING = f"MIN(SQRT({_FALL})*IF({{rough}}=1,{counts.ROUGH_WIDENING},1),{counts.MOST_WIDENING})"


def _by_show(own: str, others: str) -> str:
    """From the show's own past or, for a first-time show, from the others'."""
    return given("day", f'IF({{from}}="",{others},{own})')


def _step(key: str, title: str, shown: str | None, formula: str) -> Column:
    return Column(key, title, 11, shown, formula=formula)


LAYOUT = Layout(
    "Pickup",
    "xlc_pickup",
    "p",
    (
        Column("row", "History row", 8, formula="{#}+1"),
        _step("count", "Count", QUANTITY, given("no", _COUNT)),
        _step(
            "by_now",
            "Usual count by now",
            QUANTITY,
            _by_show(
                f"SUMPRODUCT({_WEIGHTS},{_OWN_COUNTS})/{{weights}}",
                f"{{final}}*{_OTHERS_SHARES}/MAX({{weights}},1)",
            ),
        ),
        _step(
            "final",
            "Usual final",
            QUANTITY,
            _by_show(
                f"SUMPRODUCT({_WEIGHTS},{t.stretch('c_final', '{from}', '{to}')})/{{weights}}",
                f"IF({{weights}}=0,0,EXP(SUMIFS(c_log,{_TIMELY_OTHERS})/{{weights}}))",
            ),
        ),
        _step(
            "share",
            "Usual share",
            formats.PERCENT,
            given("day", "IF({final}>0,MAX({by_now},0)/{final},0)"),
        ),
        _step("by_pickup", "By usual pickup", QUANTITY, given("day", "{count}+{final}-{by_now}")),
        _step(
            "by_pace",
            "By its pace",
            QUANTITY,
            given(
                "day",
                f"IF({{final}}>0,{{count}}+(1-{{share}})*({{count}}+{_CUSHION}*{{final}})/"
                f"({{share}}+{_CUSHION}),{{by_pickup}})",
            ),
        ),
        _step(
            "weight",
            "Weight on the pace",
            formats.PERCENT,
            _by_show(f"1/(1+(1/{_TRUST}-1)*EXP(-{counts.SHARPNESS}*{{record}}))", "1"),
        ),
        _step(
            "forecast",
            "Forecast or hindcast",
            QUANTITY,
            given(
                "day",
                f"ROUND(MAX({_BLEND},{_LEAST}),{counts.DECIMALS})",
            ),
        ),
        _step("widening", "Band's widening", "0.0", given("day", f"ROUND({_WIDENING},1)")),
        working(
            "no",
            "Edition no.",
            f'IF(AND(ISNUMBER({_COLUMN}),ISNUMBER({_COUNT})),{at("h_no", "{row}")},"")',
        ),
        working(
            "code",
            "Checkpoint code",
            f'IF(ISNUMBER({_COUNT}),{at("h_code", "{row}")},"")',
        ),
        working("shown", "Any had closed", given("no", f"IF({_MADE}>=first_close,1,0)")),
        working(
            "day",
            "Known by",
            given("no", f'IF({{shown}}=1,{_MADE},IF({_CALIBRATES},{_HINDSIGHT},""))'),
            formats.DATE,
        ),
        working("to", "Counts, to row", given("day", _OWN_LATEST)),
        working(
            "from",
            "Counts, from row",
            f'IF(N({{to}})=0,"",IF({at("c_series_no", "{to}")}<>{_SERIES},"",'
            f"MAX({{to}}-{counts.OWN_EDITIONS - 1},MATCH({_SERIES},c_series_no,0))))",
        ),
        working(
            "timely",
            "Counted so early",
            _by_show(
                f'COUNTIF({t.stretch("c_earliest", "{from}", "{to}")},">="&{_DAYS}-{GRACE})',
                f'COUNTIFS({_OTHERS},c_earliest,">="&{_DAYS}-{GRACE})',
            ),
        ),
        working(
            "reach", "First counted by", given("day", f"IF({{timely}}>0,{_DAYS}-{GRACE},-1E+9)")
        ),
        working(
            "weights",
            "Their weights",
            _by_show(f"SUMPRODUCT({_WEIGHTS})", f"COUNTIFS({_TIMELY_OTHERS})"),
            "0.00",
        ),
        working("rough", "Rough", given("day", 'IF(OR({from}="",{timely}=0),1,0)')),
        working(
            "lead",
            "Pace's lead",
            given(
                "day",
                f'IF({_JUDGED},IFERROR(MEDIAN(-1,1,{_CLOSER_BY}/{_SIZE}),""),"")',
            ),
            formats.LEVEL,
        ),
        working(
            "record",
            "Pace's record",
            given(
                "from", f"SUMIFS(e_lead,{_CLOSED_BY})/(1+COUNTIFS({_CLOSED_BY})/{counts.EVIDENCE})"
            ),
            formats.LEVEL,
        ),
    ),
    "How each row's forecast follows from its count. One rule adds what the show usually adds from "
    "here; the other keeps up its present pace. Whichever has been closer gets more weight.",
    by_row=True,
)
CELLS = {
    "first_close": ("First counted edition closed", f"IFERROR(SMALL(c_closes,1),{t.NEVER})"),
    "scores_from": ("No error of ours is known before", f"IFERROR(SMALL(c_closes,2),{t.NEVER})"),
}
# Formulas name these columns of a counts-only workbook, but use them in no other.
STAND_INS = {
    "p_widening": "h_row",
    "p_rough": "h_row",
    "c_closes": "e_closes",
    "count_days": "checkpoints",
}
