"""Testing a forecaster, and using it."""

from pathlib import Path
from typing import Any

import click

from dashboard.commands.common import model_options, result_command, write_result


@result_command
@model_options
@click.option("--test-days", required=True, type=int, help="How many of the last service days to forecast.")
@click.option("--horizon", default=1, show_default=True, help="Intervals ahead.")
def backtest(name: str, target: str, out: Path, **request: Any) -> None:
    """Forecast the last days from what was known before, and score that."""
    from engine.data import words
    from engine.data.metrics import Scores, coverage

    table = write_result("backtest", out, name, target, **request)
    scores, covered = (
        Scores.of(table["actual"], table["forecast"]),
        coverage(table["actual"], table["lower"], table["upper"]),
    )
    click.echo(
        f"RMSE {scores.rmse:.2f}, MAE {scores.mae:.2f}, WMAPE {words.percent(scores.wmape)}. "
        f"The 90% intervals held {words.percent(covered)} of the counts."
    )


@result_command
@model_options
@click.option("--horizon", required=True, type=int, help="Intervals in service to forecast.")
def forecast(name: str, target: str, out: Path, **request: Any) -> None:
    """Forecast what comes after the data ends."""
    write_result("forecast", out, name, target, **request)


COMMANDS = [backtest, forecast]
