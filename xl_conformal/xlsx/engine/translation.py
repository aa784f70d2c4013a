"""A column's formula as a Python function of the row.

Only our own formulas are translated. No value from a workbook ever becomes part of the code.
"""

import marshal
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..addresses import column_letters
from ..calc.syntax import Call, Literal, Node, Reference, parse
from ..calc.values import Failed
from . import criteria, functions
from .functions import FUNCTIONS, RANGE_ARGUMENT
from .ranges import Span
from .values import EMPTY, Text

# What a formula may raise, short of a fault in this package.
ERRORS = (Failed, ArithmeticError, ValueError)
# A formula is translated as if it were on this row.
_ROW = 1000
_CELL = re.compile(r"([A-Z]+)(\$?)(\d+)")
_TEXT_OR_CELL = re.compile(rf'"[^"]*"|\b{_CELL.pattern}\b(?!\()')
_CRITERION = re.compile(r"(<>|[<>]?=|[<>])?(.*)")
_AS_IN_PYTHON = {"+", "-", "*", "/", "<", "<=", ">", ">="}
_NEVER_BLANK = {"N", "COUNT", "COUNTIF", "COUNTIFS"}
_NO_TEXT = Literal("")
_HELPERS: dict[str, Any] = {
    **FUNCTIONS,
    **{name: run for name, (run, _) in criteria.WITH_CRITERIA.items()},
    "EMPTY": EMPTY,
    "ERRORS": ERRORS,
    "Span": Span,
    "Text": Text,
    "as_joined": criteria.as_joined,
    "each_if": functions.each_if,
    "equal": functions.equal,
    "equal_to_each": functions.equal_to_each,
    "joined": functions.joined,
    "power": functions.power,
    "spelled_apart": functions.spelled_apart,
    "unequal": functions.unequal,
    "unless_error": functions.unless_error,
}


class Row(NamedTuple):
    """A row of the sheet if it is `fixed`, and otherwise so far below the formula's own."""

    number: int
    fixed: bool

    def at(self, row: int) -> int:
        return self.number if self.fixed else row + self.number

    def source(self, further: int = 0) -> str:
        number = self.number + further
        return str(number) if self.fixed else f"row{number:+}" if number else "row"


class Program(NamedTuple):
    """A formula's bytecode, and what it reads.

    A need is a variable's name, with a way to read something and that thing's name. For cells, that
    is the letter that `standardised` gave their column.
    """

    bytecode: bytes
    needs: dict[str, tuple[str, str]]
    names: set[str]
    cells: set[tuple[str, Row, Row]]

    def function(self, given: dict[str, Any]) -> Callable[[int], Any]:
        """Of the row. `given` has a value for each need."""
        variables = _HELPERS | given
        exec(marshal.loads(self.bytecode), variables)
        return variables["cell"]


def standardised(formula: str, row: int) -> tuple[str, dict[str, str]]:
    """The same text wherever the formula is, and the column that each of its letters stands for."""
    letters: dict[str, str] = {}

    def moved(found: re.Match[str]) -> str:
        column, fixed, number = found.groups()
        if column is None:
            return found[0]
        letter = letters.setdefault(column, column_letters(len(letters) + 1))
        return f"{letter}${number}" if fixed else f"{letter}{int(number) - row + _ROW}"

    return _TEXT_OR_CELL.sub(moved, formula), {new: old for old, new in letters.items()}


def translated(formula: str, array: bool) -> Program:
    """`formula` is standardised."""
    work = _Translation(array)
    result = work.value(parse(formula))
    source = "\n".join([*work.definitions, f"def cell(row): return {result}"])
    code = compile(source, "<formula>", "exec")
    return Program(marshal.dumps(code), work.needs, work.names, work.cells)


def _rows(cells: str) -> tuple[str, list[Row]]:
    """The column's letter, and one row or two. No rows for a defined name."""
    ends = _CELL.findall(cells) if cells[0].isupper() else []
    rows = [Row(int(number) - _ROW * (not fixed), bool(fixed)) for _, fixed, number in ends]
    return ends[0][0] if ends else "", rows


def _as_text(node: Node) -> Node | None:
    """The x of x&""."""
    if isinstance(node, Call) and node.name == "&" and node.arguments[1] == _NO_TEXT:
        return node.arguments[0]
    return None


def _may_be_a_cell(node: Node) -> bool:
    """Only a cell holds an error. Anything else raises it."""
    if isinstance(node, Call) and node.name in ("IF", "IFERROR"):
        return any(map(_may_be_a_cell, node.arguments[1:]))
    return isinstance(node, Reference) or (isinstance(node, Call) and node.name == "INDEX")


class _Translation:
    """Each method gives the Python expression for a node."""

    def __init__(self, array: bool) -> None:
        self.array = array
        self.definitions: list[str] = []
        self.needs: dict[str, tuple[str, str]] = {}
        self.names: set[str] = set()
        self.cells: set[tuple[str, Row, Row]] = set()

    def value(self, node: Node) -> str:
        if isinstance(node, Literal):
            return self._literal(node.value)
        if isinstance(node, Reference):
            return self._reference(node.text)
        name, given = node.name, node.arguments
        if name in _AS_IN_PYTHON:
            return f"({self.value(given[0])}{name}{self.value(given[1])})"
        if name in _SPECIAL:
            return _SPECIAL[name](self, *given)
        if name in criteria.WITH_CRITERIA:
            return self._with_criteria(name, given)
        if name not in FUNCTIONS:
            raise NotImplementedError(f"The engine has no {name}.")
        return f"{name}({','.join(self._argument(name, *each) for each in enumerate(given))})"

    def values(self, nodes: Sequence[Node]) -> str:
        return ",".join(map(self.value, nodes))

    def _argument(self, function: str, place: int, node: Node) -> str:
        if RANGE_ARGUMENT.get(function) == place:
            return self._span(node)
        if not isinstance(node, Call):
            return self.value(node)
        if function in ("COUNT", "ISNUMBER", "ISTEXT"):
            return self._if_error(node, Literal(False))
        if function in ("MIN", "MAX") and self.array and node.name == "IF":
            return f"each_if({self.values(node.arguments)})"
        return self.value(node)

    def _constant(self, expression: str) -> str:
        """Worked out once, and not on every row."""
        variable = f"constant_{len(self.definitions)}"
        self.definitions.append(f"{variable} = {expression}")
        return variable

    def _literal(self, value: Any) -> str:
        if isinstance(value, str):
            return self._constant(f"Text({value!r})") if value else "EMPTY"
        return repr(value)

    def _need(self, way: str, name: str) -> str:
        self.needs[f"{way}_{name}"] = way, name
        return f"{way}_{name}"

    def _named(self, way: str, name: str) -> str:
        self.names.add(name)
        return self._need(way, name)

    def _reference(self, text: str) -> str:
        letter, rows = _rows(text)
        if not rows:
            return self._named("value", text)
        self.cells.add((letter, rows[0], rows[-1]))
        if len(rows) == 1:
            return f"{self._need('cells', letter)}[{rows[0].source()}]"
        return f"Span({self._need('column', letter)},{rows[0].source()},{rows[1].source(1)})"

    def _span(self, node: Node) -> str:
        if isinstance(node, Reference) and node.text[0].islower():
            return self._named("span", node.text)
        return self.value(node)

    def _index(self, cells: Node, place: Node, column: Node | None = None) -> str:
        if place == Literal(0):
            return self._column_of(cells, column)
        if column is None and isinstance(cells, Reference) and cells.text[0].islower():
            return f"{self._named('items', cells.text)}[{self.value(place)}]"
        return f"{self._column_of(cells, column)}.at({self.value(place)})"

    def _column_of(self, cells: Node, column: Node | None = None) -> str:
        if column is None:
            return self._span(cells)
        assert isinstance(cells, Reference)
        return f"{self._named('columns', cells.text)}[{self.value(column)}]"

    def _stretch(self, start: Node, end: Node) -> str:
        """From one INDEX to another of the same column."""
        assert isinstance(start, Call) and isinstance(end, Call)
        (cells, first, *column), (same_cells, last, *same_column) = start.arguments, end.arguments
        assert (cells, column) == (same_cells, same_column)
        return f"{self._column_of(cells, *column)}.between({self.value(first)},{self.value(last)})"

    def _if(self, test: Node, yes: Node, no: Node) -> str:
        return f"({self.value(yes)} if {self.value(test)} else {self.value(no)})"

    def _if_error(self, tried: Node, instead: Node) -> str:
        result = self.value(tried)
        attempt = f" try: return {'unless_error' * _may_be_a_cell(tried)}({result})"
        rescue = f" except ERRORS: return {self.value(instead)}"
        name = f"attempt_{len(self.definitions)}"
        self.definitions.append(f"def {name}(row):\n{attempt}\n{rescue}")
        return f"{name}(row)"

    def _equal(self, left: Node, right: Node) -> str:
        # Python agrees unless letter case matters, or a blank meets 0.
        if right == _NO_TEXT:
            return f"({self.value(left)}=='')"
        counts = isinstance(left, Call) and left.name in _NEVER_BLANK
        if (
            isinstance(right, Literal)
            and isinstance(right.value, float)
            and (right.value or counts)
        ):
            return f"({self.value(left)}=={right.value})"
        compare = "equal_to_each" if isinstance(right, Call) and right.name == "{" else "equal"
        return f"{compare}({self.value(left)},{self.value(right)})"

    def _unequal(self, left: Node, right: Node) -> str:
        if right == _NO_TEXT:
            return f"({self.value(left)}!='')"
        if (one := _as_text(left)) and (other := _as_text(right)):
            return f"spelled_apart({self.value(one)},{self.value(other)})"
        return f"unequal({self.value(left)},{self.value(right)})"

    def _joined(self, *parts: Node) -> str:
        while isinstance(parts[0], Call) and parts[0].name == "&":
            parts = (*parts[0].arguments, *parts[1:])
        return f"joined({self.values(parts)})"

    def _row(self, cell: Node | None = None) -> str:
        return _rows(cell.text)[1][0].source() if isinstance(cell, Reference) else "row"

    def _constants(self, row: Call) -> str:
        return self._constant(f"Span.of([{self.values(row.arguments)}])")

    def _with_criteria(self, name: str, given: tuple[Node, ...]) -> str:
        ranges = criteria.WITH_CRITERIA[name][1]
        pairs = zip(given[ranges::2], given[ranges + 1 :: 2], strict=True)
        tests = (f"({self._span(cells)},{self._criterion(test)})" for cells, test in pairs)
        return f"{name}({','.join([*map(self._span, given[:ranges]), *tests])})"

    def _criterion(self, node: Node) -> str:
        """Its operator, and its operand."""
        if isinstance(node, Call) and node.name == "&" and isinstance(node.arguments[0], Literal):
            return f"{node.arguments[0].value!r},as_joined({self.value(node.arguments[1])})"
        if not isinstance(node, Literal) or not isinstance(node.value, str):
            return f"'=',{self.value(node)}"
        found = _CRITERION.fullmatch(node.value)
        assert found
        sign, operand = found.groups("=")
        return f"{sign!r},{self._literal(operand if sign in ('=', '<>') else float(operand))}"


_SPECIAL: dict[str, Any] = {
    "AND": lambda self, *tests: f"all(({self.values(tests)},))",
    "OR": lambda self, *tests: f"any(({self.values(tests)},))",
    "IF": _Translation._if,
    "IFERROR": _Translation._if_error,
    "INDEX": _Translation._index,
    "ROW": _Translation._row,
    ":": _Translation._stretch,
    "=": _Translation._equal,
    "<>": _Translation._unequal,
    "&": _Translation._joined,
    "{": _Translation._constants,
    "^": lambda self, base, exponent: f"power({self.value(base)},{self.value(exponent)})",
    "unary -": lambda self, node: f"(-{self.value(node)})",
}
