"""A list with one row for each registration, counted by day for each edition."""

import datetime as dt
import re
from functools import lru_cache

import numpy as np
import pandas as pd

from ... import wording
from ...checks import limits
from ...checks.errors import InputError
from ...core.ranks import Flags, Floats, Ints
from ...history import columns, entries, spellings
from ...history.columns import squeezed
from ...history.entries import ONE_SERIES, Entries
from ...history.table import Origin, Table
from .. import content, editions, headings, locating, series_names, surroundings, telling
from ..request import Request

NAME = "a list of registrations, counted by day"
TIMES = ("registered_on", "cancelled_on")
USED = {
    "series",
    "edition",
    "event_date",
    "outcome_date",
    "target",
    "quantity",
    "cancelled",
    *TIMES,
}
NOT_COMING = re.compile(
    r"^no$|^not (attending|going|coming|approved|registered)|^no response|^invited|"
    r"(?<!partially )(?<!partial )(?<!non )(?<!not )(?<!no )(cancel|refund)|"
    r"declin|delet|void|reject|denied|fail|abandon|"
    r"wait.?(ing )?list|expired|transferred|withdr[ae]w|duplicate|incomplete|storn|annul",
    re.I,
)
_HOUR = re.compile(r"(?:[ T,]+|,? at )\d\d?(?::.*)?$", re.I)


def _is_day(cell: object) -> bool:
    """Whatever time of day or zone follows it."""
    return content.is_date(_before_hour(cell) if isinstance(cell, str) else cell)


def _is_written_day(cell: object) -> bool:
    return _is_day(cell) and not content.is_number(cell)


def _date_column(request: Request) -> str | None:
    """The heading of the date of each registration."""
    table = request.table
    if request.has("registered_on"):
        return request.heading("registered_on")
    if request.has("to_date"):
        dates = content.mostly(table.cells["to_date"], _is_written_day)
        return request.heading("to_date") if dates else None
    if titles := locating.candidates(table, "registered_on", _is_day, _is_written_day):
        if len(titles) > 1:
            raise headings.ask_which("registered_on", titles)
        return titles[0]
    # A bare date could be anything, unless the rows are about events.
    if request.has("outcome_date", "days_out", "group") or not (
        request.has("series", "edition")
        or request.editions
        or locating.candidates(table, "event_id", locating.is_filled)
    ):
        return None
    if squeezed(request.heading("as_of")) == "date":
        return request.heading("as_of")
    return next(iter(locating.candidates(table, "date", _is_day)), None)


def fits(request: Request) -> bool:
    if request.has("registered_on"):
        return True
    return not request.has("forecast", "actual", *columns.MARKS) and bool(_date_column(request))


def read(request: Request) -> Entries:
    table = request.table
    _choose_columns(request)
    table.cells = table.cells.assign(
        **{name: _without_times(table.cells[name]) for name in TIMES if request.has(name)}
    )
    surroundings.trim(table, "registered_on")
    surroundings.fill_merged(table, ("series", "edition"), (), request.partial)
    listed = _typed(request)
    if listed.rows.empty:
        raise InputError("It has a header and no rows. Add one row for each registration.")
    edition, about = _editions(request, listed)
    _require_list(request, listed, edition)
    return _counted(listed, edition, about, _not_coming(request, listed))


def _choose_columns(request: Request) -> None:
    table, title = request.table, _date_column(request)
    for name in [str(name) for name in table.cells if name not in USED | {"status"}]:
        table.give_up(name)
    if not request.has("registered_on"):
        table.take("registered_on", str(title))
    for name, test in (
        ("quantity", content.is_number),
        ("cancelled_on", _is_day),
        ("cancelled", locating.is_filled),
    ):
        if request.hints.columns.get(name) != "":
            locating.claim(table, name, test)
    for name, heading in (("event_date", "Event start date"), ("outcome_date", "Event end date")):
        free = not request.has(name) and name not in request.hints.columns
        if free and (dates := locating.headed(table, heading)):
            table.take(name, dates)
    if not request.has("series", "edition"):
        for event in locating.candidates(table, "event_id", locating.is_filled)[:1]:
            table.take("series", event)


def _without_times(cells: pd.Series) -> pd.Series:
    """The day as it was written. A million timestamps then have only some hundred spellings."""
    if cells.dtype.kind == "M" and not isinstance(cells.dtype, pd.ArrowDtype):
        return cells.dt.tz_localize(None).dt.normalize()
    values = cells.tolist()
    if any(":" in str(cell) for cell in content.sample(cells)):
        values = [cell.partition(":")[0] if type(cell) is str else _day(cell) for cell in values]
    codes, distinct = pd.factorize(np.array(values, object))
    days = [_before_hour(value) if isinstance(value, str) else _day(value) for value in distinct]
    merged, names = pd.factorize(np.array([*days, None], object))
    categories = pd.Index(names, dtype=object)
    return pd.Series(pd.Categorical.from_codes(merged[codes], categories), cells.index)


def _before_hour(text: str) -> str:
    day = _HOUR.sub("", text, count=1)
    return day if day != text and _is_date_text(day) else text


_is_date_text = lru_cache(4_096)(content.is_date)


def _day(cell: object) -> object:
    if content.is_empty(cell):
        return None
    return cell.date() if isinstance(cell, dt.datetime) else cell


def _typed(request: Request) -> Entries:
    """The registrations themselves. Their dates share one convention with their events' dates."""
    table, hints = request.table, request.hints
    cells, fail = table.cells, table.origin.fail
    dates = cells[[name for name in (*TIMES, *columns.DATES) if name in cells]]
    numbers = cells[[name for name in ("quantity", "target") if name in cells]]
    values = {
        **{name: entries.labels(table, name) for name in ("series", "edition") if name in cells},
        **{n: np.floor(v) for n, v in spellings.DATES.parse(dates, fail, hints.dates).items()},
        **spellings.NUMBERS.parse(numbers, fail, hints.decimal, table.usual_decimal),
    }
    listed = Entries(pd.DataFrame(values, cells.index), table.origin, table.notes)
    undated = listed.rows["registered_on"].isna().to_numpy()
    if undated.any():
        others = [*(column for _, column in cells.items()), *table.unused.values()]
        filled = [~surroundings.blank(column[undated]) for column in others]
        coming = np.logical_or.reduce(filled) & ~_statuses(request)[0][undated]
        if coming.any():
            problem = "it is blank. Give the date of the registration, or remove the row."
            fail(cells.index[undated][coming][0], "registered_on", problem)
        table.leave_out(undated)
        listed.rows = listed.rows[~undated]
    return listed


def _editions(request: Request, listed: Entries) -> tuple[Ints, Entries]:
    """A number for each registration's edition, and a row about each of those."""
    rows = listed.rows
    keys = {name: listed.codes(name) for name in ("series", "edition") if name in rows}
    date = next((name for name in ("event_date", "outcome_date") if name in rows), None)
    for name in keys:
        listed.refuse(rows[name] == "", name, "it is blank. Fill it in on every row.")
    undistinguished = date and "edition" not in rows
    if undistinguished:
        keys["date"] = pd.factorize(rows[date])[0]
    edition = series_names.combined([np.zeros(len(rows), int), *keys.values()])
    if (
        not date
        and "edition" not in rows
        and not {"series", "edition"} & set(request.hints.columns)
    ):
        _require_one_event(request, edition)
    facts = [name for name in ("series", "edition", *columns.DATES, "target") if name in rows]
    first = (
        rows[facts].groupby(edition).first().astype(dict.fromkeys(set(facts) & set(keys), object))
    )
    about = Entries(first, Origin(), listed.notes)
    _name(request, about, date)
    if request.editions:
        request.editions.apply(about)
    _require_dates(about)
    return edition, about


def _require_one_event(request: Request, edition: Ints) -> None:
    """An event that keeps its name from year to year would be counted as one edition."""
    for title in locating.candidates(request.table, "event_id", locating.is_filled):
        ids = request.table.unused[title]
        filled = ~surroundings.blank(ids)
        if (ids[filled].groupby(edition[filled]).nunique() > 1).any():
            raise InputError(
                f'Events of one name differ in "{title}". If each is an edition, say '
                f"{headings.option('edition', title)}; to count them as one, say "
                '--column "edition="'
            )


def _name(request: Request, about: Entries, date: str | None) -> None:
    """A name with a year is an edition's. Any other is a series, whose editions go by date."""
    rows, given = about.rows, request.editions
    if "edition" in rows and "series" in rows:
        about.origin.headings["series"] = request.heading("series")
        return
    if "edition" in rows or "series" in rows:
        names = rows["edition" if "edition" in rows else "series"].tolist()
    elif given and len(given.listed.rows) == 1:
        names = given.listed.rows["edition"].tolist() * len(rows)
    elif date:
        names = [ONE_SERIES] * len(rows)
    else:
        raise InputError(
            "It is a list of registrations, but no column says for which event. Name it with "
            '--column "edition=YOUR HEADER", or give --editions FILE with a row for just this one, '
            f"under the header {editions.EXAMPLE}"
        )
    shows = [series_names.show_of(name) for name in names]
    if date and "edition" not in rows:
        for i, day in enumerate(rows[date].tolist()):
            own = shows[i] != names[i] or (given and given.names_any([names[i]]))
            if not np.isnan(day) and (not own or names.count(names[i]) > 1):
                names[i] = spellings.date_text(day)
    about.rows = rows.assign(series=shows, edition=names)


def _require_dates(about: Entries) -> None:
    """Registrations are counted up to the outcome date, and the days out to the event's."""
    rows = about.rows.reindex(columns=list({*about.rows.columns, "event_date", "outcome_date"}))
    rows["outcome_date"] = np.floor(rows["outcome_date"].fillna(rows["event_date"]))
    about.rows = rows
    undated = rows[rows["outcome_date"].isna()]
    if len(undated):
        lines = [f"{e},{s},YYYY-MM-DD," for e, s in undated[["edition", "series"]].to_numpy()[:20]]
        raise InputError(
            f"It is a list of registrations, and gives no date for "
            f"{wording.count(len(undated), 'edition')}. Save these lines as editions.csv, fill in "
            "each event's last day, and add --editions editions.csv\n"
            + "\n".join([editions.EXAMPLE, *lines])
        )
    twice = rows.duplicated(["series", "edition"])
    if twice.any():
        raise InputError(f'"{rows["edition"][twice].iloc[0]}" names two editions. Name them apart.')


def _require_list(request: Request, listed: Entries, edition: Ints) -> None:
    """Under a bare date, one row a day with a figure is more likely a count than a person."""
    table = request.table
    if "quantity" in request.hints.columns or "registered_on" in request.hints.columns:
        return
    figures = [request.heading("quantity")] if request.has("quantity") else []
    figures += telling.likely(table, "to_date")
    if figures and headings.meaning(request.heading("registered_on")) in ("as_of", "date"):
        days = series_names.combined([edition, pd.factorize(listed.rows["registered_on"])[0]])
        if days.max() + 1 == len(days):
            raise InputError(
                f'It has no forecasts, and one row to a date. If "{figures[0]}" is the count so '
                f"far, say {headings.option('to_date', figures[0])}; if it is the number added "
                f"that day, say {headings.option('quantity', figures[0])}"
            )


def _statuses(request: Request) -> tuple[Flags, dict[bool, list[str]]]:
    """Which rows any status column says are not coming; and the words, by whether they say so."""
    table = request.table
    if "status" in request.hints.columns:
        given = [table.cells["status"]] if request.has("status") else []
    else:
        given = [cells for title, cells in table.unused.items() if headings.means(title, "status")]
    gone = np.zeros(len(table.cells), bool)
    said: dict[bool, list[str]] = {True: [], False: []}
    for cells in given:
        codes, values = spellings.distinct_values(cells)
        texts = [entries.as_text(value) for value in values]
        verdicts = [bool(NOT_COMING.search(re.sub("[-_]", " ", text))) for text in texts]
        gone |= np.array([*verdicts, False])[codes]
        for text, verdict in zip(texts, verdicts, strict=True):
            said[verdict] += [text] * bool(text)
    if request.has("cancelled"):
        marks = Table(table.cells[["cancelled"]].set_axis(["exclude"], axis=1), table.origin, "")
        gone |= entries.labels(marks, "exclude") != ""
    return gone, said


def _not_coming(request: Request, listed: Entries) -> Flags:
    table, rows = request.table, listed.rows
    gone, said = _statuses(request)
    if "cancelled_on" in rows:
        gone |= rows["cancelled_on"].notna().to_numpy()
    titles = [title for title in table.unused if headings.means(title, "status")]
    if titles and "status" not in request.hints.columns:
        table.cells = table.cells.assign(status=table.unused[titles[0]])
        table.origin.headings["status"] = locating.JOIN.join(titles)
        table.unused = {
            title: cells for title, cells in table.unused.items() if title not in titles
        }
    if not request.has("status", "cancelled", "cancelled_on"):
        listed.notes.append("No column gives a status, so every row is counted.")
        return gone
    why = headings.listed(sorted(said[True])[:8]) if said[True] else "cancelled"
    when = ", each from the day that it was cancelled" * ("cancelled_on" in rows)
    counted = f" Counted: {headings.listed(sorted(said[False])[:8])}." * bool(said[False])
    listed.notes.append(f"Left out {gone.sum():,} of {len(gone):,} ({why}){when}.{counted}")
    return gone


def _counted(listed: Entries, edition: Ints, about: Entries, gone: Flags) -> Entries:
    """A row for every day, from an edition's first registration to its date or the list's end."""
    rows, facts = listed.rows, about.rows
    day = rows["registered_on"].to_numpy()
    left = rows["cancelled_on"].to_numpy() if "cancelled_on" in rows else np.full(len(day), np.nan)
    closes = facts["outcome_date"].to_numpy(float)
    today = max(day.max(), np.nanmax(left, initial=0))
    _check_days(listed, day, closes[edition])
    first = np.minimum(pd.Series(day).groupby(edition).min().to_numpy(), closes)
    lengths = (np.minimum(closes, today) - first + 1).astype(np.intp)
    limits.require(int(lengths.sum()), limits.HISTORY_ROWS, "days to count", "Split the list.")
    offsets = np.cumsum(lengths) - lengths
    size = rows["quantity"].fillna(1).to_numpy() if "quantity" in rows else np.ones(len(day))

    def by_day(days: Floats, chosen: Flags) -> Floats:
        chosen = chosen & (days <= closes[edition])
        places = (days - (first - offsets)[edition])[chosen].astype(np.intp)
        return np.bincount(places, size[chosen], int(lengths.sum())).astype(float)

    # One whose cancellation is dated was in the count until then, as it was at the time.
    changes = by_day(day, ~gone | ~np.isnan(left)) - by_day(np.maximum(left, day), gone)
    owner = np.repeat(np.arange(len(facts)), lengths)
    counts = pd.Series(changes).groupby(owner).cumsum().to_numpy()
    finals = np.where(closes < today, counts[offsets + lengths - 1], np.nan)
    if "actual" in facts:
        finals = facts["actual"].fillna(pd.Series(finals, facts.index)).to_numpy()
    as_of = np.arange(len(owner)) + (first - offsets)[owner]
    days = facts.drop(columns="event_date").assign(actual=finals).iloc[owner]
    days = days.assign(as_of=as_of, to_date=counts)
    event = facts["event_date"].to_numpy(float)[owner]
    days["days_out"] = np.where(event < days["outcome_date"], np.floor(event) - as_of, np.nan)
    dates = spellings.as_datetimes(as_of).strftime("%Y-%m-%d")
    days.index = pd.Index(
        [f'"{name}" on {d}' for name, d in zip(days["edition"], dates, strict=True)]
    )
    if days.index.has_duplicates:
        days.index = pd.Index(
            [f"{s} {at}" for s, at in zip(days["series"], days.index, strict=True)]
        )
    closed = int((~np.isnan(finals)).sum())
    listed.notes.append(
        f"The list runs to {spellings.date_text(today)}, so {closed} of "
        f"{wording.count(len(facts), 'edition')} closed before then."
    )
    return Entries(days, Origin(), listed.notes, recounted=True)


def _check_days(listed: Entries, day: Floats, closes: Floats) -> None:
    listed.refuse(
        closes - day >= limits.CHECKPOINTS,
        "registered_on",
        f"it is {limits.CHECKPOINTS:,} days or more before its event. Correct one of the dates.",
    )
    late = day > closes
    listed.refuse(
        day > closes + entries.LONGEST_EVENT,
        "registered_on",
        "it is weeks after its event. Correct one of the dates, or remove the row.",
    )
    if late.any():
        listed.notes.append(
            f"Left out {late.sum():,} made after their event's date. For an event of several days, "
            "give its last as outcome_date."
        )
