"""Editing and recalculating a workbook file. Nothing here knows a template."""
