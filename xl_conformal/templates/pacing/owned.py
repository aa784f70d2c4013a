"""Which formulas of a pacing workbook are in our tables, and so are worked out by the engine."""

from ...xlsx.addresses import Area
from ..landmarks import kept_area
from ..tables import Table
from . import adaptive, coverage, editions, errors, outlook, pickup, points, workings

LAYOUTS = (
    editions.layout(picked_up=True),
    errors.LAYOUT,
    adaptive.LAYOUT,
    pickup.CURVES,
    pickup.LAYOUT,
    outlook.LAYOUT,
    coverage.LAYOUT,
    points.LAYOUT,
)
NAMES = (
    *(layout.name(column.key) for layout in LAYOUTS for column in layout.columns),
    *(name for grid in (errors.GRID, pickup.GRID) for name in (grid.name, grid.headings)),
    *workings.CELLS,
)


def our_cells(history: Table) -> list[Area]:
    calculated = (key for key, column in history.columns.items() if column.look != "input")
    areas = [Area.down(history.name, history.letters[key]) for key in calculated]
    named = (kept_area(history.book, name) for name in NAMES)
    # A name that only stands in for a missing column points into the history.
    return areas + [area for area in named if area and area.sheet != history.name]
