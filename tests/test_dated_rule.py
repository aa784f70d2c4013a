"""The dated rule and its guards at their very edges, on histories small enough to do by hand."""

import math

import numpy as np
import pandas as pd
import pytest
from portfolios import START, messy

from xl_conformal import InputError, coverage_report, pacing_bands, pacing_outlook, total_band
from xl_conformal.history import dated, live
from xl_conformal.history.methods import split
from xl_conformal.history.methods.auto import rivals, shapes
from xl_conformal.history.methods.auto.past import Pasts
from xl_conformal.history.rules import Rules, tails
from xl_conformal.history.table import Hints
from xl_conformal.reading import read

METHODS = [{}, {"method": "split"}, {"method": "aci"}, {"whole_path": True}]


def day(number):
    return START + pd.to_timedelta(number, "D")


def history(*rows, figure="forecast", **columns):
    """Each row is the day it was made, the day it closes, its `figure` and its actual."""
    made, closes, figures, actuals = map(list, zip(*rows, strict=True))
    return pd.DataFrame(
        {
            "series": "Expo",
            "edition": [f"e{number}" for number in closes],
            "as_of": day(made),
            "outcome_date": day(closes),
            figure: figures,
            "actual": actuals,
        }
        | columns
    )


def prepared(frame):
    return live.prepared(read(frame, Hints()))


def in_turn(actuals, **columns):
    """Forecasts of 100, each made ten days out and after the one before it has closed."""
    rows = [(100 * i, 100 * i + 10, 100, actual) for i, actual in enumerate(actuals)]
    return history(*rows, **columns)


@pytest.mark.parametrize("options", METHODS)
@pytest.mark.parametrize(("made", "n"), [(109, 1), (110, 2)])
def test_an_actual_is_known_on_its_outcome_date_and_not_the_day_before(made, n, options):
    frame = history((0, 10, 100, 110), (100, 110, 100, 120), (made, made + 10, 100, None))
    assert pacing_bands(frame, 0.5, **options).n.iloc[-1] == n


@pytest.mark.parametrize(("since", "n"), [(10, 2), (11, 1)])
def test_since_keeps_an_edition_that_closed_on_that_very_day(since, n):
    assert pacing_bands(in_turn([110, 120, None]), 0.5, since=day(since)).n.iloc[-1] == n


@pytest.mark.parametrize("order", [[0, 1, 2], [1, 0, 2]])
def test_a_postponed_edition_is_scored_by_its_later_forecast(order):
    """It was ten days out twice. The errors were 50, and then 5."""
    frame = history((0, 50, 60, 110), (40, 50, 105, 110), (100, 110, 100, None), days_out=10)
    last = pacing_bands(frame.iloc[order], 0.5, score="absolute").iloc[-1]
    assert (last.n, last.lower, last.upper) == (1, 95, 105)


def test_an_editions_own_negative_actual_does_not_lift_its_floor():
    """An error of 30 around 10 reaches -20. Only the third row may know of the -5."""
    frame = history((0, 10, 10, 40), (110, 110, 10, -5), (200, 210, 10, None))
    assert pacing_bands(frame, 0.5, score="absolute").lower.tolist()[1:] == [0, -20]


def test_an_actual_on_the_floor_is_a_hit_for_an_upper_bound_raised_to_it():
    frame = in_turn([50, 80, None], to_date=[0, 80, 0])
    bands = pacing_bands(frame, 0.5, "aci", "absolute", 0.1, "to_date", side="upper")
    # The ranked bound is 50. A hit adds 0.1 × 0.5 to the level.
    assert (bands.upper[1], bands.alpha_t[2]) == (80, 0.55)


def test_a_high_working_level_gives_no_band_from_too_few_editions():
    """75% needs three, though one would do at the working level of 0.5."""
    checked = prepared(in_turn([101, 102, 103, None]))
    rules = Rules(0.25, "aci", "absolute")
    errors = tails("both", *rules.errors(checked))
    replay = split.ranked(checked, rules, errors, lambda at, _: np.full(len(at.rows), 0.5))
    assert replay.q.tolist() == [math.inf, math.inf, math.inf, 2]


def test_a_whole_path_is_unbounded_at_a_checkpoint_that_too_few_editions_reached():
    near = [(100 * i + 20, 100 * i + 30, 100, 110) for i in range(4)]
    far = [(0, 30, 90, 110), (100, 130, 90, 110), (200, 230, 90, 110)]
    frame = history(*near, *far, (400, 430, 100, None), (420, 430, 100, None))
    bands = pacing_bands(frame, 0.2, score="absolute", whole_path=True)[-2:]
    # The worst multiple of a mean is 20/(60/4). Ten days out, e/((40 + e)/5) is that at 160/11.
    assert bands.n.tolist() == [3, 4]
    assert bands.upper.tolist() == pytest.approx([math.inf, 100 + 160 / 11])


def test_a_whole_path_rests_only_on_its_own_group():
    frame = in_turn([110, 900, 110, 900, None], group=list("ababa"))
    last = pacing_bands(frame, 0.5, score="absolute", whole_path=True).iloc[-1]
    # The sum is 20 and q is 1/2.
    assert (last.n, last.upper) == (2, 120)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("batch", [60, 10**9])
def test_checkpoints_taken_together_give_what_each_does_alone(seed, batch, monkeypatch):
    frame, side = messy(seed, 90).assign(target=8), ("both", "upper", "tails")[seed % 3]
    frame = frame.assign(published_lower=frame.forecast - 2, published_upper=frame.forecast + 3)

    def results(size):
        monkeypatch.setattr(dated, "SMALL_BATCH", size)
        bands = (pacing_bands(frame, 0.3, method, side=side) for method in ("auto", "split"))
        return *bands, pacing_outlook(frame, 0.05), coverage_report(frame, 0.3)

    for alone, together in zip(results(0), results(batch), strict=True):
        pd.testing.assert_frame_equal(alone, together)


def test_one_closing_date_counts_at_each_checkpoint_that_its_edition_reached():
    closed = [(made, 30, 100, 110) for made in (10, 20)]
    still_open = [(made, 130, 100, None) for made in (100, 110, 120)]
    bands = pacing_bands(history(*closed, *still_open), 0.5, "split")
    assert bands.closing_dates.tolist() == [0, 0, 0, 1, 1]


def test_a_learned_bands_rivals_take_the_conformal_rank():
    """Of the scores 1 to 9: the 8th at 80%, the 9th at 90%, and the largest where that fails."""
    checked = prepared(in_turn([*range(101, 110), None]))
    scores = checked.actual - checked.forecast
    (at,) = dated.checkpoints(checked, ~np.isnan(scores), checked.group)
    assert rivals.quantiles(at, [scores], [0.2, 0.1, 0.05])[:, 0, -1].tolist() == [8, 9, 9]


@pytest.mark.parametrize("options", METHODS)
@pytest.mark.parametrize(("made", "n"), [(109, 0), (110, 2)])
def test_the_first_editions_hindcast_is_no_score_until_the_second_has_closed(made, n, options):
    rows = (0, 10, 30, 100), (100, 110, 40, 120), (made, made + 10, 50, None)
    assert pacing_bands(history(*rows, figure="to_date"), 0.5, **options).n.iloc[-1] == n


def test_a_hindcast_of_zero_is_never_shown_as_a_band():
    """The second edition added nothing after its count, so the first is hindcast at its own 0."""
    frame = history((0, 10, 0, 100), (100, 110, 120, 120), figure="to_date")
    assert pacing_bands(frame, 0.5)[["forecast", "lower", "upper"]].iloc[0].isna().all()


def test_the_first_forecast_of_a_group_is_not_scaled_by_its_own_error():
    """Only a hindcast may be, since it is given no band."""

    def scales(actual):
        rows = (0, 10, 30, 100), (100, 110, 40, 120), (200, 210, 50, actual)
        checked = prepared(history(*rows, figure="to_date", group=list("aab")))
        checked.forecast = checked.scored_forecast
        pasts = Pasts(checked, checked.eligible(None))
        found = shapes.shapes(checked, pasts, shapes.usual_actual(checked, pasts))
        return [shape.scale[-1] for shape in found]

    assert scales(150) == scales(900)


@pytest.mark.parametrize(("values", "level"), [(6, math.nan), (7, 0.95)])
def test_a_plain_series_has_a_level_as_soon_as_its_backtest_has_enough_errors(values, level):
    """95% needs 19. Six values give 15 errors, and seven give 21."""
    months = pd.date_range("2001-01-01", periods=values, freq="MS")
    frame = pd.DataFrame({"Date": months, "Sales": [50, 57, 48, 55, 61, 52, 58][:values]})
    assert pacing_outlook(frame, 0.05, horizon=1).level[0] == pytest.approx(level, nan_ok=True)


def test_a_total_takes_the_conformal_rank_of_its_past_totals():
    """Every band is ±10, and nine past pairs erred by 11 to 19 in all. At 80% the 8th sets rho."""
    errors = [(10, 10, 10, 10), *((10, other) for other in range(1, 10)), (math.nan, math.nan)]
    rows = [
        (100 * i, 100 * i + 10, 100, 100 + error)
        for i, together in enumerate(errors)
        for error in together
    ]
    frame = history(*rows, series=[f"Show {i}" for i in range(len(rows))])
    total = total_band(frame, 0.2, method="aci", score="absolute", gamma=0).iloc[0]
    # 18² = 200 + 200 rho gives 0.62. Nine dates of that and three of the prior 0.5 give 0.59.
    # That is averaged with the 8th error itself, as every total is of one size.
    assert total.upper == pytest.approx(200 + (math.sqrt(200 + 200 * 0.59) + 18) / 2)


def test_a_forecast_made_on_the_closing_day_cannot_hide_a_break():
    """Six record errors after thirty small ones each multiply the evidence by over 3."""
    frame = in_turn([101] * 30 + [110, 120, 130, 140, 150, 160, None])
    exact = frame.assign(as_of=frame.outcome_date, forecast=frame.actual).dropna()
    flag = pacing_outlook(pd.concat([frame, exact], ignore_index=True), method="split").flag[0]
    assert flag == "recent errors unusually large"


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"as_of": day([11, 100])}, {}, "dated after its outcome date"),
        ({"days_out": [10, 40_000]}, {}, "over a century"),
        ({"published_lower": 101, "published_upper": 100}, {}, "Are the two swapped"),
        ({}, {"floor": "to_date"}, "needs counts in a to_date column"),
        ({}, {"since": "03/04/2001"}, "Write the date like 2026-03-14"),
        (
            {"published_lower": 90, "published_upper": 110},
            {"score": "cqr", "whole_path": True},
            'any score but "cqr"',
        ),
    ],
)
def test_refusals(columns, options, message):
    with pytest.raises(InputError, match=message):
        pacing_bands(in_turn([110, None], **columns), **options)
