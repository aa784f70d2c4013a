"""What the public functions take and give. The package's docstring says what each means.

A function's overloads say only that its result is shaped like its input: see `inputs.like`.
"""

import datetime as dt
import os
from collections.abc import Hashable, Iterable, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..core.calibrate import Side as Side
from ..core.ranks import Floats

if TYPE_CHECKING:
    import pandas as pd

# ArrayLike alone has no room for None, which is a blank.
Number: TypeAlias = float | np.floating | np.integer | Decimal | None
Numbers: TypeAlias = ArrayLike | Number | Iterable[Number] | Iterable[Iterable[Number]]
# A bound may also be the text "unbounded" or "empty", and a list that mixes those with numbers is
# known to a type checker only as one of objects.
Bounds: TypeAlias = Numbers | Iterable[object]
Label: TypeAlias = str | float | np.generic | dt.date | None
Labels: TypeAlias = ArrayLike | Label | Iterable[Hashable]
Date: TypeAlias = str | dt.date | np.datetime64
Figures: TypeAlias = "float | Floats | pd.Series[float]"

ScoreName = Literal["relative", "absolute", "ape", "sqrt"]
HistoryScore = Literal[ScoreName, "cqr"]
TotalSide = Literal["both", "upper", "lower"]
MethodName = Literal["split", "aci", "auto"]
Floor = Literal["none", "zero", "to_date", "auto"]
ReportBy = Literal["all", "checkpoint", "series", "group"]
TotalBy = Literal["series", "group"]


class Frame(Protocol):
    """A pandas, polars or Arrow frame, described so that none of them need be installed."""

    @property
    def columns(self) -> object: ...


# Rows mix text, dates and numbers, so a type checker often knows no more of one than `object`.
Source: TypeAlias = str | os.PathLike[str] | Frame | Sequence[object]


class Regressor(Protocol):
    """A model in the style of scikit-learn's. It is copied before each fit."""

    def fit(self, x: Floats, y: Floats, /) -> object: ...

    def predict(self, x: Floats, /) -> ArrayLike: ...
