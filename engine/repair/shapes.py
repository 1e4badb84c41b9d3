"""New gaps that look like given ones."""

import numpy as np

from engine.data.arrays import Mask, paint, stretches

BLACKOUT_SHARE = 0.9
"""Of the series in service."""


def copies_of(gaps: Mask, in_service: Mask, rate: float, seed: int) -> Mask:
    """(S, D, T) about that share of all cells, as gaps of the same lengths and times of day, placed at random.

    A gap of the whole network stays one. For one seed, a higher rate covers the same cells and more.
    """
    series_count, day_count, slot_count = gaps.shape
    gaps = gaps.reshape(series_count, -1)
    serving = in_service.reshape(gaps.shape).sum(axis=0)
    is_blackout = (gaps.sum(axis=0) >= BLACKOUT_SHARE * serving) & (serving > 2)
    hidden = np.zeros(gaps.shape, bool)
    for at, kind in enumerate([gaps & ~is_blackout, is_blackout[None]]):
        _, starts, ends = stretches(kind)
        if not len(starts):
            continue
        part = kind.mean() / (is_blackout.mean() + (gaps & ~is_blackout).mean())
        # A copy may land on another, so it takes more of them than the rate alone says.
        count = int(np.ceil(-np.log1p(-rate) * part * kind.size / (ends - starts).mean()))
        draws = np.random.default_rng([seed, at]).random((count, 3))
        which, row, day = (draws * [len(starts), len(kind), day_count]).astype(int).T
        start = day * slot_count + starts[which] % slot_count
        # What runs past the last day wraps round to the first.
        doubled = paint((len(kind), 2 * gaps.shape[1]), row, start, start + (ends - starts)[which])
        hidden |= doubled.reshape(len(kind), 2, -1).any(axis=1)
    return hidden.reshape(series_count, day_count, slot_count)
