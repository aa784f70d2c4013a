"""The public Python functions: each checks its input, then calls the core."""
