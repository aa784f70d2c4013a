"""Where the open editions stand, one by one and in total. docs/outlook.md describes it."""

from .current import Current, current
from .editions import COLUMNS, outlook_frame
from .totals import BY, SIDES, TOTAL_COLUMNS, Span, totals_frame
from .words import first_lines, total_lines

__all__ = [
    "BY",
    "COLUMNS",
    "SIDES",
    "TOTAL_COLUMNS",
    "Current",
    "Span",
    "current",
    "first_lines",
    "outlook_frame",
    "total_lines",
    "totals_frame",
]
