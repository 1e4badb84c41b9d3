"""Beijing's entries, the last 5 days, one step ahead. Each time is a whole `faregate backtest` command."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.measure import data_folder, row, watched
from engine.data.metrics import Scores, coverage
from engine.forecast.registry import FORECASTERS

data, command = data_folder(__doc__).data, shutil.which("faregate")
with TemporaryDirectory() as home:
    os.environ["FAREGATE_HOME"], out = home, Path(home, "out.parquet")
    watched([command, "import", data / "beijing/counts-30min.parquet", "--name", "beijing"])
    row("Model", "RMSE", "MAE", "Inside the 90% interval", "Seconds")
    for model in FORECASTERS:
        _, seconds, _ = watched(
            [command, "backtest", "beijing", "entries", "--model", model, "--test-days", 5, "--out", out]
        )
        table = pd.read_parquet(out)
        scores = Scores.of(table["actual"], table["forecast"])
        row(
            model,
            scores.rmse,
            scores.mae,
            f"{coverage(table['actual'], table['lower'], table['upper']):.1%}",
            f"{seconds:.1f}",
        )
