"""Our own forecasts, for histories that have none."""
