"""The command line's arguments and help."""

import argparse
import re
from pathlib import Path

USUAL_ALPHA = 0.1
SCORES = ["relative", "absolute", "ape", "sqrt"]


def _share(text: str) -> float:
    try:
        return float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f'found "{text}"; give a number such as 0.1 or 10%'
        ) from None


def _figure(text: str) -> float:
    if not re.fullmatch(r"-?\d+(\.\d+)?", text):
        raise argparse.ArgumentTypeError(f'found "{text}"; give a plain number such as 12500')
    return float(text)


def _mapping(text: str) -> tuple[str, str]:
    name, equals, heading = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f'found "{text}"; write it like "actual=Final count"')
    return name.strip().lower(), heading.strip()


def _add_band_options(parser: argparse.ArgumentParser, scores: list[str]) -> None:
    add = parser.add_argument
    add("--alpha", type=_share, metavar="A", help="the miss rate; 0.1 is a 90%% band (default 0.1)")
    add(
        "--score",
        type=str.lower,
        choices=scores,
        help="the kind of error that is ranked; naming one means --method split",
    )
    add(
        "--floor",
        type=str.lower,
        choices=["auto", "none", "zero", "to_date"],
        default="auto",
        help="the least that a bound may be (default auto: 0 while no actual has been negative)",
    )
    add("--since", metavar="DATE", help="ignore editions that closed before this date")
    add("--force", action="store_true", help="overwrite the output file")


def _add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading the history").add_argument
    add(
        "--column",
        type=_mapping,
        action="append",
        default=[],
        metavar="NAME=HEADER",
        help='say which header is which, as in "actual=Final count" or "series=SKU+Region"; '
        "repeatable",
    )
    add("--dates", choices=["dmy", "mdy"], help="the order in dates such as 03/04/2026")
    add(
        "--decimal",
        choices=[".", ","],
        metavar="MARK",
        help='the decimal mark, "." or ",", in numbers such as 1.234',
    )
    add("--sheet", metavar="NAME", help="the sheet that holds the history")
    add(
        "--editions",
        type=Path,
        metavar="FILE",
        help="a table of each edition's series, outcome_date and target",
    )
    add(
        "--year-end",
        type=int,
        choices=range(1, 13),
        metavar="MONTH",
        help="the month in which a fiscal year ends, from 1 to 12",
    )
    add(
        "--horizon",
        type=int,
        metavar="H",
        help="for dates and values with no forecasts: forecast this many periods ahead",
    )


def _add_table_options(parser: argparse.ArgumentParser) -> None:
    """For the commands that read a history and write a table."""
    add = parser.add_argument
    add("source", type=Path, metavar="FILE", help="a history, as text or a workbook")
    add(
        "-o",
        "--out",
        type=Path,
        help="a .csv or .xlsx file to write (default: CSV on standard output)",
    )
    add(
        "--method",
        type=str.lower,
        choices=["auto", "split", "aci"],
        help="split ranks past errors; aci also adapts the level; auto (default) is split until "
        "the record favours a learned band",
    )
    _add_band_options(parser, [*SCORES, "cqr"])
    add(
        "--gamma",
        type=_share,
        default=0.01,
        metavar="G",
        help="the step of aci's level (default 0.01)",
    )


def _add_total_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the totals").add_argument
    add("--totals", action="store_true", help="write the totals as the table, not the editions")
    add("--by", type=str.lower, choices=["series", "group"], help="a total for each, not for all")
    add(
        "--during",
        metavar="PERIOD",
        help='add up a period such as 2026, 2026-Q3 or "2026-04 to 2026-09", with closed editions '
        "at their actuals",
    )
    add("--ahead", type=int, metavar="N", help="add up each series' next N periods")
    add(
        "--side",
        type=str.lower,
        choices=["both", "upper", "lower"],
        default="both",
        help="upper or lower for one bound of each total, such as a stock level (default both)",
    )
    add("--target", type=_figure, metavar="T", help="the total's own target")


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser(
        "xl-conformal", description="Put an honest range on a forecast: conformal bands for Excel."
    )
    command = main.add_subparsers(dest="command", required=True, metavar="COMMAND").add_parser

    def subcommand(name: str, summary: str, epilog: str | None = None) -> argparse.ArgumentParser:
        return command(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", epilog=epilog
        )

    new = subcommand("new", "make a workbook, from your history or a synthetic sample")
    new.add_argument("out", type=Path, metavar="OUT.xlsx")
    new.add_argument(
        "--from", dest="source", type=Path, metavar="FILE", help="a history, as text or a workbook"
    )
    new.add_argument(
        "--template",
        choices=["pacing", "split", "lab"],
        default="pacing",
        help="pacing: a whole history (default); split: one forecast; lab: experiments on coverage",
    )
    _add_band_options(new, SCORES)
    new.add_argument(
        "--gamma",
        type=_share,
        default=0.05,
        metavar="G",
        help="the step of the audit's level (default 0.05)",
    )
    new.add_argument(
        "--plus-minus",
        type=_share,
        metavar="P",
        help="the band that you quoted on rows with no published bounds, such as 8%%",
    )
    new.add_argument(
        "--published-alpha",
        type=_share,
        metavar="A",
        help="the miss rate that your published bands claimed (default: --alpha, if it is given)",
    )
    new.add_argument(
        "--method",
        type=str.lower,
        choices=["auto", "split"],
        help="auto (default) adds its bands, as values, beside split's formulas",
    )
    new.add_argument(
        "--lambdas",
        action="store_true",
        help="store the six basic functions as LAMBDAs, for Excel 365 and 2024",
    )
    _add_reading_options(new)

    bands = subcommand(
        "bands", "give every row of a history the band that it could have had on the day"
    )
    _add_table_options(bands)
    bands.add_argument(
        "--side",
        type=str.lower,
        choices=["both", "upper", "lower", "tails"],
        default="both",
        help="upper or lower for one bound only; tails to rank the two apart (default both)",
    )
    bands.add_argument(
        "--whole-path", action="store_true", help="hold at all of an edition's checkpoints at once"
    )
    _add_reading_options(bands)

    outlook = subcommand(
        "outlook",
        "say where each open edition will land, its chance of its target, and what they add up to",
        "The totals are printed in words, on standard error unless -o is given.",
    )
    _add_table_options(outlook)
    _add_total_options(outlook)
    _add_reading_options(outlook)

    refresh = subcommand(
        "refresh",
        "bring workbooks up to date, without Excel",
        "Exit status: 0 if all is well, 1 if --check found something stale, 2 if a workbook was "
        "skipped or a row was not written.",
    )
    refresh.add_argument(
        "books", type=Path, nargs="+", metavar="BOOK", help="a workbook, or a folder of them"
    )
    refresh.add_argument(
        "--append", type=Path, metavar="FILE", help="new forecasts, and actuals that have arrived"
    )
    refresh.add_argument(
        "--replace",
        action="store_true",
        help="let FILE restate counts, forecasts, actuals and marks, and list each as old and new",
    )
    refresh.add_argument(
        "--check", action="store_true", help="report what is stale, and write nothing"
    )
    _add_reading_options(refresh)

    addin = subcommand("addin", "set up the worksheet functions in Excel for Windows")
    addin.add_argument(
        "folder",
        type=Path,
        nargs="?",
        metavar="FOLDER",
        help="write the add-in here, with a workbook that tests it and one for the manual route",
    )
    action = addin.add_mutually_exclusive_group().add_argument
    action("--install", action="store_true", help="put the add-in where Excel loads it")
    action("--uninstall", action="store_true", help="take it out again")
    action("--check", action="store_true", help="say what is missing or stale, and write nothing")
    addin.add_argument("--force", action="store_true", help="overwrite our own files in FOLDER")

    subcommand("lambdas", "print the LAMBDAs, for pasting into Name Manager")
    return main
