"""The one error that users are meant to read."""


class InputError(ValueError):
    """Bad input. The message says where, what was found and what to do."""
