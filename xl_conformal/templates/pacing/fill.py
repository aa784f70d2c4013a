"""Plan every sheet of ours for a history: its size, its formulas, and the values that it stores."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.ranks import Ints
from ...history.horizon import SNAP
from ...sheet.cells import column_cells
from ...xlsx.addresses import LAST_ROW
from ...xlsx.cell import Scalar
from ...xlsx.package import Package
from ..landmarks import kept_area, named_area, named_value
from ..tables import Layout, Table
from . import (
    adaptive,
    coverage,
    editions,
    errors,
    large,
    outlook,
    pickup,
    points,
    retired,
    settings,
    workings,
)
from .kind import lines_for
from .large import Large
from .plan import Plan
from .rows import Rows
from .stored import Stored

SPARE_ROWS, SPARE_LINES = 200, 20
# Room for what is typed before the next refresh: a share more editions, and cells for checkpoints.
SPARE_EDITIONS, SPARE_CELLS = (20, 300), 1_200
SPARE_CHECKPOINTS = (4, 60)
SPARE_DAYS = 800


class Fill:
    """`places` has the place of each row of the history in the sheet's columns, or 0 for none."""

    def __init__(self, rows: Rows, stored: Stored, places: Ints, end: int) -> None:
        self.rows, self.stored, self.places, self.end = rows, stored, places, end
        self.book: Package = rows.book
        self.history, self.size = stored.history, end - rows.table.top
        count = self.history.editions
        self.editions = count + int(np.clip(count // 4, *SPARE_EDITIONS))
        spare = int(np.clip(SPARE_CELLS // self.editions, *SPARE_CHECKPOINTS))
        self.checkpoints = len(np.unique(self.history.days)) + spare
        self.left_out = int((places == 0).sum())
        self._printed: dict[str, tuple[Table, int]] = {}

    @property
    def fits(self) -> bool:
        return not self.left_out and large.errors_fit(
            self.history, self.editions * self.checkpoints
        )

    def plan(self, live: bool) -> Plan:
        plan, values = Plan(self.book), Large(self.stored, self.places) if not live else None
        outlook_live = live and large.outlook_fits(self.stored)
        self._add_inputs(plan)
        self._add_stored(plan)
        self._add_history(plan, values)
        self._add_editions(plan, values)
        self._add_outlook(plan, None if outlook_live else values or Large(self.stored, self.places))
        self._add_workings(plan, outlook_live)
        if kept_area(self.book, coverage.LAYOUT.anchor):
            report = coverage.values(self.stored.coverage)
            self._add(plan, coverage.LAYOUT, len(self.stored.coverage), report)
        if not self.history.picked_up:
            plan.names |= {name: plan.names[other] for name, other in pickup.STAND_INS.items()}
        return plan

    def set_print_areas(self) -> None:
        for table, last in self._printed.values():
            table.print_to(last)

    def _add(self, plan: Plan, layout: Layout, size: int, stored: Any = None) -> Table:
        table = Table(self.book, layout)
        plan.add_table(table, size, stored, plain=bool(self.left_out))
        self._printed[layout.anchor] = table, table.top + size
        return table

    def on_sheet(self, values: Any, key: str = "") -> list[Scalar]:
        """A value for each row of the history, where that row is on the sheet."""
        cells, kept = np.full(int(self.places.max()) + 1, "", object), self.places > 0
        cells[self.places[kept]] = column_cells(np.asarray(values)[kept], key.rpartition("_")[2])
        return cells[2:].tolist()

    def _add_inputs(self, plan: Plan) -> None:
        """With a copy of each, by which the workbook can tell that it has been changed."""
        table, book = self.rows.table, self.book
        used = range(table.first, table.top + int(self.places.max(initial=1)))
        columns = {key: table.values(key, used) for key in self.rows.keys}
        for key, values in columns.items():
            plan.add_input(table, key, self.end, values)
        typed = "actual" if self.history.picked_up else "forecast"
        for name in workings.WATCHED:
            key = typed if name == "typed" else name
            if key in columns:
                plan.store(
                    f"s_was_{name}",
                    _trimmed(columns[key]),
                    self.size,
                    table.values(key, [table.top])[0],
                )
                plan.names[f"h_{name}"] = plan.names[f"h_{key}"]
            else:
                plan.names |= {
                    f"{kind}_{name}": plan.names[f"{kind}_series"] for kind in ("h", "s_was")
                }
        plan.names["h_every_date"] = plan.names["h_as_of"]._replace(bottom=LAST_ROW)
        for name, place in settings.places(book).items():
            plan.add_setting(name, book.value(place))
        for name in workings.WATCHED_SETTINGS:
            plan.store_one(f"s_set_{name}", named_value(book, name))
        plan.add_setting("show", named_value(book, "show") if kept_area(book, "show") else "")

    def _add_stored(self, plan: Plan) -> None:
        by_row = self.stored.by_row() | retired.by_row(self.book, self.stored)
        for key, values in by_row.items():
            plan.store(f"s_{key}", _trimmed(self.on_sheet(values, key)), self.size)
        for key, cells in self.stored.by_line().items():
            plan.store(f"s_{key}", _trimmed(cells), len(self.stored.lines) + SPARE_LINES)
        for key, value in self.stored.singly().items():
            plan.store_one(f"s_{key}", value)
        grid = self.history.grid
        if grid.step > 1:
            days = np.arange(-SNAP, self.history.days.max() + SPARE_DAYS)
            plan.store("s_checkpoints", grid.days(days, days, days).tolist())

    def _add_history(self, plan: Plan, values: Large | None) -> None:
        table = self.rows.table
        columns = values.history_columns() if values else {}
        stored = {key: self.on_sheet(column) for key, column in columns.items()} or None
        plan.add_table(table, self.size, stored)
        plan.names[table.layout.anchor] = plan.names["h_series"].resized(1, 1)

    def _add_editions(self, plan: Plan, values: Large | None) -> None:
        """And the sheets that follow from them, which a large history leaves empty."""
        listed = values.editions() if values else None
        size, width = (0, 0) if values else (self.editions, self.checkpoints)
        nothing: Any = {} if values else None
        layout = editions.layout(self.history.picked_up)
        self._add(plan, layout, len(listed["no"]) if listed else size, listed)
        plan.add_grid(self._add(plan, errors.LAYOUT, size, nothing), errors.GRID, size, width)
        self._add(plan, adaptive.LAYOUT, size, nothing)
        if self.history.picked_up:
            plan.add_grid(self._add(plan, pickup.CURVES, size, nothing), pickup.GRID, size, width)
            rough = values and {"rough": self.on_sheet(np.where(self.history.rough, 1, np.nan))}
            self._add(plan, pickup.LAYOUT, self.size, rough)

    def _add_outlook(self, plan: Plan, values: Large | None) -> None:
        size = len(self.stored.lines) + SPARE_LINES * (not values)
        self._add(plan, outlook.LAYOUT, size, values and values.outlook())

    def _add_workings(self, plan: Plan, live: bool) -> None:
        history, book = self.history, self.book
        facts = {name: named_value(book, name) for name in workings.FACTS} | {
            "picked_up": history.picked_up,
            "backtested": history.backtested,
            "grid_step": history.grid.step,
            "live": live,
            "left_out": self.left_out,
            "lines_shown": lines_for(history),
        }
        for name, value in facts.items():
            plan.add_fact(name, value)
        for name, (label, formula) in workings.CELLS.items():
            plan.add_cell(name, label, formula, name in workings.ARRAYS)
        plan.names["scorable"] = named_area(book, "scorable")
        self._add(plan, points.LAYOUT, int(history.series.max()) + 1 + SPARE_LINES)


def _trimmed(cells: Sequence[Scalar]) -> Sequence[Scalar]:
    """An empty column need not be written at all."""
    return cells if any(cell not in (None, "") for cell in cells) else []
