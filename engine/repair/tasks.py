"""The two things to do with an imputer: fill the real gaps, and test it on made-up ones."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.data.dataset import Dataset
from engine.data.errors import NotEnoughData
from engine.data.manifest import Target
from engine.data.model import Progress, quiet
from engine.data.panel import Panel, State
from engine.data.quality import suspect_counts
from engine.repair.imputer import Evidence, Imputer
from engine.repair.scenarios import Scenario


def repair(
    dataset: Dataset,
    target: Target,
    model: Imputer,
    *,
    accept_gaps: bool = False,
    seed: int = 0,
    progress: Progress = quiet,
) -> Panel:
    """Missing counts filled; and, with `accept_gaps`, suspect ones too."""
    panel = dataset.panel(target)
    suspect = suspect_counts(panel, dataset.calendar)
    gaps = panel.missing | suspect if accept_gaps else panel.missing
    return _fill(panel, gaps, Evidence(panel.hide(suspect), dataset.calendar), model, seed, progress)


def trial(
    dataset: Dataset, target: Target, model: Imputer, scenario: Scenario, *, seed: int = 0, progress: Progress = quiet
) -> pd.DataFrame:
    """A row for each hidden count: `time`, the series' own columns, `actual` and `repaired`."""
    panel = dataset.panel(target)
    panel = panel.hide(suspect_counts(panel, dataset.calendar))
    hidden = scenario.mask(panel)
    repaired = _fill(panel.hide(hidden), hidden, Evidence(panel.hide(hidden), dataset.calendar), model, seed, progress)
    series, cell = np.nonzero(hidden.reshape(len(hidden), -1))
    return panel.label(series, cell).assign(actual=panel.values[hidden], repaired=repaired.values[hidden])


def _fill(panel: Panel, gaps: np.ndarray, evidence: Evidence, model: Imputer, seed: int, progress: Progress) -> Panel:
    """A series with no count at all stays missing: there is nothing to say how busy it is."""
    has_data = np.isfinite(evidence.counts).any(axis=(1, 2))
    if not has_data.any():
        raise NotEnoughData("There is no count left to learn from. Import more data, or hide less of it.")
    gaps = gaps & np.reshape(has_data, (-1, 1, 1))
    if not gaps.any():
        return panel
    estimate = model.estimate(evidence, seed=seed, progress=progress).clip(0).round(2)
    state = np.where(gaps, np.uint8(State.REPAIRED), panel.state)
    return replace(panel, values=np.where(gaps, estimate, panel.values), state=state)
