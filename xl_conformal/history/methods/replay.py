"""What every method returns: for each row, the band that it could have had on its day."""

from dataclasses import dataclass

from ...core.bands import Band
from ...core.ranks import Flags, Floats, Ints


@dataclass
class Replay:
    band: Band
    # The closed editions that a band rests on, and on how many dates they closed.
    n: Ints
    dates: Ints
    # The working alpha, and the largest score allowed: inf where the band is unbounded.
    level: Floats
    q: Floats
    # The rows that calibrate later ones.
    scored: Flags
    # Why a band has no guarantee, as a place in `caveats`. 0 is no reason.
    caveat: Ints
    caveats: tuple[str, ...] = ("",)
    # For aci, the misses that moved the level.
    fed: Floats | None = None
    # For a plain series, the values that each forecast was made from.
    values: Ints | None = None
    # For auto's learned bands: the forecast as corrected, and the band that one edition or more
    # allows, even where they are too few for the level.
    corrected: Floats | None = None
    best: Band | None = None
