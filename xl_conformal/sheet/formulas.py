"""The maths as native formula text, for the templates and the LAMBDAs alike.

Each argument is a piece of formula: a cell, a name or a LAMBDA's parameter. All of it works in
Excel 2019 and LibreOffice, and the tests hold it to the core's answers.
"""

UNBOUNDED = '"unbounded"'
EMPTY = '"empty"'


def text(words: str) -> str:
    return '"' + words.replace('"', '""') + '"'


def first_of(*cases: tuple[str, str], otherwise: str) -> str:
    """Nested IFs. Unlike IFS, they stop at the first condition that holds."""
    return "".join(f"IF({test},{result}," for test, result in cases) + otherwise + ")" * len(cases)


def rank(n: str, alpha: str) -> str:
    return f"ROUNDUP(ROUND(({n}+1)*(1-{alpha}),9),0)"


def min_n(alpha: str, tails: str = "1") -> str:
    return f"(ROUNDUP(ROUND({tails}/{alpha},8),0)-1)"


def quantile(n: str, k: str, kth_smallest: str) -> str:
    return first_of((f"{k}>{n}", UNBOUNDED), (f"{k}<1", EMPTY), otherwise=kth_smallest)


def scale(forecast: str, score: str) -> str:
    """What divides the error. A forecast can be scored only where this is above 0."""
    return first_of(
        (f'{score}="relative"', f"ABS({forecast})"),
        (f'{score}="absolute"', "1"),
        (f'{score}="sqrt"', f"SQRT(ABS({forecast}))"),
        (f'{score}="ape"', forecast),
        otherwise="NA()",
    )


def error(forecast: str, actual: str, score: str, divisor: str) -> str:
    """Blank where the score has nothing to divide by."""
    return (
        f'IF({score}="ape",IF({actual}>0,ABS({actual}-{forecast})/{actual},""),'
        f"ABS({actual}-{forecast})/{divisor})"
    )


def bound(upper: bool, forecast: str, q: str, score: str, divisor: str, floor: str = "") -> str:
    """One side of the band. A q of "unbounded" or "empty" passes through."""
    sign, inverse = "+-" if upper else "-+"
    value = f'IF({score}="ape",{forecast}/(1{inverse}{q}),{forecast}{sign}{q}*{divisor})'
    cases = [(f"ISTEXT({q})", q)]
    if upper:
        cases.append((f'AND({score}="ape",{q}>=1)', UNBOUNDED))
    return first_of(*cases, otherwise=f"MAX({value},{floor})" if floor else value)


def side(actual: str, lower: str, upper: str) -> str:
    """Where an actual fell, against bounds that are numbers."""
    slack = f"1E-12*(ABS({lower})+ABS({upper}))"
    return first_of(
        (f"{actual}>{upper}+{slack}", '"above"'),
        (f"{actual}<{lower}-{slack}", '"below"'),
        otherwise='"inside"',
    )


def miss(actual: str, lower: str, upper: str) -> str:
    """1 or 0, against bounds that may be words. Excel ranks any text above any number."""
    low, high = (f"IF(ISNUMBER({bound}),{bound},0)" for bound in (lower, upper))
    slack = f"1E-12*(ABS({low})+ABS({high}))"
    outside = (
        f"ISNUMBER({lower})*({actual}<{low}-{slack})+ISNUMBER({upper})*({actual}>{high}+{slack})"
    )
    return f"IF(OR({lower}={EMPTY},{upper}={EMPTY}),1,{outside})"


def aci_step(level: str, missed: str, alpha: str, gamma: str) -> str:
    return f'IF({missed}="",{level},{level}+{gamma}*({alpha}-{missed}))'


def percent(share: str, places: int = 1) -> str:
    """As `wording.percent`. TEXT would need a format code that changes with the locale."""
    return f'ROUND(100*({share}),{places})&"%"'


def level(alpha: str) -> str:
    return percent(f"1-{alpha}", 4)


def count(n: str, noun: str) -> str:
    return f'{n}&" {noun}"&IF({n}=1,"","s")'


def shortfall(n: str, alpha: str, needed: str) -> str:
    """As `wording.shortfall`."""
    best = f'IF({n}=0,"","; the best available is "&{percent(f"{n}/({n}+1)")})'
    return f'{level(alpha)}&" needs "&{count(needed, "closed edition")}&"; you have "&{n}&{best}'


def sentence(forecast: str, lower: str, upper: str, basis: str, alpha: str) -> str:
    """A band in words fit for a slide, ending with its `basis`. Small figures keep decimals."""
    size = f"MAX(ABS({forecast}),N({upper})/2)"
    places = f"IF({size}<1,4,IF({size}<10,2,IF({size}<100,1,0)))"
    centre, low, high = (
        f"FIXED(ROUND({value},{places}),{places})" for value in (forecast, lower, upper)
    )
    span = f'IF(ISNUMBER({upper}),"between "&{low}&" and "&{high},"above "&{low})'
    return f'{centre}&", and "&{level(alpha)}&" of the time "&{span}&", from "&{basis}'
