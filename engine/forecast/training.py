"""Fits a forecaster on what was known at one moment, and sizes its intervals."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from engine.data import words
from engine.data.arrays import Floats, Ints
from engine.data.errors import FaregateError, NotEnoughData
from engine.data.model import Progress, Update
from engine.data.quality import is_suspect
from engine.data.uncertainty import Intervals
from engine.forecast.cases import Cases, Examples, History
from engine.forecast.forecaster import Forecaster, Predictor

LEAST_DAYS = 2
VALIDATION_SHARE = 0.15
MOST_TRAINING_CASES = 250_000
MOST_VALIDATION_CASES = 60_000
CHUNK = 200_000


@dataclass(frozen=True)
class Trained:
    history: History
    predict: Predictor
    intervals: Intervals

    def table(self, cells: Ints, steps: Ints, progress: Progress) -> pd.DataFrame:
        """A result row for every series at each pair of cell and step."""
        series_count = len(self.history.panel.series)
        series = np.tile(np.arange(series_count, dtype=np.int32), len(cells))
        cases = Cases(self.history, series, cells.repeat(series_count), steps.repeat(series_count))
        chunks = []
        for at, chunk in enumerate(cases.chunks(CHUNK)):
            progress(Update(at * CHUNK / len(cases), "Forecasting"))
            chunks.append(_riders(self.predict, chunk))
        forecast = np.concatenate(chunks)
        lower, upper = self.intervals.around(forecast, _reach(cases.step))
        table = self.history.panel.label(cases.series, cases.cell)
        return table.assign(step=cases.step, forecast=forecast.round(2), lower=lower.round(2), upper=upper.round(2))


def train(model: Forecaster, history: History, *, origin: int, horizon: int, seed: int, progress: Progress) -> Trained:
    """Learns from the cells that were known when cell `origin` began, holding the latest days out."""
    signal, slot_count = history.own.signal, len(history.panel.timeline.slots)
    end = history.own.known[origin] + 1
    counts, expected = signal.counts[:, :end], signal.expected[:, :end]
    day = np.arange(end) // slot_count
    is_open = day >= signal.typical.opened[:, [end // slot_count]]
    usable = np.isfinite(counts) & np.isfinite(expected) & ~is_suspect(counts, expected) & is_open
    days = np.unique(day[usable.any(axis=0) & history.panel.whole_days[day]])
    if not len(days):
        raise NotEnoughData(
            f"A forecast needs counts for at least {words.plural(LEAST_DAYS, 'whole day')} before it starts. "
            "Import more days, or ask for fewer test days or a shorter horizon."
        )
    held_out = days[-max(1, round(VALIDATION_SHARE * len(days)))]
    random = np.random.default_rng(seed)

    def examples(on_days: Ints, most: int) -> Examples:
        candidates = np.flatnonzero(usable & np.isin(day, on_days))
        chosen = random.choice(candidates, most, replace=False) if len(candidates) > most else candidates
        # With room to spare, a cell is seen from several origins.
        chosen = np.sort(chosen).repeat(np.clip(most // len(chosen), 1, horizon))
        series, cell = np.divmod(chosen, end)
        # Near steps are drawn as often as far ones, since each of them differs more from the next.
        step = np.exp(random.uniform(0, np.log(np.minimum(horizon, cell - slot_count + 1).clip(1) + 1))).astype(int)
        return Examples(Cases(history, series, cell, step), counts[series, cell])

    validation = examples(days[days >= held_out], MOST_VALIDATION_CASES)
    training = examples(days[days < held_out], MOST_TRAINING_CASES) if days[0] < held_out else validation
    predict = model.predictor(model.fit(training, validation, seed=seed, progress=progress))
    intervals = Intervals.of(_riders(predict, validation.cases), validation.actual, _reach(validation.cases.step))
    return Trained(history, predict, intervals)


def _riders(predict: Predictor, cases: Cases) -> Floats:
    forecast = np.asarray(predict(cases), float)
    if not np.isfinite(forecast).all():
        raise FaregateError("The model's training diverged. Try another seed, other settings or another model.")
    return forecast.clip(0)


def _reach(step: Ints) -> Ints:
    """0 for step 1, 1 for steps 2 and 3, 2 for steps 4 to 7, and so on."""
    return np.log2(step).astype(int)
