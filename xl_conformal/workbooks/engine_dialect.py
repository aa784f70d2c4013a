"""Rewrite a formula so that the engine either gets it right or says that it cannot.

formualizer 0.13 hands a function such as ABS only the first cell of a range, without complaint.
"""

import math
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from typing import Any

import formualizer

from ..sheet.catalogue import FUNCTIONS
from .engine_names import THIS_ROW, UNKNOWN

OUR_CALL = re.compile(rf"(?<![\w.])(?:_xldudf_|_xludf\.)?({'|'.join(FUNCTIONS)})\(", re.I)
DEEPEST_NAME = 4
_QUOTED = r""""(?:[^"]|"")*"|'(?:[^']|'')*'"""
_WHOLE_COLUMNS = re.compile(r"(?:[^()]*!)?\$?[A-Z]{1,3}:\$?[A-Z]{1,3}")


def _numeric(operation: Callable[..., float]) -> Callable[..., Any]:
    def each(value: Any, *rest: float) -> Any:
        try:
            return value if isinstance(value, dict) else operation(float(value or 0), *rest)
        except ValueError:
            return {"type": "Error", "kind": "Value" if isinstance(value, str) else "Num"}

    return each


def _rounded(value: float, places: float) -> float:
    return float(
        Decimal(f"{value:.15g}").scaleb(int(places)).to_integral(ROUND_HALF_UP).scaleb(-int(places))
    )


def _text(value: Any) -> str:
    return f"{value:.15g}" if isinstance(value, float) else "" if value is None else str(value)


# Those that usually make a score or tidy a band, which we work through a range ourselves.
ITEM_BY_ITEM: dict[str, Callable[..., Any]] = {
    "ABS": _numeric(abs),
    "SQRT": _numeric(math.sqrt),
    "ROUND": _numeric(_rounded),
    "LEN": lambda value: len(_text(value)),
    "LEFT": lambda value, size=1: value if isinstance(value, dict) else _text(value)[: int(size)],
    "ISNUMBER": lambda value: isinstance(value, float | int) and not isinstance(value, bool),
}
# Functions that the engine can give a range, with the arguments (from 0) where it cannot.
_ODD, _EVEN = range(1, 255, 2), range(2, 255, 2)
_TAKE_RANGES: dict[str, Any] = {
    **dict.fromkeys(
        "SUM SUMSQ SUMPRODUCT PRODUCT COUNT COUNTA COUNTBLANK AVERAGE MEDIAN MIN MAX STDEV STDEV.S "
        "STDEV.P VAR VAR.S VAR.P CORREL SLOPE INTERCEPT ROWS COLUMNS AND OR IF CONCAT "
        "TEXTJOIN".split(),
        (),
    ),
    **dict.fromkeys(
        ("SMALL", "LARGE", "PERCENTILE", "PERCENTILE.INC", "QUARTILE", "SUMIF", "AVERAGEIF"), (1,)
    ),
    **dict.fromkeys(("MATCH", "XMATCH", "VLOOKUP", "HLOOKUP", "XLOOKUP", "RANK", "RANK.EQ"), (0,)),
    **dict.fromkeys(("COUNTIF", "COUNTIFS"), _ODD),
    **dict.fromkeys(("SUMIFS", "AVERAGEIFS", "MAXIFS", "MINIFS"), _EVEN),
    "INDEX": (1, 2),
}
_GIVE_RANGES = {
    "FILTER",
    "SORT",
    "UNIQUE",
    "TRANSPOSE",
    "SEQUENCE",
    "ANCHORARRAY",
    "OFFSET",
    "INDIRECT",
}
_GIVE_ONE_CELL = {"CONFORMAL_Q", "MIN_CALIB_N", "ACI_BOUND"}
_FOLLOW_THEIR_ARGUMENTS = {"ACI_STEP", "CONFORMAL_MISS"}


class _BeyondTheEngine(Exception):
    pass


@cache
def _is_known(function: str) -> bool:
    probe = formualizer.Workbook()
    probe.add_sheet("probe")
    probe.set_formula("probe", 1, 1, f"={function}(1)")
    try:
        answer = probe.evaluate_cell("probe", 1, 1)
    except formualizer.ExcelEvaluationError as error:
        return "#NAME" not in str(error)
    return not isinstance(answer, dict) or answer.get("kind") != "Name"


def _is_range(node: Any, lifted: set[str]) -> bool:
    """Whether the node may stand for many cells. Notes the functions that we must lift."""
    if (reference := node.get_reference_string()) is not None:
        if "[" in reference:
            raise _BeyondTheEngine
        return ":" in reference
    many = [_is_range(child, lifted) for child in node.children()]
    name = re.sub(r"^(_XL\w+\.)+", "", (node.get_function_name() or "").upper())
    if not name:
        return any(many) or node.node_type() == "Array" or node.get_operator() == ":"
    if name in FUNCTIONS:
        return any(many) if name in _FOLLOW_THEIR_ARGUMENTS else name not in _GIVE_ONE_CELL
    if name == "INDEX" and any(
        child.to_formula().lstrip("=") in ("", "0") for child in node.children()
    ):
        # A whole row or column, which the engine does not hand on.
        raise _BeyondTheEngine
    if not _is_known(name):
        raise _BeyondTheEngine
    if name in ITEM_BY_ITEM and many[0] and not any(many[1:]):
        lifted.add(name)
    elif name not in _GIVE_RANGES and any(
        m and i in _TAKE_RANGES.get(name, (i,)) for i, m in enumerate(many)
    ):
        raise _BeyondTheEngine
    return name in _GIVE_RANGES or (any(many) and (name == "IF" or name in ITEM_BY_ITEM))


def _argument_texts(text: str) -> list[str]:
    """The arguments of the call whose opening bracket came just before `text`."""
    texts, depth = [""], 0
    for token in re.findall(rf"{_QUOTED}|.", text, re.S):
        depth += (token in "({[") - (token in ")}]")
        if depth < 0:
            break
        if token == "," and not depth:
            texts.append("")
        else:
            texts[-1] += token
    return [text.strip() for text in texts]


def _with_argument_kinds(formula: str) -> str:
    """Tell our functions what the engine will not: which arguments are skipped or whole columns."""

    def marked(call: re.Match[str]) -> str:
        if call[1] is None:
            return call[0]
        texts = _argument_texts(formula[call.end() :])
        kinds = "".join(
            "s" if not t else "w" if _WHOLE_COLUMNS.fullmatch(t) else "." for t in texts
        )
        return f'{call[1].upper()}("{kinds}",'

    return re.sub(f"{_QUOTED}|{OUR_CALL.pattern}", marked, formula, flags=re.I)


def _with_words_replaced(formula: str, replacements: dict[str, str]) -> str:
    words = rf"(?:{_QUOTED})(?:![\w$:]+)?|[\w.$!:\\]+(?:\(|\[(?:[^\[\]]|\[[^\]]*\])*\])?"
    return re.sub(words, lambda word: replacements.get(word[0].lower(), word[0]), formula)


def for_engine(formula: str, names: dict[str, str], row: int) -> str:
    """The whole formula is unknown if any part is, so that an IFERROR cannot hide it."""
    if not formula:
        return formula
    for _ in range(DEEPEST_NAME):
        formula, before = _with_words_replaced(formula, names), formula
        if formula == before:
            break
    formula = formula.replace(THIS_ROW, str(row))
    if OUR_CALL.search(formula):
        formula = _with_argument_kinds(formula)
    lifted: set[str] = set()
    try:
        _is_range(formualizer.parse(f"={formula}"), lifted)
    except (_BeyondTheEngine, formualizer.ParserError):
        return UNKNOWN
    return (
        _with_words_replaced(formula, {f"{n.lower()}(": f"EACH_{n}(" for n in lifted})
        if lifted
        else formula
    )
