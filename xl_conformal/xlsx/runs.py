"""A run of cells down a column that a template owns, and how it is written without loss."""

import html
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

from ..checks.errors import InputError
from .addresses import Area
from .cell import Formula, Scalar, same
from .package import Package
from .sheet import Formulas, Sheet

# Programs that save a formula respell these, and its numbers: 1E+5 becomes 100000.
_INCIDENTAL = re.compile(r"_xlfn\.|[\s'()]")
_NUMBER = re.compile(r"(?<![\w$.])\d+\.?\d*(?:E[+-]?\d+)?")
_REFERENCE = re.compile(r"(?<![\w.])\$?[A-Z]{1,3}\$?\d+|#REF!")


class Run(NamedTuple):
    """Either `formula`, which gives its text on any row, or `values`, which may stop short."""

    sheet: str
    column: str
    first: int
    last: int
    formula: Callable[[int], str] | None = None
    values: Sequence[Scalar] = ()
    array: bool = False
    style: str = ""
    # What to call it when it has been typed over. Without one, only we ever write there.
    title: str = ""
    # Its last row until now. Any cells between that and `last` are cleared.
    ended: int = 0

    @property
    def rows(self) -> range:
        return range(self.first, self.last + 1)

    @property
    def area(self) -> Area:
        return Area.down(self.sheet, self.column, self.first, self.last)

    def formulas(self, share: int) -> Formulas:
        """`share` numbers a formula that the cells all share."""
        if self.formula is None:
            return Formulas()
        if self.array:
            refs = ((row, f' t="array" ref="{self.column}{row}"') for row in self.rows)
            return Formulas([Formula(self.formula(row), settings).xml() for row, settings in refs])
        if self.first == self.last:
            return Formulas([Formula(self.formula(self.first)).xml()])
        shared = f' t="shared" si="{share}"'
        leader = Formula(self.formula(self.first), f'{shared} ref="{self.area.ref}"')
        return Formulas([leader.xml()], Formula("", shared).xml())


@lru_cache(maxsize=256)
def spelling(formula: str) -> str:
    """The same, whichever program saved it."""
    return _INCIDENTAL.sub("", _NUMBER.sub(lambda n: repr(float(n[0])), formula)).upper()


@lru_cache(maxsize=256)
def shape(formula: str) -> str:
    """The same for every cell of a formula that is filled down."""
    return spelling(_REFERENCE.sub("", formula))


def _formula_text(cell: str) -> str:
    text = cell.partition("</f>")[0].rpartition(">")[2]
    # The usual two first, since html.unescape is slow over a whole sheet.
    return html.unescape(text.replace("&quot;", '"').replace("&gt;", ">"))


def _unlike(texts: Mapping[int, str], known: Sequence[str]) -> list[int]:
    respelled = (row for row, text in texts.items() if text not in known)
    return [row for row in respelled if shape(texts[row]) not in map(shape, known)]


def _unlike_most(texts: Mapping[int, str]) -> list[int]:
    """Ours may have been spelled otherwise at the last refresh, but most cells have it."""
    if len(texts) < 2:
        return []
    shapes = {row: shape(text) for row, text in texts.items()}
    tally = Counter(shapes.values())
    ours = max(tally, key=lambda text: (tally[text], len(text)))
    return [row for row, text in shapes.items() if text != ours]


def refuse_edits(book: Package, run: Run, known: Sequence[str] = ()) -> None:
    """Raises if writing the run would lose a value or formula of someone else's.

    `known` lists every formula that we ever put there, if that can be said.
    """
    sheet, last = book[run.sheet], max(run.last, run.ended)
    cells = sheet.cells[run.column]
    inside = [row for row in sheet.unshared_rows(run.column) if run.first <= row <= last]
    texts = {row: _formula_text(cells[row]) for row in inside if "</f>" in cells[row]}
    if not known and run.formula and run.first == last:
        known = [run.formula(run.first)]
    edited = _unlike(texts, known) if known else _unlike_most(texts)
    plain = (row for row in inside if "<f" not in cells[row] and not cells[row].endswith("/>"))
    edited += [row for row in plain if sheet.value(run.column, row) not in (None, "")]
    if edited and min(edited) > run.ended >= run.first:
        raise InputError(
            f'Sheet "{run.sheet}", cell {run.column}{min(edited)}: the table needs to grow, and '
            "this is in its way. Move it to one side, or clear it."
        )
    if edited:
        raise InputError(
            f'Sheet "{run.sheet}", cell {run.column}{min(edited)}: "{run.title}" is calculated, '
            "and this cell has been typed over. Move that to a column of your own, or clear it."
        )


def _is_current(sheet: Sheet, run: Run, results: Sequence[Scalar]) -> bool:
    cells = sheet.cells[run.column]
    if run.formula:
        leader = sheet.formula(run.column, run.first)
        ours = run.formula(run.first)
        if not leader or (leader.text != ours and spelling(leader.text) != spelling(ours)):
            return False
        # Deleting a row breaks the references to it.
        saved = map(cells.get, reversed(run.rows), repeat(""))
        if not all("<f" in cell and "#REF!" not in cell for cell in saved):
            return False
    elif any(
        row in run.rows and sheet.truth(run.column, row) is None
        for row in sheet.formula_rows(run.column)
    ):
        return False
    blank = "" if run.formula else None
    wanted = [*results[: len(run.rows)], *repeat(blank, len(run.rows) - len(results))]
    # From the end, which is where an append shows.
    pairs = zip(sheet.values(run.column, reversed(run.rows)), reversed(wanted), strict=True)
    return all(old == new or same(old, blank if new == "" else new) for old, new in pairs)


def write(book: Package, runs: Sequence[Run], results: Sequence[Sequence[Scalar]]) -> None:
    """A sheet that is current is left as it is."""
    for name in dict.fromkeys(run.sheet for run in runs):
        sheet = book[name]
        on_sheet = [pair for pair in zip(runs, results, strict=True) if pair[0].sheet == name]
        stale = [pair for pair in on_sheet if not _is_current(sheet, *pair)]
        share = sheet.unused_share() if stale else 0
        for number, (run, values) in enumerate(stale, share):
            sheet.fill(run.column, run.rows, values, run.style, run.formulas(number))
        for run, _ in on_sheet:
            sheet.clear(run.column, range(run.last + 1, run.ended + 1))
        if stale:
            book.forget_calculation_order()
