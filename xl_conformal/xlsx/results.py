"""Bring saved results up to date, by one rule.

A result is written only if it, and all that it reads, is known to be right; one that is not known
is cleared if it depends on a change, and otherwise left as it is.
"""

import re
from bisect import bisect_left, insort
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..checks.errors import InputError
from .addresses import LAST_ROW, Area, Place, column_number
from .calc.calculator import Calculator, Given, Result
from .calc.formulas import FormulaCell
from .calc.reach import reach
from .cell import Formula, Scalar, same
from .package import Package

# Each round lets one more spill follow another that has changed size.
MOST_ROUNDS = 20


@dataclass
class Saved:
    """Formula cells, by what became of their results."""

    updated: set[Place] = field(default_factory=set)
    cleared: set[Place] = field(default_factory=set)
    # Not known, and left as they were: with a saved result, or with none.
    unchecked: set[Place] = field(default_factory=set)


def _is_current(book: Package, cell: FormulaCell, result: Result) -> bool:
    return result.area == cell.area and all(
        same(saved := book.value(place), value)
        or (value == "" and place != cell.place and not saved)
        for place, value in zip(result.area.places(), result.values, strict=True)
    )


def _store(book: Package, cell: FormulaCell, result: Result | None) -> None:
    sheet = book[cell.place.sheet]
    if result and not cell.array:
        sheet.save_result(cell.place.column, cell.place.row, result.values[0])
        return
    formula = sheet.formula(cell.place.column, cell.place.row)
    assert formula is not None
    wanted: dict[Place, Scalar] = dict.fromkeys(cell.area.places())
    if result:
        wanted.update(zip(result.area.places(), result.values, strict=True))
        if result.area != cell.area:
            resized = re.sub(r'ref="[^"]*"', f'ref="{result.area.ref}"', formula.attributes)
            formula = Formula(formula.text, resized)
    for place, value in wanted.items():
        book.write(place, value, formula if place == cell.place else None)


def fill_unsaved(book: Package, given: Given, places: Iterable[Place]) -> list[Place]:
    """Give these formulas a result if they have none. Returns those that are still without."""
    unsaved = [place for place in places if book.value(place) is None]
    if not unsaved:
        return []
    calculator = Calculator(book, given)
    for place in filter(calculator.formulas.__contains__, unsaved):
        if (result := calculator.result(place)) and result.sure:
            _store(book, calculator.formulas[place], result)
    return [place for place in unsaved if book.value(place) is None]


class _Changes:
    """The cells that differ from the file as it was loaded, found only where they are asked for."""

    def __init__(self, book: Package) -> None:
        self.book = book
        self._rows: dict[tuple[str, str], list[int]] = {}

    def _changed_rows(self, sheet: str, column: str) -> list[int]:
        if (sheet, column) not in self._rows:
            self._rows[sheet, column] = self.book[sheet].changed_rows(column)
        return self._rows[sheet, column]

    def add(self, area: Area) -> None:
        for place in area.places():
            insort(self._changed_rows(place.sheet, place.column), place.row)

    def touch(self, area: Area) -> bool:
        sheet = self.book.loaded.get(area.sheet)
        for column in list(sheet.cells) if sheet and sheet.edited else ():
            if area.left <= column_number(column) <= area.right:
                rows = self._changed_rows(area.sheet, column)
                if bisect_left(rows, area.top) < bisect_left(rows, area.bottom + 1):
                    return True
        return False


def _room_to_spill(book: Package, cell: FormulaCell) -> Area:
    """The cells that a spill of unknown size may cover, down to the first that is in its way."""
    below = (
        r for r in book[cell.place.sheet].filled_rows(cell.place.column) if r > cell.area.bottom
    )
    return cell.area._replace(bottom=min(below, default=LAST_ROW + 1) - 1)


def _clear_dependents(
    calculator: Calculator, doubtful: list[FormulaCell], lost: list[Area]
) -> list[FormulaCell]:
    """Clear those that could read a change, then those that could read one of those, and so on."""
    book, cleared = calculator.book, []
    changes = _Changes(book)
    waiting = [(cell, reach(cell.tree, cell.site, calculator.references)) for cell in doubtful]
    while True:
        untouched = []
        for cell, areas in waiting:
            if any(changes.touch(area) or any(map(area.overlaps, lost)) for area in areas):
                _store(book, cell, None)
                changes.add(cell.area)
                cleared.append(cell)
            else:
                untouched.append((cell, areas))
        if len(untouched) == len(waiting):
            return cleared
        # Sweeping back and forth follows a long chain in either direction in one pass.
        waiting = untouched[::-1]


def _one_round(book: Package, given: Given, lost: list[Area], saved: Saved) -> bool:
    """Returns whether a spill has changed, so that what reads its cells must be done again."""
    calculator = Calculator(book, given, lost)
    results = {place: calculator.result(place) for place in calculator.formulas}
    cells = calculator.formulas.values()
    resized = [c for c in cells if (r := results[c.place]) and r.sure and r.area != c.area]
    unsized = [
        room
        for cell in cells
        if cell.dynamic and not ((result := results[cell.place]) and result.sure)
        if book.value(cell.place) is None and (room := _room_to_spill(book, cell)) not in lost
    ]
    if resized or unsized:
        # One at a time, since two spills might grow into the same cells.
        for cell in _apart(resized, results):
            _store(book, cell, results[cell.place])
            saved.updated.add(cell.place)
        lost += unsized
        return True

    doubtful, cleared = [], []
    saved.unchecked = set()
    for cell in cells:
        result = results[cell.place]
        current = result is not None and _is_current(book, cell, result)
        if result and result.sure:
            if not current:
                _store(book, cell, result)
                saved.updated.add(cell.place)
        elif book.value(cell.place) is None:
            saved.unchecked.add(cell.place)
        elif result and not current:
            # Either it is out of date, or a result that it reads is.
            _store(book, cell, None)
            cleared.append(cell)
        else:
            doubtful.append(cell)
    cleared += _clear_dependents(calculator, doubtful, lost)
    saved.cleared |= {cell.place for cell in cleared}
    saved.updated -= saved.cleared
    saved.unchecked = (saved.unchecked | {cell.place for cell in doubtful}) - saved.cleared
    return any(cell.dynamic or cell.place in given.inputs for cell in cleared)


def _apart(cells: list[FormulaCell], results: dict[Place, Result | None]) -> list[FormulaCell]:
    chosen: dict[Area, FormulaCell] = {}
    for cell in cells:
        result = results[cell.place]
        if result and not any(map(result.area.overlaps, chosen)):
            chosen[result.area] = cell
    return list(chosen.values())


def save_results(book: Package, given: Given, saved: Saved) -> None:
    """Adds what it does to `saved`."""
    lost: list[Area] = []
    for _ in range(MOST_ROUNDS):
        if not _one_round(book, given, lost, saved):
            return
    raise InputError("Its spills keep changing size. Open it in Excel and save it.")
