"""The look of the sheet "Summary"."""

from openpyxl import Workbook

from ... import charts, style
from ..summary import FIGURES, FORMULAS, TITLE


def add_sheet(book: Workbook, points: list[charts.Reference]) -> None:
    """`points` are the chart's rows, levels and aim."""
    sheet = style.new_sheet(book, TITLE, [24, 13, 72], landscape=False)
    style.title(
        sheet,
        "How the published bands held",
        "Each forecast is marked inside or outside the band that was published with it. The level "
        "falls after a miss and creeps up after a hit, so a sinking line means bands that were too "
        "narrow.",
        "C",
    )
    style.put(sheet, "A3:C3", None, "warning", formula="warning", height=30)
    style.put(
        sheet, "A4:C4", None, "headline", formula=FORMULAS["verdict"], height=44, name="verdict"
    )
    style.put(
        sheet, "A5:C5", None, "prose", formula=FORMULAS["evidence"], height=62, name="evidence"
    )
    for row, (name, (label, shown, formula, meaning)) in enumerate(FIGURES.items(), 7):
        style.put(sheet, f"A{row}", label, "label", height=18)
        style.put(sheet, f"B{row}", None, "figure", shown, formula=formula, name=name)
        style.put(sheet, f"C{row}", meaning, "aside")
    rows, level, target = points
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
