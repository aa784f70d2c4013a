"""Bringing saved workbooks up to date: appends, batches, and safe replacement."""
