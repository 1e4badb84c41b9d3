"""The two things to do with a forecaster: test it on the past, and use it on the future."""

import numpy as np
import pandas as pd

from engine.data import words
from engine.data.dataset import Dataset
from engine.data.errors import NotEnoughData, TooLarge
from engine.data.manifest import Target
from engine.data.model import Progress, Update, quiet, share_of
from engine.data.panel import Panel, check_size
from engine.forecast.cases import History
from engine.forecast.forecaster import Forecaster
from engine.forecast.training import LEAST_DAYS, train

MAX_ROWS = 50_000_000
MAX_DAYS_AHEAD = 732


def backtest(
    dataset: Dataset,
    target: Target,
    model: Forecaster,
    *,
    test_days: int,
    horizon: int,
    seed: int = 0,
    progress: Progress = quiet,
) -> pd.DataFrame:
    """Every interval of the last whole days, from each of the `horizon` origins before it.

    Columns: `time`, the series' own, `step, forecast, lower, upper` and `actual`, empty unless observed.
    """
    progress(Update(0, "Working out typical days"))
    panel = dataset.panel(target)
    whole = np.flatnonzero(panel.whole_days)
    if len(whole) < test_days + LEAST_DAYS:
        raise NotEnoughData(
            f"Testing on {words.plural(test_days, 'day')} needs {test_days + LEAST_DAYS} whole days of {target}, "
            f"and the dataset has {len(whole)}. Ask for fewer test days, or import more."
        )
    cells = np.flatnonzero(panel.covered & np.isin(np.arange(len(panel.whole_days)), whole[-test_days:])[:, None])
    _check_rows(panel, len(cells) * horizon)
    history = History.of(dataset, target, panel)
    origin = max(int(cells[0]) - horizon + 1, 0)
    trained = train(model, history, origin=origin, horizon=horizon, seed=seed, progress=share_of(progress, 0.05, 0.9))
    steps = np.tile(np.arange(1, horizon + 1), len(cells))
    table = trained.table(cells.repeat(horizon), steps, share_of(progress, 0.9, 1))
    return table.assign(actual=panel.measured().reshape(len(panel.series), -1)[:, cells.repeat(horizon)].T.ravel())


def forecast(
    dataset: Dataset, target: Target, model: Forecaster, *, horizon: int, seed: int = 0, progress: Progress = quiet
) -> pd.DataFrame:
    """The `horizon` intervals in service after the data ends, with `backtest`'s columns less `actual`."""
    progress(Update(0, "Working out typical days"))
    panel = dataset.panel(target)
    days_ahead = -(-horizon // len(panel.timeline.slots))
    if days_ahead > MAX_DAYS_AHEAD:
        raise TooLarge(
            f"That horizon is {days_ahead:,} days, and the limit is {MAX_DAYS_AHEAD}. Ask for a shorter one."
        )
    _check_rows(panel, horizon)
    check_size(len(panel.series), panel.timeline.extended(days_ahead))
    origin = int(np.flatnonzero(panel.covered)[-1]) + 1
    history = History.of(dataset, target, panel.extended(days_ahead))
    trained = train(model, history, origin=origin, horizon=horizon, seed=seed, progress=share_of(progress, 0.05, 0.9))
    return trained.table(origin + np.arange(horizon), np.arange(1, horizon + 1), share_of(progress, 0.9, 1))


def _check_rows(panel: Panel, rows_per_series: int) -> None:
    if (rows := len(panel.series) * rows_per_series) > MAX_ROWS:
        raise TooLarge(
            f"The result would have {rows:,} rows, and the limit is {MAX_ROWS:,}. "
            "Ask for a shorter horizon or fewer test days."
        )
