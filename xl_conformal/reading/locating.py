"""Which column of a page is which: by the user's word, then by heading, then by a telling word."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ..checks import limits
from ..checks.errors import InputError
from ..checks.inputs import is_blank
from ..history import columns, spellings
from ..history.columns import squeezed
from ..history.entries import as_text
from ..history.table import Origin, Table
from . import content, headings
from .content import Test
from .page import Page

# Several headings joined by this name a series together.
JOIN = "+"
_NAMELESS = re.compile(r"column \d+")


def table_of(page: Page, mapping: Mapping[str, str]) -> Table:
    """A history's own columns in `cells`, and all the others in `unused`."""
    top = headings.header_row(page.head, mapping)
    if _holds_our_pickups(page, top):
        mapping = {"forecast": "", **mapping}
    table = table_of_columns(page, top, range(page.cells.shape[1]), mapping)
    if columns.OUR_CODES in table.unused:
        table.unused.pop(columns.OUR_ROW_NUMBERS, None)
    _take_suggested(table, {name for name, heading in mapping.items() if not heading})
    _ask_about_counts(table, mapping)
    return table


def _holds_our_pickups(page: Page, top: int) -> bool:
    """A counts-only workbook is read as counts, or it would get other bands than it shows."""
    header = list(page.head[top])
    if columns.OUR_PICKUPS not in header:
        return columns.OUR_FORECASTS_ERROR in header
    return bool(content.sample(page.under(top).iloc[:, header.index(columns.OUR_PICKUPS)]))


def table_of_columns(
    page: Page, top: int, positions: Sequence[int], mapping: Mapping[str, str]
) -> Table:
    header, body = page.head[top], page.under(top)
    limits.require(len(body), limits.HISTORY_ROWS, "rows", "Split the history by series.")
    titles = _titles(header, body.shape[1])
    unused = {titles[position]: body.iloc[:, position] for position in positions}
    table = Table(
        pd.DataFrame(index=body.index),
        Origin(index=page.index),
        headings.listed(header),
        page.usual_decimal,
        unused=unused,
    )
    table.overflow = titles[len(header) :] if page.separator else []
    _take_mapped(table, mapping)
    _take_own(table, mapping)
    return table


def _titles(header: Sequence[object], width: int) -> list[str]:
    """A different one for each column."""
    titles: list[str] = []
    for position in range(width):
        title = as_text(header[position]) if position < len(header) else ""
        if not title or re.fullmatch(r"Unnamed: \d+", title):
            title = f"column {position + 1}"
        titles.append(f"{title} (column {position + 1})" if title in titles else title)
    return titles


def is_nameless(heading: str) -> bool:
    return bool(_NAMELESS.fullmatch(heading))


def headed(table: Table, heading: str) -> str | None:
    """The unused column that the user means."""
    if as_text(heading) in table.unused:
        return as_text(heading)
    alike = [title for title in table.unused if squeezed(title) == squeezed(heading)]
    if len(alike) > 1:
        raise InputError(f'"{heading}" could be {" or ".join(alike)}. Give the whole heading.')
    return alike[0] if alike else None


def _take_mapped(table: Table, mapping: Mapping[str, str]) -> None:
    for name, heading in mapping.items():
        headings.require_name(name)
        if not heading:
            continue
        if title := headed(table, heading):
            table.take("period" if name in headings.UNITS else name, title)
        elif name == "series" and all(parts := [headed(table, h) for h in heading.split(JOIN)]):
            table.series_parts = [part for part in parts if part]
        elif name != "forecast" or not _keep_model(table, heading):
            raise InputError(f'No column is headed "{heading}". Found: {table.found}.')


def _keep_model(table: Table, model: str) -> bool:
    """A model may be named down a column, rather than head one."""
    for heading in (title for title in table.unused if headings.means(title, "model")):
        codes, names = spellings.distinct_values(table.unused[heading])
        chosen = np.isin(codes, [c for c, name in enumerate(names) if as_text(name) == model])
        if chosen.any():
            table.leave_out(~chosen)
            del table.unused[heading]
            table.notes.append(f'Only the rows whose "{heading}" is {model} are read.')
            return True
    return False


def _take_own(table: Table, mapping: Mapping[str, str]) -> None:
    passed_over = {name for name, heading in mapping.items() if not heading}
    passed_over |= {"series"} if table.series_parts else set()
    # Our own output: its bounds were never published.
    ours = "alphat" in map(squeezed, table.unused)
    for name in (column.name for column in columns.COLUMNS):
        if name in table.cells or name in passed_over:
            continue
        titles = [t for t in table.unused if not (ours and squeezed(t) in ("lower", "upper"))]
        for tier in headings.ranked(name, titles):
            rivals = [titles[position] for position in tier]
            if name == "target":
                rivals = [title for title in rivals if _all_numbers(table.unused[title])][:1]
            if rivals:
                table.take(name, _only(name, rivals + _repeats(rivals[0], titles)))
                break


def _repeats(title: str, titles: list[str]) -> list[str]:
    return [other for other in titles if other.startswith(f"{title} (column ")]


def _only(name: str, rivals: list[str]) -> str:
    if len(rivals) > 1:
        raise headings.ask_which(name, list(dict.fromkeys(rivals)))
    return rivals[0]


def _all_numbers(cells: pd.Series) -> bool:
    """A "plan" or "target" may as well be words. A units row or a note is allowed for."""
    return content.mostly(cells, content.is_number) and all(
        content.is_number(cell) for cell in content.sample(cells.iloc[2:-10])
    )


def _take_suggested(table: Table, passed_over: set[str]) -> None:
    """Only for a figure that the history cannot do without."""

    def take(name: str, other: str = "") -> None:
        figures = [t for t in numeric(table) if not headings.suggests(t, other)]
        rivals = [title for title in figures if headings.suggests(title, name)]
        if name == "actual" and len(rivals) > 1 and "forecast" in table.cells:
            subject = headings.subject(table.origin.headings["forecast"])
            rivals = [title for title in rivals if headings.subject(title) == subject] or rivals
        if name == "actual" and not rivals:
            rivals = [title for title in figures if squeezed(title) == "y"]
        if name == "actual" and not rivals and "forecast" in table.cells:
            rivals = [title for title in figures if _names_quantity(title, table)]
        if rivals and name not in passed_over:
            table.take(
                name, _only(name, _filled_in(table, rivals) if name == "to_date" else rivals)
            )

    if not {"forecast", "to_date"} & set(table.cells):
        take("forecast", "actual")
    if not {"forecast", "to_date"} & set(table.cells):
        take("to_date")
    if "actual" not in table.cells and ("forecast" in table.cells or "to_date" not in table.cells):
        take("actual", "forecast")


def _names_quantity(title: str, table: Table) -> bool:
    """As "Sales" does beside "Predicted sales"."""
    quantity = headings.words(title)
    return bool(quantity) and quantity < headings.words(table.origin.headings["forecast"])


def _filled_in(table: Table, rivals: list[str]) -> list[str]:
    """A running count that is nearly all blank is no rival to one that is filled in."""
    filled = {title: sum(map(content.is_number, table.unused[title][:10_000])) for title in rivals}
    return [title for title in rivals if filled[title] * 2 >= max(filled.values())]


def _ask_about_counts(table: Table, mapping: Mapping[str, str]) -> None:
    """Beside forecasts and nothing else to judge them by, "registrations" could be either count."""
    if set(table.cells) & {"to_date", "forecast", "actual"} == {"to_date", "forecast"}:
        heading = table.origin.headings["to_date"]
        if "to_date" not in mapping and squeezed(heading) in (
            "registrations",
            "registered",
            "bookings",
        ):
            raise InputError(
                f'"{heading}" could be the final count or the count so far. Head it "actual" or '
                f'"to_date", or map it: {headings.option("actual", heading)}.'
            )


def numeric(table: Table) -> list[str]:
    """The unused columns that hold figures, or nothing yet."""
    return [
        title
        for title, cells in table.unused.items()
        if not is_nameless(title)
        and (content.mostly(cells, content.is_number) or not content.sample(cells))
    ]


def candidates(table: Table, name: str, test: Test, loosely: Test | None = None) -> list[str]:
    """The unused columns that are best headed for `name`, and whose cells pass the test.

    With `loosely`, a telling word will do if the cells pass that test.
    """
    titles = list(table.unused)
    for tier in headings.ranked(name, titles):
        if fit := [titles[i] for i in tier if content.mostly(table.unused[titles[i]], test)]:
            return fit
    told = [title for title in titles if loosely and headings.suggests(title, name)]
    return [title for title in told if loosely and content.mostly(table.unused[title], loosely)]


def has(table: Table, name: str, test: Test, loosely: Test | None = None) -> bool:
    return name in table.cells or bool(candidates(table, name, test, loosely))


def claim(table: Table, name: str, test: Test, loosely: Test | None = None) -> bool:
    """Use the column that is best headed for `name`, if there is one."""
    if name not in table.cells and (rivals := candidates(table, name, test, loosely)):
        table.take(name, _only(name, rivals))
    return name in table.cells


def is_filled(cell: object) -> bool:
    return not is_blank(cell)
