"""How a plain series was read, kept in its workbook so that a refresh reads the next alike."""

import json
from dataclasses import replace

from ...checks.errors import InputError
from ...history.entries import Entries
from ...history.table import Hints
from ...reading import headings
from ...sheet import formulas
from ...xlsx.package import defined_name

NAME = "xlc_series_options"
OPTIONS = ("horizon", "dates", "decimal", "year_end")
# Excel's limit for a piece of text in a formula.
LONGEST = 255


def formula(hints: Hints, found: Entries, horizon: int) -> str:
    """What `NAME` should refer to."""
    options = {name: getattr(hints, name) for name in OPTIONS} | {"horizon": horizon}
    columns = {"series": found.inferred_series} if found.inferred_series else {}
    # Otherwise the next such file would be read as budgets.
    if headings.meaning(values := found.origin.headings.get("actual", "")) == "target":
        columns["actual"] = values
    text = json.dumps(options | {"columns": columns | dict(hints.columns)}, ensure_ascii=False)
    if len(text) > LONGEST:
        text = json.dumps(options | {"columns": {}})
    return formulas.text(text)


def recalled(book: bytes, given: Hints) -> list[Hints]:
    """The ways to try: with the headings that were named then, and without. What is given wins."""
    try:
        kept = json.loads(defined_name(book, NAME)[1:-1].replace('""', '"'))
        options = {name: getattr(given, name) or kept[name] for name in OPTIONS}
        plain = replace(given, **options)
        columns = {str(name): str(heading) for name, heading in kept["columns"].items()}
    except (ValueError, LookupError, TypeError, AttributeError, InputError):
        return []
    return [replace(plain, columns=columns | dict(given.columns))] * bool(columns) + [plain]
