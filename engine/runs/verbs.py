"""What Faregate does, on DataFrames. The command line and `import faregate` both call these."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from engine.data import words
from engine.data.dataset import TARGETS, Dataset
from engine.data.errors import BadRequest, FaregateWarning
from engine.data.manifest import Manifest, Target
from engine.data.model import Progress, quiet
from engine.data.output import with_plain_text
from engine.data.quality import suspect_counts
from engine.ingest.context import CONTEXTS
from engine.ingest.importer import read_files
from engine.ingest.options import ImportOptions
from engine.ingest.sources import Source
from engine.runs.importing import prepare_import
from engine.runs.runs import Run
from engine.runs.specs import AnySpec, Backtest, Forecast, Repair
from engine.runs.workspace import Workspace

Data: TypeAlias = str | pd.DataFrame
"""A stored dataset's name (`name@2` for an earlier version), or a table in any layout that imports."""
Settings = Mapping[str, Any] | None


def import_data(
    *files: Source,
    name: str,
    add: bool = False,
    network: Source | None = None,
    weather: Source | None = None,
    events: Source | None = None,
    incidents: Source | None = None,
    holidays: Source | None = None,
    attributes: Source | None = None,
    interval: str | None = None,
    columns: Mapping[str, str] | None = None,
    values: Mapping[str, str | Sequence[str]] | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    cumulative: bool | None = None,
    timezone: str | None = None,
    day_start: str | None = None,
    country: str | None = None,
    od_stamp: str | None = None,
    same_stations: Mapping[str, str] | None = None,
    match_names: bool | None = None,
    transfer_window: int | None = None,
    longest_trip: int | None = None,
    all_routes: bool | None = None,
    simulated: bool | None = None,
    engine: str | None = None,
    master: str | None = None,
    progress: Progress = quiet,
) -> Manifest:
    """Stores files or DataFrames as the next version of `name`, and returns how they were read.

    With `add`, that version also has all that the last one had. `docs/data.md` explains the options.
    """
    given = dict(locals())
    given["values"] = {action: [codes] if isinstance(codes, str) else codes for action, codes in (values or {}).items()}
    options = ImportOptions.create(**{option: given.get(option) for option in ImportOptions.model_fields})
    workspace = Workspace()
    named = {kind: given[kind] for kind in ("network", *CONTEXTS)}
    dataset = prepare_import(workspace, name, files, options, named=named, add=add, progress=progress)
    workspace.store(name, dataset)
    return dataset.manifest


def datasets() -> list[str]:
    """The names of the stored datasets."""
    return Workspace().names()


def describe(data: Data) -> Manifest:
    """What a dataset holds, and how its files were read."""
    return _open(data).manifest


def export(data: Data, target: Target = "entries") -> pd.DataFrame:
    """Columns `time`, the series' own, `value` and `state`."""
    _check_target(target)
    return with_plain_text(_open(data).export(target))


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
    _check_target(target)
    spec = Repair.create(target=target, model=model, settings=settings or {}, seed=seed, accept_gaps=accept_gaps)
    dataset = _open(data)
    table = _run(data, dataset, spec, progress)
    if not accept_gaps and (suspects := int(np.sum(suspect_counts(dataset.panel(target), dataset.calendar)))):
        _warn(
            f"Kept {words.plural(suspects, 'suspect count')}, such as zeros at rush hour. --accept-gaps repairs "
            "them too."
        )
    if len(unfilled := table[table["state"] == "missing"]):
        names = unfilled.iloc[:, 1:-2].drop_duplicates().agg(" to ".join, axis=1)
        _warn(f"Left missing, with no count to go by: {words.listing(names)}.")
    return table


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
    _check_target(target)
    spec = Backtest.create(
        target=target, model=model, settings=settings or {}, seed=seed, test_days=test_days, horizon=horizon
    )
    return _run(data, _open(data), spec, progress)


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
    _check_target(target)
    spec = Forecast.create(target=target, model=model, settings=settings or {}, seed=seed, horizon=horizon)
    return _run(data, _open(data), spec, progress)


def _check_target(target: str) -> None:
    if target not in TARGETS:
        raise BadRequest(f"There is no target called '{target}'. Choose from {', '.join(TARGETS)}.")


def _open(data: Data) -> Dataset:
    if isinstance(data, pd.DataFrame):
        return read_files([data], ImportOptions())
    workspace = Workspace()
    return workspace.open(workspace.find(data))


def _run(data: Data, dataset: Dataset, spec: AnySpec, progress: Progress) -> pd.DataFrame:
    """A DataFrame leaves nothing on disk."""
    if isinstance(data, pd.DataFrame):
        return with_plain_text(spec.compute(dataset, progress))
    workspace = Workspace()
    return with_plain_text(Run.of(workspace, workspace.find(data), spec).execute(progress))


def _warn(message: str) -> None:
    warnings.warn(message, FaregateWarning, stacklevel=3)
