"""Bring a pacing workbook of an earlier format up to this one, in place and losing nothing.

This changes the layout. The refresh that follows fills in every formula and result.
"""

from ...templates.landmarks import FORMAT_NAME, format_of, latest_format
from ...xlsx.package import Package
from . import earlier_forecasts, history, kept_sheets, names, new_sheets, old_sheets
from .survey import Survey


def old_format(book: Package) -> int | None:
    """Its format, if that has been superseded."""
    template, number = format_of(book)
    return number if template == "pacing" and number < latest_format(template) else None


def migrate(book: Package) -> list[str]:
    """Returns notes for the user. After an error, `book` is fit only to be thrown away."""
    number, latest = old_format(book), latest_format("pacing")
    if number is None:
        return []
    notes = [f"It was upgraded from format {number} to format {latest}."]
    old = Survey(book, number)
    if renamed := names.rename_clashes(old):
        notes, old = notes + renamed, Survey(book, number)
    forecasts = earlier_forecasts.worth_keeping(old)
    history.refuse_edits(old)
    notes += names.redirect(old)
    notes += old_sheets.retire(old)
    names.replace(old)
    notes += history.rearrange(old)
    kept_sheets.add_published_alpha(book)
    model = new_sheets.add(old)
    kept_sheets.update(old, model)
    history.add_rules(book, model)
    notes += earlier_forecasts.keep(old, forecasts)
    book.set_name(FORMAT_NAME, f'"pacing {latest}"')
    book.forget_calculation_order()
    return notes
