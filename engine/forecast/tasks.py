"""What to do with a forecaster: test it on the past, train it, and use it on the future."""

import time

import numpy as np
import pandas as pd

from engine.data import words
from engine.data.dataset import Dataset
from engine.data.errors import BadRequest, NotEnoughData, TooLarge
from engine.data.manifest import Target
from engine.data.model import Progress, Update, quiet, share_of
from engine.data.panel import Panel, check_size
from engine.forecast.forecaster import Forecaster, Learned, part_of
from engine.forecast.horizons import reach_of, series_count, spaced_steps
from engine.forecast.job import Job, is_capped
from engine.forecast.pairs.history import recent_pairs
from engine.forecast.pairs.jobs import PairJob, goes_by_origin, pair_job
from engine.forecast.totals import as_published
from engine.forecast.training import LEAST_DAYS

MAX_ROWS = 50_000_000
MAX_DAYS_AHEAD = 732
SLOW_SECONDS = 30
"""Training that takes this long is announced."""


def backtest(
    dataset: Dataset,
    target: Target,
    model: Forecaster,
    *,
    test_days: int,
    horizon: int,
    most_steps: int | None = None,
    in_full: bool = False,
    seed: int = 0,
    progress: Progress = quiet,
) -> pd.DataFrame:
    """Every interval of the last whole days, from each of the `horizon` origins before it, or from `most_steps`.

    Columns: `time`, the series' own, `step, forecast, lower, upper` and `actual`, empty unless observed. `in_full`
    gives those of `Outlook.table`. The table's `attrs` hold `training_seconds`, and the inputs' `influence`.
    """
    progress(Update(0, "Working out typical days"))
    panel = _panel(dataset, target, model, test_days)
    whole = np.flatnonzero(panel.whole_days)
    if len(whole) < test_days + LEAST_DAYS:
        raise NotEnoughData(
            f"Testing on {words.plural(test_days, 'day')} needs {test_days + LEAST_DAYS} whole days of {target}, "
            f"and the dataset has {len(whole)}. Ask for fewer test days, or import more."
        )
    cells = np.flatnonzero(panel.covered & np.isin(np.arange(len(panel.whole_days)), whole[-test_days:])[:, None])
    _check_rows(series_count(dataset, target) * len(cells) * min(horizon, most_steps or horizon))
    steps, job, started = spaced_steps(horizon, most_steps), _job(dataset, target, panel, model), time.perf_counter()
    trained = job.train(max(int(cells[0]) - horizon + 1, 0), horizon, seed, share_of(progress, 0.05, 0.8))
    notes = {"training_seconds": time.perf_counter() - started, "influence": model.influence(part_of(trained, "model"))}
    outlook = job.outlook(trained, cells.repeat(len(steps)), np.tile(steps, len(cells)), share_of(progress, 0.8, 1))
    table = outlook.table(with_actual=True)
    table.attrs = notes
    return table if in_full else as_published(table, "station")


def learn(
    dataset: Dataset, target: Target, model: Forecaster, *, horizon: int, seed: int = 0, progress: Progress = quiet
) -> Learned:
    """From all the data, for `forecast` to use on it or on newer data."""
    progress(Update(0, "Working out typical days"))
    job, origin = _beyond_the_data(dataset, target, model, horizon)
    return job.train(origin, horizon, seed, share_of(progress, 0.05, 1))


def forecast(
    dataset: Dataset,
    target: Target,
    model: Forecaster,
    *,
    horizon: int,
    trained: Learned | None = None,
    in_full: bool = False,
    seed: int = 0,
    progress: Progress = quiet,
) -> pd.DataFrame:
    """The `horizon` intervals in service after the data ends, with `backtest`'s columns less the actual counts."""
    progress(Update(0, "Working out typical days"))
    job, origin = _beyond_the_data(dataset, target, model, horizon)
    timeline = job.history.panel.timeline
    trained = trained or job.train(origin, reach_of(timeline, horizon), seed, share_of(progress, 0.05, 0.9))
    if (interval := int(trained["interval"])) != timeline.interval:
        raise BadRequest(
            f"That model learned from counts {words.per(interval)}, and these are {words.per(timeline.interval)}. "
            "Train it on these instead."
        )
    if bool(part_of(trained, "pairs")) != goes_by_origin(dataset, target, model):
        raise BadRequest("That model learned from an OD of another size, in another way. Train it on this one instead.")
    outlook = job.outlook(trained, origin + np.arange(horizon), np.arange(1, horizon + 1), share_of(progress, 0.9, 1))
    table = outlook.table(with_actual=False)
    return table if in_full else as_published(table, "station")


def seconds_to_train(dataset: Dataset, target: Target, model: Forecaster) -> float:
    """Roughly, on two cores."""
    series = len(dataset.od.stations) if goes_by_origin(dataset, target, model) else series_count(dataset, target)
    seconds = model.seconds(series, dataset.timeline(target).size)
    return seconds * (1 + is_capped(dataset, target))


def roughly(seconds: float) -> str:
    """about 20 seconds, about 3 minutes"""
    if seconds < 55:
        return f"about {max(5 * round(seconds / 5), 5)} seconds"
    return "about " + words.duration(round(seconds / 60) if seconds < 7200 else 60 * round(seconds / 3600))


def _panel(dataset: Dataset, target: Target, model: Forecaster, test_days: int = 0) -> Panel:
    if target not in model.targets:
        raise BadRequest(
            f"That model forecasts only {words.listing(model.targets)}. Choose another for {target}, such as auto."
        )
    if goes_by_origin(dataset, target, model):
        return dataset.od.station_sums(by_origin=True)
    return recent_pairs(dataset, test_days) if target == "od" else dataset.panel(target)


def _job(dataset: Dataset, target: Target, panel: Panel, model: Forecaster) -> Job | PairJob:
    return pair_job(dataset, target, panel, model) or Job(dataset, target, panel, model)


def _beyond_the_data(dataset: Dataset, target: Target, model: Forecaster, horizon: int) -> tuple[Job | PairJob, int]:
    """A job with room for the horizon, and the first cell after the data."""
    panel = _panel(dataset, target, model)
    days_ahead = -(-horizon // len(panel.timeline.slots))
    if days_ahead > MAX_DAYS_AHEAD:
        raise TooLarge(
            f"That horizon is {days_ahead:,} days, and the limit is {MAX_DAYS_AHEAD}. Ask for a shorter one."
        )
    _check_rows(series_count(dataset, target) * horizon)
    check_size(len(panel.series), dataset.calendar.extended(panel.timeline, days_ahead))
    job = _job(dataset, target, panel.extended(days_ahead, dataset.calendar), model)
    return job, int(np.flatnonzero(panel.covered)[-1]) + 1


def _check_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise TooLarge(
            f"The result would have {rows:,} rows, and the limit is {MAX_ROWS:,}. "
            "Ask for a shorter horizon or fewer test days."
        )
