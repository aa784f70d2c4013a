"""A pacing workbook is itself a history, and gives what the file that it came from gives."""

import io

import libreoffice
import numpy as np
import pandas as pd
import pytest
from books import edited, history, new_book, saved
from portfolios import portfolio
from shows import shows
from test_plain_series import LONG

from xl_conformal import refresh
from xl_conformal.checks import limits
from xl_conformal.templates.pacing import large

FORECASTS = portfolio(14, 3, shows=2, open_editions=2)
KINDS = {
    "forecasts": (FORECASTS.assign(target=9_000, group=FORECASTS.series), ()),
    "one row each": (portfolio(14, 1, open_editions=1), ()),
    "counts": (shows(np.random.default_rng(0), 6, weeks=4)[0], ()),
    "a plain series": (LONG[LONG.index % 36 >= 24], ("--horizon", 2)),
}
SAVERS = {
    "us": lambda path: path,
    "LibreOffice": libreoffice.recalculated,
    "openpyxl": lambda path: edited(path, lambda book: None),
    "LibreOffice, then openpyxl": lambda path: edited(libreoffice.recalculated(path), id),
}


def bands(run):
    table = pd.read_csv(io.StringIO(run.out)).drop(columns=["target", "group"], errors="ignore")
    return table.sort_values(["series", "edition", "as_of"], ignore_index=True)


@pytest.mark.parametrize("saver", SAVERS)
@pytest.mark.parametrize("kind", KINDS)
def test_it_is_read_rebuilt_and_refreshed_alike_whoever_saved_it(kind, saver, cli, tmp_path):
    frame, options = KINDS[kind]
    path = new_book(tmp_path, frame, *options)
    expected, headline = history(path), saved(path, "headline")
    path = SAVERS[saver](path)

    run = cli("bands", path)
    assert run.status == 0 and "Left out" not in run.err, run.err
    pd.testing.assert_frame_equal(bands(run), bands(cli("bands", "book.csv", *options)))

    assert cli("new", "again.xlsx", "--from", path).status == 0
    done = refresh(path)
    assert (done.changed, done.notes) == ("openpyxl" in saver, [])
    for book in (path, tmp_path / "again.xlsx"):
        pd.testing.assert_frame_equal(history(book), expected)
        assert saved(book, "headline") == headline


def test_an_excerpt_is_not_taken_for_the_whole_history(cli, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(limits, "WORKBOOK_ROWS", 30)
        patch.setattr(large, "KEPT_ROWS", 25)
        path = new_book(tmp_path, FORECASTS, live=False)
    assert len(history(path)) == 21
    for command in (("bands", path), ("new", "again.xlsx", "--from", path), ("refresh", path)):
        run = cli(*command)
        assert run.status == 2 and "only part of a large history" in run.err + run.out
