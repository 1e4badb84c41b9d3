"""Gradient-boosted trees on ratios to the typical day."""

from typing import Any

import numpy as np
from pydantic import Field

from engine.data.arrays import Floats
from engine.data.model import Progress, Update
from engine.forecast import features
from engine.forecast.cases import Cases, Examples
from engine.forecast.forecaster import Forecaster, Learned, Predictor
from engine.forecast.signal import CUSHION

LAGS = 3
PATIENCE = 25


class Boosted(Forecaster):
    """Boosted trees that learn how far a day will stray from the typical one.

    One model serves every series. Each case weighs as much as its expected count, as Poisson noise implies.
    """

    trees: int = Field(300, ge=1, le=5000)
    """The most trees to grow. Training stops earlier once the validation days stop improving."""
    leaves: int = Field(31, ge=2, le=1024)
    """Leaves on each tree. More can learn finer patterns, given enough days."""
    learning_rate: float = Field(0.08, gt=0, le=1)
    """How much each tree corrects the ones before it."""

    def fit(self, training: Examples, validation: Examples, *, seed: int, progress: Progress) -> Learned:
        import lightgbm

        def labelled(examples: Examples, reference: lightgbm.Dataset | None = None) -> lightgbm.Dataset:
            cases = examples.cases
            guess = _first_guess(cases)
            surprise = ((examples.actual + CUSHION) / guess).clip(max=5)
            return lightgbm.Dataset(_inputs(cases), surprise, reference=reference, weight=guess)

        def report(stage: Any) -> None:
            losses = [result[2] for result in stage.evaluation_result_list]
            progress(Update((stage.iteration + 1) / self.trees, f"Tree {stage.iteration + 1}", *losses))

        parameters = {
            "objective": "huber",  # A closure or a parade should not bend the trees for every other day.
            "alpha": 0.2,
            "num_leaves": self.leaves,
            "learning_rate": self.learning_rate,
            "min_data_in_leaf": 100,
            "feature_fraction": 0.7,
            "max_bin": 127,
            "seed": seed,
            "deterministic": True,
            "force_col_wise": True,
            "verbose": -1,
        }
        learn_from = labelled(training)
        booster = lightgbm.train(
            parameters,
            learn_from,
            self.trees,
            valid_sets=[learn_from, labelled(validation, learn_from)],
            callbacks=[report, lightgbm.early_stopping(PATIENCE, verbose=False)],
        )
        return {"trees": np.frombuffer(booster.model_to_string().encode(), np.uint8)}

    def predictor(self, learned: Learned) -> Predictor:
        import lightgbm

        booster = lightgbm.Booster(model_str=learned["trees"].tobytes().decode())
        return lambda cases: booster.predict(_inputs(cases)) * _first_guess(cases) - CUSHION


def _first_guess(cases: Cases) -> Floats:
    """Trees cannot go past the ratios that they have seen, so they correct a guess that can."""
    lately = np.nan_to_num(cases.own.running_ratios()[0], nan=1).clip(0.05, 4)
    return (cases.typical + CUSHION) * lately ** (0.6 / np.sqrt(cases.step))


def _inputs(cases: Cases) -> Floats:
    inputs = features.mood(cases) | features.setting(cases)
    for lag in range(LAGS):
        inputs |= features.latest(cases, lag)
    return features.as_matrix(inputs)
