"""The input rows of a split workbook, after a script has been at them."""

from ..checks.errors import InputError
from ..xlsx.package import Package
from .landmarks import named_area

INPUTS = {"editions": "Edition", "forecasts": "Forecast", "actuals": "Actual"}
REBUILD = "xl-conformal new NEW.xlsx --template split --from THIS.xlsx"


def gather_rows(book: Package) -> int:
    """Bring up the rows that were appended straight under the cream cells, and count them."""
    cream = named_area(book, "editions")
    sheet = book[cream.sheet]
    letters = [named_area(book, name).corner.column for name in INPUTS]
    if [sheet.value(letter, cream.top - 1) for letter in letters] != list(INPUTS.values()):
        raise InputError(
            f'Sheet "{cream.sheet}": the headings are not where the formulas expect them. Undo '
            f"that, or rebuild it: {REBUILD}"
        )
    row, below = cream.bottom + 1, []
    while (
        isinstance(sheet.value(letters[1], row), float)
        and "total" not in str(sheet.value(letters[0], row)).lower()
    ):
        below.append(row)
        row += 1
    used = {row for letter in letters for row in sheet.filled_rows(letter)}
    free = sorted(set(range(cream.top, cream.bottom + 1)) - used)
    if len(below) > len(free):
        raise InputError(
            f'Sheet "{cream.sheet}" has more rows than cream cells. Rebuild it: {REBUILD}'
        )
    for old, new in zip(below, free, strict=False):
        for letter in list(sheet.cells):
            value = sheet.value(letter, old)
            if sheet.formula(letter, old) or (value is not None and letter not in letters):
                raise InputError(
                    f'Sheet "{cream.sheet}", cell {letter}{old}: move this row up into the cream '
                    "cells."
                )
            if letter in letters:
                sheet.write(letter, new, value)
                sheet.write(letter, old, None)
    return len(below)
