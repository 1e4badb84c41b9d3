"""The protocol that every forecaster follows, and the registry of them."""

from abc import abstractmethod
from collections.abc import Callable

from engine.data.arrays import Floats
from engine.data.model import Model, Progress, Registry
from engine.forecast.cases import Cases, Examples

Predictor = Callable[[Cases], Floats]
"""Riders for each case."""


class Forecaster(Model):
    @abstractmethod
    def fit(self, training: Examples, validation: Examples, *, seed: int, progress: Progress) -> Predictor:
        """`validation` is later than `training`. It says when to stop, and afterwards sizes the intervals."""


FORECASTERS: Registry[Forecaster] = Registry(
    {
        "auto": "engine.forecast.auto:Auto",
        "boosted": "engine.forecast.boosted:Boosted",
        "lstm": "engine.forecast.networks.lstm:LSTM",
        "profile": "engine.forecast.baselines:Profile",
        "last-week": "engine.forecast.baselines:LastWeek",
    }
)
