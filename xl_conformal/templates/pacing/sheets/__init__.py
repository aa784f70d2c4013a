"""How each sheet of an empty pacing workbook looks. A refresh needs none of this."""
