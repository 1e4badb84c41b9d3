"""Pairing simulated taps from CSV: the whole `faregate import` command, beside a pandas script."""

import argparse
import json
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import faregate
from benchmarks.measure import row, watched
from engine.demo.riders import simulate
from engine.demo.taps import write_taps
from engine.ingest.importer import read_files
from engine.ingest.options import ImportOptions


def speed(folder, large):
    row("Taps", "Program", "Seconds (best of 3)", "Peak MB")
    folder.mkdir(parents=True, exist_ok=True)
    for days in [7, 70] if large else [7]:
        path = folder / f"{days}-days.csv"
        if not path.exists():
            write_taps(path, days, scale=7.5)
        runs = {"faregate import": [shutil.which("faregate"), "import", path, "--name", "taps"]}
        if days == 7:
            runs["pandas"] = [sys.executable, "-m", "benchmarks.pandas_pairing", path]
        for program, command in runs.items():
            outputs, seconds, megabytes = zip(*(watched(command) for _ in range(3 if days == 7 else 1)), strict=True)
            row(f"{faregate.describe('taps').readings[0].rows_read:,}", program, min(seconds), round(max(megabytes)))
        if days == 7:
            assert json.loads(outputs[0])["od"] == faregate.export("taps", "od")["value"].sum()


def chaining():
    """The true destination rides along as the ticket, so each inferred trip can be checked."""
    trips = pd.concat(simulate(7))
    entries = trips[["entered", "card", "origin", "destination"]].set_axis(
        ["time", "card", "station", "ticket"], axis=1
    )
    od = read_files([entries], ImportOptions()).table("od_tickets")
    right = od["value"][od["destination"].astype(str) == od["ticket"].astype(str)].sum()
    print(
        f"With exits hidden, {od['value'].sum() / len(trips):.1%} of trips get a destination, and "
        f"{right / od['value'].sum():.1%} of those are right."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="also 100 million taps, which take 5 GB of disk")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the simulated files for next time")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        os.environ["FAREGATE_HOME"] = scratch
        speed(arguments.keep or Path(scratch), arguments.large)
        chaining()
