"""Faregate from Python: the command line's verbs, on DataFrames. See `docs/python.md`."""

from engine.data.errors import FaregateError, FaregateWarning
from engine.runs.verbs import backtest, datasets, describe, export, forecast, import_data, repair

__all__ = [
    "FaregateError",
    "FaregateWarning",
    "backtest",
    "datasets",
    "describe",
    "export",
    "forecast",
    "import_data",
    "repair",
]
