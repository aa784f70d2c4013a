"""The defined names by which a refresh knows a template and finds its cells."""

from ..checks.errors import InputError
from ..xlsx.addresses import Area, area_of
from ..xlsx.cell import Scalar
from ..xlsx.package import Package

FORMAT_NAME = "xl_conformal_format"
# Any other template is at format 1.
_LATEST_FORMATS = {"pacing": 3}
# Where our own formulas are, and those whose results only Excel may give.
OUR_AREAS, UNSAVED_AREA = "xlc_formulas", "xlc_for_excel"
REBUILD = "rebuild the workbook: xl-conformal new NEW.xlsx --from THIS.xlsx"


def latest_format(template: str) -> int:
    return _LATEST_FORMATS.get(template, 1)


def format_of(book: Package) -> tuple[str | None, int]:
    """The template, if it is one of ours, and its format."""
    stamp = book.names().get(FORMAT_NAME)
    if stamp is None:
        return None, 0
    template, _, version = stamp.strip('"').partition(" ")
    if not version.isdigit() or int(version) > latest_format(template):
        raise InputError(
            f"Its format ({stamp}) is newer than this xl_conformal knows. Upgrade xl_conformal."
        )
    return template, int(version)


def kept_area(book: Package, name: str) -> Area | None:
    """None if the name, its cells or its sheet have been deleted."""
    area = area_of(book.names().get(name, ""))
    return area if area and area.sheet in book.paths else None


def named_area(book: Package, name: str) -> Area:
    area = kept_area(book, name)
    if area is None:
        raise InputError(f'The cells named "{name}" are gone. Undo that, or {REBUILD}')
    return area


def named_value(book: Package, name: str) -> Scalar:
    at = named_area(book, name).corner
    value = book.value(at)
    # openpyxl drops even the result of a TRUE that LibreOffice has saved.
    return book[at.sheet].truth(at.column, at.row) if value is None else value


def our_areas(book: Package) -> list[Area]:
    areas = (kept_area(book, name) for name in book.names() if name.startswith(OUR_AREAS))
    return [area for area in areas if area]
