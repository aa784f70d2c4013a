"""Bring a pacing workbook of an earlier format up to this one, in place and losing nothing.

This changes the layout. The refresh that follows fills in every formula and result.
"""

from ...templates.landmarks import format_of, latest_format
from ...xlsx.package import Package


def old_format(book: Package) -> int | None:
    """Its format, if that has been superseded."""
    template, number = format_of(book)
    return number if template == "pacing" and number < latest_format(template) else None


def migrate(book: Package) -> list[str]:
    """Returns notes for the user. After an error, `book` is fit only to be thrown away."""
    number = old_format(book)
    if number is None:
        return []
    # They lay out new sheets, and openpyxl is slow to load.
    from . import steps

    return steps.upgrade(book, number)
