"""The Settings sheet: named cells that both the formulas and a refresh read."""

from typing import Any, NamedTuple

from ...checks import inputs
from ...checks.errors import naming
from ...core.scores import SCORES
from ...history.rules import FLOORS, Rules
from ...xlsx.addresses import Place
from ...xlsx.package import Package
from .. import formats
from ..landmarks import named_area


class Settings(NamedTuple):
    """Each field is the cell of the same name."""

    alpha: float = 0.1
    gamma: float = 0.05
    plus_minus: float | None = None
    score: str = "relative"
    live_gamma: float = 0.01
    floor_at: str = "auto"
    since: float | None = None
    published_alpha: float | None = None

    @classmethod
    def checked(cls, **given: Any) -> "Settings":
        raw = cls(**given)
        live_gamma = inputs.step_size(raw.live_gamma, "live_gamma")
        score = inputs.choice(raw.score, "score", SCORES)
        floor = inputs.choice(raw.floor_at, "floor_at", FLOORS)
        rules = Rules.checked(raw.alpha, "split", score, live_gamma, floor, raw.since, False)
        quoted, claimed = raw.plus_minus, raw.published_alpha
        return cls(
            rules.alpha,
            inputs.step_size(raw.gamma),
            None if inputs.is_blank(quoted) else inputs.share(quoted, "plus_minus"),
            score,
            live_gamma,
            floor,
            rules.since,
            None if inputs.is_blank(claimed) else inputs.target_alpha(claimed, "published_alpha"),
        )

    def rules(self, method: str) -> Rules:
        score = "relative" if method == "auto" else self.score
        return Rules(self.alpha, method, score, self.live_gamma, self.floor_at, self.since)


# Name: label, number format, meaning.
CELLS = {
    "alpha": (
        "Miss rate (alpha)",
        "0.0##",
        "The share of actuals that may fall outside a band. 0.1 is a 90% band.",
    ),
    "gamma": (
        "Audit step (gamma)",
        "0.0##",
        "How far one row moves the level in the audit of the published bands.",
    ),
    "plus_minus": (
        "Published ± %",
        formats.PERCENT,
        "The band that was quoted, for rows with no published bounds. Blank if there was none.",
    ),
    "score": (
        "Kind of error",
        None,
        "relative: a share of the forecast. absolute: in units. ape: a share of the actual. sqrt: "
        "between the first two; suits counts.",
    ),
    "live_gamma": (
        "Adaptive step",
        "0.0##",
        "How far one closing date moves the level of the adaptive band.",
    ),
    "floor_at": (
        "Floor",
        None,
        "The least that a bound may be: auto (0 while no actual has been negative), none, zero, or "
        "to_date if nobody ever cancels.",
    ),
    "since": (
        "Ignore editions before",
        formats.DATE,
        "Editions that closed before this date calibrate nothing. Blank keeps them all.",
    ),
    "published_alpha": (
        "Published miss rate",
        "0.0##",
        "What the published bands claimed: 0.2 for 80% bands. If blank, Summary passes no verdict.",
    ),
}

STEPS = (
    "On Pacing history, type or paste one forecast to a row, oldest first, in the cream columns. "
    "Paste values only. In a workbook made from counts, type the count under To date.",
    "Type an edition's Outcome date, Target and, when it closes, its Actual once, on any one of "
    "its rows. To revise a target, type it on a later row.",
    "Board and Outlook give the ranges, each from what was known on its day. Summary says how the "
    "bands that you published have held.",
    "Optional, for a whole edition: Group ranks it only with its own kind. Exclude, with a reason, "
    "leaves it out. Break marks the first edition after a move or other change.",
    "A range holds on average, over editions that are alike. It is not a promise for any one "
    "show, and it does not survive a break.",
    "Coverage, learned bands and two of the flags are stored, and are withheld after any change. "
    "To bring them back, run: xl-conformal refresh",
)


def places(book: Package) -> dict[str, Place]:
    return {name: named_area(book, name).corner for name in CELLS}


def read(book: Package) -> Settings:
    with naming("Settings"):
        return Settings.checked(**{name: book.value(at) for name, at in places(book).items()})


def _between(name: str, low: str, high: float) -> str:
    return f"IF(ISNUMBER({name}),AND({name}{low},{name}<={high}),FALSE)"


def _among(name: str, options: Any) -> str:
    return "OR(" + ",".join(f'{name}="{option}"' for option in options) + ")"


# Validation stops typing, but not pasting or clearing.
VALID = (
    f"IFERROR(AND({_between('alpha', '>0', 0.5)},{_between('gamma', '>=0', 1)},"
    f"{_between('live_gamma', '>=0', 1)},"
    f'OR(plus_minus="",{_between("plus_minus", ">=0", 1)}),'
    f'OR(published_alpha="",{_between("published_alpha", ">0", 0.5)}),'
    f"{_among('score', SCORES)},{_among('floor_at', FLOORS)},"
    'OR(ISNUMBER(since),since="")),FALSE)'
)
