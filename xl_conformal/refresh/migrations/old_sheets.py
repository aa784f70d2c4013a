"""The old Board and Workings. Each goes, unless its owner has put something on it or reads it."""

from collections.abc import Iterable

from ...templates.landmarks import OUR_AREAS, kept_area, named_area
from ...templates.pacing import terms
from ...xlsx import drawings, formula_text, markup
from ...xlsx.addresses import Area, Place
from ...xlsx.cell import Formula
from . import names
from .survey import FAN_POINTS, LEVEL_POINTS, Survey

GONE = "Gone"
BANNER = (
    "From an earlier format, and kept for what you had on it or read from it. A figure of ours "
    f'that shows "{GONE}", #N/A or nothing is no longer worked out.'
)
_LEVEL = {"E": "w_audit_row", "F": "w_level", "G": "w_aim"}
_FAN = dict(
    zip("JKLMNO", "fan_date fan fan_base fan_band quoted_lower quoted_upper".split(), strict=True)
)


def free_title(title: str, tabs: Iterable[str]) -> str:
    taken = {tab.lower() for tab in tabs}
    titles = (title[:31], *(f"{title[:27]} {number}" for number in range(2, len(taken) + 2)))
    return next(title for title in titles if title.lower() not in taken)


def _is_wanted(old: Survey, title: str) -> bool:
    book, name = old.book, old.sheets[title]
    sheet, root = book[name], book.surroundings(name)
    filled = {Place(name, c, row) for c in list(sheet.cells) for row in sheet.filled_rows(c)}
    theirs = [
        at
        for at in filled - old.ours[title]
        if sheet.formula(*at[1:]) or (at != old.show_cell and book.value(at) not in (None, ""))
    ]
    charts = [
        chart for chart in drawings.charts_on(book, name) if chart.part not in old.charts.values()
    ]
    rules = [v for v in root.iter("{*}dataValidation") if v.findtext("{*}formula1") != "shows"]
    rules += root.iter("{*}conditionalFormatting")
    # A link to its first cell may as well lead to the new sheet.
    read = [area for area in old.reads if area.sheet == name and area != Area(name, 1, 1, 1, 1)]
    local = [local for local in book.names(name) if not local.startswith("_xlnm.")]
    behind = old.has_macros and title == "Board"
    return any((theirs, charts, rules, read, local, behind, drawings.has_attachments(book, name)))


def retire(old: Survey) -> list[str]:
    """Rewrite those that are wanted, and choose the names that they will be kept under."""
    book, notes = old.book, []
    for title, equivalent in (("Board", _on_board), ("Workings", _on_workings)):
        if title not in old.sheets or not _is_wanted(old, title):
            continue
        name = old.sheets[title]
        # Whether the forecasts are ours never changes, and is needed to read the history.
        cells = sorted(old.ours[title] - {named_area(book, "picked_up").corner})
        formulas = {at: equivalent(old, at) for at in cells}
        for at, formula in formulas.items():
            _rewrite(old, at, formula, keep_text=title == "Board")
        if (banner := Place(name, "A", 2)) in old.ours[title]:
            book.write(banner, BANNER)
        if title == "Board":
            _hand_over_board(old)
        old.renamed[title] = new = free_title(f"Old {name}", book.tabs)
        notes.append(f'Things of yours are on "{name}" or read it, so it is kept as "{new}".')
        if old.has_macros or "indirect" in old.words:
            notes.append(f'A macro or INDIRECT that spells "{name}" must now spell "{new}".')
    return notes


def _rewrite(old: Survey, at: Place, formula: Formula | None, keep_text: bool) -> None:
    book, value = old.book, old.book.value(at)
    if formula:
        book.write(at, None, formula)
    elif isinstance(value, str) and not book[at.sheet].formula(*at[1:]):
        return
    elif old.is_read(at.area):
        # Text would count as 0 in a sum or a chart.
        book.write(at, None, Formula("NA()"))
    else:
        book.write(at, GONE if keep_text and value not in (None, "") else None)


def _on_board(old: Survey, at: Place) -> Formula | None:
    """Its own formula, if every name in that has an equivalent."""
    text = old.board_formulas.get(at, "").replace("h_place", "h_days")
    if (area := kept_area(old.book, "headline")) and area.corner == at:
        return Formula("sentence")
    if "MATCH(" in text and "h_open_no" in text:
        return _line_row(old, at)
    if old.book[at.sheet].value("A", at.row) == "Auto":
        # Format 1 claimed that of the auto band, which now claims nothing.
        text = text.replace('"long run"', '"none"')
    used = formula_text.words(text) & set(old.names)
    if not text or not all(names.equivalent(old, name) for name in used):
        return None
    return Formula(formula_text.with_names(text, {n: names.stand_in(old, n) for n in used}))


def _line_row(old: Survey, at: Place) -> Formula | None:
    """The open editions keep their old order, which is that of their first rows."""
    if not (header := kept_area(old.book, "xlc_open")):
        return None
    line = f"ROWS({at.column}${header.top}:{at.column}{at.row - 1})"
    edition = f'SMALL(IF((e_no<>"")*(e_actual=""),e_no,1E+9),{line})'
    row = terms.latest_row(terms.Where("no", "=", edition))
    return Formula(
        f'IF({line}>COUNT(e_no)-COUNT(e_actual),"",{row}-1)',
        f' t="array" ref="{at.column}{at.row}"',
    )


def _on_workings(old: Survey, at: Place) -> Formula | None:
    if not old.is_read(at.area):
        return None
    level, fan = (Area.of(at.sheet, ref) for ref in (LEVEL_POINTS, FAN_POINTS))
    if level.holds(at.area):
        return Formula(terms.at(_LEVEL[at.column], str(at.row - level.top + 1)))
    if fan.holds(at.area) and at.column in _FAN and not old.backtested:
        name = f"w_{_FAN[at.column]}"
        return Formula(terms.at(name, f"MAX(1,ROWS({name})-{fan.bottom - at.row})"))
    named = (name for name in old.names if kept_area(old.book, name) == at.area)
    return next((Formula(names.stand_in(old, name)) for name in named), None)


def _hand_over_board(old: Survey) -> None:
    """The chart and the choice of show are on the new one."""
    book, name = old.book, old.sheets["Board"]
    if "Board" in old.charts:
        drawings.remove_chart(book, name, old.charts["Board"])
    with book.editing(book.paths[name]) as root:
        for listed in root.findall("{*}dataValidations"):
            listed[:] = [rule for rule in listed if rule.findtext("{*}formula1") != "shows"]
            listed.set("count", str(len(listed)))
            if not len(listed):
                markup.remove(listed)
    if old.show_cell and not old.show_is_formula:
        book.write(old.show_cell, None, Formula('show&""'))
    if claimed := kept_area(book, f"{OUR_AREAS}_board"):
        book.set_name(f"{OUR_AREAS}_old_board", claimed.absolute)
