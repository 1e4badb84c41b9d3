"""Requests to test an imputer, and to use it."""

from typing import Literal

import pandas as pd

from engine.data.dataset import Dataset
from engine.data.model import Progress
from engine.repair import tasks as repairing
from engine.repair.imputer import IMPUTERS
from engine.repair.scenarios import Scenario
from engine.runs.specs.spec import Spec


class Repair(Spec):
    task: Literal["repair"] = "repair"
    accept_gaps: bool = False

    registry = IMPUTERS

    def _compute(self, dataset: Dataset, progress: Progress) -> pd.DataFrame:
        model = self.make_model()
        panel = repairing.repair(
            dataset, self.target, model, accept_gaps=self.accept_gaps, seed=self.seed, progress=progress
        )
        return panel.to_frame(panel.values != 0 if self.target == "od" else None)

    def describe(self) -> str:
        return "Repair"


class RepairTrial(Spec):
    task: Literal["repair-trial"] = "repair-trial"
    scenario: Scenario

    registry = IMPUTERS

    def _compute(self, dataset: Dataset, progress: Progress) -> pd.DataFrame:
        return repairing.trial(
            dataset, self.target, self.make_model(), self.scenario, seed=self.seed, progress=progress
        )

    def describe(self) -> str:
        return f"Repair test with {self.scenario.rate:.0%} lost ({self.scenario.shape})"


RepairSpec = Repair | RepairTrial
