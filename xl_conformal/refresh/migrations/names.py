"""Defined names: the owner's that format 3 needs, and ours that have gone or changed meaning."""

import re
from collections.abc import Mapping

from ...checks.errors import InputError
from ...sheet.lambdas import BODIES
from ...templates.pacing import history_columns, owned, pickup, retired, workings
from ...xlsx import formula_text, links, markup, mentions
from ...xlsx.addresses import quoted
from ...xlsx.package import Package
from .survey import Survey

_KEYS = (*(c.key for c in history_columns.layout().columns), *retired.COLUMNS, *workings.WATCHED)
_NEW = {
    *owned.NAMES,
    *workings.FACTS,
    *pickup.STAND_INS,
    *(f"h_{key}" for key in (*_KEYS, "every_date")),
    "scorable",
    "published_alpha",
}
# These mean in format 3 what they did before.
SAME = """show warning stale settings_ok needed out_of_order faulty unfilled picked_up backtested
    scores_from audit_alpha judged_from judged_days dates_judged stretches_say independent
    grid_step""".split()
_EQUIVALENTS = {
    "headline": "sentence",
    "as_values": "NOT(live)",
    "shows": "w_series",
    "chosen_show": "INDEX(e_series,chosen_no)",
    "chosen_row": "MAX(chosen_row-1,0)",
    "stretch_misses": "w_misses",
    "stretch_leans": "w_leans",
}
STAND_IN = "xlc_old_"
_IS_LEARNED = "IF(stale,FALSE,COUNT(s_learned)>0)"


def _is_new(name: str) -> bool:
    """Every name that starts with s_ may come to be a column of Stored."""
    return name.lower() in _NEW or name.lower().startswith("s_")


def _every_name(book: Package) -> list[str]:
    return [name for scope in (None, *book.paths) for name in book.names(scope)]


def _table_names(book: Package) -> list[str]:
    return [t.root.attrib["displayName"] for sheet in book.paths for t in book.tables(sheet)]


def _free(book: Package, name: str) -> str:
    taken = {other.lower() for other in (*_every_name(book), *_table_names(book))}
    while name.lower() in taken:
        name += "_"
    return name


def _rename(book: Package, new: Mapping[str, str]) -> None:
    """In every scope and every formula. `new` has the old names in lower case."""
    if new:
        for element in book.index.iterfind("{*}definedNames/{*}definedName"):
            element.set("name", new.get(element.attrib["name"].lower(), element.attrib["name"]))
        mentions.change_all(book, lambda text: formula_text.with_names(text, new))


def rename_clashes(old: Survey) -> list[str]:
    book, ours = old.book, {*old.names, *["published_alpha"] * (old.number > 1)}
    for name in filter(_is_new, _table_names(book)):
        raise InputError(
            f'Its upgrade needs the name "{name}", which a table of yours has. Rename the table, '
            "under Table Design."
        )
    clashes = {n.lower(): n for n in _every_name(book) if _is_new(n) and n.lower() not in ours}
    pivots = (markup.parsed(book.parts[p]) for p in links.of_kind(book, "pivotCacheDefinition"))
    pivoted = {s.get("name", "").lower() for root in pivots for s in mentions.sheet_sources(root)}
    for key, name in clashes.items():
        if old.has_macros or "indirect" in old.words or key in pivoted:
            raise InputError(
                f'Its upgrade needs the name "{name}", and a macro, a pivot table or INDIRECT may '
                "rely on yours. Rename yours in Name Manager, and wherever they spell it."
            )
    new = {key: _free(book, f"my_{name}") for key, name in clashes.items()}
    _rename(book, new)
    return [f'Your name "{clashes[key]}" is now "{name}".' for key, name in new.items()]


def equivalent(old: Survey, name: str) -> str | None:
    """A formula of format 3 for an old name of ours, if it has one."""
    key = name.partition("_")[2]
    if name in SAME:
        return name
    if name.startswith("h_"):
        return _column(old, key)
    if name.startswith("shown_"):
        ranked, auto = _column(old, key), _column(old, f"auto_{key}")
        if "auto_lower" not in old.calculated:
            return ranked
        return ranked and auto and f'IF(AND(score="relative",{_IS_LEARNED}),{auto},{ranked})'
    return _EQUIVALENTS.get(name)


def _column(old: Survey, key: str) -> str | None:
    """From the first row to the last one used. Format 3's names take in the heading and more."""
    table, sheet = old.table, quoted(old.table.name)
    if key not in table.letters or (key in old.calculated and key not in old.staying):
        return None
    letter, dates = table.letters[key], table.letters["as_of"]
    last = f"MATCH(1E+99,{sheet}!${dates}:${dates})"
    return f"{sheet}!${letter}${table.first}:INDEX({sheet}!${letter}:${letter},{last})"


def stand_in(old: Survey, name: str) -> str:
    """A name that goes on meaning what an old one did, or else is #N/A."""
    if name in SAME:
        return name
    old.stand_ins[STAND_IN + name] = equivalent(old, name) or "NA()"
    return STAND_IN + name


def redirect(old: Survey) -> list[str]:
    """Point the owner's formulas at stand-ins for the names of ours that they use."""
    used = [name for name in old.names if name in old.words and name not in SAME]
    ours = {name: text for name, text in old.book.names().items() if name in used}
    _rename(old.book, {name: STAND_IN + name for name in used})
    for name in used:
        stand_in(old, name)
    # Until they are removed, these still say where our cells are.
    for name, text in ours.items():
        old.book.set_name(name, text)
    return [
        f'Our name "{name}" has gone, so what you had that used it now shows #N/A.'
        for name in used
        if not equivalent(old, name)
    ]


def replace(old: Survey) -> None:
    """The stand-ins come, and ours go, but for the one that says how to read the history."""
    for name in set(old.names) - {"picked_up"}:
        old.book.remove_name(name)
    for name, meaning in old.stand_ins.items():
        old.book.set_name(name, meaning)
    _free_lambdas(old.book)


def _free_lambdas(book: Package) -> None:
    """Not every program lets a LAMBDA's variable hide a defined name."""
    for name in BODIES.keys() & book.names().keys():
        variable = r"(?<=_xl(?:pm|op)\.)\w+"
        book.set_name(
            name, re.sub(variable, lambda v: v[0] + "_" * _is_new(v[0]), book.names()[name])
        )
