"""Columns of older formats. An upgraded workbook keeps those that its owner reads."""

from typing import Any

from ...history import live
from ...sheet import formulas as f
from ...xlsx.package import Package
from ..landmarks import kept_area
from ..tables import Column
from . import terms as t
from .stored import Stored
from .terms import at, given


def _audited(key: str, sign: str) -> str:
    quoted = f"{{forecast}}{sign}plus_minus*ABS({{forecast}})"
    own = f"{{published_{key}}}"
    return given(
        "days", f'IF(ISNUMBER({own}),{own},IF(COUNT({{forecast}},plus_minus)=2,{quoted},""))'
    )


_RESULT = f.first_of(
    ('{days}=""', '""'),
    ('AND({published_lower}="",COUNT({forecast},plus_minus)<2)', '"no band"'),
    ('{miss}=""', '"open"'),
    ("{miss}=0", '"inside"'),
    otherwise='IF({lean}>0,"above","below")',
)
_LIVE = {
    "audit_lower": ("Audited lower", _audited("lower", "-")),
    "audit_upper": ("Audited upper", _audited("upper", "+")),
    "result": ("Actual fell", _RESULT),
    "final": ("Edition's actual", given("no", at("e_actual", "{no}"))),
    "closes": ("Edition closes", given("no", at("e_closes", "{no}"))),
}
# The title, and the method and the column of its bands.
_STORED = {
    "coverage": ("Guaranteed", "split", "coverage"),
    "aci_lower": ("Adaptive lower", "aci", "lower"),
    "aci_upper": ("Adaptive upper", "aci", "upper"),
    "level": ("Adaptive level", "aci", "alpha_t"),
    "status": ("Status", "split", "status"),
    "auto_status": ("Auto status", "auto", "status"),
}
_FORMULAS = _LIVE | {key: (it[0], t.kept(f"s_{key}", "{row}")) for key, it in _STORED.items()}
# Too wide to print, or hidden from the start.
_UNPRINTED = ("status", "auto_status", "final", "closes")
COLUMNS = {
    key: Column(
        key,
        title,
        look="working" if key in _UNPRINTED else "figure",
        formula=formula,
        optional=True,
        cheap=True,
    )
    for key, (title, formula) in _FORMULAS.items()
}


def kept_in(book: Package) -> list[Column]:
    """Known by their names, since a column of the owner's may have the same heading."""
    return [column for key, column in COLUMNS.items() if kept_area(book, f"h_{key}")]


def by_row(book: Package, stored: Stored) -> dict[str, Any]:
    """The values behind those that are kept."""
    wanted = {c.key: _STORED[c.key][1:] for c in kept_in(book) if c.key in _STORED}
    methods = {method for method, _ in wanted.values()}
    bands = {name: live.bands_frame(stored.history, stored.chosen.rules(name)) for name in methods}
    return {key: bands[method][column] for key, (method, column) in wanted.items()}
