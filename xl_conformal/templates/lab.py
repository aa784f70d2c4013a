"""The lab template: five experiments that show what the guarantee does and does not give."""

from collections.abc import Sequence
from typing import Any

from openpyxl import Workbook
from openpyxl.chart import BarChart
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from ..core import simulate
from ..sheet import formulas as f
from . import charts, formats, style

SHARE, TOP = "0.00%", 4
LARGEST_N = 200
# The textbook interval's coverage in an independent simulation of 3,000 draws. Its lognormal and
# its mixture had parameters of their own, so those two match ours in kind only.
TEXTBOOK_ELSEWHERE = (0.9513, 0.9447, 0.9607, 0.9460, 0.9673, 0.9780)
GROUPS_ELSEWHERE = (1.0, 0.9066)


def _sheet(
    book: Workbook,
    name: str,
    title: str,
    note: str,
    columns: dict[str, str | None],
    rows: Sequence[Sequence[Any]],
) -> Worksheet:
    sheet = style.new_sheet(book, name, [26, *[13] * 10])
    style.title(sheet, title, note, "K", 56)
    style.header(sheet, TOP, columns, height=46)
    for row, values in enumerate(rows, TOP + 1):
        for number, (value, shown) in enumerate(zip(values, columns.values(), strict=True), 1):
            style.put(
                sheet,
                f"{get_column_letter(number)}{row}",
                value,
                "label" if number == 1 else "figure",
                shown,
            )
    return sheet


def _bars(
    sheet: Worksheet,
    size: int,
    series: dict[str, str],
    title: str,
    x: str,
    y: tuple[str, str],
    least: float = 0,
) -> None:
    chart, last = BarChart(varyColors=False, gapWidth=70), TOP + size
    for (name, letter), colour in zip(series.items(), (style.TEAL, style.AMBER), strict=False):
        charts.add_block(
            chart, name, charts.cells(sheet, f"{letter}{TOP + 1}:{letter}{last}"), colour
        )
    chart.set_categories(charts.cells(sheet, f"A{TOP + 1}:A{last}"))
    charts.dress(chart, title, (x, "General"), y, 26, 9)
    chart.y_axis.scaling.min = least
    chart.y_axis.scaling.max = 1 if least else None
    sheet.add_chart(chart, f"A{last + 3}")


def _sawtooth(book: Workbook) -> None:
    sheet = style.new_sheet(book, "Sawtooth", [34, 13, 13, 13, 13, 13, 13], landscape=False)
    style.title(
        sheet,
        "Exact coverage against n",
        "With n scores and no ties, coverage is exactly k/(n+1): never under the target, and on it "
        "only now and then. Change the cream cell. At 0.05, theory gives 10 exact sizes of 182, "
        "and a mean excess of 0.5661 points.",
        "G",
        44,
    )
    first, last = 30, 29 + LARGEST_N
    excess = f"E{first}:E{last}"
    style.put(sheet, "A3", "Miss rate (alpha)", "label")
    style.put(sheet, "B3", simulate.ALPHA, "input", name="alpha")
    style.validate(sheet, "B3", "decimal", "Give a miss rate from 0.005 to 0.5.", 0.005, 0.5)
    figures = {
        "Fewest scores for a finite band": f.min_n("alpha"),
        f"Sizes from there to {LARGEST_N}": f"COUNT({excess})",
        "Sizes with exactly the target": f"COUNTIF({excess},0)",
        "Mean excess, in points": f"ROUND(AVERAGE({excess}),4)",
    }
    for row, (label, formula) in enumerate(figures.items(), 4):
        style.put(sheet, f"A{row}", label, "label")
        style.put(sheet, f"B{row}", None, "figure", formula=formula)
    style.header(sheet, first - 1, ["n", "Rank k", "Coverage", "Target", "Excess, in points"])
    for row in range(first, last + 1):
        n = f"MIN($B$4+{row - first},{LARGEST_N})"
        formulas = {
            "A": (n, None),
            "B": (f.rank(f"A{row}", "alpha"), None),
            "C": (f"B{row}/(A{row}+1)", SHARE),
            "D": ("1-alpha", SHARE),
            "E": (f'IF(A{row}=A{row - 1},"",ROUND(100*(C{row}-D{row}),9))', "0.000"),
        }
        for letter, (formula, shown) in formulas.items():
            style.put(sheet, f"{letter}{row}", None, "number", shown, formula=formula)
    # The last n repeats to fill the chart's range.
    style.highlight(sheet, f"A{first}:E{last}", f"$A{first}=$A{first - 1}", "FFFFFF", "FFFFFF")
    sizes, coverage, target = (charts.cells(sheet, f"{c}{first}:{c}{last}") for c in "ACD")
    chart = charts.scatter()
    charts.add_line(chart, "Exact coverage", coverage, sizes, style.TEAL)
    charts.add_line(chart, "Target", target, sizes, style.AMBER, dashed=True)
    sheet.add_chart(
        charts.dress(
            chart, "The sawtooth", ("Scores (n)", "0"), ("Coverage", formats.PERCENT), 20.5, 9.5
        ),
        "A9",
    )
    sheet.print_area = "A1:G48"
    style.claim_formulas(sheet)


def _ranks(book: Workbook) -> None:
    counts, coverage = simulate.rank_counts()
    note = (
        f"All {sum(counts):,} orderings of eight values were walked. The last value takes every "
        "rank equally often, whatever the values are. So a band at alpha 0.25 from the other "
        f"seven covered it {coverage:.2%} of the time; theory gives 75%."
    )
    columns = {
        "Rank of the new value": None,
        "Orderings": formats.WHOLE,
        "Theory (7!)": formats.WHOLE,
    }
    sheet = _sheet(
        book,
        "Ranks",
        "Why it works",
        note,
        columns,
        [(rank, count, 5040) for rank, count in enumerate(counts, 1)],
    )
    _bars(
        sheet,
        len(counts),
        {"Orderings": "B"},
        "Every rank is equally likely",
        "Rank",
        ("Orderings", formats.WHOLE),
    )


def _noise(book: Workbook) -> None:
    note = (
        f"Simulated: 95% bands from {simulate.N} values, {simulate.DRAWS:,} times for each shape, "
        f"each tried on {simulate.TESTS} new values. Conformal should cover 191/201 = 95.02% under "
        "every shape. Neither band splits its misses evenly when the noise is skewed; "
        'the side "tails" does. The last column is an independent simulation, good to about 0.8 '
        "points, whose lognormal and mixture differ from ours."
    )
    measures = {
        "coverage": SHARE,
        "missed above": SHARE,
        "missed below": SHARE,
        "median width": "0.00",
    }
    columns: dict[str, str | None] = {"Noise": None}
    columns |= {
        f"{band} {measure}": shown
        for band in ("Conformal", "Textbook")
        for measure, shown in measures.items()
    }
    columns |= {"Textbook width over conformal": "0.00", "Textbook coverage elsewhere": SHARE}
    rows = [
        (name, *ours, *textbook, textbook.median_width / ours.median_width, elsewhere)
        for (name, (ours, textbook)), elsewhere in zip(
            simulate.noise_shapes().items(), TEXTBOOK_ELSEWHERE, strict=True
        )
    ]
    sheet = _sheet(
        book, "Noise shapes", "Conformal against the textbook ± t·s", note, columns, rows
    )
    _bars(
        sheet,
        len(rows),
        {"Conformal": "B", "Textbook": "F"},
        "Coverage of a 95% band (axis starts at 90%)",
        "Noise",
        ("Coverage", "0%"),
        0.9,
    )


def _groups(book: Workbook) -> None:
    note = (
        f"Simulated: two equal groups whose noise differs threefold, {simulate.N} scores in all, "
        f"{simulate.DRAWS:,} times. One 95% band is right on average and wrong for both. Ranking "
        "within groups repairs it. The last column is an independent simulation."
    )
    columns = {
        "Group": None,
        "Coverage, one band": SHARE,
        "Width, one band": "0.00",
        "Coverage, by group": SHARE,
        "Width, by group": "0.00",
        "One band, elsewhere": SHARE,
    }
    pooled, apart = simulate.unlike_groups().tolist()
    rows = [
        (name, *pooled[i], *apart[i], GROUPS_ELSEWHERE[i])
        for i, name in enumerate(("Calm", "Noisy"))
    ]
    sheet = _sheet(book, "Groups", "One band over two unlike groups", note, columns, rows)
    _bars(
        sheet,
        2,
        {"By group": "D", "One band": "B"},
        "Coverage of a 95% band (axis starts at 85%)",
        "Group",
        ("Coverage", "0%"),
        0.85,
    )


def _breaks(book: Workbook) -> None:
    note = (
        f"Simulated: a 95% band from {simulate.N} scores, then {simulate.ROUNDS:,} rounds, "
        f"{simulate.RUNS} times. Each change costs the fixed band coverage. ACI (gamma "
        f"{simulate.GAMMA}, the latest {simulate.N} scores) wins it back in the long run, partly "
        "with unbounded bands, which count as covering."
    )
    columns = {
        "What changes": None,
        "Coverage, fixed band": SHARE,
        "Coverage, ACI": SHARE,
        "ACI bands unbounded": SHARE,
    }
    rows = [(name, *shares) for name, shares in simulate.breaks().items()]
    sheet = _sheet(book, "Breaks", "When the future is unlike the past", note, columns, rows)
    _bars(
        sheet,
        len(rows),
        {"ACI": "C", "Fixed band": "B"},
        "Coverage of a 95% band (axis starts at 70%)",
        "What changes",
        ("Coverage", "0%"),
        0.7,
    )


def workbook() -> Workbook:
    book = style.new_workbook("lab")
    for add_sheet in (_sawtooth, _ranks, _noise, _groups, _breaks):
        add_sheet(book)
    return book
