"""The layouts that a history comes in. Each is a module, and the first that fits reads the page."""

from collections.abc import Mapping
from typing import Protocol

from ...checks.errors import InputError
from ...history.entries import Entries
from .. import content, headings, locating, telling
from ..page import Rows
from ..request import Request
from . import backtest, by_period, dated, lags, pacing_sheet, plain, registrations, versions


class Layout(Protocol):
    # It follows "Read as".
    NAME: str

    def fits(self, request: Request) -> bool:
        """Leaves the request as it is."""

    def read(self, request: Request) -> Entries:
        """Typed rows, with whichever of a history's columns the layout gives."""


LAYOUTS: tuple[Layout, ...] = (
    plain,
    pacing_sheet,
    versions,
    registrations,
    backtest,
    dated,
    lags,
    by_period,
)


def _fitting(request: Request) -> Layout | None:
    return next((layout for layout in LAYOUTS if layout.fits(request)), None)


def chosen(request: Request) -> Layout:
    if layout := _fitting(request):
        return layout
    if not dated.missing(set(map(str, request.table.cells)), request.partial):
        # It has every column, so reading it will point at the cell that is wrong.
        return dated
    raise _why_none(request)


def has_checkpoints(request: Request) -> bool:
    """Whether it says when each forecast was made, so that an edition may have several."""
    layout = _fitting(request)
    return by_period.has_versions(request) if layout is by_period else layout is not None


def is_grid(head: Rows) -> bool:
    return pacing_sheet.corner(head) is not None or versions.header_row(head) is not None


def likeness(head: Rows, mapping: Mapping[str, str]) -> tuple[int, int]:
    """How much these first rows look like a history's. The first figure is 0 unless clearly so."""
    best = max((headings.recognised(row, mapping) for row in head), default=(0, 0))
    if pacing_sheet.corner(head):
        return max(best, (headings.CLEAR_LIKENESS,) * 2)
    return best if versions.header_row(head) is None else max(best, (0, headings.CLEAR_LIKENESS))


def _why_none(request: Request) -> InputError:
    if plain.is_across(request) and not request.has("forecast"):
        return InputError(f"It has periods across the top, and no forecasts. {telling.HORIZON}")
    table = request.table
    if table.cells.index.empty:
        return InputError(telling.NO_ROWS)
    missing = dated.missing(set(map(str, table.cells)), request.partial)
    if not by_period.has_time(request):
        no_figures = [name for name in ("forecast", "actual") if name in missing]
        undated = not request.has("as_of", "outcome_date", "event_date", "days_out")
        cause = "With no dates at all, use: new --template split. " * (undated and not no_figures)
        return telling.no_column(table, [*no_figures, "period"] if undated else missing, cause)
    if request.has("forecast"):
        return telling.no_column(table, missing if request.has("actual") else ["actual"])
    if request.has("to_date"):
        counts = "For counts to date, --editions FILE can give the dates. "
        return telling.no_column(
            table, missing, f"Is it a plain series? {telling.HORIZON} {counts}"
        )
    figures = telling.likely(table, "forecast")
    if len(figures) + request.has("actual") < 2:
        by_row = locating.has(table, "date", content.is_date) or request.has("as_of")
        listing = ' If each row is a registration, say so: --column "registered_on=YOUR HEADER"'
        return InputError(
            f"It has no forecasts. The headers found are: {table.found}. {telling.HORIZON} "
            f"To band your own, add a forecast column.{listing * by_row}"
        )
    plain_series = f"If each column is a series, it has no forecasts. {telling.HORIZON} Otherwise: "
    missing = ["forecast"] + ["actual"] * (not request.has("actual"))
    return telling.no_column(table, missing, plain_series * (not request.has("actual")))
