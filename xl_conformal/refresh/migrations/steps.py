"""The steps of a migration, in order."""

from ...templates.landmarks import FORMAT_NAME, latest_format
from ...xlsx.package import Package
from . import earlier_forecasts, history, kept_sheets, names, new_sheets, old_sheets
from .survey import Survey


def upgrade(book: Package, number: int) -> list[str]:
    """From format `number`. Returns notes for the user."""
    latest = latest_format("pacing")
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
