"""The split template: held-out forecasts and actuals in, ranked errors and three bands out."""

from collections.abc import Sequence
from typing import Any

from openpyxl import Workbook
from openpyxl.chart import BarChart
from openpyxl.worksheet.worksheet import Worksheet

from ..checks import limits
from ..core.scores import SCORES
from ..reading.held_out import HeldOut
from ..sheet import formulas as f
from . import charts, formats, style
from .split_rows import INPUTS

SPARE_ROWS, MOST_ROWS, CHARTED = 200, 2_000, 20
TOP = 4
AS_SHARES = 'OR(score="relative",score="ape")'
SAMPLE_FORECAST = 12_400
# Synthetic. The errors are 1.8, 2.4, 3.1, 3.9, 4.6, 5.5, 7.2, 9.8 and 14.1% of the forecast.
SAMPLE = (
    ("Sample 2017", 8_000, 8_312),
    ("Sample 2018", 9_000, 8_784),
    ("Sample 2019", 9_000, 9_648),
    ("Sample 2020", 10_000, 8_590),
    ("Sample 2021", 9_000, 9_882),
    ("Sample 2022", 10_000, 10_180),
    ("Sample 2023", 11_000, 10_494),
    ("Sample 2024", 11_000, 11_605),
    ("Sample 2025", 12_000, 11_628),
)


def _row_formulas(row: int) -> dict[str, str]:
    forecast, actual, error, rank = (f"{letter}{row}" for letter in "BCDG")
    divisor, numbers = f.scale(forecast, "score"), f"COUNT({forecast},{actual})"
    # Rounding makes errors that are equal on paper equal here, so that they rank as ties.
    size = f'IFERROR(ROUND({f.error(forecast, actual, "score", divisor)},12),"")'
    position = f"ROWS(G${TOP}:G{row - 1})"
    whose = f"IFERROR(MATCH({rank},places,0),MATCH(H{row},errors,0))"
    levels = (f'IF({rank}=Bands!${c}$11,{f.percent(f"Bands!${c}$8")}&" ","")' for c in "BCD")
    return {
        "D": f'IF({numbers}<2,"",IF({divisor}>0,{size},""))',
        "E": f.first_of(
            (f"ISNUMBER({error})", '""'),
            (f"ISERROR({forecast}&{actual})", '"fix: an error value"'),
            (f'({forecast}<>"")+({actual}<>"")>{numbers}', '"fix: text in place of a number"'),
            (f"{numbers}=2", '"fix: this kind of error divides by 0"'),
            (f"{numbers}=1", '"skipped: incomplete"'),
            otherwise='""',
        ),
        "G": f'IF({position}>COUNT(errors),"",{position})',
        "H": f'IF({rank}="","",SMALL(errors,{rank}))',
        "I": f'IF({rank}="","",INDEX(editions,{whose})&"")',
        "J": f'IF({rank}="","",TRIM({"&".join(levels)}))',
        "K": f'IF({error}="","",RANK({error},errors,1)+SUMPRODUCT(--(D${TOP}:D{row - 1}={error})))',
    }


_WARNING = f.first_of(
    ('COUNTIF(checks,"fix*")>0', '"Fix the rows marked on Past editions to get a band."'),
    (
        'COUNT(C:C)>COUNT(errors)+COUNTIFS(actuals,">=-1E+99",checks,"skipped*")',
        '"Some rows of Past editions cannot be counted. Keep them among the cream cells, and fill '
        'the formulas down through them."',
    ),
    otherwise='""',
)
_RANGES = {"editions": "A", "forecasts": "B", "actuals": "C", "errors": "D", "checks": "E"}
_RANGES |= {"sorted_errors": "H", "sorted_editions": "I", "places": "K"}


def _editions_sheet(book: Workbook, past: Sequence[Sequence[Any]]) -> Worksheet:
    widths = [26, 12, 12, 11, 30, 3, 8, 12, 26, 18, 9]
    sheet = style.new_sheet(book, "Past editions", widths, landscape=False)
    note = (
        "One row for each closed edition, in any order: a forecast made before its actual was "
        "known, at about the same lead time as the new one."
    )
    style.title(sheet, "Past editions", note, "J")
    style.header(sheet, TOP, INPUTS.values(), colour=style.AMBER)
    style.header(sheet, TOP, ["Error", "Check"], 4)
    ranked = ["Rank", "Sorted error", "Whose", "Sets the band at", "Place"]
    style.header(sheet, TOP, ranked, 7, style.TEAL, 20)
    first, end = TOP + 1, TOP + len(past) + SPARE_ROWS
    for row, given in enumerate([*past, *[(None,) * 3] * SPARE_ROWS], first):
        for letter, value in zip("ABC", given, strict=True):
            shown = None if letter == "A" or (value or 0) % 1 else formats.WHOLE
            style.put(sheet, f"{letter}{row}", value, "input", shown)
        for letter, formula in _row_formulas(row).items():
            look = "indented" if letter in "EIJ" else "figure"
            shown = "0.0000" if letter in "DH" else None
            style.put(sheet, f"{letter}{row}", None, look, shown, formula=formula)
    for name, letter in _RANGES.items():
        style.define(sheet, name, f"{letter}{first}:{letter}{end}")
    style.put(sheet, "A3:J3", None, "warning", formula=_WARNING, name="warning")
    style.numbers_only(sheet, f"B{first}:C{end}")
    style.highlight(sheet, f"A{first}:E{end}", f'LEFT($E{first},3)="fix"')
    style.highlight(sheet, f"G{first}:J{end}", f'$J{first}<>""', "DDF0EE", None)
    style.as_percent_when(sheet, f"D{first}:D{end} H{first}:H{end}", AS_SHARES)
    sheet.column_dimensions["K"].hidden = True
    sheet.freeze_panes, sheet.print_title_rows = f"A{first}", f"{TOP}:{TOP}"
    sheet.print_area = f"A1:J{TOP + len(past) + 40}"
    style.claim_formulas(sheet)
    return sheet


def _level_rows(c: str, chosen: HeldOut) -> dict[str, tuple[str, str | None]]:
    """Each line of the table of bands, for the level in column `c`."""
    alpha, n, k, q = (f"{c}{row}" for row in (9, 10, 11, 12))
    divisor = f.scale("forecast", "score")
    usable = f"IF(ISNUMBER(forecast),{divisor}>0,FALSE)"
    allowed = f"IF(ISNUMBER({q}),{q}*MAX(1,N(widening)),{q})" if chosen.widening > 1 else q
    guaranteed = '"none"' if chosen.rough else f"{k}/({n}+1)"

    def bound(upper: bool) -> str:
        formula = f.bound(upper, "forecast", allowed, "score", divisor)
        return f'IF(AND(warning="",{usable}),{formula},"")'

    return {
        "Miss rate (alpha)": (f"IF(AND(N({c}8)>=0.5,N({c}8)<1),1-{c}8,NA())", "0.0##"),
        "Closed editions (n)": ("COUNT(errors)", formats.WHOLE),
        "Rank: (n+1)(1−alpha), rounded up": (f.rank(n, alpha), formats.WHOLE),
        "Error at that rank": (f.quantile(n, k, f"SMALL(errors,{k})"), "0.0000"),
        "Edition that sets the width": (f'IF({k}>{n},"none",INDEX(sorted_editions,{k}))', None),
        "Lower": (bound(False), "quantity"),
        "Upper": (bound(True), "quantity"),
        "Coverage really guaranteed": (f'IF({k}>{n},"no band",{guaranteed})', formats.PERCENT),
        "Closed editions needed": (f.min_n(alpha), formats.WHOLE),
    }


def _widening_row(sheet: Worksheet, widening: float) -> None:
    style.put(sheet, "A5", "Widen the band by a factor of", "label", height=20)
    style.put(sheet, "B5", widening, "input", "0.0", name="widening").alignment = style.CENTRED
    style.put(sheet, "C5:D5", "for a show that is new or has shrunk", "aside")
    style.numbers_only(sheet, "B5")


def _bands_sheet(book: Workbook, chosen: HeldOut, alpha: float, score: str) -> Worksheet:
    forecast = chosen.forecast
    sheet = style.new_sheet(book, "Bands", [36, 22, 22, 22], landscape=False)
    style.title(
        sheet,
        "An honest range on one forecast",
        "Type the new forecast here, and past forecasts and actuals on Past editions. Change only "
        f"the cream cells. {chosen.choice}",
        "D",
    )
    quantity = formats.WHOLE if abs(forecast or 100) >= 100 else "#,##0.00"
    style.put(sheet, "A3", "New forecast", "label", height=20)
    style.put(sheet, "B3", forecast, "input", quantity, name="forecast").alignment = style.CENTRED
    style.put(sheet, "A4", "Kind of error", "label", height=20)
    style.put(sheet, "B4", score, "input", name="score").alignment = style.CENTRED
    style.put(sheet, "C4:D4", "relative, absolute, ape or sqrt", "aside")
    style.numbers_only(sheet, "B3")
    style.pick_from(sheet, "B4", SCORES)
    if chosen.widening > 1:
        _widening_row(sheet, chosen.widening)
    words = f.first_of(
        ('warning<>""', "warning"),
        ("ISERROR(C9)", '"Give a coverage from 50% up to, but not reaching, 100%."'),
        ("NOT(ISNUMBER(forecast))", '"Type the new forecast in B3."'),
        ('C14=""', '"Give a forecast that this kind of error can scale, or choose absolute."'),
        ("ISTEXT(C14)", '"No band: "&' + f.shortfall("C10", "C9", "C17")),
        otherwise=f.sentence("forecast", "C14", "C15", f.count("C10", "closed edition"), "C9"),
    )
    style.put(sheet, "A6:D6", None, "headline", formula=words, height=46, name="headline")
    style.put(sheet, "A8", "Coverage asked for", "heading", height=22)
    levels = (
        (0.8, 0.9, 0.95)
        if alpha == 0.1
        else (0.8 if alpha != 0.2 else 0.9, round(1 - alpha, 12), 0.95 if alpha != 0.05 else 0.9)
    )
    for c, level in zip("BCD", levels, strict=True):
        style.put(sheet, f"{c}8", level, "input", formats.PERCENT)
        for row, (label, (formula, shown)) in enumerate(_level_rows(c, chosen).items(), 9):
            cells = (
                style.put(sheet, f"A{row}", label, "label", height=19),
                style.put(
                    sheet,
                    f"{c}{row}",
                    None,
                    "figure",
                    quantity if shown == "quantity" else shown,
                    formula=formula,
                ),
            )
            for cell in cells if shown == "quantity" else ():
                cell.font = style.font(12, style.NAVY, bold=True)
    style.as_percent_when(sheet, "B12:D12", AS_SHARES)
    style.validate(sheet, "B8:D8", "decimal", "Give the coverage, from 50% to 99.99%.", 0.5, 0.9999)
    strongest = (
        f'"With "&{f.count("C10", "closed edition")}&", the strongest claim is '
        f'"&{f.percent("C10/(C10+1)")}'
        '&", from the largest error. The guarantee is an average over editions that are alike."'
    )
    style.put(
        sheet,
        "A19:D19",
        None,
        "prose",
        formula=f'IF(C10=0,"",{strongest})',
        height=34,
        name="strongest",
    )
    return sheet


def _chart(bands: Worksheet) -> None:
    """The largest errors, since those are the ones that set a band."""
    style.header(bands, 8, ["Edition", "Error"], 6, style.GREY, 22)
    for i in range(1, CHARTED + 1):
        rank = f"MAX($C$10-{CHARTED},0)+{i}"
        for letter, name, blank in (("F", "sorted_editions", '""'), ("G", "sorted_errors", "0")):
            style.put(
                bands,
                f"{letter}{8 + i}",
                None,
                "working",
                "0.0000",
                formula=f"IF({i}>$C$10,{blank},INDEX({name},{rank}))",
            )
    for letter in "FG":
        bands.column_dimensions[letter].hidden = True
    chart = BarChart(varyColors=False, gapWidth=40)
    charts.add_block(chart, "Error", charts.cells(bands, f"G9:G{8 + CHARTED}"), style.TEAL)
    chart.set_categories(charts.cells(bands, f"F9:F{8 + CHARTED}"))
    charts.dress(
        chart,
        f"Past errors in order (the largest {CHARTED})",
        ("Edition", "General"),
        ("Error", "General"),
        19,
        9,
    )
    chart.legend, chart.visible_cells_only = None, False
    bands.add_chart(chart, "A21")
    bands.print_area = "A1:D40"


def workbook(chosen: HeldOut, alpha: float, score: str) -> Workbook:
    past = chosen.past
    limits.require(
        len(past), MOST_ROWS, "closed editions", "Use the pacing template, or CONFORMAL_BAND."
    )
    book = style.new_workbook("split")
    bands = _bands_sheet(book, chosen, alpha, score)
    _chart(bands)
    style.claim_formulas(bands)
    _editions_sheet(book, past)
    return book
