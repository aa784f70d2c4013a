"""Ridge regression that is updated as outcomes arrive, and shares strength between cells."""

import numpy as np

from .ranks import Floats, Ints

# A cell with fewer rows than this just follows the cells above it, and takes no memory.
FEWEST_ROWS = 8


class _Level:
    """Running least-squares sums for each cell of one way of dividing the rows."""

    def __init__(self, cells: Ints, width: int, pull: float) -> None:
        big = np.bincount(cells) >= FEWEST_ROWS
        self.slot = (np.cumsum(big) * big)[cells]
        self.sums = np.zeros((big.sum() + 1, width, width + 1))
        self.rows = np.zeros(big.sum() + 1, np.intp)
        self.pull, self.penalty = pull, pull * np.eye(width)

    def add(self, rows: Ints, products: Floats, sizes: Ints) -> None:
        slots, where = np.unique(self.slot[rows], return_inverse=True)
        # Adding in flat bins is several times faster than np.add.at.
        bins = where[:, None] * self.sums[0].size + np.arange(self.sums[0].size)
        self.sums[slots] += np.bincount(bins.ravel(), products.ravel()).reshape(
            self.sums[slots].shape
        )
        self.rows[slots] += np.bincount(where, sizes).astype(np.intp)
        self.rows[0] = 0

    def slopes(self, rows: Ints, prior: Floats) -> Floats:
        """For the cell of each of `rows`, pulled toward its own row of `prior`."""
        fitted = self.rows[self.slot[rows]] >= FEWEST_ROWS
        sums, slopes = self.sums[self.slot[rows[fitted]]], prior.copy()
        target = sums[:, :, -1:] + self.pull * prior[fitted][:, :, None]
        slopes[fitted] = np.linalg.solve(sums[:, :, :-1] + self.penalty, target)[:, :, 0]
        return slopes

    def common_slopes(self, rows: Ints, prior: Floats) -> Floats:
        """The same with one prior for all, so that each cell is solved only once."""
        _, first, where = np.unique(self.slot[rows], return_index=True, return_inverse=True)
        return self.slopes(rows[first], prior.repeat(len(first), 0))[where]


class PooledRidge:
    """One fit for all rows, one for each lead time, each series, and each series at a lead time.

    Each is pulled toward those above it, so a new series starts from what the others have shown.
    """

    def __init__(self, series: Ints, lead: Ints, width: int, pulls: tuple[float, ...]) -> None:
        self.cell = np.unique(series * (lead.max() + 1) + lead, return_inverse=True)[1]
        cuts = (np.zeros_like(series), lead, series, self.cell)
        self.levels = [_Level(cells, width, pull) for cells, pull in zip(cuts, pulls, strict=True)]

    def learn(self, rows: Ints, x: Floats, y: Floats, weight: Floats) -> None:
        """`rows` must be in order of cell."""
        starts = np.flatnonzero(np.diff(self.cell[rows], prepend=-1))
        weighted, both = (a.astype(x.dtype) for a in (x * weight[:, None], np.column_stack([x, y])))
        outer = np.einsum("ri,rj->rij", weighted, both).reshape(
            len(rows), self.levels[0].sums[0].size
        )
        products, sizes = np.add.reduceat(outer, starts), np.diff(starts, append=len(rows))
        for level in self.levels:
            level.add(rows[starts], products, sizes)

    def predict(self, rows: Ints, x: Floats) -> Floats:
        """`rows` must be in order of cell."""
        changes = np.diff(self.cell[rows], prepend=-1) != 0
        cells = rows[changes]
        everything, by_lead, by_series, by_both = self.levels
        common = everything.slopes(cells[:1], np.zeros((1, x.shape[1])))
        prior = (
            by_lead.common_slopes(cells, common) + by_series.common_slopes(cells, common) - common
        )
        return (x * by_both.slopes(cells, prior)[np.cumsum(changes) - 1]).sum(axis=1)
