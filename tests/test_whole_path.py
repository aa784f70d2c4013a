"""Whole-path bands: the formula in exact fractions, and the guarantee by enumeration."""

import math
from fractions import Fraction

import numpy as np
import oracle
import pandas as pd
import pytest
from portfolios import START

from xl_conformal import conformal_miss, pacing_bands


def paths(errors):
    """errors[portfolio, edition, checkpoint], with NaN where there was no forecast."""
    group, edition, checkpoint = np.nonzero(~np.isnan(errors))
    closes = START + pd.to_timedelta(edition * 100, "D")
    return pd.DataFrame(
        {
            "series": group,
            "group": group,
            "edition": edition,
            "as_of": closes - pd.to_timedelta(checkpoint + 1, "D"),
            "outcome_date": closes,
            "forecast": 1_000 - errors[group, edition, checkpoint],
            "actual": 1_000.0,
        }
    )


def whole(frame, alpha, side="both"):
    return pacing_bands(frame, alpha, score="absolute", whole_path=True, floor="none", side=side)


def share_that_held(errors, alpha, side="both"):
    """Of the portfolios' last editions."""
    frame = paths(errors)
    bands = whole(frame, alpha, side)
    missed = conformal_miss(frame.actual, bands.lower, bands.upper)
    return 1 - missed[frame.edition == frame.edition.max()].groupby(frame.group).max().mean()


def test_the_band_is_the_sum_times_q_over_one_minus_q():
    errors = np.random.default_rng(1).integers(-20, 21, (1, 13, 4))
    past = np.abs(errors[0, :-1]).tolist()
    sums = [sum(column) for column in zip(*past, strict=True)]
    q = oracle.kth([max(map(Fraction, row, sums)) for row in past], Fraction("0.2"))
    last = whole(paths(errors.astype(float)), 0.2)[-4:]
    expected = [float(total * q / (1 - q)) for total in sums]
    assert (last.upper - last.forecast).tolist() == pytest.approx(expected)
    assert set(last.coverage) == {11 / 13}


@pytest.mark.parametrize("side", ["both", "upper", "lower", "tails"])
@pytest.mark.parametrize("gaps", [0, 0.4], ids=["shared checkpoints", "irregular"])
@pytest.mark.parametrize("seed", range(5))
def test_whichever_edition_comes_last_the_guarantee_holds(seed, gaps, side):
    """Every edition takes its turn as the new one, so this is the exact coverage."""
    rng = np.random.default_rng(seed)
    errors = rng.standard_t(2, (20, 6))
    errors[:, 1:][rng.random((20, 5)) < gaps] = np.nan
    turns = np.array([np.roll(errors, turn, axis=0) for turn in range(20)])
    assert 0.8 - 1e-9 <= share_that_held(turns, 0.2, side) < 1


def test_a_few_far_worse_editions_do_not_break_it():
    rng = np.random.default_rng(2)
    errors = rng.uniform(0.99, 1.01, (1_000, 20, 5))
    errors *= np.where(rng.random((1_000, 20, 1)) < 0.04, 30, 1)
    assert share_that_held(errors, 0.1) > 0.88


def test_an_edition_is_not_ranked_against_itself():
    frame = paths(np.array([[[1.0], [1.0], [50.0]]]))
    last = whole(frame.assign(as_of=frame.outcome_date), 0.5).iloc[-1]
    # The sum is 2 and q is 1/2.
    assert (last.n, last.upper - last.forecast) == (2, 2)


def test_no_guarantee_is_claimed_past_the_longest_path():
    errors = np.full((1, 6, 3), np.nan)
    errors[0, :, 2], errors[0, -1] = [1, 2, 3, 4, 5, 6], 1
    # The rows run from the nearest checkpoint to the furthest.
    nearest, _, furthest = whole(paths(errors), 0.2)[-3:].itertuples()
    assert furthest.coverage == 5 / 6 and math.isnan(nearest.coverage)
    assert "none of them had this many checkpoints" in nearest.status


def test_the_record_counts_whole_paths():
    errors = np.array([[[1, 1], [1, 1], [1, 90], [1, 1.0]]])
    last = whole(paths(errors), 0.5)[-2:]
    # The second edition's band is unbounded, and the third leaves its band at one checkpoint.
    assert last.record_closed.tolist() == [1, 1] and last.record_held.tolist() == [0, 0]
