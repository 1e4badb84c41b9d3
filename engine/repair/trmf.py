"""Temporal-regularised matrix factorisation (Yu, Rao and Dhillon, 2016), the repair step of Joint-IF."""

import numpy as np
from pydantic import Field
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from engine.data.arrays import Floats, Ints, first_known, mean_of_known
from engine.data.model import Progress, Update
from engine.data.timeline import Timeline
from engine.repair.imputer import Evidence, Imputer

RIDGE = 1.0
SOLVER_STEPS = 8


class TRMF(Imputer):
    """Matrix factorisation: each station is a mix of a few shared patterns that change smoothly in time.

    Station factors, time factors and the time factors' autoregression are fitted in turn.
    """

    rank: int = Field(20, ge=1, le=100)
    """How many shared patterns there are."""
    smoothness: float = Field(15.0, gt=0, le=10_000)
    """How strongly each pattern must follow from its own past."""
    rounds: int = Field(20, ge=1, le=500)
    """Rounds of alternating least squares."""

    def estimate(self, evidence: Evidence, *, seed: int, progress: Progress) -> Floats:
        counts = evidence.counts.reshape(len(evidence.counts), -1)
        # On the scale of its own noise, a small station's pattern matters as much as a large one's.
        scale = np.sqrt(first_known(mean_of_known(counts, axis=1), 0.0) + 1)[:, None]
        scale *= np.sqrt(np.nanmean((counts / scale) ** 2)) or 1
        known, values = (np.isfinite(counts).astype(np.float32), np.nan_to_num(counts / scale).astype(np.float32))
        lags = _lagged_cells(evidence.panel.timeline)
        in_time = _first_time_factors(evidence.counts / scale[:, :, None], min(self.rank, *counts.shape), seed)
        for done in range(self.rounds):
            progress(Update(done / self.rounds, f"Round {done + 1}"))
            by_station = _station_factors(values, known, in_time)
            in_time = self._time_factors(values, known, by_station, in_time, lags)
        return (by_station @ in_time.T * scale).reshape(evidence.counts.shape)

    def _time_factors(
        self, values: Floats, known: Floats, by_station: Floats, start: Floats, lags: list[sparse.csr_array]
    ) -> Floats:
        """(N, R) a few conjugate-gradient steps from `start`: the next round moves the target anyway."""
        has_past = np.all([lag.sum(axis=1) > 0 for lag in lags], axis=0)[:, None]
        past = np.stack([lag @ start for lag in lags]) * has_past
        gram = np.einsum("anr,bnr->rab", past, past, optimize=True) + 1e-3 * np.eye(len(lags))
        weights = np.linalg.solve(gram, np.einsum("anr,nr->ra", past, start)[..., None])[..., 0].T.astype(np.float32)

        def normal_equations(flat: Floats) -> Floats:
            factors = flat.reshape(start.shape)
            surprise = (
                factors - sum(lag @ factors * weight for lag, weight in zip(lags, weights, strict=True))
            ) * has_past
            pull = surprise - sum(lag.T @ surprise * weight for lag, weight in zip(lags, weights, strict=True))
            return ((by_station @ factors.T * known).T @ by_station + self.smoothness * (pull + 0.01 * factors)).ravel()

        operator = LinearOperator((start.size,) * 2, normal_equations, dtype=np.float32)
        solution, _ = cg(operator, (values.T @ by_station).ravel(), start.ravel(), maxiter=SOLVER_STEPS)
        return solution.reshape(start.shape)


def _station_factors(values: Floats, known: Floats, in_time: Floats) -> Floats:
    """(S, R) a ridge regression for each station, on the cells that it has."""
    rank = in_time.shape[1]
    gram = (known @ (in_time[:, :, None] * in_time[:, None, :]).reshape(-1, rank**2)).reshape(-1, rank, rank)
    return np.linalg.solve(gram + RIDGE * np.eye(rank), (values @ in_time)[..., None])[..., 0].astype(np.float32)


def _first_time_factors(values: Floats, rank: int, seed: int) -> Floats:
    """(N, R) the main patterns of the data with each gap at its clock time's mean, by a randomised SVD."""
    filled = first_known(
        values, mean_of_known(values, axis=1)[:, None], mean_of_known(values, axis=(1, 2))[:, None, None], 0.0
    )
    filled = filled.reshape(len(values), -1).astype(np.float32)
    basis = np.random.default_rng(seed).standard_normal((filled.shape[1], rank), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(filled.T @ (filled @ basis)).Q
    _, strength, turn = np.linalg.svd(filled @ basis, full_matrices=False)
    return basis @ turn.T * np.sqrt(strength)


def _lagged_cells(timeline: Timeline) -> list[sparse.csr_array]:
    """Matrices that fetch, for each cell, the two cells before it and the same time on the day or week before."""
    cells = np.arange(timeline.size)
    sources: list[Ints] = [cells - 1, cells - 2]
    if timeline.is_daily:
        sources.append(timeline.find_days(timeline.days - 7))
    elif len(timeline.days) > 2 and len(timeline.slots) > 2:
        sources.append(cells - len(timeline.slots))
    return [
        sparse.csr_array(((source >= 0).astype(np.float32), (cells, source.clip(0))), shape=(timeline.size,) * 2)
        for source in sources
    ]
