"""A second table that gives each edition's series, date and target, for a history of any layout."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .. import wording
from ..checks.errors import InputError
from ..checks.inputs import is_blank, label_key
from ..history import columns, entries
from ..history.entries import TEXT, Entries
from ..history.table import Hints, Table
from . import content, headings, locating, period_names, surroundings

EXAMPLE = "edition,series,outcome_date,target"


@dataclass
class Editions:
    listed: Entries

    @property
    def columns(self) -> set[str]:
        return set(self.listed.rows.columns)

    def names_any(self, names: list[object]) -> bool:
        return not set(map(label_key, self.listed.rows["edition"])).isdisjoint(
            map(label_key, names)
        )

    def apply(self, found: Entries) -> None:
        """What the list gives wins. Its series names the edition too, if the history has one."""
        rows = found.rows
        if "edition" not in rows:
            raise InputError(
                "--editions goes by the editions' names, and no column gives them. Say which does: "
                '--column "edition=YOUR HEADER"'
            )
        names = rows[[name for name in ("series", "edition") if name in rows]]
        codes = names.groupby(list(names), observed=True, sort=False).ngroup().to_numpy()
        firsts = names.iloc[np.unique(codes, return_index=True)[1]].to_dict("records")
        places = self._places(firsts, by_series="series" in found.origin.headings)
        if len(places) and (places < 0).all():
            raise InputError(
                f'--editions names none of its editions, such as "{firsts[0]["edition"]}". Spell '
                "them alike."
            )
        for name in self.listed.rows.columns.drop("edition"):
            _fill(found, name, self.listed.rows[name], places[codes])
        missed = [str(first["edition"]) for first, at in zip(firsts, places, strict=True) if at < 0]
        given = ", ".join(self.listed.rows.columns.drop("edition"))
        others = f"; it does not list {headings.listed(missed[:3])}" if missed else ""
        others += f" and {len(missed) - 3} more" if len(missed) > 3 else ""
        count = wording.count(len(places) - len(missed), "edition")
        found.notes.append(f"--editions gives {given} for {count}{others}.")

    def _places(self, wanted: list[dict], by_series: bool) -> np.ndarray:
        """For each, its row of the list, or -1."""
        rows = self.listed.rows
        shows = rows["series"] if by_series and "series" in rows else [""] * len(rows)
        places: dict[tuple[str, str], int] = {}
        for position, (show, name) in enumerate(zip(shows, rows["edition"], strict=True)):
            if (key := (label_key(show), _edition_key(name))) in places:
                problem = f'--editions lists "{name}" twice. Keep one, or name them apart.'
                self.listed.fail(position, "edition", problem)
            places[key] = position
        keys = [(label_key(row.get("series")), _edition_key(row["edition"])) for row in wanted]
        return np.array([places.get(key, places.get(("", key[1]), -1)) for key in keys], int)


def _edition_key(name: object) -> str:
    """Jan-24 is 2024-01."""
    readings = period_names.readings(name)
    if len(readings) != 1:
        return label_key(name)
    ((form, place),) = readings.items()
    return label_key(period_names.name(form, *place))


def _fill(found: Entries, name: str, listed: pd.Series, places: np.ndarray) -> None:
    rows = found.rows
    blank = "" if name in TEXT else np.nan
    given = np.array([*listed.tolist(), blank], object if name in TEXT else float)[places]
    filled = given != "" if name in TEXT else ~np.isnan(given)
    values = np.where(filled, given, rows[name].to_numpy(given.dtype)) if name in rows else given
    if name in TEXT:
        codes, texts = pd.factorize(values)
        rows[name] = entries.categories(codes, list(texts))
    else:
        rows[name] = values


def from_table(table: Table, hints: Hints) -> Editions:
    """Here "Event" may be the edition, and a plain "Date" is the event's."""
    if "edition" not in table.cells:
        _claim_names(table)
    if "as_of" in table.cells and not {"outcome_date", "event_date"} & set(table.cells):
        table.take("event_date", table.give_up("as_of"))
    kept = {"series", "edition", *columns.EDITION_FACTS}
    for name in [name for name in table.cells if name not in kept]:
        table.give_up(str(name))
    if "edition" not in table.cells or len(table.cells.columns) < 2:
        raise InputError(
            f"A list of editions is headed like {EXAMPLE}. The headers found are: {table.found}."
        )
    surroundings.trim(table, None)
    listed = entries.typed(table, hints)
    listed.refuse(listed.rows["edition"] == "", "edition", "it is blank. Fill it in.")
    return Editions(listed)


def _claim_names(table: Table) -> None:
    events = [title for title in table.unused if headings.meaning(title) in ("series", "event_id")]
    if events:
        table.take("edition", events[0])
    elif locating.claim(table, "period", content.is_time):
        table.take("edition", table.give_up("period"))
    elif "series" in table.cells and not all(map(is_blank, table.cells["series"])):
        table.take("edition", table.give_up("series"))
