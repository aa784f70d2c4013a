"""Carrying styles from one workbook to another, where every index already in use stays as it is.

An index is text, as `Sheet.style` gives it and `Sheet.write` takes it.
"""

from collections.abc import Hashable, Iterable
from copy import deepcopy

from ..checks.errors import InputError
from . import markup
from .markup import Element
from .package import INDEX, Package

_ORDER = "numFmts fonts fills borders cellStyleXfs cellXfs cellStyles dxfs".split()
_LISTS = {"fontId": "fonts", "fillId": "fills", "borderId": "borders"}
_FIRST_CUSTOM_FORMAT = 164


def _path(book: Package) -> str:
    paths = [path for path in book.linked(INDEX, "styles").values() if path in book.parts]
    if not paths:
        raise InputError("It has no styles. Open it in Excel and save it.")
    return paths[0]


def _format_codes(root: Element) -> dict[str, str]:
    formats = root.iterfind("{*}numFmts/{*}numFmt")
    return {entry.attrib["numFmtId"]: entry.attrib["formatCode"] for entry in formats}


def _meaning(element: Element) -> Hashable:
    """The same for two elements that differ only in the order of what they hold."""
    return str(element.tag), frozenset(element.items()), frozenset(map(_meaning, element))


class _Merger:
    def __init__(self, source: Package, target: Element) -> None:
        self.source, self.target = markup.parsed(source.parts[_path(source)]), target
        if self.source.tag != target.tag:
            raise InputError("It is a Strict Open XML workbook. Save it as an Excel Workbook.")
        self.positions: dict[str, dict[Hashable, int]] = {}

    def _copy(self, kind: str, index: str) -> Element:
        return deepcopy(self.source.findall(f"{{*}}{kind}/*")[int(index or 0)])

    def _place(self, kind: str, element: Element) -> str:
        """Its index in the target's list of that kind, at the end unless it is there already."""
        listed = markup.child(self.target, kind, _ORDER)
        if kind not in self.positions:
            self.positions[kind] = {_meaning(e): at for at, e in reversed(list(enumerate(listed)))}
        position = self.positions[kind].setdefault(_meaning(element), len(listed))
        if position == len(listed):
            listed.append(element)
            listed.set("count", str(len(listed)))
        return str(position)

    def _format_id(self, code: str) -> str:
        for number, known in _format_codes(self.target).items():
            if known == code:
                return number
        # Conditional formats number theirs from the same series.
        taken = (int(entry.attrib["numFmtId"]) for entry in self.target.iter("{*}numFmt"))
        number = str(max([_FIRST_CUSTOM_FORMAT - 1, *taken]) + 1)
        listed = markup.child(self.target, "numFmts", _ORDER)
        markup.append(listed, "numFmt", numFmtId=number, formatCode=code)
        listed.set("count", str(len(listed)))
        return number

    def cell_style(self, index: str) -> str:
        style = self._copy("cellXfs", index)
        for key, kind in _LISTS.items():
            style.set(key, self._place(kind, self._copy(kind, style.get(key, "0"))))
        if code := _format_codes(self.source).get(style.get("numFmtId", "0")):
            style.set("numFmtId", self._format_id(code))
        # The look is all here, so a named style need not come with it.
        style.set("xfId", "0")
        return self._place("cellXfs", style)

    def rule_style(self, index: str) -> str:
        style = self._copy("dxfs", index)
        for entry in style.iterfind("{*}numFmt"):
            entry.set("numFmtId", self._format_id(entry.attrib["formatCode"]))
        return self._place("dxfs", style)


def copy_styles(source: Package, indexes: Iterable[str], target: Package) -> dict[str, str]:
    """For each cell style of `source`, the index of the same look in `target`."""
    with target.editing(_path(target)) as root:
        merger = _Merger(source, root)
        return {index: merger.cell_style(index) for index in dict.fromkeys(indexes)}


def copy_dxf(source: Package, index: str, target: Package) -> str:
    """The same for the style of a conditional format."""
    with target.editing(_path(target)) as root:
        return _Merger(source, root).rule_style(index)


def number_formats(book: Package) -> list[str]:
    """The format code of each cell style."""
    # A refresh seldom needs this, and openpyxl is slow to load.
    from openpyxl.styles.numbers import BUILTIN_FORMATS

    root = markup.parsed(book.parts[_path(book)])
    codes = {str(number): code for number, code in BUILTIN_FORMATS.items()} | _format_codes(root)
    styles = root.iterfind("{*}cellXfs/{*}xf")
    return [codes.get(style.get("numFmtId", "0"), "General") for style in styles]
