"""The maths, on clean numpy arrays. Nothing here checks input or knows of Excel."""
