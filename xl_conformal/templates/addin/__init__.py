"""The worksheet functions in Excel for Windows: an add-in, and a macro workbook to fall back on."""
