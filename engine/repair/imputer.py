"""The protocol that every imputer follows, and the registry of them."""

from abc import abstractmethod
from collections.abc import Callable

from engine.data.arrays import Floats
from engine.data.model import Model, Progress, Registry
from engine.repair.evidence import Evidence

Estimator = Callable[[Evidence, Progress], Floats]
"""(S, D, T) riders in every cell. Only the cells that the evidence wants are used."""


class Imputer(Model):
    version = 2

    @abstractmethod
    def estimator(self, evidence: Evidence, *, seed: int, progress: Progress) -> Estimator:
        """It may learn from `evidence`, which lacks some counts that the estimator will then be tested on."""


IMPUTERS: Registry[Imputer] = Registry(
    {
        "auto": "engine.repair.auto:Auto",
        "lowrank": "engine.repair.lowrank:LowRank",
        "trmf": "engine.repair.trmf:TRMF",
        "knn": "engine.repair.knn:KNN",
        "profile": "engine.repair.profile:Profile",
        "linear": "engine.repair.linear:Linear",
    }
)
