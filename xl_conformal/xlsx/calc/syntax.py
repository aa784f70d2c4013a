"""A formula's text as a tree. formualizer does the parsing."""

import re
from dataclasses import dataclass
from functools import lru_cache

import formualizer

from ..cell import CellError, Scalar

# How a file marks newer functions and those of an add-in.
_PREFIXES = re.compile(r"^(?:.*!)?(?:_XL(?:FN|WS|UDF)\.|_XLDUDF_)*")
# Stands for what we cannot read, which might depend on any cell.
UNREADABLE = "?"


@dataclass(frozen=True, slots=True)
class Literal:
    """None is an argument that was left out."""

    value: Scalar


@dataclass(frozen=True, slots=True)
class Reference:
    """Cells, a defined name or part of a table."""

    text: str


@dataclass(frozen=True, slots=True)
class Call:
    """A function or an operator. An array constant is "{" around a "," for each row."""

    name: str
    arguments: tuple["Node", ...] = ()


Node = Literal | Reference | Call
LEFT_OUT = Literal(None)


@lru_cache(maxsize=1024)
def _without_prefix(name: str) -> str:
    return _PREFIXES.sub("", name.upper())


def _tree(node: formualizer.ASTNode) -> Node:
    kind = node.node_type()
    if kind == "Reference":
        return Reference(str(node.get_reference_string()))
    if kind == "Omitted":
        return LEFT_OUT
    if kind == "Literal":
        value = node.to_dict()["value"]
        if isinstance(value, str):
            is_error = value.startswith("#") and node.to_formula().startswith("=#")
            return Literal(CellError(value) if is_error else value)
        return Literal(value if isinstance(value, bool) else float(value))
    arguments = tuple(map(_tree, node.children()))
    if kind == "Array":
        width = len(node.to_dict()["rows"][0])
        rows = (arguments[start : start + width] for start in range(0, len(arguments), width))
        return Call("{", tuple(Call(",", row) for row in rows))
    if kind == "UnaryOp":
        return Call(f"unary {node.get_operator()}", arguments)
    name = node.get_operator() or node.get_function_name() or kind
    return Call(_without_prefix(name), arguments)


@lru_cache(maxsize=4096)
def parse(formula: str) -> Node:
    try:
        return _tree(formualizer.parse(f"={formula}"))
    except (formualizer.ParserError, formualizer.TokenizerError):
        return Call(UNREADABLE)
