"""Lay out an empty pacing workbook that suits a history."""

import numpy as np
from openpyxl import Workbook

from ....history.checked import History
from ... import style, table_sheets
from .. import editions, errors, pickup
from ..kind import Kind
from ..lines import LINES
from ..settings import Settings
from . import board, board_charts, settings, summary, tabular, workings
from . import history as history_sheet


def first_show(history: History) -> str:
    """The Board starts on the largest of the next editions to close, or else on the latest."""
    is_open = np.isnan(history.actual) & (history.excluded_at < 0)
    firsts = np.unique(history.edition[is_open], return_index=True)[1]
    dates = np.sort(history.closes[is_open][firsts])[:LINES]
    is_open &= ~(history.closes > dates.max(initial=-np.inf))
    size = np.where(is_open, np.nan_to_num(np.abs(history.forecast)), -1)
    return str(history.entries.rows["series"].iloc[np.lexsort((history.as_of, size))[-1]])


def empty_workbook(kind: Kind, chosen: Settings, show: str, sample: bool = False) -> Workbook:
    book, quantity = style.new_workbook("pacing"), kind.quantity
    points = workings.add_sheet(book, kind)
    board.add_sheet(book, points, kind, show, sample)
    tabular.add_outlook(book, quantity, kind.name_widths)
    history_sheet.add_sheet(book, kind)
    settings.add_sheet(book, chosen)
    summary.add_sheet(
        book, [board_charts.column(points, key) for key in ("audit_row", "level", "aim")]
    )
    tabular.add_coverage(book, quantity, kind.name_widths[0])
    table_sheets.add_sheet(book, editions.layout(kind.picked_up), quantity)
    tabular.add_with_grid(book, errors.LAYOUT, errors.GRID, quantity)
    tabular.add_adaptive(book, quantity)
    if kind.picked_up:
        tabular.add_with_grid(book, pickup.CURVES, pickup.GRID, quantity)
        table_sheets.add_sheet(book, pickup.LAYOUT, quantity)
    tabular.add_stored(book)
    book.move_sheet(points, len(book.sheetnames))
    return book
