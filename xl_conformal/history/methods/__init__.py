"""The ways of giving a history its bands: a module for each, and this registry."""

from collections.abc import Callable
from typing import NamedTuple

from ...checks import inputs
from ..checked import History
from ..rules import Rules
from . import aci, auto, split, whole_path
from .replay import Replay


class Method(NamedTuple):
    """`kind` names its band in a status. `why_unbounded` is for when editions are not too few."""

    replay: Callable[[History, Rules], Replay]
    kind: str = "{level} {noun}"
    why_unbounded: str = "no finite band follows from"


WHOLE_PATH = "whole_path"
METHODS = {
    "split": Method(split.replay),
    "aci": Method(
        aci.replay,
        "adaptive {noun}, {level} in the long run,",
        "recent misses have sunk the level too low for",
    ),
    "auto": Method(auto.replay),
    WHOLE_PATH: Method(
        whole_path.replay,
        "{level} whole-path {noun}",
        "a few errors outweigh all the rest in",
    ),
}


def chosen(rules: Rules) -> Method:
    """Whole-path bands are asked for by their own switch, and the others by name."""
    if rules.whole_path:
        return METHODS[WHOLE_PATH]
    names = [name for name in METHODS if name != WHOLE_PATH]
    return METHODS[inputs.choice(rules.method, "method", names)]
