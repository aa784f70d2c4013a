"""The Workings sheet: named cells that other formulas share, and the points of the two charts."""

import math
from typing import Any

import numpy as np
from openpyxl import Workbook
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from ...core.scores import SCORES
from ...history.rules import FLOORS
from ...sheet import formulas as f
from .. import style
from . import settings, summary
from .history_columns import OUT_OF_ORDER
from .settings import Settings
from .summary import LEVEL_POINTS

TITLE = "Workings"
LIVE_ROWS, SPARE_ROWS = 2_000, 500
FAN_POINTS, LISTED_SHOWS = 60, 100
# The history's horizon.Grid, which a refresh keeps up to date.
GRID_NAMES = {"grid_step": "1", "grid_offset": "0"}

_WARNING = f.first_of(
    (
        "NOT(settings_ok)",
        '"A value on the Settings sheet is blank or out of range. Fix it to get bands."',
    ),
    (
        "unfilled>0",
        "\"Some rows of Pacing history have no formulas and are not counted. Copy a whole row's "
        'formulas into them, or run: xl-conformal refresh"',
    ),
    (
        "faulty>0",
        f'{f.count("faulty", "row")}&" of Pacing history cannot be used. The Check column says '
        'why."',
    ),
    (
        "out_of_order>0",
        "\"Pacing history is out of date order, so the audit's level and the adaptive bands are "
        'not to be trusted. Sort it by As of."',
    ),
    (
        "AND(as_values,stale)",
        '"The inputs have changed since the bands were worked out. Run: xl-conformal refresh"',
    ),
    (
        "AND(picked_up,counts_changed)",
        '"The counts have changed since our forecasts were made from them. Run: xl-conformal '
        'refresh"',
    ),
    (
        "AND(learned_rows>0,stale)",
        '"The inputs have changed, so the Board shows the ranked band in place of the learned one. '
        'Run: xl-conformal refresh"',
    ),
    (
        "as_values",
        f'"With over {LIVE_ROWS:,} rows, the bands are stored as values. After any change, run: '
        'xl-conformal refresh"',
    ),
    otherwise='""',
)
# Text ranks above any number, so this picks out the usable rows.
_USABLE = "(h_place<1E+99)"
_SHOW_ROWS = f"(h_show=chosen_show)*{_USABLE}"
_CHARTED = 'h_id,chosen_id,h_place,">0",h_forecast,">=-1E+99"'

_CELLS: dict[str, tuple[str, Any]] = {
    "first_row": ("First row of the history", 2),
    "last_row": ("Last row of the history", 2),
    "picked_up": ("Forecasts are xl_conformal's pickup", False),
    "scores_from": ("No error is known before", 0),
    "backtested": ("Forecasts are xl_conformal's, of a plain series", False),
    "as_values": ("Bands are stored as values", False),
    "settings_ok": ("Settings are valid", settings.VALID),
    "needed": ("Closed editions needed", f'IF(settings_ok,{f.min_n("alpha")},"")'),
    "out_of_order": ("Rows out of date order", f'COUNTIF(h_check,"{OUT_OF_ORDER}")'),
    "only_above": (
        "No row can use one below it",
        f"out_of_order+unfilled+SUM(IF({_USABLE},IF(h_as_of>=h_closes,1,0),0))=0",
    ),
    "faulty": ("Rows that cannot be used", "COUNT(h_id)-COUNT(h_place)"),
    "unfilled": ("Rows without formulas", "ROWS(h_row)-COUNT(h_row)"),
    "shared_closings": ("Editions sharing a closing date", "COUNT(h_group_no)-COUNT(h_closing)"),
    "stale": (
        "Inputs have changed since the refresh",
        "SUMPRODUCT(--(ABS(totals_now-totals_then)>1E-12*ABS(totals_then)))>0",
    ),
    "warning": ("Warning", _WARNING),
    "chosen_show": (
        "Show on the board",
        "IF(SUMPRODUCT(--(h_show=TRIM(show)))*LEN(show),TRIM(show),INDEX(h_show,ROWS(h_row)))",
    ),
    "chosen_date": ("Its latest forecast", f"MAX(IF({_SHOW_ROWS},h_as_of,0))"),
    "chosen_row": ("That forecast's row", f"MAX(IF({_SHOW_ROWS}*(h_as_of=chosen_date),h_row,0))"),
    "chosen_id": ("That edition's first row", "IF(chosen_row=0,0,INDEX(h_id,chosen_row))"),
    "chosen_rows": ("Its forecasts", f"COUNTIFS({_CHARTED})"),
}
# Whether the inputs differ from those of the last refresh, which settles these itself.
CHANGE_FLAGS = ("stale", "counts_changed")
ARRAYS = ("only_above", "chosen_date", "chosen_row")
SUMMED = (
    "as_of",
    "outcome_date",
    "forecast",
    "actual",
    "published_lower",
    "published_upper",
    "days_out",
    "to_date",
)
LENGTHS = ("series", "edition", "group", "exclude", "break")
# The totals that our pickup forecasts rest on.
PICKUP_INPUTS = (
    "as_of",
    "outcome_date",
    "actual",
    "days_out",
    "to_date",
    "series",
    "edition",
    "exclude",
    "since",
)


# For a plain series, the Board heads with the next period, and charts all that are ahead.
_AHEAD = f"{_SHOW_ROWS}*(h_as_of=chosen_date)*ISNUMBER(h_forecast)"
_NEXT = f"{_AHEAD}*(h_closes=MIN(IF({_AHEAD},h_closes,1E+9)))"
_BACKTESTED = {
    "chosen_row": ("That forecast's row", f"MAX(IF({_NEXT},h_row,0))"),
    "chosen_rows": ("Its periods ahead", f"SUMPRODUCT({_AHEAD})"),
}


def cells(with_auto: bool, backtested: bool = False) -> dict[str, tuple[str, Any]]:
    """Name: label, and a formula or else the value that a refresh starts from."""
    learned = 'IF(score="relative",COUNTIF(h_auto_status,"*; learned,*"),0)' if with_auto else "0"
    derived = {
        "learned_rows": ("Rows with a learned band", learned),
        "counts_changed": ("Inputs of our forecasts have changed", _any_changed(PICKUP_INPUTS)),
    }
    return _CELLS | (_BACKTESTED if backtested else {}) | derived | summary.WORKINGS


def _any_changed(names: tuple[str, ...]) -> str:
    places = (list(TOTALS).index(name) + 1 for name in names)
    pairs = ((f"INDEX(totals_now,{i})", f"INDEX(totals_then,{i})") for i in places)
    return f"OR({','.join(f'ABS({now}-{then})>1E-12*ABS({then})' for now, then in pairs)})"


def _position(name: str, options: Any) -> str:
    return "+".join(f'{number}*({name}="{option}")' for number, option in enumerate(options))


# Each row has a weight of its own, so that swapping two cells changes the total.
_TOTALS = {
    **{key: f"SUMPRODUCT(h_{key},SQRT(ROW(h_{key})))" for key in SUMMED},
    **{
        key: f'SUMPRODUCT(LEN(h_{key})/3+_xlfn.UNICODE(RIGHT(" "&h_{key})),SQRT(ROW(h_{key})))'
        for key in LENGTHS
    },
    **{name: f"N({name})" for name in ("alpha", "plus_minus", "live_gamma", "since")},
    "score": _position("score", SCORES),
    "floor_at": _position("floor_at", FLOORS),
}
TOTALS = {name: f"IFERROR({formula},-1)" for name, formula in _TOTALS.items()}


def _text_size(value: Any) -> float:
    text = f"{value:.15g}" if isinstance(value, float) else "" if value is None else str(value)
    text = text.upper() if isinstance(value, bool) else text
    return len(text) / 3 + ord(f" {text}"[-1])


def totals(inputs: dict[str, list[Any]], rows: range, chosen: Settings) -> list[float]:
    """What the formulas in TOTALS come to. They differ from these once an input has changed."""
    weights = np.sqrt(rows)
    figures = ([v if isinstance(v, float) else 0 for v in inputs[key]] for key in SUMMED)
    sums = [math.fsum(weights * column) for column in figures]
    lengths = [math.fsum(weights * list(map(_text_size, inputs[key]))) for key in LENGTHS]
    levels = [chosen.alpha, chosen.plus_minus or 0, chosen.live_gamma, chosen.since or 0]
    return [
        *sums,
        *lengths,
        *levels,
        list(SCORES).index(chosen.score),
        FLOORS.index(chosen.floor_at),
    ]


def _points(sheet: Worksheet, left: int, size: int, columns: dict[str, str]) -> None:
    """{i} counts the points. {above} and {below} are neighbours, and {0}, {1}, ... its own row."""
    style.header(sheet, 4, columns, left, style.GREY)
    for i in range(1, size + 1):
        letters = [get_column_letter(left + offset) for offset in range(len(columns))]
        cells = [f"{letter}{4 + i}" for letter in letters]
        for letter, (title, formula) in zip(letters, columns.items(), strict=True):
            text = formula.format(*cells, i=i, above=f"{letter}{3 + i}", below=f"{letter}{5 + i}")
            shown = style.DATE if title == "As of" else None
            style.put(sheet, f"{letter}{4 + i}", None, "working", shown, formula=text)


def _level_points(sheet: Worksheet) -> None:
    """Every row if they fit, and else an even sample. A chart would plot a blank as 0, so points
    past the end repeat the last one.
    """
    rows, level = "ROWS(h_row)", "INDEX(h_next_alpha,{0})"
    sampled = f"ROUND(1+({{i}}-1)*({rows}-1)/{LEVEL_POINTS - 1},0)"
    columns = {
        "Row": f"IF({rows}<={LEVEL_POINTS},MIN({{i}},{rows}),{sampled})",
        "Level": f"IF(ISNUMBER({level}),{level},IF({{i}}=1,N(audit_alpha),{{above}}))",
        "Target": "N(audit_alpha)",
    }
    _points(sheet, 5, LEVEL_POINTS, columns)


def _fan_points(sheet: Worksheet, backtested: bool) -> None:
    """The chosen edition's latest forecasts, found from the last point up."""
    earlier = f'_xlfn.MAXIFS(h_row,{_CHARTED},h_row,"<"&IF({{i}}={FAN_POINTS},1E+9,{{below}}))'
    banded = "ISNUMBER(INDEX(shown_upper,{0}))"
    columns = {
        "Row": f"IF({FAN_POINTS}-{{i}}<chosen_rows,{earlier},MAX(1,{{below}}))",
        # An area needs two dates, so a lone forecast is drawn from the day before.
        "As of": "N(INDEX(h_as_of,{0}))-IF(AND({i}=1,chosen_rows<2),1,0)",
        "Forecast": "IF(chosen_rows=0,0,INDEX(h_forecast,{0}))",
        "Lower": f"IF({banded},INDEX(shown_lower,{{0}}),{{2}})",
        "Band": f"IF({banded},INDEX(shown_upper,{{0}})-{{3}},0)",
        "Published lower": "IF(ISNUMBER(INDEX(h_audit_lower,{0})),INDEX(h_audit_lower,{0}),{2})",
        "Published upper": "IF(ISNUMBER(INDEX(h_audit_upper,{0})),INDEX(h_audit_upper,{0}),{2})",
    }
    if backtested:
        # A period is drawn on its last day, and their rows are in date order.
        place = f"MAX(1,ROUND({{i}}*chosen_rows/{FAN_POINTS}+0.49,0))"
        row = f"SUMPRODUCT(LARGE({_AHEAD}*h_row,chosen_rows+1-{place}))"
        columns["Row"] = f"IF(chosen_rows=0,1,{row})"
        columns["As of"] = (
            "N(INDEX(h_closes,{0}))-MIN(1,grid_step)-IF(AND({i}=1,chosen_rows<2),1,0)"
        )
    _points(sheet, 9, FAN_POINTS, columns)


def add_sheet(book: Workbook, picked_up: bool, with_auto: bool, backtested: bool) -> Worksheet:
    sheet = style.new_sheet(book, TITLE, [38, 14, 14, 3, 9, 9, 9, 3, *[11] * 8, 3, 34])
    style.title(
        sheet, TITLE, "Cells that the other sheets share. Nothing here needs changing.", "G", 18
    )
    for row, (name, (label, content)) in enumerate(cells(with_auto, backtested).items(), 4):
        style.put(sheet, f"A{row}", label)
        if isinstance(content, str):
            style.put(
                sheet, f"B{row}", None, "working", formula=content, array=name in ARRAYS, name=name
            )
        else:
            style.put(
                sheet,
                f"B{row}",
                picked_up if name == "picked_up" else content,
                "working",
                name=name,
            )
    top = len(cells(with_auto)) + 6
    style.header(
        sheet, top - 1, ["Check total", "Now", "At the refresh"], colour=style.GREY, height=15
    )
    for row, (name, formula) in enumerate(TOTALS.items(), top):
        style.put(sheet, f"A{row}", name)
        style.put(sheet, f"B{row}", None, "working", formula=formula)
        style.put(sheet, f"C{row}", None, "working")
    style.define(sheet, "totals_now", f"B{top}:B{top + len(TOTALS) - 1}")
    style.define(sheet, "totals_then", f"C{top}:C{top + len(TOTALS) - 1}")

    _level_points(sheet)
    _fan_points(sheet, backtested)
    show = 'IF({above}="","",IFERROR(INDEX(h_show,MATCH({i},h_show_no,0)),""))'
    _points(sheet, 18, LISTED_SHOWS, {"Shows": show})
    style.define(sheet, "shows", f"R5:R{4 + LISTED_SHOWS}")
    titles = {"stretch_misses": "Missed, by stretch", "stretch_leans": "Place in the band"}
    for left, (name, formulas) in enumerate(summary.BLOCKS.items(), 20):
        letter = get_column_letter(left)
        style.header(sheet, 4, [titles[name]], left, style.GREY)
        for row, formula in enumerate(formulas, 5):
            style.put(sheet, f"{letter}{row}", None, "working", formula=formula)
        style.define(sheet, name, f"{letter}5:{letter}{4 + len(formulas)}")
    for name, constant in GRID_NAMES.items():
        style.define_as(book, name, constant)
    style.claim_formulas(sheet)
    sheet.sheet_state = "hidden"
    return sheet
