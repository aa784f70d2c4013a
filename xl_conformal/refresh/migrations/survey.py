"""What in an old workbook is ours, what is its owner's, and which of ours theirs reads."""

from functools import cached_property

from ...sheet.lambdas import BODIES
from ...templates import our_functions
from ...templates.landmarks import kept_area, named_area, named_value
from ...templates.pacing import history_columns, retired, summary
from ...templates.tables import Column, Layout, Table
from ...xlsx import drawings, formula_text, links, markup, pinning
from ...xlsx.addresses import LAST_COLUMN, Area, Place
from ...xlsx.calc.formulas import formula_cells
from ...xlsx.calc.reach import reach
from ...xlsx.calc.references import References, Site
from ...xlsx.calc.syntax import parse
from ...xlsx.package import Package
from . import released

# Where our two charts took their points from, on Workings.
LEVEL_POINTS, FAN_POINTS = "E5:G204", "I5:O64"
_NOWHERE = Area("", 1, 1, 1, 1)


class Survey:
    """Taken before anything changes. Sheets are known by our titles for them."""

    def __init__(self, book: Package, number: int) -> None:
        self.book, self.number = book, number
        self.picked_up = bool(named_value(book, "picked_up"))
        self.as_values = bool(named_value(book, "as_values"))
        self.backtested = number > 1 and bool(named_value(book, "backtested"))
        self.table = Table(book, self._layout())
        self.calculated = [key for key, c in self.table.columns.items() if c.look != "input"]
        self.names = [*released.NAMES[number], *(f"h_{c.key}" for c in self.table.layout.columns)]
        self.sheets = self._sheets()
        self.ours = {title: self._our_cells(title) for title in self.sheets}
        self.charts = self._our_charts()
        self.formulas = self._owners_formulas()
        self.words = {w.lower() for text, _ in self.formulas for w in formula_text.words(text)}
        self.reads = self._reads()
        self.has_macros = bool(links.of_kind(book, "vbaProject"))
        self.board_formulas = self._board_formulas()
        self.staying = self._staying()
        show = kept_area(book, "show")
        self.show_cell = show.corner if show else None
        self.show = book.value(show.corner) if show else None
        self.show_is_formula = bool(show and book[show.sheet].formula(*show.corner[1:]))
        # Filled in as the upgrade goes: the sheets kept under other names, and names for old ones.
        self.renamed: dict[str, str] = {}
        self.stand_ins: dict[str, str] = {}

    def _layout(self) -> Layout:
        titles = released.VISIBLE | released.HIDDEN[self.number]
        inputs = [column for column in history_columns.INPUTS if column.key in released.INPUTS]
        columns = [
            *inputs,
            *[history_columns.BACKTEST] * self.backtested,
            *(
                Column(key, title, optional=key.startswith("auto"))
                for key, title in titles.items()
                if not key.startswith("auto") or f"h_{key}" in self.book.names()
            ),
        ]
        return Layout(history_columns.TITLE, history_columns.ANCHOR, "h", columns)

    def _sheets(self) -> dict[str, str]:
        """The name of each that its owner has not deleted."""
        anchors = {
            "Board": "xlc_open",
            "Summary": "xlc_formulas_summary",
            "Coverage": "xlc_coverage",
        }
        areas = {title: kept_area(self.book, anchor) for title, anchor in anchors.items()}
        areas["Settings"] = named_area(self.book, "alpha")
        areas["Workings"] = named_area(self.book, "totals_now")
        return {title: area.sheet for title, area in areas.items() if area}

    def _our_cells(self, title: str) -> set[Place]:
        name = self.sheets[title]
        sheet, known = self.book[name], set(released.FINGERPRINTS[title])
        places = {Place(name, c, row) for c in list(sheet.cells) for row in sheet.filled_rows(c)}
        ours = {at for at in places if released.fingerprint(sheet, *at[1:]) in known}
        # A cell that borrows a formula is whose the lender is.
        shared = {at: f.setting("si") for at in places if (f := sheet.formula(*at[1:]))}
        lent = {shared[at] for at in ours if shared.get(at)}
        ours |= {at for at, share in shared.items() if share in lent}
        if title == "Workings":
            values = ["first_row", "last_row", "picked_up", "as_values", "totals_then"]
            values += ["scores_from", "backtested", "learned_rows"] * (self.number > 1)
            areas = (kept_area(self.book, value) for value in values)
            ours |= {at for area in areas if area for at in area.places()}
        return ours

    def _our_charts(self) -> dict[str, str]:
        """The part of the first chart on each sheet that plots nothing but our points."""
        found = {}
        for title, ref in (("Board", FAN_POINTS), ("Summary", LEVEL_POINTS)):
            points = Area.of(self.sheets["Workings"], ref)
            charts = (
                drawings.charts_on(self.book, self.sheets[title]) if title in self.sheets else []
            )
            for chart in reversed(charts):
                # LibreOffice saves a series' name as a formula that is only text.
                cells = (text for text in chart.references if not text.startswith('"'))
                areas = list(map(formula_text.plain_area, cells))
                if areas and all(area and points.holds(area) for area in areas):
                    found[title] = chart.part
        return found

    def _owners_formulas(self) -> list[tuple[str, Site]]:
        table, usual = self.table, our_functions.given(self.book)
        settled = [Area.down(table.name, table.letters[key]) for key in self.calculated]
        settled += [area for cells in self.ours.values() for area in _in_runs(cells)]
        given = usual._replace(settled=[*usual.settled, *settled])
        anchors = [name for name in self.book.names() if name.startswith("xlc_")]
        names = [*self.names, *anchors, *summary.FORMULAS, *BODIES]
        found = pinning.users_formulas(self.book, given, names, [], self.charts.values())
        board = self.sheets.get("Board")
        return [(text, site) for text, site in found if (text, site.sheet) != ("shows", board)]

    def _reads(self) -> dict[Area, Site]:
        """With one thing that reads each. Names of ours are not followed: they get stand-ins."""
        references = References(self.book, dict.fromkeys([*self.names, *BODIES], _NOWHERE))
        return {
            area: site
            for text, site in reversed(self.formulas)
            # A name whose sheet has been deleted cannot be parsed, yet reads nothing.
            if not text.startswith("#REF!")
            for area in reach(parse(text), site, references)
        }

    def is_read(self, area: Area) -> bool:
        return any(map(area.overlaps, self.reads))

    def _board_formulas(self) -> dict[Place, str]:
        others = [Area.whole(name) for name in self.book.paths if name != self.sheets.get("Board")]
        return {
            cell.place: formula_text.moved(cell.text, cell.site.down, cell.site.across)
            for cell in formula_cells(self.book, others)
            if cell.place in self.ours["Board"]
        }

    @cached_property
    def _board_words(self) -> set[str]:
        """The names in those of our cells on the Board that the owner reads."""
        read = (text for at, text in self.board_formulas.items() if self.is_read(at.area))
        return {word for text in read for word in formula_text.words(text)}

    def _staying(self) -> list[str]:
        """The calculated columns that stay where they are, and mean what they did."""
        current = ["check", "miss", "alpha", "next_alpha", "lower", "upper", "n", "key", "days"]
        current += ["auto_lower", "auto_upper"] * (not self.picked_up)
        possible = (*retired.COLUMNS, "auto_lower", "auto_upper")
        return [
            k for k in self.calculated if k in current or (k in possible and self._is_wanted(k))
        ]

    def _is_wanted(self, key: str) -> bool:
        names = {f"h_{key}"}
        if key.endswith("status") or key.startswith("auto_"):
            names.add(f"shown_{key.removeprefix('auto_')}")
        if names & (self.words | self._board_words):
            return True
        column = Area.down(self.table.name, self.table.letters[key])
        if key in released.VISIBLE:
            return self.is_read(column) or any(map(column.overlaps, self._marks))
        # Not for whole rows, or the whole sheet that OFFSET or INDIRECT could read.
        return any(column.overlaps(area) for area in self.reads if area.right < LAST_COLUMN)

    @cached_property
    def _marks(self) -> list[Area]:
        """The history's cells with a comment, and the columns that it is filtered by."""
        book, name = self.book, self.table.name
        notes = (
            markup.parsed(book.parts[p]) for p in book.linked(book.paths[name], "comments").values()
        )
        marks = [Area.of(name, c.attrib["ref"]) for root in notes for c in root.iter("{*}comment")]
        for root in (book.surroundings(name), *(table.root for table in book.tables(name))):
            for found in root.iterfind("{*}autoFilter[@ref]"):
                left = Area.of(name, found.attrib["ref"]).left
                numbers = (
                    left + int(c.attrib["colId"])
                    for c in found.iterfind("{*}filterColumn")
                    if len(c)
                )
                marks += [Area(name, number, 1, number, 1) for number in numbers]
        return marks


def _in_runs(cells: set[Place]) -> list[Area]:
    areas: list[Area] = []
    for at in sorted(cells):
        if areas and (areas[-1].left, areas[-1].bottom + 1) == (at.area.left, at.row):
            areas[-1] = areas[-1].joined(at.area)
        else:
            areas.append(at.area)
    return areas
