"""The Python functions against crepes and MAPIE."""

import warnings

import numpy as np
from crepes import ConformalRegressor
from mapie.regression import CrossConformalRegressor, TimeSeriesRegressor
from mapie.subsample import BlockBootstrap
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut
from timing import seconds, versus, versus_table

import xl_conformal as xc


def band(rng, size):
    errors, forecasts = rng.exponential(size=size), rng.normal(size=size)
    ours = seconds(lambda: xc.conformal_band(forecasts, errors, 0.1, "absolute"))
    theirs = seconds(
        lambda: ConformalRegressor().fit(errors).predict_int(forecasts, confidence=0.9)
    )
    versus(f"Band: {size:,} scores and forecasts", ours, "crepes", theirs)


def grouped(rng, size, count):
    past, actuals, forecasts = rng.normal(size=(3, size))
    past_groups, groups = rng.integers(count, size=(2, size))
    ours = seconds(
        lambda: xc.forecast_band(
            forecasts, past, actuals, 0.1, "absolute", group=groups, past_groups=past_groups
        )
    )
    theirs = seconds(
        lambda: (
            ConformalRegressor()
            .fit(actuals - past, bins=past_groups)
            .predict_int(forecasts, bins=groups, confidence=0.9)
        )
    )
    versus(f"{count} groups over {size:,} rows", ours, "crepes", theirs)


def adaptive(rng, rounds):
    x = rng.normal(size=(200 + rounds, 1))
    y = x[:, 0] + rng.normal(size=len(x))
    model = LinearRegression().fit(x[:100], y[:100])
    errors = y - model.predict(x)

    def mapie():
        peer = TimeSeriesRegressor(model, method="aci", cv="prefit").fit(x[100:200], y[100:200])
        for t in range(200, len(x)):
            peer.predict(x[t : t + 1], confidence_level=0.9, allow_infinite_bounds=True)
            peer.adapt_conformal_inference(x[t : t + 1], y[t : t + 1], gamma=0.05)

    def crepes():
        ConformalRegressor().fit(errors[100:200]).predict_int_online(
            y[200:] - errors[200:], y[200:], confidence=0.9
        )

    ours = seconds(lambda: xc.aci_run(np.abs(errors[200:]), np.abs(errors[100:200])))
    versus(f"Adaptive run: {rounds:,} rounds", ours, "MAPIE's ACI loop", seconds(mapie))
    versus(f"Adaptive run: {rounds:,} rounds", ours, "crepes online", seconds(crepes))


def refitted(rng, size):
    x = rng.normal(size=(size + size // 5, 5))
    y = x.sum(axis=1) + rng.normal(size=len(x))
    past, new = (x[:size], y[:size]), x[size:]

    def enbpi():
        blocks = BlockBootstrap(n_resamplings=50, length=1, overlapping=True, random_state=0)
        peer = TimeSeriesRegressor(LinearRegression(), "enbpi", blocks, agg_function="mean")
        peer.fit(*past).predict(new, ensemble=True, confidence_level=0.9)

    def jackknife():
        peer = CrossConformalRegressor(LinearRegression(), 0.9, method="plus", cv=LeaveOneOut())
        peer.fit_conformalize(*past).predict_interval(new)

    versus(
        f"EnbPI: {size:,} rows, 50 models",
        seconds(lambda: xc.enbpi_band(new, *past)),
        "MAPIE",
        seconds(enbpi),
    )
    versus(
        f"Jackknife+: {size:,} rows",
        seconds(lambda: xc.jackknife_band(new, *past)),
        "MAPIE",
        seconds(jackknife),
    )


def run(seed):
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(seed)
    versus_table("Python, against peers")
    for size in (100, 100_000, 1_000_000):
        band(rng, size)
    for size, count in ((10_000, 20), (1_000_000, 200)):
        grouped(rng, size, count)
    for rounds in (1_200, 12_000):
        adaptive(rng, rounds)
    for size in (200, 2_000):
        refitted(rng, size)
