"""Give arriving rows the names that the workbook knows them by, or refuse to guess."""

import re
from dataclasses import replace

import numpy as np

from ..checks.errors import InputError
from ..checks.inputs import label_key
from ..history.entries import ONE_SERIES, Entries
from ..reading.headings import option
from . import editions
from .merge import FIGURES, edition_codes

# A column of numbers is taken for figures, unless it has such a heading.
_IDENTIFIES = re.compile(
    r"client|customer|account|code|number|#|(?<![a-z])(?:id|no|nr)(?![a-z])", re.I
)


def matched(old: Entries, new: Entries) -> Entries:
    new = with_series(old, new)
    if new.inferred_series:
        _require_known_series(old, new)
    new = editions.with_known_dates(old, editions.with_known_names(old, new))
    return _without_spare_actuals(old, new) if new.spare_actuals else new


def with_series(old: Entries, new: Entries) -> Entries:
    """A file with no series column is for the workbook's one series, unless it hints otherwise."""
    if new.names_series:
        return new
    if len(set(old.codes("series"))) > 1:
        raise InputError(
            "The new rows have no series column, and the workbook has several series. Add one, or "
            'name it: --column "series=YOUR HEADER".'
        )
    name = old.rows["series"].iloc[0] if len(old.rows) else ONE_SERIES
    for heading, labels in new.unused_labels.items() if name != ONE_SERIES else ():
        others = [label for label in labels if label_key(label) != label_key(name)]
        numbered = name.isdigit() or _IDENTIFIES.search(heading)
        if others := [label for label in others if numbered or re.search(r"[^\W\d]", label)]:
            raise InputError(
                f'The new rows have no series column, and "{heading}" could be one: it holds '
                f'"{others[0]}", where the workbook\'s series is "{name}". Name it with --column '
                f'"series={heading}" or, if it is not, add --column "series=".'
            )
    return replace(new, rows=new.rows.assign(series=name))


def _require_known_series(old: Entries, new: Entries) -> None:
    """The workbook may have been made without that column, and so hold these rows' own series."""
    held = {label_key(name): name for name in old.rows["series"]}
    if held and len(new.rows) and held.keys().isdisjoint(map(label_key, new.rows["series"])):
        own = f'If they are for its series "{next(iter(held.values()))}", add --column "series=". '
        raise InputError(
            f'"{new.inferred_series}" names series that the workbook does not have, such as '
            f'"{new.rows["series"].iloc[0]}". {own * (len(held) == 1)}To add them as new series, '
            f"add {option('series', new.inferred_series)}."
        )


def _without_spare_actuals(old: Entries, new: Entries) -> Entries:
    """Those of periods that nobody forecast. A misspelled series stays, to be refused."""
    old_codes, new_codes = edition_codes(old, new)
    forecast = new.rows[list(FIGURES)].notna().any(axis=1).to_numpy()
    series = set(map(label_key, [*old.rows["series"].unique(), *new.rows["series"][forecast]]))
    known = np.array([label_key(name) in series for name in new.rows["series"]], bool)
    spare = known & ~forecast & ~np.isin(new_codes, old_codes)
    return new if spare.all() else replace(new, rows=new.rows[~spare])
