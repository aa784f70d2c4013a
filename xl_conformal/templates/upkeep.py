"""Make any workbook whole: a template's own rows and formulas, then every saved result."""

from collections.abc import Callable

from ..checks.errors import InputError
from ..xlsx.chart_caches import save_chart_values
from ..xlsx.package import Package
from ..xlsx.results import save_results
from . import our_functions, split_rows
from .landmarks import format_of
from .pacing.large import Excerpt
from .pacing.rows import Rows
from .pacing.update import Upkeep, update


def make_whole(
    book: Package,
    change: Callable[[Rows], None] | None = None,
    excerpt: Excerpt | None = None,
    new: bool = False,
) -> Upkeep:
    """`change` is given a pacing workbook's rows before anything is worked out from them."""
    template, done = format_of(book)[0], Upkeep()
    if template == "pacing":
        done = update(book, change, excerpt)
    elif change is not None:
        raise InputError("It is not a pacing workbook, so it cannot take rows. Leave out --append.")
    elif template is None and not our_functions.are_called(book):
        done.notes = ["It is not one of our workbooks and calls none of our functions."]
    else:
        if template == "split":
            done.rows_gathered = split_rows.gather_rows(book)
        save_results(book, our_functions.given(book), done.saved)
    # Not for a user's own workbook: where the add-in is missing, its results would turn to #NAME?.
    if template or done.saved.cleared:
        book.recalculate_on_open()
    save_chart_values(book, every_chart=new)
    return done
