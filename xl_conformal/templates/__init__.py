"""The workbooks that we make, and what keeps each one whole."""
