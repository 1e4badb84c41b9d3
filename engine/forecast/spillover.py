"""What the whole network's latest surprises say about each series' next one: riders who entered upstream exit here.

No map is needed. The links are learned by ridge regression on the recent past, again and again as time passes.
"""

from collections.abc import Sequence

import numpy as np
from scipy import linalg

from engine.data.arrays import Floats, Ints
from engine.forecast.signal import CUSHION, Signal

LAG_WEIGHTS = (1.0, 0.7)
CELLS_REMEMBERED = 1000
RIDGE = 5.0
"""Heavy, since there are more links than intervals to learn them from."""
MOST_SERIES = 1000


def noise(typical: Floats) -> Floats:
    """How far a count ordinarily strays: by Poisson noise, and by a few percent."""
    return np.sqrt(typical + CUSHION + (0.06 * typical) ** 2)


def spillover(sources: Sequence[tuple[Signal, Ints]]) -> Floats:
    """(S, D * T) each cell's surprise in units of `noise`, judged by what was known when it began; or NaN.

    A source is a signal, with its last known cell as each cell begins. The target's own comes first.
    """
    target, known = sources[0]
    guesses = np.full(target.counts.shape, np.nan, np.float32)
    if len(guesses) > MOST_SERIES:
        return guesses
    surprises = [_surprises(signal) for signal, _ in sources]

    def states(cells: slice) -> Floats:
        columns = [
            surprise[(last[cells] - lag).clip(0)] * np.float32(weight) * (last[cells] >= lag)[:, None]
            for surprise, (_, last) in zip(surprises, sources, strict=True)
            for lag, weight in enumerate(LAG_WEIGHTS)
        ]
        return np.hstack(columns)

    slot_count = len(target.timeline.slots)
    start = max(2 * slot_count, 30)
    while start < len(known):
        # Links settle as history grows, so they are learned less and less often.
        end = start + max(slot_count, 30, start // 10)
        past = slice(max(known[start] + 1 - CELLS_REMEMBERED, 0), known[start] + 1)
        seen = states(past)
        likeness = seen @ seen.T
        likeness[np.diag_indices_from(likeness)] += RIDGE * likeness.trace() / max(len(seen), 1) + 1
        links = seen.T @ linalg.solve(likeness, surprises[0][past], assume_a="pos")
        guesses[:, start:end] = (states(slice(start, end)) @ links).T
        start = end
    return guesses


def _surprises(signal: Signal) -> Floats:
    """(D * T, S)"""
    return np.nan_to_num((signal.counts - signal.expected) / noise(signal.expected)).clip(-4, 4).T.copy()
