"""The basic functions as named LAMBDAs, for Excel with no add-in."""

import re
from collections.abc import Callable, Container

from ..core.scores import SCORES
from . import formulas as f
from .catalogue import FUNCTIONS
from .cells import REFUSED, SHEET_ROWS

Case = tuple[str, str]
NEWER_FUNCTIONS = ("LAMBDA", "LET", "ISOMITTED", "HSTACK", "TOCOL", "DROP", "MAP")
# In a body, ~name is a parameter or a LET variable, which a file stores with a prefix.
VARIABLE = re.compile(r"~(\w+)")


def _refusal(test: str, message: str, *more: str) -> Case:
    return test, "&".join([f.text(f"{REFUSED} {message}"), *more])


def _let(variables: dict[str, str], body: str) -> str:
    return "LET(" + "".join(f"~{name},{value}," for name, value in variables.items()) + body + ")"


def _one_number(variable: str, name: str) -> list[Case]:
    return [
        _refusal(
            f"ROWS({variable})*COLUMNS({variable})>1",
            f"{name}: found several values. Give one number.",
        ),
        _refusal(f"NOT(ISNUMBER({variable}))", f"{name} is blank or not a number. Give a number."),
    ]


def _target(variable: str, too_low: bool = True) -> list[Case]:
    test = f"OR({variable}<=0,{variable}>0.5+1E-12)" if too_low else f"{variable}>0.5+1E-12"
    message = "alpha is the miss rate, above 0 and at most 0.5: for 90% coverage use 0.1."
    return [*_one_number(variable, "alpha"), _refusal(test, message)]


def _blank(variable: str) -> str:
    return f'IFERROR(TRIM({variable}&"")="",0)'


def _heading(values: str) -> str:
    """1 for a whole column that starts with text, and otherwise 0."""
    return f"IF(ROWS({values})={SHEET_ROWS},--ISTEXT(INDEX({values},1,1)),0)"


def _mapped(values: str, body: str) -> str:
    return f"MAP({values},LAMBDA(~v,{body}))"


_STRAYS = _mapped("~scores", f"IF(ISNUMBER(~v),0,IF({_blank('~v')},0,1))")
# COUNT and COUNTA settle a clean range, even a whole column, without a walk through its cells.
_SCORES = {
    "size": (
        f"IF(COUNT(~scores)>0,COUNT(~scores),SUM({_mapped('~scores', 'IF(ISNUMBER(~v),1,0)')}))"
    ),
    "head": _heading("~scores"),
    "bad": f"IF(COUNTA(~scores)=~size+~head,0,SUM({_STRAYS})-~head)",
}
_BAD_SCORE = _refusal(
    "~bad>0",
    "scores, position ",
    f"(~head+MATCH(1,DROP(TOCOL({_STRAYS}),~head),0))",
    f.text(": found text or an error. Fix that cell, or clear it."),
)
_Q = _let({"k": f.rank("~size", "~level")}, f.quantile("~size", "~k", "SMALL(~scores,~k)"))


def _not_a_number(variable: str, name: str) -> Case:
    return _refusal(
        f"NOT(ISNUMBER({variable}))",
        f"{name}: found text or an error. Give a number, or leave it blank.",
    )


def _blanks_as_text(values: str) -> str:
    """An empty cell would turn into 0 on its way into an array."""
    each = _mapped(values, 'IF(ISBLANK(~v),"",~v)')
    return f'IF(ROWS({values})*COLUMNS({values})=1,IF(ISBLANK({values}),"",{values}),{each})'


def _each(arguments: dict[str, str], body: str) -> str:
    """`body` for each item in turn, with a single value standing beside every item of a range."""
    shape = "+".join(_mapped(argument, "0") for argument in arguments.values())
    kept = map(_blanks_as_text, arguments.values())
    items = ",".join(f"~{item}" for item in arguments)
    if len(arguments) == 1:
        return f"MAP({next(kept)},LAMBDA({items},{body}))"
    spread = ",".join(f"IF(~shape=0,{values})" for values in kept)
    cells = (
        f"(ROWS({a})*COLUMNS({a})>1)*(ROWS({a})*COLUMNS({a})<ROWS(~shape)*COLUMNS(~shape))"
        for a in arguments.values()
    )
    unpaired = _refusal(f"{'+'.join(cells)}>0", "These must be the same size, to pair up.")
    return _let(
        {"shape": shape}, f.first_of(unpaired, otherwise=f"MAP({spread},LAMBDA({items},{body}))")
    )


def _conformal_q() -> str:
    return _let(_SCORES, f.first_of(*_one_number("~level", "alpha"), _BAD_SCORE, otherwise=_Q))


_KNOWN_SCORE = ",".join(f'~kind="{name}"' for name in SCORES)
_BAD_KIND = _refusal(
    f"NOT(IFERROR(OR({_KNOWN_SCORE}),0))", f"score: use one of: {', '.join(SCORES)}."
)
_USE_ABSOLUTE = 'this score cannot scale it. Use the score "absolute".'


def _conformal_band() -> str:
    upper, lower = (f.bound(side, "~x", "~q", "~kind", "~unit") for side in (True, False))
    scaled = f.first_of(
        _refusal("~unit<=0", f"forecast: {_USE_ABSOLUTE}"), ("~above", upper), otherwise=lower
    )
    one = f.first_of(
        (_blank("~x"), '""'),
        _not_a_number("~x", "forecast"),
        otherwise=_let({"unit": f.scale("~x", "~kind")}, scaled),
    )
    # One inner function serves both bounds. Written out twice, it outgrows Name Manager's box.
    edge = f"LAMBDA(~above,TOCOL({_each({'x': '~forecast'}, one)}))"
    unnamed = _refusal(
        "AND(ISOMITTED(~score),ISNUMBER(~q),N(~q)>1)",
        'scores: these look like counts or whole percents. Name the score: "absolute" or '
        '"relative".',
    )
    both = f.first_of(unnamed, otherwise="HSTACK(~edge(FALSE),~edge(TRUE))")
    return _let(
        _SCORES,
        f.first_of(
            _BAD_KIND,
            *_target("~level", too_low=False),
            _BAD_SCORE,
            _refusal("MIN(~scores)<0", "scores are sizes of errors: take ABS() of them."),
            otherwise=_let({"q": _Q, "edge": edge}, both),
        ),
    )


def _aci_step() -> str:
    one = f.first_of(
        _refusal(
            "NOT(ISNUMBER(~a))", "alpha_t is blank or not a number. Start from the target alpha."
        ),
        (_blank("~m"), "~a"),
        _refusal(
            "NOT(IF(ISNUMBER(~m),AND(~m>=0,~m<=1),ISLOGICAL(~m)))",
            "missed: give 1 for a miss and 0 for a hit.",
        ),
        otherwise=f"ROUND({f.aci_step('~a', '~m', '~level', '~step')},15)",
    )
    return f.first_of(
        *_target("~level"),
        *_one_number("~step", "gamma"),
        _refusal("OR(~step<0,~step>1)", "gamma: give a step from 0 to 1, such as 0.05."),
        otherwise=_each({"a": "~alpha_t", "m": "~missed"}, one),
    )


def _min_calib_n() -> str:
    return f.first_of(
        *_target("~level"),
        *_one_number("~sides", "tails"),
        _refusal("AND(~sides<>1,~sides<>2)", "tails: give a whole number from 1 to 2."),
        otherwise=f.min_n("~level", "~sides"),
    )


def _conformal_miss() -> str:
    def bad_bound(variable: str, name: str) -> Case:
        test = (
            f"NOT(IFERROR(OR(ISNUMBER({variable}),{_blank(variable)},{variable}={f.UNBOUNDED},"
            f"{variable}={f.EMPTY}),FALSE))"
        )
        return test, _not_a_number(variable, name)[1]

    one = f.first_of(
        bad_bound("~low", "lower"),
        bad_bound("~high", "upper"),
        (f"OR({_blank('~y')},{_blank('~low')},{_blank('~high')})", '""'),
        _not_a_number("~y", "actual"),
        _refusal(
            "IF(AND(ISNUMBER(~low),ISNUMBER(~high)),~low>~high,FALSE)",
            "lower is above its upper bound. Are the two swapped?",
        ),
        otherwise=f.miss("~y", "~low", "~high"),
    )
    return _each({"y": "~actual", "low": "~lower", "high": "~upper"}, one)


# Inner functions of the chance: x is a forecast, and y an actual or a target.
_CHANCE_STEPS = {
    "fits": f"LAMBDA(~x,OR(ISNUMBER(~x),{_blank('~x')}))",
    "unit": f"LAMBDA(~x,{f.scale('~x', '~kind')})",
    "signed": 'LAMBDA(~x,~y,(~y-~x)/IF(~kind="ape",MAX(~y,0),~unit(~x)))',
}
# An open edition gives "", and a pair that cannot be scored gives TRUE.
_PAST_ERROR = (
    "IF(AND(ISNUMBER(~x),ISNUMBER(~y)),IF(~unit(~x)>0,IFERROR(~signed(~x,~y),TRUE),TRUE),"
    'IF(AND(~fits(~x),~fits(~y)),"",TRUE))'
)
_PAST_ERRORS = {
    "head": _heading("~past_actuals"),
    "errors": f"DROP(TOCOL(MAP(~past_forecasts,~past_actuals,LAMBDA(~x,~y,{_PAST_ERROR}))),~head)",
    "size": f"SUM({_mapped('~errors', '--ISNUMBER(~v)')})",
    "stray": "~head+MATCH(TRUE,~errors,0)",
}


def _conformal_chance() -> str:
    # A target with no score lies below anything that the score allows, so it is always reached.
    reaches = "ISNUMBER(~v)*IFERROR(~v>=~need-1E-12*ABS(~need),1)"
    reached = f"SUM({_mapped('~errors', reaches)})"
    one = f.first_of(
        _refusal("NOT(AND(~fits(~x),~fits(~y)))", "target or forecast: found text or an error."),
        ("ISTEXT(~x)+ISTEXT(~y)", '""'),
        _refusal("~unit(~x)<=0", f"forecast: {_USE_ABSOLUTE}"),
        otherwise=_let({"need": "~signed(~x,~y)"}, f"({reached}+0.5)/(~size+1)"),
    )
    bad_pair = _refusal(
        "ISNUMBER(~stray)",
        "past, position ",
        "~stray",
        f.text(': fix the text or error, or use the score "absolute".'),
    )
    unpaired = _refusal(
        "OR(ROWS(~past_forecasts)<>ROWS(~past_actuals),"
        "COLUMNS(~past_forecasts)<>COLUMNS(~past_actuals))",
        "The past ranges must be the same size.",
    )
    return _let(
        _CHANCE_STEPS | _PAST_ERRORS,
        f.first_of(
            _BAD_KIND,
            unpaired,
            bad_pair,
            _refusal("~size=0", "past_actuals: found no closed edition."),
            otherwise=_each({"y": "~target", "x": "~forecast"}, one),
        ),
    )


BODIES: dict[str, Callable[[], str]] = {
    "CONFORMAL_Q": _conformal_q,
    "CONFORMAL_BAND": _conformal_band,
    "ACI_STEP": _aci_step,
    "MIN_CALIB_N": _min_calib_n,
    "CONFORMAL_MISS": _conformal_miss,
    "CONFORMAL_CHANCE": _conformal_chance,
}
# What each optional argument is called once its default has been filled in.
_FILLED = {"alpha": "level", "score": "kind", "gamma": "step", "tails": "sides"}


def definition(name: str, stored: bool = False, taken: Container[str] = ()) -> str:
    """As typed into Name Manager or, if `stored`, as an xlsx file spells it.

    Name Manager is reported to take 2,084 characters, which is why the variables are so short.

    A variable gets a trailing underscore if the workbook has `taken` its name, since not every
    program lets a parameter hide a defined name.
    """

    def spelled(word: str, prefix: str = "_xlpm.") -> str:
        return prefix * stored + word + "_" * (word in taken)

    heads, defaults = [], {}
    for parameter in FUNCTIONS[name].signature.parameters.values():
        word, default = parameter.name, parameter.default
        if default is parameter.empty:
            heads.append(spelled(word))
        else:
            heads.append(spelled(word, "_xlop.") if stored else f"[{spelled(word)}]")
            usual = f.text(default) if isinstance(default, str) else default
            defaults[_FILLED[word]] = (
                f'IF(ISOMITTED(~{word}),{usual},IF(ISBLANK(~{word}),"",~{word}))'
            )
    body = BODIES[name]()
    text = f"LAMBDA({','.join(heads)},{_let(defaults, body) if defaults else body})"
    if stored:
        text = re.sub(rf"\b({'|'.join(NEWER_FUNCTIONS)})\(", r"_xlfn.\1(", text)
    return VARIABLE.sub(lambda variable: spelled(variable[1]), text)
