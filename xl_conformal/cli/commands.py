"""What each command does and prints. Each loads only the libraries that it needs."""

import math
import os
import sys
import textwrap
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from .. import progress, wording
from ..checks import limits
from ..checks.errors import InputError, naming
from ..saving import write_atomically
from .arguments import USUAL_ALPHA, parser

if TYPE_CHECKING:
    import pandas as pd

    from ..history.table import Hints
    from ..refresh.batch import Outcome
    from ..templates.create import Made

_PACING_ONLY = ("gamma", "plus_minus", "published_alpha", "floor", "method")
UNUSED_OPTIONS = {
    "pacing": (),
    "split": _PACING_ONLY,
    "lab": (*_PACING_ONLY, "alpha", "score", "since"),
}


def _hints(args: Namespace, for_workbook: bool = False) -> "Hints":
    from ..history.table import Hints

    return Hints(
        dict(args.column),
        args.dates,
        args.decimal,
        args.sheet,
        args.editions,
        args.year_end,
        args.horizon,
        limits.WORKBOOK_ROWS if for_workbook else limits.HISTORY_ROWS,
    )


def _alpha(args: Namespace) -> float:
    return USUAL_ALPHA if args.alpha is None else float(args.alpha)


def _tell(notes: list[str]) -> None:
    for note in notes:
        print(f"Note: {note}", file=sys.stderr)


def _print_all(text: str) -> None:
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        # Python would try to write the rest again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise InputError(
            f"The output cannot be written ({error.strerror}). Make room, or choose another place."
        ) from None


def _say(*lines: object) -> None:
    _print_all("".join(f"{line}\n" for line in lines))


def _require_free(out: Path, force: bool, suffixes: tuple[str, ...], *sources: Path | None) -> None:
    if out.suffix.lower() not in suffixes:
        raise InputError(f"{out}: the name must end in {' or '.join(suffixes)}.")
    if out.exists() and any(s and s.exists() and out.samefile(s) for s in sources):
        raise InputError(f"{out} is the history being read. Choose another name.")
    if out.exists() and not force:
        raise InputError(
            f"{out} already exists. Choose another name, or overwrite it with --force."
        )


def _save(out: Path, made: "Made") -> None:
    write_atomically(out, made.data)
    _tell(made.notes)
    _say(f"Made {out}: {made.about}.")
    for finding in made.findings:
        _say(textwrap.fill(finding, 100, subsequent_indent="  ", break_on_hyphens=False))


def new(args: Namespace) -> int:
    _require_free(args.out, args.force, (".xlsx",), args.source, args.editions)
    if args.editions and not args.source:
        raise InputError("--editions describes a history, so it needs --from FILE.")
    if args.horizon is not None and not args.source:
        raise InputError("--horizon forecasts a plain series, so it needs --from FILE.")
    from ..templates import create
    from ..templates.pacing.settings import Settings

    claimed = args.alpha if args.published_alpha is None else args.published_alpha
    chosen = Settings.checked(
        alpha=_alpha(args),
        published_alpha=claimed,
        gamma=args.gamma,
        plus_minus=args.plus_minus,
        score=args.score or "relative",
        floor_at=args.floor,
        since=args.since,
    )
    with_auto = args.method == "auto" or (args.method is None and args.score is None)
    request = create.Request(args.source, _hints(args, True), chosen, with_auto, args.lambdas)
    with progress.shown():
        made = create.TEMPLATES[args.template](request)
    _save(args.out, made)
    if options := UNUSED_OPTIONS[args.template]:
        usual = parser().parse_args(["new", str(args.out)])
        unused = (o.replace("_", "-") for o in options if getattr(args, o) != getattr(usual, o))
        _tell([f"The {args.template} template does not use --{option}." for option in unused])
    if args.lambdas:
        _say(
            "Its Self-check sheet tests the LAMBDAs. To copy them elsewhere, run: xl-conformal "
            "lambdas"
        )
    return 0


def _table_is_workbook(args: Namespace) -> bool:
    """Refuses an output file that cannot be used, before any work is done."""
    if args.out:
        _require_free(args.out, args.force, (".csv", ".xlsx"), args.source, args.editions)
    return bool(args.out) and args.out.suffix.lower() == ".xlsx"


def _write_table(table: "pd.DataFrame", out: Path | None) -> None:
    from ..history import output

    if out is None:
        _print_all(output.as_csv(table))
    elif out.suffix.lower() == ".xlsx":
        from ..templates import create

        write_atomically(out, create.table_workbook(table))
    else:
        text = output.as_csv(table)
        # Excel takes a file for UTF-8 only if it starts with a byte-order mark.
        write_atomically(out, text.encode("utf-8" if text.isascii() else "utf-8-sig"))


def bands(args: Namespace) -> int:
    as_workbook = _table_is_workbook(args)
    from .. import reading
    from ..history import live, output
    from ..history.rules import Rules

    rules = Rules.checked(
        _alpha(args),
        args.method,
        args.score,
        args.gamma,
        args.floor,
        args.since,
        args.whole_path,
        args.side,
    )
    with progress.shown():
        entries = reading.read(args.source, _hints(args, as_workbook))
        with naming(args.source):
            table = output.bands_table(live.prepared(entries, rules.since), rules)
    _tell(entries.notes)
    _write_table(table, args.out)
    if args.out is None:
        return 0
    asked = [bound for bound in ("lower", "upper") if rules.side in (bound, "both", "tails")]
    finite = int((table[asked].abs() < math.inf).all(axis=1).sum())
    _say(f"Made {args.out}: {wording.count(len(table), 'row')}, {finite} with a finite band.")
    return 0


def outlook(args: Namespace) -> int:
    _table_is_workbook(args)
    from .. import reading
    from ..api.outlook import totals_of
    from ..history import live
    from ..history.outlook import COLUMNS, current, outlook_frame, total_lines
    from ..history.rules import Rules

    rules = Rules.checked(
        _alpha(args), args.method, args.score, args.gamma, args.floor, args.since, False, args.side
    )
    with progress.shown():
        entries = reading.read(args.source, _hints(args))
    with progress.shown(), naming(args.source):
        history = live.prepared(entries, rules.since)
        now = current(history, rules)
        totals = totals_of(now, args.by, args.during, args.ahead, args.target, args.year_end)
        if not args.totals and rules.side != "both":
            now = current(history, rules._replace(side="both"))
        table = totals if args.totals else outlook_frame(now)[COLUMNS]
    _tell(entries.notes + now.notes)
    _write_table(table, args.out)
    if args.out:
        noun = "total" if args.totals else "open edition"
        wants_totals = not args.totals and (args.by or args.during or args.ahead)
        hint = " To save the totals instead, add --totals." if wants_totals else ""
        _say(f"Made {args.out}: {wording.count(len(table), noun)}.{hint}")
    if not args.totals:
        for line in total_lines(totals, args.by):
            if args.out:
                _say(line)
            else:
                print(line, file=sys.stderr)
    return 0


def _described(outcome: "Outcome", check: bool) -> tuple[str, list[str]]:
    """A word for the table, its detail, and any further lines."""
    if isinstance(outcome, str):
        return "skipped", [outcome]
    counts = (
        (outcome.rows_added, "new row"),
        (outcome.actuals_filled, "actual"),
        (len(outcome.replaced), "replacement"),
        (outcome.results_updated, "other result"),
    )
    done = ", ".join(wording.count(n, noun) for n, noun in counts if n)
    if outcome.changed:
        state = "stale" if check else "refreshed"
    else:
        state = "unchecked" if outcome.unchecked else "current"
    opened = wording.some_of(outcome.new_editions)
    sentences = [done and f"{done}.", opened and f"New: {opened}.", *outcome.notes]
    return state, [" ".join(filter(None, sentences)), *outcome.replaced]


def refresh(args: Namespace) -> int:
    from ..refresh import arriving as appended
    from ..refresh import batch

    if args.replace and not args.append:
        raise InputError("--replace applies restated figures, so it needs --append FILE.")
    if args.editions and not args.append:
        raise InputError("--editions describes the rows appended, so it needs --append FILE.")
    if args.horizon is not None and not args.append:
        raise InputError("A workbook keeps its horizon. For another, start a new one with: new")
    paths = batch.workbooks_in(args.books)
    alone = len(paths) == 1 and args.books == paths
    with progress.shown():
        arriving = args.append and appended.read(args.append, _hints(args), paths[0])
    if arriving:
        _tell(arriving.notes)
        sources = {source.resolve() for source in (args.append, args.editions) if source}
        paths = [path for path in paths if path.resolve() not in sources]
        if not paths:
            raise InputError(f"{args.append} is the only workbook named. Name the one to refresh.")
    # Several workbooks have a bar of their own.
    with progress.shown(len(paths) == 1):
        outcomes, unplaced = batch.refresh_all(paths, arriving, alone, args.check, args.replace)
    lines = {str(path): _described(outcome, args.check) for path, outcome in outcomes.items()}
    width = max(map(len, ["Workbook", *lines]))
    for name, (state, (detail, *more)) in {"Workbook": ("Result", ["Detail"]), **lines}.items():
        _say(f"{name:{width}}  {state:9}  {detail}".rstrip())
        for line in more:
            _say(f"    {line}")
    for rows in unplaced:
        _say(f"Not written: {rows}")
    states = [state for state, _ in lines.values()]
    _say(", ".join(f"{states.count(state)} {state}" for state in dict.fromkeys(states)) + ".")
    return 2 if unplaced or "skipped" in states else int("stale" in states)


def addin(args: Namespace) -> int:
    if not (args.folder or args.install or args.uninstall or args.check):
        raise InputError("Say what to do: --install, --uninstall, --check, or a FOLDER to fill.")
    if args.folder and args.uninstall:
        raise InputError("--uninstall takes the add-in out of Excel's own folder. Name no FOLDER.")
    from ..templates.addin import checklist, files

    if args.uninstall:
        removed = files.uninstall()
        _say(f"Removed {removed}." if removed else "The add-in was not installed.")
        return 0
    if args.install:
        files.replaceable_path()  # Any refusal comes before the FOLDER is filled.
    if args.folder and not args.check:
        for path, about in files.write_folder(args.folder, args.force):
            _say(f"Made {path}: {about}.")
    if args.install:
        _say(f"Installed {files.install()}.")
    routes = checklist.routes(None if args.install else args.folder)
    for route, steps in routes.items():
        _say(f"{route}:", *steps)
    ready = any(all(step.done for step in steps) for steps in routes.values())
    if args.install and ready:
        _say("Restart Excel. In any workbook, =MIN_CALIB_N() should then give 9.")
    return int((args.check or args.install) and not ready)


def lambdas(args: Namespace) -> int:
    from ..sheet.lambdas import BODIES, definition

    _say(
        "In Formulas > Name Manager > New, give each name, and paste the line under it into Refers "
        "to."
    )
    for name in BODIES:
        _say(f"\n{name}\n={definition(name)}")
    return 0
