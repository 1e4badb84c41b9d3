"""Testing a forecaster, and using it."""

import pandas as pd

from engine.data.manifest import Target
from engine.data.model import Progress, quiet
from engine.runs.specs.forecast import Backtest, Forecast
from engine.runs.verbs.common import Data, Settings, check_target, open_data, run


def backtest(
    data: Data,
    target: Target = "entries",
    *,
    test_days: int,
    horizon: int = 1,
    model: str = "auto",
    settings: Settings = None,
    seed: int = 0,
    progress: Progress = quiet,
) -> pd.DataFrame:
    """Columns `time`, the series' own, `step, forecast, lower, upper` (a 90% interval) and `actual`."""
    check_target(target)
    spec = Backtest.create(
        target=target, model=model, settings=settings or {}, seed=seed, test_days=test_days, horizon=horizon
    )
    return run(data, open_data(data), spec, progress)


def forecast(
    data: Data,
    target: Target = "entries",
    *,
    horizon: int,
    model: str = "auto",
    settings: Settings = None,
    seed: int = 0,
    progress: Progress = quiet,
) -> pd.DataFrame:
    """The next `horizon` intervals in service, with `backtest`'s columns less `actual`."""
    check_target(target)
    spec = Forecast.create(target=target, model=model, settings=settings or {}, seed=seed, horizon=horizon)
    return run(data, open_data(data), spec, progress)
