"""The Editions sheet: what belongs to each edition, gathered from whichever of its rows has it."""

from ...history.entries import FIELDS, TEXT
from ...history.horizon import REACH
from ...sheet import formulas as f
from .. import formats
from ..tables import QUANTITY, Column, Layout
from . import terms as t
from .terms import at, given, working

# The inputs that hold numbers. h_typed is h_forecast, unless the forecasts are ours.
NUMERIC = tuple("typed" if name == "forecast" else name for name in FIELDS if name not in TEXT)


def _own(key: str) -> str:
    """Only the rows from the edition's first to its last are searched."""
    return t.stretch(f"h_{key}", "{first}", "{last}")


def _each(key: str) -> str:
    return t.each(f"h_{key}", "{first}", "{last}")


def _over_rows(function: str, key: str, *criteria: str) -> str:
    return f"{function}({','.join((_own(key), _own('no'), '{no}', *criteria))})"


def _rows_with(key: str, test: str) -> str:
    return f"COUNTIFS({_own('no')},{{no}},{_own(key)},{test})"


def _fact(key: str) -> str:
    return given(
        "no", f'IF({_rows_with(key, t.ANY_NUMBER)}=0,"",{_over_rows("_xlfn.MAXIFS", key)})'
    )


def _differs(key: str, fact: str) -> str:
    return f'IF({{{fact}}}="",FALSE,{_over_rows("_xlfn.MINIFS", key)}<>{{{fact}}})'


def _in_use(key: str, formula: str, otherwise: str) -> str:
    """Most histories leave these columns empty, and need not be searched."""
    unused = f"IF(uses_{key},{_rows_with(key, f.text('<>'))},0)=0"
    return given("no", f"IF({unused},{otherwise},{formula})")


def _marks(key: str) -> str:
    return _in_use(key, t.marked_rows(f"h_{key}", "{no}", "{first}", "{last}"), "0")


_GROUPED = f'({_each("no")}={{no}})*({_each("group")}<>"")'
_GROUP = t.searchable("TRIM(INDEX(h_group,{group_row}))")
_TEXTS = "+".join(f'(h_{key}>1E+99)*(h_{key}<>"")' for key in NUMERIC)
_CHECK = f.first_of(
    (f"IF(texts,SUMPRODUCT((h_no={{no}})*({_TEXTS})),0)>0", '"edition has text for a number"'),
    (_differs("actual", "actual"), '"edition has two actuals"'),
    (_differs("outcome_date", "closes"), '"edition has two outcome dates"'),
    ('AND({actual}<>"",{closes}="")', '"edition needs an Outcome date"'),
    (
        f"IF({{group_row}}=0,0,SUMPRODUCT({_GROUPED}*({_each('group')}<>"
        f"{at('h_group', '{group_row}')})))>0",
        '"edition has two groups"',
    ),
    otherwise='""',
)
_TAUGHT = 'IF(OR({actual}="",{check}<>"",{excluded}>0,{closes}<N(since)),"",{actual})'
# An edition's own actual below 0 lifts the floor for the others, but not for itself.
_NEXT_NEGATIVE = f"IFERROR(SMALL(e_negative,IF({{negative}}=first_negative,2,1)),{t.NEVER})"
_FLOOR_ENDS = f.first_of(
    ('floor_at="none"', "0"),
    (f'OR(floor_at="zero",first_negative={t.NEVER})', t.NEVER),
    otherwise=_NEXT_NEGATIVE,
)

FACTS = (
    Column("no", "No.", 6, formula=t.counted_to("editions")),
    Column(
        "series", "Series", 24, None, "indented", given("no", f"TRIM({at('h_series', '{first}')})")
    ),
    Column("edition", "Edition", 14, None, "label", given("no", at("h_edition", "{first}"))),
    Column("closes", "Outcome date", 12, formats.DATE, formula=_fact("outcome_date")),
    Column("actual", "Actual", 11, QUANTITY, formula=_fact("actual")),
    Column(
        "group",
        "Group",
        12,
        look="indented",
        formula=f'IF(N({{group_row}})=0,"",{_GROUP})',
    ),
    Column("excluded", "Exclude marks", 9, "0;;", formula=_marks("exclude")),
    Column("breaks", "Break marks", 9, "0;;", formula=_marks("break")),
    Column("check", "Check", 28, look="indented", formula=given("no", _CHECK)),
)
_SERIES_KEY = at("h_key", "{first}")
PLACES = (
    working("first", "First row", given("no", "MATCH({no},h_no,0)")),
    working("last", "Last row", given("no", "_xlfn.MAXIFS(h_row,h_no,{no})")),
    working(
        "group_row",
        "Group's row",
        _in_use("group", f"SUMPRODUCT(MAX({_GROUPED}*{_each('row')}))", "0"),
    ),
    working("group_no", "Group no.", given("no", 'IF({group}="",0,MATCH({group},e_group,0))')),
    working(
        "series_key", "Series key", given("no", f'LEFT({_SERIES_KEY},FIND("|",{_SERIES_KEY}))')
    ),
    working("series_no", "Series no.", given("no", "MATCH({series_key},e_series_key,0)")),
    working(
        "listed", "Place in the list of series", given("no", 'IF({series_no}={no},MAX({^})+1,"")')
    ),
    working(
        "timeline",
        "Series and date",
        f'IF(OR({{closes}}="",N({{excluded}})>0),"",{{series_no}}*{t.BLOCK}+{{closes}})',
    ),
    working("past", "The same, if closed", given("actual", "{timeline}")),
    working("recent", "Closed, for sorting", given("past", "{closes}+{no}/1E+6"), cheap=True),
    working("taught", "Actual that calibrates", given("no", _TAUGHT), QUANTITY),
    working("order", "Group and date", given("taught", f"{{group_no}}*{t.BLOCK}+{{closes}}")),
    working("place", "Row of Errors", t.place_among("order", "e_order")),
    working(
        "from",
        "Group's first row of Errors",
        given("no", f'IF({{group_no}}=0,1,COUNTIF(e_order,"<"&{{group_no}}*{t.BLOCK})+1)'),
    ),
    working(
        "reach",
        "Speaks down to",
        given(
            "no", f"IF(grid_step=1,-1E+9,{_over_rows('_xlfn.MINIFS', 'days')}-{REACH}*grid_step)"
        ),
    ),
    working("negative", "Closed below 0", 'IF(N({actual})<0,{closes},"")', formats.DATE),
    working("floor_ends", "Floor of 0 ends", given("no", _FLOOR_ENDS)),
    working(
        "due",
        "Due, if open",
        given(
            "no", f'IF(OR({{actual}}<>"",{{excluded}}>0),"",IF({{closes}}="",{t.NEVER},{{closes}}))'
        ),
    ),
    working("line", "Line of Outlook", t.place_among("due", "e_due")),
)


def _audited(key: str) -> str:
    return f'IF(OR({{no}}="",rows_audited=0),"",IFERROR({_over_rows("AVERAGEIFS", key)},""))'


def _first_with(key: str) -> str:
    return given(key, f"IF(MATCH({{{key}}},e_{key},0)={{no}},1,0)")


AUDIT = (
    working("miss_share", "Share of rows missed", _audited("miss"), formats.PERCENT, cheap=True),
    working("lean", "Mean place in the band", _audited("lean"), formats.LEVEL, cheap=True),
    working(
        "audited", "Closed, if audited", given("miss_share", "{closes}"), formats.DATE, cheap=True
    ),
    working("audited_date", "New date in the audit", _first_with("audited"), cheap=True),
)

# How far editions that were open together erred the same way, as in outlook.correlation.
_ABOVE, _BELOW = (_over_rows("SUMIFS", "error", _own("error"), f.text(x)) for x in (">0", "<0"))
_OVERLAPPING = f'e_opened,"<"&{{closes}}-{t.SLACK},e_closes,">"&{{opened}}+{t.SLACK}'
_OPENED = _over_rows("_xlfn.MINIFS", "as_of")
TOGETHER = (
    working(
        "above",
        "Errors above",
        f'IF(OR({{taught}}="",{{closes}}>latest_day),"",{_ABOVE})',
        formats.LEVEL,
    ),
    working("below", "Errors below", given("above", f"-{_BELOW}"), formats.LEVEL),
    working(
        "opened",
        "First forecast, if scored",
        given(
            "above",
            f'IF(AND({_rows_with("error", t.ANY_NUMBER)}>0,{_OPENED}<{{closes}}),{_OPENED},"")',
        ),
        formats.DATE,
    ),
    working(
        "tilt",
        "Tilt of errors",
        given("opened", "IFERROR(({above}-{below})/({above}+{below}),0)"),
        formats.LEVEL,
    ),
    working("others", "Others open with it", given("opened", f"COUNTIFS({_OVERLAPPING})-1")),
    working(
        "theirs",
        "Their tilts",
        given("opened", f"SUMIFS(e_tilt,{_OVERLAPPING})-{{tilt}}"),
        formats.LEVEL,
    ),
    working("shared", "Closed, if any were", 'IF(N({others})>0,{closes},"")', formats.DATE),
    working("shared_date", "New date among those", _first_with("shared")),
)


def _counts(picked_up: bool) -> tuple[Column, ...]:
    """Only where the forecasts are ours."""
    furthest, nearest = (
        f'IFERROR(MATCH(_xlfn.{end}IFS(p_code,h_no,{{no}}),p_code,0),"")' for end in ("MAX", "MIN")
    )
    wait = f"MAX({{closes}}-{at('h_as_of', '{nearest}')},0)"
    drawn = f"{at('h_days', '{furthest}')}>{{end}}"
    columns = {
        "furthest": ("Row of first count", given("taught", furthest)),
        "nearest": ("Row of last count", given("taught", nearest)),
        "end": ("Days out at the close", given("nearest", f"{at('h_days', '{nearest}')}-{wait}")),
        "curve": ("Series and date, if counted", given("end", f'IF({drawn},{{past}},"")')),
        "curve_place": ("Row of Counts", t.place_among("curve", "e_curve")),
        "lead": ("Pace's mean lead", given("taught", 'IFERROR(AVERAGEIFS(p_lead,h_no,{no}),"")')),
    }
    return tuple(
        working(key, title, formula) for key, (title, formula) in columns.items() if picked_up
    )


def layout(picked_up: bool) -> Layout:
    return Layout(
        "Editions",
        "xlc_editions",
        "e",
        (*FACTS, *PLACES, *AUDIT, *TOGETHER, *_counts(picked_up)),
        "This list fills itself from Pacing history. Type an edition's outcome date, actual, group "
        "and marks there, once, on any of its rows. The grey columns are steps for other sheets.",
    )
