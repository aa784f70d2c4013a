"""Every cell that a formula could read, found without working it out. It errs toward too many."""

from collections.abc import Iterator
from functools import reduce

from ..addresses import Area
from .references import Elsewhere, References, Site
from .syntax import UNREADABLE, Call, Node, Reference
from .values import Unknown

_READ_ANYWHERE = (UNREADABLE, "INDIRECT")
_READ_NEARBY = ("OFFSET",)
# These stretch a later range to the size of an earlier one, by the positions of the two.
_STRETCH = {"SUMIF": (0, 2), "AVERAGEIF": (0, 2), "LOOKUP": (1, 2)}
_BY_POSITION = (
    *_READ_ANYWHERE,
    *_READ_NEARBY,
    "INDEX",
    "TAKE",
    "DROP",
    "CHOOSEROWS",
    "HLOOKUP",
    "ROW",
)


def reach(node: Node, site: Site, references: References) -> list[Area]:
    try:
        if isinstance(node, Reference):
            target = references.resolve(node.text, site)
            return target if isinstance(target, list) else reach(target, site.in_name(), references)
    except Elsewhere:
        return []
    except Unknown:
        node = Call(UNREADABLE)
    if not isinstance(node, Call):
        return []
    if node.name in _READ_ANYWHERE:
        return [Area.whole(sheet) for sheet in references.sheets]
    each = [reach(argument, site, references) for argument in node.arguments]
    areas = [area for areas in each for area in areas]
    sheets = {area.sheet for area in areas}
    if node.name in _READ_NEARBY:
        return [Area.whole(sheet) for sheet in sheets]
    if node.name == ":":
        return [reduce(Area.joined, (a for a in areas if a.sheet == sheet)) for sheet in sheets]
    if node.name in _STRETCH and len(each) > 2:
        models, stretched = (each[position] for position in _STRETCH[node.name])
        areas += [area.resized(*model.shape) for model in models for area in stretched]
    if _is_named_function(node, site, references):
        areas += reach(Reference(node.name), site, references)
    return areas


def _is_named_function(call: Call, site: Site, references: References) -> bool:
    """A LAMBDA may read cells of its own. One that calls itself is followed only so far."""
    defined = any((scope, call.name.lower()) in references.names for scope in (None, site.sheet))
    return defined and site.names_deep < 3


def calls(node: Node) -> Iterator[Call]:
    if isinstance(node, Call):
        yield node
        for argument in node.arguments:
            yield from calls(argument)


def counted_into(node: Node, site: Site, references: References) -> list[Area]:
    """The areas where the formula picks a row by its number, as INDEX(E:E,40) does."""
    areas = []
    for call in calls(node):
        row = call.arguments[1:2] if call.name == "INDEX" else ()
        searches = any(inner.name in ("MATCH", "XMATCH") for node in row for inner in calls(node))
        if call.name in _BY_POSITION and not searches:
            areas += reach(call, site, references)
    return areas
