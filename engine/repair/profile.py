"""Gaps filled from the typical day."""

import numpy as np

from engine.data.arrays import Floats, divide, first_known, mean_of_known
from engine.data.model import Progress
from engine.repair.algebra import along
from engine.repair.evidence import Evidence
from engine.repair.imputer import Estimator, Imputer
from engine.repair.windows import by_window

NEARBY_DAYS = 21
"""A day this far from the gap counts about a third as much as the next day."""
CUSHION = 30
"""Riders' worth of belief that a day was ordinary."""


class Profile(Imputer):
    """The station's typical day, scaled by how busy the rest of that day was."""

    is_quick = True

    def estimator(self, evidence: Evidence, *, seed: int, progress: Progress) -> Estimator:
        return lambda evidence, progress: by_window(evidence, scaled_typical_days, progress)


def scaled_typical_days(evidence: Evidence) -> Floats:
    counts, typical = evidence.counts, typical_days(evidence.counts, evidence)
    seen, expected = np.nan_to_num(counts).sum(axis=2), (np.isfinite(counts) * typical).sum(axis=2)
    network = (seen.sum(axis=0) + CUSHION) / (expected.sum(axis=0) + CUSHION)
    return typical * ((seen + CUSHION * network) / (expected + CUSHION))[:, :, None]


def typical_days(counts: Floats, evidence: Evidence) -> Floats:
    """(S, D, T) the mean at that clock time over the *other* days of the same type, nearer ones first."""
    days = evidence.timeline.days
    types = evidence.calendar.day_types(days)
    nearness = np.exp(-np.abs((days[:, None] - days).astype(float)) / NEARBY_DAYS) + 1e-6
    np.fill_diagonal(nearness, 0)
    # Days of another type decide only where no day of the same type has a count.
    weights = (nearness * np.where(types[:, None] == types, 1, 1e-9)).astype(np.float32)
    typical = divide(along(1, weights, np.nan_to_num(counts)), along(1, weights, np.isfinite(counts)))
    return first_known(typical, like_the_network(counts)) if np.isnan(typical).any() else typical


def like_the_network(counts: Floats, rounds: int = 3) -> Floats:
    """(S, D, T) each series as the whole network at its own size, by alternating between the two."""
    known, seen = np.isfinite(counts).astype(np.float32), np.nan_to_num(counts)
    size = np.ones(len(counts), np.float32)
    for _ in range(rounds):
        network = divide(seen.sum(axis=0), np.tensordot(size, known, 1))
        by_day = mean_of_known(network, axis=1)[:, None]
        network = first_known(network, mean_of_known(network, axis=0), by_day, mean_of_known(network, (0, 1)), 0.0)
        size = divide(seen.sum(axis=(1, 2)), np.tensordot(known, network, 2), 1)
    return (size[:, None, None] * network).astype(np.float32)
