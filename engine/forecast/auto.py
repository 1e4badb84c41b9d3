"""The default: whichever mix of models did best on the latest days."""

import numpy as np

from engine.data.model import Progress
from engine.forecast.cases import Examples
from engine.forecast.forecaster import Forecaster, Learned, Predictor
from engine.forecast.registry import FORECASTERS

MEMBERS = ("last-week", "profile", "boosted")
ROUNDS = 10


class Auto(Forecaster):
    """The mix of boosted trees, the typical day and last week that did best on the latest days."""

    def fit(self, training: Examples, validation: Examples, *, seed: int, progress: Progress) -> Learned:
        learned = FORECASTERS.create("boosted").fit(training, validation, seed=seed, progress=progress)
        members = [FORECASTERS.create(name).predictor(learned) for name in MEMBERS]
        tried = np.array([predict(validation.cases) for predict in members])
        # Each round gives a tenth of the weight to the member that most lowers the error of the mix.
        votes = np.zeros(len(members))
        for _ in range(ROUNDS):
            mixes = (votes @ tried + tried) / (votes.sum() + 1)
            votes[np.abs(mixes - validation.actual).sum(axis=1).argmin()] += 1
        return learned | {"weights": votes / ROUNDS}

    def predictor(self, learned: Learned) -> Predictor:
        members = [FORECASTERS.create(name).predictor(learned) for name in MEMBERS]
        mix = [(weight, predict) for weight, predict in zip(learned["weights"], members, strict=True) if weight]
        return lambda cases: np.sum([weight * predict(cases) for weight, predict in mix], axis=0)
