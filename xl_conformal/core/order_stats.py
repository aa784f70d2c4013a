"""Order statistics of many slices of one array, without sorting each slice."""

from typing import Any

import numpy as np

from .bands import ROUNDING
from .ranks import Floats, Ints


class SliceRanks:
    """A wavelet matrix: after n log n work, a question about any slice costs log n."""

    def __init__(self, values: Floats) -> None:
        self.distinct, codes = np.unique(values, return_inverse=True)
        codes, self.size = codes.astype(np.int32), len(values) + 1
        places = np.arange(self.size, dtype=np.int32)
        # At each bit, where a place goes if it follows the 0s, and after that if it follows the 1s.
        self.levels: list[tuple[int, Any]] = []
        for bit in reversed(range(len(self.distinct).bit_length())):
            low = codes & (1 << bit) == 0
            onward = np.zeros((2, self.size), np.int32)
            np.cumsum(low, out=onward[0, 1:], dtype=np.int32)
            onward[1] = places - onward[0] + onward[0, -1]
            self.levels.append((bit, onward.ravel()))
            codes = codes.take(np.argsort(~low, kind="stable"))

    def kth(self, start: Ints, stop: Ints, k: Floats) -> Floats:
        """The k-th smallest of each values[start:stop]: inf past its end, -inf before 1."""
        result = np.where(k < 1, -np.inf, np.inf)
        inside = (k >= 1) & (k <= stop - start)
        ends, skip = np.stack([start[inside], stop[inside]]), k[inside].astype(np.int32) - 1
        codes = np.zeros_like(skip)
        for bit, onward in self.levels:
            low_ends = onward.take(ends)
            lows = low_ends[1] - low_ends[0]
            high = (skip >= lows).astype(np.int32)
            skip -= lows * high
            codes += high << bit
            ends = onward.take(ends + high * self.size)
        result[inside] = self.distinct[codes]
        return result

    def count_below(self, start: Ints, stop: Ints, value: Floats) -> Ints:
        """How many of each values[start:stop] are less than `value`, beyond rounding."""
        codes = np.searchsorted(self.distinct, _less_rounding(value)).astype(np.int32)
        ends, left, count = np.stack([start, stop]), stop - start, np.zeros_like(start)
        for bit, onward in self.levels:
            high = (codes >> bit) & 1
            ends = onward.take(ends + high * self.size)
            before, left = left, ends[1] - ends[0]
            count += (before - left) * high
        return count


def count_below(values: Floats, start: Ints, stop: Ints, value: Floats) -> Ints:
    """As SliceRanks.count_below. Questions that are all about one slice need only sort it."""
    if len(start) and np.ptp(start) == np.ptp(stop) == 0:
        return np.searchsorted(np.sort(values[start[0] : stop[0]]), _less_rounding(value))
    return SliceRanks(values).count_below(start, stop, value)


def _less_rounding(value: Floats) -> Floats:
    return value - ROUNDING * np.abs(value)
