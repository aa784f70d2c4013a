"""The Summary sheet: how the published bands held, and whether that was as they claimed."""

from ...sheet import formulas as f
from .. import formats
from .terms import working

TITLE = "Summary"
# Outcomes close together in time share their shocks, so a verdict needs whole stretches to agree.
STRETCHES, FEWEST_STRETCHES = 10, 5
# Student's t at 97.5%, for 5 to 10 stretches.
_T = "{2.776,2.571,2.447,2.365,2.306,2.262}"


def _by_stretch(name: str) -> str:
    start, end = (f"judged_from+INT({i}*judged_days/{STRETCHES})" for i in ("({#}-1)", "{#}"))
    return f'IFERROR(AVERAGEIFS({name},e_audited,">="&{start},e_audited,"<"&{end}),"")'


# These go on the Workings sheet: two columns, and single cells with their labels.
STRETCH_COLUMNS = (
    working("misses", "Missed, by stretch", _by_stretch("e_miss_share"), size=STRETCHES),
    working("leans", "Place in the band, by stretch", _by_stretch("e_lean"), size=STRETCHES),
)
_STRETCHES, _EXCESS = "COUNT(w_misses)", "AVERAGE(w_misses)-audit_alpha"
_NOISE = f"INDEX({_T},{_STRETCHES}-{FEWEST_STRETCHES - 1})*STDEV(w_misses)/SQRT({_STRETCHES})"
WORKINGS = {
    "audit_alpha": (
        "Miss rate that the audit aims at",
        "IF(N(published_alpha),published_alpha,alpha)",
    ),
    "judged_from": ("First closing date judged", "INT(MIN(e_audited))"),
    "judged_days": ("Days to the last", "INT(MAX(e_audited))+1-judged_from"),
    "dates_judged": ("Closing dates judged", "SUM(e_audited_date)"),
    "stretches_say": (
        "Stretches clearly miss more (1) or less (-1)",
        f"IF(OR({_STRETCHES}<{FEWEST_STRETCHES},NOT(settings_ok)),0,"
        f"IF(ABS({_EXCESS})>{_NOISE}+1E-9,SIGN({_EXCESS}),0))",
    ),
    # A calm spell has no misses to show how outcomes move together. Their places in the band do.
    "independent": (
        "Independent outcomes that these are worth",
        "MAX(1,ROUND(MIN(dates_judged,IFERROR(COUNT(w_leans)*VAR(h_lean)/VAR(w_leans),"
        "dates_judged)),0))",
    ),
}


def _by_chance(share: float) -> str:
    return (
        'IF(OR(editions_judged=0,published_alpha="",NOT(settings_ok)),"",'
        f"CRITBINOM(editions_judged,audit_alpha,{share}))"
    )


# Name: label, number format, formula, meaning.
FIGURES = {
    "forecasts_judged": (
        "Forecasts judged",
        formats.WHOLE,
        "COUNT(h_miss)",
        "Rows with a published band and an actual.",
    ),
    "misses": ("Misses", formats.WHOLE, "SUM(h_miss)", "The actual fell outside the band."),
    "misses_above": (
        "Misses above",
        formats.WHOLE,
        'COUNTIFS(h_miss,1,h_lean,">0")',
        "The forecast was too low.",
    ),
    "misses_below": (
        "Misses below",
        formats.WHOLE,
        'COUNTIFS(h_miss,1,h_lean,"<0")',
        "The forecast was too high.",
    ),
    "miss_rate": (
        "Miss rate",
        formats.PERCENT,
        'IF(forecasts_judged=0,"",misses/forecasts_judged)',
        "Misses as a share of the forecasts judged.",
    ),
    "target_rate": (
        "Claimed",
        formats.PERCENT,
        'IF(published_alpha="","",published_alpha)',
        "The published miss rate, from Settings.",
    ),
    "final_level": (
        "Final level",
        formats.LEVEL,
        "N(audit_alpha)+N(gamma)*(forecasts_judged*N(audit_alpha)-misses)",
        "The last Next alpha. It looks back only, and carries no guarantee.",
    ),
    "editions_judged": (
        "Editions judged",
        formats.WHOLE,
        "COUNT(e_miss_share)",
        "An edition's rows share one actual, so the verdict counts it once.",
    ),
    "editions_missed": (
        "Editions missed",
        "#,##0.0",
        "ROUND(SUM(e_miss_share),9)",
        "Each counts by the share of its rows that missed.",
    ),
    "chance_low": (
        "Fewest by chance",
        formats.WHOLE,
        _by_chance(0.025),
        "Were editions independent, honest bands would miss fewer 1 time in 40.",
    ),
    "chance_high": (
        "Most by chance",
        formats.WHOLE,
        _by_chance(0.975),
        "Or more, 1 time in 40. A verdict also needs ten stretches of time to agree.",
    ),
}

_TOO_MANY, _TOO_FEW = "editions_missed>=chance_high+0.5", "editions_missed<=chance_low-0.5"
_CLEARLY_FEW = (
    "ROUND(editions_missed/editions_judged*independent,6)"
    "<=CRITBINOM(independent,audit_alpha,0.025)-0.5"
)
_UNSURE = "but there are too few independent outcomes to be sure."
_VERDICT = f.first_of(
    (
        "forecasts_judged=0",
        '"Nothing to judge: no forecast has both a band of yours and an actual."',
    ),
    ('chance_low=""', f'"The published bands held "&{f.percent("1-miss_rate")}&" of the time."'),
    (f"AND({_TOO_MANY},stretches_say=1)", '"The published bands were too narrow."'),
    (
        f"AND({_CLEARLY_FEW},stretches_say=-1)",
        '"The published bands were wider than they needed to be."',
    ),
    (
        f"OR({_TOO_MANY},editions_missed>1.5*audit_alpha*editions_judged)",
        f'"The published bands look too narrow, {_UNSURE}"',
    ),
    (_TOO_FEW, f'"The published bands look wide, {_UNSURE}"'),
    (
        f"OR(chance_low=0,{_STRETCHES}<{FEWEST_STRETCHES})",
        f'"There is no sign that the published bands fell short, {_UNSURE}"',
    ),
    otherwise='"The published bands were about right: not too narrow, and not too wide."',
)
_ASSUMED = '(forecasts_judged-COUNTIFS(h_miss,">=0",h_published_lower,">=-1E+99"))'
_EVIDENCE = "&".join(
    (
        f'misses&" of "&{f.count("forecasts_judged", "forecast")}',
        f'" missed ("&{f.percent("miss_rate")}',
        f'IF(chance_low="",""," against a target of "&{f.percent("audit_alpha", 4)})',
        '"): "&misses_above&" above and "&misses_below&" below. Counting each edition once, "',
        'ROUND(editions_missed,1)&" of "&editions_judged&" missed, on "',
        f.count("dates_judged", "closing date"),
        'IF(chance_low="",". For a verdict, give the miss rate that they claimed: on Settings, or '
        'with --published-alpha.",", where chance alone gives "&chance_low&" to "&chance_high'
        '&". The level ends at "&ROUND(final_level,3)&".")',
        f'IF({_ASSUMED}=0,""," Rows with no bounds of their own are judged against ±"'
        f'&{f.percent("plus_minus", 4)}&", from Settings.")',
    )
)
FORMULAS = {name: formula for name, (_, _, formula, _) in FIGURES.items()} | {
    "verdict": _VERDICT,
    "evidence": f'IF(forecasts_judged=0,"",{_EVIDENCE})',
}
