"""Working out formulas without Excel, and only where the answer is beyond doubt.

The functions in `functions/` are an allow-list. Each raises Unknown for any input on which Excel,
LibreOffice or a locale could differ, and the tests hold the rest to LibreOffice's answers.
"""
