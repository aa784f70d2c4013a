"""Sizes past which input is refused. Each is well above what a forecaster brings."""

from .errors import InputError

HISTORY_ROWS = 2_000_000
CHECKPOINTS = 2_000
COLUMNS = 1_000
WORKBOOK_ROWS = 50_000
SHEET_CELLS = 20_000_000
FILE_BYTES = 300_000_000
# For a plain series: steps ahead, periods in a cycle, series × steps, and the size of a value.
HORIZON = 400
SEASON = 400
SERIES_STEPS = 250_000
SERIES_VALUE = 1e100
# With one series to a column: as many as a worksheet has.
SERIES_COLUMNS = 16_384


def require(found: int, limit: int, what: str, remedy: str) -> None:
    if found > limit:
        raise InputError(f"Found {found:,} {what}; the limit is {limit:,}. {remedy}")
