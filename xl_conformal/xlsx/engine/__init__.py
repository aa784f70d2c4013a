"""Work out a template's long columns of formulas, which are too many for the calculator.

Each column's formula is translated into Python once, and run down its rows. It is trusted with no
formula of a user's, and the tests hold its results for ours to those of three other programs.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ..addresses import Area
from ..calc.values import DIVIDED_BY_0, Failed
from ..cell import CellError, Scalar
from ..runs import Run
from .cells import Cells
from .order import Stage, Task, stages
from .translation import ERRORS
from .values import BLANK, OUT_OF_RANGE, Failure


@np.errstate(all="ignore")
def worked_out(runs: Sequence[Run], names: Mapping[str, Area]) -> list[Sequence[Scalar]]:
    """What each run holds. The runs and `names` must be all that the formulas read."""
    cells = Cells(runs, names)
    for stage in stages(runs, names):
        _work_out(stage, cells)
    return [cells.results(run) if run.formula else run.values for run in runs]


def _function(task: Task, cells: Cells) -> Callable[[int], Any]:
    variables = {}
    for variable, (way, name) in task.program.needs.items():
        if name in task.letters:
            column = cells.column(task.run.sheet, task.letters[name])
            variables[variable] = column if way == "column" else column.values
        else:
            variables[variable] = getattr(cells, way)(name)
    return task.program.function(variables)


def _work_out(stage: Stage, cells: Cells) -> None:
    columns = [cells.column(task.run.sheet, task.run.column) for task in stage.tasks]
    steps = [
        (_function(task, cells), column.values, column.failed_rows)
        for task, column in zip(stage.tasks, columns, strict=True)
    ]
    for row in stage.rows:
        for formula, values, failed_rows in steps:
            try:
                result = formula(row)
            except ERRORS as error:
                result = Failure(_as_cell_error(error))
            # A formula that gives a blank shows 0.
            values[row] = 0 if result is BLANK else result
            if type(result) is Failure:
                failed_rows.append(row)


def _as_cell_error(error: Exception) -> CellError:
    if isinstance(error, Failed):
        return error.error
    return DIVIDED_BY_0 if isinstance(error, ZeroDivisionError) else OUT_OF_RANGE
