"""What a trained model says about some moments: each series' forecast, the totals, and their intervals."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from engine.data.arrays import Floats, Ints
from engine.data.model import Progress, Update
from engine.forecast.baselines import LastWeek
from engine.forecast.cases import Cases, History
from engine.forecast.forecaster import Forecaster, Learned, part_of
from engine.forecast.intervals import Estimates
from engine.forecast.record import Moments, resized, resized_totals
from engine.forecast.totals import LEVELS, Level, Totals
from engine.forecast.training import riders_by

CHUNK = 100_000
BOUNDED = ("forecast", "lower", "upper")
Figures = dict[str, Floats]
"""Columns of a result, with a row for each series at each moment."""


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
        predict, calibration, chunks = model.predictor(part_of(trained, "model")), part_of(trained, "station"), []
        cases = Cases.of_every_series(history, cells, steps)
        for at, chunk in enumerate(cases.chunks(CHUNK)):
            progress(Update(at * CHUNK / len(cases), "Forecasting"))
            estimates = Estimates.of_series(riders_by(predict, chunk), chunk)
            chunks.append([estimates.riders, *estimates.bounds(calibration)])
        first = cls(history, trained, cells, steps, np.hstack(chunks).reshape(3, len(cells), -1))
        record = pd.DataFrame(calibration["record"], columns=calibration["series"])
        earlier = record.reindex(columns=history.panel.names, fill_value=0).to_numpy()
        return replace(first, riders=resized(first.riders, first._actual, first.moments, earlier))

    def capped(self, ceiling: Floats) -> "Outlook":
        """`ceiling` is shaped like `riders`, and NaN where there is none."""
        return replace(self, riders=np.fmin(self.riders, ceiling))

    def table(self, *, with_actual: bool, instead: tuple[pd.DataFrame, Figures] | None = None) -> pd.DataFrame:
        """Columns `level, time`, the series' own, `line, step, forecast, lower, upper`; perhaps `actual, last_week`.

        `instead` is finer series, with their figures, to list in place of its own.
        """
        panel, figures = self.history.panel, dict(zip(BOUNDED, self.riders, strict=True))
        if with_actual:
            cases, last_week = Cases.of_every_series(self.history, self.cells, self.steps), LastWeek().predictor({})
            figures["actual"] = self._actual
            figures["last_week"] = np.hstack([last_week(chunk) for chunk in cases.chunks(CHUNK)])
        levels = {"station": instead or (panel.series, figures)}
        for level, totals in Totals.by_level(panel, self.history.network).items():
            levels[level] = (totals.series, self._added_up(level, totals, figures))

        names = pd.concat([series.assign(level=level) for level, (series, _) in levels.items()]).astype("category")
        sizes = [len(series) for series, _ in levels.values()]
        rows = np.hstack([np.tile(part, len(self.cells)) for part in np.split(np.arange(len(names)), np.cumsum(sizes))])
        moment = np.hstack([np.arange(len(self.cells)).repeat(size) for size in sizes])
        table = names.take(rows).reset_index(drop=True)
        table.insert(0, "level", table.pop("level").cat.set_categories(LEVELS))
        table.insert(1, "time", panel.timeline.times.astype("M8[us]")[self.cells][moment])
        columns = {name: np.hstack([values[name].ravel() for _, values in levels.values()]) for name in figures}
        return pd.concat([table, pd.DataFrame({"step": self.steps[moment]} | columns, copy=False)], axis=1)

    def _added_up(self, level: Level, totals: Totals, figures: Figures) -> Figures:
        forecast, lower, upper = self.riders
        estimates, actual = (
            totals.estimates(forecast, upper - lower, self.steps),
            totals.measured(self._actual, forecast),
        )
        # A model that learned with no lines has the network's errors to go by.
        bounds = estimates.bounds(part_of(self.trained, level) or part_of(self.trained, "network"))
        riders = np.array([estimates.riders.round(2), *bounds]).reshape(3, len(self.cells), -1)
        riders = resized_totals(riders, actual.reshape(riders[0].shape), self.moments)
        sums = dict(zip(BOUNDED, riders, strict=True))
        if "actual" in figures:
            sums |= {"actual": actual, "last_week": totals.add(figures["last_week"].reshape(forecast.shape))}
        return sums

    @cached_property
    def _actual(self) -> Floats:
        panel = self.history.panel
        day, slot = np.divmod(self.cells, len(panel.timeline.slots))
        return np.where(panel.observed[:, day, slot], panel.values[:, day, slot], np.nan).T

    @cached_property
    def moments(self) -> Moments:
        slot_count, last = len(self.history.panel.timeline.slots), self.history.own.known[self.cells - self.steps + 1]
        return Moments(self.cells // slot_count, (last + 1) // slot_count, self.steps)
