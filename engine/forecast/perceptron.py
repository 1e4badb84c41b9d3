"""A small neural network on the same evidence as the trees. It errs differently, so their mix beats either.

It is plain NumPy: it trains in less time than TensorFlow takes to load, and scikit-learn's has no Huber loss.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from threadpoolctl import threadpool_limits

from engine.data.arrays import Floats
from engine.data.model import Progress, Update
from engine.forecast.evidence import Evidence, Lesson
from engine.forecast.forecaster import Learned

HIDDEN = (64, 32)
BATCH_SIZE = 512
EPOCHS, MOST_STEPS = 30, 3000
LEARNING_RATE = 0.003
WEIGHT_DECAY, CASES_AT_FULL_DECAY, LEAST_DECAY = 1.0, 50_000, 0.3
"""More cases need less decay."""
OUTPUT_SCALE = 0.25


def train_perceptron(lesson: Lesson, *, seed: int, progress: Progress) -> Learned:
    """By AdamW, for a fixed number of steps."""
    random, names, guess = np.random.default_rng(seed), list(lesson.evidence.inputs), lesson.evidence.guess
    inputs, tolerance = np.nan_to_num(np.ascontiguousarray(lesson.evidence.matrix(names))), lesson.tolerance
    sizes = [len(names), *HIDDEN, 1]
    # A layer's last row is its bias. Starting from zero, the last layer leaves the first guess as it is.
    layers = [(random.normal(size=(a + 1, b)) / np.sqrt(a)).astype(np.float32) for a, b in pairwise(sizes)]
    layers[-1][:] = 0
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    steps = min(EPOCHS * len(guess) // BATCH_SIZE + 1, MOST_STEPS)
    decay = float(np.clip(CASES_AT_FULL_DECAY / len(guess), LEAST_DECAY, WEIGHT_DECAY))
    batches = random.choice(len(guess), (steps, BATCH_SIZE), p=guess / guess.sum(dtype=float))
    # On batches this small, threads only wait for each other.
    with threadpool_limits(1, "blas"):
        for step, rows in enumerate(batches):
            if step % 500 == 0:
                progress(Update(step / steps, "Training a neural network"))
            *activations, output = _forward(layers, inputs[rows])
            error = (output[:, 0] - lesson.correction[rows]).clip(-tolerance[rows], tolerance[rows])
            slope = error[:, None].astype(np.float32)
            rate = LEARNING_RATE * min(1, (step + 1) / 100) * (1 - step / steps)
            for layer, below, mean, square in reversed(list(zip(layers, activations, means, squares, strict=True))):
                gradient = np.vstack([below.T @ slope, slope.sum(axis=0)])
                if layer is not layers[0]:
                    slope = slope @ layer[:-1].T * (below > 0)
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient**2 - square)
                layer -= rate * (mean / (np.sqrt(square) + 1e-6) + decay * layer)
    seen = {"inputs": np.array(names), "range": np.array([inputs.min(axis=0), inputs.max(axis=0)])}
    return seen | {f"layer {at}": layer for at, layer in enumerate(layers)}


def riders_by_perceptron(learned: Learned) -> Callable[[Evidence], Floats]:
    layers = [learned[f"layer {at}"] for at in range(len(HIDDEN) + 1)]

    def riders(evidence: Evidence) -> Floats:
        inputs = np.nan_to_num(evidence.matrix(learned["inputs"])).clip(*learned["range"])
        return evidence.riders(_forward(layers, inputs)[-1][:, 0])

    return riders


def _forward(layers: list[Floats], inputs: Floats) -> list[Floats]:
    """The inputs, then what each layer makes of them."""
    activations = [inputs]
    for layer in layers:
        sums = activations[-1] @ layer[:-1] + layer[-1]
        activations.append(OUTPUT_SCALE * sums if layer is layers[-1] else np.maximum(sums, 0))
    return activations
