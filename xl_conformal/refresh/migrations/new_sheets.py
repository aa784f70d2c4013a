"""The sheets that format 3 brings, copied from an empty workbook that suits the history."""

from ... import reading
from ...checks.errors import naming
from ...history import live, sample
from ...history.table import Hints
from ...templates.create import packaged
from ...templates.landmarks import named_area
from ...templates.pacing.kind import Kind
from ...templates.pacing.rows import Rows
from ...templates.pacing.sheets import build
from ...xlsx import tabs
from ...xlsx.addresses import area_of
from ...xlsx.cell import Formula
from ...xlsx.package import Package
from . import old_sheets
from .survey import Survey

_STAYING = ("Pacing history", "Settings", "Summary", "Coverage")


def _model(old: Survey) -> Package:
    rows = Rows(old.book)
    rows.read()
    chosen = rows.settings
    # An emptied workbook may be about to get its rows from an append.
    entries = (
        rows.entries if rows.entries.rows.size else reading.read(sample.sample_rows(), Hints())
    )
    with naming(f'Sheet "{rows.table.name}"'):
        history = live.prepared(entries, chosen.since, old.picked_up and entries is rows.entries)
    kind = Kind.of(history, "auto_lower" in old.calculated, chosen.plus_minus is not None)
    kind = kind._replace(picked_up=old.picked_up)
    return packaged(build.empty_workbook(kind, chosen, build.first_show(history)))


def _give_titles(old: Survey, model: Package) -> dict[str, str]:
    """A new sheet takes the name of the one that it replaces, and none that the owner has."""
    freed = {old.sheets[title] for title in old.sheets.keys() & {"Board", "Workings"}}
    theirs = [*(set(old.book.tabs) - freed), *old.renamed.values()]
    titles = {}
    for title in [tab for tab in model.tabs if tab not in _STAYING]:
        others = [*model.tabs, *freed - {old.sheets.get(title)}]
        taken = [*theirs, *(tab for tab in others if tab != title)]
        titles[title] = name = old_sheets.free_title(old.sheets.get(title, title), taken)
        if name != title:
            tabs.rename_sheet(model, title, name)
    return titles


def add(old: Survey) -> Package:
    """Returns the workbook that they came from."""
    book, model = old.book, _model(old)
    board = old.sheets.get("Board")
    position = book.tabs.index(board) if board else 0
    view = book.index.find("{*}bookViews/{*}workbookView")
    opens_on_board = board and int(0 if view is None else view.get("activeTab", 0)) == position
    titles = _give_titles(old, model)
    for title, name in old.renamed.items():
        tabs.rename_sheet(book, old.sheets[title], name)
    # Outlook goes first, since the old Board may be the only sheet that is not hidden.
    for title in sorted(titles, key=lambda title: title != "Outlook"):
        if title in old.sheets and title not in old.renamed:
            tabs.remove_sheet(book, old.sheets[title], keep_references=True)
        at = position if title in ("Board", "Outlook") else len(book.tabs)
        tabs.copy_sheet(model, titles[title], book, at)
    for name, text in model.names().items():
        if (area := area_of(text)) and area.sheet in titles.values():
            book.set_name(name, text)
    if opens_on_board:
        tabs.activate(book, titles["Board"])
    _choose(old)
    return model


def _choose(old: Survey) -> None:
    book, at = old.book, named_area(old.book, "show").corner
    if old.show_cell and old.show_is_formula:
        # It stays where its references mean what they did.
        kept = old.show_cell._replace(sheet=old.renamed.get("Board", old.show_cell.sheet))
        book.write(at, old.show, Formula(kept.area.absolute))
    elif old.show is not None:
        book.write(at, old.show)
