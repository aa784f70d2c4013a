"""Bring saved results up to date, and remove any that cannot be vouched for."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..errors import InputError
from . import engine
from .addresses import Area, Place, area_of, kept_area, saved_value
from .engine import Grid
from .engine_dialect import OUR_CALL
from .patch import CellError, Formula, Package

# Marks a formula that we have left for Excel, so that the next refresh leaves it too.
LEFT_FOR_EXCEL = ' ca="1"'
OUR_AREAS, UNSAVED_AREA = "xlc_formulas", "xlc_for_excel"
_UNSAVED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f\b[^>]*+(?:(?<=/)>|>[^<]*</f>)(?!<v>[^<])')


@dataclass
class Known:
    """What a template has settled for itself, which the engine must take as given."""

    columns: dict[str, set[str]] = field(default_factory=dict)
    cells: set[Place] = field(default_factory=set)
    # Plain ranges for names that the engine could not follow.
    names: Mapping[str, str] = field(default_factory=dict)

    def evaluate(self, book: Package, places: list[Place]) -> dict[Place, Grid | None]:
        scratch = book.copy()
        for name, refers_to in self.names.items():
            scratch.repoint(name, refers_to)
        return engine.evaluate(scratch, places)

    def other_formulas(self, book: Package) -> list[Place]:
        everywhere = (
            engine.formula_places(book, name, self.columns.get(name, ())) for name in book.paths
        )
        return [place for places in everywhere for place in places if place not in self.cells]


def same(saved: Any, fresh: Any) -> bool:
    if isinstance(saved, float | int) and isinstance(fresh, float | int):
        return math.isclose(saved, fresh, rel_tol=1e-10, abs_tol=1e-12)
    return bool(saved == fresh)


def _formula(book: Package, place: Place) -> Formula:
    return book[place.sheet].formula(place.column, place.row) or Formula("")


def _affected_sheets(book: Package, formulas: list[Place], ours: set[str]) -> set[str]:
    """Our sheets, those that call our functions, and any that could lean on one of those."""
    texts: dict[str, list[str]] = {name: [] for name in book.paths}
    for place in formulas:
        texts[place.sheet].append(_formula(book, place).text)
    leaning = {name: "\n".join(lines).lower().replace("''", "'") for name, lines in texts.items()}
    affected = ours | {name for name, text in leaning.items() if OUR_CALL.search(text)}
    names = [
        (name.rpartition("!")[2].lower(), text.lower().replace("''", "'"))
        for name, text in book.names().items()
    ]
    words: set[str] = set()
    while affected:
        before = len(affected) + len(words)
        words |= {word.lower() for sheet in affected for word in (sheet, *book.table_names(sheet))}
        mention = re.compile(rf"indirect\(|(?<!\w)(?:{'|'.join(map(re.escape, words))})(?!\w)")
        words |= {name for name, text in names if mention.search(text)}
        affected |= {name for name, text in leaning.items() if mention.search(text)}
        if len(affected) + len(words) == before:
            break
    return affected


def _result_cells(book: Package, place: Place, grid: Grid) -> tuple[Area, dict[Place, Any]]:
    """Where a result goes, and what each cell that it covers or used to cover should hold."""
    old = new = engine.result_area(book, place)
    if book[place.sheet].is_dynamic(place.column, place.row):
        new = old._replace(right=old.left + len(grid[0]) - 1, bottom=old.top + len(grid) - 1)
    height, width = new.bottom - new.top + 1, new.right - new.left + 1
    # Excel repeats a single row or column across a fixed array, and pads anything else.
    grid = [
        row * width if len(row) == 1 else row for row in (grid * height if len(grid) == 1 else grid)
    ]
    values = [
        grid[r][c] if r < len(grid) and c < len(grid[r]) else CellError("#N/A")
        for r in range(height)
        for c in range(width)
    ]
    return new, dict.fromkeys(old.places()) | dict(zip(new.places(), values, strict=True))


def _is_current(book: Package, place: Place, grid: Grid | None) -> bool:
    if grid is None:
        return False
    wanted = _result_cells(book, place, grid)[1].items()
    return all(
        same(saved_value(book, at), value)
        or (value == "" and at != place and not saved_value(book, at))
        for at, value in wanted
    )


def _store(book: Package, place: Place, grid: Grid | None) -> None:
    formula, sheet = _formula(book, place), book[place.sheet]
    if grid is None:
        wanted = dict.fromkeys(engine.result_area(book, place).places())
        attributes = re.sub(r' ca="[^"]*"', "", formula.attributes) + LEFT_FOR_EXCEL
    else:
        area, wanted = _result_cells(book, place, grid)
        resized = area != engine.result_area(book, place)
        attributes = (
            re.sub(r'ref="[^"]*"', f'ref="{area.ref}"', formula.attributes)
            if resized
            else formula.attributes
        )
    for at, value in wanted.items():
        sheet.write(
            at.column, at.row, value, Formula(formula.text, attributes) if at == place else None
        )


def _attempt(
    book: Package, known: Known, places: list[Place], ours: set[Place]
) -> dict[Place, Grid | None]:
    """One odd formula of a user's must not cost the workbook all its other results."""
    try:
        return known.evaluate(book, places)
    except InputError:
        raise
    except Exception as error:  # The engine raises a different type for each kind of failure.
        if not ours:
            return dict.fromkeys(places)
        if set(places) <= ours:
            raise InputError(
                f"Its formulas cannot be worked out here ({error}). Open it in Excel and save it."
            ) from None
        return dict.fromkeys(places) | _attempt(book, known, [p for p in places if p in ours], ours)


@dataclass
class Saved:
    updated: int = 0
    # Formulas beyond the engine: those whose stale result was removed, and those left as they were.
    cleared: list[Place] = field(default_factory=list)
    unchecked: list[Place] = field(default_factory=list)


def _trusted(before: Package, known: Known, places: list[Place]) -> set[Place]:
    """The formulas for which the engine arrives at the saved result, from the old workbook."""
    earlier = _attempt(before, Known(names=_plain_names(before, known)), places, set())
    return {place for place in places if _is_current(before, place, earlier[place])}


def save_results(book: Package, before: Package, known: Known, changed: bool) -> Saved:
    """The engine is young, so it replaces the saved result of a user's formula only if it is
    trusted with that formula. `changed` says whether anything else has changed since `before`.
    """
    names = book.names()
    areas = [kept_area(book, text) for name, text in names.items() if name.startswith(OUR_AREAS)]
    formulas = known.other_formulas(book)
    if self_check := area_of(names.get(UNSAVED_AREA, "")):
        formulas = [place for place in formulas if place.sheet != self_check.sheet]
    template = {place for area in areas if area for place in area.places()}
    affected = _affected_sheets(book, formulas, {p.sheet for p in template} | set(known.columns))
    calls = _our_calls(book, formulas) - template
    places = [p for p in formulas if p.sheet in affected or saved_value(book, p) is None]
    results = _attempt(book, known, places, template) if places else {}
    for place in calls:
        # Our functions never give an Excel error, so a new one is the engine's own doing.
        if (
            (grid := results[place])
            and isinstance(grid[0][0], CellError)
            and saved_value(book, place) is not None
        ):
            results[place] = None

    differing = [place for place in places if not _is_current(book, place, results[place])]
    theirs = {place for place in places if place not in template and place not in calls}
    doubted = {
        place for place in differing if place in theirs and saved_value(book, place) is not None
    }
    if doubted:
        doubted -= _trusted(before, known, sorted(theirs))
    changed = changed or any(
        results[place] is not None for place in differing if place not in theirs
    )
    done = Saved()
    for place in differing:
        unsaved = saved_value(book, place) is None
        left = unsaved and place in theirs and LEFT_FOR_EXCEL in _formula(book, place).attributes
        if results[place] is not None and place not in doubted and not left:
            _store(book, place, results[place])
            done.updated += 1
        elif changed and not unsaved:
            _store(book, place, None)
            done.cleared.append(place)
        elif unsaved or place in calls:
            done.unchecked.append(place)
    return done


def _our_calls(book: Package, formulas: list[Place]) -> set[Place]:
    """The cells that call one of our functions, in their own formula or a shared one."""
    texts = {place: _formula(book, place) for place in formulas}
    keys = {p: (p.sheet, *re.findall(r' si="(\d+)"', f.attributes)) for p, f in texts.items()}
    direct = {place for place, formula in texts.items() if OUR_CALL.search(formula.text)}
    shared = {keys[place] for place in direct if len(keys[place]) > 1}
    return direct | {place for place in formulas if keys[place] in shared}


def _plain_names(before: Package, known: Known) -> dict[str, str]:
    """The template's ranges as they stood before the refresh."""
    last_row = area_of(before.names().get("last_row", ""))
    saved = last_row and saved_value(before, last_row.corner)
    return {
        name: re.sub(r"\d+$", str(int(saved)), text) if saved else text
        for name, text in known.names.items()
    }


def fill_unsaved(book: Package, known: Known, wanted: set[Place] | None = None) -> list[Place]:
    """Give results to formulas that have none, as after a save by openpyxl, so they can be read.

    Returns those that could not be worked out. With `wanted`, no other cell is touched.
    """
    unsaved = [place for place in known.other_formulas(book) if saved_value(book, place) is None]
    places = unsaved if wanted is None else [place for place in unsaved if place in wanted]
    results = _attempt(book, known, unsaved, set()) if places else {}
    for place in places:
        _store(book, place, results[place])
    return [place for place in places if results[place] is None]


def calls_our_functions(book: Package) -> bool:
    texts = (re.findall(r"<f\b[^>]*>([^<]+)", book.raw(name).decode()) for name in book.paths)
    return any(OUR_CALL.search("\n".join(formulas)) for formulas in texts)


def has_unsaved(book: Package) -> bool:
    return any(b"<f" in book.raw(name) and _UNSAVED.search(book.raw(name)) for name in book.paths)
