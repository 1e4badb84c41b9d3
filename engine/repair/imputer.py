"""The protocol that every imputer follows, and the registry of them."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.data.arrays import Floats, Mask
from engine.data.calendar import Calendar
from engine.data.model import Model, Progress, Registry
from engine.data.panel import Panel
from engine.data.quality import is_open


@dataclass(frozen=True, eq=False)
class Evidence:
    """What an imputer may look at."""

    panel: Panel
    calendar: Calendar

    @cached_property
    def counts(self) -> Floats:
        """(S, D, T) the counts to learn from, and NaN elsewhere."""
        return np.where(is_open(self.panel)[:, :, None], self.panel.measured(), np.nan)

    def hide(self, cells: Mask) -> "Evidence":
        return replace(self, panel=self.panel.hide(cells))


class Imputer(Model):
    @abstractmethod
    def estimate(self, evidence: Evidence, *, seed: int, progress: Progress) -> Floats:
        """(S, D, T) riders in every cell. Only the missing cells of series with some data are used."""


IMPUTERS: Registry[Imputer] = Registry(
    {
        "auto": "engine.repair.auto:Auto",
        "trmf": "engine.repair.trmf:TRMF",
        "profile": "engine.repair.profile:Profile",
        "linear": "engine.repair.linear:Linear",
    }
)
