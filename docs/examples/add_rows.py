"""Add a forecast to a pacing workbook with openpyxl, then make the workbook whole again.

python add_rows.py BOOK.xlsx
"""

import datetime as dt
import sys

import openpyxl

import xl_conformal

path = sys.argv[1]
book = openpyxl.load_workbook(path)
# Series, edition, as of, outcome date, forecast. The figures are synthetic.
book["Pacing history"].append(
    ["Packaging Week", 2026, dt.date(2026, 6, 22), dt.date(2026, 7, 13), 9_510]
)
book.save(path)

xl_conformal.refresh(path)
