"""Which of several workbooks each arriving row belongs in."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from .. import wording
from ..checks.errors import InputError
from ..checks.inputs import label_key
from ..history.entries import ONE_SERIES, Entries
from ..templates.landmarks import format_of
from ..templates.pacing.rows import Rows
from ..xlsx.archive import read_file
from ..xlsx.package import Package
from .migrations import migrate

COMPARED = ["forecast", "to_date", "actual"]
LISTED_ROWS = 5

# A workbook's series, each with its figures by edition and date, or None if they cannot be read.
Holdings = dict[str, pd.DataFrame | None]


@dataclass
class Routes:
    rows: dict[Path, Entries]
    # Why each of the other rows was left out.
    unplaced: list[str]


def _keys(labels: pd.Series) -> np.ndarray:
    return np.array([label_key(label) for label in labels.tolist()], object)


def wanted_series(new: Entries) -> set[str]:
    return set(_keys(new.rows["series"]))


def holdings(path: Path, wanted: set[str]) -> Holdings:
    """Figures are kept only for the series in `wanted`, and for one that has no name."""
    book = Package(read_file(path))
    if format_of(book)[0] != "pacing":
        return {}
    try:
        migrate(book)
        rows = Rows(book)
        rows.read()
    except InputError:
        # It will be skipped, but its rows must not go to a namesake in another workbook.
        return dict.fromkeys(_every_label(book) & (wanted | {label_key(ONE_SERIES)}))
    frame = rows.entries.rows
    index = pd.MultiIndex.from_arrays([_keys(frame["edition"]), frame["as_of"]])
    figures, series = frame[COMPARED].set_axis(index), _keys(frame["series"])
    compared = wanted | {label_key(ONE_SERIES)}
    return {key: figures[series == key] if key in compared else None for key in set(series)}


def _every_label(book: Package) -> set[str]:
    sheets = [book[name] for name in book.paths]
    cells = ((sheet, column) for sheet in sheets for column in list(sheet.cells))
    return {label_key(sheet.value(c, row)) for sheet, c in cells for row in sheet.filled_rows(c)}


def _one_history(copies: list[pd.DataFrame | None]) -> bool:
    """Copies of one history agree wherever they overlap, though one may lag behind the others."""
    if len(copies) == 1:
        return True
    frames = [frame for frame in copies if frame is not None]
    if len(frames) < len(copies):
        return False
    by_row = pd.concat(frames).groupby(level=[0, 1])
    low, high = by_row.min(), by_row.max()
    differ = (high - low > 1e-9 * high.abs()).to_numpy().any()
    return not differ and by_row.ngroups == max(map(len, frames))


def routes(new: Entries, held: dict[Path, Holdings]) -> Routes:
    keys = _keys(new.rows["series"])
    chosen = {path: np.zeros(len(keys), bool) for path in held}
    unplaced = []
    for key, positions in pd.Series(keys).groupby(keys, sort=False).indices.items():
        homes, problem = _homes(str(key), held) if new.names_series else _nameless_homes(new, held)
        for path in homes:
            chosen[path][positions] = True
        if problem:
            unplaced.append(f"{_described(new, np.asarray(positions))}: {problem}")
    rows = {path: replace(new, rows=new.rows[mask]) for path, mask in chosen.items() if mask.any()}
    return Routes(rows, unplaced)


def _homes(key: str, held: dict[Path, Holdings]) -> tuple[list[Path], str]:
    homes = [path for path, series in held.items() if key in series]
    if not key:
        return [], "the series is blank. Fill it in."
    if not homes:
        return [], (
            "none of the workbooks that could be read holds that series. Check the spelling or, if "
            "it is new, refresh its workbook alone."
        )
    if not _one_history([held[path][key] for path in homes]):
        return [], (
            f"{' and '.join(map(str, homes))} hold different histories under that name, or one "
            "cannot be read. Refresh the right one alone, with only its own rows."
        )
    return homes, ""


def _nameless_homes(new: Entries, held: dict[Path, Holdings]) -> tuple[list[Path], str]:
    """Rows with no series can only be for copies of one workbook that has none either."""
    nameless = label_key(ONE_SERIES)
    if {key for series in held.values() for key in series} == {nameless} and not new.unused_labels:
        return _homes(nameless, held)
    heading = next(iter(new.unused_labels), "YOUR HEADER")
    return [], (
        "the file has no series column to say which workbook they belong in. Add one, name it with "
        f'--column "series={heading}", or refresh one workbook alone.'
    )


def _described(new: Entries, positions: np.ndarray) -> str:
    name = new.rows["series"].iloc[positions[0]]
    listed = [new.origin.row(label) for label in new.rows.index[positions[:LISTED_ROWS]]]
    where = ", ".join(listed) + (", ..." if len(positions) > LISTED_ROWS else "")
    whose = f' of "{name}"' if name else ""
    return f"{wording.count(len(positions), 'row')}{whose} ({where})"
