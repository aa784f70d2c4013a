"""Make a pacing workbook whole: its rows, formulas, names and saved results.

A new workbook is an empty one put through this same update.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ... import wording
from ...checks.errors import InputError, naming
from ...core.ranks import Ints
from ...history import live
from ...history.checked import History
from ...xlsx import filters
from ...xlsx.addresses import Area
from ...xlsx.cell import Scalar, same
from ...xlsx.package import Package
from ...xlsx.results import Saved, save_results
from ..landmarks import named_value
from ..tables import Table
from . import board
from .fill import SPARE_ROWS, Fill
from .kind import lines_for
from .large import Excerpt
from .plan import Plan
from .rows import Rows
from .stored import Stored

PRINTED_SPARE_ROWS = 10
# An input may be a formula that reads other rows, or even a band. Each pass follows one such step.
MOST_PASSES = 6
DISAGREES = (
    'The sheet\'s formulas would read row {} of "{}" otherwise than xl_conformal does, so its '
    "results are stored instead. Look for one name spelled in two ways, or a stray space in a mark."
)


@dataclass
class Upkeep:
    """What was done to a workbook. `saved` is of the formulas that are not in our tables."""

    saved: Saved = field(default_factory=Saved)
    rows_gathered: int = 0
    notes: list[str] = field(default_factory=list)
    stored: Stored | None = None


def update(
    book: Package,
    change: Callable[[Rows], None] | None,
    excerpt: Excerpt | None = None,
) -> Upkeep:
    if book.counts_from_1904:
        raise InputError("It uses the 1904 date system. Turn that off in Excel's advanced options.")
    if named_value(book, "left_out"):
        raise InputError(
            "It holds only part of a large history, so it cannot be brought up to date. Make it "
            "again from the whole file: xl-conformal new NEW.xlsx --from FILE"
        )
    rows = _read(book)
    pickups = _saved_pickups(rows)
    if change:
        change(rows)
    last, plan, done = _fill(rows, excerpt)
    done.notes += _remade(pickups, _saved_pickups(rows))
    shown_changed, fresh = rows.changed, rows.fresh
    for passes in range(1, MOST_PASSES + 1):
        given = rows.given(last)
        used = {place: book.value(place) for place in given.inputs}
        save_results(book, given, done.saved)
        moved = [place for place, value in used.items() if book.value(place) != value]
        if not moved:
            break
        if passes == MOST_PASSES or any(book.value(place) is None for place in moved):
            done.notes.append(_withhold(plan, rows.table))
            save_results(book, given, done.saved)
            break
        rows = _read(book)
        last, plan, _ = _fill(rows, None)
    if shown_changed:
        filters.reapply(book, rows.table.name, last, fresh)
    return done


def _read(book: Package) -> Rows:
    rows = Rows(book)
    rows.refuse_edits()
    rows.read()
    return rows


def _saved_pickups(rows: Rows) -> dict[tuple[object, ...], Scalar]:
    """Our own forecasts, each under the series, edition and date of its row."""
    if not rows.picked_up:
        return {}
    frame = rows.entries.rows
    keys = frame[["series", "edition", "as_of"]].itertuples(index=False, name=None)
    return dict(zip(keys, rows.table.values("forecast", frame.index.tolist()), strict=True))


def _remade(
    before: dict[tuple[object, ...], Scalar], after: dict[tuple[object, ...], Scalar]
) -> list[str]:
    changed = sum(
        isinstance(old, float) and not same(old, after.get(key, old), 1e-7)
        for key, old in before.items()
    )
    note = "Our forecasts were made again from the counts as they stand, which changed {}."
    return [note.format(wording.count(changed, "row"))] * bool(changed)


def _fill(rows: Rows, excerpt: Excerpt | None) -> tuple[int, Plan, Upkeep]:
    """Returns the history's last row."""
    book, table, chosen = rows.book, rows.table, rows.settings
    formulas_end = table.last_filled(["row"])
    old_last = max(rows.on_sheet, default=table.top)
    with naming(f'Sheet "{table.name}"'):
        if not rows.entries.rows.size:
            raise InputError("it has no rows. Add at least one forecast.")
        # Checked before any row moves, so that a message names the row where its owner left it.
        History(rows.entries)
        rows.arrange(formulas_end)
        places = rows.entries.rows.index.to_numpy(np.intp) - table.top + 1
        if excerpt:
            history, places = excerpt.history, _among_all(excerpt, places)
        else:
            history = live.prepared(rows.entries, chosen.since, rows.picked_up)
        rows.suit(history)
        stored = Stored(history, chosen, bool(named_value(book, "with_auto")))
    table, last = rows.table, table.top + int(places.max()) - 1
    end = max(last + SPARE_ROWS * (not excerpt), formulas_end)
    fill, notes = Fill(rows, stored, places, end), ["Rows were moved into date order."] * rows.moved

    plan, results = _worked_out(fill.plan(live=fill.fits))
    if fill.fits and (row := _first_disagreement(plan, results, fill)):
        notes.append(DISAGREES.format(row, table.name))
        plan, results = _worked_out(fill.plan(live=False))
    plan.write(results)
    _tidy(table, old_last, last, end)
    fill.set_print_areas()
    board.show_lines(book, lines_for(history), bool(history.series.any()))
    if (np.diff(rows.entries.rows["as_of"]) < 0).any():
        notes.append(
            f'Sheet "{table.name}" is out of date order. Things of yours are tied to its rows, so '
            'they were not moved. Sort it by "As of".'
        )
    return last, plan, Upkeep(notes=notes, stored=stored)


def _among_all(excerpt: Excerpt, places: Ints) -> Ints:
    """The kept rows went onto the sheet in date order."""
    kept = np.flatnonzero(excerpt.kept)
    among_all = np.zeros(excerpt.history.size, np.intp)
    among_all[kept[np.argsort(excerpt.history.as_of[kept], kind="stable")]] = places
    return among_all


def _worked_out(plan: Plan) -> tuple[Plan, list[Sequence[Scalar]]]:
    plan.refuse_edits()
    return plan, plan.worked_out()


def _first_disagreement(plan: Plan, results: list[Sequence[Scalar]], fill: Fill) -> int:
    """The first row whose ranked band, by the formulas, is not the core's; or 0."""
    table = fill.rows.table
    expected = fill.on_sheet(fill.stored.replays["split"].band.upper, "upper")
    place = (table.name, table.letters["upper"])
    found = next(
        r for run, r in zip(plan.runs, results, strict=True) if (run.sheet, run.column) == place
    )
    pairs = enumerate(zip(found, expected, strict=False), table.first)
    return next((row for row, (a, b) in pairs if a != b and not same(a, b, 1e-7)), 0)


def _withhold(plan: Plan, table: Table) -> str:
    """An input has lost its result, so all that was worked out from it must go too."""
    plan.write(
        [() if run.formula or run.sheet == plan.stored_sheet else run.values for run in plan.runs]
    )
    return (
        f'The calculated columns of "{table.name}", and the sheets that read them, rest on an '
        "input that only Excel can work out, and were cleared. Open the workbook in Excel, save "
        "it, and refresh again."
    )


def _tidy(table: Table, old_last: int, last: int, end: int) -> None:
    table.book.extend_tables(table.name, old_last, last)
    _style_spare_rows(table, end)
    _extend_filter(table, end)
    table.print_to(last + PRINTED_SPARE_ROWS)


def _style_spare_rows(table: Table, end: int) -> None:
    rows = set(range(table.first, end + 1))
    for key in (key for key, column in table.columns.items() if column.look == "input"):
        letter, look = table.letters[key], table.column_style(key)
        if bare := sorted(rows.difference(table.sheet.cells[letter])):
            table.sheet.fill(letter, bare, [], look)


def _extend_filter(table: Table, end: int) -> None:
    """It keeps its columns, whichever the owner has chosen."""
    for found in table.book.surroundings(table.name).iterfind("{*}autoFilter[@ref]"):
        area = Area.of(table.name, found.attrib["ref"])
        if area.top == table.top and area.bottom < end:
            area = area._replace(bottom=end)
            table.sheet.set_filter_range(area.ref)
            table.book.repoint("_xlnm._FilterDatabase", area.absolute, table.name)
