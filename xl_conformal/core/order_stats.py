"""Order statistics of many slices of one array, without sorting each slice."""

import numpy as np

from .bands import ROUNDING
from .ranks import Floats, Ints


class SliceRanks:
    """A wavelet matrix: after n log n work, a question about any slice costs log n."""

    def __init__(self, values: Floats) -> None:
        self.distinct, codes = np.unique(values, return_inverse=True)
        self.levels: list[tuple[int, Ints]] = []
        for bit in reversed(range(len(self.distinct).bit_length())):
            low = (codes >> bit) & 1 == 0
            lows_before = np.zeros(len(values) + 1, np.intp)
            np.cumsum(low, out=lows_before[1:])
            self.levels.append((bit, lows_before))
            codes = np.concatenate([codes[low], codes[~low]])

    def kth(self, start: Ints, stop: Ints, k: Floats) -> Floats:
        """The k-th smallest of each values[start:stop]: inf past its end, -inf before 1."""
        result = np.where(k < 1, -np.inf, np.inf)
        inside = (k >= 1) & (k <= stop - start)
        ends, skip = np.stack([start[inside], stop[inside]]), k[inside].astype(np.intp) - 1
        codes = np.zeros_like(skip)
        for bit, lows_before in self.levels:
            low_ends = lows_before[ends]
            lows = low_ends[1] - low_ends[0]
            high = skip >= lows
            skip -= lows * high
            codes += high << bit
            ends = np.where(high, lows_before[-1] + ends - low_ends, low_ends)
        result[inside] = self.distinct[codes]
        return result

    def count_below(self, start: Ints, stop: Ints, value: Floats) -> Ints:
        """How many of each values[start:stop] are less than `value`, beyond rounding."""
        codes = np.searchsorted(self.distinct, value - ROUNDING * np.abs(value))
        ends, count = np.stack([start, stop]), np.zeros_like(start)
        for bit, lows_before in self.levels:
            low_ends = lows_before[ends]
            high = (codes >> bit) & 1 == 1
            count += (low_ends[1] - low_ends[0]) * high
            ends = np.where(high, lows_before[-1] + ends - low_ends, low_ends)
        return count
