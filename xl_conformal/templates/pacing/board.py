"""The Board's rows, and which of them show."""

from ...xlsx.package import Package
from ..landmarks import kept_area
from .lines import LINES

TITLE, ANCHOR = "Board", "xlc_board"
TOP = 4
# The rows under the lines.
MORE, PICK, SENTENCE, CHARTS, RECORD = range(TOP + LINES + 1, TOP + LINES + 6)


def show_lines(book: Package, count: int, several_series: bool) -> None:
    """Hide the spare lines, and a choice of one, unless its owner has deleted the Board."""
    if corner := kept_area(book, ANCHOR):
        for number in range(1, LINES + 1):
            book[corner.sheet].set_hidden(corner.top + number, number > count)
        book[corner.sheet].set_hidden(corner.top + PICK - TOP, not several_series)
