"""Give "Pacing history" the columns of format 3, moving none that stays."""

from ...checks.errors import InputError
from ...history.columns import squeezed
from ...templates.landmarks import named_value
from ...templates.pacing import history_columns
from ...templates.tables import Column, Table
from ...xlsx import columns, rules
from ...xlsx.addresses import Area, Place, area_of, column_letters, column_number
from ...xlsx.cell import Formula, Scalar
from ...xlsx.package import Package
from ...xlsx.sheet import Sheet
from . import released
from .survey import Survey

# Each new column that is in view looks like this old one. The working columns look like Key.
_LOOKS_LIKE = {"target": "actual", "lean": "alpha"}
_NUMERIC = "as_of outcome_date forecast actual published_lower published_upper days_out to_date"


def typed_over(table: Table, key: str, row: int) -> InputError:
    return InputError(
        f'Sheet "{table.name}", cell {table.letters[key]}{row}: "{table.columns[key].title}" is '
        "calculated, and this cell has been typed over. Move that to a column of your own, or "
        "clear it."
    )


def _could_be_ours(key: str, value: Scalar) -> bool:
    if key.endswith("status"):
        return bool(released.STATUS.match(str(value)))
    if isinstance(value, str):
        return value in released.WORDS or key in ("key", "show")
    return key != "check"


def _has_our_formula(sheet: Sheet, letter: str) -> set[int]:
    """The rows that do. One that borrows its formula is whose the lender is."""
    known = set(released.FINGERPRINTS["Pacing history"])
    formulas = {row: f for row in sheet.formula_rows(letter) if (f := sheet.formula(letter, row))}
    spelled = (row for row, formula in formulas.items() if formula.text)
    ours = {row for row in spelled if released.fingerprint(sheet, letter, row) in known}
    lent = {formulas[row].setting("si") for row in ours} - {""}
    return ours | {row for row, formula in formulas.items() if formula.setting("si") in lent}


def refuse_edits(old: Survey) -> None:
    """Nothing of the owner's may be in the columns that are about to be emptied."""
    table, sheet = old.table, old.table.sheet
    for key in old.calculated:
        letter = table.letters[key]
        held_values = key in released.VALUES or (old.as_values and key not in released.ALWAYS_LIVE)
        others = set(sheet.filled_rows(letter)) - _has_our_formula(sheet, letter)
        for row in sorted(row for row in others if row > table.top):
            value = sheet.value(letter, row)
            could_be_ours = value in (None, "") or (held_values and _could_be_ours(key, value))
            if sheet.formula(letter, row) or not could_be_ours:
                raise typed_over(table, key, row)
    if old.picked_up:
        for row in sorted(sheet.formula_rows(table.letters["forecast"])):
            raise typed_over(table, "forecast", row)


def _readers_of_hidden(old: Survey, going: list[str]) -> list[str]:
    """A hidden column's place may be given to another, so nothing may go on reading it."""
    table, notes = old.table, []
    hidden = {
        key: Area.down(table.name, table.letters[key])
        for key in going
        if key not in released.VISIBLE
    }
    steps = {
        column_number(table.letters[key]) for key in old.calculated if key not in released.VISIBLE
    }
    for area in (area for area in old.reads if area.sheet == table.name):
        key = next((key for key, column in hidden.items() if column.overlaps(area)), None)
        if key is None:
            continue
        site = old.reads[area]
        who = (
            f"{site.sheet}!{column_letters(site.column)}{site.row}"
            if site.row
            else "A name, chart or rule of yours"
        )
        if steps.issuperset(range(area.left, area.right + 1)):
            raise InputError(
                f'{who} reads column {table.letters[key]} of "{table.name}" '
                f'("{table.columns[key].title}"), a working step that the upgrade removes. Point '
                "it at a visible column, or paste its value."
            )
        notes.append(
            f'{who} could read the hidden working columns of "{table.name}", from '
            f"{table.letters[key]} on, which have changed. Check it if it does."
        )
    return notes[:1]


def _own_target(old: Survey) -> str | None:
    """The letter of a column of the owner's that is headed Target, and holds only numbers."""
    table, sheet = old.table, old.table.sheet
    for letter in sorted(sheet.cells, key=column_number):
        if squeezed(sheet.value(letter, table.top)) == "target":
            for row in sorted(row for row in sheet.filled_rows(letter) if row > table.top):
                value = sheet.value(letter, row)
                if value not in (None, "") and not (
                    isinstance(value, float) and table.values("as_of", [row])[0]
                ):
                    raise InputError(
                        f'Sheet "{table.name}", cell {letter}{row}: the upgrade takes a column '
                        f'headed "Target" for each edition\'s budget, and found "{value}". Rename '
                        "your column."
                    )
            return letter
    return None


def rearrange(old: Survey) -> list[str]:
    book, table, sheet = old.book, old.table, old.table.sheet
    going = [key for key in old.calculated if key not in old.staying]
    notes, end = _readers_of_hidden(old, going), max(table.last_filled(["row"]), table.first)
    letters = {key: letter for key, letter in table.letters.items() if key not in going}
    if target := _own_target(old):
        letters["target"] = target
        notes.append(f'Your column "Target" ({target}) now gives the Board its budgets.')
    for key in (*old.staying, *["forecast"] * old.picked_up):
        for row in sheet.filled_rows(letters[key]):
            if row > table.top:
                sheet.write(letters[key], row, None)
    if old.picked_up:
        _restyle_forecasts(table)
    for key in going:
        _empty(table, table.letters[key])

    free = {table.letters[key]: key in released.VISIBLE for key in going}
    for column in history_columns.layout(old.picked_up).columns:
        if column.key not in letters and not column.optional:
            letters[column.key] = letter = _take_place(free, column, letters["miss"])
            _add_column(table, column, letter)
    # A refresh knows by this column how far the formulas reach.
    for row in range(table.first, end + 1):
        sheet.write(letters["row"], row, None, Formula("ROW()"))
    book.point_names(
        {f"h_{k}": Area.down(table.name, at, table.top, end) for k, at in letters.items()}
    )
    _reset_print_area(table)
    if gone := [f'"{released.VISIBLE[key]}"' for key in going if key in released.VISIBLE]:
        notes.append(f"Columns that nothing of yours read have gone: {', '.join(gone)}.")
    return notes


def _restyle_forecasts(table: Table) -> None:
    """They no longer look like inputs, except where the owner has formatted a cell."""
    sheet, letter, model = table.sheet, table.letters["forecast"], table.letters["lower"]
    usual = table.column_style("forecast")
    for row in [row for row in sheet.cells[letter] if row > table.top]:
        if sheet.style(letter, row) == usual:
            sheet.clear(letter, range(row, row + 1))
            sheet.write(letter, row, None, style=sheet.style(model, table.first))


def _empty(table: Table, letter: str) -> None:
    """From its heading down, and out of sight unless the owner has something above it."""
    book, sheet = table.book, table.sheet
    sheet.clear(letter, range(table.top, max(sheet.cells[letter]) + 1))
    if not sheet.filled_rows(letter):
        columns.set_column(book, table.name, letter, hidden=True)
    if _retitle_in_tables(table, letter, title := f"Unused {letter}"):
        sheet.write(letter, table.top, title)


def _take_place(free: dict[str, bool], column: Column, miss: str) -> str:
    """`free` says whether each place was in view. A column in view takes such a place if it can."""
    in_view = column.look != "working"
    near = column_number(miss) if column.key == "lean" else 0
    letter = min(free, key=lambda at: (free[at] != in_view, abs(column_number(at) - near)))
    del free[letter]
    return letter


def _add_column(table: Table, column: Column, letter: str) -> None:
    book, sheet, in_view = table.book, table.sheet, column.look != "working"
    model = table.letters[_LOOKS_LIKE.get(column.key, "key")]
    _retitle_in_tables(table, letter, column.title)
    sheet.clear(letter, range(table.top, table.top + 1))
    sheet.write(letter, table.top, column.title, style=sheet.style(model, table.top))
    sheet.write(letter, table.first, None, style=sheet.style(model, table.first))
    columns.set_column(book, table.name, letter, column.width, not in_view, int(not in_view))


def _retitle_in_tables(table: Table, letter: str, title: str) -> bool:
    """An Excel table keeps its own list of its headings. Returns whether the column is in one."""
    book, heading = table.book, Place(table.name, letter, table.top).area
    holders = [theirs for theirs in book.tables(table.name) if theirs.area.holds(heading)]
    for theirs in holders:
        with book.editing(theirs.path) as root:
            listed = root.findall("{*}tableColumns/{*}tableColumn")
            entry = listed[heading.left - theirs.area.left]
            for other in listed:
                if other is not entry and other.attrib["name"].lower() == title.lower():
                    raise InputError(
                        f'Sheet "{table.name}": the upgrade adds a column "{title}" to your table, '
                        "which has one already. Rename yours."
                    )
            entry.set("name", title)
            entry[:] = entry.findall("{*}extLst")
    return bool(holders)


def _reset_print_area(table: Table) -> None:
    """So that a refresh takes it for ours again, if it was."""
    area = area_of(table.book.names(table.name).get("_xlnm.Print_Area", ""))
    if area and (area.left, area.top, area.right) == (1, 1, column_number(table.letters["level"])):
        table.book.repoint("_xlnm.Print_Area", area.resized(2, 1).absolute, table.name)


def add_rules(book: Package, model: Package) -> None:
    """Target takes only numbers, and text is marked in any column of numbers or dates."""
    layout = history_columns.layout(bool(named_value(book, "picked_up")))
    table, made = Table(book, layout), Table(model, layout)
    for key in (*_NUMERIC.split(), "target"):
        origin = Place(made.name, made.letters[key], made.first)
        onto = Area.down(table.name, table.letters[key], table.first)
        rules.copy_conditional_formats(model, origin, book, onto)
    if not _has_validation(book, onto):
        rules.copy_validation(model, origin, book, onto)


def _has_validation(book: Package, area: Area) -> bool:
    found = book.surroundings(area.sheet).iter("{*}dataValidation")
    return any(area.overlaps(at) for rule in found for at in rules.applies_to(rule, area.sheet))
