"""Sheets of formulas beside their expected values, to confirm a route in real Excel at a glance."""

import re
from collections.abc import Collection

from openpyxl import Workbook
from openpyxl.utils import get_column_letter

from ..sheet.catalogue import FUNCTIONS
from ..sheet.cells import REFUSED
from ..sheet.examples import DATA, EXAMPLES
from ..xlsx.package import Package
from . import formats, style
from .landmarks import UNSAVED_AREA

TITLE, TOP = "Self-check", 5


def add_sheets(book: Workbook, functions: Collection[str], route: str) -> None:
    """The results are left unsaved, so that a pass can only have come from Excel itself."""
    sheet = style.new_sheet(book, TITLE, [64, 9, 13, 13, 8, 56], landscape=False)
    style.title(
        sheet,
        f"Self-check: {route}",
        "Each line calls a function and compares one cell of its result with the expected "
        "value. Press Ctrl+Alt+F9 to run them all.",
        "F",
        18,
    )
    style.header(sheet, TOP, ["Formula", "Cell", "Expected", "Got", "Pass", "Why"], height=20)
    examples = [example for example in EXAMPLES if example.function in functions]
    row = TOP
    for example in examples:
        top, left = example.corner
        cells = [
            (top + r, left + c, v)
            for r, line in enumerate(example.expected)
            for c, v in enumerate(line)
        ]
        for i, (r, c, expected) in enumerate(cells):
            row += 1
            got = (
                example.formula
                if (len(cells), r, c) == (1, 1, 1)
                else f"INDEX({example.formula},{r},{c})"
            )
            matches = (
                f"LEFT(D{row},{len(REFUSED)})=C{row}"
                if expected == REFUSED
                else f"D{row}=C{row}"
                if isinstance(expected, str)
                else f"ABS(D{row}-C{row})<1E-6"
            )
            style.put(sheet, f"A{row}", None if i else f"={example.formula}", "text")
            style.put(sheet, f"B{row}", f"{r}, {c}", "number")
            style.put(sheet, f"C{row}", expected, "number")
            style.put(
                sheet,
                f"D{row}",
                None,
                "number",
                formula=f"LEFT({got},{len(REFUSED)})" if expected == REFUSED else got,
                array=True,
            )
            style.put(
                sheet, f"E{row}", None, "number", formula=f'IF(IFERROR({matches},FALSE),"yes","NO")'
            )
            style.put(sheet, f"F{row}", None if i else example.why, "remark")
    failed = f'COUNTIF(E{TOP + 1}:E{row},"NO")'
    verdict = (
        f'IF({failed}=0,"All {row - TOP} checks pass.",{failed}&" of {row - TOP} checks fail. '
        '#NAME? means that the functions are not loaded.")'
    )
    style.put(sheet, "A3:F3", None, "headline", formula=verdict, height=30, name="self_check")
    style.highlight(sheet, f"A{TOP + 1}:F{row}", f'$E{TOP + 1}="NO"')
    style.define(sheet, UNSAVED_AREA, f"A3:E{row}")
    sheet.freeze_panes = f"A{TOP + 1}"

    used = [name for name in DATA if any(name in example.arguments for example in examples)]
    data = style.new_sheet(book, "Example data", [14] * sum(len(DATA[name][0]) for name in used))
    style.put(
        data,
        "A1",
        "Synthetic data for the self-check. Each heading is the name of the range under it.",
        "heading",
    )
    left = 1
    for name in used:
        rows = DATA[name]
        style.header(data, 2, [name], left, height=20)
        for r, line in enumerate(rows, 3):
            for c, value in enumerate(line, left):
                if value is not None:
                    style.put(data, f"{get_column_letter(c)}{r}", value, "input")
        right = left + len(rows[0]) - 1
        style.define(
            data, name, f"{get_column_letter(left)}3:{get_column_letter(right)}{2 + len(rows)}"
        )
        left = right + 1


def for_lite(data: bytes) -> bytes:
    """The workbook with each call spelled as Excel saves a call to a web add-in such as Lite.

    A bare name is reported to stay #NAME? until its cell is entered again.
    """
    book = Package(data)
    # Only in a formula: the Self-check sheet also shows each call as text.
    formula = re.compile(rb"<f\b[^<]*")
    call = re.compile(rf"\b(?=(?:{'|'.join(FUNCTIONS)})\()".encode())
    for path in book.paths.values():
        book.parts[path] = formula.sub(lambda f: call.sub(b"_xldudf_", f[0]), book.parts[path])
    return book.to_bytes()


def add_recursion_sheet(book: Workbook) -> None:
    """The adaptive loop chained by hand, one round to a row."""
    sheet = style.new_sheet(book, "Pacing", [8, 12, 12, 10, 12, 12, 8, 11, 10], landscape=False)
    style.title(
        sheet,
        "The adaptive loop, row by row",
        "Synthetic weekly figures, each known before the next forecast. The first nine only "
        "calibrate. Where many forecasts await one actual, use PACING_BANDS.",
        "I",
    )
    for row, (name, value) in enumerate({"target_alpha": 0.2, "step_gamma": 0.05}.items(), 3):
        style.put(sheet, f"A{row}:B{row}", name.replace("_", " ").capitalize(), "label")
        style.put(sheet, f"C{row}", value, "input", name=name)
    style.header(
        sheet,
        6,
        ["Week", "Forecast", "Actual", "Alpha", "Lower", "Upper", "Miss", "Next alpha", "Error"],
        height=20,
    )
    for week in range(1, 31):
        row, forecast = 6 + week, 1000 + 10 * week
        actual = forecast + ((week * 37) % 23 - 11) * (4 if week < 18 else 9)
        style.put(sheet, f"A{row}", week, "figure")
        style.put(sheet, f"B{row}", forecast, "input", formats.WHOLE)
        style.put(sheet, f"C{row}", actual if week < 30 else None, "input", formats.WHOLE)
        formulas = {"I": f'IF(C{row}="","",ABS(C{row}/B{row}-1))'}
        if week > 9:
            band = f'CONFORMAL_BAND(B{row},I$7:I{row - 1},D{row},"relative")'
            formulas |= {
                "D": f"H{row - 1}" if week > 10 else "target_alpha",
                "E": f"INDEX({band},1,1)",
                "F": f"INDEX({band},1,2)",
                "G": f"CONFORMAL_MISS(C{row},E{row},F{row})",
                "H": f"ACI_STEP(D{row},G{row},target_alpha,step_gamma)",
            }
        for letter in "DEFGHI":
            shown = formats.WHOLE if letter in "EFG" else formats.LEVEL
            style.put(sheet, f"{letter}{row}", None, "figure", shown, formula=formulas.get(letter))
    style.claim_formulas(sheet)
    sheet.freeze_panes = "A7"
