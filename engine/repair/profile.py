"""Gaps filled from the typical day."""

import numpy as np

from engine.data.arrays import Floats
from engine.data.model import Progress
from engine.repair.evidence import Evidence
from engine.repair.imputer import Estimator, Imputer
from engine.repair.windows import by_window

CUSHION = 30
"""Riders' worth of belief that a day was ordinary."""


class Profile(Imputer):
    """The station's typical day, scaled by how busy the rest of that day was."""

    is_quick = True

    def estimator(self, evidence: Evidence, *, seed: int, progress: Progress) -> Estimator:
        return lambda evidence, progress: by_window(evidence, scaled_typical_days, progress)


def scaled_typical_days(evidence: Evidence) -> Floats:
    counts, typical = evidence.counts, evidence.baseline(evidence.counts)
    seen, expected = np.nan_to_num(counts).sum(axis=2), (np.isfinite(counts) * typical).sum(axis=2)
    network = (seen.sum(axis=0) + CUSHION) / (expected.sum(axis=0) + CUSHION)
    return typical * ((seen + CUSHION * network) / (expected + CUSHION))[:, :, None]
