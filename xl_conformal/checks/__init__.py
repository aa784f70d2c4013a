"""Argument checks, size limits, and the error that they raise."""
