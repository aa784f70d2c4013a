"""Make finished workbooks: laid out by openpyxl, then given their rows and saved results."""

import io
from dataclasses import dataclass
from typing import Any

from openpyxl import Workbook

from .. import wording
from ..history import entries, live, sample, table
from ..history.entries import Entries
from . import lambdas
from .addresses import named_area
from .pacing import build
from .pacing.rows import require_size
from .pacing.settings import Settings
from .patch import Package
from .refresh import bring_up_to_date


@dataclass
class Made:
    data: bytes
    about: str
    findings: list[str]


def finish(
    book: Workbook,
    about: str,
    findings: tuple[str, ...] = (),
    rows: Entries | None = None,
    with_lambdas: bool = False,
) -> Made:
    """`findings` names the cells whose text is worth telling the user."""
    if with_lambdas:
        lambdas.add_to(book)
    with io.BytesIO() as buffer:
        book.save(buffer)
        package = Package(buffer.getvalue())
    bring_up_to_date(package, rows)
    places = (named_area(package, name).corner for name in findings)
    texts: list[Any] = [package[at.sheet].value(at.column, at.row) for at in places]
    return Made(package.to_bytes(), about, [text for text in texts if text])


def sample_entries() -> Entries:
    return entries.parse(table.from_rows(sample.sample_rows(), table.Hints()), table.Hints())


def pacing_workbook(
    rows: Entries | None, chosen: Settings, with_auto: bool = False, with_lambdas: bool = False
) -> Made:
    source = "Each band uses only the editions that had closed by the day of its forecast."
    if rows is None:
        rows, source = (
            sample_entries(),
            f"{source} The shows and figures in this sample are synthetic.",
        )
    require_size(len(rows.rows))
    history = live.prepared(rows)
    chosen.rules("split").floors(history)
    counts = (
        (history.size, "forecast"),
        (history.editions, "edition"),
        (len(set(history.series)), "show"),
    )
    about = "a pacing workbook with {} of {} of {}".format(
        *(wording.count(*pair) for pair in counts)
    )
    book = build.empty_workbook(history, chosen, source, with_auto)
    return finish(book, about, ("verdict", "evidence", "warning"), rows, with_lambdas)
