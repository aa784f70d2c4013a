"""The columns of "Pacing history", and the formula that each one repeats on every row."""

from functools import partial

from ...history import columns
from ...history.columns import OUR_CODES, OUR_FORECASTS_ERROR, OUR_ROW_NUMBERS
from ...history.entries import FIELDS
from ...history.horizon import SNAP, Grid
from ...sheet import formulas as f
from .. import formats
from ..tables import QUANTITY, Column, Layout
from . import terms as t
from .terms import at, given, working

TITLE, ANCHOR = "Pacing history", "xlc_history"
OUT_OF_ORDER = "out of date order"


def _input(column: columns.Column) -> Column:
    title = column.name.replace("_", " ").capitalize()
    shown = {"date": formats.DATE, "number": QUANTITY}.get(column.kind)
    return Column(column.name, title, 12, None if column.name == "days_out" else shown, "input")


_FIELDS = {column.name: _input(column) for column in columns.COLUMNS if column.name in FIELDS}
# Only a workbook made from a plain series has this input.
BACKTEST = _FIELDS.pop("backtested_ahead")._replace(optional=True)
INPUTS = tuple(_FIELDS.values())

_CLOSES, _ACTUAL, _PLACE = (at(f"e_{key}", "{no}") for key in ("closes", "actual", "place"))
_KEY = t.searchable('SUBSTITUTE(TRIM({series}),"|","¦")&"|"&TRIM({edition})')
_ERRORS = t.known_errors("{no}", "{known}", "{checkpoint}")
_FROM_TOP = f"MAX(1,{t.from_top('{n}', 'alpha')})"

_CHECK = f.first_of(
    ('{days}=""', 'IF(OR(broken,{series}&{as_of}=""),"","needs names and dates")'),
    ('IF({code}="",COUNTIFS(h_no,{no},h_as_of,{as_of}),1)>1', '"duplicate row"'),
    ("{as_of}<N(INDEX(h_as_of,{row}-1))", f.text(OUT_OF_ORDER)),
    otherwise=at("e_check", "{no}"),
)
_OWN_BOUNDS = (
    f"(2*{_ACTUAL}-{{published_lower}}-{{published_upper}})/"
    "MAX({published_upper}-{published_lower},1E-99)"
)
_QUOTED = f"({_ACTUAL}-{{forecast}})/MAX(plus_minus*ABS({{forecast}}),1E-99)"
_LEAN = f.first_of(
    ('{published_lower}<>""', _OWN_BOUNDS),
    ("COUNT({forecast},plus_minus)=2", _QUOTED),
    otherwise="NA()",
)
# The row above, or failing that the last level anywhere above, so that rows may be left empty.
_LEVEL_ABOVE = "INDEX({next_alpha^},{row}-1)"
_LAST_LEVEL = "IFERROR(LOOKUP(1E+99,{next_alpha^}),audit_alpha)"
_ALPHA = f"IF(ISNUMBER({_LEVEL_ABOVE}),{_LEVEL_ABOVE},{_LAST_LEVEL})"


def _bound(upper: bool) -> str:
    least = t.floor("{forecast}", "{as_of}", "{to_date}", "{no}")
    return given("margin", t.bound(upper, "{forecast}", "{margin}", least, "{n}<needed"))


def _result(key: str, title: str, width: float, shown: str | None, formula: str) -> Column:
    return Column(key, title, width, shown, formula=formula, cheap=True)


BANDS = (
    _result("lower", "Lower", 12, QUANTITY, _bound(False)),
    _result("upper", "Upper", 12, QUANTITY, _bound(True)),
    Column(
        "n",
        "Closed editions",
        9,
        formula=given(
            "checkpoint",
            f"IF({{known}}<{at('e_from', '{no}')},0,COUNT({_ERRORS})-"
            f"IF({_PLACE}>{{known}},0,COUNT(INDEX(errors,{_PLACE},{{checkpoint}}))))",
        ),
    ),
)
AUTO = tuple(
    Column(key, title, 12, QUANTITY, formula=t.kept(f"s_{key}", "{row}"), optional=True, cheap=True)
    for key, title in (("auto_lower", "Auto lower"), ("auto_upper", "Auto upper"))
)
AUDIT = (
    _result(
        "lean",
        "Place in published band",
        10,
        "0.00",
        given("days", f'IFERROR(MEDIAN(-2,2,{_LEAN}),"")'),
    ),
    _result("miss", "Miss", 7, None, given("lean", "IF(ABS({lean})>1+1E-9,1,0)")),
    _result("alpha", "Alpha", 8, formats.LEVEL, given("days", _ALPHA)),
    _result(
        "next_alpha",
        "Next alpha",
        8,
        formats.LEVEL,
        given("alpha", f.aci_step("{alpha}", "{miss}", "audit_alpha", "gamma")),
    ),
    Column("check", "Check", 22, look="indented", formula=_CHECK),
)


def _days(grid: Grid) -> str:
    """As horizon.Grid.days. On a grid of months, a stored list gives each day's checkpoint."""
    between = f"INT({_CLOSES})-INT({{as_of}})"
    if grid.step < 1:
        steps = f"MAX(ROUND(ROUND(({_CLOSES}-{{as_of}})/grid_step,8),0),0)"
        between = f"ROUND({steps}*grid_step,4)"
    days = f"IF(ISNUMBER({{days_out}}),{{days_out}},{between})"
    if grid.step > 1:
        days = at("s_checkpoints", f"{days}+{SNAP + 2}")
    return f'IF(COUNT({{no}},{{as_of}})<2,"",IFERROR(IF(INT({{as_of}})>{_CLOSES},"",{days}),""))'


def _code() -> str:
    """A postponed edition passes a checkpoint twice, and only the later row has its code."""
    criteria = {"no": "{no}", "days": "{days}", "as_of": '">="&{as_of}'}
    to_last = partial(t.stretch, first="{row}", last=at("e_last", "{no}"))
    later = ",".join(f"{to_last(f'h_{key}')},{test}" for key, test in criteria.items())
    return f'IFERROR(IF(COUNTIFS({later})>1,"",{{no}}*{t.EDITION}+{{days}}),"")'


def _workings(picked_up: bool, grid: Grid) -> tuple[Column, ...]:
    # Where the forecasts are ours, a hindcast is scored though it is never shown.
    scored = at("p_forecast", "{row}") if picked_up else "{forecast}"
    has_forecast = t.scorable(scored) if picked_up else f'{scored}<>"",{t.scorable(scored)}'
    error = f'IF(AND({{code}}<>"",{has_forecast}),{t.error(scored, at("e_taught", "{no}"))},"")'
    known = f"IFERROR(MATCH({at('e_group_no', '{no}')}*{t.BLOCK}+{{as_of}},r_order,1),0)"
    widened = ""
    if picked_up:
        known = f"IF(OR({{as_of}}<scores_from,{_CLOSES}<=scores_from),0,{known})"
        widened = f"*{at('p_widening', '{row}')}"
    # On its closing day an edition is among the errors itself, and must be passed over.
    own_is_larger = f"IF({_PLACE}>{{known}},0,ABS(N({{error}}))>=LARGE({_ERRORS},{_FROM_TOP}))"
    margin = f"LARGE({_ERRORS},{{rank}}){widened}*{t.unit('{forecast}')}"
    return (
        working("row", OUR_ROW_NUMBERS, "{#}+1", cheap=True),
        working("key", "Key", f'IF(OR(broken,{{series}}="",{{edition}}=""),"",{_KEY})'),
        working(
            "no",
            "Edition no.",
            # On an edition's first row, the key is not found above, and it takes the next number.
            given("key", "IFERROR(INDEX({^},MATCH({key},h_key,0)),MAX({^})+1)"),
        ),
        working("days", "Days used", _days(grid), "General"),
        working("code", OUR_CODES, _code()),
        working(
            "error",
            OUR_FORECASTS_ERROR if picked_up else "Error",
            f'IFERROR({error},"")',
            formats.LEVEL,
        ),
        working("known", "Errors known, to row", given("days", known)),
        working(
            "checkpoint", "Errors column", given("days", 'IFERROR(MATCH({days},checkpoints,0),"")')
        ),
        working("rank", "Rank from the largest", f'IF(N({{n}})=0,"",{_FROM_TOP}+{own_is_larger})'),
        working(
            "margin",
            "Margin at that rank",
            f'IF(COUNT({{n}},{{forecast}})<2,"",IF({t.scorable("{forecast}")},'
            f'IF({{n}}=0,{f.UNBOUNDED},{margin}),""))',
            "#,##0.000",
        ),
    )


def layout(picked_up: bool = False, grid: Grid | None = None) -> Layout:
    """With `picked_up`, Forecast is a calculated column."""
    shown = f'IF({at("p_shown", "{row}")}=1,{at("p_forecast", "{row}")},"")'
    inputs = [
        column._replace(look="figure", formula=shown)
        if picked_up and column.key == "forecast"
        else column
        for column in INPUTS
    ]
    declared = (*inputs, BACKTEST, *BANDS, *AUTO, *AUDIT, *_workings(picked_up, grid or Grid()))
    return Layout(TITLE, ANCHOR, "h", declared, by_row=True)
