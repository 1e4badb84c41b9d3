"""The protocol that every forecaster follows."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from engine.data.arrays import Floats
from engine.data.model import Model, Progress
from engine.forecast.cases import Cases, Examples

Learned = dict[str, np.ndarray]
"""All that training found out. Plain arrays of numbers or text, so that it is stored without a pickle."""
Predictor = Callable[[Cases], Floats]
"""Riders for each case."""


class Forecaster(Model):
    @abstractmethod
    def fit(self, training: Examples, validation: Examples, *, seed: int, progress: Progress) -> Learned:
        """`validation` is later than `training`. It says when to stop, and afterwards sizes the intervals."""

    @abstractmethod
    def predictor(self, learned: Learned) -> Predictor:
        """The cases may come from newer data than it learned from, with other series: match those by name."""

    def seconds(self, series: int, cells: int) -> float:
        """Roughly how long training takes on two cores, for that many series with that many intervals each."""
        return 0
