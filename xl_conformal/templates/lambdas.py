"""Store the LAMBDAs in a workbook."""

from openpyxl import Workbook
from openpyxl.workbook.defined_name import DefinedName

from ..sheet.catalogue import FUNCTIONS
from ..sheet.lambdas import BODIES, definition
from . import self_check


def add_to(book: Workbook) -> None:
    for name in BODIES:
        book.defined_names.add(
            DefinedName(
                name,
                comment=FUNCTIONS[name].summary,
                attr_text=definition(name, True, book.defined_names),
            )
        )
    self_check.add_sheets(book, BODIES, "LAMBDAs")
