"""All that a layout is given to read."""

from dataclasses import dataclass
from functools import cached_property

from ..history.table import Hints, Table
from . import locating
from .editions import Editions
from .page import Page


@dataclass
class Request:
    page: Page
    hints: Hints
    # The rows will join a history, so they may bring actuals and nothing else.
    partial: bool = False
    editions: Editions | None = None

    @cached_property
    def table(self) -> Table:
        """For the layouts that have one header row. A grid puts its own here."""
        return locating.table_of(self.page, self.hints.columns)

    def has(self, *names: str) -> bool:
        """Whether the table has any of these columns."""
        return any(name in self.table.cells for name in names)

    def heading(self, name: str) -> str:
        return self.table.origin.headings.get(name, "")
