"""EnbPI and jackknife+, against MAPIE, refitted models and simulation."""

import numpy as np
import pandas as pd
import pytest
from mapie.regression import CrossConformalRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut

from xl_conformal import InputError, conformal_miss, enbpi_band, jackknife_band


def linear(seed, size):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(size, 3)) * [1, 1_000, 0.01] + [0, 45_000, 0]
    return x, x @ [2, 0.003, 50] + rng.normal(size=size)


def test_jackknife_equals_mapie():
    x, y = linear(0, 67)
    peer = CrossConformalRegressor(LinearRegression(), 0.9, method="plus", cv=LeaveOneOut())
    expected = peer.fit_conformalize(x[:62], y[:62]).predict_interval(x[62:])[1][:, :, 0]
    np.testing.assert_allclose(np.column_stack(jackknife_band(x[62:], x[:62], y[:62])), expected)


@pytest.mark.parametrize("method", [enbpi_band, jackknife_band])
def test_least_squares_equals_a_refitted_model_even_with_a_redundant_column(method):
    x, y = linear(1, 45)
    x = np.column_stack([x[:, 0], x[:, 1] / 1_000, 2 * x[:, 0], np.ones(45)])
    model = LinearRegression()
    np.testing.assert_allclose(
        method(x[40:], x[:40], y[:40]), method(x[40:], x[:40], y[:40], model=model)
    )
    assert not hasattr(model, "coef_")


@pytest.mark.parametrize(("method", "least"), [(enbpi_band, 0.86), (jackknife_band, 0.885)])
def test_coverage(method, least):
    worlds = (linear(seed, 300) for seed in range(120))
    missed = [conformal_miss(y[150:], *method(x[150:], x[:150], y[:150])).mean() for x, y in worlds]
    assert least < 1 - np.mean(missed) < 0.915


def test_named_predictors_are_matched_by_name():
    x, y = linear(5, 40)
    past = pd.DataFrame({"size": x[:, 0], "indoors": x[:, 2] > 0})
    expected = jackknife_band([2, 1], past, y)
    assert jackknife_band(pd.Series({"indoors": True, "size": 2}), past, y) == expected


def test_enbpi_is_seeded():
    x, y = linear(2, 60)
    first, again, other = (enbpi_band(x[0], x, y, seed=seed) for seed in (7, 7, 8))
    assert first == again != other


def test_the_window_slides_and_never_looks_ahead():
    x, y = linear(3, 160)
    y[100:] += 50
    band = enbpi_band(x[40:], x[:40], y[:40], 0.2, y[40:])
    changed = enbpi_band(x[40:], x[:40], y[:40], 0.2, np.where(np.arange(120) < 30, y[40:], 0))
    assert band.lower[:31].tolist() == changed.lower[:31].tolist()
    assert conformal_miss(y[100:105], band.lower[60:65], band.upper[60:65]).all()
    assert conformal_miss(y[140:], band.lower[100:], band.upper[100:]).mean() < 0.5
    assert (band.upper - band.lower)[100:].max() < 5


def test_aci_on_top_restores_coverage_under_drift():
    x, y = linear(4, 1_200)
    y[200:] += np.random.default_rng(0).normal(size=1_000) * np.exp(np.arange(1_000) / 150)
    plain, adapted = (
        conformal_miss(y[200:], *enbpi_band(x[200:], x[:200], y[:200], 0.1, y[200:], gamma)).mean()
        for gamma in (0, 0.05)
    )
    assert plain > 0.2
    assert adapted == pytest.approx(0.1, abs=0.95 / 50)


@pytest.mark.parametrize("method", [enbpi_band, jackknife_band])
def test_few_rows_blanks_and_refusals(method):
    assert method(9, range(6), [1, 3, 2, 5, 4, 6]) == (-np.inf, np.inf)
    assert np.isnan(method([1, None], range(30), range(30)).upper).tolist() == [False, True]
    with pytest.raises(InputError, match="same 2 columns"):
        method([[1, 2, 3]], np.ones((9, 2)), range(9))
    with pytest.raises(InputError, match="position 2"):
        method(1, [1, None, 3, 4], range(4))
