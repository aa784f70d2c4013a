"""The Summary sheet: were the published bands too narrow?"""

from openpyxl import Workbook
from openpyxl.worksheet.worksheet import Worksheet

from ...sheet import formulas as f
from .. import charts, style
from .workings import LEVEL_POINTS

TITLE = "Summary"


def _by_chance(share: float) -> str:
    return f'IF(OR(editions_judged=0,NOT(settings_ok)),"",CRITBINOM(editions_judged,alpha,{share}))'


# Name: label, number format, formula, meaning.
FIGURES = {
    "forecasts_judged": (
        "Forecasts judged",
        style.WHOLE,
        "COUNT(h_miss)",
        "Rows with a published band and an actual.",
    ),
    "misses": ("Misses", style.WHOLE, "SUM(h_miss)", "The actual fell outside the band."),
    "misses_above": (
        "Misses above",
        style.WHOLE,
        'COUNTIF(h_result,"above")',
        "The forecast was too low.",
    ),
    "misses_below": (
        "Misses below",
        style.WHOLE,
        'COUNTIF(h_result,"below")',
        "The forecast was too high.",
    ),
    "miss_rate": (
        "Miss rate",
        style.PERCENT,
        'IF(forecasts_judged=0,"",misses/forecasts_judged)',
        "Misses as a share of the forecasts judged.",
    ),
    "target_rate": ("Target", style.PERCENT, "alpha", "The miss rate on Settings."),
    "final_level": (
        "Final level",
        style.LEVEL,
        "N(alpha)+N(gamma)*(forecasts_judged*N(alpha)-misses)",
        "The last Next alpha. It looks back only, and carries no guarantee.",
    ),
    "editions_judged": (
        "Editions judged",
        style.WHOLE,
        "COUNT(h_miss_share)",
        "An edition's rows share one actual, so the verdict counts it once.",
    ),
    "editions_missed": (
        "Editions missed",
        "#,##0.0",
        "ROUND(SUM(h_miss_share),9)",
        "Each counts by the share of its rows that missed.",
    ),
    "chance_low": (
        "Fewest by chance",
        style.WHOLE,
        _by_chance(0.025),
        "Honest bands would miss fewer editions at most 1 time in 40.",
    ),
    "chance_high": (
        "Most by chance",
        style.WHOLE,
        _by_chance(0.975),
        "Honest bands would miss more editions at most 1 time in 40.",
    ),
}

_FINDING = f.first_of(
    (
        "AND(picked_up,COUNT(h_published_lower)=0)",
        '"No bands were published, so this judges the ± % on Settings around our pickup forecast."',
    ),
    ("editions_missed>=chance_high+0.5", '"The published bands were too narrow."'),
    ("editions_missed<=chance_low-0.5", '"The published bands were wider than they needed to be."'),
    (
        "editions_missed>1.5*alpha*editions_judged",
        '"The published bands look too narrow, but there are too few editions to be sure."',
    ),
    (
        "chance_low=0",
        '"There is no sign that the published bands were too narrow, but there are too few '
        'editions to be sure."',
    ),
    otherwise='"The published bands were about right: not too narrow, and not too wide."',
)
_ASSUMED = '(forecasts_judged-COUNTIFS(h_miss,">=0",h_published_lower,">=-1E+99"))'
_EVIDENCE = (
    f'misses&" of "&{f.count("forecasts_judged", "forecast")}&" missed ("&{f.percent("miss_rate")}'
    f'&" against a target of "&{f.percent("alpha", 4)}&"): "&misses_above&" above and '
    '"&misses_below'
    '&" below. Counting each edition once, "&ROUND(editions_missed,1)&" of "&editions_judged'
    '&" missed, where chance alone gives "&chance_low&" to "&chance_high&". The level ends at "'
    f'&ROUND(final_level,3)&"."&IF({_ASSUMED}=0,""," Rows with no bounds of their own are judged '
    f'against ±"&{f.percent("plus_minus", 4)}&", from Settings.")'
)


def add_sheet(book: Workbook, points: Worksheet) -> None:
    sheet = style.new_sheet(book, TITLE, [24, 13, 72], landscape=False)
    style.title(
        sheet,
        "Were the published bands too narrow?",
        "Each forecast is marked inside or outside the band that was published with it. The level "
        "falls after a miss and creeps up after a hit, so a sinking line means bands that were too "
        "narrow.",
        "C",
    )
    style.put(sheet, "A3:C3", None, "warning", formula="warning", height=30)
    verdict = (
        'IF(chance_low="","Nothing to judge yet: no forecast has both a band and an '
        f'actual.",{_FINDING})'
    )
    style.put(sheet, "A4:C4", None, "headline", formula=verdict, height=44, name="verdict")
    style.put(
        sheet,
        "A5:C5",
        None,
        "prose",
        formula=f'IF(chance_low="","",{_EVIDENCE})',
        height=54,
        name="evidence",
    )
    for row, (name, (label, shown, formula, meaning)) in enumerate(FIGURES.items(), 7):
        style.put(sheet, f"A{row}", label, "label", height=18)
        style.put(sheet, f"B{row}", None, "figure", shown, formula=formula, name=name)
        style.put(sheet, f"C{row}", meaning, "aside")
    rows, level, target = (charts.cells(points, f"{c}5:{c}{4 + LEVEL_POINTS}") for c in "EFG")
    chart = charts.scatter()
    charts.add_line(chart, "Level", level, rows, style.NAVY)
    charts.add_line(chart, "Target", target, rows, style.AMBER, dashed=True)
    charts.dress(
        chart,
        "The drifting level",
        ("Forecasts, in date order", "0"),
        ("Next alpha", "0.00"),
        20.5,
        9.5,
    )
    sheet.add_chart(chart, "A19")
    style.claim_formulas(sheet)
