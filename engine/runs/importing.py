"""An import, as seen from the workspace: what is remembered, and what it is added to."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.data import words
from engine.data.dataset import Dataset
from engine.data.model import Progress, quiet
from engine.ingest.importer import read_files
from engine.ingest.memory import Memory
from engine.ingest.options import ImportOptions
from engine.ingest.sources import Source
from engine.runs.workspace import Workspace, check_name


def prepare_import(
    workspace: Workspace,
    name: str,
    files: Sequence[Source],
    options: ImportOptions,
    *,
    named: Mapping[str, Source | None] | None = None,
    add: bool = False,
    progress: Progress = quiet,
) -> Dataset:
    """The dataset that would be stored under `name`. Nothing is stored yet."""
    name = check_name(name)
    previous = workspace.open(workspace.find(name)) if add or name in workspace.names() else None
    dataset = read_files(
        files, options, named=named, memory=memory(workspace, name), onto=previous if add else None, progress=progress
    )
    if previous and len(dropped := np.setdiff1d(previous.whole_days, dataset.whole_days)):
        note = (
            f"The last version has {words.plural(len(dropped), 'day')} that this one lacks. To have both, import with "
            "--add."
        )
        return dataset.amended(notes=(*dataset.manifest.notes, note))
    return dataset


def memory(workspace: Workspace, name: str) -> Memory:
    manifests = workspace.manifests()
    same_name = manifests.pop(name, None)
    return Memory(same_name, sorted(manifests.values(), key=lambda manifest: manifest.created))
