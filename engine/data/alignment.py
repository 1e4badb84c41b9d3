"""One count, seen on the grid of another."""

import numpy as np

from engine.data.arrays import Floats, Times
from engine.data.panel import Panel
from engine.data.timeline import Timeline, minutes


def on_grid_of(panel: Panel, other: Panel, values: Floats, day_start: int) -> Floats:
    """(stations of `panel`, D, T) the sum of `values`, which lie on `other`'s grid, over each of `panel`'s cells.

    A longer interval counts in full in each cell that it overlaps. A sum with an unknown term is NaN.
    """
    starts, ends = _edges(panel.timeline, day_start)
    other_starts, other_ends = _edges(other.timeline, day_start)
    first, end = np.searchsorted(other_ends, starts, "right"), np.searchsorted(other_starts, ends)
    rows = other.names.get_indexer(panel.names)
    values = values.reshape(len(values), -1)[rows]

    def sums(terms: np.ndarray) -> np.ndarray:
        running = np.pad(terms.cumsum(axis=1, dtype=float), ((0, 0), (1, 0)))
        return running[:, end] - running[:, first]

    is_known = (sums(np.isnan(values)) == 0) & (end > first) & (rows >= 0)[:, None]
    return np.where(is_known, sums(np.nan_to_num(values)), np.nan).astype(np.float32).reshape(panel.values.shape)


def _edges(timeline: Timeline, day_start: int) -> tuple[Times, Times]:
    starts = timeline.times + minutes(day_start if timeline.is_daily else 0)
    return starts, starts + minutes(timeline.interval)
