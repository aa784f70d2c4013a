"""The names of the copies that upgrades keep."""

import re
from collections.abc import Iterator
from pathlib import Path

MOST_COPIES = 1_000


def names(path: Path, old_format: int) -> Iterator[str]:
    path = path.resolve()
    for count in range(1, MOST_COPIES + 1):
        yield f"{path.stem}.format-{old_format}-copy{f'-{count}' * (count > 1)}{path.suffix}"


def is_one(path: Path) -> bool:
    return bool(re.search(r"\.format-\d+-copy(-\d+)?$", path.stem))
