"""A forecaster for a plain series, and bands from its backtest. docs/series.md explains both."""
