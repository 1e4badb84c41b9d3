"""Requests to test a forecaster, and to use it."""

from typing import Literal

import pandas as pd
from pydantic import Field

from engine.data import words
from engine.data.dataset import Dataset
from engine.data.model import Progress
from engine.forecast import surroundings
from engine.forecast import tasks as forecasting
from engine.forecast.registry import FORECASTERS
from engine.runs.specs.spec import Spec


class Backtest(Spec):
    task: Literal["backtest"] = "backtest"
    test_days: int = Field(ge=1)
    horizon: int = Field(1, ge=1)

    registry = FORECASTERS
    also_reads = surroundings.PARTS

    def _compute(self, dataset: Dataset, progress: Progress) -> pd.DataFrame:
        request = {"test_days": self.test_days, "horizon": self.horizon, "seed": self.seed}
        return forecasting.backtest(dataset, self.target, self.make_model(), **request, progress=progress)

    def describe(self) -> str:
        return f"Backtest on {words.plural(self.test_days, 'day')}, {words.plural(self.horizon, 'interval')} ahead"


class Forecast(Spec):
    task: Literal["forecast"] = "forecast"
    horizon: int = Field(ge=1)

    registry = FORECASTERS
    also_reads = surroundings.PARTS

    def _compute(self, dataset: Dataset, progress: Progress) -> pd.DataFrame:
        model = self.make_model()
        return forecasting.forecast(
            dataset, self.target, model, horizon=self.horizon, seed=self.seed, progress=progress
        )

    def describe(self) -> str:
        return f"Forecast of {words.plural(self.horizon, 'interval')}"


ForecastSpec = Backtest | Forecast
