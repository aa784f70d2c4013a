"""Worksheet functions and native formulas, apart from any one way of reaching Excel."""
