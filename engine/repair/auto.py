"""The default: whichever imputer does best on gaps like the real ones."""

import numpy as np

from engine.data.arrays import Floats
from engine.data.model import Progress, share_of
from engine.repair.imputer import IMPUTERS, Evidence, Imputer

CANDIDATES = ("profile", "trmf", "linear")


class Auto(Imputer):
    """Whichever model best restores counts hidden in the shape of the real gaps."""

    def estimate(self, evidence: Evidence, *, seed: int, progress: Progress) -> Floats:
        hidden = np.roll(evidence.panel.missing, 1, axis=1) & np.isfinite(evidence.counts)
        trial, first_half = evidence.hide(hidden), share_of(progress, 0, 0.5)

        def error(name: str) -> float:
            estimate = IMPUTERS.create(name).estimate(trial, seed=seed, progress=first_half)
            return float(np.abs(estimate - evidence.counts)[hidden].sum())

        best = min(CANDIDATES, key=error) if np.isfinite(trial.counts).any() else CANDIDATES[0]
        return IMPUTERS.create(best).estimate(evidence, seed=seed, progress=share_of(progress, 0.5, 1))
