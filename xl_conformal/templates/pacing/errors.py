"""The Errors sheet: a row for each closed edition, and a column for each checkpoint."""

from .. import formats
from ..tables import Column, Layout
from . import terms as t
from .grids import Grid
from .terms import at, given, working


def edition_columns(count: str, places: str) -> tuple[Column, ...]:
    """The first columns of a sheet that lists `count` editions, in the order of `places`."""
    return (
        Column("place", "Row", 6, formula=t.counted_to(count)),
        Column("name", "Edition", 30, None, "indented", given("no", t.name_of("{no}"))),
        Column("closes", "Closed", 12, formats.DATE, formula=given("no", at("e_closes", "{no}"))),
        working("no", "Edition no.", given("place", f"MATCH({{place}},{places},0)")),
    )


LAYOUT = Layout(
    "Errors",
    "xlc_errors",
    "r",
    (
        *edition_columns("taught", "e_place"),
        working("order", "Group and date", given("no", at("e_order", "{no}"))),
        working("reach", "Speaks down to", given("no", at("e_reach", "{no}"))),
    ),
    "How far out each closed edition's forecast was, at each number of days to go. With no "
    "forecast on that day, its one before counts. A band ranks one column, down to the last "
    "edition that had closed by the day of its forecast.",
)
_FOUND = f"ABS(INDEX(h_error,{t.row_of('{no}', '{days}')}))"
GRID = Grid(
    "errors",
    "checkpoints",
    f'IF(OR({{no}}="",{{days}}="",{{days}}<={{reach}}),"",IFERROR({_FOUND},{{left}}))',
    formats.LEVEL,
)
