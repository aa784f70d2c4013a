"""Forecast histories in pandas: reading, checking, replaying and judging them."""
