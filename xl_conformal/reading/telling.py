"""What was understood, in a line; or what is missing, with an option that would supply it."""

from collections.abc import Sequence

from .. import wording
from ..checks.errors import InputError
from ..history.columns import squeezed
from ..history.table import Table
from . import content, headings, locating

NAMED_UNUSED = 8
HORIZON = (
    "To have xl_conformal forecast it, say how many periods ahead: --horizon 12 (in Python, "
    "horizon=12)."
)
NO_ROWS = "It has a header and no rows. Add one row for each forecast."


def understood(layout: str, table: Table) -> str:
    taken = [
        name if squeezed(name) == squeezed(heading) else f'{name} from "{heading}"'
        for name, heading in table.origin.headings.items()
        if name in table.cells or name == "series"
    ]
    unused = [
        f'"{title}"'
        for title, cells in table.unused.items()
        if not locating.is_nameless(title) or (title != "column 1" and content.sample(cells))
    ]
    left = f" Not used: {wording.some_of(unused, NAMED_UNUSED)}." if unused else ""
    return f"Read as {layout}{': ' * bool(taken)}{', '.join(taken)}.{left}"


def likely(table: Table, name: str) -> list[str]:
    """The columns that could be `name`, by what they hold."""
    if headings.kind_of(name) == "number":
        timeless = ("period", "version", "horizon", "lag", "product", "place")
        titles = [t for t in locating.numeric(table) if headings.meaning(t) not in timeless]
        titles += [table.origin.headings["target"]] if "target" in table.cells else []
        titles.sort(key=headings.is_of_another_time)
        return [title for title in titles if not headings.is_about_a_figure(title)]
    test = content.is_calendar if name != "edition" else locating.is_filled
    return [title for title, cells in table.unused.items() if content.mostly(cells, test)]


def no_column(table: Table, missing: Sequence[str], cause: str = "") -> InputError:
    chosen: dict[str, str] = {}
    for name in missing:
        free = [title for title in likely(table, name) if title not in chosen.values()]
        chosen[name] = free[0] if free else "YOUR HEADER"
    options = " ".join(headings.option(name, title) for name, title in chosen.items())
    first = missing[0]
    others = headings.listed(likely(table, first)[1:])
    choice = f" For {first}, there is also: {others}." if others != "none" else ""
    return InputError(
        f"No column for {', '.join(missing)}. The headers found are: {table.found}. {cause}"
        f"Rename the header, or map it: {options} "
        f'(in Python, columns={{"{first}": "{chosen[first]}"}}).{choice}'
    )
