"""Settings, Summary and Coverage stay where they are. Only cells that are still ours change."""

from ...templates.landmarks import kept_area, named_area
from ...templates.pacing import coverage, settings, summary
from ...templates.tables import Table
from ...xlsx import formula_text, mentions, rules
from ...xlsx.addresses import Area, Place, column_letters
from ...xlsx.cell import Formula
from ...xlsx.package import Package
from . import released
from .history import typed_over
from .survey import Survey


def add_published_alpha(book: Package) -> None:
    """Format 1 had no such setting, and took the published bands to claim alpha."""
    alpha, model = named_area(book, "alpha"), named_area(book, "gamma").corner
    if kept_area(book, "published_alpha") not in (None, alpha):
        return
    sheet, row = book[model.sheet], named_area(book, "since").top + 1
    middle = model.area.left
    letters = [column_letters(number) for number in range(max(middle - 1, 1), middle + 2)]
    if any(sheet.value(c, row) is not None or sheet.formula(c, row) for c in letters):
        row = max(map(sheet.last_filled_row, list(sheet.cells))) + 2
    label, _, meaning = settings.CELLS["published_alpha"]
    for letter, text in zip(letters[::-1], (meaning, None, label), strict=False):
        sheet.clear(letter, range(row, row + 1))
        sheet.write(letter, row, text, style=sheet.style(letter, model.row))
    sheet.write(model.column, row, book.value(alpha.corner), Formula("alpha"))
    sheet.set_height(row, 30)
    book.set_name("published_alpha", model._replace(row=row).area.absolute)


def update(old: Survey, model: Package) -> None:
    _update_settings(old, model)
    if "Summary" in old.sheets:
        _update_summary(old)
    if "Coverage" in old.sheets:
        _update_coverage(old)
    for title in old.sheets.keys() & {"Settings", "Summary", "Coverage"}:
        for row in (1, 2):
            at = Place(old.sheets[title], "A", row)
            if at in old.ours[title] and not old.book[at.sheet].formula("A", row):
                old.book.write(at, model[title].value("A", row))


def _reword(old: Survey, title: str, cell: Area, label: str, meaning: str) -> None:
    for column, text in ((max(cell.left - 1, 1), label), (cell.left + 1, meaning)):
        at = cell._replace(left=column).corner
        if at != cell.corner and at in old.ours[title]:
            old.book.write(at, text)


def _update_settings(old: Survey, model: Package) -> None:
    book, ours = old.book, old.ours["Settings"]
    for name, (label, _, meaning) in settings.CELLS.items():
        area = named_area(book, name)
        _reword(old, "Settings", area, label, meaning)
        if name in ("score", "floor_at", "published_alpha"):
            rules.copy_validation(model, named_area(model, name).corner, book, area)
    for at in ours:
        number, dot, _ = str(book.value(at)).partition(". ")
        if dot and number.isdigit():
            book.write(at, f"{number}. {settings.STEPS[int(number) - 1]}")


def _update_summary(old: Survey) -> None:
    book = old.book
    for name, formula in summary.FORMULAS.items():
        area = kept_area(book, name)
        if area and area.corner in old.ours["Summary"]:
            book.write(area.corner, None, Formula(formula))
        if area and name in summary.FIGURES:
            label, _, _, meaning = summary.FIGURES[name]
            _reword(old, "Summary", area, label, meaning)
    if "Summary" in old.charts:
        was = old.renamed.get("Workings", old.sheets["Workings"])
        now = named_area(book, "picked_up").sheet
        mentions.change_part(
            book, old.charts["Summary"], lambda text: formula_text.renamed(text, was, now)
        )


def _update_coverage(old: Survey) -> None:
    """Its values make way for formulas."""
    book, table = old.book, Table(old.book, coverage.LAYOUT)
    for at in old.ours["Coverage"]:
        if table.sheet.formula(*at[1:]):
            book.write(at, None, Formula(coverage.WITHHELD))
    bands = table.sheet.filled_rows(table.letters["band"])
    rows = [row for row in bands if table.values("band", [row])[0] in coverage.NAMES.values()]
    for column in coverage.COLUMNS:
        letter = table.letters[column.key]
        for row, value in zip(rows, table.values(column.key, rows), strict=True):
            is_note = (
                column.look == "number"
                and isinstance(value, str)
                and value not in ("", *released.WORDS)
            )
            if is_note or table.sheet.formula(letter, row):
                raise typed_over(table, column.key, row)
            table.sheet.write(letter, row, None)
        last = max(rows, default=table.first)
        book.point_names(
            {coverage.LAYOUT.name(column.key): Area.down(table.name, letter, table.first, last)}
        )
