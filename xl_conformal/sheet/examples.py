"""A worked example of every function, for the reference and the self-check sheet.

Each expected value follows from the arithmetic in its `why`. None is our own output.
"""

from typing import Any, NamedTuple

Rows = list[list[Any]]


def _column(*values: Any) -> Rows:
    return [[value] for value in values]


# Synthetic, and named as they appear in the examples.
DATA: dict[str, Rows] = {
    "nine_errors": _column(0.018, 0.024, 0.031, 0.039, 0.046, 0.055, 0.072, 0.098, 0.141),
    "one_to_nine": _column(*range(1, 10)),
    "with_a_blank": _column(1, 2, 3, 4, None, 5, 6, 7, 8),
    "old_forecasts": _column(100, 100, 100, 100),
    "old_actuals": _column(95, 110, 103, 99),
    "old_lowers": _column(90, 90, 90, 90),
    "old_uppers": _column(105, 105, 105, 105),
    "old_groups": _column("small", "large", "small", "small"),
    "one_show": _column("Expo", "Expo", "Expo"),
    "its_actuals": _column(100, 125, None),
    "new_scores": _column(10, 1),
    "year_numbers": _column(*range(1, 13)),
    "on_a_line": _column(*range(110, 230, 10)),
    "small_history": [
        ["edition", "as_of", "outcome_date", "forecast", "actual"],
        [2023, "2023-02-01", "2023-03-03", 100, 110],
        [2024, "2024-02-02", "2024-03-03", 200, 190],
        [2025, "2025-02-01", "2025-03-03", 300, None],
    ],
    "two_shows": [
        ["series", "edition", "as_of", "outcome_date", "forecast", "actual", "budget"],
        ["Expo", 2024, "2024-02-01", "2024-03-02", 100, 110, None],
        ["Fair", 2024, "2024-05-01", "2024-05-31", 200, 190, None],
        ["Expo", 2025, "2025-02-01", "2025-03-03", 300, None, 330],
        ["Fair", 2025, "2025-02-01", "2025-03-03", 500, None, 470],
    ],
}


class Example(NamedTuple):
    """`expected` is the result, or the part of it that starts at row and column `corner`."""

    function: str
    arguments: tuple[Any, ...]
    expected: Rows
    why: str
    corner: tuple[int, int] = (1, 1)

    @property
    def formula(self) -> str:
        spelled = (
            f'"{a}"' if isinstance(a, str) and a not in DATA else "" if a is None else str(a)
            for a in self.arguments
        )
        return f"{self.function}({','.join(spelled)})"


_PAST = ("old_forecasts", "old_actuals")
EXAMPLES = (
    Example("CONFORMAL_Q", ("one_to_nine",), [[9]], "10 × 0.9 = 9, so the 9th smallest."),
    Example("CONFORMAL_Q", ("one_to_nine", 0.2), [[8]], "10 × 0.8 = 8. PERCENTILE would give 8.2."),
    Example(
        "CONFORMAL_Q",
        ("with_a_blank",),
        [["unbounded"]],
        "The blank is skipped, and 90% needs nine scores.",
    ),
    Example("CONFORMAL_BAND", (12400, "nine_errors"), [[10651.6, 14148.4]], "12,400 ± 14.1%."),
    Example("CONFORMAL_BAND", (200, "one_to_nine", 0.2, "absolute"), [[192, 208]], "200 ± 8."),
    Example(
        "CONFORMAL_BAND",
        (12400, "nine_errors", 0.9),
        [["#INPUT!"]],
        "Refused: for 90% coverage, alpha is 0.1.",
    ),
    Example("ACI_STEP", (0.1, 1), [[0.055]], "0.1 + 0.05 × (0.1 − 1)."),
    Example("ACI_STEP", (0.055, 0), [[0.06]], "0.055 + 0.05 × 0.1."),
    Example("MIN_CALIB_N", (0.1,), [[9]], "Nine scores and the new one make ten ranks."),
    Example("MIN_CALIB_N", (0.1, 2), [[19]], "Each tail is ranked at 5%."),
    Example("CONFORMAL_MISS", (111, 90, 110), [[1]], "111 is above 110."),
    Example(
        "CONFORMAL_MISS", (111, "unbounded", "unbounded"), [[0]], "An unbounded band cannot miss."
    ),
    Example(
        "CONFORMAL_INFO",
        ("one_to_nine", 0.2),
        [["n", 9], ["rank", 8], ["coverage", 0.8]],
        "The first three rows: 8 of 10 ranks.",
    ),
    Example(
        "FORECAST_BAND", (200, *_PAST, 0.2), [[180, 220]], "The largest of four errors is 10%."
    ),
    Example(
        "FORECAST_BAND",
        (200, *_PAST, 0.2, None, "lower"),
        [[190, "unbounded"]],
        "The worst shortfall is 5%.",
    ),
    Example(
        "FORECAST_BAND",
        (200, *_PAST, 0.25, None, None, None, None, "small", "old_groups"),
        [[190, 210]],
        "The largest of the three small shows' errors is 5%.",
    ),
    Example(
        "YOY_SPREAD",
        ("one_show", "its_actuals"),
        [[0.25]],
        "The third row: the one earlier change was 25%.",
        (3, 1),
    ),
    Example(
        "CQR_BAND",
        (190, 210, "old_lowers", "old_uppers", "old_actuals", 0.2),
        [[185, 215]],
        "The worst miss was by 5.",
    ),
    Example(
        "CONFORMAL_PROB",
        (204, 200, *_PAST, 0.2),
        [[0.4, 0.6, 190]],
        "Two of four editions beat their forecast by 2%.",
    ),
    Example(
        "CONFORMAL_CHANCE",
        (210, 200, *_PAST),
        [[0.3]],
        "One of four editions beat its forecast by 5%: (1 + ½) / 5.",
    ),
    Example(
        "ENBPI_BAND",
        (13, "year_numbers", "on_a_line", 0.2),
        [[230, 230]],
        "The past lies on a line, so the band has no width.",
    ),
    Example(
        "JACKKNIFE_BAND",
        (13, "year_numbers", "on_a_line", 0.2),
        [[230, 230]],
        "The past lies on a line, so the band has no width.",
    ),
    Example(
        "ACI_RUN",
        ("new_scores", "one_to_nine"),
        [[0.1, 9, 1, 0.055], [0.055, "unbounded", 0, 0.06]],
        "10 misses a q of 9, and 0.055 needs 18 scores.",
    ),
    Example("ACI_BOUND", (20,), [[0.95]], "(0.9 + 0.05) / (20 × 0.05)."),
    Example(
        "SERIES_BAND",
        ("on_a_line", 2),
        [[230, 230, 230], [240, 240, 240]],
        "The line goes on. Its backtest never erred, so the band has no width.",
    ),
    Example(
        "PACING_BANDS",
        ("small_history", 0.5),
        [[180, 220, 1], [270, 330, 2]],
        "The last two rows: each takes the 10% error of 2023.",
        (3, 1),
    ),
    Example(
        "PACING_BANDS",
        ("small_history", 0.5, None, None, None, None, None, None, "upper"),
        [["unbounded", 220, 1]],
        "An upper bound alone: 2023 came in 10% over its forecast.",
        (3, 1),
    ),
    Example(
        "PACING_OUTLOOK",
        ("two_shows",),
        [["Expo", "2025", 300, 270, 330, 2 / 3], ["Fair", "2025", 500, 450, 550, 2 / 3]],
        "Two closed editions allow 2/3, not 90%. The larger of their errors is 10%.",
        (2, 1),
    ),
    Example(
        "PACING_OUTLOOK",
        ("two_shows",),
        [[330, 0.17]],
        "Expo's budget is the top of that band, which leaves 1/6 above it.",
        (2, 10),
    ),
    Example(
        "TOTAL_BAND",
        ("two_shows",),
        [[800, 730, 870, 2 / 3]],
        "Half-widths of 30 and 50 at the assumed correlation of 0.5: √(900 + 2,500 + 1,500) = 70.",
        (2, 1),
    ),
    Example(
        "TOTAL_BAND",
        ("two_shows", 0.1, None, 2024),
        [[300, 300, 300]],
        "Both of 2024's editions have closed: 110 + 190.",
        (2, 1),
    ),
    Example(
        "COVERAGE_REPORT",
        ("small_history", 0.5, None, None, "all"),
        [["all", "all", "auto", 1, 1, 1]],
        "2023 was unbounded; 2024 was judged, and covered.",
        (2, 1),
    ),
)
