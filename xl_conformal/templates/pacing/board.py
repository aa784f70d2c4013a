"""The first sheet: one show's band for a slide, and a line for each open edition."""

from openpyxl import Workbook
from openpyxl.chart import AreaChart, LineChart
from openpyxl.chart.axis import DateAxis
from openpyxl.worksheet.worksheet import Worksheet

from ...history.entries import ONE_SERIES
from ...sheet import formulas as f
from .. import charts, style, tables
from ..tables import QUANTITY, Column
from .workings import FAN_POINTS

TITLE, ANCHOR = "Board", "xlc_open"
SPARE_LINES, LINE_HEIGHT = 20, 42
TABLE_TOP = 36


def shown_names(with_auto: bool) -> dict[str, str]:
    """The columns whose band the Board shows. Auto's are values, so only while they are current."""
    return {
        f"shown_{key}": f"IF(AND(learned_rows>0,NOT(stale)),h_auto_{key},h_{key})"
        if with_auto
        else f"h_{key}"
        for key in ("lower", "upper", "status")
    }


def _at(key: str, row: str) -> str:
    return f"INDEX({key if key.startswith('shown_') else f'h_{key}'},{row})"


def _in_words(row: str) -> str:
    """The band as a sentence with what its status says it rests on, or else why there is none."""
    keys = ("forecast", "shown_lower", "shown_upper", "shown_status")
    forecast, lower, upper, status = (_at(key, row) for key in keys)
    basis = f'MID({status},FIND(" from ",{status})+6,500)'
    return f.first_of(
        (f'{_at("place", row)}=""', f'"No band: "&{_at("check", row)}'),
        ("AND(as_values,stale)", '"Out of date. Run: xl-conformal refresh"'),
        (f"ISNUMBER({lower})", f.sentence(forecast, lower, upper, basis, "alpha")),
        otherwise=f'"No band: "&MID({status},FIND(":",{status})+2,500)',
    )


def _guarantee(status_key: str, row: str) -> str:
    disclaimed = f'ISNUMBER(FIND("no guarantee",{_at(status_key, row)}))'
    return f'IF({disclaimed},"none",{_shown("coverage", row)})'


def _shown(key: str, row: str) -> str:
    return f'IF({_at(key, row)}="","",{_at(key, row)})'


def _line(
    key: str, title: str, width: float, shown: str | None = None, look: str = "figure"
) -> Column:
    return Column(key, title, width, shown, look, f'IF({{row}}="","",{_shown(key, "{row}")})')


_ID = "MATCH(ROWS({row^}),h_open_no,0)"
_LATEST = f"_xlfn.MAXIFS(h_row,h_id,{_ID},h_as_of,_xlfn.MAXIFS(h_as_of,h_id,{_ID}))"
COLUMNS = (
    _line("series", "Show", 26, look="text"),
    _line("edition", "Edition", 14, look="text"),
    _line("as_of", "As of", 12, style.DATE, "number"),
    _line("days", "Days out", 9, look="number"),
    _line("forecast", "Forecast", 12, QUANTITY, "number"),
    _line("shown_lower", "Lower", 12, QUANTITY, "number"),
    _line("shown_upper", "Upper", 12, QUANTITY, "number"),
    Column(
        "coverage",
        "Guaranteed",
        12,
        style.PERCENT,
        "number",
        f'IF({{row}}="","",{_guarantee("shown_status", "{row}")})',
    ),
    Column("words", "In words", 66, None, "remark", f'IF({{row}}="","",{_in_words("{row}")})'),
    Column(
        "row",
        "History row",
        9,
        None,
        "working",
        f'IF(ROWS({{row^}})>COUNT(h_open_no),"",MAX({_LATEST},{_ID}))',
    ),
)


def _fan_chart(points: Worksheet, quantity: str, published: bool, backtested: bool) -> LineChart:
    def column(letter: str) -> charts.Reference:
        return charts.cells(points, f"{letter}5:{letter}{4 + FAN_POINTS}")

    fan, lines = AreaChart(grouping="stacked", varyColors=False), LineChart(varyColors=False)
    charts.add_block(fan, "Below the band", column("L"), None)
    charts.add_block(fan, "Conformal band", column("M"), charts.SEE_THROUGH)
    charts.add_line(lines, "Forecast", column("K"), None, style.NAVY)
    title = "The forecast (solid) and its band (shaded)"
    if published:
        charts.add_line(lines, "Published band", column("N"), None, style.AMBER, dashed=True)
        charts.add_line(lines, "Published upper", column("O"), None, style.AMBER, dashed=True)
        title = "The forecast (solid), its band (shaded) and the published band (dashed)"
    lines.x_axis = DateAxis(axId=10, crossAx=100, baseTimeUnit="days")
    lines.y_axis.crossBetween = "midCat"
    for chart in (fan, lines):
        chart.set_categories(column("J"))
    across, up = ("Date of forecast", "d mmm"), ("Final figure", quantity)
    if backtested:
        across, up = ("End of period", "d mmm yy"), ("Value", quantity)
    charts.dress(lines, title, across, up, 32, 11)
    lines.legend = None
    # The lines go first: openpyxl forgets an area chart's axes when a user's script loads it.
    lines += fan
    return lines


def _latest_bands(sheet: Worksheet, quantity: str, with_auto: bool, backtested: bool) -> None:
    """A line for each kind of band. One is blank while it has no band to add."""
    row = "chosen_row"
    followed = '"The same errors, ranked at a level that follows recent misses"'
    quoted = '"What was quoted at the time, or the ± % on Settings"'
    learned = f'IF(stale,FALSE,ISNUMBER(FIND("; learned,",{_at("auto_status", row)})))'
    lines = [
        ("Conformal", "", "TRUE", _guarantee("status", row), _at("status", row)),
        ("Adaptive", "aci_", "TRUE", '"long run"', followed),
        ("Published", "audit_", f"ISNUMBER({_at('audit_lower', row)})", '"none"', quoted),
        *[("Learned", "auto_", learned, '"none"', _at("auto_status", row))] * with_auto,
    ]
    if backtested:
        # Of a plain series, the ranked band only stands in while the learned one is out of date.
        ranked = ("Conformal", "", f"NOT({learned})" if with_auto else "TRUE", *lines[0][3:])
        lines = [*lines[3:], ranked, lines[2]]
    for number, (label, prefix, applies, guarantee, basis) in enumerate(lines, 9):
        figures = (_shown(key, row) for key in ("forecast", f"{prefix}lower", f"{prefix}upper"))
        cells = {
            f"A{number}:D{number}": (f.text(label), "label", None),
            **{
                f"{c}{number}": (x, "figure", quantity) for c, x in zip("EFG", figures, strict=True)
            },
            f"H{number}": (guarantee, "figure", style.PERCENT),
            f"I{number}": (basis, "aside", None),
        }
        for ref, (formula, look, shown) in cells.items():
            formula = f'IF(IF({row}=0,FALSE,{applies}),{formula},"")'
            style.put(sheet, ref, None, look, shown, formula=formula)
        sheet.row_dimensions[number].height = {"": 42, "auto_": 42}.get(prefix, 18)


def add_sheet(
    book: Workbook,
    points: Worksheet,
    show: str,
    quantity: str,
    sample: bool,
    widths: tuple[float, float],
    with_auto: bool,
    published: bool,
    backtested: bool,
) -> None:
    sheet = style.new_sheet(book, TITLE, [])
    for name, formula in shown_names(with_auto).items():
        style.define_as(book, name, formula)
    note = "Each band uses only the editions that had closed by the day of its forecast."
    style.title(sheet, "Forecast bands", note, "I", height=16)
    if sample:
        synthetic = f'IF(COUNTIF(h_series,{f.text(show)})," The sample shows are synthetic.","")'
        style.put(sheet, "A2", None, "note", formula=f"{f.text(note)}&{synthetic}")
    style.put(sheet, "A3:I3", None, "warning", formula="warning", height=18)
    style.put(sheet, "A4", "Pick a show", "heading", height=22)
    style.put(sheet, "B4:E4", show, "input", name="show")
    style.validate(sheet, "B4", "list", "", "shows", strict=False, blank=True)
    unknown = 'IF(TRIM(show)=chosen_show,"","Not in the history, so this is the latest show.")'
    style.put(sheet, "F4", None, "text", formula=unknown)
    edition = _at("edition", "chosen_row")
    said = f'OR(chosen_show="{ONE_SERIES}",ISNUMBER(FIND(LOWER(chosen_show),LOWER({edition}))))'
    name = f'IF({said},"",chosen_show&" ")&{edition}'
    final = _at("final", "chosen_row")
    closed = f'IF({final}="",""," (since closed at "&FIXED({final},IF(MOD({final},1)=0,0,2))&")")'
    heading = f'{name}&", "&{f.count(_at("days", "chosen_row"), "day")}&" out"&{closed}'
    style.put(sheet, "A5", None, "heading", formula=f'IF(chosen_row=0,"",{heading})', height=26)
    words = (
        'IF(chosen_row=0,"No usable forecast yet. Add rows on Pacing '
        f'history.",{_in_words("chosen_row")})'
    )
    style.put(sheet, "A6:I6", None, "headline", formula=words, height=62, name="headline")

    style.header(
        sheet,
        8,
        ["Latest band", "", "", "", "Forecast", "Lower", "Upper", "Guaranteed", "What it rests on"],
        height=20,
    )
    _latest_bands(sheet, quantity, with_auto, backtested)
    sheet.add_chart(_fan_chart(points, quantity, published, backtested), "A13")

    more = '" (only "&ROWS(open_lines)&" fit; run: xl-conformal refresh)"'
    count = f'"Open editions: "&COUNT(h_open_no)&IF(COUNT(h_open_no)>ROWS(open_lines),{more},"")'
    style.put(sheet, f"A{TABLE_TOP - 1}", None, "heading", formula=count, height=24)
    tables.lay_out(sheet, TABLE_TOP, COLUMNS, quantity)
    sheet.row_dimensions[TABLE_TOP].height = 20
    sheet.column_dimensions["A"].width, sheet.column_dimensions["B"].width = widths
    sheet.column_dimensions["J"].hidden = True
    style.define(sheet, ANCHOR, f"A{TABLE_TOP}")
    style.define(sheet, "open_lines", f"A{TABLE_TOP + 1}:A{TABLE_TOP + 2}")
    style.claim_formulas(sheet)
    sheet.page_setup.orientation = "portrait"
    book.move_sheet(sheet, -book.index(sheet))
