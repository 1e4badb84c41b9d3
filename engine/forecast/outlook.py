"""What a trained model says about some moments: each series' forecast, the totals, and their intervals."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from engine.data.arrays import Floats, Ints
from engine.data.model import Progress, Update
from engine.forecast.baselines import LastWeek
from engine.forecast.cases import Cases, History
from engine.forecast.forecaster import Forecaster, Learned, part_of
from engine.forecast.intervals import Estimates
from engine.forecast.totals import LEVELS, Totals
from engine.forecast.training import riders_by

CHUNK = 100_000


@dataclass(frozen=True)
class Outlook:
    history: History
    trained: Learned
    cells: Ints
    steps: Ints
    """(P,) with `cells`, the moments."""
    riders: Floats
    """(3, P, S) the forecast, and its lower and upper bounds."""

    @classmethod
    def of(
        cls, model: Forecaster, trained: Learned, history: History, cells: Ints, steps: Ints, progress: Progress
    ) -> "Outlook":
        predict, chunks = model.predictor(part_of(trained, "model")), []
        cases = Cases.of_every_series(history, cells, steps)
        for at, chunk in enumerate(cases.chunks(CHUNK)):
            progress(Update(at * CHUNK / len(cases), "Forecasting"))
            estimates = Estimates.of_series(riders_by(predict, chunk), chunk)
            chunks.append([estimates.riders, *estimates.bounds(part_of(trained, "station"))])
        return cls(history, trained, cells, steps, np.hstack(chunks).round(2).reshape(3, len(cells), -1))

    def capped(self, ceiling: Floats) -> "Outlook":
        """`ceiling` is shaped like `riders`, and NaN where there is none."""
        return replace(self, riders=np.fmin(self.riders, ceiling))

    def table(self, *, with_actual: bool) -> pd.DataFrame:
        """Columns `level, time`, the series' own, `line, step, forecast, lower, upper`; perhaps `actual, last_week`."""
        panel, (forecast, lower, upper) = self.history.panel, self.riders
        figures = {"forecast": forecast, "lower": lower, "upper": upper}
        if with_actual:
            cases, last_week = Cases.of_every_series(self.history, self.cells, self.steps), LastWeek().predictor({})
            figures["actual"] = panel.measured().reshape(len(panel.series), -1)[:, self.cells].T
            figures["last_week"] = np.hstack([last_week(chunk) for chunk in cases.chunks(CHUNK)]).reshape(lower.shape)
        levels = {"station": (panel.series, figures)}
        for level, totals in Totals.by_level(panel, self.history.network).items():
            estimates = totals.estimates(forecast, upper - lower, self.steps)
            # A model that learned with no lines has the network's errors to go by.
            low, high = estimates.bounds(part_of(self.trained, level) or part_of(self.trained, "network"))
            sums = {"forecast": estimates.riders.round(2), "lower": low.round(2), "upper": high.round(2)}
            if with_actual:
                sums["actual"] = totals.measured(figures["actual"], forecast)
                sums["last_week"] = totals.add(figures["last_week"])
            levels[level] = (totals.series, sums)
        names = pd.concat({level: series for level, (series, _) in levels.items()}, names=["level"]).reset_index(
            level=0
        )
        names = names.astype("category").astype({"level": pd.CategoricalDtype(LEVELS)})
        sizes = [len(series) for series, _ in levels.values()]
        rows = np.hstack([np.tile(part, len(self.cells)) for part in np.split(np.arange(len(names)), np.cumsum(sizes))])
        moment = np.hstack([np.arange(len(self.cells)).repeat(size) for size in sizes])
        table = names.take(rows).reset_index(drop=True)
        table.insert(1, "time", panel.timeline.times.astype("M8[us]")[self.cells][moment])
        columns = {name: np.hstack([values[name].ravel() for _, values in levels.values()]) for name in figures}
        return table.assign(step=self.steps[moment], **columns)
