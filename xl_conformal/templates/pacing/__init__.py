"""The pacing workbook: one module for each sheet, and the update that fills them."""
