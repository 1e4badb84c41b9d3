"""The transfer-learning LSTM and its controls, on simulated faults laid over Bengaluru's measured OD."""

import os
from tempfile import TemporaryDirectory

import pandas as pd

import faregate
from benchmarks import flows
from benchmarks.measure import data_folder, row
from engine.transfer.study import METHODS

SEEDS = range(5)
HOLIDAYS = pd.DataFrame({"date": ["2025-08-15"], "holiday": ["Independence Day"]})
TRIALS = {
    "20 faults": {"faults": 20},
    "14 fault-hours": {"faults": 20, "most_hours": 14},
    "20 faults, published form": {"faults": 20, "form": "published"},
    "60 faults (the default)": {},
}


def over_seeds(table, settings):
    return pd.concat(faregate.transfer("Bengaluru", table, settings=settings, seed=seed) for seed in SEEDS)


def rows(label, results):
    """The mean over the seeds, and for the network itself, the best and the worst."""
    for group, found in results.groupby("group", sort=False):
        means = [f"{found[method].mean():.1%}" for method in METHODS]
        row(label, group, f"{means[0]} ({found['transfer'].min():.1%} to {found['transfer'].max():.1%})", *means[1:])


def main(data):
    faregate.import_data(*(data / "bengaluru" / file for file in flows.BENGALURU), holidays=HOLIDAYS, name="Bengaluru")
    row("Learning from", "WMAPE, simulated", *METHODS.values())
    for label, settings in TRIALS.items():
        rows(label, over_seeds("scores", settings))
    rows("20 faults, by level", over_seeds("by-level", TRIALS["20 faults"]).sort_values("group"))
    rows("20 faults, by riders an hour", over_seeds("by-band", TRIALS["20 faults"]))


if __name__ == "__main__":
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ["FAREGATE_HOME"] = scratch
        main(data_folder(__doc__).data)
