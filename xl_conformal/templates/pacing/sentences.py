"""What the Board says, in words for people who know no statistics."""

from ...sheet import formulas as f
from .points import POINTS
from .terms import at, name_of

_MONTHS = '"JanFebMarAprMayJunJulAugSepOctNovDec"'


def said(words: str, *values: str) -> str:
    """`words`, with a piece of formula in place of each {}."""
    first, *rest = map(f.text, words.split("{}"))
    parts = [first, *(part for pair in zip(values, rest, strict=True) for part in pair)]
    return "&".join(part for part in parts if part != '""')


def when(test: str, words: str, *values: str) -> str:
    return f'IF({test},{said(words, *values)},"")'


def joined(*sentences: str) -> str:
    return "&".join(sentences)


def figure(value: str) -> str:
    return f"FIXED(ROUND({value},places),places)"


def whole(count: str) -> str:
    return f"FIXED({count},0)"


def date(serial: str) -> str:
    """TEXT would need a format code that changes with the locale."""
    return f'DAY({serial})&" "&MID({_MONTHS},3*MONTH({serial})-2,3)&" "&YEAR({serial})'


def counted(n: str, noun: str) -> str:
    """`noun` is a piece of formula."""
    return f'{whole(n)}&" "&{noun}&IF({n}=1,"","s")'


def _range(forecast: str, level: str, lower: str, upper: str) -> str:
    percent = f.percent(level, 0)
    none = said(" There is no range yet, as too few past {}s had a forecast this early.", "event")
    both = said(" The {} range is {} to {}.", percent, figure(lower), figure(upper))
    one = said(" The {} range starts at {}, and has no top.", percent, figure(lower))
    # A learned band corrects a forecaster's bias, and can leave the forecast outside it.
    biased = " Earlier forecasts ran {}, so the range lies {} this one."
    both = joined(
        both,
        when(f"AND({forecast}<{lower},NOT(by_count))", biased.format("low", "above")),
        when(f"{forecast}>{upper}", biased.format("high", "below")),
    )
    return f.first_of((f'{level}=""', none), (f"ISNUMBER({upper})", both), otherwise=one)


def _chance(chance: str, target: str) -> str:
    words = " The chance of reaching the budget of {} is about {}."
    return when(f'{chance}<>""', words, figure(target), f.percent(chance, 0))


def _headline() -> str:
    total = figure("total_forecast")
    until = date("MAX(o_closes)-MIN(1,grid_step)")
    subject = f.first_of(
        ("open_count=1", said("{} is heading for {}.", name_of("INDEX(o_no,1)"), total)),
        ("NOT(periods)", said("The {} open events are heading for {} in all.", "members", total)),
        ("open_series=1", said("The {} periods to {} come to {}.", "members", until, total)),
        otherwise=said("Up to {}, the {} products come to {}.", until, whole("open_series"), total),
    )
    ahead = joined(
        subject,
        _range("total_forecast", "total_level", "total_lower", "total_upper"),
        _chance("total_chance", "total_target"),
        when("members<open_count", " That leaves out {} with no forecast.", "(open_count-members)"),
        when('AND(total_target="",budgeted>0)', " Not all of them have a budget."),
    )
    held = 'COUNTIF(w_line_chance,"yes")'
    judged = f'({held}+COUNTIF(w_line_chance,"no"))'
    behind = joined(
        said("Nothing is open, so these are the latest {}s to close.", "event"),
        when(f"{judged}>0", " Of the {} with a range, {} ended inside it.", judged, held),
    )
    return f.first_of(
        ("withheld", said("No figures can be shown until the note above is dealt with.")),
        ("open_count=0", behind),
        ("members=0", said("No open {} has a forecast yet.", "event")),
        otherwise=ahead,
    )


def _line(key: str) -> str:
    return at(f"o_{key}", "chosen_line")


def _so_far() -> str:
    count, ahead = _line("to_date"), f"{_line('to_date')}/{_line('last_time')}-1"
    by = f'{f.percent(f"ABS({ahead})", 0)}&IF({ahead}>0," ahead of"," behind")'
    against = f'IF(ROUND({ahead},2)=0,"level with",{by})'
    return f.first_of(
        (f'{count}=""', '""'),
        (f"N({_line('last_time')})<=0", said(" It has {} so far.", figure(count))),
        otherwise=said(" It has {} so far, {} last time.", figure(count), against),
    )


def _open_edition() -> str:
    verb = 'IF(periods,"forecast at","heading for")'
    ranged = _range(*map(_line, ("forecast", "level", "lower", "upper")))
    totals = [at(f"s_series_{key}", "chosen_line+1") for key in ("forecast", "lower", "upper")]
    return joined(
        said("{} is {} {}.", "chosen_name", verb, figure(_line("forecast"))),
        f'IF({_line("lower")}=""," A forecast of that size has no range.",{ranged})',
        _chance(_line("chance"), _line("target")),
        _so_far(),
        when(
            f"AND(NOT(stale),open_series>1,COUNT({','.join(totals)})=3)",
            " Its {} open {}s come to {}, with a range of {} to {}.",
            "COUNTIF(o_series_no,chosen_series)",
            "event",
            *map(figure, totals),
        ),
    )


def _closed_edition() -> str:
    forecast, *band = (at(f"w_{key}", str(POINTS)) for key in ("fan", "fan_lower", "fan_upper"))
    ranged = when(f"COUNT({','.join(band)})=2", ", with a range of {} to {}", *map(figure, band))
    days = counted(at("h_days", "chosen_row"), '"day"')
    return joined(
        said("{} closed at {}.", "chosen_name", figure(at("e_actual", "chosen_no"))),
        when(
            "chosen_row>0",
            " With {} to go it was forecast at {}{}.",
            days,
            figure(forecast),
            ranged,
        ),
    )


def _sentence() -> str:
    no_forecast = joined(said("{} has no forecast yet.", "chosen_name"), _so_far())
    unsettled = f'AND(chosen_line=0,{at("e_actual", "chosen_no")}="")'
    return f.first_of(
        ('OR(withheld,chosen_name="")', '""'),
        (unsettled, said("{} is excluded.", "chosen_name")),
        ("chosen_line=0", _closed_edition()),
        (f'{_line("forecast")}=""', no_forecast),
        otherwise=_open_edition(),
    )


def _record() -> str:
    n = f"N({at('h_n', 'chosen_row')})"
    past, learned = counted(n, '"past "&event'), f"NOT(stale),{at('s_learned', 'chosen_row')}=1"
    share = f.percent("record_held/record_closed", 0)
    held = said(
        "So far, {} of {} such ranges have held ({}).",
        whole("record_held"),
        whole("record_closed"),
        share,
    )
    few = " With only {}, it allows for the worst miss yet, and should hold {} times in {}."
    basis = f.first_of(
        (
            f"AND(backtested,{learned})",
            said(" The forecasts are automatic, and their ranges come from trials on the past."),
        ),
        (
            f"AND({learned})",
            said(" This one is learned from how earlier forecasts fared, and is not guaranteed."),
        ),
        (f"{n}=0", '""'),
        (f"{n}<needed", said(few, past, n, f"({n}+1)")),
        otherwise=said(" This one comes from the misses of {}, at the same stage.", past),
    )
    words = joined(
        f'IF(record_closed=0,"No such range has been put to the test yet.",{held})',
        basis,
        when(f"N({at('e_breaks', 'chosen_no')})>0", " It follows a break, so it may not hold."),
        when("picked_up", " Forecasts are made from the counts."),
        when(
            f"AND(picked_up,N({at('p_rough', 'chosen_row')})=1)",
            " This one is rough, as it has no past of its own to go by.",
        ),
    )
    return f'IF(chosen_row=0,"",{words})'


def _first_of(cases: dict[str, str]) -> str:
    """Each {} stands for how to refresh."""
    worded = ((test, f.text(words.format("xl-conformal refresh"))) for test, words in cases.items())
    return f.first_of(*worded, otherwise='""')


_WARNING = _first_of(
    {
        "NOT(settings_ok)": "A value on the Settings sheet is blank or out of range. Fix it.",
        "broken": "An input on Pacing history is an error, and is marked in red. Fix it.",
        "AND(stale,left_out>0)": "This workbook holds only part of a large history, so it cannot "
        "follow a change. Undo it, or make the workbook again.",
        "restated": "A past value has changed, and the forecasts rest on it. Run: {}",
        "withheld": "The inputs have changed, and the figures are stored ones. Run: {}",
        "unfilled>0": "Some rows of Pacing history have no formulas and are not counted. Run: {}",
        "cramped": "There is no room for more editions or dates, so some are not counted. Run: {}",
        "faulty>0": "Some rows of Pacing history cannot be fully used. Its Check column says why.",
        "COUNT(h_published_lower)<>COUNT(h_published_upper)": "A row of Pacing history has only "
        "one published bound. Give both, or neither.",
        "out_of_order>0": "Pacing history is out of date order. Sort it by As of.",
        "AND(stale,s_any_learned=1)": "The inputs have changed, so these are plainer ranges, and "
        "may be wider than the learned ones. To bring those back, run: {}",
    }
)
_SIZE_NOTE = _first_of(
    {
        "left_out>0": "The history is too large for a workbook. These figures rest on all of it, "
        "but Pacing history holds only a part.",
        "NOT(live)": "These figures are stored, not live. After any change, run: {}",
        "AND(stale,NOT(withheld))": "Inputs have changed since the last refresh, so only slips in "
        "the figures are flagged.",
    }
)
_CANCELLED = '(COUNTIFS(e_excluded,">0")-COUNTIFS(e_excluded,">0",e_actual,">-1E+99"))'
_SUBTITLE = joined(
    when("latest_day>0", "As of {}. ", date("latest_day")),
    when(f"{_CANCELLED}>0", "Left out, as excluded: {}. ", counted(_CANCELLED, "event")),
    "size_note",
)
_MORE = when(
    "AND(NOT(withheld),COUNT(w_line)<open_count)",
    "{} of {} are shown. The Outlook sheet has them all.",
    "COUNT(w_line)",
    whole("open_count"),
)


def _adaptive() -> str:
    upper = f"IF(ISTEXT(adaptive_upper),adaptive_upper,{figure('adaptive_upper')})"
    band = f'IF(ISTEXT(adaptive_lower),adaptive_lower,{figure("adaptive_lower")}&" to "&{upper})'
    level = "ROUND(adaptive_level,4)"
    words = joined(
        said(
            "{}: the level stands at {}, and the adaptive band is {}.", "chosen_name", level, band
        ),
        when(
            "AND(stale,SUM(a_further)>0)",
            " Until a refresh, forecasts from further out are judged at this checkpoint.",
        ),
    )
    return f'IF(adaptive_level="","There is no adaptive band for what is on the Board.",{words})'


CELLS = {
    "event": ("What an edition is called", 'IF(periods,"period","event")'),
    "open_series": ("Series with one open", "IF(live,SUM(o_new_series),s_open_series_count)"),
    "chosen_name": ("Edition on the Board", f'IFERROR({name_of("chosen_no")},"")'),
    "warning": ("Warning", _WARNING),
    "size_note": ("What is stored", _SIZE_NOTE),
    "subtitle": ("Subtitle", _SUBTITLE),
    "headline": ("Headline", _headline()),
    "more_lines": ("Under the lines", _MORE),
    "sentence": ("Sentence", _sentence()),
    "record": ("Record", _record()),
    "adaptive_sentence": ("Adaptive band", _adaptive()),
}
