"""The user's edits to a dataset's incident log, as the workspace keeps them."""

from collections.abc import Iterable

from engine.incidents.log import SHELF, Edits, Incident
from engine.runs.workspace import Workspace


def edits_of(workspace: Workspace, name: str) -> Edits:
    return workspace.documents(name, SHELF, Edits).all().get(SHELF, Edits())


def change_log(workspace: Workspace, name: str, old: Iterable[Incident], new: Iterable[Incident]) -> None:
    """As it is now, which someone else may have edited since it was last read."""
    with workspace.lock(SHELF):
        workspace.documents(name, SHELF, Edits).save(SHELF, edits_of(workspace, name).replacing(old, new))
