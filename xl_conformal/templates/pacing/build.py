"""Lay out an empty pacing workbook that suits a history."""

import numpy as np
from openpyxl import Workbook

from ...history.checked import History
from .. import style
from . import board, coverage, history_sheet, settings, summary, workings
from .settings import Settings


def _quantity_format(history: History) -> str:
    sizes = np.abs(np.concatenate([history.forecast, history.to_date[np.isnan(history.forecast)]]))
    typical = np.median(sizes[sizes > 0]) if (sizes > 0).any() else 100
    places = int(np.clip(2 - np.floor(np.log10(typical)), 0, 8))
    return f"#,##0.{'0' * places}".rstrip(".")


def empty_workbook(history: History, chosen: Settings, sample: bool, with_auto: bool) -> Workbook:
    rows, quantity = history.entries.rows, _quantity_format(history)
    show, edition = (
        float(np.clip(max(map(len, set(rows[key]))) + 2, 14, 38)) for key in ("series", "edition")
    )
    # Start the board on the latest forecast, of an open edition if there is one.
    latest = np.lexsort((history.as_of, np.isnan(history.actual)))[-1]
    if history.backtested:
        latest = int(np.argmax(history.as_of))
    book = style.new_workbook("pacing")
    points = workings.add_sheet(book, history.picked_up, with_auto, history.backtested)
    board.add_sheet(
        book,
        points,
        rows["series"].iloc[latest],
        quantity,
        sample,
        (max(show, 20), edition),
        with_auto,
        published=chosen.plus_minus is not None or not np.isnan(history.published.lower).all(),
        backtested=history.backtested,
    )
    summary.add_sheet(book, points)
    history_sheet.add_sheet(book, quantity, (show, edition), with_auto, history.backtested)
    coverage.add_sheet(book, quantity, show)
    settings.add_sheet(book, chosen)
    book.move_sheet(points, len(book.sheetnames))
    return book
