"""Phrases that several routes share."""

import math

from .core.ranks import min_n


def percent(share: float, places: int = 1) -> str:
    """Round half up, as Excel does, and drop trailing zeros."""
    return f"{math.floor(share * 10 ** (places + 2) + 0.5 + 1e-9) / 10**places:g}%"


def level(alpha: float) -> str:
    return percent(1 - alpha, 4)


def count(n: int, noun: str) -> str:
    return f"{n} {noun}{'' if n == 1 else 's'}"


def some_of(names: list[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def shortfall(n: int, alpha: float) -> str:
    """Why there is no band, and what there is enough history for."""
    needs = f"{level(alpha)} needs {count(min_n(alpha), 'closed edition')}; you have {n}"
    return f"{needs}; the best available is {percent(n / (n + 1))}" if n else needs
