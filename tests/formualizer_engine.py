"""What xlsx.engine should give, by formualizer, from a workbook that holds nothing else."""

import io
import re
import zipfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from xml.sax.saxutils import escape, quoteattr

import formualizer

from xl_conformal.xlsx.addresses import Area
from xl_conformal.xlsx.cell import CellError, Scalar
from xl_conformal.xlsx.runs import Run
from xl_conformal.xlsx.sheet import Sheet

_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006/relationships"
_EMPTY_SHEET = f'<worksheet xmlns="{_MAIN}"><dimension ref="A1"/><sheetData/></worksheet>'
_ERRORS = {"Na": "#N/A", "Div": "#DIV/0!", "Ref": "#REF!", "Num": "#NUM!", "Name": "#NAME?"}


def _links(kind: str, targets: Sequence[str]) -> str:
    links = (
        f'<Relationship Id="r{number}" Type="{_LINKS}/{kind}" Target="{target}"/>'
        for number, target in enumerate(targets)
    )
    return f'<Relationships xmlns="{_PACKAGE}">{"".join(links)}</Relationships>'


def _index(sheets: Sequence[str], names: Mapping[str, Area]) -> str:
    tabs = (
        f'<sheet name={quoteattr(name)} sheetId="{number + 1}" r:id="r{number}"/>'
        for number, name in enumerate(sheets)
    )
    defined = (
        f'<definedName name="{name}">{escape(area.absolute)}</definedName>'
        for name, area in names.items()
    )
    return (
        f'<workbook xmlns="{_MAIN}" xmlns:r="{_LINKS}"><sheets>{"".join(tabs)}</sheets>'
        f"<definedNames>{''.join(defined)}</definedNames></workbook>"
    )


def _with_addresses(formula: Callable[[int], str], cells: Mapping[str, str], row: int) -> str:
    """formualizer takes the name of one cell for an array, which some functions then refuse."""
    return re.sub(r'"[^"]*"|\b[a-z]\w+', lambda word: cells.get(word[0], word[0]), formula(row))


def _copy(runs: Sequence[Run], names: Mapping[str, Area]) -> bytes:
    cells = {name: area.absolute for name, area in names.items() if area.shape == (1, 1)}
    sheets = {run.sheet: Sheet(_EMPTY_SHEET.encode(), []) for run in runs}
    for share, run in enumerate(runs):
        if run.formula:
            # It takes every formula as an array formula.
            spelled = partial(_with_addresses, run.formula, cells)
            formulas = run._replace(formula=spelled, array=False).formulas(share)
            sheets[run.sheet].fill(run.column, run.rows, [], "", formulas)
        elif any(value is not None for value in run.values):
            sheets[run.sheet].fill(run.column, run.rows[: len(run.values)], run.values, "")
    paths = [f"worksheets/sheet{number}.xml" for number in range(len(sheets))]
    with io.BytesIO() as buffer:
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr("_rels/.rels", _links("officeDocument", ["xl/workbook.xml"]))
            archive.writestr("xl/_rels/workbook.xml.rels", _links("worksheet", paths))
            archive.writestr("xl/workbook.xml", _index(list(sheets), names))
            for path, sheet in zip(paths, sheets.values(), strict=True):
                archive.writestr(f"xl/{path}", b"".join(sheet.xml()))
        return buffer.getvalue()


def _as_saved(value: object) -> Scalar:
    if isinstance(value, dict):
        return CellError(_ERRORS.get(value.get("kind", ""), "#VALUE!"))
    # A formula that gives a blank shows 0.
    return 0.0 if value is None else value  # type: ignore[return-value]


def worked_out(runs: Sequence[Run], names: Mapping[str, Area]) -> list[Sequence[Scalar]]:
    """What each run holds. The runs and `names` must be all that the formulas read."""
    book = formualizer.load_workbook_bytes(_copy(runs, names))
    book.evaluate_all()
    results: list[Sequence[Scalar]] = []
    for run in runs:
        if run.formula is None:
            results.append(run.values)
            continue
        area = run.area
        address = formualizer.RangeAddress(run.sheet, area.top, area.left, area.bottom, area.left)
        results.append([_as_saved(value) for [value] in book.sheet(run.sheet).get_values(address)])
    return results
