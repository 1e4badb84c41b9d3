"""Getting data in and out."""

from collections.abc import Mapping, Sequence

import pandas as pd

from engine.data.manifest import Manifest, Target
from engine.data.model import Progress, quiet
from engine.data.output import with_plain_text
from engine.ingest.context import CONTEXTS
from engine.ingest.options import ImportOptions
from engine.ingest.sources import Source
from engine.runs.importing import prepare_import
from engine.runs.verbs.common import Data, check_target, open_data
from engine.runs.workspace import Workspace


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
    return open_data(data).manifest


def export(data: Data, target: Target = "entries") -> pd.DataFrame:
    """Columns `time`, the series' own, `value` and `state`."""
    check_target(target)
    return with_plain_text(open_data(data).export(target))
