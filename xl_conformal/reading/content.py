"""What a column holds, judged from a sample of its cells."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from ..checks.inputs import is_blank
from ..history import spellings
from . import period_names

SAMPLE = 40

Test = Callable[[object], bool]


def is_empty(cell: object) -> bool:
    return is_blank(cell) or (isinstance(cell, str) and cell.strip().lower() in spellings.BLANKS)


def is_number(cell: object) -> bool:
    return not is_empty(cell) and bool(spellings.read_number(cell))


def is_date(cell: object) -> bool:
    return not is_empty(cell) and bool(spellings.read_date(cell, spellings.EARLIEST_PERIOD))


def is_time(cell: object) -> bool:
    """A date, a period, a version named for one, or a step's number."""
    plain = period_names.without_filler(cell)
    return is_date(plain) or bool(period_names.readings(plain))


def is_calendar(cell: object) -> bool:
    """A time that could not as well be a count or a code."""
    numbered = period_names.STEPS in period_names.readings(period_names.without_filler(cell))
    return is_time(cell) and not is_number(cell) and not numbered


def sample(cells: pd.Series) -> list[object]:
    """Filled cells from all the way down."""
    for size in (SAMPLE, SAMPLE**2):
        spread = np.unique(np.linspace(0, len(cells) - 1, min(size, len(cells))).astype(int))
        if filled := [cell for cell in cells.iloc[spread].tolist() if not is_empty(cell)]:
            return filled
    return []


def mostly(cells: pd.Series, test: Test) -> bool:
    """A title, a total or a slip among them does not change what the column is."""
    filled = sample(cells)
    return sum(map(test, filled)) * 2 > len(filled)


def holds_names(cells: pd.Series) -> bool:
    """Words, or whole numbers that could be codes."""

    def could_name(cell: object) -> bool:
        readings = spellings.read_number(cell).values()
        return not is_calendar(cell) and all(number.is_integer() for number in readings)

    return mostly(cells, could_name)
