"""The Adaptive sheet: the level's recursion, step by step, for the forecast on the Board."""

from ...sheet import formulas as f
from .. import formats
from ..tables import QUANTITY, Column, Layout
from . import terms as t
from .terms import Where, at, given, working

_FROM = at("e_from", "chosen_no")
_DAYS, _CHECKPOINT = at("h_days", "chosen_row"), at("h_checkpoint", "chosen_row")


def _margin(n: str, level: str, known: str, row: str) -> str:
    """Ranked at `level` among the errors at the chosen checkpoint."""
    rank = t.from_top(n, level)
    largest = f"LARGE({t.known_errors('chosen_no', known, _CHECKPOINT)},{rank})"
    in_units = f"{largest}*{t.widening(row)}*{t.unit(at('h_forecast', row))}"
    return f.first_of(
        (f"OR({n}<needed,{rank}<1)", f.UNBOUNDED), (f"{rank}>{n}", f.EMPTY), otherwise=in_units
    )


def _bound(upper: bool, margin: str, row: str) -> str:
    band = t.bound(upper, at("h_forecast", row), margin, t.floor_for(row))
    return f"IF(ISNUMBER({margin}),{band},{margin})"


_SPEAKS = f'IF(ISNUMBER(INDEX(errors,{{place}},{_CHECKPOINT})),{at("r_no", "{place}")},"")'
_FURTHER = Where("no", "=", "{no}"), t.has("error"), Where("days", ">=", _DAYS)
_ROW = f"IF(ISNUMBER(INDEX(h_error,{{exact}})),{{exact}},{t.nearest_row('MIN', *_FURTHER)})"
# A forecast moves the level only if it had a band, and was made before its closing day.
_COUNTS = f"AND(N({at('h_n', '{row}')})>=needed,{at('h_as_of', '{row}')}<{{closes}})"
_SAME_DATE = t.stretch("{miss:}", "{date_from}", "{place}")
_BEFORE = f"IF({{date_from}}={_FROM},alpha,INDEX({{^}},{{date_from}}))"
_MARGIN = _margin("{n}", "{level}", "{known}", "{row}")
_HELD = f.miss("{actual}", at("h_lower", "{row}"), at("h_upper", "{row}"))

LAYOUT = Layout(
    "Adaptive",
    "xlc_adaptive",
    "a",
    (
        Column("place", "Row", 6, formula='IF(AND({#}>=chosen_from,{#}<=chosen_known),{#},"")'),
        Column("name", "Edition", 30, None, "indented", given("place", at("r_name", "{place}"))),
        Column(
            "closes", "Closed", 12, formats.DATE, formula=given("place", at("r_closes", "{place}"))
        ),
        Column("days", "Days out", 7, formula=given("row", at("h_days", "{row}"))),
        Column(
            "forecast",
            "Forecast",
            11,
            QUANTITY,
            formula=given("row", t.number_at("h_forecast", "{row}")),
        ),
        Column(
            "level",
            "Level on its day",
            10,
            formats.LEVEL,
            formula=given("known", f"IF({{known}}<{_FROM},alpha,INDEX({{after^}},{{known}}+1))"),
        ),
        Column("lower", "Lower", 11, QUANTITY, formula=_bound(False, "{margin}", "{row}")),
        Column("upper", "Upper", 11, QUANTITY, formula=_bound(True, "{margin}", "{row}")),
        Column("actual", "Actual", 11, QUANTITY, formula=given("row", at("e_actual", "{no}"))),
        Column(
            "miss",
            "Miss",
            7,
            formula=given(
                "known",
                f'IF({{margin}}="",{at("s_adaptive_miss", "{row}")},'
                f"{f.miss('{actual}', '{lower}', '{upper}')})",
            ),
        ),
        Column(
            "after",
            "Level after it closed",
            10,
            formats.LEVEL,
            formula=given(
                "place",
                f"{_BEFORE}+IF(COUNT({_SAME_DATE})=0,0,live_gamma*(alpha-AVERAGE({_SAME_DATE})))",
            ),
        ),
        working("no", "Edition no.", given("place", _SPEAKS)),
        working(
            "exact", "Row at this checkpoint", given("no", f"IFERROR({t.row_of('{no}', _DAYS)},1)")
        ),
        working("row", "Row that speaks", given("no", _ROW), array=True),
        working(
            "known",
            "Errors known, to row",
            given("row", f'IF({_COUNTS},{at("h_known", "{row}")},"")'),
        ),
        working(
            "n",
            "Closed editions",
            given("known", f"COUNT({t.known_errors('chosen_no', '{known}', _CHECKPOINT)})"),
        ),
        # A forecast from further out had its band from another column, so its miss is stored.
        working(
            "margin",
            "Margin",
            given(
                "known",
                f'IF(AND({{row}}<>{{exact}},NOT(stale)),"",{_MARGIN})',
            ),
            "#,##0.000",
        ),
        working(
            "date_from",
            "First row of that date",
            given("place", f"MATCH({at('r_order', '{place}')},r_order,0)"),
        ),
        working("further", "Made further out", given("known", "IF({row}={exact},0,1)")),
        working(
            "held",
            "Ranked band held",
            given("row", f'IF(ISNUMBER({at("h_lower", "{row}")}),1-({_HELD}),"")'),
        ),
    ),
    "For the forecast on the Board. Each closing date moves the level by step × (alpha − the share "
    "of its bands that missed). A lower level means a wider band.",
)

_READY = 'OR(chosen_from=0,INDEX(h_margin,MAX(chosen_row,1))="")'
CELLS = {
    "adaptive_level": (
        "Adaptive level for it",
        f'IF({_READY},"",IF(chosen_known<chosen_from,alpha,INDEX(a_after,chosen_known)))',
    ),
    "adaptive_margin": (
        "Adaptive margin",
        f'IF(adaptive_level="","",'
        f"{_margin(at('h_n', 'chosen_row'), 'adaptive_level', 'chosen_known', 'chosen_row')})",
    ),
    "adaptive_lower": ("Adaptive lower", _bound(False, "adaptive_margin", "chosen_row")),
    "adaptive_upper": ("Adaptive upper", _bound(True, "adaptive_margin", "chosen_row")),
}
