"""The one error that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input. The message says where, what was found and what to do."""


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Say which file or sheet a refusal is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
