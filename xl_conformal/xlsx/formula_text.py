"""The references in a formula's text, found and respelled without disturbing the rest."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from .addresses import LAST_COLUMN, LAST_ROW, Area, column_letters, column_number, quoted

# A letter, a digit, one of _.\? or anything beyond ASCII. As a range, that is slow to compile.
_LETTER = r"[^\x00-\-/:->@\[\]^`{-\x7f]"
_SHEET = rf"'(?:[^']|'')+'|(?:\[\d+\])?{_LETTER}+|\[\d+\]"
_COLUMN, _ROW = r"\$?[A-Z]{1,3}", r"\$?[0-9]+"
_CELL = _COLUMN + _ROW
# Text, errors and a table's column titles are matched only so that nothing inside them is.
_TOKEN = re.compile(
    rf"""
    (?:(?:(?!{_CELL}:)(?P<first>{_SHEET}):)?(?P<last>{_SHEET})!)?
    (?P<target>
        (?P<cells>{_CELL}(?::{_CELL})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?!{_LETTER}|[(\[!])
        | (?P<word>{_LETTER}+)
        | \#[A-Z/0]+!
        | \$[\w$]+
    )
    | "(?P<text>(?:[^"]|"")*)"
    | \[(?:'.|[^\]'])*\]
    """,
    re.VERBOSE,
)
_EDGE = re.compile(r"(\$?)(?:([A-Z]+)|([0-9]+))")
Token = re.Match[str]


def _sheets(token: Token) -> list[str]:
    """None, one, or the two ends of a run of sheets. Another file's start with a bracket."""
    ends = (end for end in (token["first"], token["last"]) if end)
    plain = (end[1:-1].replace("''", "'") if end[0] == "'" else end for end in ends)
    return [sheet for end in plain for sheet in end.split(":")]


def _with_sheets(formula: str, sheet: str, change: Callable[[list[str], int], list[str]]) -> str:
    """`change` is given the sheets of each reference that names `sheet`, and its place in them."""

    def respell(token: Token) -> str:
        sheets = _sheets(token)
        lowered = [name.lower() for name in sheets]
        if sheet.lower() not in lowered or "[" in sheets[0]:
            return token[0]
        sheets = change(
            sheets[:1] if len(set(lowered)) == 1 else sheets, lowered.index(sheet.lower())
        )
        return f"{quoted(':'.join(sheets))}!{token['target']}" if sheets else "#REF!"

    return _TOKEN.sub(respell, formula)


def renamed(formula: str, old: str, new: str) -> str:
    return _with_sheets(formula, old, lambda sheets, at: [*sheets[:at], new, *sheets[at + 1 :]])


def with_names(formula: str, names: Mapping[str, str]) -> str:
    """With defined names respelled. `names` has the old ones in lower case."""

    def respell(token: Token) -> str:
        word = token["word"] or ""
        is_foreign = any("[" in sheet and sheet != "[0]" for sheet in _sheets(token))
        if word.lower() not in names or is_foreign:
            return token[0]
        return token[0].removesuffix(word) + names[word.lower()]

    return _TOKEN.sub(respell, formula)


def without_sheet(formula: str, sheet: str, tabs: Sequence[str]) -> str:
    """A reference to it becomes #REF!, and a run of sheets that ends on it gets shorter."""
    order = [tab.lower() for tab in tabs]

    def shorten(sheets: list[str], _: int) -> list[str]:
        ends = [order.index(name.lower()) for name in sheets if name.lower() in order]
        left = [tab for tab in tabs[min(ends) : max(ends) + 1] if tab != sheet]
        return left if len(left) < 2 else [left[0], left[-1]]

    return _with_sheets(formula, sheet, shorten)


def _with_cells(formula: str, change: Callable[[str], str]) -> str:
    def respell(token: Token) -> str:
        cells = token["cells"]
        return token[0].removesuffix(cells) + change(cells) if cells else token[0]

    return _TOKEN.sub(respell, formula)


def moved(formula: str, down: int, across: int) -> str:
    """As if copied so far. A reference wraps round the sheet's edge, as a rule's does."""

    def shift(edge: Token) -> str:
        if edge[1]:
            return edge[0]
        if edge[2]:
            return column_letters((column_number(edge[2]) + across - 1) % LAST_COLUMN + 1)
        return str((int(edge[3]) + down - 1) % LAST_ROW + 1)

    return _with_cells(formula, lambda cells: _EDGE.sub(shift, cells))


def filled(formula: str, height: int, width: int) -> str:
    """With each reference grown to all that it covers once the formula fills so many cells."""

    def grow(cells: str) -> str:
        area = Area.of("", cells)
        for fixed, letters, digits in _EDGE.findall(cells):
            if letters and not fixed:
                area = area._replace(right=max(area.right, column_number(letters) + width - 1))
            elif not fixed:
                area = area._replace(bottom=max(area.bottom, int(digits) + height - 1))
        if area.right > LAST_COLUMN:
            area = area._replace(left=1, right=LAST_COLUMN)
        if area.bottom > LAST_ROW:
            area = area._replace(top=1, bottom=LAST_ROW)
        return area.ref

    return _with_cells(formula, grow)


def areas(formula: str, sheet: str) -> Iterator[Area]:
    """Those that a formula on `sheet` spells out. Defined names are not followed."""
    for token in _TOKEN.finditer(formula):
        if token["cells"]:
            yield Area.of(":".join(_sheets(token)) or sheet, token["cells"])


def plain_area(formula: str) -> Area | None:
    """The area, if the formula is one range on a named sheet and nothing more."""
    token = _TOKEN.fullmatch(formula)
    return next(areas(formula, ""), None) if token and token["last"] else None


def words(formula: str) -> set[str]:
    """All that could be a defined name, with any text that INDIRECT might turn into one."""
    tokens = list(_TOKEN.finditer(formula))
    found = {token["word"] for token in tokens if token["word"]}
    if "INDIRECT" in map(str.upper, found):
        found |= {token["text"] for token in tokens if token["text"]}
    return found
