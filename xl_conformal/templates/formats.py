"""The number formats that the templates share."""

DATE, PERCENT, WHOLE, LEVEL = "yyyy-mm-dd", "0.0%", "#,##0", "0.000"
