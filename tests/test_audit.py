"""The audit judges only bands that somebody gave, and passes a verdict only on good evidence."""

import libreoffice
import numpy as np
import pandas as pd
import pytest
from books import HISTORY, edited, history, new_book, saved
from portfolios import START, portfolio
from scipy.stats import norm

from xl_conformal import refresh
from xl_conformal.templates.landmarks import named_value
from xl_conformal.templates.upkeep import make_whole
from xl_conformal.xlsx.package import Package


def missing(editions, every):
    """Published bands of ±8%, which every so-manyth edition misses on all its rows."""
    frame = portfolio(editions, 8, shows=1)
    off = np.where(frame.edition % every == 0, 1.5, 1) + 0.02 * (-1) ** frame.edition
    frame["forecast"] = frame.actual * off
    return frame.assign(
        published_lower=0.92 * frame.forecast, published_upper=1.08 * frame.forecast
    )


def test_with_no_published_band_there_is_no_verdict_and_none_on_the_board(tmp_path):
    path = new_book(tmp_path, portfolio(30, 4, open_editions=1), "--alpha", 0.1)
    assert saved(path, "verdict").startswith("Nothing to judge") and history(path).Miss.isna().all()
    values = libreoffice.saved_values(path)
    assert not [v for (sheet, *_), v in values.items() if v == "Published" and sheet != HISTORY]
    assert libreoffice.disagreements(path) == []


@pytest.mark.parametrize(
    ("options", "verdict"),
    [
        ((), "The published bands held 80% of the time."),
        (("--alpha", 0.2), "about right"),
        (("--alpha", 0.05), "were too narrow"),
        (("--alpha", 0.05, "--published-alpha", 0.2), "about right"),
        (("--published-alpha", 0.5), "wider than they needed"),
    ],
)
def test_the_verdict_is_on_what_the_bands_claimed(options, verdict, tmp_path):
    path = new_book(tmp_path, missing(60, 5), *options)
    assert verdict in saved(path, "verdict")
    assert libreoffice.disagreements(path) == []


@pytest.mark.parametrize(("every", "verdict"), [(5, "look too narrow, but"), (9, "no sign")])
def test_the_verdict_counts_editions_not_rows(every, verdict, tmp_path):
    assert verdict in saved(new_book(tmp_path, missing(5, every), "--alpha", 0.1), "verdict")


def test_the_level_aims_at_the_claim(tmp_path):
    path = new_book(tmp_path, missing(5, 5), "--published-alpha", 0.25)
    assert history(path)["Next alpha"].iloc[-1] == pytest.approx(0.25 + 0.05 * (40 * 0.25 - 8))


def honest(rng, dates, series, together, streak):
    """Exact 80% bands on errors that series share, and that carry over from week to week."""
    shocks = rng.normal(size=(dates, series + 1))
    for week in range(1, dates):
        shocks[week] = streak * shocks[week - 1] + np.sqrt(1 - streak**2) * shocks[week]
    errors = np.sqrt(together) * shocks[:, :1] + np.sqrt(1 - together) * shocks[:, 1:]
    closes = START + pd.to_timedelta(7 * np.arange(dates).repeat(series), "D")
    frame = pd.DataFrame({"series": np.tile(np.arange(series), dates), "outcome_date": closes})
    half = norm.ppf(0.9)
    bounds = {"published_lower": 100 - half, "published_upper": 100 + half}
    return frame.assign(days_out=7, forecast=100, actual=100 + errors.ravel(), **bounds)


@pytest.mark.parametrize("shape", [(20, 15, 0.8, 0), (30, 8, 0.6, 0.8), (150, 1, 1, 0.9)])
def test_false_verdicts_are_rare_when_outcomes_move_together(shape, tmp_path):
    rng, trials = np.random.default_rng(7), 40
    frame = honest(rng, *shape)
    book = Package(new_book(tmp_path, frame, "--alpha", 0.2, "--method", "split").read_bytes())
    false = beyond_chance = 0
    for _ in range(trials):
        actuals = {(row, "actual"): v for row, v in enumerate(honest(rng, *shape).actual, 2)}
        make_whole(book, lambda rows, actuals=actuals: rows.change(actuals))
        verdict = named_value(book, "verdict")
        false += "were too narrow" in verdict or "were wider" in verdict
        low, high = named_value(book, "chance_low"), named_value(book, "chance_high")
        beyond_chance += not low <= named_value(book, "editions_missed") <= high
    assert false < 0.15 * trials < beyond_chance


def test_the_board_shows_the_learned_band_only_while_it_is_current(tmp_path):
    frame = portfolio(80, 2, shows=2, open_editions=1, gap=20)
    frame["forecast"] = (frame.forecast * 0.7).round(2)
    path = new_book(tmp_path, frame)
    last = history(path).iloc[-1]
    learned = f"to {last['Auto upper']:,.0f}."
    assert learned in saved(path, "headline") and learned in saved(path, "sentence")
    assert "not guaranteed" in saved(path, "record")
    assert libreoffice.disagreements(path) == []

    def swap(book):
        sheet = book[HISTORY]
        sheet["E5"], sheet["E9"] = sheet["E9"].value, sheet["E5"].value

    reopened = libreoffice.recalculated(edited(path, swap))
    ranked = f"to {history(reopened).Upper.iloc[-1]:,.0f}."
    assert ranked != learned and ranked in saved(reopened, "sentence")
    assert ranked in saved(reopened, "headline") and "of 79 past" in saved(reopened, "record")
    assert "plainer ranges" in saved(reopened, "warning")
    refresh(path)
    assert "not guaranteed" in saved(path, "record")
