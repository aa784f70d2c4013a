"""Every worksheet function, declared once, for xlwings, the Function Wizard and the reference.

Defaults are not repeated here: they come from each function's Python twin.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import xl_conformal

Kind = Literal["value", "range", "table"]
CATEGORY = "Conformal bands"


class Argument(NamedTuple):
    name: str
    kind: Kind
    help: str


@dataclass(frozen=True)
class Function:
    name: str
    summary: str
    returns: str
    arguments: tuple[Argument, ...]

    @property
    def twin(self) -> Callable[..., Any]:
        return getattr(xl_conformal, self.name.lower())

    @cached_property
    def parameters(self) -> list[inspect.Parameter]:
        """The twin's parameter for each argument. A worksheet has no options for reading."""
        twins = inspect.signature(self.twin).parameters.values()
        reading = ("columns", "editions", "year_end")
        return [twin for twin in twins if twin.name not in reading][: len(self.arguments)]

    @cached_property
    def signature(self) -> inspect.Signature:
        """The parameters, without the type hints that xlwings would act on."""
        return inspect.Signature(
            [
                twin.replace(name=argument.name, annotation=twin.empty)
                for argument, twin in zip(self.arguments, self.parameters, strict=True)
            ]
        )


def _value(name: str, text: str) -> Argument:
    return Argument(name, "value", text)


def _range(name: str, text: str) -> Argument:
    return Argument(name, "range", text)


ALPHA = _value("alpha", "The miss rate to aim for: 0.1 gives a 90% band. At most 0.5.")
GAMMA = _value("gamma", "How far one outcome moves the working level, from 0 to 1.")
START = _value("alpha_t", "The working level to start from, if not alpha.")
SCORES = _range(
    "scores", "The sizes of past errors, one for each closed edition. Blanks are skipped."
)
FORECAST = _range("forecast", "The forecast, or a range of forecasts.")
SCORE = _value(
    "score",
    'The kind of error: "relative" (a share of the forecast), "absolute", "ape" (a share of the '
    'actual) or "sqrt" (over the square root of the forecast; suits counts).',
)
SIDE = _value(
    "side", '"both"; "upper" or "lower" for one bound only; "tails" to rank the two tails apart.'
)
PAST_FORECASTS = _range(
    "past_forecasts", "One past forecast for each edition, made before its actual was known."
)
PAST_ACTUALS = _range(
    "past_actuals", "The past actuals, in the same order. Rows with a blank actual are skipped."
)
REGRESSION = (
    Argument("new_x", "table", "The predictors of the cases to forecast, one case to a row."),
    Argument("past_x", "table", "The same predictors for past cases, oldest first."),
    PAST_ACTUALS,
    ALPHA,
)
HISTORY = (
    Argument(
        "history",
        "table",
        "The history with its header row: series, edition, as_of, outcome_date, forecast, actual, "
        "and any optional columns.",
    ),
    ALPHA,
    _value(
        "method",
        '"split" ranks past errors, "aci" also adapts the level, and "auto" is split until the '
        'record favours a learned band. Left out: "auto", or "split" with a score or whole_path.',
    ),
    _value(
        "score",
        '"relative" (if left out), "absolute", "ape", "sqrt", or "cqr" to repair the published '
        "bounds.",
    ),
)
HISTORY_OPTIONS = (
    _value("gamma", 'For "aci": how far one closing date moves the working level.'),
    _value(
        "floor",
        'The least that a bound may be: "auto" (0 while no actual has been negative), "none", '
        '"zero" or "to_date".',
    ),
    _value("since", "Ignore editions that closed before this date."),
    _value("whole_path", "TRUE for bands that hold at all of an edition's checkpoints at once."),
)
OUTLOOK_OPTIONS = (
    _value(
        "method",
        '"split" ranks past errors, "aci" also adapts the level, and "auto" is split until the '
        'record favours a learned band. Left out: "auto", or "split" with a score.',
    ),
    HISTORY[3],
    *HISTORY_OPTIONS[:3],
    _value("horizon", "For dates and values with no forecasts: forecast this many periods ahead."),
)
BAND = "Lower and upper, in two columns, with one row for each forecast."

FUNCTIONS = {
    function.name: function
    for function in (
        Function(
            "CONFORMAL_Q",
            "The past error that sets a band's width: the k-th smallest of n, where k is "
            "(n+1)(1-alpha) rounded up.",
            'A number; "unbounded" if there are too few scores; "empty" at a level of 1 or more.',
            (
                SCORES,
                _value(
                    "alpha",
                    "The miss rate: 0.1 gives 90%. Any working level from ACI_STEP is allowed.",
                ),
            ),
        ),
        Function(
            "CONFORMAL_BAND",
            "The band around a forecast, from the sizes of past errors.",
            BAND,
            (
                FORECAST,
                SCORES,
                _value(
                    "alpha", f"{ALPHA.help} A working level of 0 or less gives an unbounded band."
                ),
                SCORE,
            ),
        ),
        Function(
            "ACI_STEP",
            "The next working level: lower after a miss, so that the next band is wider, and "
            "higher after a hit.",
            "alpha_t + gamma × (alpha − missed), never clipped.",
            (
                _range("alpha_t", "The working level that the last band used."),
                _range(
                    "missed",
                    "1 if the actual fell outside that band, 0 if inside, blank if not yet known.",
                ),
                ALPHA,
                GAMMA,
            ),
        ),
        Function(
            "MIN_CALIB_N",
            "The fewest closed editions that give a finite band.",
            "A whole number.",
            (
                ALPHA,
                _value("tails", "1 for the usual band, or 2 if the two tails are ranked apart."),
            ),
        ),
        Function(
            "CONFORMAL_MISS",
            "Whether an actual fell outside its band.",
            "1 for a miss, 0 inside or on the edge, and blank while the actual is blank.",
            (
                _range("actual", "The actual, or a range of actuals."),
                _range("lower", 'The lower bound. "unbounded" and "empty" are understood.'),
                _range("upper", 'The upper bound. "unbounded" and "empty" are understood.'),
            ),
        ),
        Function(
            "CONFORMAL_INFO",
            "What a band from these scores can claim, or what is missing for one.",
            "Labelled rows: n, the rank, the coverage guaranteed, the range that 9 calibration "
            "sets in 10 give, the editions still needed, and a sentence.",
            (SCORES, ALPHA),
        ),
        Function(
            "FORECAST_BAND",
            "The band around a forecast, straight from past forecasts and actuals.",
            BAND,
            (
                FORECAST,
                PAST_FORECASTS,
                PAST_ACTUALS,
                ALPHA,
                SCORE,
                SIDE,
                _range(
                    "spread",
                    "How variable this forecast's show is, known beforehand. See YOY_SPREAD.",
                ),
                _range(
                    "past_spreads",
                    "The spread that each past forecast had. Rows with a blank are skipped.",
                ),
                _range("group", "This forecast's group. Only that group's errors are ranked."),
                _range("past_groups", "The group of each past forecast."),
                _range(
                    "weights",
                    "A weight from 0 to 1 for each past forecast, fixed beforehand, such as "
                    "0.95^age.",
                ),
                _value("seed", "A whole number, to break ties at random for exact coverage."),
            ),
        ),
        Function(
            "YOY_SPREAD",
            "A spread for FORECAST_BAND: how much each show had changed from year to year before "
            "each edition.",
            "One number for each row; blank until the show has two earlier editions that differ.",
            (
                _range("series", "The show of each edition, oldest first within each show."),
                _range("actuals", "The actual of each edition; blank for an open one."),
            ),
        ),
        Function(
            "CQR_BAND",
            "Repair a published or quantile band: widen or narrow it by how past bands fared.",
            f'{BAND} "empty" if it narrows to nothing.',
            (
                _range("lower", "The lower bound to repair, or a range of them."),
                _range("upper", "The upper bound to repair, or a range of them."),
                _range("past_lowers", "The lower bound published for each past edition."),
                _range("past_uppers", "The upper bound published for each past edition."),
                PAST_ACTUALS,
                ALPHA,
            ),
        ),
        Function(
            "CONFORMAL_PROB",
            "The chance of reaching a target, and the figure that you can plan on.",
            "Three columns: the least chance, the greatest chance, and the figure to plan on.",
            (
                _range("target", "The figure to reach, or a range of them."),
                FORECAST,
                PAST_FORECASTS,
                PAST_ACTUALS,
                _value(
                    "risk",
                    "How often the actual may fall short of the figure to plan on. At most 0.5.",
                ),
                SCORE,
            ),
        ),
        Function(
            "CONFORMAL_CHANCE",
            "The chance of reaching a target, as one figure. It is right on average only, so "
            "round it.",
            "(past errors that would reach the target + ½) / (n + 1), which is never 0 or 1.",
            (
                _range("target", "The figure to reach, or a range of them."),
                FORECAST,
                PAST_FORECASTS,
                PAST_ACTUALS,
                SCORE,
            ),
        ),
        Function(
            "ENBPI_BAND",
            "A least-squares forecast's band, with no rows held out (EnbPI). Coverage is "
            "approximate.",
            BAND,
            (
                *REGRESSION,
                _range(
                    "new_actuals",
                    "The new cases' actuals so far. Each updates only the bands below it.",
                ),
                _value("gamma", "Above 0, the level also adapts to new_actuals, as in ACI_STEP."),
                _value("models", "How many bootstrap models to fit, from 10 to 1,000."),
                _value("seed", "A whole number. The same seed gives the same band."),
            ),
        ),
        Function(
            "JACKKNIFE_BAND",
            "A least-squares forecast's band, with no rows held out (jackknife+). It guarantees 1 "
            "- 2 alpha.",
            BAND,
            REGRESSION,
        ),
        Function(
            "ACI_RUN",
            "A whole adaptive run. Use it only where each outcome is known before the next "
            "forecast; otherwise use PACING_BANDS.",
            "Four columns, with one row for each score: the level used, q, the miss, and the next "
            "level.",
            (
                _range(
                    "scores",
                    "The size of each round's error, in order: signed errors would test one side "
                    "only. A blank leaves the level alone.",
                ),
                _range("calibration", "The sizes of errors from before the first round."),
                ALPHA,
                GAMMA,
                _value(
                    "grow",
                    "TRUE adds each score to the calibration after its round. FALSE keeps it "
                    "fixed.",
                ),
                _value("window", "Rank only this many of the latest scores."),
                START,
            ),
        ),
        Function(
            "ACI_BOUND",
            "The furthest that an adaptive run's miss rate can be from alpha, whatever the data.",
            "A share: 0.05 means within 5 points.",
            (
                _value("rounds", "How many outcomes the run has had."),
                ALPHA,
                GAMMA,
                _value(
                    "pending", "The most bands awaiting an outcome at once, counting the newest."
                ),
                START,
            ),
        ),
        Function(
            "SERIES_BAND",
            "Forecast the next periods of a plain series, with bands from a backtest. They carry "
            "no guarantee.",
            "Forecast, lower and upper, in three columns for each series, with one row for each "
            "step ahead.",
            (
                _range(
                    "values",
                    "Evenly spaced values, oldest first and without their dates: one series, or "
                    "one to a column. A blank is a gap, not a zero.",
                ),
                _value("horizon", "How many periods to forecast after the last value."),
                ALPHA,
                _value(
                    "season",
                    "The periods in a cycle: 12 for months, 4 for quarters, 52 for weeks, 7 for "
                    "days, 1 for none. Left out, it is chosen from the values.",
                ),
                SIDE,
            ),
        ),
        Function(
            "PACING_BANDS",
            "A band for every row of a pacing history, from only what was known on that row's day.",
            "A header, then one row beside each row of the history: lower, upper, n, coverage, "
            "alpha_t, forecast, status, closing_dates, record_closed, record_held, record_dates.",
            (*HISTORY, *HISTORY_OPTIONS, SIDE),
        ),
        Function(
            "PACING_OUTLOOK",
            "Where each open edition will land, its chance of its target, and how it compares with "
            "last time.",
            "A header, then one row for each open edition: series, edition, forecast, lower, "
            "upper, level, to_date, last_time, change, target, chance, flag, status.",
            (*HISTORY[:2], *OUTLOOK_OPTIONS),
        ),
        Function(
            "TOTAL_BAND",
            "A band and a chance for a sum of editions, allowing for errors that move together. "
            "It is approximate.",
            "A header, then one row for each total: the series or group if one was asked for, "
            "forecast, lower, upper, level, status, target, chance, open, closed.",
            (
                *HISTORY[:2],
                _value("by", '"series" or "group" for a total of each. Left out, one total.'),
                _value(
                    "during",
                    'Add up a period, such as 2026, "2026-Q3" or "2026-04 to 2026-09", with closed '
                    "editions at their actuals. Left out, all the open editions.",
                ),
                _value("ahead", "Add up only this many of each series' next periods."),
                _value("side", '"both"; or "upper" or "lower" for one bound, such as for stock.'),
                _value("target", "The total's own target. Left out, the sum of its editions'."),
                *OUTLOOK_OPTIONS,
            ),
        ),
        Function(
            "COVERAGE_REPORT",
            "How the published bands, ours and the textbook's fared on a history.",
            "A table with a header: coverage, misses above and below, width and interval score. "
            "Unbounded bands are counted apart.",
            (
                *HISTORY,
                _value("by", '"all", "checkpoint", "series" or "group". Left out, each in turn.'),
                _value(
                    "plus_minus",
                    "The ± share that was quoted where rows have no published bounds, such as 8%.",
                ),
                *HISTORY_OPTIONS,
            ),
        ),
    )
}
