"""Imports agencies' files with no options, and compares what is stored with the right sums."""

import json
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import click
import numpy as np

from engine.data.dataset import Dataset
from engine.data.errors import Ambiguous, FaregateError
from engine.data.remedies import as_arguments
from engine.ingest.importer import read_files
from engine.ingest.options import ImportOptions

RIGHT, ANSWERED, WRONG = "right at once", "right after one answer", "WRONG"


def is_right(dataset: Dataset, truth: dict) -> bool:
    """Where `truth` lists several sums, any will do."""
    for target in {"entries", "exits", "od"} & set(truth):
        total = dataset.total(target) if dataset.has(target) else np.inf
        if np.abs(total - np.atleast_1d(truth[target])).min() > truth.get("slack", 0) + 0.01:
            return False
    return "stations" not in truth or len(dataset.panel(dataset.station_targets[0]).names) == truth["stations"]


def outcome(path: Path, truth: dict) -> str:
    def reads_right(*flags: str) -> bool:
        options = ImportOptions.create(**as_arguments([*truth.get("options", []), *flags]))
        return is_right(read_files([path], options), truth)

    try:
        return RIGHT if reads_right() else WRONG
    except Ambiguous as question:
        for answer in question.answers:
            with suppress(FaregateError):
                if reads_right(*answer.flags):
                    return ANSWERED
        return "asked"
    except FaregateError:
        return "refused"


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    """FOLDER has a totals.json, with each file's `entries`, `exits` or `od`."""
    outcomes: Counter[str] = Counter()
    for name, truth in json.loads((folder / "totals.json").read_bytes()).items():
        start = time.perf_counter()
        outcomes[result := outcome(folder / name, truth)] += 1
        print(f"{result:<24}{time.perf_counter() - start:5.1f} s  {name}")
    print(dict(outcomes))


if __name__ == "__main__":
    main()
