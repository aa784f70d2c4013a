"""The Board's lines: the open editions or, when there are none, the latest to have closed."""

from ...sheet import formulas as f
from ..tables import Column
from . import terms as t
from .terms import at, given, working

LINES = 12
# A range is drawn over this many cells either side of its forecast.
HALF_WIDTH = 9

_AFTER = "IF({#}=1,0,{<})"
_LATER_LINES = t.stretch("o_series_no", f"{_AFTER}+1", "ROWS(o_no)")
_OPEN_LINE = f.first_of(
    ('OR(withheld,{#}>lines_shown,{#}>open_count,{<}="")', '""'),
    ("one_series", f'IFERROR({_AFTER}+MATCH(chosen_series,{_LATER_LINES},0),"")'),
    otherwise="{#}",
)
_BEFORE = f"IF({{#}}=1,(chosen_series+1)*{t.BLOCK},INDEX(e_past,{{<}})-{t.MOMENT})"
_OF_SERIES = f'_xlfn.MAXIFS(e_past,e_past,"<"&{_BEFORE})'
_CLOSED_EDITION = f.first_of(
    ('OR(withheld,{#}>lines_shown,{<}="")', '""'),
    ("periods", f'IF({_OF_SERIES}<chosen_series*{t.BLOCK},"",MATCH({_OF_SERIES},e_past,0))'),
    otherwise='IFERROR(MATCH(LARGE(e_recent,{#}),e_recent,0),"")',
)


def _either(key: str, closed: str = '""') -> str:
    """From Outlook, or else from a closed edition's last forecast."""
    looked_back = f'IF(N({{line_row}})=0,"",{closed})' if closed != '""' else closed
    return f'IF({{line}}="",{looked_back},{t.blank_or(f"o_{key}", "{line}")})'


def _cell_of(key: str) -> str:
    off = f"({{line_{key}}}-{{line_forecast}})/{{span}}"
    return f'IF(N({{span}})=0,"",IF(ISNUMBER({{line_{key}}}),ROUND({HALF_WIDTH}*{off},0),""))'


_FINAL, _SIZE = at("e_actual", "{line_no}"), "ABS({line_forecast})"
_HELD = f'IF({f.miss(_FINAL, "{line_lower}", "{line_upper}")}=0,"yes","no")'
_DISTANCES = ",".join(
    f"IF(ISNUMBER({{line_{key}}}),ABS({{line_{key}}}-{{line_forecast}}),0)"
    for key in ("lower", "upper", "target")
)
_COLUMNS = {
    "line": ("Board's line of Outlook", _OPEN_LINE),
    "line_no": (
        "Line's edition",
        f'IF(open_count=0,{_CLOSED_EDITION},IF({{line}}="","",INDEX(o_no,{{line}})))',
    ),
    "line_row": (
        "Its last forecast's row, if closed",
        f'IF(OR({{line_no}}="",{{line}}<>""),"",{t.last_before_close("{line_no}")})',
    ),
    "line_name": ("Line's name", given("line_no", t.name_of("{line_no}"))),
    "line_closes": ("Line's date", given("line_no", t.blank_or("e_closes", "{line_no}"))),
    "line_to_date": ("Line's count", _either("to_date", t.number_at("h_to_date", "{line_row}"))),
    "line_last_time": ("Line's count last time", _either("last_time")),
    "line_forecast": ("Line's forecast", _either("forecast", at("h_forecast", "{line_row}"))),
    "line_change": ("Line's change", _either("change")),
    "line_lower": ("Line's lower", _either("lower", t.shown_bound(False, "{line_row}"))),
    "line_upper": ("Line's upper", _either("upper", t.shown_bound(True, "{line_row}"))),
    "line_level": (
        "Line's level",
        _either(
            "level",
            f'IF(ISTEXT({{line_lower}}),"",IF({t.is_learned("{line_row}")},1-alpha,'
            f"{t.best_level('{line_row}')}))",
        ),
    ),
    "line_target": (
        "Line's budget or final",
        given("line_no", f'IF({{line}}="",{_FINAL},{t.blank_or("o_target", "{line}")})'),
    ),
    "line_chance": ("Line's chance, or if it held", _either("chance", given("line_level", _HELD))),
    "line_flag": ("Line's flag", _either("flag")),
    # Ranges share one scale, as a share of each forecast, so that a surer one looks shorter.
    "far": ("Furthest from its forecast", given("line_forecast", f"MAX({_DISTANCES})")),
    "far_share": ("As a share", given("far", f"IF({_SIZE}=0,0,MIN({{far}}/{_SIZE},1))")),
    "span": ("Half the drawing", given("far", f"MAX({{far}},{_SIZE}*MAX(w_far_share))")),
    "from_cell": ("Range from cell", _cell_of("lower")),
    "to_cell": ("Range to cell", _cell_of("upper")),
    "target_cell": ("Budget's cell", _cell_of("target")),
}
COLUMNS: tuple[Column, ...] = tuple(
    working(key, title, formula, array=key == "line_row", size=LINES)
    for key, (title, formula) in _COLUMNS.items()
)
