"""Make finished workbooks: laid out by openpyxl, then given their rows and saved results.

Each template is loaded only when it is asked for.
"""

import io
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

import pandas as pd
from openpyxl import Workbook
from openpyxl.writer.excel import ExcelWriter

from .. import reading, wording
from ..checks.errors import InputError, naming
from ..history import live, outlook, sample, spellings
from ..history.checked import History
from ..history.forecasters import series
from ..history.table import Hints
from ..sheet.cells import column_cells
from ..xlsx import runs
from ..xlsx.package import Package
from . import formats, style, table_sheets, tables
from .landmarks import named_value
from .pacing import large, remembered, summary
from .pacing.kind import Kind
from .pacing.rows import require_size, targets_once
from .pacing.settings import Settings
from .pacing.sheets import build
from .upkeep import make_whole


class Request(NamedTuple):
    source: Path | None = None
    hints: Hints = Hints()
    settings: Settings = Settings()
    with_auto: bool = True
    with_lambdas: bool = False


@dataclass
class Made:
    data: bytes
    about: str
    findings: list[str]
    notes: list[str]


def packaged(book: Workbook) -> Package:
    with io.BytesIO() as buffer:
        # As book.save, but not compressed, since it is unpacked at once.
        ExcelWriter(book, ZipFile(buffer, "w")).save()
        return Package(buffer.getvalue())


def _add_lambdas(book: Workbook) -> None:
    from . import lambdas

    lambdas.add_to(book)


def finish(
    book: Workbook, about: str, findings: tuple[str, ...] = (), with_lambdas: bool = False
) -> Made:
    """`findings` names the cells whose text is worth telling the user."""
    if with_lambdas:
        _add_lambdas(book)
    package = packaged(book)
    make_whole(package, new=True)
    return _made(package, about, findings)


def _made(package: Package, about: str, findings: tuple[str, ...]) -> Made:
    texts = (str(named_value(package, name) or "") for name in findings)
    return Made(package.to_bytes(), about, list(dict.fromkeys(filter(None, texts))), [])


def _with_quoted_band(chosen: Settings) -> Settings:
    """The sample's forecaster quoted one band on everything, so that the audit has work to do."""
    return chosen._replace(
        plus_minus=sample.QUOTED if chosen.plus_minus is None else chosen.plus_minus,
        published_alpha=chosen.published_alpha or chosen.alpha,
    )


def _about(history: History, kind: Kind, sample: bool) -> str:
    nouns = ("forecast", "period", "product") if kind.periods else ("forecast", "edition", "show")
    counts = (history.size, history.editions, len(set(history.series)))
    about = "a pacing workbook with {} of {} of {}".format(*map(wording.count, counts, nouns))
    return about + " (synthetic)" * sample


def pacing_workbook(request: Request) -> Made:
    chosen, is_sample = request.settings, request.source is None
    if request.source:
        rows = reading.read(request.source, request.hints)
    else:
        rows = replace(reading.read(sample.sample_rows(), Hints()), notes=[])
        chosen = _with_quoted_band(chosen)
    with naming(request.source) if request.source else nullcontext():
        history = live.prepared(rows, chosen.since)
        chosen.rules("split").floors(history)
    if history.picked_up:
        rows.notes.append("The history has no forecasts, so xl_conformal made pickup forecasts.")
    kind = Kind.of(history, request.with_auto, quoted=chosen.plus_minus is not None)
    excerpt = large.excerpt_of(history)
    book = build.empty_workbook(kind, chosen, build.first_show(history), is_sample)
    if excerpt:
        del book[summary.TITLE]
    if history.backtested:
        horizon = series.backtest_of(history).horizon
        style.define_as(book, remembered.NAME, remembered.formula(request.hints, rows, horizon))
    if request.with_lambdas:
        _add_lambdas(book)

    package, added = packaged(book), rows.rows.assign(target=targets_once(history))
    added = added[excerpt.kept] if excerpt else added
    done = make_whole(package, lambda sheet: sheet.add(added, rows.origin), excerpt, new=True)
    audited = not excerpt and named_value(package, "rows_audited")
    findings = ("verdict", "evidence") if audited else ()
    made = _made(package, _about(history, kind, is_sample), (*findings, "warning", "size_note"))
    assert done.stored is not None
    made.findings[:0] = outlook.first_lines(done.stored.lines, done.stored.total)
    made.notes = rows.notes + done.stored.now.notes + done.notes
    return made


def split_workbook(request: Request) -> Made:
    from ..reading import held_out
    from . import split

    chosen = held_out.HeldOut(
        list(split.SAMPLE), split.SAMPLE_FORECAST, "The sample is synthetic.", []
    )
    if request.source:
        opened = reading.opened(request.source, request.hints)
        with naming(request.source):
            chosen = held_out.held_out(opened, request.settings.since)
    book = split.workbook(chosen, request.settings.alpha, request.settings.score)
    about = f"a split workbook with {wording.count(len(chosen.past), 'closed edition')}"
    made = finish(book, about, ("headline", "strongest"), request.with_lambdas)
    made.findings[:0] = [chosen.choice] * bool(chosen.choice)
    made.notes = chosen.notes
    return made


def lab_workbook(request: Request) -> Made:
    from . import lab

    if request.source:
        raise InputError("The lab simulates its own data. Leave out --from.")
    return finish(lab.workbook(), "a coverage lab", (), request.with_lambdas)


def self_check_workbook() -> Made:
    """For xlwings Lite, which needs no macros."""
    from ..sheet.catalogue import FUNCTIONS
    from . import self_check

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
    shown = (
        dict.fromkeys(dates, formats.DATE)
        | dict.fromkeys(("lower", "upper", "forecast"), "#,##0.00")
        | {"coverage": formats.PERCENT}
    )
    widths = {"series": 26, "edition": 26, "status": 80}
    columns = [
        tables.Column(
            name,
            name,
            widths.get(name, 13),
            shown.get(name),
            "indented" if name in widths else "figure",
        )
        for name in frame.columns
    ]
    book = style.new_workbook("bands")
    sheet = style.new_sheet(book, "Bands", [])
    table_sheets.lay_out(sheet, 1, columns, "")
    sheet.freeze_panes, sheet.print_title_rows = "A2", "1:1"
    style.define(sheet, "xlc_bands", "A1")
    package = packaged(book)
    table = tables.Table(package, tables.Layout("Bands", "xlc_bands", "bands", columns))
    cells = [
        table.run(name, len(frame) + 1, None, column_cells(frame[name], name))
        for name in frame.columns
    ]
    runs.write(package, cells, [run.values for run in cells])
    return package.to_bytes()
