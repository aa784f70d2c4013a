"""What each row's band rests on and how such bands have fared, or why there is none, in words."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .. import wording
from ..core.ranks import Flags, Floats, Ints, guaranteed_coverage
from ..core.scores import SCORES
from . import methods
from .checked import History
from .methods import backtested
from .methods.replay import Replay
from .record import Record, record_of
from .rules import CQR, Rules

Texts = NDArray[np.object_]

NO_FORECAST = "no band: no forecast"
NO_PICKUP = "no band: a pickup forecast needs a count to date and a closed edition"
UNSCALABLE = "no band: the {} score cannot scale this forecast; use absolute"
FEW_DATES = "; no guarantee: they closed on {}, and it takes {}"
NO_RECORD = "; no such band has closed yet"
RECORD = "; {} of {} such bands held, on {}"
AFTER_BREAK = "; follows a break, so the guarantee does not apply"
EXCLUDED = "; excluded from calibration: "
WIDENED, SHRUNK = "; widened by {}", " as the show has shrunk"
ROUGH = "; rough, so no guarantee: no past edition of this show to go by"
PICKUP = "; pickup forecast by xl_conformal"
BACKTESTED = "; forecast by xl_conformal, backtested, so no guarantee"
NOUNS = {"both": "band", "upper": "upper bound", "lower": "lower bound", "tails": "two-tailed band"}


def has_band(history: History, rules: Rules, replay: Replay) -> Flags:
    return np.isfinite(replay.q) & rules.usable(history)


def coverage(history: History, rules: Rules, replay: Replay) -> Floats:
    """k/(n + 1) for a band that has a guarantee of its own; otherwise NaN."""
    claimed = has_band(history, rules, replay) & (replay.dates >= rules.fewest)
    claimed &= (replay.caveat == 0) & (history.break_at < 0) & ~history.rough
    share = guaranteed_coverage(replay.n, replay.level / rules.tail_count)
    if rules.side == "tails":
        share = np.maximum(2 * share - 1, 0)
    return np.where(claimed & (not history.backtested), share, np.nan)


def statuses(history: History, rules: Rules, replay: Replay, record: Record | None = None) -> Texts:
    """Each different sentence is composed once, and its rows share it."""
    record = record or record_of(history, rules, replay)
    banded = has_band(history, rules, replay)
    claim, claims = _claims(history, rules, replay)
    # A row with no band has no record to show.
    past, pasts = _composed(_record_words, *(np.where(banded, count, -1) for count in record))
    own = (history.backtested & ~np.isnan(history.forecast)).astype(np.intp)
    sentence, sentences = _composed(
        lambda i, j, ours: claims[i] + pasts[j] + BACKTESTED * ours, claim, past, own
    )
    status = np.array(sentences, object)[sentence]
    status[history.break_at >= 0] += AFTER_BREAK
    excluded = history.excluded_at >= 0
    status[excluded] += EXCLUDED + np.asarray(history.edition_text("exclude")[excluded], object)
    if history.picked_up:
        # A learned band has a q of 0, and sets its own width.
        widening = np.where(banded & (replay.q > 0), rules.widening(history), 1)
        ours = ~np.isnan(history.forecast)
        status[ours] = _with_pickup_words(status[ours], widening[ours], history.rough[ours])
    return status


def _with_pickup_words(status: Texts, widening: Floats, rough: Flags) -> Texts:
    codes, texts = pd.factorize(status)

    def words(code: int, percent: int, is_rough: int) -> str:
        widened = WIDENED.format(f"{percent}%") + SHRUNK * (not is_rough) if percent else ""
        return f"{texts[code]}{widened}{ROUGH * is_rough}{PICKUP}"

    percents = np.round(100 * (widening - 1)).astype(np.intp)
    sentence, sentences = _composed(words, codes, percents, rough.astype(np.intp))
    return np.array(sentences, object)[sentence]


def _composed(words: Callable[..., str], *counts: Ints) -> tuple[Ints, list[str]]:
    """`words` for each different mix of counts, which are -1 or more; and each row's mix."""
    mix = np.zeros(len(counts[0]), np.intp)
    for count in counts:
        mix = pd.factorize(mix * (count.max(initial=0) + 2) + count + 1)[0]
    example = np.zeros(mix.max(initial=-1) + 1, np.intp)
    example[mix] = np.arange(len(mix))
    return mix, list(map(words, *(count[example].tolist() for count in counts)))


def _record_words(closed: int, held: int, dates: int) -> str:
    if closed < 1:
        return "" if closed else NO_RECORD
    return RECORD.format(held, closed, wording.count(dates, "closing date"))


def _shortfall(n: int, rules: Rules) -> str:
    if rules.side != "tails":
        return wording.shortfall(n, rules.alpha)
    needs = wording.count(rules.fewest, "closed edition")
    return f"{wording.level(rules.alpha)} with the tails ranked apart needs {needs}; you have {n}"


def _claims(history: History, rules: Rules, replay: Replay) -> tuple[Ints, list[str]]:
    """What each row's band is, and why it has no guarantee if it has none."""
    method, usable, fewest = methods.chosen(rules), rules.usable(history), rules.fewest
    kind = method.kind.format(level=wording.level(rules.alpha), noun=NOUNS[rules.side])

    if replay.values is not None:
        return _composed(
            lambda values, *rest: (
                backtested.claim(kind, rules, values, *rest) if values else NO_FORECAST
            ),
            replay.values,
            replay.n,
            (replay.band.upper > replay.band.lower).astype(np.intp),
        )

    def editions(n: int) -> str:
        return wording.count(n, "closed edition")

    def best_available(n: int) -> str:
        level, asked = wording.percent(n / (n + 1)), wording.level(rules.alpha)
        return f"{level} {NOUNS[rules.side]} from {editions(n)}, as {asked} needs {fewest}"

    absent = NO_PICKUP if history.picked_up else NO_FORECAST
    open_above = (replay.band.upper == np.inf) & (rules.side != "lower")
    cases: list[tuple[Flags, Callable[[int], str]]] = [
        (~usable & (rules.score == CQR), lambda n: "no band: no published bounds"),
        (np.isnan(history.forecast) & (rules.score in SCORES), lambda n: absent),
        (~usable, lambda n: UNSCALABLE.format(rules.score)),
        # Only the outlook gives a band at less than the level asked for.
        ((replay.n < fewest) & np.isfinite(replay.q), best_available),
        (replay.n < fewest, lambda n: f"unbounded: {_shortfall(n, rules)}"),
        (replay.q == np.inf, lambda n: f"unbounded: {method.why_unbounded} {editions(n)}"),
        (replay.band.lower == np.inf, lambda n: f"empty: narrowed to nothing by {editions(n)}"),
        (open_above, lambda n: f"{kind} from {editions(n)}; no upper bound"),
        (np.ones(history.size, bool), lambda n: f"{kind} from {editions(n)}"),
    ]

    def words(case: int, n: int, caveat: int, few_dates: int) -> str:
        text = cases[case][1](n) + replay.caveats[caveat]
        if few_dates:
            text += FEW_DATES.format(wording.count(few_dates, "date"), min(n, fewest))
        return text

    banded = has_band(history, rules, replay)
    case = np.select([applies for applies, _ in cases], range(len(cases)))
    too_few = banded & (replay.caveat == 0) & (replay.dates < np.minimum(replay.n, fewest))
    return _composed(words, case, replay.n, replay.caveat * banded, replay.dates * too_few)
