"""The Coverage sheet: the coverage report, as stored at the last refresh."""

from typing import Any

import pandas as pd

from ...sheet.cells import column_cells
from .. import formats
from ..tables import QUANTITY, Column, Layout

NAMES = {
    "published": "Published",
    "split": "Conformal",
    "aci": "Adaptive",
    "auto": "Auto",
    "textbook": "Textbook ± t·s",
}
COLUMNS = (
    Column("by", "By", 12, look="text"),
    Column("key", "Which", 24, look="text"),
    Column("band", "Band", 16, look="text"),
    Column("judged", "Judged", 10, formats.WHOLE, "number"),
    Column("unbounded", "Unbounded", 12, formats.WHOLE, "number"),
    Column("coverage", "Coverage", 11, formats.PERCENT, "number"),
    Column("above", "Missed above", 10, formats.WHOLE, "number"),
    Column("below", "Missed below", 10, formats.WHOLE, "number"),
    Column("width", "Mean width", 11, QUANTITY, "number"),
    Column("interval_score", "Interval score", 11, QUANTITY, "number"),
    Column("like_for_like", "Score, like for like", 13, QUANTITY, "number"),
)


LAYOUT = Layout(
    "Coverage",
    "xlc_coverage",
    "v",
    COLUMNS,
    "How each kind of band fared, on closed rows. Unbounded bands are counted apart and judged "
    "nowhere. The interval score is the width plus a penalty for misses: lower is better. Like for "
    "like is that score on the rows where every band was finite.",
)
WITHHELD = (
    'IF(stale,"The inputs have changed, so this table is withheld. Run: xl-conformal refresh","")'
)


def values(report: pd.DataFrame) -> dict[str, list[Any]]:
    columns = {column.key: column_cells(report[column.key]) for column in COLUMNS}
    return columns | {"band": [NAMES[band] for band in columns["band"]]}
