"""Finding gaps and filling them."""

import numpy as np
import pandas as pd

from engine.data import words
from engine.data.manifest import Target
from engine.data.model import Progress, quiet
from engine.data.quality import suspect_counts
from engine.runs.specs.repair import Repair
from engine.runs.verbs.common import Data, Settings, check_target, open_data, run, warn


def repair(
    data: Data,
    target: Target = "entries",
    *,
    model: str = "auto",
    accept_gaps: bool = False,
    settings: Settings = None,
    seed: int = 0,
    progress: Progress = quiet,
) -> pd.DataFrame:
    """`export`'s table with missing counts filled; and, with `accept_gaps`, suspect ones too."""
    check_target(target)
    spec = Repair.create(target=target, model=model, settings=settings or {}, seed=seed, accept_gaps=accept_gaps)
    dataset = open_data(data)
    table = run(data, dataset, spec, progress)
    if not accept_gaps and (suspects := int(np.sum(suspect_counts(dataset.panel(target), dataset.calendar)))):
        warn(
            f"Kept {words.plural(suspects, 'suspect count')}, such as zeros at rush hour. --accept-gaps repairs "
            "them too."
        )
    if len(unfilled := table[table["state"] == "missing"]):
        names = unfilled.iloc[:, 1:-2].drop_duplicates().agg(" to ".join, axis=1)
        warn(f"Left missing, with no count to go by: {words.listing(names)}.")
    return table
