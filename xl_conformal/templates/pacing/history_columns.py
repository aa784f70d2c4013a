"""The columns of "Pacing history", and the formula that each one repeats on every row.

A name such as h_actual is that column, from the first row to the last one used.
"""

from ...history import horizon, status
from ...history.columns import OUR_PICKUPS
from ...history.entries import UNMARKED
from ...sheet import formulas as f
from .. import style
from ..tables import QUANTITY, Column

OUT_OF_ORDER, NEEDS_ORDER = "out of date order", "sort by date"
# A checkpoint's code is its days out plus this much for each group, so one test covers both.
GROUP_STRIDE = 100_000


def _input(key: str, title: str, width: float, shown: str | None = None) -> Column:
    return Column(key, title, width, shown, "input")


INPUTS = (
    _input("series", "Series", 24),
    _input("edition", "Edition", 12),
    _input("as_of", "As of", 12, style.DATE),
    _input("outcome_date", "Outcome date", 12, style.DATE),
    _input("forecast", "Forecast", 11, QUANTITY),
    _input("actual", "Actual", 10, QUANTITY),
    _input("published_lower", "Published lower", 11, QUANTITY),
    _input("published_upper", "Published upper", 11, QUANTITY),
    _input("days_out", "Days out", 7),
    _input("to_date", "To date", 9, QUANTITY),
    _input("group", "Group", 9),
    _input("exclude", "Exclude", 10),
    _input("break", "Break", 12),
)
# Only a workbook made from a plain series has this input, and no formula reads it.
BACKTEST = (Column("backtested_ahead", "Backtested ahead", 12, look="input", optional=True),)


def _if(key: str, formula: str) -> str:
    return f'IF({{{key}}}="","",{formula})'


def _once_an_edition(formula: str) -> str:
    return f'IF(AND({{key}}<>"",{{id}}={{row}}),{formula},"")'


def _of_edition(key: str) -> str:
    return f"INDEX(h_{key},{{id}})"


def _own_or_editions(key: str) -> str:
    return _if(
        "key", f'IF(ISNUMBER({{{key}}}),{{{key}}},IFERROR(AVERAGEIFS(h_{key},h_id,{{id}}),""))'
    )


def _last_marked(key: str) -> str:
    marked = f'ISERROR(FIND("|"&LOWER(TRIM(h_{key}))&"|","|{"|".join(UNMARKED)}|"))'
    return _once_an_edition(
        f"IF(COUNTA(h_{key})=0,0,SUMPRODUCT(MAX((h_id={{id}})*{marked}*h_row)))"
    )


def _published(key: str, sign: str) -> str:
    quoted = (
        f'IF(COUNT({{forecast}},plus_minus)=2,{{forecast}}{sign}plus_minus*ABS({{forecast}}),"")'
    )
    return _if("place", f"IF(ISNUMBER({{{key}}}),{{{key}}},{quoted})")


WILDCARDS = {"~": "¦t", "*": "¦s", "?": "¦q"}
_KEY = 'SUBSTITUTE(TRIM({series}),"|","¦")&"|"&TRIM({edition})'
for _wildcard, _stand_in in WILDCARDS.items():
    _KEY = f'SUBSTITUTE({_KEY},"{_wildcard}","{_stand_in}")'
_NUMERIC = [column.key for column in INPUTS[2:10]]
_JOINED = "&".join(f"{{{column.key}}}" for column in INPUTS)
_TYPED = "+".join(f'({{{key}}}<>"")' for key in _NUMERIC)
# A postponed edition passes a checkpoint twice, and the later forecast speaks for it.
_AT_CHECKPOINT = "COUNTIFS(h_id,{id},h_days,{days}"
_SAME_DAY = 'h_as_of,">="&INT({as_of}),h_as_of,"<"&INT({as_of})+1'
_SUPERSEDED = f'{_AT_CHECKPOINT},h_as_of,">="&INT({{as_of}})+1)>0'
_CHECK = f.first_of(
    ('{key}=""', '""'),
    ("NOT(settings_ok)", '"fix the Settings sheet"'),
    (f"ISERROR({_JOINED})", '"an input is an error"'),
    (
        f"{_TYPED}>COUNT({','.join(f'{{{key}}}' for key in _NUMERIC)})",
        '"text in place of a number or date"',
    ),
    ('OR({series}="",{edition}="",{as_of}="")', '"needs Series, Edition and As of"'),
    ('AND({closes}="",OR({days}="",{final}<>""))', '"needs an Outcome date"'),
    ("IF(ISNUMBER({closes}),INT({as_of})>{closes},FALSE)", '"dated after its outcome"'),
    (f"{{final}}<>{_of_edition('final')}", '"edition has two actuals"'),
    (f"{{closes}}<>{_of_edition('closes')}", '"edition has two outcome dates"'),
    (
        f'AND({{group}}<>"",TRIM({{group}})<>TRIM({_of_edition("group")}))',
        '"Group is not as on the first row"',
    ),
    (
        "OR(COUNT({published_lower},{published_upper})=1,N({published_lower})>N({published_upper}))",
        '"published bounds are incomplete or swapped"',
    ),
    (f"IF({_AT_CHECKPOINT})>1,{_AT_CHECKPOINT},{_SAME_DAY})>1,FALSE)", '"duplicate row"'),
    ("{as_of}<MAX({as_of^})", f.text(OUT_OF_ORDER)),
    otherwise='""',
)

# The dated rule: closed by the row's date, speaking for its checkpoint, and another edition.
_DONORS = "(h_closes<={as_of})*(h_after<{place})*(h_place>={place})*(h_id<>{id})"
# The same down to this row, which is quicker, and is enough when no later row can qualify.
_DONORS_SO_FAR = "({closes:}<={as_of})*({after:}<{place})*({place:}>={place})"
# The same above this row. A range of misses that took in this row would be circular.
_EARLIER = "({closes^}<={as_of})*({after^}<{place})*({place^}>={place})"


def _over_donors(formula: str) -> str:
    quick = formula.replace("DONORS", _DONORS_SO_FAR).replace("SIZES", "{size:}")
    thorough = formula.replace("DONORS", _DONORS).replace("SIZES", "h_size")
    return f"IF(AND(only_above,ROWS({{size:}})={{row}}),{quick},{thorough})"


# As History.before_scores.
_N = f"IF(OR({{as_of}}<scores_from,{{closes}}<=scores_from),0,{_over_donors('SUMPRODUCT(DONORS)')})"


def _per_closing_date(counted: str, others: str) -> str:
    return f"FREQUENCY(IF({_EARLIER}*{counted},{{closes^}},{others}),{{closing^}})"


# Rows that did not miss go in the last bin, where there are no bands to divide by. Left out, they
# could leave no data at all, which LibreOffice treats as an error.
_MISSES, _BANDS = (
    _per_closing_date("({fed^}=1)", "1E+9"),
    _per_closing_date("ISNUMBER({fed^})", '""'),
)
_STEPS = f"SUM(IFERROR(alpha-{_MISSES}/{_BANDS},0))"
_LEVEL = f.first_of(
    ('{n}=""', '""'),
    ("out_of_order>0", f.text(NEEDS_ORDER)),
    ("{n}<needed", "alpha"),
    otherwise=f"alpha+live_gamma*{_STEPS}",
)


def _q(k: str) -> str:
    # Every other row's score becomes 0, so count down from the top, where the zeros are not.
    return f.quantile("{n}", k, _over_donors(f"SUMPRODUCT(LARGE(DONORS*SIZES,{{n}}+1-{k}))"))


def _widened(q: str) -> str:
    return f"IF(ISNUMBER({q}),{q}*MAX(1,N({{widening}})),{q})"


def _bound(upper: bool, q: str) -> str:
    bound = f.bound(upper, "{forecast}", q, "score", "{scale}", "{least}")
    return f'IF(COUNT({{forecast}},{{scale}})<2,"",{bound})'


def _closing_dates(counted: str, marked: str) -> str:
    """On how many dates the marked rows closed. All the others fall in one last bin."""
    distinct = f"SUM(--(FREQUENCY(IF({marked},h_closes,1E+9),h_closing)>0))-1"
    return f"IF(OR(shared_closings=0,{counted}<2),{counted},{distinct})"


def _filled_in(words: str, *values: str) -> str:
    """`words`, with a piece of formula in place of each {}."""
    first, *rest = map(f.text, words.split("{}"))
    return first + "".join(f"&{value}&{after}" for value, after in zip(values, rest, strict=True))


_BANDED = f"{_DONORS}*ISNUMBER(h_q)"
# The floor overrules the rank: an actual under it is missed, and one on a raised bound is held.
_HELD = (
    "SIGN((h_size*(1-1E-11)<=h_allowed)*(1-ISNUMBER(h_least)*(h_final<h_least))+(h_final=h_upper))"
)
_FEW_DATES = _filled_in(status.FEW_DATES, f.count("{dates}", "date"), "needed")
_RECORD = f.first_of(
    ('{record_closed}=""', '""'),
    ("{record_closed}=0", f.text(status.NO_RECORD)),
    otherwise=_filled_in(
        status.RECORD, "{record_held}", "{record_closed}", f.count("{record_dates}", "closing date")
    ),
)
_WIDENED = _filled_in(status.WIDENED, f.percent("{widening}-1", 0))
_PICKUP = (
    f"IF(AND(N({{widening}})>1,N({{q}})>0,ISNUMBER({{scale}})),{_WIDENED}&"
    f'IF({{rough}}=1,"",{f.text(status.SHRUNK)}),"")&IF({{rough}}=1,{f.text(status.ROUGH)},"")&'
    f"{f.text(status.PICKUP)}"
)
_BEFORE, _AFTER = status.UNSCALABLE.split("{}")
_STATUS = (
    f.first_of(
        ('{forecast}=""', f"IF(picked_up,{f.text(status.NO_PICKUP)},{f.text(status.NO_FORECAST)})"),
        ('{scale}=""', f"{f.text(_BEFORE)}&LOWER(score)&{f.text(_AFTER)}"),
        ("{n}<needed", '"unbounded: "&' + f.shortfall("{n}", "alpha", "needed")),
        otherwise=(
            f'{f.level("alpha")}&" band from "&{f.count("{n}", "closed edition")}&'
            f'IF(ISTEXT({{upper}}),"; no upper bound","")&IF({{dates}}<needed,{_FEW_DATES},"")&'
            f"{_RECORD}"
        ),
    )
    + f'&IF(AND(backtested,{{forecast}}<>""),{f.text(status.BACKTESTED)},"")'
    + f'&IF({_of_edition("break_at")}>0,{f.text(status.AFTER_BREAK)},"")'
    + (
        f"&IF({_of_edition('excluded_at')}>0,{f.text(status.EXCLUDED)}&TRIM(INDEX(h_exclude,"
        f'{_of_edition("excluded_at")})),"")'
    )
    + f'&IF(AND(picked_up,{{forecast}}<>""),{_PICKUP},"")'
)
_RESULT = f.first_of(
    ('{place}=""', '""'),
    ('{audit_lower}=""', '"no band"'),
    ('{final}=""', '"open"'),
    otherwise=f.side("{final}", "{audit_lower}", "{audit_upper}"),
)

AUDIT = (
    Column("check", "Check", 17, look="label", formula=_CHECK),
    Column(
        "audit_lower", "Audited lower", 10, QUANTITY, formula=_published("published_lower", "-")
    ),
    Column(
        "audit_upper", "Audited upper", 10, QUANTITY, formula=_published("published_upper", "+")
    ),
    Column("result", "Actual fell", 9, formula=_RESULT),
    Column(
        "miss",
        "Miss",
        7,
        formula='IF({result}="inside",0,IF(OR({result}="above",{result}="below"),1,""))',
    ),
    # LOOKUP finds the last level above, even across an empty or deleted row.
    Column(
        "alpha",
        "Alpha",
        8,
        style.LEVEL,
        formula=_if("place", "IFERROR(LOOKUP(1E+99,{next_alpha^}),audit_alpha)"),
    ),
    Column(
        "next_alpha",
        "Next alpha",
        8,
        style.LEVEL,
        formula=_if("alpha", f.aci_step("{alpha}", "{miss}", "audit_alpha", "gamma")),
    ),
)
BANDS = (
    Column("lower", "Lower", 12, QUANTITY, formula=_bound(False, "{allowed}")),
    Column("upper", "Upper", 12, QUANTITY, formula=_bound(True, "{allowed}")),
    Column("n", "Closed editions", 9, formula=_if("place", _N)),
    Column(
        "coverage",
        "Guaranteed",
        12,
        style.PERCENT,
        formula=_if(
            "dates",
            f'IF(OR(backtested,{{dates}}<needed,{_of_edition("break_at")}>0,{{rough}}=1),"",'
            "{k}/({n}+1))",
        ),
    ),
    Column("aci_lower", "Adaptive lower", 12, QUANTITY, formula=_bound(False, "{aci_allowed}")),
    Column("aci_upper", "Adaptive upper", 12, QUANTITY, formula=_bound(True, "{aci_allowed}")),
    Column("level", "Adaptive level", 10, style.LEVEL, formula=_LEVEL, array=True),
    Column("status", "Status", 110, look="indented", formula=_if("place", _STATUS)),
)
AUTO = (
    Column("auto_lower", "Auto lower", 12, QUANTITY, optional=True),
    Column("auto_upper", "Auto upper", 12, QUANTITY, optional=True),
    Column("auto_status", "Auto status", 140, look="indented", optional=True),
)


def _working(
    key: str, title: str, formula: str | None, shown: str | None = None, array: bool = False
) -> Column:
    return Column(key, title, 11, shown, "working", formula, array)


def _nearest_step(days: str) -> str:
    return f"MAX(ROUND(ROUND(({days})/grid_step,8),0),0)*grid_step"


# As horizon.Grid.days.
_COUNTED = (
    f"IF(ISNUMBER({{days_out}}),{{days_out}},IF(grid_step<1,"
    f"ROUND({_nearest_step('{closes}-{as_of}')},4),INT({{closes}})-INT({{as_of}})))"
)
_IN_DAYS = "IF(ISNUMBER({days_out}),{days_out},INT({closes})-INT({as_of}))"
_IN_MONTHS = f"MAX(ROUND({_nearest_step(f'{_IN_DAYS}-grid_offset')},0)+grid_offset,0)"
_DAYS = (
    f"IF(grid_step<=1,{_COUNTED},"
    f"IF(ABS({_IN_MONTHS}-{_IN_DAYS})<={horizon.SNAP},{_IN_MONTHS},{_IN_DAYS}))"
)
_NEAREST = (
    f"IF(grid_step=1,ROUND({{place}},-5)-{GROUP_STRIDE // 2},"
    f"_xlfn.MINIFS(h_place,h_id,{{id}})-{horizon.REACH}*grid_step)"
)
# As Rules.floors.
_NEGATIVE_SEEN = "IF(MIN(h_actual)<0,SUMPRODUCT((h_final<0)*(h_closes<={as_of})*(h_id<>{id})),0)"
_LEAST = f.first_of(
    ('floor_at="auto"', f'IF(OR(N({{forecast}})<0,{_NEGATIVE_SEEN}>0),"",0)'),
    ('floor_at="zero"', "0"),
    ('AND(floor_at="to_date",ISNUMBER({to_date}))', "{to_date}"),
    otherwise='""',
)
_LEAN = (
    "IFERROR(MEDIAN(-1,1,(2*{final}-{audit_lower}-{audit_upper})/({audit_upper}-{audit_lower})),0)"
)


_SCALE = f.scale("{scored}", "score")
_ACI_K = f.rank("{n}", "{level}")
WORKINGS = (
    _working("row", "Row no.", 'IF(ROW()>last_row,"",ROW()-first_row+1)'),
    _working("key", "Key", f'IFERROR(IF({_JOINED}="","",{_KEY}),"error")'),
    _working("id", "Edition's first row", _if("key", "MATCH({key},h_key,0)")),
    _working("final", "Edition's actual", _own_or_editions("actual"), QUANTITY),
    _working("closes", "Edition closes", _own_or_editions("outcome_date"), style.DATE),
    _working(
        "days",
        "Days used",
        _if("key", f'IFERROR({_DAYS},"")'),
    ),
    _working(
        "group_no",
        "Group no.",
        _once_an_edition(
            'IF(TRIM({group})="",0,SUMPRODUCT(MAX((TRIM(h_group)=TRIM({group}))*h_row)))'
        ),
    ),
    _working("excluded_at", "Excluded on row", _last_marked("exclude")),
    _working("break_at", "Break on row", _last_marked("break")),
    _working(
        "miss_share",
        "Edition's miss share",
        _once_an_edition('IFERROR(AVERAGEIFS(h_miss,h_id,{id}),"")'),
        style.PERCENT,
    ),
    _working(
        "open_no", "Open edition no.", _once_an_edition('IF({final}="",COUNT({open_no^})+1,"")')
    ),
    _working("show", "Show's name", _if("key", 'IFERROR(TRIM({series}),"")')),
    _working(
        "show_no",
        "Show no.",
        _once_an_edition(
            'IF(MATCH(LEFT({key},FIND("|",{key}&"|"))&"*",h_key,0)={row},COUNT({show_no^})+1,"")'
        ),
    ),
    _working(
        "closing",
        "New closing date",
        _once_an_edition(_if("closes", 'IF(MATCH({closes},h_closes,0)={row},{closes},"")')),
        style.DATE,
    ),
    _working(
        "place",
        "Checkpoint code",
        _if(
            "key",
            f'IF(OR({{check}}="",{{check}}="{OUT_OF_ORDER}"),({_of_edition("group_no")}+1)*{GROUP_STRIDE}+{{days}},"")',
        ),
    ),
    _working(
        "scale",
        "Error's divisor",
        f'IF(OR({{place}}="",NOT(ISNUMBER({{scored}}))),"",IF({_SCALE}>0,{_SCALE},""))',
        QUANTITY,
    ),
    _working(
        "least",
        "Floor used",
        _if("place", _LEAST),
        QUANTITY,
    ),
    _working(
        "error",
        "Error",
        f'IF(OR({{scale}}="",{{final}}=""),"",IF(OR({_of_edition("excluded_at")}>0,'
        f'{{closes}}<N(since),{_SUPERSEDED}),"",'
        f"{f.error('{scored}', '{final}', 'score', '{scale}')}))",
        style.LEVEL,
    ),
    _working("size", "Error or 0", _if("row", "N({error})"), style.LEVEL),
    _working(
        "after",
        "Speaks down to",
        _if(
            "error",
            f'MAX(_xlfn.MAXIFS(h_place,h_id,{{id}},h_error,">=0",h_place,"<"&{{place}}),'
            f"{_NEAREST})",
        ),
    ),
    _working("k", "Rank", _if("n", f.rank("{n}", "alpha"))),
    _working("q", "Error at that rank", _if("n", _q("{k}")), style.LEVEL),
    _working("aci_k", "Adaptive rank", f"IF(ISNUMBER({{level}}),MAX({_ACI_K},0),{{level}})"),
    _working(
        "aci_q",
        "Adaptive error",
        f"IF(ISTEXT({{aci_k}}),{{aci_k}},IF({{aci_k}}={{k}},{{q}},{_q('{aci_k}')}))",
        style.LEVEL,
    ),
    _working(
        "fed",
        "Adaptive miss",
        f'IF(OR({{error}}="",ISTEXT({{level}})),"",IF(OR({{n}}<needed,{{as_of}}>={{closes}}),"",'
        f"{f.miss('{final}', '{aci_lower}', '{aci_upper}')}))",
    ),
    _working("lean", "Place in the audited band", _if("miss", _LEAN), style.LEVEL),
    _working(
        "judged_date",
        "New date in the audit",
        _if("miss_share", 'IF(COUNTIFS({closes^},{closes},{miss_share^},">=0"),0,1)'),
    ),
    _working(
        "dates",
        "Their closing dates",
        f'IF(COUNT({{q}},{{scale}},{{forecast}})<3,"",{_closing_dates("{n}", _DONORS)})',
        array=True,
    ),
    # Only on an edition's latest row, which is the one that the Board shows: these scans are slow.
    _working(
        "record_closed",
        "Such bands closed",
        _if("dates", f'IF({{as_of}}<_xlfn.MAXIFS(h_as_of,h_id,{{id}}),"",SUMPRODUCT({_BANDED}))'),
    ),
    _working(
        "record_held", "Such bands held", _if("record_closed", f"SUMPRODUCT({_BANDED}*{_HELD})")
    ),
    _working(
        "record_dates",
        "Dates of such bands",
        _if("record_closed", _closing_dates("{record_closed}", _BANDED)),
        array=True,
    ),
    # These three are values, which a refresh writes where the forecasts are ours.
    _working("ours", OUR_PICKUPS, None, QUANTITY),
    _working("widening", "Band's widening", None),
    _working("rough", "Our forecast is rough", None),
    _working(
        "scored",
        "Forecast scored",
        'IF(ISNUMBER({forecast}),{forecast},IF(ISNUMBER({ours}),{ours},""))',
        QUANTITY,
    ),
    _working("allowed", "Error allowed", _widened("{q}"), style.LEVEL),
    _working("aci_allowed", "Adaptive error allowed", _widened("{aci_q}"), style.LEVEL),
)
COLUMNS = (*INPUTS, *BACKTEST, *AUDIT, *BANDS, *AUTO, *WORKINGS)
CALCULATED = tuple(column.key for column in COLUMNS if column.formula)
# These look at their own row alone, so they stay formulas however long the history is.
ALWAYS_LIVE = (
    "audit_lower",
    "audit_upper",
    "result",
    "miss",
    "alpha",
    "next_alpha",
    "lean",
    "row",
    "final",
    "place",
)
