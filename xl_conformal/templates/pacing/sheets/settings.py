"""The look of the sheet "Settings"."""

from openpyxl import Workbook

from ....core.scores import SCORES
from ....history.rules import FLOORS
from ....history.spellings import SERIALS
from ... import style
from ..settings import CELLS, STEPS, Settings


def add_sheet(book: Workbook, settings: Settings) -> None:
    sheet = style.new_sheet(book, "Settings", [26, 14, 100])
    note = "Change the cream cells. The ranges follow at once."
    style.title(sheet, "Settings", note, "C", height=18)
    style.header(sheet, 3, ["Setting", "Value", "What it does"], height=20)
    at = {name: f"B{row}" for row, name in enumerate(CELLS, 4)}
    for row, (name, (label, shown, meaning)) in enumerate(CELLS.items(), 4):
        style.put(sheet, f"A{row}", label, "label", height=30)
        style.put(
            sheet, at[name], getattr(settings, name), "input", shown, name=name
        ).alignment = style.CENTRED
        style.put(sheet, f"C{row}", meaning, "aside")
    style.validate(sheet, at["alpha"], "decimal", style.ALPHA_RULE, 0.0001, 0.5)
    style.validate(sheet, at["published_alpha"], "decimal", style.ALPHA_RULE, 1e-4, 0.5, blank=True)
    for name in ("gamma", "live_gamma", "plus_minus"):
        optional = name == "plus_minus"
        style.validate(
            sheet, at[name], "decimal", "Give a share from 0 to 1.", 0, 1, blank=optional
        )
    style.pick_from(sheet, at["score"], SCORES)
    style.pick_from(sheet, at["floor_at"], FLOORS)
    style.validate(
        sheet, at["since"], "date", "Give a date, or leave it blank.", *SERIALS, blank=True
    )
    style.put(sheet, "A13", "How to use this workbook", "heading", height=24)
    for row, step in enumerate(STEPS, 14):
        style.put(
            sheet,
            f"A{row}:C{row}",
            f"{row - 13}. {step}",
            "prose",
            height=32 if len(step) > 140 else 19,
        )
