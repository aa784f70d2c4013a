"""The order in which to work columns out: each after those it reads, or row by row beside them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from ..addresses import Area, column_letters
from ..runs import Run
from . import kept
from .translation import Program, Row, standardised

SAME_ROW = Row(0, fixed=False)


class Task(NamedTuple):
    """`letters` gives the column that each of the program's letters stands for."""

    run: Run
    program: Program
    letters: dict[str, str]


def _tasks(runs: Sequence[Run]) -> list[Task]:
    worked = [
        (run, *standardised(run.formula(run.first), run.first)) for run in runs if run.formula
    ]
    found = kept.programs([(formula, run.array) for run, formula, _ in worked])
    return [
        Task(run, program, letters)
        for (run, _, letters), program in zip(worked, found, strict=True)
    ]


class Stage(NamedTuple):
    """On each row in turn, each task in turn."""

    tasks: list[Task]
    rows: range


class _Reading:
    """Which tasks read which, by their places in the list."""

    def __init__(self, tasks: Sequence[Task], names: Mapping[str, Area]) -> None:
        self._tasks, self._in_column = tasks, defaultdict(list)
        for number, task in enumerate(tasks):
            self._in_column[task.run.sheet, task.run.column].append(number)
        used = {name for task in tasks for name in task.program.names}
        named = {name: set(self._in_area(names[name])) for name in used}
        self.at_all: dict[int, set[int]] = {}
        self.on_same_row: dict[int, set[int]] = defaultdict(set)
        self.below: dict[int, set[int]] = defaultdict(set)
        for number, (run, program, letters) in enumerate(tasks):
            self.at_all[number] = set().union(*map(named.__getitem__, program.names))
            for letter, top, bottom in program.cells:
                rows = top.at(run.first), bottom.at(run.last)
                read = set(self._in_rows(run.sheet, letters[letter], *rows))
                self.at_all[number] |= read
                if bottom == SAME_ROW:
                    self.on_same_row[number] |= read
                elif not bottom.fixed and bottom.number > 0:
                    self.below[number] |= read

    def _in_rows(self, sheet: str, column: str, top: int, bottom: int) -> Iterator[int]:
        for number in self._in_column[sheet, column]:
            run = self._tasks[number].run
            if run.first <= bottom and top <= run.last:
                yield number

    def _in_area(self, area: Area) -> Iterator[int]:
        for column in range(area.left, area.right + 1):
            yield from self._in_rows(area.sheet, column_letters(column), area.top, area.bottom)


def _knots(reads: Mapping[int, set[int]]) -> list[set[int]]:
    """Each after those it reads. Tasks that read one another are in one knot."""
    knots = {number: {number} for number in reads}
    reads = {number: read - {number} for number, read in reads.items()}
    while True:
        try:
            return [knots[number] for number in TopologicalSorter(reads).static_order()]
        except CycleError as error:
            first, *others, _ = error.args[1]
        for number in others:
            knots[first] |= knots.pop(number)
            reads[first] |= reads.pop(number)
        for read in reads.values():
            if not read.isdisjoint(others):
                read.difference_update(others)
                read.add(first)
        reads[first].discard(first)


def stages(runs: Sequence[Run], names: Mapping[str, Area]) -> Iterator[Stage]:
    tasks = _tasks(runs)
    reading = _Reading(tasks, names)
    for knot in _knots(reading.at_all):
        within_row = {number: reading.on_same_row[number] & knot for number in knot}
        ordered = [tasks[number] for number in TopologicalSorter(within_row).static_order()]
        (rows,) = {task.run.rows for task in ordered}
        upward = any(reading.below[number] & knot for number in knot)
        yield Stage(ordered, rows[::-1] if upward else rows)
