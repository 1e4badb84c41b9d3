"""The one training loop. Importing this module loads TensorFlow."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from engine.data.arrays import Floats
from engine.data.model import Progress, Update

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")  # Its sums depend on how threads are scheduled.

import keras
import tensorflow as tf

BATCH_SIZE = 512
LEAST_BATCHES = 50
"""A small dataset is gone through several times in an epoch."""
LEARNING_RATE = 0.006
PATIENCE = 4
PREDICTION_BATCH = 8192


@dataclass(frozen=True)
class Batch:
    inputs: list[Floats]
    targets: Floats
    weights: Floats


class Layers:
    """Keras layers whose first weights follow from one seed, without touching any global generator."""

    def __init__(self, seed: int) -> None:
        self._seeds: Iterator[int] = count(1000 * seed)

    def lstm(self, units: int) -> Any:
        recurrent = keras.initializers.Orthogonal(seed=next(self._seeds))
        return keras.layers.LSTM(units, kernel_initializer=self._kernel(), recurrent_initializer=recurrent)

    def dense(self, units: int, activation: str | None = None) -> Any:
        return keras.layers.Dense(units, activation, kernel_initializer=self._kernel())

    def join(self, *tensors: Any) -> Any:
        return keras.layers.Concatenate()(list(tensors))

    def _kernel(self) -> Any:
        return keras.initializers.GlorotUniform(next(self._seeds))


def train(
    layers: Callable[..., Any], training: Batch, validation: Batch, *, epochs: int, seed: int, progress: Progress
) -> list[Floats]:
    """The weights as they were after the best epoch, by weighted squared error."""
    network = build(layers, training.inputs, seed)
    batches = max(len(training.targets) // BATCH_SIZE, LEAST_BATCHES)
    optimizer = keras.optimizers.Adam(
        keras.optimizers.schedules.CosineDecay(LEARNING_RATE, epochs * batches), clipnorm=1
    )
    optimizer.build(network.trainable_variables)
    forward = tf.function(lambda arrays: network(arrays)[:, 0], jit_compile=True)

    @tf.function(jit_compile=True)  # type: ignore[untyped-decorator]
    def step(arrays: list[Any], targets: Any, weights: Any) -> Any:
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(weights * tf.square(network(arrays, training=True)[:, 0] - targets))
        optimizer.apply(tape.gradient(loss, network.trainable_variables))
        return loss

    # A whole epoch is one call into TensorFlow: Python's overhead would outweigh so small a network.
    @tf.function  # type: ignore[untyped-decorator]
    def epoch(order: Any, arrays: list[Any], targets: Any, weights: Any) -> Any:
        total = tf.constant(0.0)
        for rows in order:
            total += step(
                [tf.gather(array, rows) for array in arrays], tf.gather(targets, rows), tf.gather(weights, rows)
            )
        return total / batches

    def predict(arrays: list[Floats]) -> Floats:
        size = len(arrays[0])
        # Every batch has one shape, so the network is compiled once.
        rows = np.arange(size + -size % PREDICTION_BATCH).clip(max=size - 1).reshape(-1, PREDICTION_BATCH)
        return np.concatenate([forward([array[batch] for array in arrays]) for batch in rows])[:size]

    scaled_weights = training.weights / training.weights.mean()
    data = tf.nest.map_structure(
        lambda array: tf.constant(array, tf.float32), (training.inputs, training.targets, scaled_weights)
    )
    random = np.random.default_rng(seed)
    best_loss, best_epoch, best_weights = np.inf, 0, network.get_weights()
    for number in range(1, epochs + 1):
        order = np.resize(random.permutation(len(training.targets)), (batches, BATCH_SIZE))
        training_loss = float(epoch(order, *data))
        loss = float(np.average((predict(validation.inputs) - validation.targets) ** 2, weights=validation.weights))
        progress(Update(number / epochs, f"Epoch {number}", training_loss, loss))
        if loss < best_loss:
            best_loss, best_epoch, best_weights = loss, number, network.get_weights()
        elif number - best_epoch >= PATIENCE:
            break
    return best_weights


def build(layers: Callable[..., Any], arrays: list[Floats], seed: int) -> Any:
    inputs = [keras.Input(array.shape[1:]) for array in arrays]
    # Starting from zero, an untrained network forecasts the base that it is a multiple of.
    return keras.Model(inputs, keras.layers.Dense(1, kernel_initializer="zeros")(layers(Layers(seed), *inputs)))


def run(layers: Callable[..., Any], weights: list[Floats], arrays: list[Floats]) -> Floats:
    network = build(layers, arrays, 0)
    network.set_weights(weights)
    return network(arrays).numpy()[:, 0]
