"""Workbook files: the templates, and refreshing them without Excel."""
