"""The allow-list: every operator and function that is worked out without Excel."""

from . import arithmetic, criteria, dates, logic, lookup, summaries, words
from .declaring import ALLOWED

__all__ = ["ALLOWED", "arithmetic", "criteria", "dates", "logic", "lookup", "summaries", "words"]
