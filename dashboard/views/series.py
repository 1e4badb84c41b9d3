"""Picking one series out of a run's result."""

import numpy as np
import pandas as pd

from engine.data.dataset import Dataset
from engine.data.manifest import Target

Series = tuple[str, ...]
"""A station; an origin and a destination; or a line and the two ends of a section."""
COLUMNS = {1: ["station"], 2: ["origin", "destination"], 3: ["line", "from", "to"]}


def rows_of(table: pd.DataFrame, series: Series) -> pd.DataFrame:
    columns = COLUMNS[len(series)]
    return table[np.all([table[column] == name for column, name in zip(columns, series, strict=True)], axis=0)]


def name_of(series: Series) -> str:
    return " to ".join(series[-2:]) + "".join(f" ({line})" for line in series[:-2])


def counts_of(dataset: Dataset, target: Target, series: Series) -> pd.DataFrame:
    """`time, value, state` for one series."""
    panel = dataset.od.pair(*series) if target == "od" else dataset.panel(target)
    return panel.to_frame((panel.series == list(series)).all(axis=1).to_numpy()[:, None, None])
