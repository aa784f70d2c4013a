"""The Workings sheet: named cells that the other sheets share, and the points of the charts."""

from ...history.entries import TEXT
from ...sheet import formulas as f
from . import adaptive, outlook, pickup, points, sentences, settings, summary
from . import terms as t
from .editions import NUMERIC
from .history_columns import OUT_OF_ORDER

TITLE = points.LAYOUT.title
# What a refresh, or else the first build, has found. These are values.
FACTS = {
    "picked_up": "Forecasts are ours, from counts",
    "backtested": "Forecasts are ours, of a plain series",
    "with_auto": "Learned bands are wanted",
    "periods": "Editions are a planner's periods",
    "places": "Decimal places in sentences",
    "grid_step": "Days between checkpoints",
    "live": "Outlook is worked out by formulas",
    "left_out": "Rows of the history left out",
    "lines_shown": "Lines on the Board",
}
# The settings and inputs that stored values rest on.
WATCHED_SETTINGS = ("alpha", "plus_minus", "score", "live_gamma", "floor_at", "since")
WATCHED = (*TEXT, *NUMERIC)

_TEXTS = "+".join(f'SUMPRODUCT(--(h_{key}<>""))-COUNT(h_{key})-1' for key in NUMERIC)
_NAMES = "+".join(f'SUMPRODUCT(--(h_{key}<>""))' for key in TEXT)
_CHANGED = {key: f'SUMPRODUCT(--(h_{key}&""<>s_was_{key}&""))' for key in WATCHED}
# No band rests on a target, and a live Outlook follows one by itself.
_CHANGED["target"] = f"IF(live,0,{_CHANGED['target']})"
_DIFFERENCES = "+".join(_CHANGED.values())
_STATE = {
    "settings_ok": ("Settings are valid", settings.VALID),
    "texts": ("Cells with text for a number or date", f"IFERROR({_TEXTS}+0*({_NAMES}),-1)"),
    "broken": ("Nothing can be worked out", "OR(NOT(settings_ok),texts<0)"),
    "unfilled": (
        "Rows without formulas",
        'IF(broken,0,COUNT(h_every_date)-SUMPRODUCT((h_as_of<1E+99)*(h_as_of<>"")*(h_row<>"")))',
    ),
    "inputs_changed": (
        "Inputs differ from the last refresh's",
        f"IFERROR(IF(ROWS(h_row)=ROWS(s_was_series),{_DIFFERENCES}+unfilled,1),1)>0",
    ),
    "stale": (
        "Stored values are withheld",
        "IFERROR(OR(inputs_changed,"
        + ",".join(f'{name}&""<>s_set_{name}&""' for name in WATCHED_SETTINGS)
        + "),TRUE)",
    ),
    "restated": (
        "A value behind our backtest has changed",
        'IF(AND(backtested,stale),IFERROR(SUMPRODUCT((s_was_actual<>"")*'
        '(h_actual&""<>s_was_actual&"")),1)>0,FALSE)',
    ),
    "withheld": ("The Board is withheld", "OR(broken,restated,AND(stale,NOT(live)))"),
    **{
        f"uses_{key}": (f"Any row has {title}", f"COUNTA(h_{key})>1")
        for key, title in (
            ("group", "a group"),
            ("exclude", "an exclusion"),
            ("break", "a break"),
            ("to_date", "a count"),
        )
    },
}
_RULES = {
    "needed": ("Closed editions needed", f"IF(settings_ok,{f.min_n('alpha')},1)"),
    "ape": ("Errors are shares of the actual", 'IF(score="ape",1,0)'),
    "exponent": (
        "Power of the forecast in an error",
        'IF(score="relative",1,IF(score="sqrt",0.5,0))',
    ),
    "scores_negative": ("A forecast below 0 can be scored", 'score<>"ape"'),
    "scores_zero": ("So can one of 0", 'score="absolute"'),
    "scores_positive": ("So can one above 0", "1>0"),
    "by_count": ("The count is the floor", 'floor_at="to_date"'),
    "floor_from": ("Least forecast with a floor of 0", f'IF(floor_at="auto",0,{t.NO_FLOOR})'),
    "first_negative": ("First close below 0", f"IFERROR(SMALL(e_negative,1),{t.NEVER})"),
}
_COUNTS = {
    "editions": ("Editions", "MAX(h_no)"),
    "taught": ("Those that calibrate", "COUNT(e_order)"),
    "last_row": ("Last row used", '_xlfn.MAXIFS(h_row,h_no,">0")'),
    "rows_audited": ("Rows audited", "COUNT(h_miss)"),
    "out_of_order": ("Rows out of date order", f'COUNTIF(h_check,"{OUT_OF_ORDER}")'),
    "faulty": (
        "Rows that cannot be used",
        'IF(broken,0,SUMPRODUCT(--(h_check<>""))-1-out_of_order)',
    ),
    "cramped": (
        "The working sheets are full",
        "IF(live,OR(editions>ROWS(e_no),COUNT(h_days)>COUNT(h_checkpoint),"
        "COUNT(e_due)>ROWS(o_no),picked_up*(COUNT(h_days)>0)*(MIN(count_days)>MIN(h_days))),FALSE)",
    ),
}
_NAMED = 'MIN(IF((e_series=TRIM(show))*(e_no<>""),e_series_no,1E+9))'
_LATEST = f'_xlfn.MAXIFS(e_timeline,e_timeline,"<"&(chosen_series+1)*{t.BLOCK})'
_CHOSEN = {
    "named_series": ("Series picked on the Board", f"IFERROR({_NAMED},1E+9)"),
    "chosen_series": (
        "Series shown",
        "IF(named_series<1E+9,named_series,IF(open_count>0,INDEX(o_series_no,1),1))",
    ),
    "chosen_line": (
        "Its next open edition's line",
        "IFERROR(MATCH(chosen_series,o_series_no,0),0)",
    ),
    "chosen_no": (
        "That edition or, with none open, its latest",
        f"IF(chosen_line>0,INDEX(o_no,chosen_line),IF({_LATEST}<chosen_series*{t.BLOCK},"
        f"chosen_series,MATCH({_LATEST},e_timeline,0)))",
    ),
    "chosen_row": (
        "That edition's latest forecast's row",
        f"IF(withheld,0,IF(chosen_line>0,N(INDEX(o_forecast_row,chosen_line)),{t.last_before_close('chosen_no')}))",
    ),
    "chosen_from": (
        "Its errors, from row",
        'IF(chosen_row=0,0,IF(INDEX(h_checkpoint,chosen_row)="",0,INDEX(e_from,chosen_no)))',
    ),
    "chosen_known": ("And to row", "IF(chosen_from=0,0,INDEX(h_known,chosen_row))"),
    "chosen_stored": (
        "Its band is a stored one",
        f"IF(chosen_row=0,FALSE,OR(chosen_from=0,{t.is_learned('chosen_row')}))",
    ),
    "record_closed": (
        "Such bands that have closed",
        "IF(chosen_stored,N(INDEX(s_record_closed,chosen_row)),COUNT(a_held))",
    ),
    "record_held": (
        "Those that held",
        "IF(chosen_stored,N(INDEX(s_record_held,chosen_row)),SUM(a_held))",
    ),
}
ARRAYS = ("named_series", "chosen_row", *(f"curve{curve}_last" for curve in points.CURVES))
# Name: label and formula. They are the same for every history, so that an edit can be told.
CELLS: dict[str, tuple[str, str]] = (
    _STATE
    | _RULES
    | _COUNTS
    | pickup.CELLS
    | outlook.CELLS
    | _CHOSEN
    | adaptive.CELLS
    | points.CELLS
    | summary.WORKINGS
    | sentences.CELLS
)
