"""What an owner added to the released workbooks in tests/formats that are named "owned"."""

import numpy as np
import pandas as pd
from books import HISTORY
from openpyxl.chart import LineChart, Reference
from openpyxl.comments import Comment
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Font, PatternFill
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

H = f"'{HISTORY}'!"
# On the sheet "Mine". Letters are those of format 1 with its Auto columns.
FORMULAS = {
    "upper": f"=SUM({H}V2:V200)",
    "one lower": f"={H}U60",
    "last level": f"=LOOKUP(1E+99,{H}T:T)",
    "adaptive": f"=SUM({H}Z2:Z200)",
    "above": f'=COUNTIF({H}Q:Q,"above")',
    "audited": f"=SUM({H}O2:O200)",
    "guaranteed": f"=SUM({H}X2:X200)",
    "settings": "=alpha+plus_minus+miss_rate",
    "summary": "=Summary!B8",
    "coverage": "=Coverage!D5",
    "our name": "=INDEX(h_forecast,3)+ROWS(h_forecast)",
    "board band": "=Board!G9",
    "board adaptive": "=Board!G10",
    "board line": '=Board!A37&" "&Board!E37&" "&Board!A38',
    "board show": "=Board!B4",
    "own name": "=event*2+SUM(live)",
    "own sheet": "=SUM(Editions!B2:B3)",
    "own table": "=SUM(Venues[Seats])",
}


def small_history(shows=3, editions=5, checkpoints=4):
    """The last edition of each show is open. The later shows close sooner, but start later."""
    rng, rows = np.random.default_rng(3), []
    for show in range(shows):
        for edition in range(editions):
            closes = pd.Timestamp(2020 + edition, 9, 20) - pd.Timedelta(days=3 * show)
            actual = round(1000 * (show + 1) * rng.uniform(0.8, 1.2))
            for days in range(7 * checkpoints, 0, -7):
                rows.append(
                    {
                        "series": f"Show {show + 1}",
                        "edition": 2020 + edition,
                        "as_of": closes - pd.Timedelta(days=days),
                        "outcome_date": closes,
                        "forecast": round(actual * rng.normal(1, 0.08)),
                        "actual": actual if edition < editions - 1 else None,
                    }
                )
    return pd.DataFrame(rows).sort_values("as_of", kind="stable")


def chart_of(sheet, column):
    chart = LineChart()
    chart.add_data(Reference(sheet, column, 2, column, 61))
    return chart


def add_everything(book):
    history, board, mine = book[HISTORY], book["Board"], book.create_sheet("Mine")
    beside = history.max_column + 1
    history.cell(1, beside, "Owner"), history.cell(9, beside, "Sales")
    history.cell(1, beside + 1, "Row"), history.cell(9, beside + 1, "=V9")
    history["E5"] = f"={history['E5'].value - 1}+1"
    history["E6"].comment = Comment("A guess", "Ann")
    history["V60"].font = Font(bold=True, color="FF00FF")
    history.conditional_formatting.add(
        "F2:F99", FormulaRule(["$F2>$V2"], fill=PatternFill(bgColor="FF00FF"))
    )
    history.auto_filter.add_filter_column(0, ["Show 1", "Show 2", "Show 3"])
    board["B4"], board["K2"] = "Show 2", "Ask Ann before sending"
    board.add_chart(chart_of(history, 5), "K5")
    book["Summary"]["B12"], book["Summary"]["B13"] = "One in five", "=ROUND(misses/7,2)"
    book["Settings"]["B5"], book["Settings"]["E4"] = "=1/50", "Agreed in May"
    book["Coverage"]["M5"] = "Good enough"
    for row, (label, formula) in enumerate(FORMULAS.items(), 1):
        mine.cell(row, 1, label), mine.cell(row, 2, formula)
    mine["D1"] = 21
    mine.add_chart(chart_of(history, 22), "F2")
    editions = book.create_sheet("Editions")
    for row in (["Venue", "Seats"], ["Hall", 300], ["Dome", 500]):
        editions.append(row)
    editions.add_table(Table(displayName="Venues", ref="A1:B3"))
    book.defined_names.add(DefinedName("event", attr_text="Mine!$D$1"))
    book.defined_names.add(DefinedName("live", attr_text="Editions!$B$2:$B$3"))
