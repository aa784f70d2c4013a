"""Working out one formula's tree."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from functools import partial

from ..addresses import Area
from ..cell import CellError, Scalar
from . import values
from .cells import Cells
from .formulas import FormulaCell
from .functions import ALLOWED
from .functions.bulk import BULK
from .functions.declaring import Here
from .grids import NO_ELSE, Grid, Range, Value, as_grid, item_by_item
from .references import References, Site
from .syntax import LEFT_OUT, Call, Literal, Node, Reference
from .values import NOT_FOUND, Failed, Unknown, require

# An add-in's function. It is given a grid for each argument, or None for one that is left out.
AddIn = Callable[[Sequence[Grid | None]], Scalar | Grid]


class Mode(Enum):
    """What becomes of a range that stands where one value is wanted."""

    # The cell in the formula's own row or column, as in any ordinary formula.
    INTERSECT = auto()
    # Programs differ, as in SUM(IF(A1:A9>0,1)) when it is not an array formula.
    DOUBT = auto()
    # Each of its cells, inside SUMPRODUCT; but IF and its kin do not follow suit there in Excel.
    PRODUCT = auto()
    # Each of its cells.
    ARRAY = auto()


_EACH_CELL = (Mode.PRODUCT, Mode.ARRAY)
_FALSE = Literal(False)


def _caught(operation: Callable[..., Scalar], *arguments: Scalar) -> Scalar:
    try:
        return operation(*arguments)
    except Failed as failure:
        return failure.error


class Evaluation:
    def __init__(
        self, cells: Cells, references: References, add_ins: Mapping[str, AddIn], epoch: int
    ) -> None:
        self.cells, self.references, self.add_ins, self.epoch = cells, references, add_ins, epoch
        self.spills: dict[Area, Area] = {}
        # These choose which of their arguments to work out at all.
        self.choosers: dict[str, Callable[[Sequence[Node], Site, Mode], Value]] = {
            "IF": self._if,
            "IFS": self._ifs,
            "CHOOSE": self._choose,
            "SWITCH": self._switch,
            "IFERROR": partial(self._fall_back, lambda value: isinstance(value, CellError)),
            "IFNA": partial(self._fall_back, lambda v: isinstance(v, CellError) and v == NOT_FOUND),
            "LET": self._let,
            "{": self._array,
            "ANCHORARRAY": self._spill,
        }

    def result(self, cell: FormulaCell) -> list[list[Scalar]]:
        """Row by row."""
        value = self.items(cell.tree, cell.site, Mode.ARRAY if cell.array else Mode.INTERSECT)
        rows = value.in_full() if isinstance(value, Grid) else [[value]]
        if not cell.array:
            return [[_as_stored(rows[0][0])]]
        return [[_as_stored(item) for item in row] for row in rows]

    def value(self, node: Node, site: Site, mode: Mode) -> Value:
        if isinstance(node, Literal):
            return node.value
        if isinstance(node, Reference):
            if site.variables and node.text.lower() in site.variables:
                return site.variables[node.text.lower()]
            target = self.references.resolve(node.text, site)
            if not isinstance(target, list):
                # Excel works out a name's formula as an array formula, and LibreOffice does not.
                return self.value(
                    target, site.in_name(), mode if mode is Mode.ARRAY else Mode.DOUBT
                )
            require(len(target) == 1)
            return Range(target[0], self.cells.read)
        try:
            if node.name in self.add_ins:
                return self._add_in(node, site)
            if node.name in self.choosers:
                return self.choosers[node.name](node.arguments, site, mode)
            require(node.name in ALLOWED)
            return self._call(node, site, mode)
        except Failed as failure:
            return failure.error

    def items(self, node: Node, site: Site, mode: Mode) -> Scalar | Grid:
        """The node where one value is wanted. A grid is then worked through item by item."""
        value = self.value(node, site, mode)
        if isinstance(value, Grid) and mode is Mode.DOUBT:
            # An array that has been through an operator or two is cut short in LibreOffice.
            require(isinstance(node, Call) and (node.name == "{" or node.name in self.add_ins))
        if not isinstance(value, Range):
            return value
        area = value.area
        if area.shape == (1, 1):
            return self.cells.value(area)
        if mode in _EACH_CELL:
            return value.grid()
        own_row = area.left == area.right and area.top <= site.row <= area.bottom
        own_column = area.top == area.bottom and area.left <= site.column <= area.right
        require(mode is Mode.INTERSECT and (own_row or own_column))
        area = area._replace(top=site.row) if own_row else area._replace(left=site.column)
        return self.cells.value(area.resized(1, 1))

    def _call(self, call: Call, site: Site, mode: Mode) -> Value:
        function, nodes = ALLOWED[call.name], call.arguments
        wanted, in_array = function.wants(len(nodes)), mode in _EACH_CELL
        inner = mode if in_array else Mode.PRODUCT if function.takes_arrays else Mode.DOUBT
        arguments: list[Value] = []
        for node, want in zip(nodes, wanted, strict=True):
            if want is Grid:
                arguments += self._grids(node, site, inner, function.across_sheets)
            elif want is Value:
                arguments.append(self.value(node, site, inner))
            else:
                arguments.append(self.items(node, site, mode))
        if (
            call.name in BULK
            and Grid in map(type, arguments)
            and (done := BULK[call.name](*arguments))
        ):
            return done
        return function.apply(arguments, Here(site, self.epoch, in_array))

    def _grids(self, node: Node, site: Site, mode: Mode, across_sheets: bool) -> list[Grid]:
        if across_sheets and isinstance(node, Reference) and "!" in node.text:
            target = self.references.resolve(node.text, site)
            if isinstance(target, list):
                return [self.cells.read(area) for area in target]
        return [as_grid(self.value(node, site, mode))]

    def _add_in(self, call: Call, site: Site) -> Value:
        given = [
            None if node == LEFT_OUT else as_grid(self.value(node, site, Mode.ARRAY))
            for node in call.arguments
        ]
        return self.add_ins[call.name](given)

    def _single(self, node: Node, site: Site, mode: Mode) -> Scalar:
        value = self.items(node, site, mode)
        if isinstance(value, Grid):
            raise Unknown
        return value

    def _branch(self, node: Node, site: Site, mode: Mode) -> Value:
        require(node != LEFT_OUT)
        return self.value(node, site, Mode.DOUBT if mode is Mode.PRODUCT else mode)

    def _if(self, nodes: Sequence[Node], site: Site, mode: Mode) -> Value:
        require(len(nodes) in (2, 3))
        test, yes, no = (*nodes, _FALSE)[:3]
        holds = self.items(test, site, Mode.DOUBT if mode is Mode.PRODUCT else mode)
        if not isinstance(holds, Grid):
            return self._branch(yes if values.truth(holds) else no, site, mode)
        require(mode is Mode.ARRAY and LEFT_OUT not in nodes)

        def pick(test: Scalar, yes: Scalar, no: Scalar) -> Scalar:
            chosen = yes if values.truth(test) else no
            # Programs differ on whether a blank stays one, or becomes 0.
            require(chosen is not None)
            return chosen

        branches = (self.items(node, site, mode) for node in (yes, no))
        picked = as_grid(item_by_item(partial(_caught, pick), holds, *branches))
        if len(nodes) == 2:
            require(picked.shape == holds.shape)
            picked.facts["kind"][~holds.in_full().astype(bool)] = NO_ELSE
        return picked

    def _ifs(self, nodes: Sequence[Node], site: Site, mode: Mode) -> Value:
        require(nodes and len(nodes) % 2 == 0 and LEFT_OUT not in nodes)
        for test, result in zip(nodes[::2], nodes[1::2], strict=True):
            if values.truth(self._single(test, site, mode)):
                chosen = self._single(result, site, mode)
                require(not isinstance(chosen, CellError))
                return chosen
        return NOT_FOUND

    def _switch(self, nodes: Sequence[Node], site: Site, mode: Mode) -> Value:
        require(len(nodes) > 2 and LEFT_OUT not in nodes)
        sought = self._single(nodes[0], site, mode)
        for case, result in zip(nodes[1::2], nodes[2::2], strict=False):
            offered = self._single(case, site, mode)
            require(type(sought) is type(offered) and type(sought) in (float, str))
            if values.compare(sought, offered, ordering=False) == 0:
                return self._single(result, site, mode)
        return NOT_FOUND if len(nodes) % 2 else self._single(nodes[-1], site, mode)

    def _choose(self, nodes: Sequence[Node], site: Site, mode: Mode) -> Value:
        require(len(nodes) > 1)
        position = values.whole(self._single(nodes[0], site, mode))
        require(0 < position < len(nodes))
        return self._branch(nodes[position], site, mode)

    def _fall_back(
        self, fails: Callable[[Scalar], bool], nodes: Sequence[Node], site: Site, mode: Mode
    ) -> Value:
        require(len(nodes) == 2 and LEFT_OUT not in nodes)
        mode = Mode.DOUBT if mode is Mode.PRODUCT else mode
        tried = self.items(nodes[0], site, mode)
        if not isinstance(tried, Grid):
            return self.items(nodes[1], site, mode) if fails(tried) else tried
        instead = self._single(nodes[1], site, mode)

        def pick(value: Scalar) -> Scalar:
            require(value is not None and instead is not None)
            return instead if fails(value) else value

        return item_by_item(pick, tried)

    def _let(self, nodes: Sequence[Node], site: Site, mode: Mode) -> Value:
        require(len(nodes) > 2 and len(nodes) % 2 and LEFT_OUT not in nodes)
        inner = mode if mode is Mode.ARRAY else Mode.DOUBT
        for name, node in zip(nodes[:-1:2], nodes[1::2], strict=True):
            if not isinstance(name, Reference):
                raise Unknown
            variables = {**site.variables, name.text.lower(): self.value(node, site, inner)}
            site = site._replace(variables=variables)
        return self.value(nodes[-1], site, inner)

    def _array(self, rows: Sequence[Node], site: Site, mode: Mode) -> Value:
        return Grid.of(
            [self._single(item, site, mode) for item in row.arguments]
            for row in rows
            if isinstance(row, Call)
        )

    def _spill(self, nodes: Sequence[Node], site: Site, mode: Mode) -> Value:
        anchor = self.value(nodes[0], site, mode) if nodes else None
        if not isinstance(anchor, Range) or anchor.area not in self.spills:
            raise Unknown
        # Reading it makes even the spill's size wait on its formula.
        anchor.grid()
        return Range(self.spills[anchor.area], self.cells.read)


def _as_stored(value: Scalar) -> Scalar:
    """A formula that gives a blank shows 0."""
    require(not isinstance(value, values.Rough))
    return 0.0 if value is None or isinstance(value, values.Residue) else value
