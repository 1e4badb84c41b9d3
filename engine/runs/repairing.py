"""Repairs, as seen from the workspace: the user's verdicts on gaps, and repaired versions."""

import pandas as pd

from engine.data import words
from engine.data.errors import BadRequest
from engine.data.manifest import Target
from engine.repair.gaps import Verdict
from engine.runs.documents import Documents
from engine.runs.specs.repair import Repair
from engine.runs.workspace import Version, Workspace


def verdict_book(workspace: Workspace, version: Version) -> Documents[Verdict]:
    return workspace.documents(version.name, "verdicts", Verdict)


def verdicts_on(workspace: Workspace, version: Version, target: Target) -> tuple[Verdict, ...]:
    return tuple(verdict for verdict in verdict_book(workspace, version).all().values() if verdict.target == target)


def store_repaired(workspace: Workspace, source: Version, spec: Repair, result: pd.DataFrame, name: str) -> Version:
    """As the next version of `name`."""
    if source.tickets:
        raise BadRequest("This repair leaves out some tickets. Count everyone, and repair again, to save it.")
    count = words.plural(int(result["lower"].notna().sum()), "count")
    note = f"{count} of {words.riders(spec.target)} in {source} were repaired by {spec.model}."
    return workspace.store(name, workspace.open(source).with_counts(spec.target, result, note))
