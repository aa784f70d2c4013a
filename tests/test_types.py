"""The public signatures and docstrings say what the functions really take and give."""

import inspect
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd
import pytest
import typed_script

import xl_conformal
from xl_conformal.api import types
from xl_conformal.core.scores import SCORES
from xl_conformal.history import methods, outlook, report, rules

PACKAGE = Path(xl_conformal.__file__).parent
FUNCTIONS = [name for name in xl_conformal.__all__ if name.islower()]


def test_mypy_accepts_a_users_script_and_finds_each_of_its_mistakes(tmp_path):
    """On PYTHONPATH the package counts as installed, so mypy reads it only if it has py.typed."""
    run = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "--config-file=", typed_script.__file__],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(PACKAGE.parent)},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr


def test_the_results_are_of_the_types_that_mypy_was_told():
    assert set(map(type, typed_script.floats)) == {float}
    assert {(type(a), a.dtype.name) for a in typed_script.arrays} == {(np.ndarray, "float64")}
    assert set(map(type, typed_script.labelled)) == {pd.Series}
    assert set(map(type, typed_script.frames)) == {pd.DataFrame}


@pytest.mark.parametrize("mistake", typed_script.mistakes)
def test_what_mypy_refuses_is_refused_when_run(mistake):
    with pytest.raises((xl_conformal.InputError, AttributeError)):
        mistake()


@pytest.mark.parametrize(
    ("literal", "accepted"),
    [
        (types.ScoreName, SCORES),
        (types.HistoryScore, [*SCORES, rules.CQR]),
        (types.MethodName, set(methods.METHODS) - {methods.WHOLE_PATH}),
        (types.Floor, rules.FLOORS),
        (types.ReportBy, report.CUTS),
        (types.TotalBy, outlook.BY),
        (types.TotalSide, outlook.SIDES),
    ],
)
def test_a_literal_lists_the_words_that_are_accepted(literal, accepted):
    assert set(get_args(literal)) == set(accepted)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_parameter_has_a_real_type_and_is_explained(name):
    function = getattr(xl_conformal, name)
    hints = function.__annotations__
    assert not [hint for hint in hints.values() if hint in (object, Any)]
    prose = function.__doc__.partition(">>>")[0]
    unexplained = set(inspect.signature(function).parameters) - set(re.findall(r"\w+", prose))
    if referred := re.search(r"The rest are as in `(\w+)`", prose):
        unexplained -= set(inspect.signature(getattr(xl_conformal, referred[1])).parameters)
    assert not unexplained
