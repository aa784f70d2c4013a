"""One row for each forecast, with the date when it was made and the date of its outcome."""

from collections.abc import Set

from ...history import columns, entries, spellings
from ...history.entries import Entries
from .. import content, headings, locating, periods, series_names, surroundings, telling
from ..request import Request

NAME = "one row for each forecast"


def missing(has: Set[str | None], partial: bool) -> list[str]:
    dated = bool(has & {"outcome_date", "event_date"})
    needs = [("edition", "edition" in has or dated)]
    only_facts = has & columns.EDITION_FACTS and not has & {"forecast", "to_date", "days_out"}
    if not (partial and only_facts):
        needs += [
            ("forecast", bool(has & {"forecast", "to_date"})),
            ("as_of", "as_of" in has or (dated and "days_out" in has)),
            ("outcome_date", dated or partial),
            ("actual", "actual" in has or "forecast" not in has or partial),
        ]
    return [name for name, met in needs if not met]


def _events_are_editions(request: Request) -> bool:
    """As when "Event" holds "Expo 2025", and the list of editions gives its series."""
    if not request.editions or request.has("edition") or not request.has("series"):
        return False
    return request.editions.names_any(spellings.distinct_values(request.table.cells["series"])[1])


def _undated_versions(request: Request) -> list[str]:
    """Columns that could say when each forecast was made, if none is headed so."""
    if request.has("as_of", "days_out") or not request.has("forecast", "to_date"):
        return []
    for name in ("version", "date"):
        if found := locating.candidates(request.table, name, content.is_date, content.is_date):
            return found
    return []


def _columns(request: Request) -> set[str | None]:
    has: set[str | None] = set(map(str, request.table.cells))
    has |= {"edition"} if _events_are_editions(request) else set()
    has |= request.editions.columns if request.editions and "edition" in has else set()
    return has | ({"as_of"} if len(_undated_versions(request)) == 1 else set())


def require_columns(request: Request) -> None:
    if absent := missing(_columns(request), request.partial):
        raise telling.no_column(request.table, absent)


def fits(request: Request) -> bool:
    table, has = request.table, _columns(request)
    if "period" in has or missing(has, request.partial):
        return False
    if any(periods.holds_periods(table.cells[name]) for name in columns.DATES if request.has(name)):
        return False
    if has & {"outcome_date", "event_date"}:
        return True
    # Rows to append need no outcome date. A year is then the edition, unless it is a period.
    by_year = "year" in headings.words(request.heading("edition"))
    finer = locating.has(table, "period", content.is_time) or bool(_undated_versions(request))
    return request.has("as_of") or not (by_year and finer)


def read(request: Request) -> Entries:
    table = request.table
    source_rows = table.cells.index
    if _events_are_editions(request):
        table.take("edition", table.give_up("series"))
    for title in _undated_versions(request):
        table.take("as_of", title)
    if request.has("forecast", "actual"):
        series_names.choose_parts(table, request.hints, planning=False)
    key = next((name for name in ("as_of", "days_out") if request.has(name)), None)
    surroundings.trim(
        table, key or next(filter(request.has, (*columns.DATES, "actual")), "edition")
    )
    surroundings.fill_merged(table, ("series", "edition"), table.series_parts, request.partial)
    series_names.join_parts(table)
    found = entries.typed(table, request.hints)
    found.source_rows = source_rows
    return found
