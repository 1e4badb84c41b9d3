"""Gaps filled from the typical day."""

import numpy as np

from engine.data.arrays import Floats, divide, first_known, mean_of_known
from engine.data.model import Progress
from engine.repair.imputer import Evidence, Imputer

NEARBY_DAYS = 21
"""A day this far from the gap counts about a third as much as the next day."""
CUSHION = 30
"""Riders' worth of belief that a day was ordinary."""


class Profile(Imputer):
    """The station's typical day, scaled by how busy the rest of that day was."""

    is_quick = True

    def estimate(self, evidence: Evidence, *, seed: int, progress: Progress) -> Floats:
        counts, typical = evidence.counts, typical_days(evidence)
        seen, expected = np.nan_to_num(counts), np.where(np.isfinite(counts), typical, 0)
        network = (seen.sum(axis=(0, 2)) + CUSHION) / (expected.sum(axis=(0, 2)) + CUSHION)
        station = (seen.sum(axis=2) + CUSHION * network) / (expected.sum(axis=2) + CUSHION)
        return typical * station[:, :, None]


def typical_days(evidence: Evidence) -> Floats:
    """(S, D, T) the mean at that clock time over the *other* days of the same type, nearer ones first."""
    days = evidence.panel.timeline.days
    counts = np.where(evidence.panel.whole_days[:, None], evidence.counts, np.nan)
    types = evidence.calendar.day_types(days)
    nearness = np.exp(-np.abs((days[:, None] - days).astype(float)) / NEARBY_DAYS) + 1e-6
    np.fill_diagonal(nearness, 0)
    # Days of another type decide only where no day of the same type has a count.
    weights = nearness * np.where(types[:, None] == types, 1, 1e-9)
    typical = divide(_over_days(weights, np.nan_to_num(counts)), _over_days(weights, np.isfinite(counts)))
    if np.isnan(typical).any():
        # A clock time that a series never shows follows the network's day, at the series' own size.
        network_day = mean_of_known(evidence.counts, axis=(0, 1))
        size = divide(
            np.nansum(evidence.counts, axis=(1, 2)), np.nansum(np.isfinite(evidence.counts) * network_day, axis=(1, 2))
        )
        typical = first_known(
            typical, size[:, None, None] * network_day, mean_of_known(evidence.counts, axis=(1, 2))[:, None, None], 0.0
        )
    return typical


def _over_days(weights: Floats, cells: np.ndarray) -> Floats:
    return np.tensordot(weights, cells, axes=(1, 1)).transpose(1, 0, 2)
