"""Ways of losing counts on purpose, to see how well they come back."""

from typing import Literal

import numpy as np
from pydantic import Field

from engine.data.arrays import Mask
from engine.data.manifest import Record
from engine.data.panel import Panel

Shape = Literal["random", "station-day", "blackout"]
BLACKOUT_MINUTES = 60


class Scenario(Record):
    shape: Shape = "random"
    rate: float = Field(0.3, ge=0.05, le=0.9)
    seed: int = Field(0, ge=0)

    def mask(self, panel: Panel) -> Mask:
        """(S, D, T) the observed cells to hide. A higher rate hides the same cells, and more."""
        series_count, day_count, _ = panel.values.shape
        random = np.random.default_rng(self.seed)
        if self.shape == "random":
            draws = random.random(panel.values.shape, np.float32)
        elif self.shape == "station-day":
            draws = _evenly(random, (series_count, day_count, 1))
        else:
            hour = panel.timeline.slots // max(BLACKOUT_MINUTES, panel.timeline.interval)
            hour = np.unique_inverse(hour).inverse_indices
            draws = _evenly(random, (1, day_count, hour.max() + 1))[:, :, hour]
        return (draws < self.rate) & panel.observed


def _evenly(random: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Shuffled, evenly spaced draws: few blocks still meet the rate."""
    size = int(np.prod(shape))
    return ((random.permutation(size) + 0.5) / size).reshape(shape)
