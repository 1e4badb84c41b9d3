"""The windows and the scaling that every sequence network shares. A network declares only its layers."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import Field

from engine.data.arrays import Floats
from engine.data.model import Progress, Update
from engine.forecast import features
from engine.forecast.cases import Cases, Examples
from engine.forecast.forecaster import Forecaster, Learned, Predictor
from engine.forecast.signal import CUSHION, ratio

if TYPE_CHECKING:
    from engine.forecast.networks.training import Layers


class SequenceNetwork(Forecaster):
    inputs: Literal["ratio", "counts"] = "ratio"
    """Learn from ratios to the typical day, or from the counts themselves, as the papers do."""
    window: int = Field(8, ge=1, le=336)
    """How many recent intervals the network reads."""
    epochs: int = Field(12, ge=1, le=500)
    """The most passes over the training days. Training stops earlier once the validation days stop improving."""

    @abstractmethod
    def layers(self, make: "Layers", window: Any, context: Any) -> Any:
        """From Keras tensors of (N, window, channels) and (N, features) to one of (N, units)."""

    def fit(self, training: Examples, validation: Examples, *, seed: int, progress: Progress) -> Learned:
        progress(Update(0, "Loading TensorFlow"))
        from engine.forecast.networks.training import Batch, train

        def labelled(examples: Examples) -> Batch:
            base = self._base(examples.cases)
            return Batch(self._inputs(examples.cases), ratio(examples.actual, base) - 1, base + CUSHION)

        weights = train(
            self.layers, labelled(training), labelled(validation), epochs=self.epochs, seed=seed, progress=progress
        )
        return {f"weights {at}": array for at, array in enumerate(weights)}

    def predictor(self, learned: Learned) -> Predictor:
        from engine.forecast.networks.training import run

        weights = [learned[f"weights {at}"] for at in range(len(learned))]
        return lambda cases: (
            (1 + run(self.layers, weights, self._inputs(cases))) * (self._base(cases) + CUSHION) - CUSHION
        )

    def _base(self, cases: Cases) -> Floats:
        """What the network's output is a multiple of."""
        return cases.typical if self.inputs == "ratio" else np.nan_to_num(cases.own.level())

    def _inputs(self, cases: Cases) -> list[Floats]:
        """The window, oldest interval first, and the context."""
        lags, context = range(self.window)[::-1], features.setting(cases)
        if self.inputs == "ratio":
            window = [features.as_matrix(features.latest(cases, lag)) for lag in lags]
            context |= {name: _centred(values) for name, values in features.mood(cases).items()}
        else:
            level = self._base(cases)
            window = [ratio(cases.own.count(lag), level)[:, None] for lag in lags]
            context = {name: values for name, values in context.items() if not name.startswith("typical")}
        return [_centred(np.stack(window, axis=1)), features.as_matrix(context)]


def _centred(ratios: Floats) -> Floats:
    """Zero where typical or unknown, and about one for an ordinary departure from that."""
    return np.arcsinh(4 * (np.nan_to_num(ratios, nan=1) - 1), dtype=np.float32)
