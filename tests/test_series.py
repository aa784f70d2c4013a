"""series_band. Expected values follow from how each series was made, or from a plain loop."""

import math
import subprocess
import sys

import libreoffice
import numpy as np
import openpyxl
import pytest
import test_routes as routes
from cases import LINE, SERIES_CASES, check
from openpyxl.worksheet.formula import ArrayFormula
from xlwings_bridge import Cells

from xl_conformal import InputError, refresh, series_band
from xl_conformal.core.series import backtest, multipliers, smoothing

NAN = math.nan

# The order of a sum differs between builds of numpy, and a series near 0 magnifies that.
ROUNDING = 1e-5


def awkward(seed, length=40):
    """A column each: seasonal, wandering, mostly zero, either side of zero, and full of gaps."""
    rng, months = np.random.default_rng(seed), np.arange(length)
    seasonal = (200 + months) * (1 + 0.3 * np.sin(months * np.pi / 6)) + rng.normal(0, 8, length)
    gapped = np.where((rng.random(length) < 0.3) & (months < length - 1), NAN, seasonal)
    wandering = np.exp(np.cumsum(rng.normal(0, 0.3, length)))
    return np.column_stack(
        [seasonal, wandering, rng.poisson(0.4, length), rng.normal(0, 3, length), gapped]
    )


@pytest.mark.parametrize(
    ("values", "season", "expected"),
    [
        (LINE, None, [70, 80, 90]),
        ([None, 10, 20, None, 40, 50, 60, None], 1, [70, 80, 90]),
        ([-x for x in LINE], None, [-70, -80, -90]),
        (LINE[::-1], None, [0, 0, 0]),
        ([7] * 30, 12, [7, 7, 7]),
        ([0] * 9, None, [0, 0, 0]),
        ([10, 40, 20, 5] * 3 + [10], 4, [40, 20, 5]),
        ([10, 40, 20, 5] * 3 + [10], None, [40, 20, 5]),
        ([3, 3, 3, 3, 9, 0, 0] * 4 + [3, 3, 3], None, [3, 9, 0]),
        ([t + [0, -9, 9, 0][t % 4] for t in range(12)], 4, [12, 4, 23]),
        (list(range(30)), 7, [30, 31, 32]),
    ],
)
def test_an_exact_pattern_goes_on(values, season, expected):
    for part in series_band(values, 3, season=season):
        assert part == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("kind", ["noise", "walk", "trend and season", "counts"])
@pytest.mark.parametrize("side", ["both", "upper"])
def test_coverage_is_near_its_level(kind, side):
    rng, months = np.random.default_rng(5), np.arange(72)[:, None]
    noise = rng.normal(size=(72, 300))
    values = {
        "noise": noise,
        "walk": np.cumsum(noise, axis=0),
        "trend and season": (100 + months) * (1 + 0.3 * np.sin(months * np.pi / 6) + noise / 20),
        "counts": rng.poisson(2, noise.shape),
    }[kind]
    _, lower, upper = series_band(values[:-6], 6, 0.1, 12, side)
    assert 0.87 <= np.mean((lower <= values[-6:]) & (values[-6:] <= upper)) <= 0.955


def test_the_band_of_pure_noise_is_nearly_the_ideal_one():
    _, lower, upper = series_band(np.random.default_rng(0).normal(size=(200, 100)), 1, season=1)
    assert np.mean(upper - lower) == pytest.approx(2 * 1.645, rel=0.12)


def test_an_exact_week_has_no_width():
    _, lower, upper = series_band([3.1, 3, 4, 3, 9, 0, 0] * 9, 7, season=7)
    assert (lower == upper).all()


@pytest.mark.parametrize("season", [24, None])
def test_hours_follow_the_week_as_well_as_the_day(season):
    hours = np.arange(26 * 24 + 72)
    usual = (100 + 40 * np.sin(hours * np.pi / 12)) * np.where(hours // 24 % 7 > 4, 0.5, 1)
    values = usual + np.random.default_rng(0).normal(size=len(hours))
    # From a Friday night: a weekend at half the level, and then a Monday.
    assert series_band(values[:-72], 72, season=season).forecast == pytest.approx(
        usual[-72:], rel=0.1
    )


def test_a_smooth_year_of_weeks_is_not_given_its_noise():
    usual = 10 * np.sin(np.arange(156)[:, None] * np.pi / 26)
    values = usual[:104] + np.random.default_rng(0).normal(size=(104, 50))
    missed = series_band(values, 52, season=52).forecast - usual[104:]
    # The mean of two years would be out by 1/√2 in each week, whatever the level.
    assert missed.std(axis=0).mean() < 0.8 / math.sqrt(2)


def test_days_return_part_way_to_their_mean():
    rng, values = np.random.default_rng(0), np.zeros((200, 300))
    for day in range(1, 200):
        values[day] = 0.7 * values[day - 1] + rng.normal(size=300)
    forecast = series_band(values, 28, season=7).forecast
    # The best forecast keeps 0.7 of the last value after a day, and less after that.
    first, last = (np.polyfit(values[-1], forecast[step], 1)[0] for step in (0, -1))
    assert first == pytest.approx(0.7, abs=0.15) and 0 <= last < 0.75 * first


def test_a_noisy_day_of_the_week_gets_a_wider_band():
    noise = np.where(np.arange(140) % 7 == 2, 5, 1)[:, None]
    _, lower, upper = series_band(
        noise * np.random.default_rng(0).normal(size=(140, 50)), 7, 0.1, 7
    )
    widths = (upper - lower).mean(axis=1)
    assert widths[2] > 1.3 * np.delete(widths, 2).max()


@pytest.mark.parametrize("length", [6, 12])
def test_a_few_years_of_uneven_growth_are_covered(length):
    values = np.exp(np.random.default_rng(0).normal(0.08, 0.15, (length + 3, 1000)).cumsum(axis=0))
    _, lower, upper = series_band(values[:-3], 3, season=1)
    assert 0.86 <= np.mean((lower <= values[-3:]) & (values[-3:] <= upper)) <= 0.94


@pytest.mark.parametrize("side", ["both", "upper", "lower", "tails"])
@pytest.mark.parametrize("length", [8, 40, 150])
def test_levels_nest_around_the_forecast(side, length):
    values = awkward(length, length)
    alphas = [0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.001]
    forecast, lower, upper = np.swapaxes(
        [series_band(values, 5, a, 12, side) for a in alphas], 0, 1
    )
    assert (forecast == forecast[0]).all()
    assert (lower[0] <= forecast[0]).all() and (forecast[0] <= upper[0]).all()
    assert (lower[1:] <= lower[:-1]).all() and (upper[1:] >= upper[:-1]).all()


@pytest.mark.parametrize("seed", range(5))
def test_only_a_series_that_has_been_negative_gets_a_negative_bound(seed):
    lower = series_band(awkward(seed), 24, 0.02).lower
    assert (lower[:, [0, 1, 2, 4]] >= 0).all() and (lower[:, 3] < 0).all()


@pytest.mark.parametrize("season", [None, 1, 7, 12, 24])
@pytest.mark.parametrize("length", [30, 400])
def test_every_origin_gets_what_its_own_past_alone_gives(season, length):
    values = awkward(1, length)
    together = backtest.bands(values.T, season, 4, 0.1, origins=length)
    for known in (7, 25, length * 2 // 5, length - 3):
        for column in np.flatnonzero(~np.isnan(values[known - 1])):
            alone = backtest.bands(values[None, :known, column], season, 4, 0.1)
            for whole, part in zip(together, alone, strict=True):
                np.testing.assert_allclose(whole[column, known - 1], part[0, 0], ROUNDING, 1e-9)


def test_a_step_does_not_depend_on_the_horizon_asked_for():
    far, near = series_band(awkward(2, 200), 18), series_band(awkward(2, 200), 3)
    np.testing.assert_allclose(np.array(far)[:, :3], near, ROUNDING)


@pytest.mark.parametrize("unit", [1e-90, 1e90])
def test_the_unit_does_not_matter(unit):
    scaled = series_band(awkward(3) * unit, 6, season=12)
    np.testing.assert_allclose(
        np.array(scaled) / unit, series_band(awkward(3), 6, season=12), ROUNDING
    )


def test_bands_widen_after_a_backtest_of_misses():
    scores = np.full((1, 119), 4.0)
    # A logistic error of mean size 1 exceeds ln 19 / ln 4 one time in ten.
    curve, trust = math.log(19) / math.log(4), 119 / (119 + 105)
    expected = math.sqrt(4 * curve * 4) ** trust * curve ** (1 - trust)
    assert multipliers.of(scores, 0.1, "both")[0] == pytest.approx([expected])


def test_the_rank_is_the_conformal_one():
    scores = np.array([[*range(1, 20), NAN]]) / 10
    # Their mean is 1, and 20 × 0.9 picks the 18th.
    curve, trust = math.log(19) / math.log(4), 19 / (19 + 105)
    expected = math.sqrt(curve * 1.8) ** trust * curve ** (1 - trust)
    assert multipliers.of(scores, 0.1, "both")[0] == pytest.approx([expected])


def test_smoothing_matches_a_loop():
    values = np.random.default_rng(4).normal(size=20).cumsum()
    weights, levels, odds = 0.5 ** (np.arange(19)[::-1] / 36), [], []
    for rate in smoothing.RATES:
        level, errors = values[:3].mean(), []
        for value in values:
            errors.append(abs(value - level))
            level += rate * (value - level)
        levels.append(level)
        odds.append((weights @ errors[1:]) ** -weights.sum() / math.sqrt(rate))
    found = smoothing.level_of(values[None], np.ones((1, 20), bool))
    assert found.latest == pytest.approx([np.average(levels, weights=odds)])


@pytest.mark.parametrize(("alpha", "needed"), [(0.05, 7), (0.01, 15)])
def test_a_high_level_needs_more_values(alpha, needed):
    # 7 values give 21 errors and 6 give 15, where 95% needs 19. 15 give 105 and 14 give 91.
    values = awkward(0)[:needed, 0]
    assert np.isfinite(series_band(values, 2, alpha)).all()
    _, lower, upper = series_band(values[1:], 2, alpha)
    assert (lower == -np.inf).all() and (upper == np.inf).all()


@pytest.mark.parametrize(
    ("arguments", "mention"),
    [
        (([1, 2, None, 3, 4], 2), "found 4, too few to backtest. Give at least 5"),
        (([], 2), "found 0"),
        ((5, 2), "found 1"),
        (([*LINE, "n/a"], 2), "position 7"),
        (([*LINE, math.inf], 2), "finite"),
        (([*LINE, 1e200], 2), "larger unit"),
        ((np.ones((6, 2, 2)), 2), "one series to a column"),
        (([[1, 1]] * 6 + [[1, None]], 2), "row 7, column 2: it is blank"),
        ((np.ones((6, 1000)), 400), "the limit is 250,000"),
        ((LINE, 0), "horizon: found 0"),
        ((LINE, 2.5), "horizon: found 2.5"),
        ((LINE, 10**9), "from 1 to 400"),
        ((LINE, 2, 0.9), "for 90% coverage use 0.1"),
        ((LINE, 2, 0.1, 0), "season: found 0"),
        ((LINE, 2, 0.1, 1, "top"), "side"),
    ],
)
def test_refusals(arguments, mention):
    with pytest.raises(InputError, match=mention):
        series_band(*arguments)


@routes.each(SERIES_CASES)
def test_cases_in_python(case):
    try:
        steps = zip(*series_band(*case.arguments), strict=True)
        got = [[f, routes.in_words(low, True), routes.in_words(high)] for f, low, high in steps]
    except InputError as error:
        got = f"#INPUT! {error}"
    check(got, case.expected)


@routes.each(SERIES_CASES)
def test_cases_through_xlwings(case, excel):
    routes.test_xlwings(case, excel)


@routes.each(SERIES_CASES)
def test_cases_through_refresh(case, tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "case.xlsx"
    sheet, ranges = routes.sheet_for(book, 0, case)
    last = sheet.cell(*routes.shape(case)).coordinate
    sheet["A1"] = ArrayFormula(f"A1:{last}", f"=SERIES_BAND({','.join(ranges)})")
    book.save(path)
    refresh(path)
    saved = libreoffice.saved_values(path)
    check(routes.result_cells(lambda r, c: saved[sheet.title, r, c], case), case.expected)


def test_cells_across_a_row_and_in_columns(excel):
    def call(rows):
        return excel("SERIES_BAND", Cells(rows), Cells([[2.0]]))

    check(call([LINE]), [[70] * 3, [80] * 3])
    rows = [[value, 5.0, 1.0 if value > 40 else None] for value in LINE]
    short = [1, "unbounded", "unbounded"]
    check(call(rows), [[70, 70, 70, 5, 5, 5, *short], [80, 80, 80, 5, 5, 5, *short]])


def test_it_needs_only_numpy():
    program = (
        "import sys; sys.modules.update(pandas=None, scipy=None);"
        "from xl_conformal.sheet import catalogue, cells;"
        f"print(round(cells.call(catalogue.FUNCTIONS['SERIES_BAND'], [[{LINE}], 1])[0][0]))"
    )
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.stdout.strip() == "70", run.stderr
