"""Make finished workbooks: laid out by openpyxl, then given their rows and saved results."""

import io
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd
from openpyxl import Workbook

from .. import reading, wording
from ..checks.errors import InputError, naming
from ..history import live, sample, spellings
from ..history.entries import Entries
from ..history.forecasters import series
from ..history.table import Hints
from ..reading import held_out
from ..sheet.catalogue import FUNCTIONS
from ..sheet.cells import column_cells
from ..xlsx.chart_caches import save_chart_values
from ..xlsx.package import Package
from . import lambdas, self_check, split, style, tables
from .landmarks import named_value
from .pacing import build, remembered
from .pacing.rows import require_size, unstored
from .pacing.settings import Settings
from .upkeep import make_whole


@dataclass(frozen=True)
class Request:
    source: Path | None = None
    hints: Hints = field(default_factory=Hints)
    settings: Settings = field(default_factory=Settings)
    with_auto: bool = True
    with_lambdas: bool = False


@dataclass
class Made:
    data: bytes
    about: str
    findings: list[str]
    notes: list[str]


def _packaged(book: Workbook) -> Package:
    with io.BytesIO() as buffer:
        book.save(buffer)
        return Package(buffer.getvalue())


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
    package = _packaged(book)
    make_whole(package, (lambda sheet: sheet.add(rows.rows, rows.origin)) if rows else None)
    save_chart_values(package, every_chart=True)
    texts = [str(named_value(package, name) or "") for name in findings]
    return Made(
        package.to_bytes(),
        about,
        list(dict.fromkeys(filter(None, texts))),
        rows.notes if rows else [],
    )


def _with_quoted_band(chosen: Settings) -> Settings:
    """The sample's forecaster quoted one band on everything, so that the audit has work to do."""
    return replace(
        chosen,
        plus_minus=sample.QUOTED if chosen.plus_minus is None else chosen.plus_minus,
        published_alpha=chosen.published_alpha or chosen.alpha,
    )


def pacing_workbook(request: Request) -> Made:
    if request.source:
        rows = reading.read(request.source, request.hints)
    else:
        rows = replace(reading.read(sample.sample_rows(), Hints()), notes=[])
        request = replace(request, settings=_with_quoted_band(request.settings))
    with naming(request.source) if request.source else nullcontext():
        require_size(len(rows.rows))
        history = live.prepared(rows, request.settings.since)
        request.settings.rules("split").floors(history)
    counts = (
        (history.size, "forecast"),
        (history.editions, "edition"),
        (len(set(history.series)), "show"),
    )
    about = "a pacing workbook with {} of {} of {}".format(
        *(wording.count(*pair) for pair in counts)
    )
    if history.picked_up:
        rows.notes.append("The history has no forecasts, so xl_conformal made pickup forecasts.")
    rows.notes += unstored(rows)
    book = build.empty_workbook(history, request.settings, not request.source, request.with_auto)
    if history.backtested:
        remembered.keep(book, request.hints, rows, series.backtest_of(history).horizon)
    return finish(
        book,
        about + ("" if request.source else " (synthetic)"),
        ("verdict", "evidence", "warning"),
        rows,
        request.with_lambdas,
    )


def split_workbook(request: Request) -> Made:
    chosen = held_out.HeldOut(
        list(split.SAMPLE), split.SAMPLE_FORECAST, "The sample is synthetic.", []
    )
    if request.source:
        opened = reading.opened(request.source, request.hints)
        with naming(request.source):
            chosen = held_out.held_out(opened, request.settings.since)
    book = split.workbook(chosen, request.settings.alpha, request.settings.score)
    about = f"a split workbook with {wording.count(len(chosen.past), 'closed edition')}"
    made = finish(book, about, ("headline", "strongest"), None, request.with_lambdas)
    made.findings[:0] = [chosen.choice] * bool(chosen.choice)
    made.notes = chosen.notes
    return made


def lab_workbook(request: Request) -> Made:
    from . import lab

    if request.source:
        raise InputError("The lab simulates its own data. Leave out --from.")
    return finish(lab.workbook(), "a coverage lab", (), None, request.with_lambdas)


def self_check_workbook() -> Made:
    """For xlwings Lite, which needs no macros."""
    book = style.new_workbook("self-check")
    self_check.add_sheets(book, FUNCTIONS, "worksheet functions")
    self_check.add_recursion_sheet(book)
    return finish(book, "a self-check workbook")


TEMPLATES = {"pacing": pacing_workbook, "split": split_workbook, "lab": lab_workbook}


def table_workbook(frame: pd.DataFrame) -> bytes:
    """A frame as one sheet of values."""
    require_size(len(frame))
    dates = {
        str(name): (values - spellings.EPOCH) / spellings.DAY
        for name, values in frame.items()
        if values.dtype.kind == "M"
    }
    frame = frame.assign(**dates)
    formats = (
        dict.fromkeys(dates, style.DATE)
        | dict.fromkeys(("lower", "upper", "forecast"), "#,##0.00")
        | {"coverage": style.PERCENT}
    )
    widths = {"series": 26, "edition": 26, "status": 80}
    columns = [
        tables.Column(
            name,
            name,
            widths.get(name, 13),
            formats.get(name),
            "indented" if name in widths else "figure",
        )
        for name in frame.columns
    ]
    book = style.new_workbook("bands")
    sheet = style.new_sheet(book, "Bands", [])
    tables.lay_out(sheet, 1, columns, "")
    sheet.freeze_panes, sheet.print_title_rows = "A2", "1:1"
    style.define(sheet, "xlc_bands", "A1")
    package = _packaged(book)
    tables.Table(package, "xlc_bands", columns).set_values(
        {name: column_cells(frame[name], name) for name in frame.columns}
    )
    return package.to_bytes()
