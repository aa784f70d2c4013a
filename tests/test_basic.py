"""The basic functions, against exact fractions, enumeration and scipy."""

import math
import subprocess
import sys
from fractions import Fraction
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from xl_conformal import (
    InputError,
    conformal_band,
    conformal_info,
    conformal_miss,
    conformal_q,
    min_calib_n,
)
from xl_conformal.core.distributions import student_t
from xl_conformal.core.order_stats import SliceRanks, count_below
from xl_conformal.core.ranks import rank


def test_rank_is_exact_whether_alpha_is_typed_or_computed():
    n = np.array([*range(2_000), *(10**power + d for power in range(4, 9) for d in (-2, -1, 0, 1))])
    for thousandths in range(1, 1_000):
        exact = -((n + 1) * (thousandths - 1_000) // 1_000)
        for alpha in (thousandths / 1_000, 1 - (1_000 - thousandths) / 1_000):
            assert (rank(n, alpha) == exact).all(), alpha


def test_rank_is_exact_at_fractions_and_just_beside_them():
    for n in range(1, 120):
        for misses in range(1, n + 1):
            assert rank(n, misses / (n + 1)) == n + 1 - misses
            assert rank(n, misses / (n + 1) - 1e-10) == n + 2 - misses


@pytest.mark.parametrize(
    "alpha", ["0.5", "0.3", "0.07", "0.013", "0.0001", "0.000001", "0.000000001"]
)
def test_fewest_scores(alpha):
    assert min_calib_n(float(alpha)) == math.ceil(1 / Fraction(alpha)) - 1


@pytest.mark.parametrize("size", range(2, 9))
def test_coverage_over_every_ordering(size):
    orderings = np.array(list(permutations(range(size))), float)
    for alpha in ("0.1", "0.25", "0.5"):
        covered = sum(order[-1] <= conformal_q(order[:-1], float(alpha)) for order in orderings)
        assert Fraction(int(covered), len(orderings)) == Fraction(
            math.ceil(size * (1 - Fraction(alpha))), size
        )


def test_ties_only_add_coverage():
    orderings = list(permutations([1, 1, 2, 2, 2, 3]))
    covered = sum(order[-1] <= conformal_q(order[:-1], 0.5) for order in orderings)
    assert Fraction(covered, len(orderings)) == Fraction(5, 6)


ERRORS = {
    "relative": lambda f, y: abs(y - f) / abs(f),
    "absolute": lambda f, y: abs(y - f),
    "ape": lambda f, y: abs(y - f) / y,
    "sqrt": lambda f, y: abs(y - f) / np.sqrt(f),
}


@pytest.mark.parametrize("score", ERRORS)
def test_a_band_holds_exactly_the_actuals_whose_score_is_within_q(score):
    forecasts, actuals = np.random.default_rng(1).integers(1, 40, (2, 3_000)).astype(float)
    scores = ERRORS[score](forecasts, actuals)
    q = conformal_q(scores, 0.4)
    missed = conformal_miss(actuals, *conformal_band(forecasts, scores, 0.4, score))
    assert (missed == (scores > q + 1e-9)).all()


@pytest.mark.parametrize(
    "container",
    [
        list,
        tuple,
        iter,
        np.array,
        pd.Series,
        lambda v: pd.Series(v, dtype="Float64"),
        pd.DataFrame,
        lambda v: np.ma.masked_invalid(np.array(v, float)),
    ],
)
def test_any_container_with_blanks(container):
    assert conformal_q(container([3, None, 1, float("nan"), 2]), 0.5) == 2


def test_a_series_keeps_its_index_and_input_is_left_alone():
    scores = np.array([0.3, 0.1, 0.2])
    band = conformal_band(pd.Series([100, 200], ["a", "b"]), scores, 0.5)
    assert band.upper.to_dict() == pytest.approx({"a": 120, "b": 240})
    assert scores.tolist() == [0.3, 0.1, 0.2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: conformal_q([1, math.inf]), "position 2: found inf"),
        (lambda: conformal_q([[1, 2], [3, "x"]]), "row 2, column 2"),
        (lambda: conformal_q([[1, 2], [3]]), "differ in length"),
        (lambda: conformal_q({"a": 1}), "found a dict"),
        (lambda: conformal_q(pd.to_datetime(["2026-01-01"])), "not a number"),
        (lambda: conformal_band(-5, [0.1], 0.5, "ape"), "above 0"),
        (lambda: conformal_miss([1, 2], [1, 2, 3], 5), "actual has 2, lower has 3"),
        (
            lambda: conformal_miss(pd.Series([1, 2]), pd.Series([1, 2], [1, 0]), 5),
            "different indexes",
        ),
    ],
)
def test_refusals(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(("n", "k"), [(19, 19), (20, 20), (38, 38), (100, 96), (200, 191)])
def test_info_at_95(n, k):
    info = conformal_info(range(n), 0.05)
    assert (info.n, info.rank, info.coverage, info.still_needed) == (n, k, k / (n + 1), 0)
    assert stats.beta(k, n + 1 - k).cdf(info[3:5]) == pytest.approx([0.05, 0.95])


def test_info_on_few_scores():
    assert conformal_info(range(9)).coverage_low == pytest.approx(0.05 ** (1 / 9))
    assert conformal_info(range(6)).still_needed == 3


def test_slice_ranks_agree_with_sorting():
    rng = np.random.default_rng(2)
    for size in (0, 1, 2, 8, 200):
        values = rng.integers(0, 16, size).astype(float)
        start, stop = np.sort(rng.integers(0, size + 1, (2, 300)), axis=0)
        k, probes = rng.integers(0, size // 2 + 3, 300), rng.integers(-1, 18, 300).astype(float)
        ranks, slices = (
            SliceRanks(values),
            [sorted(values[a:b]) for a, b in zip(start, stop, strict=True)],
        )
        padded = [[-math.inf, *s, *[math.inf] * (size + 3)] for s in slices]
        assert ranks.kth(start, stop, k).tolist() == [s[i] for s, i in zip(padded, k, strict=True)]
        assert ranks.count_below(start, stop, probes).tolist() == [
            sum(v < p for v in s) for s, p in zip(slices, probes, strict=True)
        ]
        in_first = count_below(values, np.full(300, start[0]), np.full(300, stop[0]), probes)
        assert in_first.tolist() == [sum(v < p for v in slices[0]) for p in probes]


@pytest.mark.parametrize(
    "program",
    [
        "from xl_conformal import conformal_band, aci_step; conformal_band(1, [.1], .5); "
        "aci_step(.1, 1)",
        "import xl_conformal.cli as c; c.parser().format_help()",
    ],
)
def test_light_imports(program):
    report = (
        "import sys; print(sorted({'pandas', 'openpyxl', 'scipy', 'xlwings'} & set(sys.modules)))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", f"{program}; {report}"], text=True) == "[]\n"
    )


@pytest.mark.parametrize("alpha", [0.5, 0.1, 0.01, 1e-6, 1e-12])
def test_students_t_is_scipys_at_every_size(alpha):
    freedom = np.r_[1:300, 1e3, 1e4, 1e5, 1e6]
    assert student_t(freedom, alpha) == pytest.approx(stats.t.isf(alpha / 2, freedom), rel=1e-8)
