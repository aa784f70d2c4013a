"""A sheet's data validations and conditional formats.

A rule's formulas are written for the top left corner of the cells that it applies to.
"""

from collections.abc import Sequence
from copy import deepcopy
from functools import reduce

from . import formula_text, markup, mentions, styles
from .addresses import Area, Place
from .markup import Element
from .package import Package
from .sheet import LAYOUT


def applies_to(rule: Element, sheet: str) -> list[Area]:
    """The newer kind of rule, kept in a sheet's extensions, has its ranges in a child."""
    refs = rule.get("sqref") or rule.findtext("{*}sqref") or ""
    return [Area.of(sheet, ref) for ref in refs.split()]


def formulas_over(rule: Element, areas: Sequence[Area]) -> list[str]:
    """Its formulas, with each reference grown to all that it reads for any cell of `areas`."""
    shape = reduce(Area.joined, areas).shape
    return [formula_text.filled(text, *shape) for text in mentions.in_element(rule)]


def copy_validation(source: Package, origin: Place, target: Package, onto: Area) -> None:
    """Give `onto` the validation of the cell `origin`, in place of any that it has.

    As when pasting, references without a dollar sign move with it.
    """
    rule = _copies(source, origin, "{*}dataValidations/{*}dataValidation", onto)[0]
    with target.editing(target.paths[onto.sheet]) as root:
        # A cell can have only one.
        for old in list(root.iter("{*}dataValidation")):
            areas = applies_to(old, onto.sheet)
            if left := [piece for area in areas for piece in area.without(onto)]:
                if left != areas:
                    _apply(old, left)
            else:
                _remove(old)
        markup.child(root, "dataValidations", LAYOUT).append(rule)
        for listed in root.iter("{*}dataValidations"):
            listed.set("count", str(len(listed)))


def copy_conditional_formats(source: Package, origin: Place, target: Package, onto: Area) -> None:
    """The same for all the conditional formats of `origin`. They rank after those already there."""
    blocks = _copies(source, origin, "{*}conditionalFormatting", onto)
    rules = [rule for block in blocks for rule in block.iterfind("{*}cfRule")]
    with target.editing(target.paths[onto.sheet]) as root:
        last = max(map(_priority, root.iter("{*}cfRule")), default=0)
        for priority, rule in enumerate(sorted(rules, key=_priority), last + 1):
            rule.set("priority", str(priority))
            if index := rule.get("dxfId"):
                rule.set("dxfId", styles.copy_dxf(source, index, target))
            # A data bar points at newer settings, which stay behind.
            rule[:] = [part for part in rule if markup.local_name(part) != "extLst"]
        for block in blocks:
            markup.insert(root, block, LAYOUT)


def _priority(rule: Element) -> int:
    return int(rule.get("priority", 0))


def _copies(source: Package, origin: Place, path: str, onto: Area) -> list[Element]:
    rules = [
        deepcopy(rule)
        for rule in source.surroundings(origin.sheet).iterfind(path)
        if any(map(origin.area.overlaps, applies_to(rule, origin.sheet)))
    ]
    if not rules:
        raise LookupError(f"{origin} has no such rule to copy.")
    for rule in rules:
        _apply(rule, [onto])
    return rules


def _apply(rule: Element, areas: Sequence[Area]) -> None:
    old, new = reduce(Area.joined, applies_to(rule, "")), reduce(Area.joined, areas)
    down, across = new.top - old.top, new.left - old.left
    mentions.change_element(rule, lambda text: formula_text.moved(text, down, across))
    refs = " ".join(area.ref for area in areas)
    if (newer := rule.find("{*}sqref")) is None:
        rule.set("sqref", refs)
    else:
        newer.text = refs


def _remove(element: Element) -> None:
    """With each list that it leaves empty, since an empty one is not valid."""
    parent = element.getparent()
    assert parent is not None
    parent.remove(element)
    if not len(parent):
        _remove(parent)
