"""Typed requests for work. Two that would give the same result have the same key."""

from abc import abstractmethod
from importlib.metadata import version
from typing import Annotated, Any, ClassVar, Literal, Self

import pandas as pd
from pydantic import Field, ValidationError

from engine.data import words
from engine.data.dataset import Dataset
from engine.data.errors import BadRequest
from engine.data.manifest import Record, Target, digest
from engine.data.model import Progress, Registry, explain
from engine.forecast import tasks as forecasting
from engine.forecast.cases import RELATED
from engine.forecast.forecaster import FORECASTERS
from engine.repair import tasks as repairing
from engine.repair.imputer import IMPUTERS
from engine.repair.scenarios import Scenario

RELEASE = version("faregate")


class Spec(Record):
    target: Target
    model: str = "auto"
    settings: dict[str, Any] = Field(default_factory=dict)
    seed: int = Field(0, ge=0, le=1_000_000)

    registry: ClassVar[Registry[Any]]

    @classmethod
    def create(cls, **given: Any) -> Self:
        """Fails with a sentence for the user, before any work starts."""
        try:
            spec = cls(**given)
        except ValidationError as error:
            raise BadRequest(explain(error)) from None
        spec.make_model()
        return spec

    def make_model(self) -> Any:
        return self.registry.create(self.model, self.settings)

    def key(self, dataset: Dataset) -> str:
        model = self.make_model()
        request = self.model_dump(mode="json") | {"settings": model.model_dump(mode="json")}
        return digest([request, model.version, RELEASE, self._readable(dataset).fingerprint])

    def compute(self, dataset: Dataset, progress: Progress) -> pd.DataFrame:
        return self._compute(self._readable(dataset), progress)

    def _readable(self, dataset: Dataset) -> Dataset:
        """The work is handed only the parts that its key covers."""
        return dataset.only([self.target, RELATED[self.target], "holidays"])

    @abstractmethod
    def _compute(self, dataset: Dataset, progress: Progress) -> pd.DataFrame: ...

    @abstractmethod
    def describe(self) -> str: ...


class Backtest(Spec):
    task: Literal["backtest"] = "backtest"
    test_days: int = Field(ge=1)
    horizon: int = Field(1, ge=1)

    registry = FORECASTERS

    def _compute(self, dataset: Dataset, progress: Progress) -> pd.DataFrame:
        request = {"test_days": self.test_days, "horizon": self.horizon, "seed": self.seed}
        return forecasting.backtest(dataset, self.target, self.make_model(), **request, progress=progress)

    def describe(self) -> str:
        return f"Backtest on {words.plural(self.test_days, 'day')}, {words.plural(self.horizon, 'interval')} ahead"


class Forecast(Spec):
    task: Literal["forecast"] = "forecast"
    horizon: int = Field(ge=1)

    registry = FORECASTERS

    def _compute(self, dataset: Dataset, progress: Progress) -> pd.DataFrame:
        model = self.make_model()
        return forecasting.forecast(
            dataset, self.target, model, horizon=self.horizon, seed=self.seed, progress=progress
        )

    def describe(self) -> str:
        return f"Forecast of {words.plural(self.horizon, 'interval')}"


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


AnySpec = Annotated[Backtest | Forecast | Repair | RepairTrial, Field(discriminator="task")]
