"""Defined names and table columns as plain references. The engine follows neither reliably."""

import re
from xml.etree import ElementTree

from .addresses import Area, quoted
from .patch import Package

THIS_ROW, UNKNOWN = "\0", "UNKNOWN_FUNCTION()"
_RELATIVE = re.compile(r"!\$?[A-Z]+\d|![A-Z]")


def _table_parts(sheet: str, xml: bytes) -> dict[str, str]:
    table = ElementTree.fromstring(xml)
    name, whole = table.attrib["displayName"], Area.of(sheet, table.attrib["ref"])
    body = whole._replace(
        top=whole.top + int(table.get("headerRowCount", 1)),
        bottom=whole.bottom - int(table.get("totalsRowCount", 0)),
    )
    parts = {name: body.absolute, f"{name}[]": body.absolute, f"{name}[#All]": whole.absolute}
    for number, column in enumerate(table.iterfind(".//{*}tableColumn"), whole.left):
        cells, title = body._replace(left=number, right=number), column.attrib["name"]
        parts[f"{name}[{title}]"] = cells.absolute
        parts[f"{name}[[#This Row],[{title}]]"] = (
            f"{quoted(sheet)}!${cells.corner.column}{THIS_ROW}"
        )
    return parts


def spellings(book: Package) -> dict[str, dict[str, str]]:
    """For each sheet, what each lower-case name stands for there."""
    shared: dict[str, str] = {}
    local: dict[str, dict[str, str]] = {sheet: {} for sheet in book.tabs}
    for sheet in book.paths:
        for path in book.table_paths(sheet):
            shared |= _table_parts(sheet, book.parts[path])
    for scoped, text in book.names().items():
        number, _, name = scoped.rpartition("!")
        plain = "(" not in text and "!" in text
        # A relative name means something different in every cell.
        spelled = UNKNOWN if _RELATIVE.search(text) else text if plain else f"({text})"
        (local[list(book.tabs)[int(number)]] if number else shared)[name] = spelled
    return {
        sheet: {name.lower(): text for name, text in (shared | own).items()}
        for sheet, own in local.items()
    }
